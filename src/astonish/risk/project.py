"""What is known of the tree that a change builds on, and of that tree's past."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import lru_cache, partial
from itertools import islice
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from astonish.core.arrays import Array
from astonish.history.changes import Change, FileChange
from astonish.history.opening import History
from astonish.history.past import RecentPast
from astonish.history.substance import substance_of
from astonish.risk.codebase.index import WordIndex
from astonish.risk.codebase.reading import Reading
from astonish.risk.features.counts import TreeCounts
from astonish.risk.features.fix_rates import FIX_RATE, FixRates
from astonish.risk.features.kamei import KAMEI, kamei_measures
from astonish.risk.features.lines import lines_at_risk
from astonish.risk.features.sizes import SIZE, Sizes
from astonish.risk.features.surprise import BITS, Surprises

PEERS = 50  # recent commits that a change is compared with, at most
_MOST_FILES_OF_A_PEER = 25  # of the product; a sweep is slow to parse, and no yardstick


class Lines(NamedTuple):
    facts: Array  # a `LINE` for each new line and each deletion, file by file
    marks: Array  # a `MARK` for each surprising token, in the order of the written lines


class Project:
    """What models and rules ask about a change. Answers come from its base and ancestors, never from later.

    Each is computed when first asked for. `prepare` only makes many answers quicker.
    """

    def __init__(self, history: History, is_for_any_line: bool = False, reads_bulk: bool = False) -> None:
        """With `is_for_any_line`, `counts` can also score lines that no change wrote.

        With `reads_bulk`, the rules read imports and sweeps too, which nobody reviews line by line.
        """
        self._reads_bulk = reads_bulk
        self.history, self.settings = history, history.settings
        self.past = RecentPast(history.commits, history.changes, history.fixes)
        self.counts = TreeCounts(history, is_for_any_line)
        self._surprises = Surprises(history, self.counts)
        self.sizes = Remembered(Sizes(history).of, SIZE)
        self.fix_rates = Remembered(FixRates(history, self.past).of, FIX_RATE)
        self.kamei = Remembered(partial(kamei_measures, history), KAMEI)
        self.index = WordIndex(history)
        self.lines = lru_cache(maxsize=1)(self._lines)
        self.substance = lru_cache(maxsize=1)(substance_of)
        self.reading = lru_cache(maxsize=1)(self._reading)
        self.rewrites = lru_cache(maxsize=5000)(FileChange.rewrites)

    def peers(self, change: Change) -> list[Change]:
        """The latest commits before a change that altered the product's code, newest first."""
        return self._altering_code(self._peer_candidates(change))

    def prepare_peers(self, changes: Collection[Change]) -> list[Change]:
        """Measure at once the peers of all these changes, and return them."""
        by_time = sorted(changes, key=lambda change: change.base.time if change.base else 0)
        candidates = list(dict.fromkeys(p for change in by_time for p in self._peer_candidates(change)[::-1]))
        return self._altering_code(candidates)

    def prepare(self, changes: Collection[Change]) -> Iterator[Change]:
        """Parse at once all that `lines` needs, and yield the changes in the order quickest to ask in."""
        ordered = self._surprises.prepare(changes)
        self.past.prepare(ordered)
        for done, change in enumerate(ordered):
            self.history.progress("Measuring surprise", done, len(ordered))
            yield change

    def _altering_code(self, changes: list[Change]) -> list[Change]:
        return [change for change, files in zip(changes, self.sizes(changes)["files"], strict=True) if files]

    def _peer_candidates(self, change: Change) -> list[Change]:
        recent = self.past.changes_to_product(change)
        return list(
            islice((peer for peer in recent if len(peer.product_files) <= _MOST_FILES_OF_A_PEER), PEERS)
        )

    def _reading(self, change: Change) -> Reading:
        is_passed_over = change.is_bulk and not self._reads_bulk
        return Reading(change, self.history, self.index, {} if is_passed_over else self.substance(change))

    def _lines(self, change: Change) -> Lines:
        bits, marks = self._surprises.of(change)
        facts = lines_at_risk(change, self.substance(change))
        is_written = facts["written"] >= 0
        for name in BITS.names or ():
            facts[name][is_written] = bits[name][facts["written"][is_written]]
        bounds = np.searchsorted(facts["file"], np.arange(len(change.files) + 1))
        for file, start, end in zip(change.files, bounds, bounds[1:], strict=False):
            if start < end:
                own, held = facts[start:end], self.past.fixes_held(change, file)
                own["function_fixes"] = np.array([*map(len, held), 0])[own["function"]]
                own["file_heat"] = self.past.heat(change, file)
        return Lines(facts, marks)


class Remembered:
    """A function from changes to a row for each, which computes each row only once."""

    def __init__(self, compute: Callable[[list[Change]], Array], dtype: "np.dtype[np.generic]") -> None:
        self._compute, self._dtype = compute, dtype
        self._rows: WeakKeyDictionary[Change, bytes] = WeakKeyDictionary()

    def __call__(self, changes: Sequence[Change]) -> Array:
        if unknown := [change for change in dict.fromkeys(changes) if change not in self._rows]:
            self._rows.update(zip(unknown, (row.tobytes() for row in self._compute(unknown)), strict=True))
        return np.frombuffer(bytearray(b"".join(self._rows[change] for change in changes)), self._dtype)
