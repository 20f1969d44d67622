"""Frequency against rank, for labels, tokens, root paths and tree fragments."""

from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np

from astonish.core.arrays import Array, compiled
from astonish.core.errors import AstonishError, check_choice
from astonish.core.progress import Progress, silent
from astonish.corpus.arrays import Corpus
from astonish.corpus.loading import Code, Reading, load_corpus
from astonish.corpus.treebanks import TREEBANKS
from astonish.corpus.trees import common_ancestors, depths, is_leaf, node_of_token
from astonish.corpus.vocabulary import END
from astonish.graphs.network import VIEWS as GRAPH_VIEWS
from astonish.graphs.network import Network
from astonish.graphs.views import network_of, with_graphs
from astonish.measures.plots import plot_zipf
from astonish.measures.subgraphs import SIZES, count_subgraphs
from astonish.measures.table import Table
from astonish.measures.windows import hash_runs, window_starts
from astonish.models.counts import combine
from astonish.models.protocol import Spec
from astonish.syntax.antlr import AntlrParser
from astonish.syntax.languages import LANGUAGES

VIEWS = ("labels", "tokens", "ngrams", "paths", "pruned", "dropped", *GRAPH_VIEWS)


@dataclass(frozen=True)
class ZipfFit:
    language: str
    view: str
    items: int
    types: int
    singletons: int
    slope: float | None  # None with fewer than two types that repeat
    intercept: float | None  # both in base 10
    r2: float | None
    repeated: float | None  # the share of items whose type occurs again
    frequencies: Array = field(repr=False, compare=False)  # by rank
    size: int | None = None  # with a graph view: the nodes in a subgraph, or the tokens in an n-gram
    beside: tuple["ZipfFit", ...] = ()  # with a graph view: subgraphs and n-grams of each size

    @property
    def title(self) -> str:
        return f"{self.view} of {self.size}" if self.size else self.view


def zipf(
    paths: Code,
    *,
    view: str | None = None,
    order: int = 3,
    column: str | None = None,
    language: Reading = None,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Table[ZipfFit]:
    """Fit Zipf's law to each language.

    Least squares on log rank and log frequency, singletons left out.

    By default the view is the labels of inner nodes, or tokens where there is no tree. `order` is the length
    of the n-grams for `ngrams`, `pruned` and `dropped`, and the size of the subgraphs for a graph view.
    """
    check_choice("the view", view or "labels", VIEWS)
    Spec.of("ngram", order)
    loaded = load_corpus(paths, language, column=column, jobs=jobs, progress=progress)
    if view in GRAPH_VIEWS:
        check_choice("the order of a graph view", str(order), tuple(map(str, SIZES)))
        corpora, warnings = with_graphs(loaded.corpora)
        skipped, rows = Counter(loaded.skipped), list[ZipfFit]()
        for corpus in corpora.values():
            progress(f"Counting {corpus.language} subgraphs", len(rows), len(corpora))
            network, passed_over = network_of(corpus, view, jobs)
            row, left_out = _subgraph_fits(corpus, network, view, order)
            skipped += passed_over + Counter({"edges at hubs, in subgraphs of three or four": left_out})
            rows.append(row)
        return Table(rows, dict(skipped), warnings, plot_zipf)
    fits, treeless = [], []
    for name, corpus in loaded.corpora.items():
        has_trees = name in (*LANGUAGES, *TREEBANKS) or isinstance(language, AntlrParser)
        chosen = view or ("labels" if has_trees else "tokens")
        if has_trees or chosen in ("tokens", "ngrams"):
            fits.append(zipf_of(corpus, chosen, order))
        else:
            treeless.append(f"The view {chosen} needs syntax trees, and {name} has none.")
    if not fits:
        raise AstonishError(treeless[0])
    return Table(fits, loaded.skipped, treeless, plot_zipf)


def zipf_of(corpus: Corpus, view: str = "labels", order: int = 3) -> ZipfFit:
    return fit_zipf(corpus.language, view, np.unique(_items(corpus, view, order), return_counts=True)[1])


def _subgraph_fits(corpus: Corpus, network: Network, view: str, order: int) -> tuple[ZipfFit, int]:
    counts, left_out = count_subgraphs(network)
    fits = [replace(fit_zipf(corpus.language, view, counts[size]), size=size) for size in SIZES]
    fits += [replace(zipf_of(corpus, "ngrams", size), size=size) for size in SIZES]
    return replace(fits[SIZES.index(order)], beside=tuple(fits)), left_out


def fit_zipf(language: str, view: str, counts: Array) -> ZipfFit:
    frequencies = np.sort(counts)[::-1]
    y = np.log10(frequencies[frequencies > 1])
    x = np.log10(np.arange(1, len(y) + 1))
    slope = intercept = r2 = None
    if len(y) > 1:
        slope, intercept = map(float, np.polyfit(x, y, 1))
        r2 = float(np.corrcoef(x, y)[0, 1] ** 2) if y[0] > y[-1] else None
    return ZipfFit(
        language=language,
        view=view,
        items=int(counts.sum()),
        types=len(counts),
        singletons=len(counts) - len(y),
        slope=slope,
        intercept=intercept,
        r2=r2,
        repeated=1 - (len(counts) - len(y)) / int(counts.sum()) if len(counts) else None,
        frequencies=frequencies,
    )


def _items(corpus: Corpus, view: str, order: int) -> Array:
    """A number for each occurrence, the same for the same item."""
    if view == "tokens":
        tokens: Array = corpus.tokens[corpus.tokens != END]
        return tokens
    if view in ("labels", "paths"):
        leaves = is_leaf(corpus)
        found: Array = (
            corpus.label[~leaves] if view == "labels" else _path_hashes(corpus.label, corpus.up)[leaves]
        )
        return found
    starts = window_starts(corpus, order)
    words = corpus.vocabulary.hashes[corpus.tokens]
    if view == "ngrams":
        return hash_runs(words, starts, order)
    nodes, leaves = node_of_token(corpus), is_leaf(corpus)
    first, last = nodes[starts], nodes[starts + order - 1]
    roots = common_ancestors(corpus.up, first, last)
    if view == "dropped":
        after = np.minimum(last + 1, len(corpus.up) - 1)
        ends_there = (after == last) | (corpus.up[after] == 0) | (after - corpus.up[after] < roots)
        whole = (corpus.first_token[roots] == corpus.first_token[first]) & ends_there
        first, last, roots = first[whole], last[whole], roots[whole]
    values = corpus.label.astype(np.uint64)
    values[leaves] = words[corpus.tokens != END]
    return _fragment_hashes(values, corpus.up, depths(corpus.up), roots, first, last)


@compiled
def _path_hashes(label: Array, up: Array) -> Array:
    """Hash each node's path. Of the labels above each node, from the root down."""
    hashes = np.zeros(len(label), np.uint64)
    for node in range(len(label)):
        if up[node]:
            hashes[node] = combine(hashes[node - up[node]], np.uint64(label[node - up[node]]))
    return hashes


@compiled
def _fragment_hashes(
    values: Array, up: Array, depth: Array, roots: Array, first: Array, last: Array
) -> Array:
    """Hash each fragment of a tree.

    A fragment is the path from its root to its first leaf, and all nodes from there to its last.
    """
    hashes = np.ones(len(roots), np.uint64)
    for gram in range(len(roots)):
        node = last[gram]
        while node >= roots[gram]:
            hashes[gram] = combine(
                combine(hashes[gram], values[node]), np.uint64(depth[node] - depth[roots[gram]])
            )
            node -= 1 if node > first[gram] else max(up[node], 1)
    return hashes
