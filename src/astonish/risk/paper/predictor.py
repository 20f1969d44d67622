"""From changed functions to examples, and from the forest's votes to a commit's risk."""

from collections.abc import Sequence

import numpy as np

from astonish.core.arrays import Array
from astonish.corpus.blocks import within_limit
from astonish.history.commits import Commit
from astonish.history.function_trees import Changed, FunctionTrees
from astonish.history.mining import History
from astonish.models.catalogue import fit
from astonish.models.protocol import PAPER_MODEL, Encoder, Spec
from astonish.risk.labels import Labelled
from astonish.risk.paper.forest import RandomForest
from astonish.risk.paper.verdict import Verdict

LENGTH_LIMIT = 30

Encoders = dict[str, Encoder]  # by language


def train_encoders(history: History, trees: FunctionTrees, commits: Sequence[Commit], seed: int) -> Encoders:
    """One for each language, from the short functions of these commits alone."""
    encoders = {}
    for language in sorted(trees.corpora):
        functions = trees.used_by(commits, language)
        if short := functions.take(np.flatnonzero(within_limit(functions, LENGTH_LIMIT))):
            # The order of the words, and so their first embeddings, must not depend on any other commit.
            spec = Spec.of(PAPER_MODEL, seed=seed, limit=LENGTH_LIMIT)
            encoder = fit(spec, short.renumbered(), history.progress)
            assert isinstance(encoder, Encoder)
            encoders[language] = encoder
    return encoders


class Examples:
    """A row for each changed function: its embedding before, then after. A missing side is zeros."""

    def __init__(self, history: History, trees: FunctionTrees, encoders: Encoders) -> None:
        self._history, self._vectors = history, {}
        for language in sorted(encoders.keys() & trees.corpora.keys()):
            history.progress(f"Embedding {language} functions", 0, 1)
            self._vectors[language] = np.pad(
                encoders[language].embed(trees.corpora[language]), ((0, 1), (0, 0))
            )
        self.changes = {
            commit: [change for change in changes if change.language in encoders]
            for commit, changes in trees.changes.items()
        }
        lacking = sorted(trees.corpora.keys() - encoders.keys())
        self.warnings = [
            f"The paper's predictor has no encoder for {', '.join(lacking)}, and passes over it."
        ]
        self.warnings *= bool(lacking)

    def of(self, commits: Sequence[Commit]) -> list[Changed]:
        return [change for commit in commits for change in self.changes[commit]]

    def is_buggy(self, labelled: Labelled) -> Array:
        """A function has its commit's label."""
        return labelled.is_buggy.repeat([len(self.changes[commit]) for commit in labelled.commits])

    def fit(self, labelled: Labelled, undersample: bool, seed: int) -> RandomForest | None:
        """None without both buggy and clean functions to learn from."""
        is_buggy = self.is_buggy(labelled)
        if is_buggy.all() or not is_buggy.any():
            return None
        x = self._matrix(self.of(labelled.commits))
        return RandomForest.fit(x, is_buggy, undersample, seed, self._history.jobs)

    def verdicts(self, forest: RandomForest, commits: Sequence[Commit]) -> list[Verdict]:
        changes = self.of(commits)
        risks = iter(forest.probability(self._matrix(changes)).tolist() if changes else ())
        return [
            Verdict({(change.version.id, change.function): next(risks) for change in self.changes[commit]})
            for commit in commits
        ]

    def _matrix(self, changes: list[Changed]) -> Array:
        return np.array([self._vectors[c.language][[c.before, c.after]].ravel() for c in changes])
