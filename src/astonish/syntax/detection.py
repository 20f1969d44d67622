"""Which files are source, in which language, and which of them people did not write."""

import re
from functools import cache

import numpy as np

from astonish.core.arrays import Array, compiled
from astonish.core.limits import MAX_NESTING, MINIFIED_LINE_BYTES
from astonish.syntax.languages import LANGUAGES

SCRIPT = "script"
"""The language of an executable without an extension, until its first line has been read."""

_PARSED = {ending: record.name for record in LANGUAGES.values() for ending in record.extensions.split()}

# Pygments lexers, by module, for prose, markup, data, logs and build settings.
_NOT_PROGRAMS = frozenset(
    """archetype asc asn1 bare bdd bibtex bitbake blueprint capnproto cddl configs console css data devicetree
    diff dns dsls email esoteric floscript gcodelexer grammar_notation graphql graphviz html installers
    int_fiction jmespath json5 ldap lilypond make markup meson minecraft procfile rdf rnc roboconf scdoc sgf
    smithy special srcinfo templates testing teraterm textedit textfmts tlb tnt typoscript typst usd webidl
    wowtoc xorg yang""".split()  # noqa: SIM905
)

# Endings that several lexers claim, or that a program shares with data. None is "not source".
_CHOSEN: dict[str, str | None] = {
    **dict.fromkeys([".pl", ".pm", ".t", ".perl"], "perl"),
    **dict.fromkeys([".vue", ".svelte", ".astro"], "html"),
    **dict.fromkeys([".mod", ".def", ".in", ".inc", ".pro", ".spec", ".tst", ".lst", ".sw", ".i"]),
    **dict.fromkeys([".bazel", ".bzl", ".pot", ".map", ".dat", ".out", ".hdr", ".tab", ".raw", ".b"]),
    **dict.fromkeys([".jsonc", ".data", ".sig", ".ini", ".conf", ".sh-session", ".shell-session", ".mo"]),
    ".asm": "nasm",
    ".bas": "vb.net",
    ".fs": "fsharp",
    ".gd": "gdscript",
    ".ipynb": "notebook",
    ".m": "objective-c",
    ".mm": "objective-c++",
    ".s": "gas",
    ".sc": "scala",
    ".sql": "sql",
    ".v": "verilog",
}

_INTERPRETERS = {
    **dict.fromkeys([b"sh", b"bash", b"dash", b"ksh", b"zsh"], "bash"),
    **{name.encode(): name for name in ("python", "ruby", "php", "perl", "lua", "awk", "fish")},
    b"node": "javascript",
    b"tclsh": "tcl",
    b"Rscript": "splus",
}

_GENERATED = re.compile(
    rb"""^[ \t]*(?://+|\#+|/\*+|\*|--|;+|\"\"\")[ \t!*]*(?:
        @generated\b | <auto-?generated
        | (?:this\ (?:file|code|class)\ (?:is|was|has\ been)\ )(?:auto-?|automatically\ |machine.)?generated\b
        | (?:auto-?|automatically\ )generated\ (?:by|from|file|code)\b
        | generated\ by\ (?:django|cython|the\ protocol|swig|re2c|ragel|antlr|javacc)
        | a\ bison\ parser | a\ lexical\ scanner\ generated
        | .{0,200}generated.{0,200}\bdo\ not\ (?:edit|modify) | do\ not\ (?:edit|modify).{0,200}generated
    )""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_NESTS = np.array([(byte in b"([{") - (byte in b")]}") for byte in range(256)])


@cache
def _lexed() -> dict[str, str]:
    from pygments.lexers._mapping import LEXERS

    return {
        pattern[1:].lower(): aliases[0]
        for module, _, aliases, patterns, _ in LEXERS.values()
        if aliases and module.rpartition(".")[2] not in _NOT_PROGRAMS
        for pattern in patterns
        if re.fullmatch(r"\*\.[\w+-]+", pattern)
    }


def language_of(path: str, executable: bool = False) -> str | None:
    """The name of a parsed language or of a Pygments lexer, or None for what is not source."""
    stem, dot, ending = path.rpartition("/")[2].lower().rpartition(".")
    if not dot:
        return "ruby" if ending == "rakefile" else SCRIPT if executable else None
    ending = dot + ending
    if not stem or ending in _CHOSEN:
        return _CHOSEN.get(ending) if stem else None
    return _PARSED.get(ending) or _lexed().get(ending)


def is_language(name: str) -> bool:
    return name in LANGUAGES or (name != "notebook" and name in {*_lexed().values(), *_CHOSEN.values()})


def interpreter_of(script: bytes) -> str | None:
    """The language that a `#!` line names."""
    first_line = script[:200].partition(b"\n")[0]
    words = re.findall(rb"[A-Za-z]+", first_line) if first_line.startswith(b"#!") else []
    return next((_INTERPRETERS[word] for word in words if word in _INTERPRETERS), None)


def why_unreadable(text: bytes, line_starts: Array) -> str | None:
    """Why a file's content is not worth scoring, if it is not."""
    head = text[:2000]
    if b"\0" in head:
        return "binary content"
    if (b"enerated" in head or b"ENERATED" in head or b"Bison" in head) and _GENERATED.search(head):
        return "generated"
    if head.startswith(b"version https://git-lfs"):
        return "stored in Git LFS"
    if head.startswith(b"<?xml") and b"<?php" not in text:  # Qt translations end in .ts
        return "XML content"
    lengths = np.diff(line_starts)
    if 2 * lengths[lengths > MINIFIED_LINE_BYTES].sum() > len(text):
        return "minified"
    if len(text) > MAX_NESTING and _deepest(np.frombuffer(text, np.uint8)) > MAX_NESTING:
        return f"brackets nested over {MAX_NESTING:,} deep"
    return None


@compiled
def _deepest(text: Array) -> int:
    depth = deepest = 0
    for byte in text:
        depth = max(depth + _NESTS[byte], 0)
        deepest = max(deepest, depth)
    return deepest
