from typing import Annotated

import typer

import astonish
from astonish.cli.options import Folder, Format, FormatOption, Jobs, Seed, repository
from astonish.report.console import print_json, print_lines, showing_progress, warn


def szz(
    context: typer.Context,
    fixes: Annotated[list[str], typer.Argument(metavar="FIX...", help="The commits to trace.")],
    variant: Annotated[
        str, typer.Option(help="default; b (plain blame); r (only the latest); l (only the largest).")
    ] = "default",
    output_format: FormatOption = Format.TEXT,
    folder: Folder = None,
    jobs: Jobs = None,
    seed: Seed = 0,
) -> None:
    """Find the commits that wrote the lines which a fix changes.

    Example: astonish szz HEAD~3 4f2a91c
    """
    from astonish.report.history import tracing_lines

    with showing_progress() as progress:
        tracing = astonish.szz(
            repository(context, folder), fixes, variant=variant.lower(), jobs=jobs, progress=progress
        )
    warn(tracing.warnings)
    if output_format is Format.JSON:
        print_json(tracing)
    else:
        print_lines(tracing_lines(tracing))
