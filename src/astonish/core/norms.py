"""`z`: how surprising a line is beside other lines of its kind (after Ray et al., 2016)."""

import numpy as np

from astonish.core.arrays import Array

_LEAST_VARIANCE = 0.01  # or a kind whose lines are all alike would give a huge z


def norms_by_kind(
    values: Array, kinds: Array, kind_count: int = 0, prior: Array | None = None, prior_lines: int = 0
) -> Array:
    """For each kind, a row with the mean and the mean square of its values.

    A rare kind borrows from `prior`, which counts as `prior_lines` more lines. It has a row for each kind,
    or one row for all.
    """
    counts = np.bincount(kinds, minlength=kind_count)
    sums = np.column_stack(
        [np.bincount(kinds, values, kind_count), np.bincount(kinds, values**2, kind_count)]
    )
    if prior is not None:
        sums, counts = sums + prior_lines * prior, counts + prior_lines
    norms: Array = sums / np.maximum(counts, 1)[:, None]
    return norms


def z_by_kind(values: Array, kinds: Array, norms: Array) -> Array:
    """How many standard deviations each value lies above the mean of its kind."""
    mean, square = norms.T
    z: Array = (values - mean[kinds]) / np.sqrt(np.maximum(square - mean**2, _LEAST_VARIANCE))[kinds]
    return z
