from pathlib import Path
from typing import Annotated

import typer

import astonish
from astonish.cli.options import (
    Format,
    FormatOption,
    Jobs,
    LanguageOption,
    PathsArgument,
    Seed,
    Smoothing,
)
from astonish.core.text import printable
from astonish.report import measures
from astonish.report.console import print_json, print_lines, showing_progress, warn


def train(
    paths: PathsArgument,
    output: Annotated[
        Path, typer.Option(metavar="FILE", help="The model file; .arpa or .arpa.gz gives ARPA.")
    ],
    model: Annotated[str, typer.Option(help="unigram, ngram, cache, mix or tree.")] = "ngram",
    order: Annotated[
        int | None, typer.Option(help="From 1 to 10: 5 for ngram by default, and otherwise 6.")
    ] = None,
    smoothing: Smoothing = "kn",
    language: LanguageOption = None,
    output_format: FormatOption = Format.TEXT,
    jobs: Jobs = None,
    seed: Seed = 0,
) -> None:
    """Fit a language model and save it.

    Example: astonish train src --model ngram --order 5 --output src.model
    """
    from astonish.models.catalogue import check_output
    from astonish.models.protocol import Spec

    check_output(Spec.of(model, order, smoothing), output)
    with showing_progress() as progress:
        loaded = astonish.load_corpus(paths, language, jobs=jobs, progress=progress)
        corpus, warnings = loaded.only()
        fitted = astonish.train(corpus, model, order=order, smoothing=smoothing, seed=seed, progress=progress)
    astonish.save_model(fitted, output)
    warn(warnings)
    tokens = int(corpus.counted().sum())
    if output_format is Format.JSON:
        facts = {"model": model, "order": fitted.spec.order, "language": corpus.language, "tokens": tokens}
        print_json({"output": str(output), **facts, "skipped": loaded.skipped})
    else:
        what = f"{model} of order {fitted.spec.order}, from {tokens:,} tokens of {corpus.language}"
        done = f"Wrote {printable(str(output))}: {what}."
        print_lines([done, *measures.skipped_lines(loaded.skipped)])
