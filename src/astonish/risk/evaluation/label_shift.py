"""The paper's Figure 4: do a function's node labels shift in a commit that induces a defect?"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from astonish.core.statistics import signed_rank_p
from astonish.corpus.arrays import Corpus
from astonish.corpus.trees import is_leaf
from astonish.history.function_trees import Changed, FunctionTrees
from astonish.syntax.languages import LANGUAGES, kinds_of


@dataclass(frozen=True)
class LabelShift:
    functions: int
    labels: list[str]  # of inner nodes, commonest first over both sides
    before: list[int]
    after: list[int]
    p_value: float | None  # Wilcoxon's signed-rank test on the labels' shares, paired by label
    p_value_of_counts: float | None  # the same on their counts, which also rise when functions merely grow


def label_shift(trees: FunctionTrees, buggy: Sequence[Changed]) -> LabelShift:
    pairs = [change for change in buggy if min(change.before, change.after) >= 0]
    old, new = Counter[str](), Counter[str]()
    for language, corpus in trees.corpora.items():
        own = [change for change in pairs if change.language == language]
        old += _inner_labels(corpus.take([change.before for change in own]), language)
        new += _inner_labels(corpus.take([change.after for change in own]), language)
    pooled = old + new
    labels = sorted(pooled, key=lambda label: (-pooled[label], label))
    before, after = (np.array([counts[label] for label in labels], int) for counts in (old, new))
    return LabelShift(
        functions=len(pairs),
        labels=labels,
        before=before.tolist(),
        after=after.tolist(),
        p_value=signed_rank_p(after / max(after.sum(), 1) - before / max(before.sum(), 1)),
        p_value_of_counts=signed_rank_p(after - before),
    )


def _inner_labels(functions: Corpus, language: str) -> Counter[str]:
    kinds, counts = kinds_of(LANGUAGES[language]), Counter[str]()
    for label, count in zip(
        *np.unique(functions.label[~is_leaf(functions)], return_counts=True), strict=True
    ):
        if label < len(kinds):  # an error is no label
            counts[kinds[label][0]] += int(count)
    return counts
