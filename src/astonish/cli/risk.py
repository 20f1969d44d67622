import os
import sys
from enum import StrEnum
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

import astonish
from astonish.cli.options import (
    Embeddings,
    Folder,
    Issues,
    Jobs,
    Model,
    Online,
    Seed,
    repository,
)
from astonish.core.findings import Review
from astonish.report.console import print_json, print_lines, showing_progress, warn

DEFAULT_TOP = 10


class RiskFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    BRIEF = "brief"
    SARIF = "sarif"
    GITHUB = "github"
    GITLAB = "gitlab"
    MARKDOWN = "markdown"


class WithPaths(TyperCommand):
    """A command for which, as with git, all that follows `--` is a path."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        end = args.index("--") if "--" in args else len(args)
        ctx.meta["paths"] = args[end + 1 :]
        return super().parse_args(ctx, args[:end])


def risk(
    context: typer.Context,
    revision: Annotated[
        str | None,
        typer.Argument(
            metavar="[REV | A..B] [-- PATH...]", help="A commit or a range, and the paths to keep to."
        ),
    ] = None,
    staged: Annotated[bool, typer.Option("--staged", help="Score what is staged for commit.")] = False,
    top: Annotated[
        int | None,
        typer.Option(min=0, help="Commits, functions and lines to list: 10 by default, 0 for all."),
    ] = None,
    model: Model = "default",
    embeddings: Embeddings = None,
    issues: Issues = None,
    online: Online = False,
    fail_above: Annotated[
        float | None, typer.Option(metavar="P", help="Exit with status 1 if any commit's risk is above P.")
    ] = None,
    output_format: Annotated[
        RiskFormat, typer.Option("--format", help="How to print the result.")
    ] = RiskFormat.TEXT,
    folder: Folder = None,
    jobs: Jobs = None,
    seed: Seed = 0,
) -> None:
    """Rank commits, functions and lines by the risk of a later fix.

    With no argument, scores the uncommitted changes, or else the latest 20 commits.

    Example: astonish risk main..HEAD
    """
    with showing_progress() as progress:
        review = astonish.assess(
            repository(context, folder),
            revision,
            paths=context.meta["paths"],
            staged=staged,
            top=DEFAULT_TOP if top is None else top,
            model=model,
            fail_above=fail_above,
            embeddings=embeddings,
            issues=issues or (),
            online=online,
            seed=seed,
            jobs=jobs,
            progress=progress,
        )
    warn(review.warnings)
    _print(review, output_format, top is None)
    if review.tripped:
        warn([f"a change has a risk of {review.commits[0].risk:.3g}, above {review.fail_above:g}"], "gate")
        raise typer.Exit(1)


def _print(review: Review, output_format: RiskFormat, is_brief: bool) -> None:
    if output_format is RiskFormat.JSON:
        print_json({name: value for name, value in vars(review).items() if value is not None})
        return
    from astonish.report import pull_requests
    from astonish.report.review import review_lines

    match output_format:
        case RiskFormat.SARIF:
            print_json(pull_requests.sarif(review))
        case RiskFormat.GITLAB:
            print_json(pull_requests.gitlab(review))
            warn(pull_requests.unscored_summary(review))  # the report has no place for anything but findings
        case RiskFormat.GITHUB:
            print_lines(pull_requests.github_lines(review), are_commands=True)
        case RiskFormat.MARKDOWN:
            print_lines(pull_requests.markdown_lines(review))
        case RiskFormat.BRIEF:
            print_lines(pull_requests.brief_lines(review))
        case _:
            print_lines(
                review_lines(review, is_brief, sys.stdout.isatty() and not os.environ.get("NO_COLOR"))
            )
