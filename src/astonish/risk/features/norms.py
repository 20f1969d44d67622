"""How surprising each kind of line usually is (after Ray et al., 2016)."""

import numpy as np

from astonish.core.arrays import Array

KINDS = ("import", "separators", "branch", "call", "outside functions", "other")
_PRIOR_LINES = 200


def _kind_and_surprise(lines: Array) -> tuple[Array, Array]:
    tests = [lines["is_import"] > 0, lines["words"] == 0, lines["branches"] > 0, lines["calls"] > 0]
    kind = np.select([*tests, lines["function"] < 0], range(len(KINDS) - 1), len(KINDS) - 1)
    return kind, lines["capped_bits"].astype(np.float64) / lines["tokens"]


def fit_norms(lines: Array, prior: Array | None = None) -> Array:
    """For each kind, the mean and the mean square of the bits a token."""
    kind, surprise = _kind_and_surprise(lines)
    count, total, squares = (np.bincount(kind, surprise**power, len(KINDS)) for power in range(3))
    sums = np.column_stack([total, squares])
    if prior is None:
        return sums / np.maximum(count, 1)[:, None]
    norms: Array = (sums + _PRIOR_LINES * prior) / (count + _PRIOR_LINES)[:, None]
    return norms


def z_scores(lines: Array, norms: Array) -> Array:
    kind, surprise = _kind_and_surprise(lines)
    mean, square = norms[kind].T
    return np.where(
        lines["written"] < 0, 0.0, (surprise - mean) / np.sqrt(np.maximum(square - mean**2, 0.01))
    )
