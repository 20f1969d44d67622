"""The figure of a comparison."""

from typing import TYPE_CHECKING

import numpy as np

from astonish.core.figures import new_figure, plain, saved
from astonish.core.text import shortened
from astonish.core.types import StrPath
from astonish.measures.comparison.results import Comparison, Difference, Group, views_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def plot_comparison(comparison: Comparison, path: StrPath | None) -> "Figure":
    """Draw each group, and each later group against the first in the group's colour."""
    groups = comparison.groups
    against_first = comparison.differences[: len(groups) - 1]
    figure = new_figure(12, max(3.6, 0.45 * len(groups)))
    left, middle, right = figure.subplots(1, 3)
    _draw_groups(left, groups)
    _draw_differences(middle, against_first)
    _draw_kinds(right, against_first)
    other = _label(groups[1].name) if len(groups) == 2 else "Each group"
    for axes in (middle, right):
        axes.axvline(0, color="gray", linewidth=0.8)
        axes.set_xlabel(f"{other} less {_label(groups[0].name)}, in bits a token")
    for axes in (left, middle, right):
        axes.invert_yaxis()
        axes.grid(alpha=0.25, axis="x")
    return saved(figure, path)


def _draw_groups(axes: "Axes", groups: list[Group]) -> None:
    for place, group in enumerate(groups):
        style = {"facecolor": f"C{place}", "alpha": 0.45}
        axes.boxplot(
            group.each,
            positions=[place],
            orientation="horizontal",
            widths=0.5,
            showfliers=False,
            showcaps=False,
            whiskerprops={"color": "lightgray"},
            patch_artist=True,
            boxprops=style,
            medianprops={"color": "gray"},
        )
        _draw_interval(axes, place, group.bits_per_token, group.low, group.high, "black")
    axes.set_yticks(range(len(groups)), [_label(group.name) for group in groups])
    axes.set(title="Groups", xlabel="Bits a token: each file (box) and the whole (dot)")


def _draw_differences(axes: "Axes", differences: list[Difference]) -> None:
    for number, (one, shift) in enumerate(zip(differences, _shifts(len(differences)), strict=True), 1):
        for place, gap in enumerate(views_of(one).values()):
            if gap.difference is not None:
                _draw_interval(axes, place + shift, gap.difference, gap.low, gap.high, f"C{number}")
    names = list(views_of(differences[0]))
    axes.set_yticks(range(len(names)), names)
    axes.set(title="Difference, with its 95% interval", ylim=(-0.5, len(names) - 0.5))


def _draw_kinds(axes: "Axes", differences: list[Difference]) -> None:
    names = list(dict.fromkeys(kind.kind for one in differences for kind in one.kinds))
    for number, (one, shift) in enumerate(zip(differences, _shifts(len(differences)), strict=True), 1):
        places = [names.index(kind.kind) + shift for kind in one.kinds]
        axes.barh(
            places,
            [kind.difference for kind in one.kinds],
            0.7 / len(differences),
            color=f"C{number}",
            label=_label(one.second),
        )
    axes.set_yticks(range(len(names)), names)
    axes.set_title("Its parts, by kind of token")
    if len(differences) > 1:
        axes.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))


def _draw_interval(
    axes: "Axes", place: float, value: float, low: float | None, high: float | None, color: str
) -> None:
    error = None if low is None or high is None else [[value - low], [high - value]]
    axes.errorbar(value, place, xerr=error, fmt="o", color=color, capsize=3, zorder=3)


def _shifts(count: int) -> list[float]:
    """How far to move each of several marks, so that they share a row."""
    shifts: list[float] = (0.7 * ((np.arange(count) + 0.5) / count - 0.5)).tolist()
    return shifts


def _label(name: str) -> str:
    return plain(shortened(name, 24))
