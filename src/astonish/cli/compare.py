from typing import Annotated

import typer

import astonish
from astonish.cli.options import (
    Folder,
    Format,
    FormatOption,
    GroupColumn,
    Jobs,
    LanguageOption,
    Plot,
    Seed,
    Unknown,
    repository,
    show,
)
from astonish.core.figures import check_plot_name
from astonish.report.console import showing_progress


def compare(
    context: typer.Context,
    sources: Annotated[
        list[str], typer.Argument(metavar="A B... | TABLE", help="Folders, files or revisions; or one table.")
    ],
    by: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Each value of this column is a group.")
    ] = None,
    pair: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Rows with one value here are versions of one thing.")
    ] = None,
    group: GroupColumn = None,
    column: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="The column of code. Give two or more to compare them, row by row."
        ),
    ] = None,
    model: Annotated[
        str | None,
        typer.Option(
            metavar="FILE", help="A trained model, hf:NAME, or cache, mix or tree fitted to all groups."
        ),
    ] = None,
    unknown: Unknown = "spell",
    plot: Plot = None,
    language: LanguageOption = None,
    output_format: FormatOption = Format.TEXT,
    folder: Folder = None,
    jobs: Jobs = None,
    seed: Seed = 0,
) -> None:
    """Say whether some code is more natural than other code.

    Example: astonish compare v1.0 v2.0

    Example: astonish compare solutions.csv --by author --pair task
    """
    from astonish.report.comparison import comparison_lines

    check_plot_name(plot)
    with showing_progress() as progress:
        comparison = astonish.compare(
            *sources,
            by=by,
            pair=pair,
            group=group,
            column=column or (),
            model=model,
            unknown=unknown,
            language=language,
            repository=repository(context, folder),
            seed=seed,
            jobs=jobs,
            progress=progress,
        )
    if plot:
        comparison.plot(plot)
    show(output_format, comparison, comparison_lines(comparison))
