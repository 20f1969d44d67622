"""An edit as rewrites: runs of lines, and what took their place."""

from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from astonish.history.edits.edit import CodeDelta, Edit, FunctionChange, Loss
from astonish.syntax.functions import Function, undecorated
from astonish.syntax.languages.records.reader import Reader
from astonish.syntax.outline.lines import Line, lines_of, tokens_of
from astonish.syntax.source import Source


@dataclass(frozen=True, eq=False)
class Rewrite:
    """One hunk in which code changed. Lines that only moved or were laid out anew are in neither list."""

    old_rows: range
    new_rows: range
    removed: list[Line]
    written: list[Line]
    function: FunctionChange | None  # the innermost that holds it both before and after
    neighbours: tuple[bytes, bytes]  # the text above it and below it, without white space

    @property
    def function_name(self) -> str:
        """The name of its function.

        It is without parameter types, which later changes may alter. Empty outside functions.
        """
        return undecorated(self.function.after.name) if self.function and self.function.after else ""

    @property
    def old_function_rows(self) -> range:
        return _rows_of(self.function.before if self.function else None)

    @property
    def new_function_rows(self) -> range:
        return _rows_of(self.function.after if self.function else None)

    @cached_property
    def gained(self) -> Counter[str]:
        """The tokens that it has more of than before."""
        return Counter(tokens_of(self.written)) - Counter(tokens_of(self.removed))

    @cached_property
    def lost(self) -> Counter[str]:
        return Counter(tokens_of(self.removed)) - Counter(tokens_of(self.written))

    @property
    def tokens_changed(self) -> tuple[frozenset[str], frozenset[str]]:
        """The tokens that went and came. They are equal for the same edit made in two places."""
        return frozenset(self.gained), frozenset(self.lost)


def rewrites_of(edit: Edit, delta: CodeDelta, old: Source, new: Source, reader: Reader) -> list[Rewrite]:
    gone = set(edit.removed["row"][edit.removed["loss"] != Loss.MOVED].tolist())
    removed = [line for line in lines_of(delta.forgotten, old, reader) if line.row in gone]
    written = lines_of(delta.written, new, reader)
    kept = [function for function in edit.functions if function.before and function.after]
    found = []
    for old_start, old_end, new_start, new_end in edit.hunks.tolist():
        old_rows, new_rows = range(old_start, old_end), range(new_start, new_end)
        taken, given = _on(removed, old_rows), _on(written, new_rows)
        if taken or given:
            neighbours = (
                _first_text(new, range(new_start - 1, -1, -1)),
                _first_text(new, range(new_end, new.rows)),
            )
            rewrite = Rewrite(
                old_rows=old_rows,
                new_rows=new_rows,
                removed=taken,
                written=given,
                function=_around(kept, old_rows, new_rows),
                neighbours=neighbours,
            )
            found.append(rewrite)
    return found


def _rows_of(function: Function | None) -> range:
    return range(function.start_line - 1, function.end_line) if function else range(0)


def _first_text(source: Source, rows: range) -> bytes:
    return next(filter(None, (b"".join(source.row(row).split()) for row in rows)), b"")


def _on(lines: list[Line], rows: range) -> list[Line]:
    first, last = (bisect_left(lines, row, key=lambda line: line.row) for row in (rows.start, rows.stop))
    return lines[first:last]


def _around(functions: list[FunctionChange], old_rows: range, new_rows: range) -> FunctionChange | None:
    around = [
        (after.end_line - after.start_line, index)
        for index, (before, after, *_) in enumerate(functions)
        if before
        and after
        and (
            (new_rows and after.start_line <= new_rows.start + 1 <= after.end_line)
            or (old_rows and before.start_line <= old_rows.start + 1 <= before.end_line)
        )
    ]
    return functions[min(around)[1]] if around else None
