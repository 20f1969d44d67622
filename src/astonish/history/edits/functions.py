"""Pairing the functions that an edit changed, before and after."""

from collections.abc import Callable, Sequence

import numpy as np

from astonish.core.arrays import Array
from astonish.history.edits.alignment import Alignment
from astonish.history.edits.edit import FunctionChange
from astonish.syntax.document import Document
from astonish.syntax.functions import ANONYMOUS, Function, Located, distinct


class Side:
    """One version's functions near the edit, and which of them owns each line of code there."""

    def __init__(self, document: Document | None, functions: list[Located], code_rows: Array) -> None:
        self.document = document
        self.functions = functions
        self.rows = code_rows
        self.owner = np.full(len(code_rows), -1)
        spans = np.searchsorted(code_rows, [(f.first_row, f.last_row + 1) for f in functions]).tolist()
        for index, (function, (first, last)) in enumerate(zip(functions, spans, strict=True)):
            if not function.inline:
                self.owner[first:last] = index  # inner functions come later, and win

    def tally(self, flags: Array) -> list[int]:
        counts: list[int] = np.bincount(self.owner[flags] + 1, minlength=len(self.functions) + 1)[1:].tolist()
        return counts

    def look_at(self, rows: Sequence[int]) -> None:
        """Add the functions that reach into these rows."""
        if self.document is not None and rows:
            wanted = np.zeros(self.document.source.rows, bool)
            wanted[rows] = True
            known = set(self.functions)
            self.functions += [found for found in self.document.read(wanted)[1] if found not in known]


def pair_functions(
    old: Side, new: Side, alignment: Alignment, old_row_of: Array
) -> tuple[list[FunctionChange], Array]:
    """The changed functions, and for each new line the index of its function among them, or -1."""
    written, moved_in = new.tally(alignment.written), new.tally(alignment.moved_in)
    removed, moved_out = old.tally(alignment.removed), old.tally(alignment.moved_out)
    changed_new = [index for index, count in enumerate(written) if count or moved_in[index]]
    changed_old = [index for index, count in enumerate(removed) if count or moved_out[index]]

    # A function that only gained lines has no old lines in the diff, so its header leads to it.
    headers = [int(old_row_of[new.functions[index].first_row]) for index in changed_new]
    old.look_at(sorted(set(headers) - {-1} - {function.first_row for function in old.functions}))
    sought = {old.functions[index].first_row for index in changed_old}
    sought -= {int(old_row_of[function.first_row]) for function in new.functions}
    if sought:
        new.look_at(np.flatnonzero(np.isin(old_row_of, list(sought))).tolist())

    partner = _partners(old.functions, new.functions, old_row_of)
    pairs: list[tuple[int | None, int | None]] = [(partner.get(index), index) for index in changed_new]
    taken, successor = {before for before, _ in pairs}, {before: after for after, before in partner.items()}
    pairs += [(index, successor.get(index)) for index in changed_old if index not in taken]

    old_named = _named(old.functions, [before for before, _ in pairs])
    new_named = _named(new.functions, [after for _, after in pairs])
    changes = [
        FunctionChange(
            old_named.get(before),
            new_named.get(after),
            _count(written, after),
            _count(removed, before),
            max(_count(moved_in, after), _count(moved_out, before)),
        )
        for before, after in pairs
    ]
    number = np.full(len(new.functions) + 1, -1)
    number[changed_new] = np.arange(len(changed_new))
    return changes, number[new.owner]


def _partners(old: list[Located], new: list[Located], old_row_of: Array) -> dict[int, int]:
    """New index to old index: by name and place, then by name (a move), then by place (a new name)."""
    keys: list[Callable[[str, int], object]] = [
        lambda name, row: (name, row),
        lambda name, row: None if name.endswith(ANONYMOUS) else name,
        lambda name, row: row,
    ]
    partner: dict[int, int] = {}
    for key in keys:
        taken = set(partner.values())
        free = {
            key(function.name, function.first_row): index
            for index, function in reversed(list(enumerate(old)))
            if index not in taken and not function.inline
        }
        for index, function in enumerate(new):
            if index not in partner and not function.inline:
                wanted = key(function.name, int(old_row_of[function.first_row]))
                if wanted is not None and wanted in free:
                    partner[index] = free.pop(wanted)
    return partner


def _named(functions: list[Located], chosen: list[int | None]) -> dict[int | None, Function]:
    present = [index for index in chosen if index is not None]
    return dict(zip(present, distinct([functions[index] for index in present]), strict=True))


def _count(counts: list[int], index: int | None) -> int:
    return counts[index] if index is not None and index < len(counts) else 0
