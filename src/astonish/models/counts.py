"""Counts of symbols in contexts, which can be learned and forgotten, and smoothed into probabilities."""

import numpy as np

from astonish.core.arrays import Array, compiled, helper, inlined, prefetch

# A context's slot holds its total and how many distinct symbols follow it. Key 0 marks a free slot.
SLOT = np.dtype([("key", "u8"), ("count", "i4"), ("distinct", "i4")])
_DISCOUNT = 0.75
_MAX_LOAD, _FEWEST_SLOTS, _CACHED_SLOTS = 0.75, 1 << 10, 1 << 16


COUNT, TOTAL, DISTINCT = range(3)  # the last axis of evidence
_SENTENCE_START = np.uint64(1 << 32)
_APART = np.uint64(0x9E3779B97F4A7C16)  # even, so that keys stay odd and are never 0
_CACHE_WEIGHT = 0.5
_EVENTS_AT_ONCE = 50_000


class CountTable:
    """An open-addressed table. An event is a symbol with a row of context keys, shortest context first."""

    def __init__(self) -> None:
        self._slots, self._used = np.zeros(_FEWEST_SLOTS, SLOT), 0

    @classmethod
    def from_array(cls, stored: Array, used: int) -> "CountTable":
        table = cls()
        table._slots, table._used = stored.view(SLOT).reshape(-1), used
        if not (table._slots["key"][:100_000] == 0).any():  # a search would never end
            raise ValueError("its table of counts is full")
        return table

    def to_array(self) -> tuple[Array, int]:
        return self._slots.view(np.uint64), self._used

    def entries(self) -> Array:
        return _live(self._slots)

    def add(self, contexts: Array, symbols: Array, times: int) -> None:
        """Count the events `times` more; -1 forgets them."""
        for start in range(0, len(symbols), _EVENTS_AT_ONCE):
            part = slice(start, start + _EVENTS_AT_ONCE)
            self._make_room(contexts[part])
            self._used += _add(self._slots, contexts[part], symbols[part], times)

    def add_within(self, focus: Array, contexts: Array, symbols: Array, times: Array) -> None:
        """Count each event its own number of `times`, but only in the contexts that the focus lets through.

        The focus is a table of flags, as long as a power of two, which the upper half of a key indexes.
        """
        self._make_room(contexts)
        self._used += _add_within(self._slots, focus, contexts, symbols, times)

    def evidence(self, contexts: Array, symbols: Array) -> Array:
        """For each event and context: the symbol's count, the context's total, and its distinct symbols."""
        return _look_up(self._slots, contexts, symbols, 0, 0)[0]

    def evidence_in_turn(self, contexts: Array, symbols: Array, hidden: int = 0) -> Array:
        """Gather evidence while counting the events.

        Each event also sees those before it. With `hidden`, it sees all but that many on either side.

        Afterwards the table holds all but the last `hidden + 1` of the events.
        """
        self._make_room(contexts)
        if hidden:
            self._used += _add(self._slots, contexts[hidden:], symbols[hidden:], 1)
        evidence, taken = _look_up(self._slots, contexts, symbols, hidden + 1, hidden)
        self._used += taken
        return evidence

    def predict(self, contexts: Array, symbols: Array, adapt: bool = False) -> tuple[Array, Array]:
        """Interpolated absolute discounting: P(symbol) = seen + escape * (its probability with no counts).

        With `adapt`, each event also counts for those after it. The table is left as it was.
        """
        if not adapt:
            return _discount(self.evidence(contexts, symbols))
        evidence = self.evidence_in_turn(contexts, symbols)
        _add(self._slots, contexts[:-1], symbols[:-1], -1)
        return _discount(evidence)

    def _make_room(self, contexts: Array) -> None:
        if self._used + 2 * contexts.size > _MAX_LOAD * len(self._slots):
            self._rebuild(self.entries(), 2 * contexts.size)

    def _rebuild(self, entries: Array, spare: int) -> None:
        self._slots = np.zeros(max(int(2 * len(entries) + 1.5 * spare), _FEWEST_SLOTS), SLOT)
        self._used = len(entries)
        _insert(self._slots, entries)


class LayeredTable(CountTable):
    """Counts on top of a table that is never written to, and so can stay mapped from its file."""

    def __init__(self, below: CountTable) -> None:
        super().__init__()
        self._below = below._slots

    def add(self, contexts: Array, symbols: Array, times: int) -> None:
        for start in range(0, len(symbols), _EVENTS_AT_ONCE):
            part = slice(start, start + _EVENTS_AT_ONCE)
            self._bring_up(contexts[part], symbols[part])
            _add(self._slots, contexts[part], symbols[part], times)

    def evidence(self, contexts: Array, symbols: Array) -> Array:
        self._bring_up(contexts, symbols)
        return super().evidence(contexts, symbols)

    def entries(self) -> Array:
        """Every slot in use. One that has fallen to zero must go on hiding its twin below."""
        used: Array = self._slots[self._slots["key"] != 0]
        return used

    def _bring_up(self, contexts: Array, symbols: Array) -> None:
        self._make_room(contexts)
        self._used += _copy_missing(self._slots, self._below, contexts, symbols)


def kept_apart(contexts: Array, owners: Array) -> Array:
    """Keys under which the events of different owners can share a table and not see each other."""
    if not owners.any():
        return contexts
    keys: Array = contexts + (owners.astype(np.uint64) * _APART)[:, None]
    return keys


def with_cache(wide: tuple[Array, Array], local: tuple[Array, Array]) -> tuple[Array, Array]:
    """Compose two predictions: the local one backs off to the wide one, and the two are then mixed."""
    wide_share = 1 - _CACHE_WEIGHT + _CACHE_WEIGHT * local[1]
    return _CACHE_WEIGHT * local[0] + wide_share * wide[0], wide_share * wide[1]


def bits_of(seen: Array, escape: Array, base_bits: Array | float) -> Array:
    """-log2(seen + escape * 2 ** -base_bits), without underflow for a long spelling."""
    with np.errstate(divide="ignore"):
        bits: Array = -np.logaddexp2(np.log2(seen), np.log2(escape) - base_bits)
    return bits


@compiled
def combine(key: np.uint64, value: np.uint64) -> np.uint64:
    """Extend a key by a value. Never 0."""
    mixed = (key ^ (key >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9) + value
    mixed = (mixed ^ (mixed >> np.uint64(32))) * np.uint64(0x94D049BB133111EB)
    return mixed | np.uint64(1)


_AS_SYMBOL = np.uint64(1 << 63)  # keeps "symbol after context" apart from "longer context"


@inlined
def _home(slots: Array, key: np.uint64) -> int:
    return int(np.int64(((key >> np.uint64(32)) * np.uint64(len(slots))) >> np.uint64(32)))


@helper
def _fetch(slots: Array, contexts: Array, symbols: Array, event: int) -> None:
    """Start to fetch an event's slots, if there is such an event and the table is too large for any cache."""
    if event < len(symbols) and len(slots) > _CACHED_SLOTS:
        for order in range(contexts.shape[1]):
            prefetch(slots, _home(slots, contexts[event, order]))
            prefetch(slots, _home(slots, combine(contexts[event, order], symbols[event] | _AS_SYMBOL)))


@inlined
def _find(slots: Array, key: np.uint64) -> int:
    index = _home(slots, key)
    while slots[index]["key"] != key and slots[index]["key"] != 0:
        index = index + 1 if index + 1 < len(slots) else 0
    return index


@compiled
def _insert(slots: Array, entries: Array) -> None:
    for entry in range(len(entries)):
        slots[_find(slots, entries[entry]["key"])] = entries[entry]


@inlined
def _count(slots: Array, context_key: np.uint64, symbol: np.uint64, times: int) -> int:
    """Count a symbol in a context. Returns the number of slots newly taken."""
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
        _fetch(slots, contexts, symbols, event + 1)
        for order in range(contexts.shape[1]):
            taken += _count(slots, contexts[event, order], symbols[event], times)
    return taken


@compiled
def _copy_missing(slots: Array, below: Array, contexts: Array, symbols: Array) -> int:
    """Give each of these events' keys a slot, with the counts that it has below. Returns how many are new."""
    taken = 0
    for event in range(len(symbols)):
        _fetch(below, contexts, symbols, event + 1)
        for order in range(contexts.shape[1]):
            taken += _copy_if_missing(slots, below, contexts[event, order])
            taken += _copy_if_missing(
                slots, below, combine(contexts[event, order], symbols[event] | _AS_SYMBOL)
            )
    return taken


@helper
def _copy_if_missing(slots: Array, below: Array, key: np.uint64) -> int:
    slot = slots[_find(slots, key)]
    if slot["key"]:
        return 0
    twin = below[_find(below, key)]
    slot["key"], slot["count"], slot["distinct"] = key, twin["count"], twin["distinct"]
    return 1


@compiled
def _add_within(slots: Array, focus: Array, contexts: Array, symbols: Array, times: Array) -> int:
    taken, last = 0, np.uint64(len(focus) - 1)
    for event in range(len(symbols)):
        for order in range(contexts.shape[1]):
            if focus[(contexts[event, order] >> np.uint64(32)) & last]:
                taken += _count(slots, contexts[event, order], symbols[event], times[event])
    return taken


@compiled
def _live(slots: Array) -> Array:
    live, count = np.empty_like(slots), 0
    for index in range(len(slots)):
        if slots[index]["count"] or slots[index]["distinct"]:
            live[count] = slots[index]
            count += 1
    return live[:count]


@compiled
def _look_up(slots: Array, contexts: Array, symbols: Array, lag: int, lead: int) -> tuple[Array, int]:
    """Gather each event's evidence.

    On the way, count the event `lag` behind and forget the one `lead` ahead, where those are not 0.
    """
    evidence, taken = np.zeros((len(symbols), contexts.shape[1], 3), np.int32), 0
    for event in range(len(symbols)):
        _fetch(slots, contexts, symbols, event + 1)
        for other, times, applies in ((event - lag, 1, lag), (event + lead, -1, lead)):
            if applies and 0 <= other < len(symbols):
                for order in range(contexts.shape[1]):
                    taken += _count(slots, contexts[other, order], symbols[other], times)
        for order in range(contexts.shape[1]):
            key = contexts[event, order]
            context = slots[_find(slots, key)]
            if context["count"] > 0:
                count = slots[_find(slots, combine(key, symbols[event] | _AS_SYMBOL))]["count"]
                evidence[event, order, COUNT] = max(count, 0)
                evidence[event, order, TOTAL] = context["count"]
                evidence[event, order, DISTINCT] = context["distinct"]
    return evidence, taken


@compiled
def _discount(evidence: Array) -> tuple[Array, Array]:
    seen, escape = np.zeros(len(evidence)), np.ones(len(evidence))
    for event in range(len(evidence)):
        for order in range(evidence.shape[1]):
            count, total, distinct = evidence[event, order]
            if total:
                passed_on = _DISCOUNT * distinct / total
                seen[event] = max(count - _DISCOUNT, 0.0) / total + passed_on * seen[event]
                escape[event] *= passed_on
    return seen, escape


@compiled
def ngram_contexts(symbols: Array, lengths: Array, order: int, space: int) -> Array:
    """Keys for the 0 to `order - 1` symbols before each one, in sentences of these lengths."""
    contexts = np.empty((len(symbols), order), np.uint64)
    token = 0
    for length in lengths:
        for position in range(length):
            key = combine(np.uint64(space), np.uint64(0))
            for back in range(order):
                contexts[token, back] = key
                key = combine(key, symbols[token - back - 1] if back < position else _SENTENCE_START)
            token += 1
    return contexts
