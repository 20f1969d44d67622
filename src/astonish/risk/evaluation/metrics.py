"""How good a ranking of commits or lines is. A measure that is undefined for the data is None."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from astonish.core.arrays import Array

EFFORT = 0.2
Metrics = dict[str, float | None]


def commit_metrics(is_buggy: Array, risk: Array, flagged: Array, effort: Array) -> Metrics:
    from sklearn import metrics

    both = bool(is_buggy.any() and not is_buggy.all())
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(
        is_buggy, flagged, average="binary", zero_division=0
    )
    return {
        **ranking_metrics(is_buggy, risk),
        "precision": float(precision) if is_buggy.any() else None,
        "recall": float(recall) if is_buggy.any() else None,
        "f1": float(f1) if is_buggy.any() else None,
        "mcc": float(metrics.matthews_corrcoef(is_buggy, flagged)) if both else None,
        "balanced_accuracy": float(metrics.balanced_accuracy_score(is_buggy, flagged)) if both else None,
        "recall_at_20_effort": recall_at_effort(is_buggy, risk / effort, effort),
        "brier": float(np.mean((risk - is_buggy) ** 2)),
    }


def ranking_metrics(is_buggy: Array, priority: Array) -> Metrics:
    from sklearn import metrics

    both = bool(is_buggy.any() and not is_buggy.all())
    top = np.argsort(-priority, kind="stable")[: max(len(priority) // 10, 1)]
    return {
        "auc": float(metrics.roc_auc_score(is_buggy, priority)) if both else None,
        "average_precision": float(metrics.average_precision_score(is_buggy, priority)) if both else None,
        "precision_in_top_tenth": float(is_buggy[top].mean()),
    }


def recall_at_effort(is_buggy: Array, priority: Array, effort: Array) -> float | None:
    """The share of buggy commits met when reading by priority until a fifth of all changed lines is read."""
    order = np.argsort(-priority, kind="stable")
    read = order[effort[order].cumsum() <= EFFORT * effort.sum()]
    return float(is_buggy[read].sum() / is_buggy.sum()) if is_buggy.any() else None


def best_threshold(is_buggy: Array, risk: Array) -> float:
    """The risk from which to flag, for the best F1 on these examples."""
    if not is_buggy.any():
        return 0.5
    from sklearn.metrics import precision_recall_curve

    precision, recall, thresholds = precision_recall_curve(is_buggy, risk)
    return float(thresholds[np.argmax((precision * recall / (precision + recall + 1e-12))[:-1])])


def line_metrics(is_buggy: Array, priority: Array, tokens: Array, random: np.random.Generator) -> Metrics:
    """Measure one commit's order of lines, with ties broken at random. Reading counts in lines or tokens."""
    order = np.lexsort((random.random(len(priority)), -priority))
    ranked = is_buggy[order]
    found, first = np.append(0, ranked.cumsum()) / ranked.sum(), ranked.argmax()
    read = np.append(0, tokens[order].cumsum()) / tokens.mean()  # in lines of the mean length
    return {
        "recall_at_20_percent": float(np.interp(EFFORT * len(ranked), np.arange(len(found)), found)),
        "top_5_hit": float(first < 5),
        "first_hit_rank": float(first + 1),
        "recall_at_20_percent_of_tokens": float(np.interp(EFFORT * len(ranked), read, found)),
        "top_5_hit_by_tokens": float(read[first + 1] <= 5 + 1e-9),
        "first_hit_by_tokens": float(read[first + 1]),
    }


@dataclass(frozen=True)
class Band:
    """Commits with about the same risk."""

    commits: int
    risk: float
    buggy: float


def reliability(is_buggy: Array, risk: Array, bands: int = 10) -> list[Band]:
    parts = np.array_split(np.argsort(risk, kind="stable"), min(bands, len(risk)))
    return [Band(len(part), float(risk[part].mean()), float(is_buggy[part].mean())) for part in parts]


def mean_metrics(rows: Sequence[Metrics]) -> Metrics:
    known = {name: [value for row in rows if (value := row[name]) is not None] for name in rows[0]}
    return {name: float(np.mean(values)) if values else None for name, values in known.items()}
