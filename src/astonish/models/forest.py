"""Decision trees as plain arrays, so that they can be stored without pickle."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from astonish.core.arrays import Array, compiled


class StoredForest(NamedTuple):
    """The nodes of all the trees, end to end. Its prediction is the mean of the leaves that a row reaches."""

    roots: Array
    children: Array  # left and right, within the tree; -1 at a leaf
    feature: Array
    threshold: Array  # a greater value goes to the right
    value: Array  # what a leaf predicts

    @classmethod
    def of(cls, trees: Sequence[Any], values: Sequence[Array]) -> "StoredForest":
        """Copy the `tree_` of some fitted scikit-learn trees, with a value for each node of each."""
        children = [np.column_stack([tree.children_left, tree.children_right]) for tree in trees]
        return cls(
            roots=np.cumsum([0, *(tree.node_count for tree in trees[:-1])]),
            children=np.concatenate(children).astype(np.int32),
            feature=np.concatenate([tree.feature for tree in trees]).clip(min=0).astype(np.int32),
            threshold=np.concatenate([tree.threshold for tree in trees]),
            value=np.concatenate(values),
        )

    def predict(self, x: Array) -> Array:
        return _sum_of_leaves(x, *self) / len(self.roots)

    def is_sound(self, features: int) -> bool:
        """Whether every walk stays inside the arrays and ends. The compiled loop checks nothing itself."""
        count = len(self.feature)
        root = self.roots.repeat(np.diff(self.roots, append=count))
        if not (len(root) == len(self.threshold) == len(self.value) == count):
            return False
        if self.children.shape != (count, 2) or not 0 <= self.feature.min() <= self.feature.max() < features:
            return False
        children, own = self.children + root[:, None], np.arange(count)[:, None]
        return bool(((children > own) & (children < count))[self.children[:, 0] >= 0].all())


@compiled
def _sum_of_leaves(
    x: Array, roots: Array, children: Array, feature: Array, threshold: Array, value: Array
) -> Array:
    sums = np.zeros(len(x))
    for root in roots:
        for row in range(len(x)):
            node = root
            while children[node, 0] >= 0:
                node = root + children[node, int(x[row, feature[node]] > threshold[node])]
            sums[row] += value[node]
    return sums
