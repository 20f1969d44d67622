import os
import sys
from typing import Annotated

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
    Seed,
    repository,
)
from astonish.report.console import print_json, print_lines, showing_progress, warn

DEFAULT_TOP = 10


def risk(
    context: typer.Context,
    revision: Annotated[
        str | None, typer.Argument(metavar="[REV | A..B]", help="A commit or a range.")
    ] = None,
    staged: Annotated[bool, typer.Option("--staged", help="Score what is staged for commit.")] = False,
    top: Annotated[
        int | None,
        typer.Option(min=0, help="Commits, functions and lines to list: 10 by default, 0 for all."),
    ] = None,
    model: Model = "default",
    embeddings: Embeddings = None,
    issues: Issues = None,
    fail_above: Annotated[
        float | None, typer.Option(metavar="P", help="Exit with status 1 if any commit's risk is above P.")
    ] = None,
    output_format: FormatOption = Format.TEXT,
    folder: Folder = None,
    jobs: Jobs = None,
    seed: Seed = 0,
) -> None:
    """Rank commits, functions and lines by the risk that they will need a fix.

    With no argument, scores the uncommitted changes, or else the latest 20 commits.

    Example: astonish risk main..HEAD
    """
    if fail_above is not None and not 0 <= fail_above <= 1:
        raise astonish.AstonishError(f"--fail-above takes a probability from 0 to 1, not {fail_above:g}")
    with showing_progress() as progress:
        review = astonish.assess(
            repository(context, folder),
            revision,
            staged=staged,
            top=DEFAULT_TOP if top is None else top,
            model=model,
            embeddings=embeddings,
            issues=issues or (),
            seed=seed,
            jobs=jobs,
            progress=progress,
        )
    warn(review.warnings)
    if output_format is Format.JSON:
        print_json({name: value for name, value in vars(review).items() if value is not None})
    else:
        from astonish.report.review import review_lines

        print_lines(review_lines(review, top is None, sys.stdout.isatty() and not os.environ.get("NO_COLOR")))
    if fail_above is not None and review.exceeds(fail_above):
        warn([f"a change has a risk of {review.commits[0].risk:.3g}, above {fail_above:g}"], "gate")
        raise typer.Exit(1)
