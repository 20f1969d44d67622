from pathlib import Path
from typing import Annotated

import typer

import astonish
from astonish.cli.options import (
    Antlr,
    Column,
    Format,
    FormatOption,
    FunctionRules,
    Jobs,
    LanguageOption,
    PathsArgument,
    Seed,
    StartRule,
    reading,
)
from astonish.core.text import counted, printable
from astonish.report import measures
from astonish.report.console import print_json, print_lines, showing_progress, warn


def embed(
    paths: PathsArgument,
    model: Annotated[Path, typer.Option(metavar="FILE", help="A trained treelstm or treelstm-paper.")],
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the vectors here, as .parquet or .csv.")
    ] = None,
    column: Column = None,
    language: LanguageOption = None,
    antlr: Antlr = None,
    start_rule: StartRule = None,
    function_rule: FunctionRules = None,
    output_format: FormatOption = Format.TEXT,
    jobs: Jobs = None,
    seed: Seed = 0,
) -> None:
    """Give each function a vector, from a trained TreeLSTM.

    Example: astonish embed src --model src.model --output functions.parquet
    """
    from astonish.measures.embedding import check_destination

    if output:
        check_destination(output)
    chosen = reading(language, antlr, start_rule, function_rule)
    with showing_progress() as progress:
        found = astonish.embed(paths, model, language=chosen, column=column, jobs=jobs, progress=progress)
    warn(found.warnings)
    if output:
        found.write(output)
    if output_format is Format.JSON:
        rows = [
            vars(function) | ({} if output else {"embedding": vector.astype(float).round(6).tolist()})
            for function, vector in zip(found.functions, found.vectors, strict=True)
        ]
        print_json(
            {"model": found.model, "functions": rows, "skipped": found.skipped, "warnings": found.warnings}
        )
    elif output:
        what = f"{counted(len(found.functions), 'function')}, {found.vectors.shape[1]} numbers each"
        print_lines([f"Wrote {printable(str(output))}: {what}.", *measures.skipped_lines(found.skipped)])
    else:
        print_lines(measures.embedding_lines(found))
