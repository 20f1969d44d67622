"""Counts of symbols in contexts, which can be learned and forgotten, and smoothed into probabilities."""

import numpy as np

from astonish.core.arrays import Array, compiled

# A context's slot holds its total and how many distinct symbols follow it. Key 0 marks a free slot.
SLOT = np.dtype([("key", "u8"), ("count", "i4"), ("distinct", "i4")])
_DISCOUNT = 0.75
_MAX_LOAD = 0.75


class CountTable:
    """An open-addressed table. An event is a symbol with a row of context keys, shortest context first."""

    def __init__(self, entries: Array | None = None) -> None:
        self._rebuild(np.empty(0, SLOT) if entries is None else entries, 0)

    def entries(self) -> Array:
        return self._slots.compress((self._slots["count"] != 0) | (self._slots["distinct"] != 0))

    def add(self, contexts: Array, symbols: Array, times: int) -> None:
        """Count the events `times` more; -1 forgets them."""
        self._make_room(contexts)
        self._used += _add(self._slots, contexts, symbols, times)

    def predict(self, contexts: Array, symbols: Array, adapt: bool = False) -> tuple[Array, Array]:
        """Interpolated absolute discounting: P(symbol) = seen + escape * (its probability with no counts).

        With `adapt`, each event also counts for those after it. The table is left as it was.
        """
        seen, escape = np.zeros(len(symbols)), np.ones(len(symbols))
        if adapt:
            self._make_room(contexts)
        self._used += _predict(self._slots, contexts, symbols, adapt, seen, escape)
        if adapt:
            _add(self._slots, contexts, symbols, -1)
        return seen, escape

    def _make_room(self, contexts: Array) -> None:
        if self._used + 2 * contexts.size > _MAX_LOAD * len(self._slots):
            self._rebuild(self.entries(), 2 * contexts.size)

    def _rebuild(self, entries: Array, spare: int) -> None:
        self._slots = np.zeros(max(int(1.8 * len(entries) + 1.5 * spare), 1 << 16), SLOT)
        self._used = len(entries)
        _insert(self._slots, entries)


@compiled
def combine(key: np.uint64, value: np.uint64) -> np.uint64:
    """Extend a key by a value. Never 0."""
    mixed = (key ^ (key >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9) + value
    mixed = (mixed ^ (mixed >> np.uint64(32))) * np.uint64(0x94D049BB133111EB)
    return mixed | np.uint64(1)


_AS_SYMBOL = np.uint64(1 << 63)  # keeps "symbol after context" apart from "longer context"


@compiled
def _find(slots: Array, key: np.uint64) -> int:
    index = int(np.int64(((key >> np.uint64(32)) * np.uint64(len(slots))) >> np.uint64(32)))
    while slots[index]["key"] != key and slots[index]["key"] != 0:
        index = index + 1 if index + 1 < len(slots) else 0
    return index


@compiled
def _insert(slots: Array, entries: Array) -> None:
    for entry in range(len(entries)):
        slots[_find(slots, entries[entry]["key"])] = entries[entry]


@compiled
def _count(slots: Array, context_key: np.uint64, symbol: np.uint64, times: int) -> int:
    """Returns the number of slots newly taken."""
    context = slots[_find(slots, context_key)]
    taken = int(context["key"] == 0)
    context["key"] = context_key
    pair_key = combine(context_key, symbol | _AS_SYMBOL)
    pair = slots[_find(slots, pair_key)]
    taken += int(pair["key"] == 0)
    pair["key"] = pair_key
    before = max(pair["count"], 0)
    pair["count"] += times
    after = max(pair["count"], 0)
    context["count"] += after - before
    context["distinct"] += int(after > 0) - int(before > 0)
    return taken


@compiled
def _add(slots: Array, contexts: Array, symbols: Array, times: int) -> int:
    taken = 0
    for event in range(len(symbols)):
        for order in range(contexts.shape[1]):
            taken += _count(slots, contexts[event, order], symbols[event], times)
    return taken


@compiled
def _predict(slots: Array, contexts: Array, symbols: Array, adapt: bool, seen: Array, escape: Array) -> int:
    taken = 0
    for event in range(len(symbols)):
        for order in range(contexts.shape[1]):
            key = contexts[event, order]
            context = slots[_find(slots, key)]
            if context["count"] > 0:
                count = slots[_find(slots, combine(key, symbols[event] | _AS_SYMBOL))]["count"]
                passed_on = _DISCOUNT * context["distinct"] / context["count"]
                seen[event] = max(count - _DISCOUNT, 0.0) / context["count"] + passed_on * seen[event]
                escape[event] *= passed_on
            if adapt:
                taken += _count(slots, key, symbols[event], np.int64(1))  # type: ignore[arg-type]
    return taken
