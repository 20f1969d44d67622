"""Runs of tokens in a corpus."""

import numpy as np

from astonish.core.arrays import Array, compiled
from astonish.corpus.arrays import Corpus
from astonish.corpus.vocabulary import END
from astonish.models.counts import combine

_BASE = np.uint64(0x9E3779B97F4A7C15)


def window_starts(corpus: Corpus, length: int) -> Array:
    """Find where runs of so many tokens start. Of the runs that cross no END."""
    ends = np.append(0, (corpus.tokens == END).cumsum())
    return np.flatnonzero(ends[length:] == ends[:-length])


@compiled
def hash_runs(symbols: Array, starts: Array, length: int) -> Array:
    """Hash each run of symbols.

    A polynomial in the symbols, so that a run's is the difference of two prefixes' whatever its length.
    """
    prefixes, shift = np.zeros(len(symbols) + 1, np.uint64), np.uint64(1)
    for place in range(len(symbols)):
        prefixes[place + 1] = prefixes[place] * _BASE + (combine(_BASE, symbols[place]) >> np.uint64(1))
    for _ in range(length):
        shift *= _BASE
    hashes = np.empty(len(starts), np.uint64)
    for run in range(len(starts)):
        hashes[run] = combine(prefixes[starts[run] + length] - prefixes[starts[run]] * shift, _BASE)
    return hashes
