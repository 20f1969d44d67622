"""Which language a file is in, when several share its extension."""

import re
from functools import cache
from typing import Any, NamedTuple

from astonish.syntax.languages import LANGUAGES


class Dialect(NamedTuple):
    language: str | None  # None for what we cannot score
    sign: str = ""  # a pattern that only this language has at the start of a line; empty fits any file


_PHP = Dialect("php", r".*<\?(?:php\b|=|\s)")
_OBJECTIVE_C = r"""@(?:interface|implementation|protocol|class|import)\s|@end\b|#\s*import\s*[<"].*\.h[>"]"""
_C = r"""#\s*(?:include\s*[<"]|define\s+\w|ifn?def\s+\w|pragma\s+\w|endif\b)|//|/\*"""
_CPP = "|".join(
    [
        r"(?:inline\s+)?namespace(?:\s+\w|\s*\{)|using\s+\w+\s*[\w=:]|template\s*<|(?:enum\s+)?class\s+\w",
        r"(?:public|private|protected)\s*:|(?:virtual|explicit|friend)\s+[\w~]|(?:struct|enum)[\w ]*:\s*\w",
        r'#\s*include\s*(?:<\w+>|.*\.h(?:h|pp|xx)[>"])',
        r'[^"\n]*(?:\w::[\w~]|\bconstexpr\s+\w|\bnoexcept\b|_cast<|\)\s*(?:const|override)\s*[;{])',
        r'[^"\n]*\boperator\s*(?:\(\)|\[\]|[-+*/<>=!]+)\s*\(',
        r"(?:struct|union)\s+\w+\s*\{[^{}#]*[\w ]\([^()]*\)\s*(?:\{|:\s*[A-Za-z_])",  # a method
        # A parameter that is a reference, or has a default.
        r"\w+ (?:\w+ )?\w+\((?:[\w *]+, )*(?:const \w+ ?&|\w+& |\w+ &\w|\w+ \w+ ?=[^=])",
    ]
)
_PROLOG = Dialect("prolog", r":-\s*\w|[a-z]\w*(?:\(.*\))?\s*(?::-|-->)")
_SHADER = Dialect("glsl", r"#version\s+\d|(?:uniform|varying|precision)\s+\w+\s+\w|void\s+main\s*\(")


def _told_apart_by_their_records() -> dict[str, tuple[Dialect, ...]]:
    """The extensions that several parsed languages have, with those that have a sign first."""
    found: dict[str, tuple[Dialect, ...]] = {}
    for record in sorted(LANGUAGES.values(), key=lambda record: not record.sign):
        for ending in record.extensions.split():
            found[ending] = (*found.get(ending, ()), Dialect(record.name, record.sign))
    return {ending: dialects for ending, dialects in found.items() if len(dialects) > 1}


DIALECTS = {
    **_told_apart_by_their_records(),
    ".h": (Dialect("objective-c", _OBJECTIVE_C), Dialect("cpp", _CPP), Dialect("c")),
    ".m": (
        Dialect("objective-c", rf"{_OBJECTIVE_C}|{_C}|[-+]\s*\([\w *]+\)\s*\w+.*\{{|\w.*\)\s*\{{\s*$"),
        Dialect(None, r":-\s*module\b"),  # Mercury
        Dialect("mathematica", r"\(\*|BeginPackage\[|\w+\[.*\]\s*:="),
        Dialect("octave", r"#|end(?:function|if|for|while)\b"),
        Dialect("matlab"),
    ),
    ".inc": (
        _PHP,
        Dialect("nasm", r"(?i:%(?:macro|define|include|ifn?def)\s|\w+:?\s+(?:equ|macro|d[bwdq])\s)"),
        Dialect("gas", r"\.(?:macro|equ|set|section|globa?l|text|include)\b"),
        Dialect("delphi", r"(?i:\{\$\w|procedure\s+[\w.]+\s*[(;]|function\s+[\w.]+.*:\s*\w+;)"),
        Dialect("fortran", r"(?i:common\s*/|(?:integer|real)(?:\*\d|\s*(?:,.*)?::)|implicit\s+none)"),
        Dialect("cpp", _CPP),
        Dialect(
            "c", rf"{_C}|\w.*\)\s*\{{|(?:static|typedef|extern|const|return)\s.*[;{{]|\w+\(.*\)[,;]?\s*$"
        ),
        Dialect(None),
    ),
    ".cl": (Dialect("c", rf"(?:__)?kernel\s|{_C}"), Dialect("common-lisp")),
    ".cls": (
        Dialect(None, r"\\[A-Za-z]+[{\[\\]"),  # LaTeX
        Dialect("vb.net", r"VERSION \d.* CLASS|Attribute VB_|Option Explicit|End (?:Sub|Function)\b"),
        Dialect("java", r"(?i:(?:[@\w]+\s+)*(?:class|interface|enum)\s+\w[^:{]*\{)"),  # Apex
        Dialect("openedge"),
    ),
    ".d": (Dialect(None, r"\S+\.(?:o|obj|d|rlib|rmeta)\b.*:\s"), Dialect("d")),  # make's dependencies
    ".fs": (_SHADER, Dialect("forth", r":\s+\S+\s+\(\s.*--|:\s+\S+\s.*\s;\s*$|\\\s"), Dialect("fsharp")),
    ".gs": (Dialect("gosu", r"(?:uses|package)\s+[\w.]+"), Dialect("javascript")),
    ".hh": (Dialect(None, r"<\?hh\b"), Dialect("cpp")),  # Hack
    ".module": (_PHP, Dialect(None)),
    ".pl": (Dialect("perl", r"#!.*perl|use\s+\w.*;|(?:my|our)\s+[$@%(]|sub\s+\w"), _PROLOG, Dialect("perl")),
    ".pp": (
        Dialect("delphi", r"(?i:(?:program|unit|library)\s+[\w.]+\s*[(;]|end[.;]|\{\$\w)"),
        Dialect("puppet"),
    ),
    ".r": (Dialect("rebol", r"(?i:rebol)\s*\["), Dialect("splus")),
    ".sc": (
        Dialect(
            "supercollider", r"\^(?:this|super)\b|~\w+\s*=|(?:classvar|arg)\s+[<\w]|.*\bSynthDef\b|\*new\b"
        ),
        Dialect("scala"),
    ),
    ".v": (
        Dialect("coq", r"(?:Require|From|Theorem|Lemma|Definition|Fixpoint|Inductive)\s+\w|(?:Proof|Qed)\."),
        Dialect(None, r"(?:pub\s+)?fn\s+[\w(]"),  # V
        Dialect("verilog"),
    ),
}
"""For each shared extension, its languages. The first whose sign a file shows is the file's."""

_C_COMMENT = re.compile(rb"/(?:\*[^*]*(?:\*(?!/)[^*]*)*(?:\*/)?|/.*)")


def dialect_of(text: bytes, ending: str) -> str | None:
    """The language of a file with a shared extension, or None if it is one that we cannot score."""
    code = _C_COMMENT.sub(b"", text) if ending == ".h" else text  # prose about a class is no sign
    return next(language for language, sign in DIALECTS[ending] if not sign or _pattern(sign).search(code))


@cache
def _pattern(sign: str) -> Any:
    import re2  # it takes linear time, whatever the file holds

    return re2.compile(rf"(?m)^[ \t]*(?:{sign})".encode())
