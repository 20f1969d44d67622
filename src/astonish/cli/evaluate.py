from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

import typer

import astonish
from astonish.cli.options import (
    Embeddings,
    Folder,
    Format,
    FormatOption,
    Issues,
    Jobs,
    Model,
    Online,
    Seed,
    repository,
)
from astonish.report.console import print_json, print_lines, showing_progress, warn


def _csv(purpose: str) -> Any:
    return typer.Option(metavar="CSV", help=purpose)


def _image(purpose: str) -> Any:
    return typer.Option(metavar="FILE", help=purpose)


def _day(purpose: str) -> Any:
    return typer.Option(metavar="YYYY-MM-DD", formats=["%Y-%m-%d", "%Y/%m/%d"], help=purpose)


def evaluate(
    context: typer.Context,
    model: Model = "default",
    embeddings: Embeddings = None,
    issues: Issues = None,
    online: Online = False,
    labels: Annotated[Path | None, _csv("Use these labels (commit,buggy) in place of SZZ's.")] = None,
    line_labels: Annotated[Path | None, _csv("Use these buggy lines (commit,path,line).")] = None,
    predictions: Annotated[Path | None, _csv("Write commit,fold,risk.")] = None,
    line_predictions: Annotated[Path | None, _csv("Write commit,path,line,risk.")] = None,
    since: Annotated[datetime | None, _day("Leave out commits before this day (UTC).")] = None,
    until: Annotated[datetime | None, _day("Leave out commits after this day (UTC).")] = None,
    hindsight: Annotated[
        bool, typer.Option("--hindsight", help="Train on fixes that had not yet landed, as the paper does.")
    ] = False,
    product_only: Annotated[
        bool, typer.Option("--product-only", help="Leave out commits that touch no source outside tests.")
    ] = False,
    rules: Annotated[bool, typer.Option(help="Replay the rules too, for each one's record.")] = True,
    plot: Annotated[Path | None, _image("Draw how often each band of risk was buggy.")] = None,
    shift_plot: Annotated[Path | None, _image("For paper: draw node labels around inducing commits.")] = None,
    output_format: FormatOption = Format.TEXT,
    folder: Folder = None,
    jobs: Jobs = None,
    seed: Seed = 0,
) -> None:
    """Test the risk model and baselines on this repository's past.

    Example: astonish evaluate --labels labels.csv --predictions out.csv
    """
    from astonish.core.figures import check_plot_name
    from astonish.report import evaluation as report
    from astonish.report.plots import plot_label_shifts, plot_reliability

    check_plot_name(plot)
    check_plot_name(shift_plot)
    if shift_plot and not model.startswith("paper"):
        raise astonish.AstonishError("--shift-plot draws the paper's Figure 4, and needs --model paper")
    outputs = [path.resolve() for path in (predictions, line_predictions) if path]
    if len(
        set(outputs) - {path.resolve() for path in (labels, line_labels, *map(Path, issues or ())) if path}
    ) < len(outputs):
        raise astonish.AstonishError(
            "each predictions file must differ from the other and from the label files"
        )
    with showing_progress() as progress:
        evaluation = astonish.evaluate(
            repository(context, folder),
            model=model,
            embeddings=embeddings,
            issues=issues or (),
            online=online,
            labels=labels,
            line_labels=line_labels,
            since=since.date() if since else None,
            until=until.date() if until else None,
            product_only=product_only,
            hindsight=hindsight,
            with_rules=rules,
            seed=seed,
            jobs=jobs,
            progress=progress,
        )
    if predictions:
        report.write_predictions(evaluation, predictions)
    if line_predictions:
        report.write_line_predictions(evaluation, line_predictions)
    if plot:
        plot_reliability({model: evaluation.reliability}, plot)
    if shift_plot and evaluation.paper:
        plot_label_shifts({"": evaluation.paper.label_shift}, shift_plot)
    warn(evaluation.warnings)
    if output_format is Format.JSON:
        print_json(evaluation)
    else:
        print_lines(report.evaluation_lines(evaluation))
