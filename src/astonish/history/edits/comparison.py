"""Comparing two versions of a file, reading only the parts that differ."""

from collections.abc import Sequence

import numpy as np

from astonish.core.arrays import Array
from astonish.history.edits.alignment import Alignment, align, regions
from astonish.history.edits.edit import REMOVED, WRITTEN, CodeDelta, Edit, Loss, rows_before
from astonish.history.edits.functions import Side, pair_functions
from astonish.syntax.code import NO_CODE, Code
from astonish.syntax.document import Document, Hunk
from astonish.syntax.functions import Located
from astonish.syntax.languages import LANGUAGES


def compare(
    old: Document | None,
    new: Document | None,
    rows: tuple[int, int],
    hunks: Sequence[Hunk],
    reread: Sequence[range],
) -> tuple[Edit, CodeDelta]:
    """`reread` names new rows outside the hunks that may parse differently. A missing side has no code."""
    old_rows, new_rows = rows
    hunk_table = np.array(hunks, np.int32).reshape(-1, 4)
    old_row_of = rows_before(hunk_table, old_rows, new_rows)
    old_wanted, new_wanted = np.zeros(old_rows, bool), np.zeros(new_rows, bool)
    for span in reread:
        new_wanted[span.start : span.stop] = True
    for region, _ in regions(hunks):
        old_wanted[region.old_start : region.old_end] = new_wanted[region.new_start : region.new_end] = True
    old_wanted[old_row_of[new_wanted & (old_row_of >= 0)]] = True
    old_code, old_functions = _read(old, old_wanted)
    new_code, new_functions = _read(new, new_wanted)
    has_error = new is not None and new.has_error
    if not (len(old_code.lines) or len(new_code.lines)):
        return Edit(new_rows, old_rows, has_error=has_error, hunks=hunk_table), CodeDelta()

    old_code_rows, new_code_rows = old_code.lines["row"], new_code.lines["row"]
    old_line_at = np.full(old_rows + 1, -1)
    old_line_at[old_code_rows] = np.arange(len(old_code_rows))
    twin = old_line_at[old_row_of[new_code_rows]]  # the old line with the same text, for lines outside hunks
    if (
        old is not None
        and new is not None
        and old.language == new.language
        and not (has_error or old.has_error)
    ):
        hunks = sorted([*hunks, *_switched_rows(old_code_rows, new_code_rows, twin, old_row_of, old_rows)])
    language = LANGUAGES.get(new.language) if new else None
    alignment = align(old_code, new_code, hunks, bool(language and language.indented))

    source_row = np.append(old_code_rows, np.int32(-1))[alignment.source]
    continued = source_row >= 0
    old_row_of[new_code_rows[continued]] = source_row[continued]
    functions, function_of = pair_functions(
        Side(old, old_functions, old_code_rows),
        Side(new, new_functions, new_code_rows),
        alignment,
        old_row_of,
    )
    written = np.empty(np.count_nonzero(alignment.written), WRITTEN)
    for name, column in (("row", new_code_rows), ("source", source_row), ("function", function_of)):
        written[name] = column[alignment.written]
    echoed = continued & ~alignment.written
    echoes = np.column_stack([new_code_rows[echoed], source_row[echoed]])
    removed = _removed(old_code, alignment)
    edit = Edit(new_rows, old_rows, True, None, has_error, functions, hunk_table, echoes, written, removed)
    return edit, _delta(old_code, new_code, twin, alignment)


def _read(document: Document | None, wanted: Array) -> tuple[Code, list[Located]]:
    return document.read(wanted) if document is not None and wanted.any() else (NO_CODE, [])


def _switched_rows(
    old_code_rows: Array, new_code_rows: Array, twin: Array, old_row_of: Array, old_rows: int
) -> list[Hunk]:
    """Rows that git calls unchanged, but that a comment mark elsewhere turned on or off."""
    switched_on = new_code_rows[(twin < 0) & (old_row_of[new_code_rows] >= 0)]
    lost_code = np.zeros(old_rows + 1, bool)
    lost_code[old_code_rows] = True
    lost_code[old_row_of[new_code_rows]] = False
    rows = [*switched_on.tolist(), *np.flatnonzero(lost_code[old_row_of]).tolist()]
    return [Hunk(int(old_row_of[row]), int(old_row_of[row]) + 1, row, row + 1) for row in rows]


def _removed(old_code: Code, alignment: Alignment) -> Array:
    gone = alignment.removed | alignment.moved_out
    lines = old_code.lines.compress(gone)
    removed = np.empty(len(lines), REMOVED)
    removed["row"] = lines["row"]
    removed["loss"] = np.where(alignment.removed[gone], Loss.CODE.value, Loss.MOVED.value)
    removed["loss"][(lines["words"] == 0) | lines["is_import"]] = Loss.TRIVIAL.value
    return removed


def _delta(old_code: Code, new_code: Code, twin: Array, alignment: Alignment) -> CodeDelta:
    """Lines outside the hunks that read as they did before cancel out."""
    same = twin >= 0
    same[same] = old_code.lines["signature"][twin[same]] == new_code.lines["signature"][same]
    forgotten = np.ones(len(old_code.lines), bool)
    forgotten[twin[same]] = False
    fresh = alignment.fresh[alignment.written.repeat(new_code.lines["tokens"])]
    return CodeDelta(old_code.select(forgotten), new_code.select(~same), alignment.written[~same], fresh)
