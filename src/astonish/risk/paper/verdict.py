"""What the paper's predictor says of a commit."""

from typing import NamedTuple

import numpy as np

from astonish.core.arrays import Array

FLAG_ABOVE = 0.5


class Verdict(NamedTuple):
    """For one commit. One flagged function taints it."""

    functions: dict[tuple[int, int], float]  # by version, and place in that version's edit

    @property
    def risk(self) -> float:
        return max(self.functions.values(), default=0.0)

    def line_risks(self, lines: Array, shares: Array) -> Array:
        """The predictor knows nothing of lines, so a function's risk is spread over them by `shares`."""
        places = lines[["version", "function"]].tolist()
        numbers = {place: number for number, place in enumerate(dict.fromkeys(places))}
        owner = np.array([numbers[place] for place in places], np.intp)
        risks: Array = (
            np.array([self.functions.get(place, 0.0) for place in places])
            * shares
            / np.bincount(owner, shares)[owner]
        )
        return risks
