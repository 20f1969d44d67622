"""Pairing the functions that an edit changed, before and after."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Collection
from itertools import compress

import numpy as np

from astonish.core.arrays import Array
from astonish.history.edits.alignment import Alignment
from astonish.history.edits.edit import FunctionChange
from astonish.syntax.code import Code
from astonish.syntax.document import Document
from astonish.syntax.functions import ANONYMOUS, Function, Located, distinct

_NONE = -1  # in place of a function's index


class Side:
    """One version's functions near the edit, and which of them owns each line of code there."""

    def __init__(self, document: Document | None, functions: list[Located], code: Code) -> None:
        self.document = document
        self.functions = functions
        rows = code.lines["row"].tolist()
        self._owners = [_NONE] * len(rows)
        for index, function in enumerate(functions):
            if not function.inline:
                first, end = bisect_left(rows, function.first_row), bisect_left(rows, function.last_row + 1)
                self._owners[first:end] = [index] * (end - first)  # inner functions come later, and win

    def owners(self, chosen: Array) -> list[int]:
        """The function of each chosen line."""
        return list(compress(self._owners, chosen.tolist()))

    def look_at(self, rows: Collection[int]) -> None:
        """Add the functions that reach into these rows."""
        if self.document is not None and rows:
            wanted = np.zeros(self.document.source.rows, bool)
            wanted[list(rows)] = True
            known = set(self.functions)
            self.functions += [found for found in self.document.read(wanted)[1] if found not in known]


def pair_functions(
    old: Side, new: Side, alignment: Alignment, old_row_of: Array
) -> tuple[list[FunctionChange], list[int]]:
    """The changed functions, and for each written line the index of its function among them, or -1."""
    writers = new.owners(alignment.written)
    arrivals, leavers = new.owners(alignment.moved_in), old.owners(alignment.moved_out)
    losers = old.owners(alignment.removed)
    changed_new, changed_old = sorted({*writers, *arrivals} - {_NONE}), sorted({*losers, *leavers} - {_NONE})
    if not (changed_new or changed_old):
        return [], writers

    # A function that only gained lines has no old lines in the diff, so its header leads to it.
    headers = {old_row_of.item(new.functions[index].first_row) for index in changed_new}
    old.look_at(headers - {-1} - {function.first_row for function in old.functions})
    sought = {old.functions[index].first_row for index in changed_old}
    sought -= {old_row_of.item(function.first_row) for function in new.functions}
    if sought:
        new.look_at([row for row, old_row in enumerate(old_row_of.tolist()) if old_row in sought])

    partner = _partners(old.functions, new.functions, old_row_of)
    pairs: list[tuple[int | None, int | None]] = [(partner.get(index), index) for index in changed_new]
    taken, successor = {before for before, _ in pairs}, {before: after for after, before in partner.items()}
    pairs += [(index, successor.get(index)) for index in changed_old if index not in taken]

    old_named = _named(old.functions, [before for before, _ in pairs])
    new_named = _named(new.functions, [after for _, after in pairs])
    written, removed, moved_in, moved_out = map(_counted, (writers, losers, arrivals, leavers))
    changes = [
        FunctionChange(
            before=old_named.get(before),
            after=new_named.get(after),
            lines_written=written.get(after, 0),
            lines_removed=removed.get(before, 0),
            lines_moved=max(moved_in.get(after, 0), moved_out.get(before, 0)),
        )
        for before, after in pairs
    ]
    number = {index: place for place, index in enumerate(changed_new)}
    return changes, [number.get(index, _NONE) for index in writers]


def _counted(owners: list[int]) -> dict[int | None, int]:
    return Counter(owners) if owners else {}


def _partners(old: list[Located], new: list[Located], old_row_of: Array) -> dict[int, int]:
    """New index to old index: by name and place, then by name (a move), then by place (a new name)."""
    keys: list[Callable[[str, int], object]] = [
        lambda name, row: (name, row),
        lambda name, row: None if name.endswith(ANONYMOUS) else name,
        lambda name, row: row,
    ]
    partner: dict[int, int] = {}
    for key in keys:
        if len(partner) == min(len(old), len(new)):
            break
        taken = set(partner.values())
        free = {
            key(function.name, function.first_row): index
            for index, function in reversed(list(enumerate(old)))
            if index not in taken and not function.inline
        }
        for index, function in enumerate(new):
            if index not in partner and not function.inline:
                wanted = key(function.name, old_row_of.item(function.first_row))
                if wanted is not None and wanted in free:
                    partner[index] = free.pop(wanted)
    return partner


def _named(functions: list[Located], chosen: list[int | None]) -> dict[int | None, Function]:
    present = [index for index in chosen if index is not None]
    return dict(zip(present, distinct([functions[index] for index in present]), strict=True))
