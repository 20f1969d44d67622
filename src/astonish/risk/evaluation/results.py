"""What `evaluate` returns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from astonish.core.frames import public_fields, table_of
from astonish.core.notebook import Result
from astonish.risk.evaluation.metrics import (
    Band,
    Metrics,
)
from astonish.risk.evaluation.paper import PaperFindings
from astonish.risk.evaluation.records import RuleRecord

if TYPE_CHECKING:
    import pyarrow

PREDICTION_COLUMNS = ("commit", "fold", "risk")
LINE_PREDICTION_COLUMNS = ("commit", "path", "line", "risk")


@dataclass(frozen=True)
class Fold:
    fold: int
    train: int
    train_buggy: int
    test: int
    test_buggy: int
    fitted: bool  # false where the prior stood in, for want of buggy commits to learn from
    models: dict[str, Metrics]


@dataclass(frozen=True, repr=False)
class Evaluation(Result):
    """How a risk model and its baselines did on a repository's past."""

    parts = ("overall", "pooled", "folds", "lines", "rules", "reliability", "predictions", "line_predictions")

    model: str
    labels: str  # "szz", "szz-hindsight" or "supplied"
    commits: int
    buggy: int
    inducing_left_out: int  # by SZZ, but not among the commits: merges, bulk commits, those not asked for
    skipped_label_rows: int
    skipped_line_label_rows: int
    folds: list[Fold]
    overall: dict[str, Metrics]  # the mean of the folds
    pooled: dict[str, Metrics]
    reliability: list[Band]
    line_commits: int
    lines: dict[str, Metrics]
    paper: PaperFindings | None
    rule_commits: int  # that changed the product's code, and so were checked against the rules
    rules: dict[str, RuleRecord]  # by id; `any` is all of them together
    warnings: list[str]
    predictions: list[tuple[str, int, float]] = field(repr=False)
    line_predictions: list[tuple[str, str, int, float]] = field(repr=False)

    def _table(self, part: str) -> "pyarrow.Table":
        match part:
            case "overall" | "pooled" | "lines":
                return table_of({"model": name} | metrics for name, metrics in getattr(self, part).items())
            case "folds":
                return table_of(row for fold in self.folds for row in _rows_of(fold))
            case "rules":
                return table_of({"rule": rule} | public_fields(record) for rule, record in self.rules.items())
            case "predictions":
                return _named(PREDICTION_COLUMNS, self.predictions)
            case "line_predictions":
                return _named(LINE_PREDICTION_COLUMNS, self.line_predictions)
        return super()._table(part)


def _rows_of(fold: Fold) -> list[dict[str, object]]:
    sizes = {name: value for name, value in public_fields(fold).items() if name != "models"}
    return [{**sizes, "model": name, **metrics} for name, metrics in fold.models.items()]


def _named(columns: Sequence[str], rows: Sequence[Sequence[object]]) -> "pyarrow.Table":
    return table_of(dict(zip(columns, row, strict=True)) for row in rows)
