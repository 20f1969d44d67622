from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

import astonish
from astonish.cli.options import Format, FormatOption, Seed, show
from astonish.report.console import showing_progress
from astonish.report.mutants import evaluation_lines, prediction_lines, training_lines

mutants = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    help="""Predict which tests kill which mutants, without running them.

    Example: astonish mutants evaluate --train v1.json --test v2.json
    """,
)

Sources = Annotated[
    list[Path] | None,
    typer.Option(
        metavar="DIR", help="For PIT and Major: the code. Give it once, or once for each report in order."
    ),
]
Threads = Annotated[int | None, typer.Option(min=1, help="With 2 or more, both learners train at once.")]


class _SeveralAfterTrain(TyperCommand):
    """An option takes one value, so `--train A B` becomes `--train A --train B`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        spread: list[str] = []
        for argument in args:
            follows_report = spread[-2:-1] == ["--train"] or (spread and spread[-1].startswith("--train="))
            spread += ["--train", argument] if follows_report and not argument.startswith("-") else [argument]
        return super().parse_args(ctx, spread)


@mutants.command(cls=_SeveralAfterTrain)
def evaluate(
    train: Annotated[list[Path], typer.Option(metavar="REPORT...", help="Earlier matrices, oldest first.")],
    test: Annotated[Path, typer.Option(metavar="REPORT", help="The later matrix, to predict.")],
    source: Sources = None,
    output_format: FormatOption = Format.TEXT,
    jobs: Threads = None,
    seed: Seed = 0,
) -> None:
    """Measure how well earlier kill matrices predict a later one.

    Example: astonish mutants evaluate --train v1.json v2.json --test v3.json
    """
    with showing_progress() as progress:
        result = astonish.evaluate_mutants(
            train, test, source=source or (), seed=seed, jobs=jobs, progress=progress
        )
    show(output_format, result, evaluation_lines(result))


@mutants.command()
def train(
    reports: Annotated[
        list[Path],
        typer.Argument(metavar="REPORT...", help="Stryker's JSON, PIT's XML or Major's killMap.csv."),
    ],
    output: Annotated[Path, typer.Option(metavar="FILE", help="The model file.")],
    source: Sources = None,
    output_format: FormatOption = Format.TEXT,
    jobs: Threads = None,
    seed: Seed = 0,
) -> None:
    """Learn from full kill matrices, oldest first, and save the model.

    Example: astonish mutants train reports/mutation/mutation.json --output kills.model
    """
    with showing_progress() as progress:
        result = astonish.train_mutants(
            reports, output, source=source or (), seed=seed, jobs=jobs, progress=progress
        )
    show(output_format, result, training_lines(result))


@mutants.command()
def predict(
    report: Annotated[
        Path, typer.Argument(metavar="REPORT", help="Mutants and their coverage; results are not needed.")
    ],
    model: Annotated[Path, typer.Option(metavar="FILE", help="From `astonish mutants train`.")],
    source: Annotated[Path | None, typer.Option(metavar="DIR", help="For PIT and Major: the code.")] = None,
    top: Annotated[
        int | None, typer.Option(min=0, help="Mutants in each list; 0 is all. By default 10, or all in JSON.")
    ] = None,
    matrix: Annotated[
        Path | None, typer.Option(metavar="CSV", help="Write each covered pair's probability of a kill.")
    ] = None,
    output_format: FormatOption = Format.TEXT,
    jobs: Annotated[int | None, typer.Option(min=1, help="Has no effect: predicting takes one core.")] = None,
    seed: Seed = 0,
) -> None:
    """List the mutants likely to survive, and predict the mutation score.

    Example: astonish mutants predict reports/mutation/mutation.json --model kills.model
    """
    if top is None:
        top = 0 if output_format is Format.JSON else 10
    result = astonish.predict_mutants(report, model, source=source, top=top, matrix=matrix)
    show(output_format, result, prediction_lines(result))
