"""What a change really does, once what it only moves or renames are set aside."""

from typing import NamedTuple

import numpy as np

from astonish.core.arrays import Array
from astonish.history.changes import Change, File, FileChange
from astonish.history.edits.alignment import common_runs
from astonish.history.edits.edit import Edit, Loss
from astonish.history.edits.moves import Moved, moves_between
from astonish.history.edits.renamed_functions import following_renames, old_names

_WEIGHT_OF_A_RENAMED_KEYWORD = 0.25  # callers that pass it by name break


class Deletion(NamedTuple):
    """Code that went, with nothing in its place."""

    rows: list[int]  # in the old version
    near: int  # the nearest row that remains, in the new version
    function: int  # among the edit's functions, if it was in one that remains; otherwise -1
    is_whole_function: bool


class Substance(NamedTuple):
    """What one file's edit really does."""

    weights: Array  # for each written line: 1 if it is new, and 0 if it only moved or follows a rename
    displaced: list[int]  # the rows that came, within the file, to another place in a function that was there
    deletions: list[Deletion]
    removed: int  # lines of code that were deleted or rewritten
    moved: int  # within the file, into it or out of it
    renamed: int


def substance_of(change: Change, product_only: bool = False) -> dict[FileChange, Substance]:
    """For each file whose code changed. Code that moves between the product and its tests is new there."""
    found: dict[FileChange, Substance] = {}
    old_name: dict[int, int] = {}  # tests follow the product's renames too
    for is_product in (True,) if product_only else (True, False):
        files = [
            f for f in (*change.files, *change.outside) if f.is_product == is_product and f.edit.changes_code
        ]
        edits = [(file.edit, file.delta) for file in files]
        moves = _to_the_letter(files, moves_between(edits))
        old_name |= old_names(edits, moves)
        for file, moved, renamed in zip(files, moves, following_renames(edits, old_name), strict=True):
            found[file] = _substance(file, moved, renamed)
    return {file: found[file] for file in change.files if file in found}


def moves_between_files(change: Change) -> dict[FileChange, Moved]:
    """The lines that came from another file or went to one, as `substance_of` finds them.

    A file is absent if it has none.
    """
    found: dict[FileChange, Moved] = {}
    for is_product in (True, False):
        files = [file for file in change.files if file.is_product == is_product and file.edit.changes_code]
        if len(files) > 1 and any(len(file.edit.removed) for file in files):
            moves = _to_the_letter(files, moves_between([(file.edit, file.delta) for file in files]))
            found.update(zip(files, moves, strict=True))
    return {file: moved for file, moved in found.items() if moved.is_any()}


def _to_the_letter(files: list[FileChange], moves: list[Moved]) -> list[Moved]:
    """Keep only the moves of the very same text. Tokens do not show quotes and spaces, which may matter."""
    if not any(moved.is_any() for moved in moves):
        return moves

    def texts(file: FileChange, side: File | None, rows: Array) -> list[bytes]:
        if not len(rows):
            return []
        source = file.source(side)
        return [source.row(row).strip() for row in rows.tolist()]

    left = {
        text
        for file, moved in zip(files, moves, strict=True)
        for text in texts(file, file.old, file.edit.removed["row"][moved.removed])
    }
    for file, (written, _) in zip(files, moves, strict=True):
        arrived = texts(file, file.new, file.edit.written["row"][written])
        written[written] = [text in left for text in arrived]
    return moves


def _substance(file: FileChange, moved: Moved, renamed: Moved) -> Substance:
    edit, moved = file.edit, _with_whole_functions(file, moved)
    renamed_to, renamed_from, keyword_rows = file.renamed_locals()
    renamed_to, renamed_from = renamed_to | renamed.written, renamed_from | renamed.removed
    is_new, is_code = ~(moved.written | renamed_to), edit.removed["loss"] == Loss.CODE.value
    lost = edit.removed["row"][is_code & ~(moved.removed | renamed_from)]
    moved_out = (edit.removed["loss"] == Loss.MOVED.value) | (is_code & moved.removed)
    weights = is_new.astype(float)
    if keyword_rows:
        weights[~is_new & np.isin(edit.written["row"], keyword_rows)] = _WEIGHT_OF_A_RENAMED_KEYWORD
    return Substance(
        weights=weights,
        displaced=_displaced(file),
        deletions=_deletions(file, is_new, lost) if len(lost) and edit.rows else [],
        removed=len(lost),
        moved=int(max(np.count_nonzero(moved_out), np.count_nonzero(moved.written))),
        renamed=int(np.count_nonzero(renamed_to)),
    )


def _with_whole_functions(file: FileChange, moved: Moved) -> Moved:
    """Add to the moved lines the functions that moved whole.

    A function that reads exactly as it did has only moved, however short it is.
    """
    edit, (written, removed) = file.edit, moved
    for before, after, lines_written, lines_removed, _ in edit.functions:
        if before and after and lines_written == lines_removed >= max(after.end_line - after.start_line, 1):
            texts = file.source(file.old).text_of(before[1:]), file.source(file.new).text_of(after[1:])
            if texts[0] == texts[1]:
                written = written | np.isin(edit.written["row"], range(after.start_line - 1, after.end_line))
                removed = removed | np.isin(
                    edit.removed["row"], range(before.start_line - 1, before.end_line)
                )
    return Moved(written, removed)


def _displaced(file: FileChange) -> list[int]:
    """The new rows of the statements that changed places.

    A function may move whole, but statements that change their order or their function have changed.
    """
    edit = file.edit
    kept = [(f.before, f.after) for f in edit.functions if f.before and f.after and f.lines_moved]
    if not kept:
        return []
    old, new = (file.source(side).squeezed_rows() for side in (file.old, file.new))
    arrived = set(
        edit.echoes[
            np.isin(edit.echoes[:, 1], edit.removed["row"][edit.removed["loss"] == Loss.MOVED]), 0
        ].tolist()
    )
    found: set[int] = set()
    for before, after in kept:
        rows = range(after.start_line - 1, after.end_line)
        in_step = common_runs(
            [*map(hash, old[before.start_line - 1 : before.end_line])], [hash(new[row]) for row in rows]
        )
        inner = [
            f.after
            for f in edit.functions
            if f.after and after.start_line < f.after.start_line <= after.end_line
        ]
        settled = {row for _, start, size in in_step for row in rows[start : start + size]}
        settled.update(row for one in inner for row in range(one.start_line - 1, one.end_line))
        found |= arrived.intersection(rows) - settled
    return sorted(found)


def _deletions(file: FileChange, is_new: Array, lost: Array) -> list[Deletion]:
    """A file's deletions.

    There is one for each hunk that writes no fresh line for those it loses, or that ends up with fewer
    branches.
    """
    edit, delta = file.edit, file.delta
    rewritten = set(edit.written["source"].tolist())
    if not len(lost := lost[[row not in rewritten for row in lost.tolist()]]):
        return []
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
