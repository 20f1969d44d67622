import re
from typing import Annotated

import typer

import astonish
from astonish.cli.options import (
    Format,
    FormatOption,
    Jobs,
    LanguageOption,
    ModelFile,
    Project,
    Seed,
)
from astonish.core.text import printable
from astonish.report.console import print_json, print_lines, showing_progress


def complete(
    position: Annotated[str, typer.Argument(metavar="FILE:LINE:COLUMN", help="Both count from 1.")],
    model: ModelFile = None,
    top: Annotated[int, typer.Option(min=0, help="Suggestions to list; 0 for all.")] = 10,
    project: Project = None,
    language: LanguageOption = None,
    output_format: FormatOption = Format.TEXT,
    jobs: Jobs = None,
    seed: Seed = 0,
) -> None:
    """Suggest the next token at a position.

    Example: astonish complete src/parser.py:42:17
    """
    if not (parts := re.fullmatch(r"(.+):(\d{1,9}):(\d{1,9})", position, re.DOTALL)):
        raise astonish.AstonishError(f"expected FILE:LINE:COLUMN, not {position!r}")
    with showing_progress() as progress:
        suggestions = astonish.complete(
            parts[1],
            int(parts[2]),
            int(parts[3]),
            model,
            top=top,
            language=language,
            project=project or (),
            seed=seed,
            jobs=jobs,
            progress=progress,
        )
    if output_format is Format.JSON:
        print_json({"suggestions": suggestions})
    else:
        print_lines(
            f"{suggestion.probability:6.1%}  {printable(suggestion.text)}" for suggestion in suggestions
        )
