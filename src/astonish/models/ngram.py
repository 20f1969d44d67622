"""Back-off n-gram models, in hash tables that map into memory."""

from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from astonish.core.arrays import Array, compiled
from astonish.core.jobs import worker_count
from astonish.corpus.arrays import Corpus
from astonish.corpus.vocabulary import END, START, UNKNOWN, Vocabulary
from astonish.models.estimation import Level, context_at, estimate, home_slot
from astonish.models.protocol import Bits, Spec
from astonish.models.spelling import Speller

# A row of a table. Its place is the n-gram's number; the top order has no back-off column.
_CONTEXT, _WORD, _PROBABILITY, _BACKOFF = range(4)
_FREE = -1
_LOAD = 0.7
_BLOCK = 1 << 16
_LIKELY_PER_ORDER = 40


class NgramModel:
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
        if not self.tables:
            self.tables.append(np.column_stack(values[:columns]))
            return level.word
        self.tables.append(np.full((int(size / _LOAD) + 1, columns), _FREE, np.int32))
        return _insert(self.tables[-1], *values)

    def find(self, order: int, contexts: Array, words: Array) -> Array:
        """The places of n-grams in the table for `order`, or -1."""
        return _find_all(self.tables[order - 1], contexts, words)

    def level(self, order: int) -> tuple[Array, Level]:
        """The places in use in a table, and what they hold."""
        table = self.tables[order - 1]
        places = np.flatnonzero(table[:, _CONTEXT] != _FREE)
        rows = table[places]
        backoff = rows[:, _BACKOFF] if order < self.spec.order else np.zeros(len(rows), np.int32)
        return places, Level(
            rows[:, _CONTEXT],
            rows[:, _WORD],
            rows[:, _PROBABILITY].view(np.float32),
            backoff.view(np.float32),
        )

    def bits(
        self, corpus: Corpus, project: Corpus | None = None, spell: bool = True, jobs: int | None = None
    ) -> Bits:
        numbers = self.vocabulary.find(corpus.vocabulary.hashes)
        tokens, bits = numbers[corpus.tokens], np.empty(len(corpus.tokens), np.float32)

        def score(span: tuple[int, int]) -> None:
            start = max(span[0] - self.spec.order, 0)  # enough context for the block's first token
            bits[slice(*span)] = -self._log_probabilities(tokens[start : span[1]])[span[0] - start :]

        with ThreadPoolExecutor(worker_count(jobs)) as threads:
            list(threads.map(score, pairwise([*range(0, len(tokens), _BLOCK), len(tokens)])))
        if spell:
            places = np.flatnonzero(tokens == UNKNOWN)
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
            found.append(words[first : min(last, first + _LIKELY_PER_ORDER)])
        return self.vocabulary.take(np.unique(np.concatenate(found)))

    def probabilities(self, before: Corpus, candidates: Vocabulary) -> Array:
        words = self.vocabulary.find(candidates.hashes)
        contexts = self._contexts(before)
        log_probability = self.tables[0].view(np.float32)[words, _PROBABILITY].astype(float)
        for (below, table), context in zip(pairwise(self.tables), contexts[1:], strict=True):
            if context >= 0:
                places = _find_all(table, np.full(len(words), context, np.int32), words)
                backed_off = log_probability + below.view(np.float32)[context, _BACKOFF]
                log_probability = np.where(
                    places >= 0, table.view(np.float32)[places, _PROBABILITY], backed_off
                )
        probability: Array = np.exp2(log_probability)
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
                place = _find(table, place, word)
            contexts.append(place)
        return contexts

    def _log_probabilities(self, tokens: Array) -> Array:
        log_probability: Array = self.tables[0].view(np.float32)[tokens, _PROBABILITY]
        places = tokens
        for below, table in pairwise(self.tables):
            views = below.view(np.float32), table, table.view(np.float32)
            places = _raise_order(tokens, places, log_probability, *views, below is self.tables[0])
        return log_probability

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
        facts: dict[str, Any],
    ) -> "NgramModel":
        tables = [arrays[f"order{order}"] for order in range(1, spec.order + 1)]
        shapes = [(table.dtype.name, table.shape[1:], len(table) > 0) for table in tables]
        expected = [("int32", (4 if order < spec.order else 3,), True) for order in range(1, spec.order + 1)]
        if shapes != expected or len(tables[0]) != len(vocabulary):
            raise ValueError("its tables have the wrong shape")
        return cls(spec, language, vocabulary, tables)


@compiled
def _insert(table: Array, context: Array, word: Array, probability: Array, backoff: Array) -> Array:
    places = np.empty(len(word), np.int32)
    for gram in range(len(word)):
        slot = home_slot(context[gram], word[gram], len(table))
        while table[slot, _CONTEXT] != _FREE:
            slot = slot + 1 if slot + 1 < len(table) else 0
        table[slot, _CONTEXT], table[slot, _WORD] = context[gram], word[gram]
        table[slot, _PROBABILITY] = probability[gram]
        if table.shape[1] > _BACKOFF:
            table[slot, _BACKOFF] = backoff[gram]
        places[gram] = slot
    return places


@compiled
def _find(table: Array, context: int, word: int) -> int:
    if context >= 0:
        slot = home_slot(context, word, len(table))
        for _ in range(len(table)):  # a damaged file may have no free slot to stop at
            if table[slot, _CONTEXT] == context and table[slot, _WORD] == word:
                return slot
            if table[slot, _CONTEXT] == _FREE:
                break
            slot = slot + 1 if slot + 1 < len(table) else 0
    return -1


@compiled
def _find_all(table: Array, contexts: Array, words: Array) -> Array:
    places = np.empty(len(words), np.int32)
    for gram in range(len(words)):
        places[gram] = _find(table, contexts[gram], words[gram])
    return places


@compiled
def _raise_order(
    tokens: Array,
    ids: Array,
    log_probability: Array,
    below: Array,
    table: Array,
    values: Array,
    of_bigram: bool,
) -> Array:
    """One order for a whole block, so that the processor can wait for many rows of the table at once."""
    places = np.empty(len(tokens), np.int32)
    for position in range(len(tokens)):
        context = context_at(tokens, ids, position, of_bigram)
        places[position] = place = _find(table, context, tokens[position])
        if place >= 0:
            log_probability[position] = values[place, _PROBABILITY]
        elif context >= 0:
            log_probability[position] += below[context, _BACKOFF]
    return places
