"""Cross-entropy on held-out code: over folds, or from one project to another."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from astonish.core.arrays import Array
from astonish.core.errors import AstonishError
from astonish.core.jobs import run_all
from astonish.core.progress import Progress, silent
from astonish.core.text import counted, finite
from astonish.core.types import Paths
from astonish.corpus.arrays import TEXT, Corpus
from astonish.corpus.blocks import in_blocks, in_functions
from astonish.corpus.loading import Table, load_corpus
from astonish.models.catalogue import fit
from astonish.models.protocol import Spec, check_choice

DEFAULT_FOLDS = 5
_WORTH_WORKERS = 100_000  # tokens


@dataclass(frozen=True)
class Entropy:
    language: str
    model: str
    order: int
    task: str
    mask: str | None
    bits_per_token: float | None  # None when a token had probability 0
    tokens: int
    folds: list[float | None]  # bits a token in each
    std: float | None  # over the folds
    structure_bits_per_token: float  # the part that pays for the tree


class _Split(NamedTuple):
    train: Corpus
    test: Corpus
    is_foreign: bool  # the test files are a project of their own


class _Task(NamedTuple):
    spec: Spec
    split: _Split
    content_only: bool
    spell: bool


def entropy(
    paths: Paths,
    models: str | Sequence[str] = "ngram",
    *,
    orders: Sequence[int] = (),
    smoothing: str = "kn",
    task: str = "next",
    tokens: str = "all",
    unknown: str = "spell",
    folds: int | None = None,
    by: str = "file",
    unit: str = "file",
    train: Paths = (),
    language: str | None = None,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Table[Entropy]:
    """One row for each language, model and order.

    Folds keep each file, or with `by="project"` each project, whole. With `train` there are no folds: the
    model learns from those paths and is tested on `paths`. Duplicates are removed first.
    """
    check_choice("tokens", tokens, ("all", "content"))
    check_choice("unknown", unknown, ("spell", "single"))
    check_choice("by", by, ("file", "project"))
    check_choice("the unit", unit, ("file", "function"))
    if folds is not None and (folds < 2 or train):
        raise AstonishError("folds must be at least 2, and cannot go with a training corpus")
    names = [models] if isinstance(models, str) else models
    chosen_orders: Sequence[int | None] = orders or (None,)
    specs = dict.fromkeys(
        Spec.of(name, order, smoothing, task, seed) for name in names for order in chosen_orders
    )
    loaded = load_corpus(paths, language, jobs=jobs, progress=progress)
    training = load_corpus(train, language, jobs=jobs, progress=progress).corpora if train else None
    results, problems = [], []
    for name, corpus in loaded.corpora.items():
        try:
            corpus = _in_units(corpus, unit)
            if training is not None and name not in training:
                raise AstonishError("the training corpus has none")
            foreign = _against(_in_units(training[name], unit), corpus) if training else None
            fold_of = np.zeros(1, int) if foreign else _assign_folds(corpus, folds, by, seed)
            for spec in specs:
                splits = [foreign] if foreign else _splits(corpus, fold_of, by)
                tasks = (_Task(spec, split, tokens == "content", unknown == "spell") for split in splits)
                is_slow = len(corpus.tokens) > _WORTH_WORKERS and not spec.is_ngram
                measured = []
                for result in run_all(_measure, tasks, jobs if is_slow else 1):
                    measured.append(result)
                    progress(f"{name}, {spec.name} of order {spec.order}", len(measured), fold_of.max() + 1)
                results.append(_summarise(name, spec, task, np.array(measured)))
        except AstonishError as error:
            problems.append(f"{name}: {error}")
    if not results:
        raise AstonishError(problems[0])
    return Table(results, loaded.skipped, problems)


def _in_units(corpus: Corpus, unit: str) -> Corpus:
    if corpus.language == TEXT:
        return in_blocks(corpus, distinct=True)
    return in_functions(corpus).without_duplicates() if unit == "function" else corpus


def _against(train: Corpus, test: Corpus) -> _Split:
    train = train.without_copies_of(test)
    if not (train and test):
        raise AstonishError("nothing is left to learn from once duplicates of the test files are removed")
    return _Split(train, test, True)


def _assign_folds(corpus: Corpus, folds: int | None, by: str, seed: int) -> Array:
    """By content and seed, not by name."""
    group_of = [entry.project if by == "project" else entry.file for entry in corpus.entries]
    groups = list(
        dict.fromkeys(
            group for _, group in sorted(zip((e.digest for e in corpus.entries), group_of, strict=True))
        )
    )
    if len(groups) < (folds or 2):
        what = "sentence" if corpus.language == TEXT and by == "file" else by
        raise AstonishError(
            f"{folds or 2} folds need as many distinct {what}s, and without duplicates there "
            f"{'is' if len(groups) == 1 else 'are'} only {counted(len(groups), what)}"
        )
    place = dict(zip(groups, np.random.default_rng(seed).permutation(len(groups)).tolist(), strict=True))
    return np.array([place[group] % (folds or DEFAULT_FOLDS) for group in group_of])


def _splits(corpus: Corpus, fold_of: Array, by: str) -> Iterator[_Split]:
    for fold in range(fold_of.max() + 1):
        train, test = (corpus.take(np.flatnonzero(part)) for part in (fold_of != fold, fold_of == fold))
        yield _Split(train, test, by == "project")


def _measure(task: _Task) -> tuple[float, float, int]:
    """Bits for the counted tokens, bits for the structure, and the number of counted tokens."""
    train, test, is_foreign = task.split
    bits = fit(task.spec, train).bits(test, test if is_foreign else train, task.spell)
    chosen = test.counted(task.content_only)
    structure = 0.0 if bits.structure is None else float(bits.structure.sum())
    return float(bits.tokens.sum(where=chosen, dtype=float)), structure, int(chosen.sum())


def _summarise(language: str, spec: Spec, task: str, measured: Array) -> Entropy:
    bits, structure, tokens = measured.T
    if not tokens.any():
        raise AstonishError("there are no content tokens")
    each = (bits + structure)[tokens > 0] / tokens[tokens > 0]
    mask = "the token and its single-child ancestors" if spec.name == "tree" else "the token"
    return Entropy(
        language,
        spec.name,
        spec.order,
        task,
        mask if task == "masked" else None,
        finite((bits + structure).sum() / tokens.sum()),
        int(tokens.sum()),
        list(map(finite, each)),
        finite(each.std(ddof=1)) if len(each) > 1 and np.isfinite(each).all() else None,
        round(float(structure.sum() / tokens.sum()), 6),
    )
