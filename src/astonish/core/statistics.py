"""Tests and effect sizes for paired measurements."""

from dataclasses import dataclass

import numpy as np

from astonish.core.arrays import Array


@dataclass(frozen=True)
class PairedEffect:
    pairs: int
    mean_difference: float | None
    cohens_d: float | None  # the mean difference over the differences' standard deviation
    rank_biserial: float | None  # from -1 to 1
    p_value: float | None

    @classmethod
    def of(cls, differences: Array) -> "PairedEffect":
        from scipy.stats import rankdata

        moved = differences[differences != 0]
        ranks = rankdata(np.abs(moved))
        spread = differences.std(ddof=1) if len(differences) > 1 else 0
        return cls(
            len(differences),
            float(differences.mean()) if len(differences) else None,
            float(differences.mean() / spread) if spread else None,
            float((ranks * np.sign(moved)).sum() / ranks.sum()) if len(moved) else None,
            signed_rank_p(differences),
        )


def signed_rank_p(differences: Array) -> float | None:
    """Wilcoxon's test, two-sided; None if nothing differs."""
    from scipy.stats import wilcoxon

    return float(wilcoxon(differences[differences != 0]).pvalue) if differences.any() else None
