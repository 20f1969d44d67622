"""Tables 1 and 2 and Figures 1 and 3, from the results for corpora."""

from collections.abc import Sequence
from dataclasses import astuple
from functools import partial
from typing import Any

from astonish.measures.entropy import Entropy
from astonish.measures.plots import plot_zipf
from astonish.measures.stats import Statistics
from astonish.measures.zipf import ZipfFit
from astonish.models.protocol import PAPER_MODEL
from astonish.report.plots import plot_limits
from astonish.report.sheets import Row, Sheet
from astonish.study import legends, published, verdicts
from astonish.study.corpora import VIEWS


def table_1(statistics: Sequence[Statistics]) -> Sheet:
    rows: list[Row] = []
    for row in statistics:
        spreads = (astuple(s) for s in (row.tree_size, row.tree_depth, row.sequence_size) if s)
        rows.append(
            (row.language, "ours", row.functions, row.function_vocabulary, *(n for s in spreads for n in s))
        )
        if row.language in published.TABLE_1:
            rows.append((row.language, "paper", *published.TABLE_1[row.language]))
    spread = [f"{what} {which}" for what in ("size", "depth", "tokens") for which in ("min", "median", "max")]
    return Sheet(
        name="table1",
        title="Table 1. The corpora",
        note="This shows how many functions were read, and how large their syntax trees are. The paper "
        "parsed CodeSearchNet with ANTLR, whose trees have long chains of single children, and dropped PHP. "
        "Ours "
        "are tree-sitter's. Published rows are there for the five languages that the paper studied.",
        header=["language", "source", "functions", "vocabulary", *spread],
        rows=[[f"{cell:g}" if isinstance(cell, float) else cell for cell in row] for row in rows],
        legend=legends.TABLE_1,
        verdict=verdicts.on_corpora(statistics),
    )


def figure_1(fits: Sequence[ZipfFit]) -> Sheet:
    return Sheet(
        name="figure1",
        title="Figure 1. Node labels by rank",
        note="This shows whether a few kinds of tree node make up most code, as a few words make up most "
        "text. Zipf's law gives a straight line. The fit is least squares on "
        "both logarithms, without the labels that occur once.",
        header=["language", "labels", "slope", "r2", "paper's r2"],
        rows=[
            (
                fit.language,
                fit.types,
                fit.slope,
                fit.r2,
                f"> {published.LEAST_ZIPF_R2}" if fit.language in published.TABLE_1 else "",
            )
            for fit in fits
        ],
        plot=partial(plot_zipf, fits),
        data_header=["language", "rank", "frequency"],
        data=[
            (fit.language, rank, count)
            for fit in fits
            for rank, count in enumerate(fit.frequencies.tolist(), 1)
        ],
        legend=legends.FIGURE_1,
        verdict=verdicts.on_zipf(fits),
    )


def table_2(results: Sequence[Entropy]) -> Sheet:
    rows: list[Row] = []
    for start in range(0, len(results), len(VIEWS)):
        views = results[start : start + len(VIEWS)]
        first, theirs = views[0], published.TABLE_2.get(views[0].language, (None, None))
        paper = {"ngram": theirs[0], PAPER_MODEL: theirs[1], "treelstm": theirs[1]}.get(first.model)
        rows.append(
            (
                first.language,
                first.model,
                *(view.bits_per_token for view in views),
                paper,
                first.tokens,
                first.mask,
            )
        )
    return Sheet(
        name="table2",
        title="Table 2. Bits for a masked token",
        note="This shows how well each model guesses one hidden token from the code on both sides of it. "
        "Every model has the same held-out functions. A token "
        "never seen pays for its spelling, except in the unspelled column and for treelstm-paper, whose "
        "vocabulary comes from all folds. A parent's kind often gives away a keyword, so compare tree "
        "models with the others on content tokens. The paper's "
        "n-gram figure is for the next token, on another corpus.",
        header=[
            "language",
            "model",
            "all tokens",
            "content tokens",
            "content, unspelled",
            "paper",
            "tokens",
            "mask hides",
        ],
        rows=rows,
        legend=legends.TABLE_2,
        verdict=verdicts.on_models(results[2 :: len(VIEWS)]),
    )


def views(results: Sequence[dict[str, Any]]) -> Sheet:
    bits = ("unigram_bits_per_token", "bits_per_token", "shuffled_bits_per_token")
    return Sheet(
        name="graphs",
        title="Tokens, trees and graphs",
        note="This shows whether code is as predictable in its trees and graphs as in its tokens. "
        "One estimator predicts a node's label from its neighbours' in held-out functions. Labels are "
        "tokens, the kinds of named tree nodes, the kinds of statements, and for calls the names of "
        "functions, so compare each row with its own control, which has the same shapes with shuffled "
        "labels.",
        header=[
            "language",
            "view",
            "nodes",
            "bits alone",
            "given neighbours",
            "shuffled",
            "slope",
            "repeated",
            "repeated, shuffled",
        ],
        rows=[
            (row["language"], row["view"], row["tokens"], *map(row.get, bits), row["slope"], *row["repeated"])
            for row in results
        ],
        legend=legends.GRAPHS,
        verdict=verdicts.on_views(results),
    )


def figure_3(results: Sequence[Entropy]) -> Sheet:
    pairs = list(zip(results[::2], results[1::2], strict=True))
    steady = {language: bits for language, (_, bits) in published.TABLE_2.items()}
    rows: list[Row] = [
        (
            row.language,
            row.limit,
            row.bits_per_token,
            row.std,
            unigram.bits_per_token,
            steady.get(row.language),
            row.tokens,
        )
        for row, unigram in pairs
    ]
    header = ["language", "limit", PAPER_MODEL, "std", "unigram", "paper's steady state", "tokens"]
    return Sheet(
        name="figure3",
        title="Figure 3. Self cross-entropy by length limit",
        note="This shows whether longer functions are harder to predict. "
        "It uses the paper's model and settings, over five folds, on the functions within each "
        "limit. The bars are "
        "one standard deviation over the folds. The unigram pays for an unseen token as one unknown word. "
        "The table gives the largest limit.",
        header=header,
        rows=list({row[0]: row for row in rows}.values()),
        plot=partial(plot_limits, pairs, steady),
        data_header=header,
        data=rows,
        legend=legends.FIGURE_3,
        verdict=verdicts.on_limits(results),
    )
