"""The paper's predictor in `evaluate`: both its forests, the sizes for its Table 3, and its Figure 4."""

from dataclasses import dataclass, replace

from astonish.history.function_trees import FunctionTrees
from astonish.history.opening import History
from astonish.risk.evaluation.label_shift import LabelShift, label_shift
from astonish.risk.labels import Labelled
from astonish.risk.models.catalogue import FORESTS
from astonish.risk.models.paper.embedding import Embedder, train_encoders
from astonish.risk.models.paper.model import PaperForest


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
    """Both of the paper's forests. All folds share one set of encoders, which has seen no tested commit."""

    def __init__(self, model: PaperForest, history: History, truth: Labelled, first_test: int) -> None:
        trees, earlier = FunctionTrees.of(history, truth.changes), truth.changes[:first_test]
        self._embedder = model.embedder or Embedder(train_encoders(history, trees, earlier, model.seed))
        self._embedder.add(trees, history)
        self._history, self._trees = history, trees
        self._buggy = truth.where(truth.is_buggy.tolist())
        self.models = {
            name: replace(model, undersamples=undersamples, embedder=self._embedder)
            for name, undersamples in FORESTS.items()
        }

    def findings(self, folds: list[tuple[Labelled, Labelled]]) -> PaperFindings:
        """The paper's Table 3 and Figure 4, from each fold's training and test commits."""
        buggy = [
            one.function for each in self._embedder.of(self._buggy.changes, self._history) for one in each
        ]
        train, test = ([*map(self._describe, parts)] for parts in zip(*folds, strict=True))
        return PaperFindings(train, test, label_shift(self._trees, buggy))

    def _describe(self, part: Labelled) -> FoldPart:
        by_change = self._embedder.of(part.changes, self._history)
        files = {one.function.file for each in by_change for one in each}
        return FoldPart(
            commits=len(part.changes),
            files_per_commit=round(len(files) / max(len(part.changes), 1), 2),
            functions=sum(map(len, by_change)),
            buggy_functions=sum(
                len(each) for each, buggy in zip(by_change, part.is_buggy, strict=True) if buggy
            ),
            buggy_commits=int(part.is_buggy.sum()),
        )
