"""Options that several commands share."""

import re
from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

import astonish
from astonish.core.errors import AstonishError
from astonish.report.console import print_json, print_lines, warn
from astonish.report.measures import skipped_lines


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"


FormatOption = Annotated[Format, typer.Option("--format", help="How to print the result.")]
Folder = Annotated[
    Path | None,
    typer.Option("-C", metavar="PATH", help="Work on the repository at PATH.", show_default=False),
]
Jobs = Annotated[int | None, typer.Option(min=1, help="Worker processes. By default one a core, up to 4.")]
Seed = Annotated[int, typer.Option(min=0, help="Seed for random choices, where the command makes any.")]
Model = Annotated[
    str, typer.Option(help="The risk model: default, own, paper, paper-enn, kamei or lines-added.")
]
Issues = Annotated[
    list[str] | None,
    typer.Option(
        metavar="FILE|URL",
        help="A Jira or GitHub export or project: fixes are the commits that name its bugs.",
    ),
]
Online = Annotated[bool, typer.Option("--online", help="Ask the tracker whose address is in the settings.")]
Embeddings = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE", help="For paper: a trained TreeLSTM. By default one is trained on earlier code."
    ),
]
PathsArgument = Annotated[
    list[Path],
    typer.Argument(metavar="PATH...", help="Folders, source or text files, tables of code, or treebanks."),
]
LanguageOption = Annotated[
    str | None,
    typer.Option("--language", help="The language of a file or of rows, or which to pick from a folder."),
]
Column = Annotated[
    str | None, typer.Option(metavar="NAME", help="In a table, the column of code; by default code.")
]
GroupColumn = Annotated[
    str | None,
    typer.Option("--group", metavar="COLUMN", help="Rows with one value here never teach each other."),
]
ContextColumn = Annotated[
    str | None, typer.Option(metavar="COLUMN", help="Rows with one value here are each other's neighbours.")
]
Smoothing = Annotated[str, typer.Option(metavar="kn|jm|mle", help="How an n-gram model is estimated.")]
Unknown = Annotated[
    str, typer.Option(metavar="spell|single", help="An unseen token pays for its spelling, or as <unk>.")
]
ModelFile = Annotated[
    str | None,
    typer.Option(
        "--model",
        metavar="FILE",
        help="A trained model, hf:NAME, or cache, mix or tree with the project's counts.",
    ),
]
Project = Annotated[
    list[Path] | None,
    typer.Option(metavar="PATH", help="The code around the files; by default their git work tree."),
]
Antlr = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Parse with the ANTLR parser that was generated into DIR.")
]
StartRule = Annotated[
    str | None, typer.Option(metavar="RULE", help="For --antlr: what a file or snippet is.")
]
FunctionRules = Annotated[
    list[str] | None, typer.Option(metavar="RULE", help="For --antlr: what a function is; may be repeated.")
]
Epochs = Annotated[int | None, typer.Option(min=1, help="For a TreeLSTM: passes over the training code.")]
Plot = Annotated[Path | None, typer.Option(metavar="FILE", help="Draw the figure, as .png, .svg or .pdf.")]


def repository(context: typer.Context, folder: Path | None) -> Path:
    """-C may come before the command, as with git, or after it."""
    return Path(context.obj or ".") / (folder or ".")


def reading(
    language: str | None, antlr: Path | None, start_rule: str | None, function_rules: list[str] | None
) -> "str | astonish.AntlrParser | None":
    if antlr and start_rule:
        return astonish.AntlrParser(antlr, start_rule, language, tuple(function_rules or ()))
    if antlr or start_rule or function_rules:
        raise AstonishError("--antlr and --start-rule go together, and --function-rule needs both")
    return language


def numbers(text: str | None, option: str) -> list[int]:
    """Whole numbers and ranges, as in "1-3,6"."""
    if text is None:
        return []
    parts = [re.fullmatch(r"\s*(\d{1,4})(?:-(\d{1,4}))?\s*", part) for part in text.split(",")]
    found = [n for part in parts if part for n in range(int(part[1]), int(part[2] or part[1]) + 1)]
    if not (found and all(parts)):
        raise AstonishError(f"{option} takes numbers such as 3, 1-10 or 2,4, not {text!r}")
    return found


def show(output_format: Format, result: Any, lines: Iterable[str]) -> None:
    """Print a result that has `skipped` and `warnings`."""
    warn(result.warnings)
    if output_format is Format.JSON:
        print_json(result)
    else:
        print_lines([*lines, *skipped_lines(result.skipped)])
