"""What `risk` and `check` share: their formats and their gate."""

import io
from collections.abc import Sequence
from contextlib import redirect_stdout
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from astonish.cli.status import GateTripped
from astonish.core.errors import AstonishError, check_choice
from astonish.core.findings import Inspection
from astonish.core.frames import public_fields
from astonish.report.console import print_json, print_lines, warn


class FindingsFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    BRIEF = "brief"
    SARIF = "sarif"
    GITHUB = "github"
    GITLAB = "gitlab"
    MARKDOWN = "markdown"


FindingsFormatOption = Annotated[FindingsFormat, typer.Option("--format", help="How to print the result.")]
Write = Annotated[
    list[str] | None,
    typer.Option(metavar="FORMAT=FILE", help="Also write the result to a file. May be given several times."),
]
FailOn = Annotated[
    list[str] | None,
    typer.Option(metavar="RULE,...|any", help="Exit with status 1 if one of these rules has a finding."),
]
Outputs = Sequence[tuple[FindingsFormat, Path]]


def outputs_of(write: list[str] | None) -> Outputs:
    """The files that --write asks for. They are checked now, so that no review is made in vain."""
    found = []
    for name, _, path in (text.partition("=") for text in write or ()):
        if not path:
            raise AstonishError(f"--write takes FORMAT=FILE, as in sarif=astonish.sarif, not {name!r}")
        check_choice("the format of --write", name, tuple(FindingsFormat))
        if Path(path).is_dir():
            raise AstonishError(f"cannot write {path}: it is a folder")
        found.append((FindingsFormat(name), Path(path)))
    if len({path.resolve() for _, path in found}) < len(found):
        raise AstonishError("--write names one file twice")
    return found


def show_and_gate(
    result: Inspection, output_format: FindingsFormat, outputs: Outputs = (), is_short: bool = True
) -> None:
    """Print and write the result, and exit with 1 if it trips a gate. `is_short` trims the reading order."""
    warn(result.warnings)
    for file_format, path in outputs:
        with redirect_stdout(io.StringIO()) as text:
            _print(result, file_format, is_short)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text.getvalue(), encoding="utf-8", errors="backslashreplace", newline="")
    _print(result, output_format, is_short)
    if result.tripped:
        warn(result.tripped_by, "gate")
        raise GateTripped


def _print(result: Inspection, output_format: FindingsFormat, is_short: bool) -> None:
    if output_format is FindingsFormat.JSON:
        fields = {name: value for name, value in public_fields(result).items() if value is not None}
        print_json({**fields, "tripped": result.tripped, "tripped_by": result.tripped_by})
        return
    from astonish.report.findings import annotations, brief, code_quality, markdown, sarif, terminal, wording

    match output_format:
        case FindingsFormat.SARIF:
            print_json(sarif.sarif(result))
        case FindingsFormat.GITLAB:
            print_json(code_quality.code_quality(result))
            warn(wording.dismissals(result) + wording.partly_parsed(result))
        case FindingsFormat.GITHUB:
            print_lines(annotations.annotation_lines(result), are_commands=True)
        case FindingsFormat.MARKDOWN:
            print_lines(markdown.markdown_lines(result))
        case FindingsFormat.BRIEF:
            print_lines(brief.brief_lines(result))
        case FindingsFormat.TEXT:
            print_lines(terminal.terminal_lines(result, is_short))
