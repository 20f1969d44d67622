"""Names made wrong on purpose, to learn from and to test on."""

from collections.abc import Sequence

import numpy as np

from astonish.assist.names.functions import stems


def swapped(names: Sequence[str], share: float, random: np.random.Generator) -> list[str]:
    """Exchange about that share of the names, in pairs that have no word in common."""
    result, order = list(names), random.permutation(len(names))
    for first, second in order[: 2 * round(share * len(names) / 2)].reshape(-1, 2).tolist():
        if not {*stems(names[first])} & {*stems(names[second])}:
            result[first], result[second] = names[second], names[first]
    return result
