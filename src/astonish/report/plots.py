"""The figures of `evaluate` and `study`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from astonish.core.arrays import Array
from astonish.core.figures import finish, new_axes, new_figure, plain, saved

if TYPE_CHECKING:
    from astonish.measures.entropy import Entropy
    from astonish.risk.evaluation.label_shift import LabelShift
    from astonish.risk.evaluation.metrics import Band


def plot_label_shifts(shifts: Mapping[str, "LabelShift"], path: Path) -> None:
    axes = new_axes(
        "Rank, over both sides", "Share of inner nodes", "Node labels before and after an inducing commit"
    )
    for number, (name, shift) in enumerate(shifts.items()):
        ranks = np.arange(1, len(shift.labels) + 1)
        for side, counts, marker in (("before", shift.before, "o"), ("after", shift.after, "x")):
            shares = np.divide(counts, max(sum(counts), 1))
            label = plain(f"{name} {side}".strip())
            axes.plot(ranks, shares, marker, color=f"C{number}", fillstyle="none", markersize=5, label=label)
    if any(shift.labels for shift in shifts.values()):
        axes.set_yscale("log", nonpositive="mask")
    finish(axes, path)


def plot_reliability(curves: Mapping[str, Sequence["Band"]], path: Path) -> None:
    axes = new_axes("Risk given", "Share that proved buggy", "Reliability, in bands of equal size")
    for name, bands in curves.items():
        risk, buggy, count = np.array([(band.risk, band.buggy, band.commits) for band in bands]).T
        axes.errorbar(
            risk, buggy, 1.96 * np.sqrt(buggy * (1 - buggy) / count), fmt="o-", capsize=2, label=name
        )
    axes.axline((0, 0), slope=1, color="gray", linestyle="--", linewidth=0.8, label="perfect")
    axes.set(xlim=(0, None), ylim=(0, None))
    finish(axes, path)


def plot_limits(
    pairs: Sequence[tuple["Entropy", "Entropy"]], published: Mapping[str, float], path: Path
) -> None:
    """Draw bits against the length limit. Each pair is the paper's model and a unigram."""
    axes = new_axes(
        "Length limit, in tokens", "Bits for a masked token", "The paper's TreeLSTM, by length limit"
    )
    for number, language in enumerate(dict.fromkeys(row.language for row, _ in pairs)):
        rows, color = [pair for pair in pairs if pair[0].language == language], f"C{number}"
        limits, bits, spread, unigram = np.array(
            [(row.limit, row.bits_per_token, row.std or 0, other.bits_per_token) for row, other in rows],
            float,
        ).T
        axes.errorbar(limits, bits, spread, fmt="o-", color=color, markersize=3, capsize=2, label=language)
        axes.plot(limits, unigram, "--", color=color, linewidth=0.8)
        if language in published:
            axes.plot(limits[-1:], [published[language]], "*", color=color, markersize=11)
    axes.plot([], [], "--", color="gray", label="unigram")
    axes.plot([], [], "*", color="gray", markersize=11, label="in the paper")
    finish(axes, path, legend_beside=True)


def plot_line_bits(bits: Mapping[str, Array], groups: Sequence[str], path: Path) -> None:
    """Draw the bits of lines around fixes. Each table has a row for a fix, and a column for a group."""
    axes = new_axes("", "Bits a token", "Lines around a fix: quartiles over the fixes")
    for column, group in enumerate(groups):
        boxes = axes.boxplot(
            [table[:, column] for table in bits.values()],
            positions=np.arange(len(bits)) + (column - 1) * 0.25,
            widths=0.2,
            patch_artist=True,
            boxprops={"facecolor": f"C{(3, 2, 7)[column]}", "alpha": 0.7},
            medianprops={"color": "black"},
            label=group,
        )
        for outliers, cap in zip(boxes["fliers"], boxes["caps"][1::2], strict=True):
            if count := len(outliers.get_ydata()):
                top = np.mean(cap.get_xdata()), cap.get_ydata()[0]
                axes.annotate(f"+{count}", top, (0, 3), textcoords="offset points", ha="center", size=8)
            outliers.remove()
    axes.plot([], [], " ", label="+N: outliers\nnot drawn")
    axes.relim()
    axes.autoscale_view()
    axes.set_xticks(range(len(bits)), map(plain, bits), rotation=30 * (len(bits) > 5))
    finish(axes, path, legend_beside=True)


def plot_table(
    title: str, header: Sequence[str], rows: Sequence[Sequence[str]], is_text: Sequence[bool], path: Path
) -> None:
    widths = np.array([max(map(len, column)) + 2 for column in zip(header, *rows, strict=True)])
    figure = new_figure(0.075 * widths.sum() + 0.4, 0.22 * len(rows) + 0.9, dpi=130)
    axes = figure.subplots()
    axes.set_title(title, loc="left")
    axes.set(xlim=(0, widths.sum()), ylim=(len(rows) + 0.5, -0.5))
    axes.axis("off")
    axes.axhline(0.5, color="gray", linewidth=0.8)
    for number, row in enumerate([header, *rows]):
        for cell, end, width, left in zip(row, widths.cumsum(), widths, is_text, strict=True):
            place, side = (end - width + 1, "left") if left else (end - 1, "right")
            axes.text(place, number, plain(cell), ha=side, va="center", size=8, weight=400 if number else 700)
    saved(figure, path)
