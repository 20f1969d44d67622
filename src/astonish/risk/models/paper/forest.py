"""Growing the paper's random forest."""

from astonish.core.arrays import Array
from astonish.models.forest import StoredForest

TREES = 200


def grow_forest(x: Array, is_buggy: Array, undersample: bool, seed: int, jobs: int | None) -> StoredForest:
    """Fit a forest, with scikit-learn's defaults, that predicts the share of votes for buggy.

    Under-sampling first drops the clean examples that have a buggy neighbour.
    """
    from sklearn.ensemble import RandomForestClassifier

    if undersample and len(x) > 3:
        from imblearn.under_sampling import EditedNearestNeighbours
        from threadpoolctl import threadpool_limits

        with threadpool_limits(1):  # ties between neighbours are broken by how the work is split
            x, is_buggy = EditedNearestNeighbours(sampling_strategy=[False]).fit_resample(x, is_buggy)
    forest = RandomForestClassifier(TREES, random_state=seed % 2**32, n_jobs=jobs).fit(x, is_buggy)
    trees = [estimator.tree_ for estimator in forest.estimators_]
    return StoredForest.of(trees, [tree.value[:, 0, forest.classes_ == 1].sum(axis=1) for tree in trees])
