"""Boosted trees over a pair's layout and evidence, which learn how far each kind of evidence carries."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import logit

from astonish.assist.mutants.evidence import Evidence
from astonish.assist.mutants.layout import Layout, numbered
from astonish.assist.mutants.matching import Match
from astonish.assist.mutants.matrix import UNKNOWN, Report
from astonish.core.arrays import Array
from astonish.models.forest import StoredForest

TREES = 100
FEATURES = 76  # of a pair
_LEARNING_RATE = 0.08
_EXAMPLES = 100_000
_PAIRS_AT_A_TIME = 1_000_000
# The shares of functions, lines and tests that a made-up earlier version lacks.
_GAPS = ((0.1, 0.1, 0.1), (0.0, 0.2, 0.3), (0.3, 0.0, 0.2), (0.2, 0.3, 0.5), (0.5, 0.1, 0.1), (0.8, 0.0, 0.8))
_ROUNDS = 2
_TESTS_ADDED_TOGETHER = 4


def fit_trees(reports: Sequence[Report], seed: int) -> StoredForest:
    """Fit boosted trees that predict a pair's log-odds of a kill."""
    from sklearn.ensemble import GradientBoostingClassifier

    random = np.random.default_rng(seed)
    share = max(_EXAMPLES // (len(reports) * _ROUNDS * len(_GAPS)), 1)
    examples = [part for report in reports for part in _examples(report, share, random)]
    x, kills = map(np.concatenate, zip(*examples, strict=True))
    # One example of each class, so that a matrix of nothing but kills can be learned too.
    x, kills = np.vstack([x, np.full((2, x.shape[1]), UNKNOWN, x.dtype)]), np.append(kills, [0, 1])
    booster = GradientBoostingClassifier(
        learning_rate=_LEARNING_RATE,
        n_estimators=TREES,
        max_leaf_nodes=16,
        max_depth=None,
        min_samples_leaf=int(np.clip(len(x) // 300, 2, 200)),
        max_features=0.15,
        random_state=seed % 2**32,
    )
    booster.fit(np.asfortranarray(x), kills)  # it reads a feature at a time
    # A booster adds its trees' steps to the odds of the classes, where a forest takes the mean of its trees.
    trees, start = [estimator.tree_ for (estimator,) in booster.estimators_], logit(kills.mean())
    return StoredForest.of(
        trees, [start + len(trees) * _LEARNING_RATE * tree.value[:, 0, 0] for tree in trees]
    )


def tree_odds(trees: StoredForest, layout: Layout, earlier: Report, match: Match, pairs: Array) -> Array:
    evidence, odds = Evidence(layout, earlier, match), np.empty(len(pairs))
    for start in range(0, len(pairs), _PAIRS_AT_A_TIME):
        part = slice(start, start + _PAIRS_AT_A_TIME)
        x = _features(layout, evidence, pairs[part])
        odds[part] = np.concatenate([trees.predict(rows) for rows in np.array_split(x, len(x) // 2048 + 1)])
    return odds


def _features(layout: Layout, evidence: Evidence, pairs: Array) -> Array:
    return np.stack([*layout.features(pairs), *evidence.features(pairs)], axis=1, dtype=np.float32)


def _examples(report: Report, most: int, random: np.random.Generator) -> Iterator[tuple[Array, Array]]:
    """Features and answers to learn from. One version has no history, so parts of it are hidden."""
    plan, layout = report.plan, Layout(report.plan)
    lines = numbered((mutant.path, mutant.line) for mutant in plan.mutants)
    batches = np.arange(len(plan.tests)) // min(_TESTS_ADDED_TOGETHER, len(plan.tests) // 20 + 1)
    for gaps in _GAPS * _ROUNDS:
        in_function, in_line, tests = (
            random.random(len(groups))[groups] >= gap
            for groups, gap in zip((layout.functions, lines, batches), gaps, strict=True)
        )
        mutants = in_function & in_line
        mutants[random.integers(len(mutants))] = True  # a version has at least one
        hidden = np.flatnonzero(~(mutants[plan.rows] & tests[plan.columns]) & (report.kills != UNKNOWN))
        pairs = np.sort(random.permutation(hidden)[:most])
        match = Match(*(np.where(kept, kept.cumsum() - 1, UNKNOWN) for kept in (mutants, tests)))
        evidence = Evidence(layout, report.only(mutants, tests), match)
        yield _features(layout, evidence, pairs), report.kills[pairs]
