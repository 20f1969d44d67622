"""The results of `evaluate`."""

from collections.abc import Iterator, Mapping
from dataclasses import astuple
from pathlib import Path
from typing import TYPE_CHECKING

from astonish.core.git import as_unicode
from astonish.core.tables import write_csv
from astonish.core.text import counted, percent
from astonish.report.measures import aligned
from astonish.risk.evaluation.metrics import Metrics
from astonish.risk.evaluation.results import LINE_PREDICTION_COLUMNS, PREDICTION_COLUMNS, Evaluation

if TYPE_CHECKING:
    from astonish.risk.evaluation.paper import PaperFindings

_HEADINGS = {
    "auc": "AUC",
    "average_precision": "AP",
    "precision_in_top_tenth": "Top 10%",
    "precision": "Prec.",
    "recall": "Recall",
    "f1": "F1",
    "mcc": "MCC",
    "balanced_accuracy": "Bal.acc",
    "recall_at_20_effort": "R@20%",
    "brier": "Brier",
    "recall_at_20_percent": "Top 20%",
    "top_5_hit": "Top 5",
    "first_hit_rank": "1st hit",
    "recall_at_20_percent_of_tokens": "By tokens: top 20%",
    "top_5_hit_by_tokens": "Top 5",
    "first_hit_by_tokens": "1st hit",
}
_LABELS = {
    "szz": "SZZ labels; each fold learns only from the fixes that had landed before it",
    "szz-hindsight": "SZZ labels WITH HINDSIGHT: each fold also learns from fixes that came later",
    "supplied": "supplied labels",
}


def evaluation_lines(evaluation: Evaluation) -> Iterator[str]:
    labels = _LABELS[evaluation.labels]
    yield f"{counted(evaluation.commits, 'commit')}, {evaluation.buggy:,} buggy, by {labels}."
    if evaluation.inducing_left_out:
        more = counted(evaluation.inducing_left_out, "more inducing commit")
        yield f"Left out: {more}, such as merges and bulk commits."
    if evaluation.skipped_label_rows:
        yield f"Skipped {counted(evaluation.skipped_label_rows, 'label row')} for commits that are not here."
    if evaluation.skipped_line_label_rows:
        rows = counted(evaluation.skipped_line_label_rows, "line label row")
        yield f"Skipped {rows} for commits or source files that are not here."
    if evaluation.paper:
        yield from _paper_lines(evaluation.paper)
    for fold in evaluation.folds:
        title = f"Fold {fold.fold}: train {fold.train:,} ({fold.train_buggy:,} buggy), "
        title += f"test {fold.test:,} ({fold.test_buggy:,} buggy)"
        yield from _table(
            title if fold.fitted else f"{title}; too few to fit, so all models use the prior", fold.models
        )
    yield from _table("Overall: the mean of the folds", evaluation.overall)
    yield from _table("Pooled over the folds", evaluation.pooled)
    if evaluation.lines:
        yield from _table(
            f"Buggy lines found, in {counted(evaluation.line_commits, 'commit')}", evaluation.lines
        )
    if evaluation.rules:
        yield from _rule_lines(evaluation)


def _rule_lines(evaluation: Evaluation) -> Iterator[str]:
    yield ""
    yield f"Rules, replayed over {counted(evaluation.rule_commits, 'commit')} to the product's code"
    rows = [
        [
            rule,
            percent(record.commits / max(evaluation.rule_commits, 1)),
            *(f"{count:,}" for count in (record.findings, record.later_done, record.later_done_by_a_fix)),
        ]
        for rule, record in evaluation.rules.items()
    ]
    yield from aligned(["", "Commits flagged", "Findings", "Later done", "By a fix"], rows)
    yield "Later done: a later commit made the edit that the finding suggested. The rest may still be right."


def _paper_lines(findings: "PaperFindings") -> Iterator[str]:
    yield "\nChanged functions of the product"
    yield from aligned(
        ["Fold", "Commits", "Files a commit", "Functions", "Buggy functions", "Buggy commits"],
        [
            (f"{number} {name}", *astuple(part))
            for number, parts in enumerate(zip(findings.train, findings.test, strict=True), 1)
            for name, part in zip(("train", "test"), parts, strict=True)
        ],
    )
    shift = findings.label_shift
    if shift.p_value is not None and shift.p_value_of_counts is not None:
        yield (
            f"\nNode labels of {counted(shift.functions, 'function')}, before and after an inducing commit: "
            f"Wilcoxon p = {shift.p_value:.2g} on their shares, {shift.p_value_of_counts:.2g} on counts."
        )


def _table(title: str, rows: Mapping[str, Metrics]) -> Iterator[str]:
    names = list(next(iter(rows.values())))
    yield f"\n{title}"
    yield from aligned(
        ["", *(_HEADINGS[name] for name in names)],
        [(model, *map(row.get, names)) for model, row in rows.items()],
    )


def write_predictions(evaluation: Evaluation, path: Path) -> None:
    write_csv(path, PREDICTION_COLUMNS, evaluation.predictions)


def write_line_predictions(evaluation: Evaluation, path: Path) -> None:
    rows = (
        (commit, as_unicode(file), line, risk) for commit, file, line, risk in evaluation.line_predictions
    )
    write_csv(path, LINE_PREDICTION_COLUMNS, rows)
