from pathlib import Path
from typing import Annotated

import typer

import astonish
from astonish.cli.options import (
    Antlr,
    Column,
    Epochs,
    Format,
    FormatOption,
    FunctionRules,
    Jobs,
    LanguageOption,
    PathsArgument,
    Seed,
    Smoothing,
    StartRule,
    reading,
)
from astonish.core.extras import require
from astonish.core.text import printable
from astonish.report import measures
from astonish.report.console import print_json, print_lines, showing_progress, warn


def train(
    paths: PathsArgument,
    output: Annotated[
        Path, typer.Option(metavar="FILE", help="The model file; .arpa or .arpa.gz gives ARPA.")
    ],
    model: Annotated[
        str, typer.Option(help="unigram, ngram, cache, mix, tree, treelstm, treelstm-flat or treelstm-paper.")
    ] = "ngram",
    order: Annotated[
        int | None, typer.Option(help="From 1 to 10: 5 for ngram by default, and otherwise 6.")
    ] = None,
    smoothing: Smoothing = "kn",
    epochs: Epochs = None,
    limit: Annotated[
        int | None, typer.Option(min=1, help="Learn only from functions of at most so many tokens.")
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
    """Fit a language model and save it.

    Example: astonish train src --model ngram --order 5 --output src.model
    """
    from astonish.models.catalogue import check_output, fit, learned_from
    from astonish.models.protocol import Spec

    spec = Spec.of(model, order, smoothing, None, seed, epochs, limit)
    check_output(spec, output)
    if spec.is_neural:
        require("neural")
    chosen = reading(language, antlr, start_rule, function_rule)
    with showing_progress() as progress:
        loaded = astonish.load_corpus(paths, chosen, column=column, jobs=jobs, progress=progress)
        corpus, warnings = loaded.only()
        corpus = learned_from(spec, corpus)
        fitted = fit(spec, corpus, progress)
    astonish.save_model(fitted, output)
    warn(warnings)
    tokens, order = int(corpus.counted().sum()), None if spec.is_neural else spec.order
    if output_format is Format.JSON:
        facts = {"model": model, "order": order, "language": corpus.language, "tokens": tokens}
        print_json({"output": str(output), **facts, "skipped": loaded.skipped})
    else:
        what = f"{model}{f' of order {order}' if order else ''}, from {tokens:,} tokens of {corpus.language}"
        done = f"Wrote {printable(str(output))}: {what}."
        print_lines([done, *measures.skipped_lines(loaded.skipped)])
