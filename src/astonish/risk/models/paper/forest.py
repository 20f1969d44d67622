"""A random forest as plain arrays, so that it can be stored without pickle."""

from typing import NamedTuple

import numpy as np

from astonish.core.arrays import Array, compiled

TREES = 200


class RandomForest(NamedTuple):
    roots: Array
    children: Array  # left and right, within the tree; -1 at a leaf
    feature: Array
    threshold: Array
    buggy: Array  # the share of a leaf's examples

    @classmethod
    def fit(cls, x: Array, is_buggy: Array, undersample: bool, seed: int, jobs: int | None) -> "RandomForest":
        """With scikit-learn's defaults. Under-sampling drops clean examples with a buggy neighbour."""
        from sklearn.ensemble import RandomForestClassifier

        if undersample and len(x) > 3:
            from imblearn.under_sampling import EditedNearestNeighbours
            from threadpoolctl import threadpool_limits

            with threadpool_limits(1):  # ties between neighbours are broken by how the work is split
                x, is_buggy = EditedNearestNeighbours(sampling_strategy=[False]).fit_resample(x, is_buggy)
        forest = RandomForestClassifier(TREES, random_state=seed % 2**32, n_jobs=jobs).fit(x, is_buggy)
        trees = [estimator.tree_ for estimator in forest.estimators_]
        return cls(
            np.cumsum([0, *(tree.node_count for tree in trees[:-1])]),
            np.concatenate([np.column_stack([t.children_left, t.children_right]) for t in trees]).astype(
                np.int32
            ),
            np.concatenate([tree.feature for tree in trees]).astype(np.int32),
            np.concatenate([tree.threshold for tree in trees]),
            np.concatenate([tree.value[:, 0, forest.classes_ == 1].sum(axis=1) for tree in trees]),
        )

    def probability(self, x: Array) -> Array:
        return _votes(x, *self) / len(self.roots)


@compiled
def _votes(x: Array, roots: Array, children: Array, feature: Array, threshold: Array, buggy: Array) -> Array:
    votes = np.zeros(len(x))
    for root in roots:
        for row in range(len(x)):
            node = root
            while children[node, 0] >= 0:
                node = root + children[node, int(x[row, feature[node]] > threshold[node])]
            votes[row] += buggy[node]
    return votes
