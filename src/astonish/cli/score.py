from typing import Annotated

import typer

import astonish
from astonish.cli.options import (
    Antlr,
    Format,
    FormatOption,
    FunctionRules,
    Jobs,
    LanguageOption,
    ModelFile,
    PathsArgument,
    Project,
    Seed,
    StartRule,
    Unknown,
    reading,
    show,
)
from astonish.report import measures
from astonish.report.console import showing_progress


def score(
    paths: PathsArgument,
    model: ModelFile = None,
    unknown: Unknown = "spell",
    top: Annotated[int, typer.Option(min=0, help="Lines and functions to list; 0 for all.")] = 20,
    sort: Annotated[
        str, typer.Option(metavar="z|bits", help="Surprise for the kind of line, or in all.")
    ] = "z",
    project: Project = None,
    language: LanguageOption = None,
    antlr: Antlr = None,
    start_rule: StartRule = None,
    function_rule: FunctionRules = None,
    output_format: FormatOption = Format.TEXT,
    jobs: Jobs = None,
    seed: Seed = 0,
) -> None:
    """Find the most surprising lines and functions.

    With no model, each file is scored by the rest of its project.

    Example: astonish score src/parser.py
    """
    chosen = reading(language, antlr, start_rule, function_rule)
    with showing_progress() as progress:
        scores = astonish.score(
            paths,
            model,
            unknown=unknown,
            top=top,
            sort=sort,
            language=chosen,
            project=project or (),
            seed=seed,
            jobs=jobs,
            progress=progress,
        )
    show(output_format, scores, measures.score_lines(scores))
