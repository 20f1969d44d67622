"""A commit's diff as the report shows it. Whatever is left out is marked and counted."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from astonish.history.changes import Change, FileChange
from astonish.risk.survey.summaries import CommitSummary
from astonish.syntax.document import Hunk
from astonish.syntax.source import Source

_MOST_FILES, _MOST_ROWS = 200, 400  # of one diff
_ROWS_OF_A_PART = 40  # a long hunk is kept or left out in parts of this size
_CONTEXT = 3  # unchanged rows around a hunk
_WIDEST = 2000  # characters of a row


class DiffRow(NamedTuple):
    mark: str  # "+", "-", " ", or "…" for a gap
    line: int  # in the old file if it is removed, and otherwise in the new one
    text: str  # for a gap, what it hides, if that is more than unchanged lines


@dataclass(frozen=True)
class FileDiff:
    path: str
    note: str  # that it is new, deleted or renamed, or why it has no rows
    rows: list[DiffRow]


@dataclass(frozen=True)
class Diff:
    files: list[FileDiff]  # the riskiest first
    other_files: int  # that are not listed: they are not source, or there are too many

    @property
    def size(self) -> int:
        return sum(len(row.text) + 12 for file in self.files for row in file.rows)


class _Part(NamedTuple):
    """Some consecutive rows that a hunk adds or removes."""

    file: FileChange
    mark: str
    rows: range


def diff_of(change: Change, summary: CommitSummary) -> Diff:
    """The source that a commit changes. Of a long diff, the parts with findings and risk are kept."""
    ranked = [(_priority(file, hunk, part, summary), part) for file, hunk, part in _parts_of(change)]
    chosen, room = dict[_Part, None](), _MOST_ROWS
    for _, part in sorted(ranked, key=lambda pair: pair[0], reverse=True):
        if room > 0:
            chosen[part] = None
            room -= len(part.rows) + _CONTEXT
    shown = dict.fromkeys(part.file for part in chosen)
    files = [
        FileDiff(file.path, _note(file), list(_rows(file, chosen)))
        for file in [*(shown | dict.fromkeys([*change.files, *change.renames]))][:_MOST_FILES]
    ]
    files += [FileDiff(one.path, f"Not shown: {one.reason}", []) for one in change.left_out]
    files = files[:_MOST_FILES]
    return Diff(files, max(change.entries - len(files), 0))


def _hunks(file: FileChange) -> list[Hunk]:
    if file.is_only_renamed or file.edit.skipped:
        return []
    hunks = map(Hunk._make, file.edit.hunks.tolist())
    return [hunk for hunk in hunks if _parts(file, hunk)]  # that of an empty file has none


def _parts_of(change: Change) -> Iterator[tuple[FileChange, Hunk, _Part]]:
    return (
        (file, hunk, part) for file in change.files for hunk in _hunks(file) for part in _parts(file, hunk)
    )


def _parts(file: FileChange, hunk: Hunk) -> list[_Part]:
    sides = ("-", range(hunk.old_start, hunk.old_end)), ("+", range(hunk.new_start, hunk.new_end))
    return [
        _Part(file, mark, rows[start : start + _ROWS_OF_A_PART])
        for mark, rows in sides
        for start in range(0, len(rows), _ROWS_OF_A_PART)
    ]


def _priority(file: FileChange, hunk: Hunk, part: _Part, summary: CommitSummary) -> tuple[bool, float, bool]:
    """How much a part deserves its room: a finding counts first, then risk, then being the product's."""
    rows = range(0)
    if part.mark == "+":
        rows = part.rows
    elif part.rows.start == hunk.old_start:  # the first removed rows go with those that took their place
        rows = range(hunk.new_start - 1, min(hunk.new_end + 1, hunk.new_start + _ROWS_OF_A_PART) + 1)
    has_a_finding = any(one.line.path == file.path and one.line.line - 1 in rows for one in summary.findings)
    # A place's rank counts too, since risks are rounded.
    risk = sum(
        place.risk + 0.001 / rank
        for places in (summary.functions, summary.lines)
        for rank, place in enumerate(places, 1)
        if place.path == file.path and place.line <= rows.stop and rows.start < place.last_line
    )
    return has_a_finding, risk, file.is_product


def _note(file: FileChange) -> str:
    notes = ["New"] if not file.old else ["Deleted"] if not file.new else []
    if file.old and file.old.path != file.path:
        notes.append(f"Renamed from {file.old.path}")
    if not file.is_only_renamed and file.edit.skipped:
        notes.append(f"Not shown: {file.edit.skipped}")
    elif file.old and file.new and not (file.is_only_renamed or _hunks(file)):
        notes.append("Only its encoding or its line ends differ")
    return ". ".join(notes)


def _rows(file: FileChange, chosen: Collection[_Part]) -> Iterator[DiffRow]:
    hunks = [(hunk, _parts(file, hunk)) for hunk in _hunks(file)]
    is_shown = any(part in chosen for _, parts in hunks for part in parts)
    old, new = (file.source(side if is_shown else None) for side in (file.old, file.new))
    hidden, done = {"-": 0, "+": 0}, 0  # `done` is the first new row that is not yet accounted for

    def gap(is_needed: bool) -> Iterator[DiffRow]:
        counts = [
            f"{hidden[mark]:,} {word}" for mark, word in (("-", "removed"), ("+", "added")) if hidden[mark]
        ]
        if counts or is_needed:
            yield DiffRow("…", 0, f"Lines not shown: {' and '.join(counts)}" if counts else "")
        hidden.update({"-": 0, "+": 0})

    for number, (hunk, parts) in enumerate(hunks):
        if parts[0] in chosen:
            start = max(hunk.new_start - _CONTEXT, done)
            yield from gap(start > done > 0)
            yield from _shown(" ", new, range(start, hunk.new_start))
        for part in parts:
            if part in chosen:
                yield from gap(is_needed=False)
                yield from _shown(part.mark, new if part.mark == "+" else old, part.rows)
            else:
                hidden[part.mark] += len(part.rows)
        done = hunk.new_end
        if parts[-1] in chosen:
            next_hunk = hunks[number + 1][0].new_start if number + 1 < len(hunks) else new.rows
            done = min(done + _CONTEXT, next_hunk)
            yield from _shown(" ", new, range(hunk.new_end, done))
    yield from gap(is_needed=False)


def _shown(mark: str, source: Source, rows: range) -> Iterator[DiffRow]:
    for row in rows:
        text = source.row(row).decode()
        rest = f"… and {len(text) - _WIDEST:,} more characters" if len(text) > _WIDEST else ""
        yield DiffRow(mark, row + 1, text[:_WIDEST] + rest)
        if mark != " " and row == source.rows - 1 and not source.text.endswith(b"\n"):
            yield DiffRow("…", 0, "No line break at the end of the file")
