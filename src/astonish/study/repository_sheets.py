"""Tables 3 and 4, Figure 4 and the lecture's question, from the results for repositories."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from astonish.core.statistics import PairedEffect
from astonish.report.plots import plot_label_shifts, plot_line_bits
from astonish.report.sheets import Row, Sheet
from astonish.risk.evaluation.label_shift import LabelShift
from astonish.study import legends, published, verdicts
from astonish.study.buggy_lines import MOST_LINES

Results = Mapping[str, dict[str, Any]]  # by repository
_FOLDS = ("1", "2", "3", "4", "5", "overall")
_MODELS = ("paper", "paper-enn", "lines-added", "default")
_MEASURES = ("balanced_accuracy", "precision", "recall", "f1", "mcc")
_GROUPS = ("buggy", "fixed", "untouched")


def table_3(results: Results) -> Sheet:
    rows: list[Row] = []
    for name, result in results.items():
        columns = [
            [part[what] for part in result[side]]
            for what in ("files_per_commit", "functions", "buggy_functions", "buggy_commits")
            for side in ("train", "test")
        ]
        overall = [*(float(np.mean(column)) for column in columns[:2]), *map(sum, columns[2:])]
        theirs = published.TABLE_3.get(published.project_named(name) or "")
        for number, ours in enumerate([*zip(*columns, strict=True), overall]):
            rows.append((name, _FOLDS[number], "ours", *ours, result["fixes_from"]))
            rows += (
                [(name, _FOLDS[number], "paper", *theirs[number], None, None, "tracker")] if theirs else []
            )
    counts = [
        f"{what}, {side}"
        for what in ("files", "functions", "buggy functions", "buggy commits")
        for side in ("train", "test")
    ]
    return Sheet(
        name="table3",
        title="Table 3. The folds",
        note="This shows how much the defect predictors of Table 4 are trained and tested on. Each fold "
        "tests a tenth of the commits and trains on all before it. The paper's text gives that rule "
        "too, but its table trains on 20% to 80% of the data, and over a shorter period. It does not "
        "settle whether its defects are commits or functions.",
        header=["repository", "fold", "source", *counts, "fixes from"],
        rows=rows,
        legend=legends.TABLE_3,
        verdict=verdicts.on_folds(results),
    )


def table_4(results: Results) -> Sheet:
    rows: list[Row] = []
    for name, result in results.items():
        folds = [*(fold["models"] for fold in result["folds"]), result["overall"], result["pooled"]]
        fitted = [fold["fitted"] for fold in result["folds"]]
        for number, (fold, models) in enumerate(zip((*_FOLDS, "pooled"), folds, strict=True)):
            for model in _MODELS:
                theirs = published.TABLE_4.get((published.project_named(name) or "", model), [])[number:]
                stood_in = model.startswith("paper") and not all(fitted[number : number + 1] or fitted)
                ours = (models[model][measure] for measure in (*_MEASURES, "auc"))
                rows.append((name, fold, model, "prior stood in" if stood_in else "ours", *ours))
                rows += [(name, fold, model, "paper", *theirs[0], None)] if theirs else []
    header = [
        "repository",
        "fold",
        "model",
        "source",
        "balanced accuracy",
        "precision",
        "recall",
        "F1",
        "MCC",
        "AUC",
    ]
    return Sheet(
        name="table4",
        title="Table 4. Which commits induce defects",
        note="This shows how well each predictor picks out the commits that a later fix was traced to. It "
        "sets the paper's predictor, without and with under-sampling, beside counting added lines and "
        "Astonish's default model on the same folds. As in the paper, labels come with hindsight: training "
        "knows of fixes that landed later. The forest flags a commit if it flags any function; the other "
        "two use the threshold with the best F1 in training. The CSV "
        "file has each fold.",
        header=header,
        rows=[row for row in rows if row[1] in ("overall", "pooled")],
        plot=None,
        data_header=header,
        data=rows,
        legend=legends.TABLE_4,
        verdict=verdicts.on_prediction(results),
    )


def figure_4(results: Results) -> Sheet:
    shifts = {name: LabelShift(**result["label_shift"]) for name, result in results.items()}
    return Sheet(
        name="figure4",
        title="Figure 4. Node labels before and after a defect",
        note="This shows whether a commit that induces a defect changes the kinds of node in its "
        "functions. A label "
        "that one side lacks has no point, as the scale is logarithmic. Wilcoxon's "
        "signed-rank test pairs by label. On counts it also detects that functions grow; on shares, only a "
        "change of mix.",
        header=["repository", "functions", "p on shares", "p on counts", "paper's p"],
        rows=[
            (
                name,
                shift.functions,
                _p(shift.p_value),
                _p(shift.p_value_of_counts),
                published.WILCOXON_P if published.project_named(name) else "",
            )
            for name, shift in shifts.items()
        ],
        plot=partial(plot_label_shifts, shifts),
        data_header=["repository", "rank", "label", "before", "after"],
        data=[
            (name, rank, *row)
            for name, shift in shifts.items()
            for rank, row in enumerate(zip(shift.labels, shift.before, shift.after, strict=True), 1)
        ],
        legend=legends.FIGURE_4,
        verdict=verdicts.on_label_shifts(results),
    )


def buggy_lines(results: Results) -> Sheet:
    bits = {
        name: np.array([row[1:] for row in result["lines"]]).reshape(-1, 3)
        for name, result in results.items()
    }
    bits = {name: table for name, table in bits.items() if len(table)}
    rows: list[Row] = []
    for name, table in bits.items():
        for first, second in ((0, 1), (0, 2), (1, 2)):
            effect, means = PairedEffect.of(table[:, first] - table[:, second]), table.mean(axis=0).tolist()
            sizes = effect.cohens_d, effect.rank_biserial, _p(effect.p_value)
            rows.append(
                (
                    name,
                    f"{_GROUPS[first]} against {_GROUPS[second]}",
                    effect.pairs,
                    means[first],
                    means[second],
                    *sizes,
                )
            )
    return Sheet(
        name="buggy-lines",
        title="Is buggy code unnatural?",
        note="This shows whether the lines that fixes remove are more surprising than others. "
        f"For each fix of at most {MOST_LINES} lines, we take the bits a token of the lines that it "
        "removes, of "
        "those that it writes, and of as many untouched lines nearby. One n-gram cache model scores all "
        "three: that of the project just before the fix, without those lines. The tests and effect sizes "
        "are paired by fix. The plot leaves out points far beyond a box's whiskers, and gives their "
        "number above "
        "it; the table and the CSV file include them.",
        header=[
            "repository",
            "comparison",
            "fixes",
            "first",
            "second",
            "Cohen's d",
            "rank-biserial r",
            "Wilcoxon p",
        ],
        rows=rows,
        plot=partial(plot_line_bits, bits, _GROUPS),
        data_header=["repository", "fix", *_GROUPS],
        data=[(name, *row) for name, result in results.items() for row in result["lines"]],
        legend=legends.BUGGY_LINES,
        verdict=verdicts.on_buggy_lines(
            {name: PairedEffect.of(one[:, 0] - one[:, 2]) for name, one in bits.items()}
        ),
    )


def _p(value: float | None) -> str | None:
    return None if value is None else f"{value:.2g}"
