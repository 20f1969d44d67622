"""What became of each line that a fix took away: the line most like it among those that the fix wrote."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from rapidfuzz.distance import Indel

from astonish.history.edits.edit import Loss
from astonish.history.szz.causes import Action, Clue
from astonish.history.szz.file_versions import Version
from astonish.history.szz.line_history import EditedLines, Place, Trails

_LEAST_LIKENESS = 0.6  # unrelated lines of one language often reach 0.4
_LEAST_IN_PLACE = 0.35  # where one line alone took the place of one line
_FEWEST_WORDS = 2  # of a line that can be known again in another place
_REACH = 40  # rows on either side of a line's place, in which it may have been rewritten


class _Successor(NamedTuple):
    row: int
    is_moved: bool  # it reads as it did, in another place


class _Pair(NamedTuple):
    """An old row and a new one that may succeed it. The likeliest pairs sort first."""

    unlikeness: float
    is_across_hunks: bool
    distance: int
    old_row: int
    row: int


class Successors:
    """Finds the successors of old lines in all the files of one fix."""

    def __init__(self, trails: Trails, fixed: Sequence[Version]) -> None:
        self._fixed = fixed
        self._pairing = cache(lambda version: _Pairing(version, trails.lines_of(version)))

    def clue(self, version: Version, row: int, place: Place) -> Clue:
        """What the fix did to an old row of one of its files, as a clue against the writer of `place`."""
        pairing = self._pairing(version)
        if successor := pairing.successors.get(row):
            action = Action.MOVED if successor.is_moved else Action.CHANGED
            return Clue.of(action, place, version, successor.row)
        arrival = self._arrivals.get(pairing.old(row)) if pairing.is_telling(row) else None
        if arrival and arrival.version is not version:
            return Clue.of(Action.MOVED, place, *arrival)
        return Clue.of(Action.REMOVED, place, version, None)

    @cached_property
    def _arrivals(self) -> dict[bytes, Place]:
        """The first place of each text that the fix wrote with no old line behind it."""
        found: dict[bytes, Place] = {}
        for version in self._fixed:
            pairing = self._pairing(version)
            taken = {successor.row for successor in pairing.successors.values()}
            for row in sorted(pairing.written - taken):
                found.setdefault(pairing.new(row), Place(version, row))
        return found


class _Pairing:
    """Pairs one file's old lines with new ones.

    The likest lines are paired first, so that no line takes another's successor.
    """

    def __init__(self, version: Version, lines: EditedLines) -> None:
        file, edit = version.file, version.edit
        self._file = file
        self.written: set[int] = set(edit.written["row"].tolist())
        self._edit, self._sources, self._removed = edit, lines.source, set(edit.removed["row"].tolist())
        self._old_words, self._new_words = lines.removed, lines.written
        self._hunks = [(range(*hunk[:2]), range(*hunk[2:])) for hunk in edit.hunks.tolist()]
        self.successors: dict[int, _Successor] = {}
        self._pair_echoes()
        self._pair_by_likeness()
        self._pair_joined_and_split()

    @cached_property
    def old(self) -> Callable[[int], bytes]:
        """Gives an old row without its white space."""
        return cache(self._file.source(self._file.old).squeezed_row)

    @cached_property
    def new(self) -> Callable[[int], bytes]:
        return cache(self._file.source(self._file.new).squeezed_row)

    def is_telling(self, old_row: int) -> bool:
        return self._old_words(old_row).total() >= _FEWEST_WORDS

    def _pair_echoes(self) -> None:
        """Pair the lines that the edit itself knows again: they moved, or only their layout changed."""
        moved = set(self._edit.removed["row"][self._edit.removed["loss"] == Loss.MOVED].tolist())
        for row, old_row in reversed(self._edit.echoes.tolist()):
            if old_row not in self._removed:
                self.successors[old_row] = _Successor(row, is_moved=False)
            elif old_row in moved or self.old(old_row) == self.new(row):
                self.successors[old_row] = _Successor(row, is_moved=True)

    def _pair_by_likeness(self) -> None:
        taken = set()
        for _, is_across_hunks, _, old_row, row in sorted([*self._rewrites(), *self._copies()]):
            if old_row not in self.successors and row not in taken:
                is_moved = is_across_hunks and self.old(old_row) == self.new(row)
                self.successors[old_row] = _Successor(row, is_moved)
                taken.add(row)

    def _rewrites(self) -> Iterator[_Pair]:
        """Pairs that are alike, in one hunk or in one function."""
        for old_rows, rows in self._hunks:
            gone, come = self._removed.intersection(old_rows), self.written.intersection(rows)
            for old_row in gone:
                place = rows.start + min(old_row - old_rows.start, len(rows))
                # Git cuts a rewritten function into hunks at any line that it happens to keep.
                function = self._new_rows_of_function(old_row) if self.is_telling(old_row) else ()
                for row in self.written.intersection(range(place - _REACH, place + _REACH)):
                    if row in come or row in function:
                        likeness = self._likeness(old_row, row)
                        is_in_place = len(gone) == len(come) == 1 and row in come
                        if likeness >= (_LEAST_IN_PLACE if is_in_place else _LEAST_LIKENESS):
                            yield _Pair(
                                unlikeness=1 - likeness,
                                is_across_hunks=row not in come,
                                distance=abs(row - place),
                                old_row=old_row,
                                row=row,
                            )

    def _copies(self) -> Iterator[_Pair]:
        """Pairs of the same text, however far apart. They sort after like pairs that are near."""
        telling = list(filter(self.is_telling, sorted(self._removed)))
        if not (telling and self.written):
            return
        rows_of: defaultdict[bytes, list[int]] = defaultdict(list)
        for row in sorted(self.written, reverse=True):
            rows_of[self.new(row)].append(row)
        for old_row in telling:
            if rows := rows_of[self.old(old_row)]:
                yield _Pair(
                    unlikeness=1 - _LEAST_LIKENESS,
                    is_across_hunks=True,
                    distance=_REACH,
                    old_row=old_row,
                    row=rows.pop(),
                )

    def _pair_joined_and_split(self) -> None:
        """Pair the lines that were joined or split.

        A line that holds all the words of an old one succeeds it, as does the first of its pieces.
        """
        taken = {successor.row for successor in self.successors.values()}
        pieces: defaultdict[int, list[int]] = defaultdict(list)
        for row, old_row in sorted(self._sources.items()):
            pieces[old_row].append(row)
        for old_rows, rows in self._hunks:
            for old_row in filter(self.is_telling, self._removed.intersection(old_rows) - {*self.successors}):
                words = self._old_words(old_row)
                place = rows.start + min(old_row - old_rows.start, len(rows))
                near = range(max(rows.start, place - _REACH), min(rows.stop, place + _REACH))
                found = [row for row in near if row in self.written and words <= self._new_words(row)]
                if not found and (free := [row for row in pieces[old_row] if row not in taken]):
                    found = free if self._likeness(old_row, *free) >= _LEAST_LIKENESS else []
                if found:
                    self.successors[old_row] = _Successor(found[0], is_moved=False)

    def _new_rows_of_function(self, old_row: int) -> range:
        """The new rows of the outermost function that held an old row and remains."""
        spans = (
            range(after.start_line - 1, after.end_line)
            for before, after, *_ in self._edit.functions
            if before and after and before.start_line <= old_row + 1 <= before.end_line
        )
        return max(spans, key=len, default=range(0))

    def _likeness(self, old_row: int, row: int, *more_rows: int) -> float:
        """How alike lines are, from 0 to 1.

        Letters see that two names or strings are alike, and words see past a comment.
        """
        old_words = self._old_words(old_row)
        new_words = sum(map(self._new_words, more_rows), self._new_words(row))
        if bool(old_words) != bool(new_words):
            return 0.0
        shared = sum(min(old_words[word], new_words[word]) for word in old_words.keys() & new_words.keys())
        by_words = 2 * shared / (old_words.total() + new_words.total() or 1)
        text = b"".join(self.new(one) for one in (row, *more_rows))
        return max(by_words, Indel.normalized_similarity(self.old(old_row), text))
