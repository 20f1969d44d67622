from pathlib import Path
from typing import Annotated

import typer

import astonish
from astonish.cli.options import Folder, Format, FormatOption, Issues, Jobs, Online, Seed, repository
from astonish.report.console import print_json, print_lines, showing_progress, warn


def mine(
    context: typer.Context,
    revision: Annotated[
        str | None, typer.Argument(metavar="[REV]", help="Mine its ancestors, not HEAD's.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write the five tables into DIR.")
    ] = None,
    tables: Annotated[str, typer.Option(metavar="parquet|csv", help="The tables' file format.")] = "parquet",
    code: Annotated[bool, typer.Option("--code", help="Add each function's text, before and after.")] = False,
    issues: Issues = None,
    online: Online = False,
    output_format: FormatOption = Format.TEXT,
    folder: Folder = None,
    jobs: Jobs = None,
    seed: Seed = 0,
) -> None:
    """Export commits, function changes, fixes, their causes, and features to predict them from.

    Example: astonish mine --output tables --tables csv
    """
    from astonish.mining.export import check_destination
    from astonish.report.history import mined_json, mined_lines

    if output:
        check_destination(output, tables)
    with showing_progress() as progress:
        mined = astonish.mine(
            repository(context, folder),
            revision,
            code=code,
            issues=issues or (),
            online=online,
            jobs=jobs,
            progress=progress,
        )
    if output:
        mined.write(output, tables)
    warn(mined.warnings)
    if output_format is Format.JSON:
        print_json(mined_json(mined))
    else:
        print_lines(mined_lines(mined))
