"""Whether a change will need a fix: logistic regression that allows for fixes still to come."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from astonish.core.arrays import Array
from astonish.risk.linear import Linear

_PULL, _HELD = 400.0, 1e5
_HALF_LIVES = 1500, 100  # in commits


@dataclass(frozen=True)
class Examples:
    facts: Array
    is_buggy: Array
    weight: Array
    exposure: Array  # the chance that a defect in it would have been fixed by now


class Classifier(Linear):
    def probability(self, facts: Array) -> Array:
        return _sigmoid(self.score(facts))

    def refitted(self, examples: Examples, pull: float = _PULL) -> Self:
        """The likeliest weights, given these examples and this classifier as the prior.

        A change is seen to be buggy with probability risk * exposure. Without that, recent changes, whose
        fixes have not come yet, would pull every risk down.
        """
        buggy, weight, exposure = examples.is_buggy, examples.weight, examples.exposure

        def loss(scores: Array) -> tuple[float, Array]:
            risk = _sigmoid(scores)
            unseen = 1 - exposure * risk
            slope = weight * (1 - risk) * np.where(buggy, -1, exposure * risk / unseen)
            return -(weight * np.log(np.where(buggy, risk, unseen))).sum(), slope

        return self._minimising(loss, examples.facts, weight, pull)

    def following(self, examples: Examples) -> Self:
        """Refitted to one project's changes, oldest first. Its base rate drifts faster than its habits.

        That drift is followed only if the labels are final. Otherwise the latest changes say too little.
        """
        age = np.arange(len(examples.facts))[::-1]
        habits, rate = (replace(examples, weight=0.5 ** (age / span)) for span in _HALF_LIVES)
        fitted = self.refitted(habits)
        return fitted.refitted(rate, _HELD) if (examples.exposure == 1).all() else fitted


def _sigmoid(log_odds: Array) -> Array:
    probability: Array = 1 / (1 + np.exp(-np.clip(log_odds, -30, 30)))
    return probability
