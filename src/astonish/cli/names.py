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
    PathsArgument,
    Project,
    Seed,
    show,
)
from astonish.report.console import showing_progress
from astonish.report.measures import name_lines


def names(
    paths: PathsArgument,
    top: Annotated[
        int | None, typer.Option(min=0, help="Rank this many of the worst fits, wrong or not; 0 for all.")
    ] = None,
    tests: Annotated[bool, typer.Option("--tests", help="Check tests, examples and benchmarks too.")] = False,
    corpus: Annotated[
        list[Path] | None, typer.Option(metavar="PATH", help="More code to learn from; may be repeated.")
    ] = None,
    project: Project = None,
    column: Column = None,
    language: LanguageOption = None,
    output_format: FormatOption = Format.TEXT,
    jobs: Jobs = None,
    seed: Seed = 0,
) -> None:
    """Find misnamed functions, and suggest better names.

    Example: astonish names src
    """
    with showing_progress() as progress:
        check = astonish.names(
            paths,
            top=top,
            tests=tests,
            corpus=corpus or (),
            project=project or (),
            language=language,
            column=column,
            jobs=jobs,
            progress=progress,
        )
    show(output_format, check, name_lines(check))
