"""The paper's predictor in `evaluate`: its Table 3, and the verdicts behind its Table 4."""

from dataclasses import dataclass

import numpy as np

from astonish.history.function_trees import FunctionTrees
from astonish.history.mining import History
from astonish.models.protocol import Encoder
from astonish.risk.features import PAPER_MODELS
from astonish.risk.labels import Labelled
from astonish.risk.paper.label_shift import LabelShift, label_shift
from astonish.risk.paper.predictor import Examples, train_encoders
from astonish.risk.paper.verdict import Verdict


@dataclass(frozen=True)
class FoldPart:
    commits: int
    files_per_commit: float  # the paper's "classes"
    functions: int  # its "ASTs"
    buggy_functions: int
    buggy_commits: int


@dataclass(frozen=True)
class PaperFindings:
    train: list[FoldPart]
    test: list[FoldPart]
    label_shift: LabelShift


class PaperRun:
    def __init__(
        self, history: History, truth: Labelled, first_test: int, given: Encoder | None, seed: int
    ) -> None:
        trees, self._seed = FunctionTrees.of(history, truth.commits), seed
        earlier = truth.commits[:first_test]
        encoders = {str(given.language): given} if given else train_encoders(history, trees, earlier, seed)
        self._examples = examples = Examples(history, trees, encoders)
        self.warnings = examples.warnings
        changes = examples.of(truth.commits)
        buggy = [changes[index] for index in np.flatnonzero(examples.is_buggy(truth))]
        self.findings = PaperFindings([], [], label_shift(trees, buggy))

    def fold(self, known: Labelled, test: Labelled) -> dict[str, list[Verdict]]:
        """Empty if there is too little to learn from."""
        self.findings.train.append(self._describe(known))
        self.findings.test.append(self._describe(test))
        forests = {name: self._examples.fit(known, enn, self._seed) for name, enn in PAPER_MODELS.items()}
        return {
            name: self._examples.verdicts(forest, test.commits) for name, forest in forests.items() if forest
        }

    def _describe(self, part: Labelled) -> FoldPart:
        changes = self._examples.of(part.commits)
        files = len({change.version.id for change in changes}) / max(len(part.commits), 1)
        buggy = int(self._examples.is_buggy(part).sum()), int(part.is_buggy.sum())
        return FoldPart(len(part.commits), round(files, 2), len(changes), *buggy)
