"""A weighted sum of named features, which is refitted with a penalty for moving from its prior."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from astonish.core.arrays import Array
from astonish.risk.models.features import Features, matrix

_INTERCEPT_PENALTY = 1.0  # the base rate is free to move much sooner than the weights

Loss = Callable[[Array], tuple[float, Array]]
"""From each example's score: the loss, and its slope for each."""


@dataclass(frozen=True)
class Linear:
    features: Features
    intercept: float
    weights: Array
    centre: Array
    scale: Array
    typical: Array  # the mean feature values of what it was fitted to

    @classmethod
    def untrained(cls, features: Features, facts: Array) -> Self:
        values = matrix(features, facts)
        centre = values.mean(axis=0)
        return cls(
            features,
            intercept=0.0,
            weights=np.zeros(len(centre)),
            centre=centre,
            scale=np.maximum(values.std(axis=0), 1e-3),
            typical=centre,
        )

    def score(self, facts: Array) -> Array:
        scores: Array = self.intercept + (self._standardised(facts) * self.weights).sum(axis=1)
        return scores

    def shifts(self, facts: Array) -> dict[str, Array]:
        """How far each group of features moves each score from a typical one."""
        moved = (matrix(self.features, facts) - self.typical) / self.scale * self.weights
        groups = np.array([feature.group for feature in self.features])
        return {group: moved[:, groups == group].sum(axis=1) for group in dict.fromkeys(groups.tolist())}

    def _minimising(self, loss: Loss, facts: Array, weight: Array, penalty: float | Array) -> Self:
        from scipy.optimize import minimize

        if not len(facts):
            return self
        values = np.column_stack([np.ones(len(facts)), self._standardised(facts)])
        start = np.append(self.intercept, self.weights)
        penalties = np.append(_INTERCEPT_PENALTY, np.full(len(self.weights), penalty))

        def penalised(weights: Array) -> tuple[float, Array]:
            # einsum gives the same bits however many threads the linear algebra library has.
            total, slope = loss(np.einsum("ij,j->i", values, weights))
            moved = weights - start
            gradient = np.einsum("ij,i->j", values, slope) + penalties * moved
            return total + (penalties * moved**2).sum() / 2, gradient

        bounds = [(None, None), *((0 if f.only_raises else None, None) for f in self.features)]
        found = minimize(penalised, start, jac=True, method="L-BFGS-B", bounds=bounds).x
        typical = np.average(values[:, 1:], axis=0, weights=weight) * self.scale + self.centre
        return replace(self, intercept=float(found[0]), weights=found[1:], typical=typical)

    def to_json(self) -> dict[str, Any]:
        columns = np.column_stack([self.weights, self.centre, self.scale, self.typical]).round(6).tolist()
        names = [feature.name for feature in self.features]
        return {"intercept": round(self.intercept, 6), "features": dict(zip(names, columns, strict=True))}

    @classmethod
    def from_json(cls, features: Features, stored: dict[str, Any]) -> Self:
        weights, centre, scale, typical = np.array([stored["features"][one.name] for one in features]).T
        return cls(
            features, stored["intercept"], weights=weights, centre=centre, scale=scale, typical=typical
        )

    def _standardised(self, facts: Array) -> Array:
        standardised: Array = (matrix(self.features, facts) - self.centre) / self.scale
        return standardised
