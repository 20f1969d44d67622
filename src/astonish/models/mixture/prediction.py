"""Predicting the next token with a mixture model."""

from typing import TYPE_CHECKING

import numpy as np

from astonish.core.arrays import Array
from astonish.corpus.arrays import Corpus
from astonish.corpus.vocabulary import Vocabulary
from astonish.models.counts import CountTable, bits_of
from astonish.models.mixture.contexts import Events
from astonish.models.mixture.gates import mix
from astonish.models.mixture.scopes import Reader
from astonish.models.mixture.shapes import Shapes, shapes_of
from astonish.models.ngram.model import LIKELY_PER_ORDER, NgramModel

if TYPE_CHECKING:
    from astonish.models.mixture.model import MixtureModel


class Followers:
    """Proposes candidates by searching a corpus, which for a few calls is quicker than fitting a model."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus

    def likely(self, before: Corpus) -> Vocabulary:
        """The commonest tokens of all, after the last token, and after the last two."""
        words, tokens = self._corpus.vocabulary, self._corpus.tokens
        recent = words.find(before.vocabulary.hashes[before.tokens[:-1][-2:]])
        places = np.arange(len(tokens))
        found = [_commonest(tokens)]
        for back, word in enumerate(recent[::-1].tolist(), 1):
            places = places[tokens.take(places - back, mode="wrap") == word]
            found.append(_commonest(tokens[places]))
        return words.take(np.unique(np.concatenate(found)))


def _commonest(tokens: Array) -> Array:
    counts = np.bincount(tokens)
    used = np.flatnonzero(counts)
    commonest: Array = used[np.argsort(-counts[used], kind="stable")[:LIKELY_PER_ORDER]]
    return commonest


class MixturePredictor:
    """Predicts within one file.

    It keeps the file's counts, and changes them only from where the text differs.
    """

    def __init__(self, model: "MixtureModel", file: str, project: Corpus | None) -> None:
        self._model = model
        self._scopes = model.scopes(project)
        self._folders = self._scopes.tables_for(file)
        self._proposers: list[NgramModel | Followers] = [model.proposer]
        if project and any(entry.digest not in model.digests for entry in project.entries):
            self._proposers.append(Followers(project))
        self._own = CountTable()
        self._counted: list[tuple[Array, Array]] = []

    def likely(self, before: Corpus) -> Vocabulary:
        return Vocabulary.merge([before.vocabulary, *(model.likely(before) for model in self._proposers)])[0]

    def probabilities(self, before: Corpus, candidates: Vocabulary) -> Array:
        model, last = self._model, len(before.tokens) - 1
        reading = Reader(model.design, before).read([0])
        shapes = shapes_of(candidates, before.language)
        past = np.arange(last)
        self._recount(
            reading.token_events(past, reading.word[:last], Shapes(*(s[:last] for s in reading.shapes)))
        )
        probability = np.ones(len(candidates))
        for channel, events in enumerate(
            reading.token_events(np.full(len(candidates), last), candidates.hashes, shapes)
        ):
            evidence = self._scopes.evidence(
                events, self._folders, self._own.evidence(events.contexts, events.symbols)
            )
            base = model.uniform_bits(channel, shapes.sort[events.tokens])
            probability[events.tokens] *= np.exp2(
                -bits_of(*mix(model.gates[channel], evidence, events.side), base)
            )
        return probability

    def _recount(self, channels: list[Events]) -> None:
        now = [(events.contexts, events.symbols) for events in channels]
        for (contexts, symbols), (old_contexts, old_symbols) in zip(
            now, self._counted or [(c[:0], s[:0]) for c, s in now], strict=True
        ):
            size = min(len(symbols), len(old_symbols))
            same = np.append(
                (symbols[:size] == old_symbols[:size]) & (contexts[:size] == old_contexts[:size]).all(axis=1),
                False,
            ).argmin()
            self._own.add(old_contexts[same:], old_symbols[same:], -1)
            self._own.add(contexts[same:], symbols[same:], 1)
        self._counted = now
