"""How well `risk` ranks: python benchmarks/quality.py REPO... [--labels CSV] [--line-labels CSV]

Prints a Markdown table of the figures pooled over the five folds of `astonish evaluate`.
"""

import argparse
from pathlib import Path

import numpy as np

from astonish import evaluate

MODELS = ("default", "kamei", "lines-added")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--labels", type=Path)
    parser.add_argument("--line-labels", type=Path)
    options = parser.parse_args()
    print("| Repository | Tested (buggy) | AUC | Average precision | Brier | Buggy lines in the top 20% |")
    print("|---|---|---|---|---|---|")
    rows = []
    for path in options.repositories:
        result = evaluate(path, labels=options.labels, line_labels=options.line_labels)
        row = [[result.pooled[m][name] for m in MODELS] for name in ("auc", "average_precision", "brier")]
        row.append([found["recall_at_20_percent"] for found in result.lines.values()] or [np.nan] * 3)
        tested, buggy = np.sum([(fold.test, fold.test_buggy) for fold in result.folds], axis=0)
        print(f"| {path.name} | {tested:,} ({buggy}) | {cells(row)} |", flush=True)
        rows.append(row)
    print(f"| Mean | | {cells(np.nanmean(rows, axis=0))} |")


def cells(row):
    return " | ".join(" / ".join(f"{value:.3f}" for value in cell).replace("nan", "-") for cell in row)


if __name__ == "__main__":
    main()
