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
    Plot,
    Seed,
    StartRule,
    reading,
    show,
)
from astonish.core.figures import check_plot_name
from astonish.report import measures
from astonish.report.console import showing_progress


def zipf(
    paths: PathsArgument,
    view: Annotated[
        str | None,
        typer.Option(
            help="labels (the default), tokens, ngrams, paths, pruned, dropped, cfg, dfg, pdg or calls."
        ),
    ] = None,
    order: Annotated[int, typer.Option(help="The length of an n-gram, or the size of a subgraph.")] = 3,
    plot: Plot = None,
    column: Column = None,
    language: LanguageOption = None,
    antlr: Antlr = None,
    start_rule: StartRule = None,
    function_rule: FunctionRules = None,
    output_format: FormatOption = Format.TEXT,
    jobs: Jobs = None,
    seed: Seed = 0,
) -> None:
    """Fit Zipf's law to a corpus's syntax.

    Example: astonish zipf src --plot zipf.png
    """
    check_plot_name(plot)
    chosen = reading(language, antlr, start_rule, function_rule)
    with showing_progress() as progress:
        table = astonish.zipf(
            paths, view=view, order=order, language=chosen, column=column, jobs=jobs, progress=progress
        )
    if plot:
        table.plot(plot)
    show(output_format, table, measures.zipf_lines(table.results))
