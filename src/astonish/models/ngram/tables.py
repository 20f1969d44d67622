"""Open-addressed tables of n-grams. A row starts with the number of its context and of its last word."""

import numpy as np

from astonish.core.arrays import Array, compiled, inlined, prefetch
from astonish.corpus.vocabulary import END, START

CONTEXT, WORD = range(2)
FREE = -1
AHEAD = 64  # n-grams whose rows are being fetched; a large table is in no cache


@compiled
def contexts_of(tokens: Array, ids: Array, of_bigram: bool) -> Array:
    """The (n-1)-gram that ends just before each token, or -1. Contexts stop at the start of a sentence."""
    at_start = np.int32(START if of_bigram else -1)
    contexts = np.empty(len(tokens), np.int32)
    contexts[:1] = at_start
    later = contexts[1:]
    for before in range(len(later)):
        context = ids[before]
        later[before] = at_start if tokens[before] == END else context
    return contexts


@inlined
def home(context: int, word: int, slots: int) -> int:
    mixed = (np.uint64(context) << np.uint64(32) | np.uint64(word)) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(32))) * np.uint64(0xD6E8FEB86659FD93)
    return int(np.int64(((mixed >> np.uint64(32)) * np.uint64(slots)) >> np.uint64(32)))


@inlined
def probe(table: Array, slot: int, context: int, word: int) -> int:
    """The n-gram's row, or the free row where it would go, from its home `slot` on."""
    while table[slot, CONTEXT] != FREE and (table[slot, CONTEXT] != context or table[slot, WORD] != word):
        slot = slot + 1 if slot + 1 < len(table) else 0
    return slot


@compiled
def insert(table: Array, rows: Array) -> Array:
    """Put these rows into the table, and return their places."""
    places = np.empty(len(rows), np.int32)
    for gram in range(len(rows)):
        places[gram] = home(rows[gram, CONTEXT], rows[gram, WORD], len(table))
    for gram in range(len(rows)):
        prefetch(table, places[min(gram + AHEAD, len(rows) - 1)])
        places[gram] = slot = probe(table, places[gram], rows[gram, CONTEXT], rows[gram, WORD])
        for column in range(table.shape[1]):
            table[slot, column] = rows[gram, column]
    return places


@compiled
def with_contexts(contexts: Array) -> Array:
    """The places where there is a context."""
    found, count = np.empty(len(contexts) + 1, np.uint32), np.uint64(0)
    for gram in range(len(contexts)):  # all are written and only some kept, to spare a branch
        found[count] = gram
        count += np.uint64(contexts[gram] >= 0)
    return found[:count]


@compiled
def find(table: Array, contexts: Array, words: Array) -> Array:
    """Each n-gram's row, or -1; -1 too where the context is.

    All searches take one step in each round, and those that go on are queued for the next. So there is no
    branch for the processor to guess, and it fetches many rows at once.
    """
    wanted = with_contexts(contexts)
    slots, count = np.zeros(len(wanted) + AHEAD, np.uint32), len(wanted)
    for turn in range(count):
        slots[turn] = home(contexts[wanted[turn]], words[wanted[turn]], len(table))
    places = np.full(len(words), -1, np.int32)
    goes_on = np.empty(count, np.bool_)
    while count:
        for turn in range(count):
            prefetch(table, slots[np.uint64(turn + AHEAD)])
            gram, slot = wanted[turn], slots[turn]
            context = table[slot, CONTEXT]
            is_found = (context == contexts[gram]) & (table[slot, WORD] == words[gram])
            places[gram], goes_on[turn] = (slot + 1) * is_found - 1, (context != FREE) & (not is_found)
        queued = np.uint64(0)
        for turn in range(count):
            wanted[queued], slots[queued] = (
                wanted[turn],
                slots[turn] + 1 if slots[turn] + 1 < len(table) else 0,
            )
            queued += np.uint64(goes_on[turn])
        count = int(np.int64(queued))
    return places
