"""From a change's functions to the forest's examples: their embeddings before and after."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from astonish.core.arrays import Array
from astonish.corpus.blocks import within_limit
from astonish.history.changes import Change
from astonish.history.function_trees import Changed, FunctionTrees
from astonish.history.opening import History
from astonish.models.catalogue import fit
from astonish.models.protocol import PAPER_MODEL, Encoder, Spec

LENGTH_LIMIT = 30

Encoders = dict[str, Encoder]  # by language


def train_encoders(history: History, trees: FunctionTrees, changes: Sequence[Change], seed: int) -> Encoders:
    """Train an encoder for each language, on the short functions of these changes alone."""
    encoders = {}
    for language in sorted(trees.corpora):
        functions = trees.used_by(changes, language)
        if short := functions.take(np.flatnonzero(within_limit(functions, LENGTH_LIMIT))):
            # The order of the words, and so their first embeddings, must not depend on any other commit.
            spec = Spec.of(PAPER_MODEL, seed=seed, limit=LENGTH_LIMIT)
            encoder = fit(spec, short.renumbered(), history.progress)
            assert isinstance(encoder, Encoder)
            encoders[language] = encoder
    return encoders


class Embedded(NamedTuple):
    function: Changed
    row: Array  # its embedding before, then after; a missing side is zeros


class Embedder:
    """Embeds each change's functions once."""

    def __init__(self, encoders: Encoders) -> None:
        self.encoders = encoders
        self._known: dict[Change, list[Embedded]] = {}
        self._lacking: set[str] = set()

    @property
    def warnings(self) -> list[str]:
        languages = ", ".join(sorted(self._lacking))
        return (
            [f"The paper's predictor has no encoder for {languages}, and passes over it."]
            if languages
            else []
        )

    def of(self, changes: Sequence[Change], history: History) -> list[list[Embedded]]:
        if unknown := [change for change in changes if change not in self._known]:
            self.add(FunctionTrees.of(history, unknown), history)
        return [self._known[change] for change in changes]

    def add(self, trees: FunctionTrees, history: History) -> None:
        """Embed functions that are parsed already."""
        self._lacking |= trees.corpora.keys() - self.encoders.keys()
        vectors = {}
        for language in sorted(self.encoders.keys() & trees.corpora.keys()):
            history.progress(f"Embedding {language} functions", 0, 1)
            vectors[language] = np.pad(
                self.encoders[language].embed(trees.corpora[language]), ((0, 1), (0, 0))
            )
        for change, functions in trees.changes.items():
            self._known[change] = [
                Embedded(one, vectors[one.language][[one.before, one.after]].ravel())
                for one in functions
                if one.language in vectors
            ]
