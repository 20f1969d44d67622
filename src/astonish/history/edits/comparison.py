"""Comparing two versions of a file, reading only the parts that differ."""

import re
from collections.abc import Sequence

import numpy as np

from astonish.core.arrays import Array, compiled
from astonish.history.edits.alignment import NEAR, Alignment, align, regions
from astonish.history.edits.edit import REMOVED, WRITTEN, CodeDelta, Edit, Loss, rows_before
from astonish.history.edits.functions import Side, pair_functions
from astonish.syntax.code import NO_CODE, Category, Code, with_directives
from astonish.syntax.document import Document, Hunk
from astonish.syntax.functions import Located
from astonish.syntax.layout.meaning import Meaning

_VISIBLE = re.compile(rb"\S")
_TRIVIAL, _MOVED, _CODE = int(Loss.TRIVIAL), int(Loss.MOVED), int(Loss.CODE)


def compare(
    old: Document | None,
    new: Document | None,
    rows: tuple[int, int],
    hunks: Sequence[Hunk],
    reread: Sequence[range],
    gap: int = NEAR,
) -> tuple[Edit, CodeDelta]:
    """Find what changed from one version to the next. A missing side has no code.

    `reread` names new rows outside the hunks that may parse differently. The rows between hunks are read
    too, where there are at most `gap` of them.
    """
    old_rows, new_rows = rows
    hunk_table = np.array(hunks, np.int32).reshape(-1, 4)
    old_row_of = rows_before(hunk_table, old_rows, new_rows)
    compared = hunks
    also_read = reread
    if old and new:
        compared = _with_blank_rows_held(hunks, old, new)
        also_read = [*reread, *_rows_of_switched_directives(old, new, old_row_of)]
    old_wanted, new_wanted = _rows_to_read(compared, gap, also_read, old_rows, old_row_of)
    old_code, old_functions = _read(old, old_wanted, is_alone=new is None)
    new_code, new_functions = _read(new, new_wanted, is_alone=old is None)
    has_error = new is not None and new.has_error
    if not (len(old_code.lines) or len(new_code.lines)):
        return Edit(rows=new_rows, old_rows=old_rows, has_error=has_error, hunks=hunk_table), CodeDelta()

    twin, is_switched = _twins(old_code.lines, new_code.lines, old_rows, old_row_of)
    meanings = _meanings(old, old_code, new, new_code)
    if old and new and old.language == new.language and not (has_error or old.has_error):
        switched = [_one_row(old_row_of.item(row), row) for row in is_switched.nonzero()[0].tolist()]
        switched += _rows_in_new_roles(old_code, new_code, meanings, twin)
        compared = sorted([*compared, *_apart_from(compared, switched)])
    alignment = align(old_code, new_code, meanings, compared, old_row_of, gap)
    if alignment.is_askew and gap < old_rows:
        return compare(old, new, rows, hunks, reread, gap=old_rows)

    written, echoes = _follow_lines(
        old_code.lines, new_code.lines, alignment.source, alignment.written, old_row_of
    )
    functions, written["function"] = pair_functions(
        Side(old, old_functions, old_code), Side(new, new_functions, new_code), alignment, old_row_of
    )
    edit = Edit(
        rows=new_rows,
        old_rows=old_rows,
        has_error=has_error,
        functions=functions,
        hunks=hunk_table,
        echoes=echoes,
        written=written,
        removed=_removed_lines(old_code.lines, alignment.removed, alignment.moved_out),
    )
    return edit, _delta(old_code, new_code, twin, alignment)


def _rows_to_read(
    hunks: Sequence[Hunk], gap: int, also_read: Sequence[range], old_rows: int, old_row_of: Array
) -> tuple[Array, Array]:
    """For each old row and each new one, whether it is in or between hunks, or among `also_read`."""
    old_wanted, new_wanted = np.zeros(old_rows + 1, bool), np.zeros(len(old_row_of), bool)
    for span in also_read:
        new_wanted[span.start : span.stop] = True
    for region, _ in regions(hunks, gap):
        old_wanted[region.old_start : region.old_end] = new_wanted[region.new_start : region.new_end] = True
    old_wanted[old_row_of[new_wanted]] = True  # the last slot stands for no old row
    return old_wanted[:-1], new_wanted


def _read(document: Document | None, wanted: Array, is_alone: bool) -> tuple[Code, list[Located]]:
    """The code and directives on those rows. In a new or deleted file, those above all code are routine."""
    if document is None or not np.count_nonzero(wanted):
        return NO_CODE, []
    code, functions = document.read(wanted)
    if not document.directives:
        return code, functions
    first_row = code.lines["row"][0] if is_alone and len(code.lines) else 0
    directives = [each for each in document.directives if wanted[each.row] and each.row >= first_row]
    return with_directives(code, document.source, directives), functions


def _rows_of_switched_directives(old: Document, new: Document, old_row_of: Array) -> list[range]:
    """New rows outside the hunks that began or ceased to act, as `#!` does when it leaves the first row."""
    if not (old.directives or new.directives):
        return []
    before = {directive.row for directive in old.directives}
    after = {directive.row for directive in new.directives}
    was_directive = np.zeros(old.source.rows + 1, bool)  # the last slot stands for no old row
    was_directive[list(before)] = True
    kept = set(was_directive[old_row_of].nonzero()[0].tolist())
    return [range(row, row + 1) for row in after ^ kept if old_row_of[row] >= 0]


def _meanings(
    old: Document | None, old_code: Code, new: Document | None, new_code: Code
) -> tuple[Meaning, Meaning]:
    """The meaning of each side.

    Names that were only added, or only deleted, are a change whatever the rules of layout say.
    """
    if old and new:
        one_sided = new_code if not len(old_code.lines) else old_code if not len(new_code.lines) else NO_CODE
        if one_sided is NO_CODE or Category.NAME.value not in one_sided.tokens["category"]:
            old_meaning = Meaning.of(old_code, old.source, old.language)
            return old_meaning, Meaning.of(new_code, new.source, new.language)
    return Meaning.plain(old_code), Meaning.plain(new_code)


def _with_blank_rows_held(hunks: Sequence[Hunk], old: Document, new: Document) -> list[Hunk]:
    """Stretch each hunk of blank rows up to the row before. In a string, that row's token holds them."""
    held: list[Hunk] = []
    for hunk in hunks:
        if _is_blank(new, *hunk[2:]) and _is_blank(old, *hunk[:2]):
            room, rows = hunk.old_start - (held[-1].old_end if held else 0), 1
            while rows < room and _is_blank(old, hunk.old_start - rows, hunk.old_start - rows + 1):
                rows += 1
            rows = min(rows, room)
            hunk = hunk._replace(old_start=hunk.old_start - rows, new_start=hunk.new_start - rows)
        held.append(hunk)
    return held


def _is_blank(document: Document, start_row: int, end_row: int) -> bool:
    starts = document.source.line_starts
    return not _VISIBLE.search(document.source.text, starts.item(start_row), starts.item(end_row))


def _rows_in_new_roles(
    old_code: Code, new_code: Code, meanings: tuple[Meaning, Meaning], twin: Array
) -> list[Hunk]:
    """Rows that git calls unchanged, but that now begin a statement or close another bracket."""
    if any(side.marks is None for side in meanings) or not (lines := (twin >= 0).nonzero()[0]).size:
        return []
    lines = lines[meanings[0].roles(old_code, twin[lines]) != meanings[1].roles(new_code, lines)]
    rows = zip(
        old_code.lines["row"][twin[lines]].tolist(), new_code.lines["row"][lines].tolist(), strict=True
    )
    return [_one_row(old_row, row) for old_row, row in rows]


def _one_row(old_row: int, new_row: int) -> Hunk:
    return Hunk(old_row, old_row + 1, new_row, new_row + 1)


def _apart_from(hunks: Sequence[Hunk], rows: list[Hunk]) -> list[Hunk]:
    """The hunks of one row that are within none of the others."""
    taken = {row for hunk in hunks for row in range(hunk.new_start, hunk.new_end)} if rows else set()
    return [row for row in rows if row.new_start not in taken]


@compiled
def _twins(old_lines: Array, new_lines: Array, old_rows: int, old_row_of: Array) -> tuple[Array, Array]:
    """For each new line outside the hunks, the old line with the same text; otherwise -1.

    And for each new row, whether git calls it unchanged though a comment mark elsewhere turned it on or off.
    """
    old_line_at = np.full(old_rows + 1, -1)  # the last slot stands for no old row
    for line in range(len(old_lines)):
        old_line_at[old_lines[line]["row"]] = line
    twin, is_switched = np.full(len(new_lines), -1), np.zeros(len(old_row_of), np.bool_)
    for row in range(len(old_row_of)):
        is_switched[row] = old_line_at[old_row_of[row]] >= 0  # unless it proves to hold code still
    for line in range(len(new_lines)):
        row = new_lines[line]["row"]
        twin[line] = old_line_at[old_row_of[row]]
        is_switched[row] = old_row_of[row] >= 0 and twin[line] < 0
    return twin, is_switched


@compiled
def _follow_lines(
    old_lines: Array, new_lines: Array, source: Array, is_written: Array, old_row_of: Array
) -> tuple[Array, Array]:
    """An edit's `written` and `echoes`. Each line that continues an old one is noted in `old_row_of` too."""
    written, echoes = np.zeros(len(new_lines), WRITTEN), np.zeros((len(new_lines), 2), np.int32)
    written_count = echo_count = 0
    for line in range(len(new_lines)):
        row, old_row = new_lines[line]["row"], -1
        if source[line] >= 0:
            old_row = old_row_of[row] = old_lines[source[line]]["row"]
        if is_written[line]:
            written[written_count]["row"], written[written_count]["source"] = row, old_row
            written_count += 1
        elif old_row >= 0:
            echoes[echo_count, 0], echoes[echo_count, 1] = row, old_row
            echo_count += 1
    return written[:written_count], echoes[:echo_count]


@compiled
def _removed_lines(old_lines: Array, is_removed: Array, is_moved: Array) -> Array:
    removed, count = np.zeros(len(old_lines), REMOVED), 0
    for number in range(len(old_lines)):
        if is_removed[number] or is_moved[number]:
            line = old_lines[number]
            removed[count]["row"] = line["row"]
            if line["words"] == 0 or line["is_import"]:
                removed[count]["loss"] = _TRIVIAL
            else:
                removed[count]["loss"] = _CODE if is_removed[number] else _MOVED
            count += 1
    return removed[:count]


def _delta(old_code: Code, new_code: Code, twin: Array, alignment: Alignment) -> CodeDelta:
    went, came = alignment.removed | alignment.moved_out, alignment.written | alignment.moved_in
    forgotten, learned = _uncancelled(old_code.lines, new_code.lines, twin, went, came)
    return CodeDelta(
        forgotten=old_code.select(forgotten),
        learned=new_code.select(learned),
        is_written=alignment.written[learned],
        fresh=alignment.fresh[alignment.written.repeat(new_code.lines["tokens"])],
    )


@compiled
def _uncancelled(
    old_lines: Array, new_lines: Array, twin: Array, went: Array, came: Array
) -> tuple[Array, Array]:
    """The old lines to forget and the new ones to learn. Twins that read and mean the same cancel out."""
    forgotten, learned = np.full(len(old_lines), True), np.full(len(new_lines), True)
    for line in range(len(new_lines)):
        old_line = twin[line]
        is_unchanged = old_line >= 0 and not (came[line] or went[old_line])
        if is_unchanged and old_lines[old_line]["signature"] == new_lines[line]["signature"]:
            forgotten[old_line] = learned[line] = False
    return forgotten, learned
