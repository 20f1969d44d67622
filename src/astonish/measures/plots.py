"""The figures of `zipf` and `entropy`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from astonish.core.figures import finish, new_axes, plain
from astonish.core.types import StrPath

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from astonish.measures.entropy import Entropy
    from astonish.measures.zipf import ZipfFit


def plot_zipf(fits: Sequence["ZipfFit"], path: StrPath | None = None) -> "Figure":
    axes = new_axes(
        "Rank", "Frequency", f"Frequency by rank: {', '.join(dict.fromkeys(fit.view for fit in fits))}"
    )
    for fit in (part for whole in fits for part in whole.beside or [whole]):
        # Evenly on the log scale; millions of points would add nothing.
        ranks = np.unique(np.geomspace(1, max(fit.types, 1), 600).round().astype(int))[: fit.types]
        label = f"{fit.language}, {fit.title}" if fit.size else fit.language
        label += f": slope {fit.slope:.2f}, r² {fit.r2:.2f}" if fit.r2 is not None else ""
        (points,) = axes.loglog(ranks, fit.frequencies[ranks - 1], ".", markersize=4, label=label)
        if fit.slope is not None and fit.intercept is not None:
            ends = np.array([1.0, fit.types - fit.singletons])
            axes.loglog(ends, 10**fit.intercept * ends**fit.slope, color=points.get_color(), linewidth=0.8)
    return finish(axes, path)


def plot_entropy(results: Sequence["Entropy"], path: StrPath | None = None) -> "Figure":
    """Draw bits against the length limit if there are several, and otherwise against the order."""
    by_limit = len({row.limit for row in results}) > 1
    across = "length limit" if by_limit else "order"
    axes = new_axes(across.capitalize(), "Bits a token", f"Cross-entropy by {across}")

    def place(row: "Entropy") -> int:
        return (row.limit if by_limit else row.order) or 1

    for language, model in dict.fromkeys((row.language, row.model) for row in results):
        rows = sorted(
            (row for row in results if (row.language, row.model) == (language, model)),
            key=place,
        )
        bits = np.array([row.bits_per_token for row in rows], float)
        style = "s--" if language == "text" else "o-"
        axes.errorbar(
            list(map(place, rows)),
            bits,
            [row.std or 0 for row in rows],
            fmt=style,
            capsize=3,
            label=plain(f"{language}, {model}"),
        )
    axes.locator_params("x", integer=True, min_n_ticks=1)
    axes.set_ylim(bottom=0)
    return finish(axes, path)
