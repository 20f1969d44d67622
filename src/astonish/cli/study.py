from pathlib import Path
from typing import Annotated

import typer

import astonish
from astonish.cli.options import Column, Embeddings, Format, FormatOption, Issues, Jobs, LanguageOption, Seed
from astonish.core.text import printable
from astonish.report.console import print_json, print_lines, showing_progress, warn


def study(
    corpora: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[CORPUS]...", help="Folders of code, tables of code, or treebanks."),
    ] = None,
    repository: Annotated[
        list[Path] | None,
        typer.Option("--repository", "-C", metavar="PATH", help="A clone; may be repeated."),
    ] = None,
    output: Annotated[Path, typer.Option(metavar="DIR", help="Where the results go.")] = Path("study"),
    preset: Annotated[str, typer.Option(metavar="quick|standard|full", help="How much to use.")] = "standard",
    sample: Annotated[
        int | None, typer.Option(min=1, metavar="TOKENS", help="For the models, of each language.")
    ] = None,
    column: Column = None,
    language: LanguageOption = None,
    issues: Issues = None,
    embeddings: Embeddings = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run the cells on this Dask scheduler.")
    ] = None,
    output_format: FormatOption = Format.TEXT,
    jobs: Jobs = None,
    seed: Seed = 0,
) -> None:
    """Repeat the paper's experiments, as tables and figures.

    After a kill, the same command carries on.

    Example: astonish study corpora --repository commons-lang --preset quick
    """
    with showing_progress() as progress:
        done = astonish.run_study(
            corpora or (),
            repository or (),
            output=output,
            preset=preset,
            sample=sample,
            column=column,
            language=language,
            issues=issues or (),
            embeddings=embeddings,
            scheduler=scheduler,
            seed=seed,
            jobs=jobs,
            progress=progress,
        )
    warn(done.warnings)
    if output_format is Format.JSON:
        tables = {s.name: [dict(zip(s.header, row, strict=True)) for row in s.rows] for s in done.sheets}
        print_json({"page": str(done.page), "tables": tables, "warnings": done.warnings})
    else:
        from astonish.report.sheets import sheet_lines

        print_lines(
            [
                *sheet_lines(done.sheets),
                f"Wrote {printable(str(done.page))}, with a CSV file and an image for each.",
            ]
        )
