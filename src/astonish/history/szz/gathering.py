"""Gathering the evidence against each commit that had a hand in the code around a fix."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from astonish.history.edits.edit import Edit, Loss
from astonish.history.git.commits import Commit
from astonish.history.szz.causes import Action, Clue
from astonish.history.szz.file_versions import Version, Versions
from astonish.history.szz.line_history import Excused, Place, Rewrite, Trails, Words
from astonish.history.szz.line_successors import Successors
from astonish.history.szz.undone_deletions import undone_deletion

_MOST_LINES, _MOST_FUNCTION_ROWS, _ROWS_TO_A_NEIGHBOUR = 200, 300, 6


def telling_rows(edited: list[Version]) -> dict[Version, list[int]]:
    """The removed rows. Moved lines, imports and lone brackets count only if nothing else was removed."""
    removed = {version: version.edit.removed for version in edited}
    most = max((lines["loss"].max() for lines in removed.values() if len(lines)), default=0)
    return {version: lines["row"][lines["loss"] == most].tolist() for version, lines in removed.items()}


class Inquiry:
    """The evidence around one fix.

    `evidence` counts lines, by the kind of evidence and by commit. `clues` are the lines to show.
    """

    def __init__(self, versions: Versions, trails: Trails, fixed: list[Version], excused: Excused) -> None:
        self._versions, self._trails, self._excused = versions, trails, excused
        self.evidence: defaultdict[str, Counter[Commit]] = defaultdict(Counter)
        self.clues: defaultdict[Commit, list[Clue]] = defaultdict(list)
        self._successors = Successors(trails, fixed)
        self._refactorings: set[Version] = set()
        rows = telling_rows(fixed)
        self.removes_only_trivia = all((v.edit.removed["loss"] == Loss.TRIVIAL).all() for v in fixed)
        edited = [
            (version, before, version.edit) for version in fixed if (before := versions.before(version))
        ]
        for version, before, edit in edited:
            self._changed_lines(version, before, rows[version][:_MOST_LINES])
            self._added_lines(version, before, edit, in_functions=True)
            self._functions(before, edit, set(rows[version]))
            if not len(edit.removed) and (found := undone_deletion(versions, trails, version, excused)):
                self._note("deletion", found[0], *found[1])
        self.has_only_surroundings = not self.clues
        """The fix adds code between functions, where its neighbours may have nothing to do with it."""
        if self.has_only_surroundings:
            for version, before, edit in edited:
                self._added_lines(version, before, edit, in_functions=False)

    def _note(self, kind: str, version: Version, *clues: Clue) -> None:
        self.evidence[kind][version.commit] += 1
        self.clues[version.commit] += clues

    def _trail(self, version: Version, row: int) -> Iterator[Rewrite]:
        return self._trails.of(Place(version, row), self._excused)

    def _changed_lines(self, version: Version, before: Version, rows: list[int]) -> None:
        lines = self._trails.lines_of(version)
        successors: defaultdict[int, Words] = defaultdict(Words)
        for row, old_row in lines.source.items():
            successors[old_row] += lines.written(row)
        for row in rows:
            old, new = lines.removed(row), successors[row]
            clue_at = partial(self._successors.clue, version, row)
            self._follow(self._trail(before, row), old - new, new - old, clue_at)

    def _follow(
        self, trail: Iterable[Rewrite], gone: Words, added: Words, clue_at: Callable[[Place], Clue]
    ) -> None:
        """Go back to the commit that did what the fix undoes on a line, or else that wrote the line."""
        is_latest = True
        for step in trail:
            writer, clue = step.place.version, clue_at(step.place)
            if is_loss := bool(step.lost & added):
                self._note("loss", writer, clue)
                added = Words()
            elif step.is_refactoring and (step.gained & gone or len(step.gained) == len(step.lost) <= 1):
                # Look past a move or a rename. A wider substitution, as of an API, may be at fault.
                gone += step.lost if step.gained & gone else Words()  # the old name stands for the new
                self._refactorings.add(writer)
                continue
            if is_latest:
                self._note("latest", writer, clue)
                is_latest = False
            if step.gained & gone or step.is_first or (is_loss and not gone):
                self._note("token", writer, clue)
                self._note("function", writer)
                return

    def _added_lines(self, version: Version, before: Version, edit: Edit, in_functions: bool) -> None:
        written, removed = set(edit.written["row"].tolist()), set(edit.removed["row"].tolist())
        kept = [(change.before, change.after) for change in edit.functions if change.before and change.after]
        for old_start, old_end, start, end in edit.hunks.tolist()[:_MOST_LINES]:
            added = written.intersection(range(start, end))
            if not added or not removed.isdisjoint(range(old_start, old_end)):
                continue
            around = [old for old, new in kept if new.start_line <= start + 1 <= new.end_line]
            if around or not in_functions:
                first, stop = (
                    (around[-1].start_line - 1, around[-1].end_line) if around else (0, edit.old_rows)
                )
                above = reversed(range(max(first, old_start - _ROWS_TO_A_NEIGHBOUR), old_start))
                below = range(old_end, min(stop, old_end + _ROWS_TO_A_NEIGHBOUR))
                for place in filter(None, (self._nearest(before, above), self._nearest(before, below))):
                    clue = Clue.of(Action.ADDED_BESIDE, place, version, min(added))
                    self._note("neighbour", place.version, clue)

    def _nearest(self, before: Version, rows: Iterable[int]) -> Place | None:
        steps = (step for row in rows for step in self._trail(before, row))
        return next((step.place for step in steps if step.gained and not step.is_refactoring), None)

    def _functions(self, before: Version, edit: Edit, counted: set[int]) -> None:
        spans = [change.before for change in edit.functions if change.before and change.after]
        rows = {
            row for span in spans for row in range(span.start_line - 1, span.end_line)[:_MOST_FUNCTION_ROWS]
        }
        for row in sorted(rows - counted)[: 10 * _MOST_FUNCTION_ROWS]:
            place = self._trails.origin(Place(before, row), self._excused)
            if place and place.version not in self._refactorings:
                self._note("function", place.version)
