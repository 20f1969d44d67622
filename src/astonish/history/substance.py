"""What a change really does, once what it only moves or renames are set aside."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from astonish.core.arrays import Array
from astonish.history.changes import Change, FileChange
from astonish.history.edits.edit import CodeDelta, Edit, Loss
from astonish.history.edits.moves import Moved, moves_between
from astonish.history.edits.renamed_functions import with_renamed_functions
from astonish.history.edits.renamed_locals import renamed_lines


class Deletion(NamedTuple):
    """Code that went, with nothing in its place."""

    rows: list[int]  # in the old version
    near: int  # the nearest row that remains, in the new version
    function: int  # among the edit's functions, if it was in one that remains; otherwise -1
    is_whole_function: bool


class Substance(NamedTuple):
    """Of one file's edit."""

    is_new: Array  # for each written line
    deletions: list[Deletion]
    removed: int  # lines of code that were deleted or rewritten
    moved: int  # out of their place, within the file or to another
    renamed: int


def substance_of(change: Change, product_only: bool = False) -> dict[FileChange, Substance]:
    """For each file whose code changed. Code that moves between the product and its tests is new there."""
    found: dict[FileChange, Substance] = {}
    for is_product in (True,) if product_only else (True, False):
        files = [
            f for f in (*change.files, *change.outside) if f.is_product == is_product and f.edit.changes_code
        ]
        edits = [(file.edit, file.delta) for file in files]
        moves = _moves(edits)
        for file, moved, renamed in zip(files, moves, with_renamed_functions(edits, moves), strict=True):
            found[file] = _substance(file, moved, renamed)
    return {file: found[file] for file in change.files if file in found}


def _moves(edits: Sequence[tuple[Edit, CodeDelta]]) -> list[Moved]:
    writing = {number for number, (edit, _) in enumerate(edits) if len(edit.written)}
    removing = {number for number, (edit, _) in enumerate(edits) if len(edit.removed)}
    if writing and removing and len(writing | removing) > 1:
        return moves_between(edits)
    return [Moved(np.zeros(len(edit.written), bool), np.zeros(len(edit.removed), bool)) for edit, _ in edits]


def _substance(file: FileChange, moved: Moved, renamed: Moved) -> Substance:
    edit = file.edit
    renamed_to, renamed_from = renamed_lines(
        edit, file.delta, lambda: (file.source(file.old), file.source(file.new)), file.language
    )
    renamed_to, renamed_from = renamed_to | renamed.written, renamed_from | renamed.removed
    is_new, is_code = ~(moved.written | renamed_to), edit.removed["loss"] == Loss.CODE
    is_lost = is_code & ~(moved.removed | renamed_from)
    return Substance(
        is_new=is_new,
        deletions=_deletions(file, is_new, edit.removed["row"][is_lost])
        if is_lost.any() and edit.rows
        else [],
        removed=int(is_lost.sum()),
        moved=int(((edit.removed["loss"] == Loss.MOVED) | (is_code & moved.removed)).sum()),
        renamed=int(renamed_to.sum()),
    )


def _deletions(file: FileChange, is_new: Array, lost: Array) -> list[Deletion]:
    """One for each hunk that writes no fresh line for those it loses, or that ends up with fewer branches."""
    edit, delta = file.edit, file.delta
    lost = lost[~np.isin(lost, edit.written["source"])]
    is_fresh = is_new & (edit.written["source"] < 0)
    fresh_rows, fresh_branches = edit.written["row"][is_fresh], delta.written.lines["branches"][is_fresh]
    old_lines = delta.forgotten.lines
    lost_branches = old_lines["branches"][np.searchsorted(old_lines["row"], lost)]
    old_bounds, new_bounds = (
        np.searchsorted(lost, edit.hunks[:, :2]),
        np.searchsorted(fresh_rows, edit.hunks[:, 2:]),
    )
    found = []
    for (first, last), (start, end), near in zip(
        old_bounds.tolist(), new_bounds.tolist(), edit.hunks[:, 2].tolist(), strict=True
    ):
        if first < last and (
            start == end or lost_branches[first:last].sum() > fresh_branches[start:end].sum()
        ):
            found.append(_placed(edit, lost[first:last].tolist(), near))
    return found


def _placed(edit: Edit, rows: list[int], near: int) -> Deletion:
    around = [
        (before.end_line - before.start_line, index, after)
        for index, (before, after, *_) in enumerate(edit.functions)
        if before
        and after
        and any(before.start_line <= row + 1 <= before.end_line for row in (rows[0], rows[-1]))
    ]
    if around:
        _, index, after = min(around)
        return Deletion(rows, min(max(near, after.start_line - 1), after.end_line - 1), index, False)
    is_whole = any(
        before and not after and rows[0] < before.end_line and before.start_line <= rows[-1] + 1
        for before, after, *_ in edit.functions
    )
    return Deletion(rows, min(near, edit.rows - 1), -1, is_whole)
