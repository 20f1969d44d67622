"""How well `risk` ranks: python benchmarks/quality.py REPO... [--labels CSV] [--line-labels CSV]

Prints Markdown tables of the figures pooled over the five folds of `astonish evaluate --product-only`.
`--plot FILE` draws the reliability.
"""

import argparse
from pathlib import Path

import numpy as np

from astonish import evaluate
from astonish.report.plots import plot_reliability
from astonish.risk.evaluation.metrics import Band

# Features and settings were chosen on these alone, and on the repositories behind the prior.
TUNED_ON = [f"commons-{name}" for name in ("lang", "math", "compress", "io", "codec", "collections", "dbcp")]
COMMIT_MEASURES = ("auc", "average_precision", "precision_in_top_tenth")


def table(title, rows):
    """`rows` maps a repository to its size, and to an array with a row for each measure."""
    print(f"\n{title}")
    for name, (size, figures) in rows.items():
        print(f"| {name} | {size} | {cells(figures)} |")
    for title, is_tuned in (("Mean, tuned on", True), ("Mean, not tuned on", False)):
        if chosen := [figures for name, (_, figures) in rows.items() if (name in TUNED_ON) == is_tuned]:
            print(f"| {title} | | {cells(np.mean(chosen, axis=0))} |")


def cells(figures):
    return " | ".join(" / ".join(f"{value:.3f}" for value in row) for row in figures)


def pooled_bands(evaluations):
    """Each repository's lowest tenth together, then each one's second tenth, and so on."""
    bands = np.array([[(b.commits, b.risk, b.buggy) for b in found.reliability] for found in evaluations])
    sizes = bands[:, :, 0].sum(axis=0)
    risk, buggy = ((bands[:, :, column] * bands[:, :, 0]).sum(axis=0) / sizes for column in (1, 2))
    return list(map(Band, sizes, risk, buggy))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path)
    for name in ("--labels", "--line-labels", "--plot"):
        parser.add_argument(name, type=Path)
    options = parser.parse_args()
    found = {
        path.name: evaluate(path, labels=options.labels, line_labels=options.line_labels, product_only=True)
        for path in options.repositories
    }
    models = ["default", *["out-of-the-box"] * bool(options.labels), "prior", "kamei", "largest-first"]
    table(
        f"Commits tested (buggy), then {', '.join(COMMIT_MEASURES)}; each is {' / '.join(models)}",
        {
            name: (
                f"{sum(fold.test for fold in one.folds):,} ({sum(fold.test_buggy for fold in one.folds)})",
                [[one.pooled[model][measure] for model in models] for measure in COMMIT_MEASURES],
            )
            for name, one in found.items()
        },
    )
    with_lines = {name: one for name, one in found.items() if one.line_commits}
    for title, is_tuned in (("tuned on", True), ("not tuned on", False)):
        if chosen := [one for name, one in with_lines.items() if (name in TUNED_ON) == is_tuned]:
            counts, measures = [one.line_commits for one in chosen], list(chosen[0].lines["random"])
            print(f"\nLines, {title}: a mean over {sum(counts)} commits of {', '.join(measures)}")
            for order in chosen[0].lines:
                means = np.average(
                    [list(one.lines[order].values()) for one in chosen], axis=0, weights=counts
                )
                print(f"| {order} | {cells(means[:, None])} |")
    if options.plot:
        untuned = [one for name, one in found.items() if name not in TUNED_ON] or list(found.values())
        plot_reliability({"default": pooled_bands(untuned)}, options.plot)
        print(
            "\nBands of risk: "
            f"{[(round(float(b.risk), 3), round(float(b.buggy), 3)) for b in pooled_bands(untuned)]}"
        )


if __name__ == "__main__":
    main()
