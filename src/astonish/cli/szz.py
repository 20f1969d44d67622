from typing import Annotated

import typer

import astonish
from astonish.cli.options import Folder, Format, FormatOption, Issues, Jobs, Online, Seed, repository
from astonish.report.console import print_json, print_lines, showing_progress, warn


def szz(
    context: typer.Context,
    fixes: Annotated[list[str], typer.Argument(metavar="FIX...", help="The commits to trace.")],
    variant: Annotated[
        str, typer.Option(help="default (ours), or one of the published b, ag, ma, r and l.")
    ] = "default",
    issues: Issues = None,
    online: Online = False,
    trust_messages: Annotated[
        bool, typer.Option(help="Believe a message that blames a commit, as in Fixes: HASH.")
    ] = True,
    output_format: FormatOption = Format.TEXT,
    folder: Folder = None,
    jobs: Jobs = None,
    seed: Seed = 0,
) -> None:
    """Find the commits that induced the defect which a fix mends.

    Example: astonish szz HEAD~3 4f2a91c
    """
    from astonish.report.history import tracing_lines

    with showing_progress() as progress:
        tracing = astonish.szz(
            repository(context, folder),
            fixes,
            variant=variant.lower().removesuffix("-szz"),
            issues=issues or (),
            online=online,
            trust_messages=trust_messages,
            jobs=jobs,
            progress=progress,
        )
    warn(tracing.warnings)
    if output_format is Format.JSON:
        print_json(tracing)
    else:
        print_lines(tracing_lines(tracing))
