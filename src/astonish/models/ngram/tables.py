"""Open-addressed tables of n-grams. A row starts with the number of its context and of its last word."""

import numpy as np

from astonish.core.arrays import Array, compiled, inlined
from astonish.corpus.vocabulary import END, START

CONTEXT, WORD = range(2)
FREE = -1


@inlined
def context_at(tokens: Array, ids: Array, position: int, of_bigram: bool) -> int:
    """The (n-1)-gram that ends just before a position, or -1. Contexts stop at the start of a sentence."""
    context = int(ids[position - 1])
    if position == 0 or tokens[position - 1] == END:
        context = START if of_bigram else -1
    return context


@inlined
def home(context: int, word: int, slots: int) -> int:
    mixed = (np.uint64(context) << np.uint64(32) | np.uint64(word)) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(32))) * np.uint64(0xD6E8FEB86659FD93)
    return int(np.int64(((mixed >> np.uint64(32)) * np.uint64(slots)) >> np.uint64(32)))


@inlined
def probe(table: Array, context: int, word: int) -> int:
    """The n-gram's row, or the free row where it would go."""
    slot = home(context, word, len(table))
    while table[slot, CONTEXT] != FREE and (table[slot, CONTEXT] != context or table[slot, WORD] != word):
        slot = slot + 1 if slot + 1 < len(table) else 0
    return slot


@compiled
def insert(table: Array, rows: Array) -> Array:
    places = np.empty(len(rows), np.int32)
    for gram in range(len(rows)):
        places[gram] = slot = probe(table, rows[gram, CONTEXT], rows[gram, WORD])
        for column in range(table.shape[1]):
            table[slot, column] = rows[gram, column]
    return places


@compiled
def find(table: Array, contexts: Array, words: Array) -> Array:
    """Each n-gram's row, or -1; -1 too where the context is."""
    places = np.full(len(words), -1, np.int32)
    for gram in range(len(words)):
        if contexts[gram] >= 0:
            slot = probe(table, contexts[gram], words[gram])
            if table[slot, CONTEXT] != FREE:
                places[gram] = slot
    return places
