"""Directives: text that the parsers drop as comments, but that a compiler, a loader or a scheduler obeys.

Edits compare them. No model reads them.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from astonish.syntax.source import Source


class Directive(NamedTuple):
    """The part of one that lies on one row."""

    row: int
    start: int
    end: int
    spelling: bytes  # the same for all ways of writing it


Finder = Callable[[bytes], Iterable[tuple[int, int]]]

_IDLE_SPACE = re.compile(rb"(?<=[#!:=,])\s+|\s+(?=[:=,]|/>)")
_CODING = re.compile(rb"(?:[ \t]*(?:#[^\n]*)?\n)??[ \t]*(#[^\n]*?coding[:=][ \t]*([-\w.]+)[^\n]*)")


def anywhere(pattern: bytes) -> Finder:
    """Finds the pattern, or its first group if it has any. One that begins with plain text is quickest."""
    compiled = re.compile(pattern, re.MULTILINE)
    return lambda text: (found.span(min(compiled.groups, 1)) for found in compiled.finditer(text))


def _shebang(text: bytes) -> Iterator[tuple[int, int]]:
    if found := re.match(rb"#!(?!\[)[^\n]*", text):  # Rust's `#![` begins an attribute
        yield found.span()


def coding_line(text: bytes) -> Iterator[tuple[int, int]]:
    if found := _CODING.match(text):
        yield found.span(1)


batch_options = anywhere(rb"#(?<!.#)(?:SBATCH|PBS|BSUB|COBALT|OAR|\$)[ \t]+-.*")
cython_options = anywhere(rb"# *(?:cython|distutils) *: *\w+ *=.*")

_WITHOUT_A_GRAMMAR: dict[str, list[Finder]] = {
    "cython": [coding_line, cython_options],
    "perl splus julia fish tcsh": [batch_options],
    "sql mysql": [anywhere(rb"/\*(?:M?!|\+)(?s:.*?)(?:\*/|\Z)|--\+ .*")],
    "haskell": [anywhere(rb"\{-#(?s:.*?)(?:#-\}|\Z)")],
    "fortran fortranfixed": [anywhere(rb"(?i)(?:!|^[c*])(?:\$(?:omp|acc| )|(?:dir|dec|gcc)\$).*")],
    "powershell": [anywhere(rb"#(?i:requires) +-.*")],
    "scala": [anywhere(rb"//> using .*")],
    "dart": [anywhere(rb"// *@dart *=.*")],
    # In a mapping a double quote is a key, and begins no comment.
    "vim": [
        anywhere(rb'^[ \t:]*(?:[a-z]?(?:nore)?map|[nvxoic]no?\w*|norm(?:al)?)!?[ \t][^\n"|]*("[^\n"]*)$')
    ],
}


class Directives(NamedTuple):
    """Those of one language. Any language may have a `#!` line too."""

    finders: tuple[Finder, ...] = ()
    respell: Callable[[bytes], bytes] = bytes  # gives one form to a line that can be written in several

    @classmethod
    def of_lexed(cls, language: str) -> "Directives":
        lists = (finders for names, finders in _WITHOUT_A_GRAMMAR.items() if language in names.split())
        return cls(tuple(finder for finders in lists for finder in finders))

    def found_in(self, source: Source, is_dropped: Callable[[int], bool]) -> list[Directive]:
        """Find them, in order. A string may look like one, so `is_dropped` says where comments begin."""
        found: list[Directive] = []
        spans = (span for finder in (_shebang, *self.finders) for span in finder(source.text))
        for start, end in sorted(spans):
            if (not found or found[-1].end <= start) and is_dropped(start):
                found += _by_row(source, start, end, self.respell)
        return found


def _by_row(source: Source, start: int, end: int, respell: Callable[[bytes], bytes]) -> Iterator[Directive]:
    first_row = int(source.line_starts.searchsorted(start, "right")) - 1
    for row, line in enumerate(source.text[start:end].split(b"\n"), first_row):
        if text := line.strip():
            offset = start + line.index(text)
            yield Directive(row, offset, offset + len(text), _spelling(respell(text)))
        start += len(line) + 1


def _spelling(text: bytes) -> bytes:
    if text.startswith(b"#") and (coding := _CODING.fullmatch(text)) and b";" not in text:
        return b"coding " + re.sub(rb"[-_]", b"", coding[2].lower())
    return _IDLE_SPACE.sub(b"", b" ".join(text.replace(b"'", b'"').split()))
