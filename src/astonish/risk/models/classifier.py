"""Whether a change will need a fix: logistic regression that allows for fixes still to come."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from astonish.core.arrays import Array
from astonish.risk.models.linear import Linear

HELD = 1e5  # a penalty that lets nothing move
_PENALTIES, _NATS_TO_LOOSEN = (400.0, 40.0, 4.0), 5.0
_HALF_LIFE_OF_WEIGHTS, _HALF_LIFE_OF_BASE_RATE = 1500, 100  # in commits


@dataclass(frozen=True)
class Examples:
    facts: Array
    shift: Array  # of the log-odds, for the project's base rate
    is_buggy: Array
    weight: Array
    exposure: Array  # the chance that a defect in it would have been fixed by now

    def loss(self, scores: Array) -> tuple[float, Array]:
        risk = _sigmoid(scores + self.shift)
        unseen = 1 - self.exposure * risk
        slope = self.weight * (1 - risk) * np.where(self.is_buggy, -1, self.exposure * risk / unseen)
        return -(self.weight * np.log(np.where(self.is_buggy, risk, unseen))).sum(), slope


class Classifier(Linear):
    def probability(self, facts: Array, shift: Array | float = 0.0) -> Array:
        return _sigmoid(self.score(facts) + shift)

    def refitted(self, examples: Examples, penalty: float | Array) -> Self:
        """The likeliest weights, given these examples and this classifier as the prior.

        A change is seen to be buggy with probability risk * exposure. Without that, recent changes, whose
        fixes have not come yet, would lower every risk.
        """
        return self._minimising(examples.loss, examples.facts, examples.weight, penalty)

    def fitted_to_project(self, examples: Examples, are_final: bool) -> Self:
        """Refit to one project's changes, oldest first, with the recent ones weighing most.

        The weights stay near this classifier's unless the evidence for others is strong. The base rate
        drifts faster than they do, so it is refitted to the latest changes if their labels are final.
        """
        age = np.arange(len(examples.facts))[::-1]
        for_weights = replace(examples, weight=0.5 ** (age / _HALF_LIFE_OF_WEIGHTS))
        for_base_rate = replace(examples, weight=0.5 ** (age / _HALF_LIFE_OF_BASE_RATE))
        fits = [self.refitted(for_weights, penalty) for penalty in _PENALTIES]
        costs = [self._cost(fit, for_weights, penalty) for fit, penalty in zip(fits, _PENALTIES, strict=True)]
        fitted = fits[np.argmin(costs + _NATS_TO_LOOSEN * np.arange(len(fits)))]
        return fitted.refitted(for_base_rate, HELD) if are_final else fitted

    def _cost(self, fitted: Self, examples: Examples, penalty: float) -> float:
        """Minus the log of the evidence for that penalty, by Laplace's approximation."""
        risk, values = fitted.probability(examples.facts, examples.shift), self._standardised(examples.facts)
        seen = examples.exposure * risk
        information = examples.weight * seen * (1 - risk) ** 2 / (1 - seen)
        values = values - np.average(values, axis=0, weights=information)  # the intercept is free
        curvature = np.einsum("i,ij,ik->jk", information, values, values) / penalty
        misfit = examples.loss(fitted.score(examples.facts))[0]
        moved = penalty * ((fitted.weights - self.weights) ** 2).sum()
        return float(misfit + (moved + np.linalg.slogdet(np.eye(len(curvature)) + curvature)[1]) / 2)


def _sigmoid(log_odds: Array) -> Array:
    probability: Array = 1 / (1 + np.exp(-np.clip(log_odds, -30, 30)))
    return probability
