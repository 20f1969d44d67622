"""Options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer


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
Model = Annotated[str, typer.Option(help="The risk model: default, kamei or lines-added.")]


def repository(context: typer.Context, folder: Path | None) -> Path:
    """-C may come before the command, as with git, or after it."""
    return Path(context.obj or ".") / (folder or ".")
