"""The record of how one file changed, and its form in the cache."""

import json
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from astonish.core.arrays import Array, pack, unpack
from astonish.syntax.code import LINE, NO_CODE, NODE, TOKEN, Code
from astonish.syntax.functions import Function


class Loss(IntEnum):
    """How much a removed line says about where a defect was."""

    TRIVIAL = 0  # an import, or separators alone
    MOVED = 1
    CODE = 2


# `source` is the old row that the line rewrites, and `function` indexes `Edit.functions`; -1 for none.
WRITTEN = np.dtype([("row", "i4"), ("source", "i4"), ("function", "i4")])
REMOVED = np.dtype([("row", "i4"), ("loss", "i4")])
_ROW, _FLAG, _BYTE = np.dtype("i4"), np.dtype("?"), np.dtype("u1")


class FunctionChange(NamedTuple):
    before: Function | None
    after: Function | None
    lines_written: int
    lines_removed: int
    lines_moved: int


@dataclass(frozen=True, slots=True)
class Edit:
    rows: int = 0  # in the new version
    old_rows: int = 0
    comparable: bool = True  # false when either version could not be read
    skipped: str | None = None  # why the change is not scored
    has_error: bool = False
    functions: list[FunctionChange] = field(default_factory=list)
    hunks: Array = field(default_factory=lambda: np.empty((0, 4), _ROW))
    echoes: Array = field(default_factory=lambda: np.empty((0, 2), _ROW))  # new row, old row: the same code
    written: Array = field(default_factory=lambda: np.empty(0, WRITTEN))
    removed: Array = field(default_factory=lambda: np.empty(0, REMOVED))

    @property
    def lines_added(self) -> int:
        """The lines added as git counts them, blank lines and comments included."""
        return sum(end - start for _, _, start, end in self.hunks.tolist())

    @property
    def lines_deleted(self) -> int:
        return sum(end - start for start, end, _, _ in self.hunks.tolist())

    @property
    def is_added(self) -> Array:
        """For each new row, whether git counts it as added."""
        flags: Array = self.old_row_of(through_layout=False) < 0
        return flags

    @property
    def changes_code(self) -> bool:
        return bool(len(self.written) or len(self.removed))

    def old_row_of(self, through_layout: bool) -> Array:
        """For each new row, the old row that it continues, or -1."""
        old_rows = rows_before(self.hunks, self.old_rows, self.rows)
        if through_layout and len(self.echoes):
            old_rows[self.echoes[:, 0]] = self.echoes[:, 1]
        return old_rows

    def to_bytes(self) -> bytes:
        facts = [self.rows, self.old_rows, self.comparable, self.skipped, self.has_error, self.functions]
        header = np.frombuffer(json.dumps(facts).encode(), _BYTE)
        return pack(self.hunks, self.echoes, self.written, self.removed, header)

    @classmethod
    def from_bytes(cls, packed: bytes) -> "Edit":
        hunks, echoes, written, removed, header = unpack(packed, (_ROW, _ROW, WRITTEN, REMOVED, _BYTE))
        rows, old_rows, comparable, skipped, has_error, listed = json.loads(header.tobytes().decode())
        functions = [
            FunctionChange(before and Function(*before), after and Function(*after), *counts)
            for before, after, *counts in listed
        ]
        return cls(
            rows=rows,
            old_rows=old_rows,
            comparable=comparable,
            skipped=skipped,
            has_error=has_error,
            functions=functions,
            hunks=hunks.reshape(-1, 4),
            echoes=echoes.reshape(-1, 2),
            written=written,
            removed=removed,
        )


@dataclass(frozen=True)
class CodeDelta:
    """What a count model forgets and learns to follow an edit."""

    forgotten: Code = NO_CODE
    learned: Code = NO_CODE
    is_written: Array = field(default_factory=lambda: np.empty(0, _FLAG))  # for each learned line
    fresh: Array = field(default_factory=lambda: np.empty(0, _FLAG))  # for each token of the written lines

    @cached_property
    def written(self) -> Code:
        return self.learned.select(self.is_written)

    def to_bytes(self) -> bytes:
        sides = [
            part for code in (self.forgotten, self.learned) for part in (code.lines, code.tokens, code.nodes)
        ]
        return pack(*sides, self.is_written, self.fresh)

    @classmethod
    def from_bytes(cls, packed: bytes) -> "CodeDelta":
        arrays = unpack(packed, (LINE, TOKEN, NODE, LINE, TOKEN, NODE, _FLAG, _FLAG))
        return cls(Code(*arrays[:3]), Code(*arrays[3:6]), *arrays[6:])


def rows_before(hunks: Array, old_rows: int, new_rows: int) -> Array:
    """For each new row outside the hunks, its old row; -1 inside them."""
    mapped = np.full(new_rows, -1, np.int32)
    old_numbers = np.arange(old_rows, dtype=np.int32)
    old_at = new_at = 0
    for old_start, old_end, new_start, new_end in hunks.tolist():
        mapped[new_at:new_start] = old_numbers[old_at:old_start]
        old_at, new_at = old_end, new_end
    mapped[new_at:] = old_numbers[old_at:]
    return mapped
