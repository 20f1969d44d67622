"""A line's past: each commit that rewrote it, back to the one that first wrote it, across files."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from astonish.core.arrays import Array
from astonish.history.changes import Changes
from astonish.history.edits.edit import CodeDelta, Edit
from astonish.history.git.commits import Commit
from astonish.history.szz.file_versions import Version, Versions
from astonish.history.szz.line_origins import UNKNOWN, Origins, split
from astonish.syntax.code import Category, Code

_LONGEST_TRAIL = 40
_FEWEST_MOVED_WORDS, _LEAST_LIKENESS = 3, 0.7
_MOST_FILES, _MOST_LINES = 300, 300  # searched for a moved line, and compared with it one by one
_FEWEST_RENAMED_LINES = 3

Words = Counter[int]  # a line's tokens, without separators
_NO_WORDS = Words()
Excused = Callable[[Commit], bool]  # the commits to look past


class Place(NamedTuple):
    version: Version
    row: int


class Rewrite(NamedTuple):
    """What one commit did to a line."""

    place: Place
    gained: Words
    lost: Words
    is_first: bool
    is_refactoring: bool  # it only moved the line, or made a substitution that it made all over the file


class _Side:
    def __init__(self, code: Code) -> None:
        self._code = code
        self._number = {row: number for number, row in enumerate(code.lines["row"].tolist())}
        self._words: dict[int, Words] = {}

    def words(self, row: int) -> Words:
        """The words on a row. Callers share them, and must not change them."""
        if (number := self._number.get(row)) is None:
            return _NO_WORDS
        if row not in self._words:
            symbols = self._symbols[self._starts[number] : self._starts[number + 1]]
            self._words[row] = Words(filter(None, symbols.tolist()))
        return self._words[row]

    def texts(self, rows: Iterable[int]) -> list[tuple[int, int]]:
        """The text and the row, for those rows that say enough to be known again."""
        texts, words = self._code.lines["text"], self._code.lines["words"]
        numbers = ((self._number[row], row) for row in sorted(rows) if row in self._number)
        return [
            (texts.item(number), row) for number, row in numbers if words.item(number) >= _FEWEST_MOVED_WORDS
        ]

    @cached_property
    def _symbols(self) -> Array:
        """Each token's symbol, or 0 for a separator."""
        tokens = self._code.tokens
        return np.where(tokens["category"] == Category.SEPARATOR.value, 0, tokens["symbol"])

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *accumulate(self._code.lines["tokens"].tolist())]


class EditedLines:
    """The words on both sides of one edit, by row."""

    def __init__(self, edit: Edit, delta: CodeDelta) -> None:
        self._edit, self._old, self._new = edit, _Side(delta.forgotten), _Side(delta.learned)
        self.source: dict[int, int] = {row: old for row, old, _ in edit.written.tolist() if old >= 0}
        self.written, self.removed = self._new.words, self._old.words

    def text(self, row: int) -> int | None:
        return next((text for text, _ in self._new.texts([row])), None)

    def texts_written(self) -> list[tuple[int, int]]:
        """The text and the row of each line that it wrote, of those that say enough to be known again."""
        return self._new.texts(self._edit.written["row"].tolist())

    @cached_property
    def texts_deleted(self) -> list[tuple[int, int]]:
        """The same for each line that went with no line in its place."""
        return self._old.texts({*self._edit.removed["row"].tolist()} - {*self.source.values()})

    def is_substitution(self, gained: Words, lost: Words) -> bool:
        if not lost or len(self.source) < _FEWEST_RENAMED_LINES:
            return False
        return self._substitutions[frozenset(gained), frozenset(lost)] >= _FEWEST_RENAMED_LINES

    @cached_property
    def _substitutions(self) -> Counter[tuple[frozenset[int], frozenset[int]]]:
        pairs = ((self.written(row), self.removed(old_row)) for row, old_row in self.source.items())
        return Counter((frozenset(new - old), frozenset(old - new)) for new, old in pairs)


class Trails:
    def __init__(self, changes: Changes, versions: Versions, origins: Origins) -> None:
        self._changes, self._versions, self._origins = changes, versions, origins
        self.lines_of = lru_cache(maxsize=1000)(_edited_lines)
        self._rewrite_at = lru_cache(maxsize=10_000)(self._find_rewrite)
        self._deleted_by = lru_cache(maxsize=500)(self._index_deleted)
        self._words_deleted_by = lru_cache(maxsize=100)(self._list_deleted)

    def origin(self, line: Place, excused: Excused) -> Place | None:
        """Where a line was last written, by a commit that is not excused."""
        while (found := self._origins.of(line.version).item(line.row)) != UNKNOWN:
            number, row = split(found)
            version = self._versions[number]
            if not excused(version.commit):
                return Place(version, row)
            before = self._versions.before(version)
            old_row = _guess_old_row(version.edit, row) if before else None
            if before is None or old_row is None:
                break
            line = Place(before, old_row)
        return None

    def of(self, line: Place, excused: Excused) -> Iterator[Rewrite]:
        """What each commit did to a line, latest first."""
        place = self.origin(line, excused)
        for _ in range(_LONGEST_TRAIL):
            if place is None:
                return
            rewrite, replaced = self._rewrite_at(place)
            yield rewrite
            place = replaced and self.origin(self._before(replaced), excused)

    def past_moves(self, line: Place, excused: Excused) -> Place | None:
        """Like `origin`, but a line that came unchanged from another file keeps its origin there."""
        place = self.origin(line, excused)
        while place and (moved := self._moved_from(place)):
            place = self.origin(self._before(moved), excused)
        return place

    def _find_rewrite(self, place: Place) -> tuple[Rewrite, Place | None]:
        """What the commit that wrote a line did to it, and the line that it replaced."""
        lines, replaced = self.lines_of(place.version), self._replaced(place)
        gained, lost = lines.written(place.row), _NO_WORDS
        if replaced:
            earlier = self.lines_of(replaced.version).removed(replaced.row)
            gained, lost = gained - earlier, earlier - gained
        is_moved = replaced is not None and not (gained or lost) and place.row not in lines.source
        is_refactoring = is_moved or lines.is_substitution(gained, lost)
        return Rewrite(place, gained, lost, is_first=not replaced, is_refactoring=is_refactoring), replaced

    def _before(self, removed: Place) -> Place:
        """Go from a row that a version's edit removed to that row in the version before."""
        before = self._versions.before(removed.version)
        assert before
        return Place(before, removed.row)

    def _moved_from(self, place: Place) -> Place | None:
        lines = self.lines_of(place.version)
        text = None if place.row in lines.source else lines.text(place.row)
        return None if text is None else self._deleted_by(place.version.commit).get(text)

    def _replaced(self, place: Place) -> Place | None:
        """The line that a written one rewrites, or that it was moved from, perhaps with changes."""
        lines = self.lines_of(place.version)
        if place.row in lines.source:
            return Place(place.version, lines.source[place.row])
        found = self._moved_from(place) or self._most_like(place)
        if found and found.version is not place.version and self._came_alone(place, found.version):
            return None
        return found

    def _came_alone(self, place: Place, origin: Version) -> bool:
        """Whether a line came into a function of another name, and no other line of that function moved.

        Such a statement means something else there, so it is new.
        """
        edit = place.version.edit
        function_of = {row: function for row, _, function in edit.written.tolist()}
        function = function_of.pop(place.row, -1)
        if function < 0 or not (after := edit.functions[function].after):
            return False
        if any(change.before and change.before.name == after.name for change in origin.edit.functions):
            return False
        others = (Place(place.version, row) for row, owner in function_of.items() if owner == function)
        return not any(map(self._moved_from, others))

    def _most_like(self, place: Place) -> Place | None:
        """The likest of the lines that its commit deleted, if any is much like it."""
        words = self.lines_of(place.version).written(place.row)
        if (size := words.total()) < _FEWEST_MOVED_WORDS:
            return None
        found, best = None, _LEAST_LIKENESS
        for other, other_size, removed in self._words_deleted_by(place.version.commit):
            common = words.keys() & other.keys()
            most_shared = size - (len(words) - len(common))  # it lacks each other word at least once
            if 2 * min(most_shared, other_size) / (size + other_size) > best:
                shared = sum(min(words[word], other[word]) for word in common)
                if (likeness := 2 * shared / (size + other_size)) > best:
                    found, best = removed, likeness
        return found

    def _list_deleted(self, commit: Commit) -> list[tuple[Words, int, Place]]:
        """Each line that a commit deleted: its words, how many they are, and its place."""
        places = self._deleted_by(commit).values()
        if len(places) > _MOST_LINES:
            return []
        lines = ((self.lines_of(place.version).removed(place.row), place) for place in places)
        return [(words, words.total(), place) for words, place in lines]

    def _index_deleted(self, commit: Commit) -> dict[int, Place]:
        changed = [v for v in self._versions.of(commit) if v.file.old and not v.file.is_only_renamed]
        if len(changed) > _MOST_FILES or commit.is_merge:
            return {}
        self._changes.parse(version.file for version in changed)
        return {
            text: Place(version, row)
            for version in reversed(changed)
            if len(version.edit.removed)
            for text, row in reversed(self.lines_of(version).texts_deleted)
        }


def _edited_lines(version: Version) -> EditedLines:
    return EditedLines(version.edit, CodeDelta() if version.file.is_only_renamed else version.file.delta)


def _guess_old_row(edit: Edit, row: int) -> int | None:
    """The line that an excused commit rewrote into this one: by its tokens, or else by its place."""
    sources = edit.written["source"][edit.written["row"] == row]
    if len(sources) and sources[0] >= 0:
        return int(sources[0])
    if row < edit.rows and (echoed := int(edit.old_row_of(through_layout=True)[row])) >= 0:
        return echoed
    for old_start, old_end, new_start, new_end in edit.hunks.tolist():
        if new_start <= row < new_end and old_start < old_end:
            return int(min(old_start + row - new_start, old_end - 1))
    return None
