"""Numbers for the things that a network has an embedding for."""

from dataclasses import dataclass

import numpy as np

from astonish.core.arrays import Array, places


@dataclass(frozen=True)
class Lexicon:
    """Known hashes count from 1, in order. 0 is anything else."""

    hashes: Array

    @classmethod
    def of(
        cls, hashes: Array, weights: Array | None = None, least: int = 1, most: int | None = None
    ) -> "Lexicon":
        """The heaviest of the hashes, by their summed weights."""
        distinct, which = np.unique(hashes, return_inverse=True)
        total = np.bincount(which, weights, len(distinct))
        chosen = np.argsort(-total, kind="stable")[:most]
        return cls(np.sort(distinct[chosen[total[chosen] >= least]]))

    def __len__(self) -> int:
        return len(self.hashes) + 1

    def find(self, hashes: Array) -> Array:
        return places(self.hashes, hashes) + 1
