"""Logistic regression that starts from a prior and allows for fixes still to come."""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from astonish.core.arrays import Array
from astonish.risk.features import FEATURES, matrix

# Penalties on leaving the prior, for standardised features. The base rate is free to move much sooner.
_PULL, _INTERCEPT_PULL = 40.0, 1.0


@dataclass(frozen=True)
class Examples:
    facts: Array
    is_buggy: Array
    weight: Array
    exposure: Array  # the chance that a defect in it would have been fixed by now


@dataclass(frozen=True)
class Classifier:
    model: str
    intercept: float
    weights: Array
    centre: Array
    scale: Array
    typical: Array  # the mean feature values of what it was fitted to

    @classmethod
    def untrained(cls, model: str, facts: Array) -> "Classifier":
        values = matrix(model, facts)
        centre = values.mean(axis=0)
        return cls(model, 0.0, np.zeros(len(centre)), centre, np.maximum(values.std(axis=0), 1e-3), centre)

    def probability(self, facts: Array) -> Array:
        return _sigmoid(self.intercept + (self._standardised(facts) * self.weights).sum(axis=1))

    def attributions(self, facts: Array) -> dict[str, float]:
        """For one change: how far each group of features moves its log-odds from a typical change's."""
        shifts = (matrix(self.model, facts)[0] - self.typical) / self.scale * self.weights
        groups: defaultdict[str, float] = defaultdict(float)
        for feature, shift in zip(FEATURES[self.model], shifts.tolist(), strict=True):
            groups[feature.group] += shift
        return groups

    def refitted(self, examples: Examples) -> "Classifier":
        """The likeliest weights, given these examples and this classifier as the prior.

        A change is seen to be buggy with probability risk * exposure. Without that, recent changes, whose
        fixes have not come yet, would pull every risk down.
        """
        from scipy.optimize import minimize

        if not len(examples.facts):
            return self
        values = np.column_stack([np.ones(len(examples.facts)), self._standardised(examples.facts)])
        start = np.append(self.intercept, self.weights)
        pull = np.append(_INTERCEPT_PULL, np.full(len(self.weights), _PULL))
        buggy, weight, exposure = examples.is_buggy, examples.weight, examples.exposure

        def loss(weights: Array) -> tuple[float, Array]:
            # einsum gives the same bits however many threads the linear algebra library has.
            risk = _sigmoid(np.einsum("ij,j->i", values, weights))
            unseen = 1 - exposure * risk
            slope = weight * (1 - risk) * np.where(buggy, -1, exposure * risk / unseen)
            moved = weights - start
            total = (pull * moved**2).sum() / 2 - (weight * np.log(np.where(buggy, risk, unseen))).sum()
            return total, np.einsum("ij,i->j", values, slope) + pull * moved

        bounds = [(None, None), *((0 if f.only_raises else None, None) for f in FEATURES[self.model])]
        found = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds).x
        typical = np.average(values[:, 1:], axis=0, weights=weight) * self.scale + self.centre
        return replace(self, intercept=float(found[0]), weights=found[1:], typical=typical)

    def to_json(self) -> dict[str, Any]:
        columns = np.column_stack([self.weights, self.centre, self.scale, self.typical]).round(6).tolist()
        names = [feature.name for feature in FEATURES[self.model]]
        return {"intercept": round(self.intercept, 6), "features": dict(zip(names, columns, strict=True))}

    @classmethod
    def from_json(cls, model: str, stored: dict[str, Any]) -> "Classifier":
        columns = np.array([stored["features"][feature.name] for feature in FEATURES[model]])
        return cls(model, stored["intercept"], *columns.T)

    def _standardised(self, facts: Array) -> Array:
        standardised: Array = (matrix(self.model, facts) - self.centre) / self.scale
        return standardised


def _sigmoid(log_odds: Array) -> Array:
    probability: Array = 1 / (1 + np.exp(-np.clip(log_odds, -30, 30)))
    return probability
