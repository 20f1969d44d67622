"""How surprising each written line is to the project as it stood before the change."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from astonish.core.arrays import Array, pack, unpack
from astonish.history.changes import Change
from astonish.history.opening import History
from astonish.risk.features.counts import TreeCounts
from astonish.risk.features.lines import join_records, sum_by_line

BITS = np.dtype([("bits", "f4"), ("capped_bits", "f4"), ("tree_bits", "f4")])
MARK = np.dtype([("line", "i4"), ("column", "u2"), ("width", "u2"), ("bits", "f4")])
# A long new name or string is one surprise, however many bits its spelling takes.
TOKEN_BITS_CAP = 16.0
SURPRISING_BITS = 11.0


class LineSurprise(NamedTuple):
    bits: Array  # for each written line
    marks: Array  # the new tokens that are surprising, in line order


class Surprises:
    """Measures the lines of changes, and keeps the results in the cache."""

    def __init__(self, history: History, counts: TreeCounts) -> None:
        self._counts, self._paths_key = counts, history.kinds.key
        self._stage = history.stage("surprise", __name__)

    def of(self, change: Change) -> LineSurprise:
        if change.key and (stored := self._stage.get(self._key(change))):
            return LineSurprise(*unpack(stored, (BITS, MARK)))
        found = self._measure(change)
        if change.key:
            self._stage.write({self._key(change): pack(*found)})
        return found

    def prepare(self, changes: Collection[Change]) -> list[Change]:
        """The changes in the order that is quickest to ask in, with all that they need parsed."""
        held = self._stage.holds(self._key(change) for change in changes if change.key)
        known = [change for change in changes if self._key(change) in held]
        return known + self._counts.prepare([change for change in changes if self._key(change) not in held])

    def _key(self, change: Change) -> str:
        return f"{change.key} {self._paths_key}"

    def _measure(self, change: Change) -> LineSurprise:
        all_bits, all_marks, lines_so_far = [], [], 0
        for file in change.files:
            if not len(file.edit.written):
                continue
            delta = file.delta
            code = delta.written
            surprise, tokens = self._counts.model_for(change, file).score(code), code.lines["tokens"]
            bits = np.empty(len(code.lines), BITS)
            bits["bits"] = sum_by_line(surprise.token_bits, tokens)
            bits["capped_bits"] = sum_by_line(np.minimum(surprise.token_bits, TOKEN_BITS_CAP), tokens)
            # The parser's guess at code that it rejects says nothing about that code.
            tree_bits = sum_by_line(surprise.node_bits, code.lines["nodes"])
            bits["tree_bits"] = np.where(code.lines["has_error"], 0, tree_bits)
            marked = np.flatnonzero(delta.fresh & (surprise.token_bits >= SURPRISING_BITS))
            marks = np.empty(len(marked), MARK)
            marks["line"] = lines_so_far + np.searchsorted(tokens.cumsum(), marked, "right")
            marks["column"], marks["width"] = code.tokens["column"][marked], code.tokens["width"][marked]
            marks["bits"] = surprise.token_bits[marked]
            all_bits.append(bits)
            all_marks.append(marks)
            lines_so_far += len(bits)
        return LineSurprise(join_records(all_bits, BITS), join_records(all_marks, MARK))
