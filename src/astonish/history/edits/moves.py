"""Code that one change takes out of one file and puts into another."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from astonish.core.arrays import Array
from astonish.history.edits.edit import CodeDelta, Edit

_FEWEST_LINES, _FEWEST_TELLING_LINES = 3, 2  # of a run; fewer recur by chance
_WORDS_OF_A_TELLING_LINE = 2
_MOST_PLACES_TRIED = 8


class Moved(NamedTuple):
    """The lines of one file that came from other files or went to them."""

    written: Array  # which of its edit's written lines came from another file
    removed: Array  # which of its removed lines went to one

    def is_any(self) -> bool:
        return bool(np.count_nonzero(self.written) or np.count_nonzero(self.removed))

    @classmethod
    def none_of(cls, edit: Edit) -> "Moved":
        return cls(np.zeros(len(edit.written), bool), np.zeros(len(edit.removed), bool))


class _Line(NamedTuple):
    file: int
    number: int  # among its edit's written or removed lines
    text: int
    level: int  # its depth in the tree
    is_telling: bool


def moves_between(files: Sequence[tuple[Edit, CodeDelta]]) -> list[Moved]:
    """Match runs of written lines to runs of removed ones. Each removed line accounts for one at most.

    A run may be indented as a whole, but a line that changes its depth against the others has changed.
    """
    found = [Moved.none_of(edit) for edit, _ in files]
    writing = {number for number, (edit, _) in enumerate(files) if len(edit.written)}
    removing = {number for number, (edit, _) in enumerate(files) if len(edit.removed)}
    if not (writing and removing and len(writing | removing) > 1):
        return found
    written, removed = list[_Line](), list[_Line]()
    for number, (edit, delta) in enumerate(files):
        if number in removing:
            removed += _lines(number, delta.forgotten.lines, edit.removed["row"])
        if number in writing:
            written += _lines(number, delta.learned.lines, edit.written["row"])
    places: defaultdict[int, list[int]] = defaultdict(list)
    for number, line in reversed(list(enumerate(removed))):
        places[line.text].append(number)
    is_taken, start = [False] * len(removed), 0

    def run_from(place: int) -> int:
        first, source, length = written[start], removed[place], 0
        while (
            start + length < len(written) and place + length < len(removed) and not is_taken[place + length]
        ):
            new, old = written[start + length], removed[place + length]
            is_in_step = (new.file, old.file, new.level - old.level) == (
                first.file,
                source.file,
                first.level - source.level,
            )
            if new.text != old.text or not is_in_step:
                break
            length += 1
        return length if first.file != source.file else 0

    while start < len(written):
        if not (waiting := places.get(written[start].text)):
            start += 1
            continue
        while waiting and is_taken[waiting[-1]]:
            waiting.pop()
        place = max(waiting[: -_MOST_PLACES_TRIED - 1 : -1], key=run_from, default=None)
        run = [] if place is None else written[start : start + run_from(place)]
        if place is None or not _is_a_move(run, files[written[start].file][0]):
            start += 1
            continue
        for offset, new in enumerate(run):
            old, is_taken[place + offset] = removed[place + offset], True
            found[new.file].written[new.number] = found[old.file].removed[old.number] = True
        start += len(run)
    return found


def _lines(file: int, lines: Array, rows: Array) -> list[_Line]:
    """The lines on these rows, but for imports: a moved block leaves some behind and needs others."""
    number_of = {row: number for number, row in enumerate(rows.tolist())}
    columns = (lines[name].tolist() for name in ("row", "text", "level", "words", "is_import"))
    return [
        _Line(file, number_of[row], text, level, words >= _WORDS_OF_A_TELLING_LINE)
        for row, text, level, words, is_import in zip(*columns, strict=True)
        if row in number_of and not is_import
    ]


def _is_a_move(run: list[_Line], edit: Edit) -> bool:
    """Whether a run is a definition outside any function, or is enough of a new one.

    Statements that go into a function which was there change what it does.
    """
    if not (telling := sum(line.is_telling for line in run)):
        return False
    owners = {edit.functions[n] for n in edit.written["function"][[line.number for line in run]] if n >= 0}
    if any(function.before for function in owners):
        return False
    is_whole = all(function.lines_written <= len(run) for function in owners)
    return not owners or (telling >= _FEWEST_TELLING_LINES and (len(run) >= _FEWEST_LINES or is_whole))
