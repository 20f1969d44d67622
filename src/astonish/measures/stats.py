"""The size of a corpus, and of its functions' trees."""

from dataclasses import dataclass

import numpy as np

from astonish.core.arrays import Array
from astonish.core.progress import Progress, silent
from astonish.corpus.arrays import Corpus
from astonish.corpus.blocks import in_functions
from astonish.corpus.loading import Code, Reading, load_corpus
from astonish.corpus.trees import depths
from astonish.corpus.vocabulary import END
from astonish.measures.table import Table


@dataclass(frozen=True)
class Spread:
    min: int
    median: float
    max: int


@dataclass(frozen=True)
class Statistics:
    language: str
    files: int  # or snippets
    parse_errors: int
    lines: int
    tokens: int
    unique_tokens: int
    functions: int  # outermost, without duplicates
    function_vocabulary: int
    tree_size: Spread | None
    tree_depth: Spread | None
    sequence_size: Spread | None


def stats(
    paths: Code,
    *,
    column: str | None = None,
    language: Reading = None,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Table[Statistics]:
    """Count files, tokens, functions and the sizes of trees. One row for each language in the paths."""
    loaded = load_corpus(paths, language, column=column, jobs=jobs, progress=progress)
    return Table(
        [describe(corpus, in_functions(corpus).without_duplicates()) for corpus in loaded.corpora.values()],
        loaded.skipped,
    )


def describe(corpus: Corpus, functions: Corpus) -> Statistics:
    return Statistics(
        language=corpus.language,
        files=len(corpus),
        parse_errors=sum(entry.has_error for entry in corpus.entries),
        lines=sum(entry.lines for entry in corpus.entries),
        tokens=int(np.count_nonzero(corpus.tokens != END)),
        unique_tokens=_distinct(corpus),
        functions=len(functions),
        function_vocabulary=_distinct(functions),
        tree_size=_spread(np.diff(functions.node_starts)),
        tree_depth=_spread(np.maximum.reduceat(depths(functions.up), functions.node_starts[:-1])),
        sequence_size=_spread(np.diff(functions.starts) - 1),
    )


def _distinct(corpus: Corpus) -> int:
    return int(np.count_nonzero(np.bincount(corpus.tokens)[END + 1 :]))


def _spread(values: Array) -> Spread | None:
    return Spread(int(values.min()), float(np.median(values)), int(values.max())) if len(values) else None
