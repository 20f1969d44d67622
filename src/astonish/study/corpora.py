"""The experiments on corpora: Tables 1 and 2, Figures 1 and 3, and graphs."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from astonish.core.build import digest
from astonish.core.errors import AstonishError
from astonish.core.progress import Progress
from astonish.corpus.blocks import in_functions, with_files_to_fold
from astonish.corpus.folds import Folds
from astonish.corpus.loading import load_corpus
from astonish.corpus.sampling import sampled
from astonish.graphs.network import VIEWS as GRAPH_VIEWS
from astonish.graphs.views import network_of
from astonish.measures.entropy import View, measure
from astonish.measures.graph_entropy import graph_entropy
from astonish.measures.stats import Statistics, describe
from astonish.measures.subgraphs import count_subgraphs
from astonish.measures.zipf import ZipfFit, fit_zipf, zipf_of
from astonish.models.protocol import PAPER_MODEL, Spec
from astonish.study.cells import Cell
from astonish.study.presets import Preset
from astonish.syntax.languages import LANGUAGES

MODELS = ("unigram", "ngram", "cache", "mix", "tree", PAPER_MODEL, "treelstm-flat", "treelstm")
VIEWS = (View("all", "spell"), View("content", "spell"), View("content", "single"))
_CLOSED = (View("all", "single"),)  # the nearest that a unigram comes to the paper's closed vocabulary


@dataclass(frozen=True)
class LanguageStudy:
    statistics: Statistics
    zipf: ZipfFit
    by_model: list[Cell]
    by_limit: list[Cell]
    by_view: list[Cell]


def plan_corpora(
    paths: Sequence[Path],
    column: str | None,
    asked: str | None,
    preset: Preset,
    seed: int,
    jobs: int | None,
    progress: Progress,
    warnings: list[str],
) -> Iterator[LanguageStudy]:
    """Plan the cells for one language at a time, so that only the samples stay in memory."""
    done = set()
    for language, chosen in ({asked: paths} if asked else _by_language(paths)).items():
        loaded = load_corpus(
            chosen, language, column=column, most_bytes=preset.source_bytes, jobs=jobs, progress=progress
        )
        for name, corpus in sorted(loaded.corpora.items()):
            if name in done or not (functions := in_functions(corpus).without_duplicates()):
                if name in done:
                    warnings.append(f"More {name} files, outside its own folder, are left out.")
                continue
            done.add(name)
            by_model, by_limit, by_view = [], [], []
            try:
                folds = Folds.of(
                    sampled(
                        with_files_to_fold(functions), preset.tokens, np.random.default_rng(seed)
                    ).compact(),
                    seed=seed,
                )
            except AstonishError as error:
                warnings.append(f"No entropy for {name}: {error}.")
            else:
                first = folds.first(preset.tested_folds)
                by_model = [_cell(f"{name}, {model}", first, [model], None, VIEWS, seed) for model in MODELS]
                by_limit = [
                    _cell(f"{name}, limit {limit}", folds, [PAPER_MODEL, "unigram"], limit, _CLOSED, seed)
                    for limit in preset.limits
                ]
                if name in LANGUAGES and LANGUAGES[name].flow:
                    by_view = [
                        Cell(f"{name}, graphs", digest(folds.digest, seed), partial(_views, folds, seed))
                    ]
            yield LanguageStudy(describe(corpus, functions), zipf_of(functions), by_model, by_limit, by_view)
    if paths and not done:
        raise AstonishError(f"the corpora hold no functions in any of {', '.join(LANGUAGES)}")


def _by_language(paths: Sequence[Path]) -> dict[str | None, list[Path]]:
    """A folder named after a language is read as that language alone."""
    groups: dict[str | None, list[Path]] = {}
    for path in paths:
        inside = sorted(p for p in path.iterdir() if p.is_dir() and p.name[0] != ".") if path.is_dir() else []
        for folder in inside if inside and all(p.name.lower() in LANGUAGES for p in inside) else [path]:
            name = folder.resolve().name.lower()
            groups.setdefault(name if name in LANGUAGES else None, []).append(folder)
    return dict(sorted(groups.items(), key=lambda item: item[0] or "~"))


def _cell(
    title: str, folds: Folds, models: list[str], limit: int | None, views: Sequence[View], seed: int
) -> Cell:
    specs = [Spec.of(model, task="masked", seed=seed, limit=limit) for model in models]
    return Cell(title, digest(folds.digest, specs, views), partial(_measure, folds, specs, views))


def _views(folds: Folds, seed: int, jobs: int | None, progress: Progress) -> list[dict[str, Any]]:
    rows = []
    for view in ("tokens", "tree", *GRAPH_VIEWS):
        network, _ = network_of(folds.corpus, view, jobs)
        controls = network, network.shuffled(folds.fold_of, seed)
        fits = [fit_zipf("", view, count_subgraphs(one, [3])[0][3]) for one in controls]
        shapes = {"slope": fits[0].slope, "repeated": [fit.repeated for fit in fits]}
        rows.append(asdict(graph_entropy(folds, view, network, "spell", seed)) | shapes)
    return rows


def _measure(
    folds: Folds, specs: list[Spec], views: Sequence[View], jobs: int | None, progress: Progress
) -> list[dict[str, Any]]:
    return [asdict(row) for row in measure(folds, specs, "masked", views, jobs, progress)]
