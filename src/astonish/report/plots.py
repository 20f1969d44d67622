"""The figures: frequency against rank, and entropy against order."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from astonish.core.errors import AstonishError
from astonish.core.tables import replacing

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from astonish.measures.entropy import Entropy
    from astonish.measures.zipf import ZipfFit

_FORMATS = ("png", "svg", "pdf")


def check_plot_name(path: Path | None) -> None:
    if path and path.suffix.lower()[1:] not in _FORMATS:
        raise AstonishError(f"a plot's name must end in .png, .svg or .pdf, unlike {path}")


def plot_zipf(fits: Sequence["ZipfFit"], path: Path) -> None:
    axes = _axes(
        "Rank", "Frequency", f"Frequency by rank: {', '.join(dict.fromkeys(fit.view for fit in fits))}"
    )
    for fit in fits:
        # Evenly on the log scale; millions of points would add nothing.
        ranks = np.unique(np.geomspace(1, max(fit.types, 1), 600).round().astype(int))[: fit.types]
        label = fit.language + (f": slope {fit.slope:.2f}, r² {fit.r2:.2f}" if fit.r2 is not None else "")
        (points,) = axes.loglog(ranks, fit.frequencies[ranks - 1], ".", markersize=4, label=label)
        if fit.slope is not None and fit.intercept is not None:
            ends = np.array([1.0, fit.types - fit.singletons])
            axes.loglog(ends, 10**fit.intercept * ends**fit.slope, color=points.get_color(), linewidth=0.8)
    _save(axes, path)


def plot_entropy(results: Sequence["Entropy"], path: Path) -> None:
    axes = _axes("Order", "Bits a token", "Cross-entropy by order")
    for language, model in dict.fromkeys((row.language, row.model) for row in results):
        rows = sorted(
            (row for row in results if (row.language, row.model) == (language, model)),
            key=lambda row: row.order,
        )
        bits = np.array([row.bits_per_token for row in rows], float)
        style = "s--" if language == "text" else "o-"
        axes.errorbar(
            [row.order for row in rows],
            bits,
            [row.std or 0 for row in rows],
            fmt=style,
            capsize=3,
            label=f"{language}, {model}",
        )
    axes.set_xticks(sorted({row.order for row in results}))
    axes.set_ylim(bottom=0)
    _save(axes, path)


def _axes(x: str, y: str, title: str) -> "Axes":
    from matplotlib.figure import Figure

    axes = Figure(figsize=(7.5, 4.8), dpi=150, layout="constrained").subplots()
    axes.set(xlabel=x, ylabel=y, title=title)
    axes.grid(alpha=0.25)
    return axes


def _save(axes: "Axes", path: Path) -> None:
    check_plot_name(path)
    axes.legend(frameon=False)
    with replacing(path) as unfinished:
        axes.figure.savefig(unfinished, format=path.suffix.lower()[1:])  # type: ignore[union-attr]
