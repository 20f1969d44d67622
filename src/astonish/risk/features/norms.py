"""How surprising each kind of line usually is."""

import numpy as np

from astonish.core.arrays import Array
from astonish.core.norms import norms_by_kind, z_by_kind

KINDS = ("import", "separators", "branch", "call", "outside functions", "other")
_PRIOR_LINES = 200


def _kind_and_surprise(lines: Array) -> tuple[Array, Array]:
    tests = [lines["is_import"] > 0, lines["words"] == 0, lines["branches"] > 0, lines["calls"] > 0]
    kind = np.select([*tests, lines["function"] < 0], range(len(KINDS) - 1), len(KINDS) - 1)
    return kind, lines["capped_bits"].astype(np.float64) / lines["tokens"]


def fit_norms(lines: Array, prior: Array | None = None) -> Array:
    """For each kind, the mean and the mean square of the bits a token."""
    kind, surprise = _kind_and_surprise(lines)
    return norms_by_kind(surprise, kind, len(KINDS), prior, _PRIOR_LINES)


def z_scores(lines: Array, norms: Array) -> Array:
    """Each written line's bits a token, against its kind's. A deletion or a displaced line gets 0."""
    kind, surprise = _kind_and_surprise(lines)
    return np.where(lines["written"] < 0, 0.0, z_by_kind(surprise, kind, norms))
