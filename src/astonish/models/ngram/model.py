"""Back-off n-gram models, in hash tables that map into memory."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from astonish.core.arrays import Array, compiled
from astonish.core.jobs import worker_count
from astonish.corpus.arrays import Corpus
from astonish.corpus.vocabulary import END, START, UNKNOWN, Vocabulary
from astonish.models.ngram.estimation import Level, estimate
from astonish.models.ngram.tables import CONTEXT, FREE, WORD, contexts_of, find, insert, with_contexts
from astonish.models.protocol import Bits, Described, Spec
from astonish.models.spelling import Speller

# The rest of a row, as floats. Its place is the n-gram's number; the top order has no back-off column.
_PROBABILITY, _BACKOFF = 2, 3
_LOAD = 0.7
_BLOCK = 1 << 16
LIKELY_PER_ORDER = 40


class NgramModel(Described):
    digests = frozenset[str]()

    def __init__(self, spec: Spec, language: str | None, vocabulary: Vocabulary, tables: list[Array]) -> None:
        self.spec, self.language, self.vocabulary, self.tables = spec, language, vocabulary, tables

    @classmethod
    def fit(cls, spec: Spec, corpus: Corpus) -> "NgramModel":
        vocabulary, tokens = corpus.vocabulary.used_by(corpus.tokens)
        model = cls(spec, corpus.language, vocabulary, [])
        places = np.zeros(1, np.int32)
        for level in estimate(tokens, len(vocabulary), spec.order, spec.smoothing):
            places = model.add_level(level._replace(context=places[level.context]))
        return model

    def add_level(self, level: Level) -> Array:
        """Add the next order, whose contexts are places in the last table. Returns its n-grams' places."""
        size, columns = len(level.word), 3 if len(self.tables) + 1 == self.spec.order else 4
        values = [
            level.context,
            level.word,
            level.log_probability.view(np.int32),
            level.log_backoff.view(np.int32),
        ]
        rows = np.column_stack(values[:columns])
        if not self.tables:
            self.tables.append(rows)
            return level.word
        self.tables.append(np.full((int(size / _LOAD) + 1, columns), FREE, np.int32))
        return insert(self.tables[-1], rows)

    def find(self, order: int, contexts: Array, words: Array) -> Array:
        """The places of n-grams in the table for `order`, or -1."""
        return find(self.tables[order - 1], contexts, words)

    def level(self, order: int) -> tuple[Array, Level]:
        """The places in use in a table, and what they hold."""
        table = self.tables[order - 1]
        places = np.flatnonzero(table[:, CONTEXT] != FREE)
        rows = table[places]
        backoff = rows[:, _BACKOFF] if order < self.spec.order else np.zeros(len(rows), np.int32)
        return places, Level(
            rows[:, CONTEXT],
            rows[:, WORD],
            rows[:, _PROBABILITY].view(np.float32),
            backoff.view(np.float32),
        )

    def bits(
        self, corpus: Corpus, project: Corpus | None = None, spell: bool = True, jobs: int | None = None
    ) -> Bits:
        numbers = self.vocabulary.find(corpus.vocabulary.hashes)
        bits = np.empty(len(corpus.tokens), np.float32)

        def score(span: tuple[int, int]) -> None:
            start = max(span[0] - self.spec.order, 0)  # enough context for the block's first token
            block = numbers.take(corpus.tokens[start : span[1]])
            found = self._log_probabilities(
                block, lambda order, places: contexts_of(block, places, order == 2)
            )
            np.negative(found[span[0] - start :], out=bits[slice(*span)])

        with ThreadPoolExecutor(worker_count(jobs)) as threads:
            list(threads.map(score, pairwise([*range(0, len(bits), _BLOCK), len(bits)])))
        if spell:
            places = np.flatnonzero((numbers == UNKNOWN)[corpus.tokens])
            unseen, which = np.unique(corpus.tokens[places], return_inverse=True)
            if len(unseen):
                bits[places] += self._speller.bits(corpus.vocabulary.take(unseen))[which]
        return Bits(bits)

    def predictor(self, file: str, project: Corpus | None = None) -> "NgramModel":
        return self

    def likely(self, before: Corpus) -> Vocabulary:
        found = []
        for contexts, words, context in zip(*self._successors, self._contexts(before), strict=True):
            first, last = np.searchsorted(contexts, np.array([context, context + 1], np.int32))
            found.append(words[first : min(last, first + LIKELY_PER_ORDER)])
        return self.vocabulary.take(np.unique(np.concatenate(found)))

    def probabilities(self, before: Corpus, candidates: Vocabulary) -> Array:
        words = self.vocabulary.find(candidates.hashes)
        known = self._contexts(before)
        probability: Array = np.exp2(
            self._log_probabilities(words, lambda order, _: np.full(len(words), known[order - 1], np.int32)),
            dtype=float,
        )
        return probability

    def _contexts(self, before: Corpus) -> list[int]:
        """For each order, the place of the context that the document's last tokens make, or -1."""
        recent = before.tokens[:-1][-self.spec.order :]
        words = [START, *self.vocabulary.find(before.vocabulary.hashes[recent]).tolist()]
        if END in words:
            words = [START, *words[len(words) - words[::-1].index(END) :]]
        contexts = [0]
        for length in range(1, self.spec.order):
            place = words[-length] if length <= len(words) else -1
            for table, word in zip(self.tables[1:length], words[len(words) - length + 1 :], strict=False):
                place = find(table, np.array([place], np.int32), np.array([word], np.int32))[0]
            contexts.append(place)
        return contexts

    def _log_probabilities(self, words: Array, contexts_for: Callable[[int, Array], Array]) -> Array:
        """Each word's log probability.

        `contexts_for` is given an order, and the words' places in the one below.
        """
        log_probability: Array = self._unigrams.take(words)
        places = words
        for order, (below, table) in enumerate(pairwise(self.tables), 2):
            contexts = contexts_for(order, places)
            places = find(table, contexts, words)
            _raise_order(log_probability, contexts, places, below.view(np.float32), table.view(np.float32))
        return log_probability

    @cached_property
    def _unigrams(self) -> Array:
        return self.tables[0].view(np.float32)[:, _PROBABILITY].copy()

    @cached_property
    def _speller(self) -> Speller:
        return Speller(self.vocabulary)

    @cached_property
    def _successors(self) -> tuple[list[Array], list[Array]]:
        """For each order, its n-grams by context, likeliest first."""
        levels = [self.level(order)[1] for order in range(1, self.spec.order + 1)]
        orders = [np.lexsort((-level.log_probability, level.context)) for level in levels]
        pairs = list(zip(levels, orders, strict=True))
        return [level.context[order] for level, order in pairs], [level.word[order] for level, order in pairs]

    def to_arrays(self) -> tuple[dict[str, Array], dict[str, Any]]:
        return {f"order{order}": table for order, table in enumerate(self.tables, 1)}, {}

    @classmethod
    def from_arrays(
        cls,
        spec: Spec,
        language: str | None,
        vocabulary: Vocabulary,
        arrays: dict[str, Array],
    ) -> "NgramModel":
        tables = [arrays[f"order{order}"] for order in range(1, spec.order + 1)]
        shapes = [(table.dtype.name, table.shape[1:], len(table) > 0) for table in tables]
        expected = [("int32", (4 if order < spec.order else 3,), True) for order in range(1, spec.order + 1)]
        if shapes != expected or len(tables[0]) != len(vocabulary):
            raise ValueError("its tables have the wrong shape")
        if not all(
            (table[:100_000, CONTEXT] == FREE).any() for table in tables[1:]
        ):  # a search would never end
            raise ValueError("a table is full")
        return cls(spec, language, vocabulary, tables)


@compiled
def _raise_order(log_probability: Array, contexts: Array, places: Array, below: Array, table: Array) -> None:
    """Take the longer n-gram's probability where there is one, and otherwise pay its context's back-off."""
    choices = np.zeros(2, np.float32)
    for gram in with_contexts(contexts):
        # Both are read and one is picked by its index, since a branch here could not be guessed.
        choices[0] = log_probability[gram] + below[np.uint32(contexts[gram]), _BACKOFF]
        choices[1] = table[np.uint32(max(places[gram], 0)), _PROBABILITY]
        log_probability[gram] = choices[np.uint8(places[gram] >= 0)]
