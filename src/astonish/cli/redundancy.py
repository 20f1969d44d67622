from pathlib import Path
from typing import Annotated

import typer

import astonish
from astonish.cli.options import (
    Column,
    Format,
    FormatOption,
    Jobs,
    LanguageOption,
    Seed,
    numbers,
    show,
)
from astonish.report import measures
from astonish.report.console import showing_progress


def redundancy(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH", help="The project.")],
    against: Annotated[list[Path], typer.Option(metavar="PATH...", help="Where to look for its windows.")],
    windows: Annotated[str, typer.Option(help="Window lengths, in tokens.")] = "6,20,35,77,120",
    sample: Annotated[
        int | None, typer.Option(min=0, help="Tokens to look at; 0 for all. By default it fits the input.")
    ] = None,
    column: Column = None,
    language: LanguageOption = None,
    output_format: FormatOption = Format.TEXT,
    jobs: Jobs = None,
    seed: Seed = 0,
) -> None:
    """Measure how much of a project's code also occurs elsewhere.

    Example: astonish redundancy mine --against theirs others
    """
    project, *more = paths  # an option takes one value, so the rest of --against's arrive here
    with showing_progress() as progress:
        table = astonish.redundancy(
            project,
            [*against, *more],
            windows=numbers(windows, "--windows"),
            sample=sample,
            language=language,
            seed=seed,
            column=column,
            jobs=jobs,
            progress=progress,
        )
    show(output_format, table, measures.redundancy_lines(table.results))
