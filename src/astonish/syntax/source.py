"""A file's text, split into rows. Rows count from 0."""

import re
from codecs import BOM_UTF8
from dataclasses import dataclass

import numpy as np

from astonish.core.arrays import Array
from astonish.syntax.decoding import as_utf8

_WHITE_SPACE = b" \t\r\f"
_TRUE_RUN = re.compile(b"\1\1*")  # in the bytes of an array of booleans


@dataclass(frozen=True)
class Source:
    text: bytes  # valid UTF-8, with LF line ends and no byte-order mark
    line_starts: Array  # the offset of each row, then the length of the text
    is_converted: bool = False  # from another encoding or from CR line ends, so git's lines are not its rows
    crlf_rows: frozenset[int] = frozenset()  # those that ended in CRLF

    @classmethod
    def of(cls, content: bytes) -> "Source":
        text = as_utf8(content)
        is_converted = text != content
        if text.startswith(BOM_UTF8):
            text = text.removeprefix(BOM_UTF8) or b" "
        crlf_rows = frozenset[int]()
        if b"\r" in text:
            crlf_rows = frozenset(
                row for row, line in enumerate(text.split(b"\n")[:-1]) if line[-1:] == b"\r"
            )
            text = text.replace(b"\r\n", b"\n")
            if text.count(b"\r") > text.count(b"\n"):  # among LFs, a stray CR ends no line
                text, is_converted = text.replace(b"\r", b"\n"), True
        return cls(text, _line_starts(text), is_converted, crlf_rows)

    @property
    def rows(self) -> int:
        return len(self.line_starts) - 1

    def spans(self, wanted: Array) -> list[tuple[int, int]]:
        """The offsets of each run of rows where `wanted` is true."""
        starts = self.line_starts
        return [
            (starts.item(run.start()), starts.item(run.end())) for run in _TRUE_RUN.finditer(wanted.tobytes())
        ]

    def text_of(self, lines: tuple[int, int]) -> bytes:
        """The text from a first line to a last, counted from 1."""
        return self.text[self.line_starts[lines[0] - 1] : self.line_starts[min(lines[1], self.rows)]]

    def squeezed_rows(self) -> list[bytes]:
        """Each row without its white space."""
        return self.text.translate(None, _WHITE_SPACE).split(b"\n")

    def squeezed_row(self, row: int) -> bytes:
        return self.row(row).translate(None, _WHITE_SPACE)

    def row(self, row: int) -> bytes:
        return self.text[self.line_starts[row] : self.line_starts[row + 1]].removesuffix(b"\n")


def _line_starts(content: bytes) -> Array:
    ends = (np.frombuffer(content, np.uint8) == ord("\n")).nonzero()[0]
    has_open_row = content[-1:] not in (b"", b"\n")
    rows = len(ends) + 1 if has_open_row else len(ends)
    starts = np.zeros(rows + 1, np.int32)
    starts[-1], starts[1 : len(ends) + 1] = len(content), ends + 1
    return starts
