"""Words as runs of subwords, so that `size`, `getSize` and `MAX_SIZE` have something in common."""

from typing import NamedTuple

import numpy as np

from astonish.core.arrays import Array, compiled
from astonish.corpus.vocabulary import Vocabulary
from astonish.models.counts import combine

# A subword is written as its case, its letters in lower case, and BREAK. Any other byte stands for itself.
LOWER, CAPITAL, UPPER, BREAK, STOP = range(256, 261)
SYMBOLS = 261
_IS_UPPER = np.array([bytes([byte]).isupper() for byte in range(256)])
_IS_LOWER = np.array([bytes([byte]).islower() for byte in range(256)])


class Runs(NamedTuple):
    """Some values for each word of a vocabulary, end to end."""

    values: Array
    offsets: Array


def spell_out(words: Vocabulary) -> Runs:
    """Spell each word as subwords. No two words have the same symbols, and each ends with STOP."""
    return Runs(*_spell_out(words.text, words.offsets))


def subwords(words: Vocabulary, most: int) -> Runs:
    """Hashes of each word's first subwords."""
    return Runs(*_hash_subwords(*spell_out(words), most))


@compiled
def _spell_out(text: Array, offsets: Array) -> tuple[Array, Array]:
    symbols, starts = np.empty(3 * len(text) + len(offsets), np.uint16), np.zeros(len(offsets), np.int64)
    count = 0
    for word in range(len(offsets) - 1):
        at, end = offsets[word], offsets[word + 1]
        while at < end:
            stop = at
            while stop < end and _IS_UPPER[text[stop]]:
                stop += 1
            capitals = stop - at
            if capitals > 1 and stop < end and _IS_LOWER[text[stop]]:
                stop -= 1  # XMLParser
                capitals -= 1
            else:
                while stop < end and _IS_LOWER[text[stop]]:
                    stop += 1
            if stop == at:
                symbols[count] = text[at]
                count, at = count + 1, at + 1
                continue
            symbols[count] = LOWER if not capitals else UPPER if capitals == stop - at else CAPITAL
            symbols[count + 1 : count + 1 + stop - at] = text[at:stop] | 32
            count, at = count + stop - at + 2, stop
            symbols[count - 1] = BREAK
        symbols[count] = STOP
        count += 1
        starts[word + 1] = count
    return symbols[:count].copy(), starts


@compiled
def _hash_subwords(symbols: Array, offsets: Array, most: int) -> tuple[Array, Array]:
    hashes, starts = np.empty(len(symbols) // 3 + 1, np.uint64), np.zeros(len(offsets), np.int64)
    count, key = 0, np.uint64(0)
    for word in range(len(offsets) - 1):
        for symbol in symbols[offsets[word] : offsets[word + 1]]:
            if symbol == BREAK and count - starts[word] < most:
                hashes[count] = key
                count += 1
            key = np.uint64(0) if symbol >= LOWER else combine(key, np.uint64(symbol))
        starts[word + 1] = count
    return hashes[:count], starts
