"""Runs of tokens in a corpus."""

import numpy as np

from astonish.core.arrays import Array, compiled
from astonish.corpus.arrays import Corpus
from astonish.corpus.vocabulary import END
from astonish.models.counts import combine


def window_starts(corpus: Corpus, length: int) -> Array:
    """Of the runs that cross no END."""
    ends = np.append(0, (corpus.tokens == END).cumsum())
    return np.flatnonzero(ends[length:] == ends[:-length])


@compiled
def hash_runs(symbols: Array, starts: Array, length: int) -> Array:
    hashes = np.ones(len(starts), np.uint64)
    for run in range(len(starts)):
        for offset in range(length):
            hashes[run] = combine(hashes[run], symbols[starts[run] + offset])
    return hashes
