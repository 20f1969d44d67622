"""The share of fixes in the messages behind each change, which sets its base rate."""

from collections.abc import Sequence

import numpy as np

from astonish.core.arrays import Array
from astonish.history.changes import Change
from astonish.history.opening import History
from astonish.history.past import RecentPast

FIX_RATE = np.dtype([("fixes", "i4"), ("commits", "i4")])


class FixRates:
    """Counts the fixes behind changes. The counts are cached, since each takes thousands of commits."""

    def __init__(self, history: History, past: RecentPast) -> None:
        self._past, self._labels_key = past, history.labels_key
        self._stage = history.stage("fix-rates", __name__)

    def of(self, changes: Sequence[Change]) -> Array:
        keys = {change: f"{change.base and change.base.hash} {self._labels_key}" for change in changes}
        found = self._stage.read(keys.values())
        unknown = [change for change, key in keys.items() if key not in found]
        rates = np.array(self._past.fix_rates(unknown), FIX_RATE)
        fresh = {keys[change]: rate.tobytes() for change, rate in zip(unknown, rates, strict=True)}
        self._stage.write(fresh)
        found |= fresh
        return np.frombuffer(b"".join(found[keys[change]] for change in changes), FIX_RATE)
