from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

import astonish
from astonish.cli.options import (
    Antlr,
    Column,
    ContextColumn,
    Format,
    FormatOption,
    FunctionRules,
    GroupColumn,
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
from astonish.core.frames import json_rows, public_fields
from astonish.core.text import printable
from astonish.report import measures
from astonish.report.console import print_json, showing_progress, warn


def score(
    paths: PathsArgument,
    model: ModelFile = None,
    unknown: Unknown = "spell",
    output: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Write each row's or file's bits, as .csv, .tsv, .jsonl or .parquet."
        ),
    ] = None,
    token_output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write each token's bits.")
    ] = None,
    top: Annotated[
        int | None,
        typer.Option(min=0, help="Lines and functions to list: 20 of files by default; 0 for all."),
    ] = None,
    sort: Annotated[
        str, typer.Option(metavar="z|bits", help="Surprise for the kind of line, or in all.")
    ] = "z",
    project: Project = None,
    column: Column = None,
    group: GroupColumn = None,
    context: ContextColumn = None,
    language: LanguageOption = None,
    antlr: Antlr = None,
    start_rule: StartRule = None,
    function_rule: FunctionRules = None,
    output_format: FormatOption = Format.TEXT,
    jobs: Jobs = None,
    seed: Seed = 0,
) -> None:
    """Score each row of a table, or find the most surprising lines and functions of files.

    With no model, each file is scored by the rest of its project, and each row by the rest of its table.

    Example: astonish score src/parser.py

    Example: astonish score functions.csv --output scores.csv
    """
    from astonish.measures.scores import check_destination

    outputs = {part: file for part, file in (("rows", output), ("tokens", token_output)) if file}
    if len({file.resolve() for file in outputs.values()}) < len(outputs):
        raise astonish.AstonishError("--output and --token-output need a file each")
    for part, file in outputs.items():
        check_destination(file, part)
    chosen = reading(language, antlr, start_rule, function_rule)
    with showing_progress() as progress:
        scores = astonish.score(
            paths,
            model,
            unknown=unknown,
            top=20 if top is None else top,
            sort=sort,
            language=chosen,
            project=project or (),
            seed=seed,
            column=column,
            group=group,
            context=context,
            jobs=jobs,
            progress=progress,
        )
    for part, file in outputs.items():
        scores.write(file, part)
    lists_rows = scores.given is not None and output is None
    if output_format is Format.JSON and lists_rows:
        warn(scores.warnings)
        print_json(public_fields(scores) | {"rows": list(json_rows(scores.to_arrow()))})
        return
    lines = measures.score_lines(scores, lists_rows, lists_lines=scores.given is None or top is not None)
    show(output_format, scores, chain(lines, (f"Wrote {printable(str(file))}." for file in outputs.values())))
