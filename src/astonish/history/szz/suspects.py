"""Our own SZZ: weighing the evidence against each commit that had a hand in the code around a fix."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from astonish.history.changes import Changes
from astonish.history.edits.edit import Edit
from astonish.history.git.commits import Commit
from astonish.history.szz.trails import NO_ROW, Excused, Place, Rewrite, Trails, Words
from astonish.history.szz.versions import Version, Versions

# In log-odds, for the root of a commit's share of each kind of evidence.
WEIGHTS = {
    "token": 2.2,  # it wrote the very tokens that the fix changes
    "line": 0.8,  # it was the last to change those lines in earnest
    "refactoring": 0.4,  # it renamed or moved something on them
    "neighbour": 1.2,  # it wrote the lines between which the fix adds code
    "function": 2.2,  # it wrote the rest of the functions that the fix changes
    "deletion": 6.0,  # it deleted all that the fix puts back
}
_PER_LOG_DAY, _PER_LOG_FILE = -0.6, -0.6  # recent, narrow commits are the likelier causes
_MOST_LINES, _MOST_FUNCTION_ROWS, _ROWS_TO_A_NEIGHBOUR, _VERSIONS_SEARCHED = 200, 300, 6, 40
_DAY = 86_400


class Suspect(NamedTuple):
    commit: Commit
    chance: float  # that it is the cause, if one of the suspects is
    places: list[Place]  # its lines that the fix changed, or added to


def rank_suspects(
    fix: Commit, changes: Changes, versions: Versions, trails: Trails, excused: Excused
) -> list[Suspect]:
    """Likeliest first."""
    inquiry = _Inquiry(versions, trails, versions.edited_product(fix), excused)
    scores: defaultdict[Commit, float] = defaultdict(float)
    for kind, counts in inquiry.evidence.items():
        for commit, count in counts.items():
            scores[commit] += WEIGHTS[kind] * math.sqrt(count / counts.total())
    odds = {
        commit: math.exp(score)
        * (1 + max(fix.time - commit.time, 0) / _DAY) ** _PER_LOG_DAY
        * (1 + changes.of(commit).entries) ** _PER_LOG_FILE
        for commit, score in scores.items()
    }
    total = sum(odds.values())
    suspects = (
        Suspect(commit, value / total, list(inquiry.places[commit])) for commit, value in odds.items()
    )
    return sorted(suspects, key=lambda suspect: (-suspect.chance, suspect.commit.hash))


def telling_rows(edited: list[Version]) -> dict[Version, list[int]]:
    """The removed rows. Moved lines, imports and lone brackets count only if nothing else was removed."""
    removed = {version: version.edit.removed for version in edited}
    most = max((lines["loss"].max() for lines in removed.values() if len(lines)), default=0)
    return {version: lines["row"][lines["loss"] == most].tolist() for version, lines in removed.items()}


class _Inquiry:
    def __init__(self, versions: Versions, trails: Trails, fixed: list[Version], excused: Excused) -> None:
        self._versions, self._trails, self._excused = versions, trails, excused
        self.evidence: defaultdict[str, Counter[Commit]] = defaultdict(Counter)
        self.places: defaultdict[Commit, dict[Place, None]] = defaultdict(dict)
        rows = telling_rows(fixed)
        edited = [
            (version, before, version.edit) for version in fixed if (before := versions.before(version))
        ]
        for version, before, edit in edited:
            self._changed_lines(version, before, rows[version][:_MOST_LINES])
            self._added_lines(version, before, edit, in_functions=True)
            self._functions(before, edit, set(rows[version]))
            if not len(edit.removed):
                self._deletions(version, before)
        if not self.evidence:
            for version, before, edit in edited:
                self._added_lines(version, before, edit, in_functions=False)

    def _note(self, kind: str, place: Place, shown: bool = True) -> None:
        self.evidence[kind][place.version.commit] += 1
        if shown:
            self.places[place.version.commit][place] = None

    def _trail(self, version: Version, row: int) -> Iterator[Rewrite]:
        return self._trails.of(Place(version, row), self._excused)

    def _changed_lines(self, version: Version, before: Version, rows: list[int]) -> None:
        lines = self._trails.lines_of(version)
        successors: defaultdict[int, Words] = defaultdict(Words)
        for row, old_row in lines.source.items():
            successors[old_row] += lines.written(row)
        for row in rows:
            gone, is_latest = lines.removed(row) - successors[row], True
            for step in self._trail(before, row):
                if step.is_refactoring:
                    self._note("refactoring", step.place)
                    gone += step.lost if step.gained & gone else Words()  # the old name stands for the new
                    continue
                if is_latest:
                    self._note("line", step.place)
                    is_latest = False
                if step.gained & gone or step.is_first:
                    self._note("token", step.place)
                    self._note("function", step.place)
                    break

    def _added_lines(self, version: Version, before: Version, edit: Edit, in_functions: bool) -> None:
        written, removed = set(edit.written["row"].tolist()), set(edit.removed["row"].tolist())
        kept = [(change.before, change.after) for change in edit.functions if change.before and change.after]
        for old_start, old_end, start, end in edit.hunks.tolist()[:_MOST_LINES]:
            if written.isdisjoint(range(start, end)) or not removed.isdisjoint(range(old_start, old_end)):
                continue
            around = [old for old, new in kept if new.start_line <= start + 1 <= new.end_line]
            if around or not in_functions:
                first, stop = (
                    (around[-1].start_line - 1, around[-1].end_line) if around else (0, edit.old_rows)
                )
                self._nearest(
                    before, reversed(range(max(first, old_start - _ROWS_TO_A_NEIGHBOUR), old_start))
                )
                self._nearest(before, range(old_end, min(stop, old_end + _ROWS_TO_A_NEIGHBOUR)))

    def _nearest(self, before: Version, rows: Iterable[int]) -> None:
        steps = (step for row in rows for step in self._trail(before, row))
        if step := next((step for step in steps if step.gained and not step.is_refactoring), None):
            self._note("neighbour", step.place)

    def _functions(self, before: Version, edit: Edit, counted: set[int]) -> None:
        spans = [change.before for change in edit.functions if change.before and change.after]
        rows = {
            row for span in spans for row in range(span.start_line - 1, span.end_line)[:_MOST_FUNCTION_ROWS]
        }
        for row in sorted(rows - counted)[: 10 * _MOST_FUNCTION_ROWS]:
            if place := self._trails.origin(Place(before, row), self._excused):
                self._note("function", place, shown=False)

    def _deletions(self, version: Version, before: Version) -> None:
        wanted = self._trails.lines_of(version).texts_written()
        current: Version | None = before
        for _ in range(_VERSIONS_SEARCHED * bool(wanted)):
            if current is None:
                return
            if not self._excused(current.commit) and wanted <= self._trails.lines_of(current).texts_deleted():
                self._note("deletion", Place(current, NO_ROW))
                return
            current = self._versions.before(current)
