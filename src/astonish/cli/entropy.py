from pathlib import Path
from typing import Annotated

import typer

import astonish
from astonish.cli.options import (
    Antlr,
    Column,
    ContextColumn,
    Epochs,
    Format,
    FormatOption,
    FunctionRules,
    GroupColumn,
    Jobs,
    LanguageOption,
    PathsArgument,
    Plot,
    Seed,
    Smoothing,
    StartRule,
    Unknown,
    numbers,
    reading,
    show,
)
from astonish.core.figures import check_plot_name
from astonish.report import measures
from astonish.report.console import showing_progress


def entropy(
    paths: PathsArgument,
    model: Annotated[
        list[str] | None,
        typer.Option(
            help="unigram, ngram (the default), cache, mix, tree, treelstm, treelstm-flat, treelstm-paper "
            "or hf:NAME; may be repeated."
        ),
    ] = None,
    view: Annotated[
        str, typer.Option(help="tokens; or cfg, dfg, pdg or calls, for a node given its neighbours.")
    ] = "tokens",
    order: Annotated[str | None, typer.Option(help="One order or several, as in 1-10.")] = None,
    smoothing: Smoothing = "kn",
    task: Annotated[
        str | None,
        typer.Option(
            metavar="next|masked", help="Predict from the left, or, as a TreeLSTM must, both sides."
        ),
    ] = None,
    tokens: Annotated[str, typer.Option(metavar="all|content", help="Which tokens to average over.")] = "all",
    unknown: Unknown = "spell",
    folds: Annotated[int | None, typer.Option(metavar="K", help="How many folds: 5 by default.")] = None,
    by: Annotated[str, typer.Option(metavar="file|project", help="What a fold keeps whole.")] = "file",
    unit: Annotated[str, typer.Option(metavar="file|function", help="What counts as a document.")] = "file",
    limit: Annotated[
        str | None, typer.Option(help="Use only functions of at most so many tokens, as in 20-35,40,50,60.")
    ] = None,
    epochs: Epochs = None,
    sample: Annotated[
        int | None, typer.Option(min=1, metavar="TOKENS", help="Use only about this much of each language.")
    ] = None,
    train: Annotated[
        list[Path] | None, typer.Option(metavar="PATH", help="Learn from this, in place of folds.")
    ] = None,
    plot: Plot = None,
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
    """Measure cross-entropy on held-out code or text.

    Example: astonish entropy src brown.txt --order 1-10 --plot entropy.png
    """
    check_plot_name(plot)
    if plot and view != "tokens":
        raise astonish.AstonishError("a graph view has no orders to plot")
    chosen = reading(language, antlr, start_rule, function_rule)
    with showing_progress() as progress:
        table = astonish.entropy(
            paths,
            [name for names in model or ["ngram"] for name in names.split(",")],
            view=view,
            orders=numbers(order or ("1-10" if plot and not limit else None), "--order"),
            limits=numbers(limit, "--limit"),
            epochs=epochs,
            sample=sample,
            smoothing=smoothing,
            task=task,
            tokens=tokens,
            unknown=unknown,
            folds=folds,
            by=by,
            unit=unit,
            train=train or (),
            language=chosen,
            seed=seed,
            column=column,
            group=group,
            context=context,
            jobs=jobs,
            progress=progress,
        )
    if plot:
        table.plot(plot)
    lines = measures.entropy_lines if view == "tokens" else measures.graph_entropy_lines
    show(output_format, table, lines(table.results))
