"""Where in a change a fault lies: a softmax over its lines, fitted to those that fixes were traced to."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from astonish.core.arrays import Array
from astonish.risk.models.linear import Linear

_PENALTY = 60.0
_ODDS_OF_A_TEST_LINE = 0.02  # fixes are traced only to the product, so this is not learned


@dataclass(frozen=True)
class LineExamples:
    """The product's lines in changes that have a buggy one, change by change."""

    facts: Array
    is_buggy: Array
    sizes: Array


class LineModel(Linear):
    def shares(self, lines: Array) -> Array:
        """For the lines of one change: the chance of each, given that one of them is at fault."""
        odds = (
            np.exp(self.score(lines))
            * lines["weight"]
            * np.where(lines["is_product"], 1, _ODDS_OF_A_TEST_LINE)
        )
        shares: Array = odds / odds.sum()
        return shares

    def hazards(self, lines: Array, owner: Array, changes: int, less: Array | float = 0) -> Array:
        """For each change, its size in lines that are weighed by their odds, with `less` off each score.

        The root of a sum of squares, because lines of one change are far from independent.
        """
        odds = np.where(lines["is_product"], np.exp(self.score(lines) - less) * lines["weight"], 0)
        return 2 * np.sqrt(np.bincount(owner, odds**2, changes))

    def refitted(self, examples: LineExamples, penalty: float = _PENALTY) -> Self:
        """The likeliest weights, with this model as the prior. Each change counts once, whatever its size."""
        owner = np.arange(len(examples.sizes)).repeat(examples.sizes)
        truth = examples.is_buggy / np.bincount(owner, examples.is_buggy)[owner]

        def loss(scores: Array) -> tuple[float, Array]:
            odds = np.exp(np.clip(scores, -50, 50))
            shares = odds / np.bincount(owner, odds)[owner]
            return -(truth * np.log(shares)).sum(), shares - truth

        return self._minimising(loss, examples.facts, 1 / examples.sizes[owner], penalty)
