"""Cross-entropy on held-out code: over folds, or from one project to another."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from astonish.core.arrays import Array
from astonish.core.errors import AstonishError, check_choice
from astonish.core.extras import require
from astonish.core.jobs import run_all
from astonish.core.progress import Progress, silent
from astonish.core.text import finite
from astonish.corpus.arrays import TEXT, Corpus
from astonish.corpus.blocks import in_blocks, in_functions, with_files_to_fold
from astonish.corpus.folds import Folds, Neighbours, Split
from astonish.corpus.loading import Code, Reading, is_given, load_corpus
from astonish.corpus.rows import guessed_group_warnings
from astonish.corpus.sampling import sampled
from astonish.graphs.network import VIEWS
from astonish.graphs.views import network_of, with_graphs
from astonish.measures.families import in_families, without_relatives
from astonish.measures.graph_entropy import GraphEntropy, graph_entropy
from astonish.measures.independence import bits_of_rows
from astonish.measures.plots import plot_entropy
from astonish.measures.table import Table
from astonish.models.catalogue import fit, pretrained
from astonish.models.protocol import NEURAL_MODELS, PAPER_MODEL, Spec

_WORTH_WORKERS = 100_000  # tokens, for a count model
_MASKS = {
    **dict.fromkeys(["tree", "treelstm"], "the token and its single-child ancestors"),
    PAPER_MODEL: "the token and the structure under its first branching ancestor",
}


@dataclass(frozen=True)
class Entropy:
    language: str
    model: str
    order: int | None
    limit: int | None  # the most tokens in a function
    task: str
    mask: str | None
    bits_per_token: float | None  # None when a token had probability 0
    tokens: int
    counted: str  # "all" or "content"
    unknown: str  # "spell" or "single"
    folds: list[float | None]  # bits a token in each
    std: float | None  # over the folds
    structure_bits_per_token: float  # the part that pays for the tree


class View(NamedTuple):
    """One way to average a model's bits."""

    tokens: str = "all"
    unknown: str = "spell"


class _Task(NamedTuple):
    spec: Spec
    split: Split
    views: Sequence[View]


def entropy(
    paths: Code,
    models: str | Sequence[str] = "ngram",
    *,
    view: str = "tokens",
    orders: Sequence[int] = (),
    smoothing: str = "kn",
    task: str | None = None,
    tokens: str = "all",
    unknown: str = "spell",
    folds: int | None = None,
    by: str = "file",
    unit: str = "file",
    limits: Sequence[int] = (),
    epochs: int | None = None,
    sample: int | None = None,
    train: Code = (),
    column: str | None = None,
    group: str | None = None,
    context: str | None = None,
    language: Reading = None,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Table[Any]:
    """Measure cross-entropy on held-out code.

    One row for each language, model, order and length limit.

    Folds keep each file, or with `by="project"` each project, whole. In a table they keep near-copies
    together, and the rows that share a value in the column `group`. With `train` there are no folds: the
    model learns from those paths and is tested on `paths`. Duplicates are removed first. The task is the next
    token, unless a model is neural. `limits` implies `unit="function"`.

    A row is an `Entropy`. With a graph view it is a `GraphEntropy`, of a node given its neighbours.
    """
    check_choice("tokens", tokens, ("all", "content"))
    check_choice("unknown", unknown, ("spell", "single"))
    check_choice("by", by, ("file", "project"))
    check_choice("the unit", unit, ("file", "function"))
    if folds is not None and (folds < 2 or is_given(train)):
        raise AstonishError("folds must be at least 2, and cannot go with a training corpus")
    names = [models] if isinstance(models, str) else models
    check_choice("the view", view, ("tokens", *VIEWS))
    if view in VIEWS and ({*names} != {"ngram"} or orders or limits or task == "next" or tokens != "all"):
        raise AstonishError(
            "a graph view has one model, of a node given its neighbours; leave out the model, order, "
            "limit, task and tokens"
        )
    task = task or ("masked" if {*names} & {*NEURAL_MODELS} else "next")
    specs = [
        *dict.fromkeys(
            Spec.of(name, order, smoothing, task, seed, epochs, limit)
            for name, order, limit in product(names, orders or (None,), limits or (None,))
        )
    ]
    if any(spec.is_neural or spec.is_pretrained for spec in specs):
        require("neural")
    load = partial(load_corpus, language=language, column=column, jobs=jobs, progress=progress)
    loaded, training = (
        load(paths, group=group, context=context),
        load(train).corpora if is_given(train) else None,
    )
    unit, random = "function" if limits else unit, np.random.default_rng
    corpora, warnings = with_graphs(loaded.corpora) if view in VIEWS else (loaded.corpora, [])
    results, problems, skipped = list[Entropy | GraphEntropy](), [], Counter(loaded.skipped)
    for name, corpus in corpora.items():
        try:
            if corpus.entries[-1].row and by == "file" and training is None:
                warnings += [] if group else guessed_group_warnings(corpus)
                corpus, doubts = in_families(corpus)
                warnings += doubts
            corpus = sampled(_in_units(corpus, unit), sample, random(seed))
            if training is None:
                design = Folds.of(corpus, folds, by, seed)
            elif name in training:
                learned = _in_units(training[name], unit)
                if corpus.entries[-1].row:
                    unrelated = without_relatives(learned, corpus)
                    skipped += Counter(
                        {"in the training code, as near-copies of tested rows": len(learned) - len(unrelated)}
                    )
                    learned = unrelated
                design = Folds.across(sampled(learned, sample, random(seed)), corpus)
            else:
                raise AstonishError("the training corpus has none")
            if view in VIEWS:
                network, passed_over = network_of(design.corpus, view, jobs)
                skipped += passed_over
                results.append(graph_entropy(design, view, network, unknown, seed))
                continue
            rows = measure(design, specs, task, [View(tokens, unknown)], jobs, progress)
            results += rows
            if lacking := sorted({*limits} - {row.limit for row in rows}):
                raise AstonishError(f"too few files have functions within the length limit {lacking[-1]}")
        except AstonishError as error:
            problems.append(f"{name}: {error}")
    if not results:
        raise AstonishError(problems[0])
    return Table(results, dict(skipped), warnings + problems, None if view in VIEWS else plot_entropy)


def measure(
    folds: Folds,
    specs: Sequence[Spec],
    task: str,
    views: Sequence[View],
    jobs: int | None = 1,
    progress: Progress = silent,
) -> list[Entropy]:
    """A row for each model and view, unless its length limit leaves nothing to test."""
    corpus = folds.corpus
    planned = [(spec, fold) for spec in specs for fold in folds.usable(spec.limit)]
    tasks = (_Task(spec, folds.split(fold, spec.limit), views) for spec, fold in planned)
    work = len(corpus.tokens) * max(
        1000 if spec.is_pretrained else 20 if spec.is_neural else int(not spec.is_ngram) for spec in specs
    )
    measured: dict[Spec, list[Array]] = {}
    for done, result in enumerate(run_all(_measure, tasks, jobs if work > _WORTH_WORKERS else 1)):
        spec = planned[done][0]
        measured.setdefault(spec, []).append(result)
        progress(f"{corpus.language}, {spec.name}", done + 1, len(planned))
    return [
        _summarise(corpus.language, spec, task, view, np.array(results)[:, index])
        for spec, results in measured.items()
        for index, view in enumerate(views)
    ]


def _in_units(corpus: Corpus, unit: str) -> Corpus:
    if corpus.language == TEXT:
        return corpus if corpus.entries[0].row else in_blocks(corpus, distinct=True)
    return with_files_to_fold(in_functions(corpus).without_duplicates() if unit == "function" else corpus)


def _measure(task: _Task) -> Array:
    """For each view: the counted tokens' bits, the bits for the structure, and the number of those tokens."""
    train, test, neighbours = task.split
    with threadpool_limits(1):  # the folds are what runs in parallel
        model = pretrained(task.spec) if task.spec.is_pretrained else fit(task.spec, train)
        score = partial(model.bits, test, test if neighbours is Neighbours.TESTED else train)
        if neighbours is Neighbours.CONTEXT:
            score = partial(bits_of_rows, model, test, None)
        priced = {way: score(way == "spell", None) for way in {view.unknown for view in task.views}}
    rows = []
    for view in task.views:
        bits, chosen = priced[view.unknown], test.counted(view.tokens == "content")
        structure = 0.0 if bits.structure is None else bits.structure.sum()
        rows.append((bits.tokens.sum(where=chosen, dtype=float), structure, chosen.sum()))
    return np.array(rows)


def _summarise(language: str, spec: Spec, task: str, view: View, measured: Array) -> Entropy:
    bits, structure, tokens = measured.T
    if not tokens.any():
        raise AstonishError("there are no content tokens")
    each = (bits + structure)[tokens > 0] / tokens[tokens > 0]
    return Entropy(
        language=language,
        model=spec.name,
        order=None if spec.is_neural or spec.is_pretrained else spec.order,
        limit=spec.limit,
        task=task,
        mask=_MASKS.get(spec.name, "the token") if task == "masked" else None,
        bits_per_token=finite((bits + structure).sum() / tokens.sum()),
        tokens=int(tokens.sum()),
        counted=view.tokens,
        unknown="spell" if spec.is_pretrained else view.unknown,
        folds=list(map(finite, each)),
        std=finite(each.std(ddof=1)) if len(each) > 1 and np.isfinite(each).all() else None,
        structure_bits_per_token=round(float(structure.sum() / tokens.sum()), 6),
    )
