"""What it costs to spell a token that a model has never seen."""

import numpy as np

from astonish.core.arrays import Array
from astonish.corpus.vocabulary import RESERVED, Vocabulary, ranges
from astonish.models.counts import CountTable, bits_of, kept_apart, ngram_contexts, with_cache

_ORDER = 5
_MOST_WORDS, _LONGEST_WORD = 30_000, 80
_END_OF_WORD = 256
_FOLDED = np.array([*bytes(range(256)).lower(), _END_OF_WORD], np.uint64)  # `size` tells of `Size`


class Speller:
    """A distribution over all byte strings: n-grams of bytes, learned from a sample of a vocabulary."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        numbers = np.arange(len(RESERVED), len(vocabulary))
        numbers = numbers[np.diff(vocabulary.offsets)[numbers] <= _LONGEST_WORD]
        sample = numbers[np.argsort(vocabulary.hashes[numbers])[:_MOST_WORDS]]
        self._table = CountTable()
        self._table.add(*_events(vocabulary.take(sample)), 1)

    def bits(self, words: Vocabulary, documents: Array | None = None) -> Array:
        """The bits to spell each word.

        Given each word's document, it is helped by those before it there, as `getSize` is by `size`.
        """
        contexts, symbols = _events(words)
        prediction = self._table.predict(contexts, symbols)
        if documents is not None:
            own = kept_apart(contexts, documents.repeat(np.diff(words.offsets) + 1))
            prediction = with_cache(prediction, CountTable().predict(own, symbols, adapt=True))
        starts = words.offsets[:-1] + np.arange(len(words))
        bits: Array = np.add.reduceat(bits_of(*prediction, np.log2(_END_OF_WORD + 1)), starts)
        return bits


def _events(words: Vocabulary) -> tuple[Array, Array]:
    lengths = np.diff(words.offsets)
    symbols = np.full(len(words.text) + len(words), _END_OF_WORD, np.uint64)
    symbols[ranges(words.offsets[:-1] + np.arange(len(words)), lengths)] = words.text
    return ngram_contexts(_FOLDED[symbols], lengths + 1, _ORDER, 1), symbols
