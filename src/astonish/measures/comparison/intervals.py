"""95% intervals for bits a token, and for differences in them, by resampling whole files or pairs."""

from typing import NamedTuple

import numpy as np

from astonish.core.arrays import Array

_RESAMPLES, _CONFIDENCE = 1999, 0.95
_WIDEST = float(np.tan(np.pi * _CONFIDENCE / 2))  # in standard errors
NOISE = 1e-6  # bits a token; sums of floats differ by less with their order
_FEWEST_UNITS = 3  # in each group
_MOST_UNITS = 1000  # of each sort; more are pooled at random, which costs the interval nothing


class Estimate(NamedTuple):
    value: float
    low: float | None = None  # None where there is too little to resample
    high: float | None = None
    p_value: float | None = None  # against a value of 0


def estimate(bits: Array, tokens: Array, signs: Array, seed: int) -> Estimate:
    """Estimate the sum over groups of each one's sign times its bits a token.

    The arrays have a row for each unit and a column for each group. This is the symmetric bootstrap-t: the
    percentile interval is too narrow where a few large files hold most of the tokens.
    """
    random = np.random.default_rng(seed)
    is_in = tokens > 0
    value = float(bits.sum(axis=0) / tokens.sum(axis=0) @ signs)
    if is_in.sum(axis=0).min() < _FEWEST_UNITS:
        return Estimate(value)
    # Units that have the same groups are drawn among themselves, so that no group changes its size.
    sort_of = is_in @ (1 << np.arange(len(signs)))
    sums, weights = [], []
    for sort in np.unique(sort_of[sort_of > 0]):
        own = _pooled(np.stack([bits, tokens], axis=1)[sort_of == sort], random)
        sums.append(own)
        drawn = random.multinomial(len(own), np.full(len(own), 1 / len(own)), _RESAMPLES)
        weights.append(np.vstack([np.ones(len(own)), drawn]))
    values, errors = _with_errors(np.concatenate(sums), np.hstack(weights), signs)
    if errors[0] < NOISE:  # every unit says the same
        return Estimate(value, value, value, float(abs(value) < 10 * NOISE))
    distances, ratio = np.abs(values[1:] - value) / np.maximum(errors[1:], 1e-12), abs(value) / errors[0]
    critical = float(np.quantile(distances, _CONFIDENCE, method="higher"))
    p_value = (1 + np.count_nonzero(distances >= ratio)) / (1 + _RESAMPLES)
    if (
        critical > _WIDEST
    ):  # many resamples hold a single unit, so Student's t with one degree of freedom stands in
        critical, p_value = _WIDEST, 1 - 2 * np.arctan(ratio) / np.pi
    return Estimate(
        value, value - critical * float(errors[0]), value + critical * float(errors[0]), float(p_value)
    )


def _pooled(sums: Array, random: np.random.Generator) -> Array:
    if len(sums) <= _MOST_UNITS:
        return sums
    edges = np.arange(_MOST_UNITS) * len(sums) // _MOST_UNITS
    return np.add.reduceat(sums[random.permutation(len(sums))], edges)


def _with_errors(sums: Array, weights: Array, signs: Array) -> tuple[Array, Array]:
    """For each row of weights, the estimate and its standard error by the delta method."""
    bits, tokens = sums[:, 0], sums[:, 1]  # units, groups
    totals = weights @ tokens  # resamples, groups
    rates = weights @ bits / totals
    influence = (signs / totals) @ bits.T - (signs * rates / totals) @ tokens.T  # resamples, units
    return rates @ signs, np.sqrt((weights * influence**2).sum(axis=1))
