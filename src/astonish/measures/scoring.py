"""Bits for each token, line and function of some files."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from astonish.core.errors import AstonishError, check_choice, check_top
from astonish.core.progress import Progress, silent
from astonish.core.text import finite
from astonish.core.types import Paths, StrPath
from astonish.corpus.arrays import TEXT, Corpus
from astonish.corpus.blocks import in_blocks
from astonish.corpus.loading import Reading, load_corpus, load_project
from astonish.corpus.trees import common_ancestors, node_of_token
from astonish.models.catalogue import load_model, pretrained
from astonish.models.protocol import HF_PREFIX, MODELS, PROJECT_MODELS, Bits, Model, Spec
from astonish.syntax.languages import LANGUAGES, grammar

_TOKEN_BITS_CAP = 20.0  # for z: a long new string is one surprise
_PRIOR_LINES = 20  # a rare kind of line borrows from the rest


@dataclass(frozen=True)
class ScoredLine:
    path: str
    line: int
    bits: float | None  # None when a token had probability 0
    z: float
    kind: str
    tokens: list[tuple[str, float | None]]


@dataclass(frozen=True)
class ScoredFunction:
    path: str
    name: str
    start_line: int
    end_line: int
    bits: float | None
    tokens: int
    z: float  # the mean of its lines'


@dataclass(frozen=True)
class Scores:
    model: str
    bits_per_token: float | None
    tokens: int
    lines: list[ScoredLine]
    functions: list[ScoredFunction]
    skipped: dict[str, int]
    warnings: list[str]


def score(
    paths: Paths,
    model: Model | StrPath | None = None,
    *,
    unknown: str = "spell",
    top: int = 20,
    sort: str = "z",
    language: Reading = None,
    project: Paths = (),
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Scores:
    """Score files with a model or a model file, most surprising first. `top=0` lists everything.

    With no model, or the name of one, each file is scored by the rest of its project.
    """
    check_choice("unknown", unknown, ("spell", "single"))
    check_choice("sort", sort, ("z", "bits"))
    check_top(top)
    is_pretrained, spell = isinstance(model, str) and model.startswith(HF_PREFIX), unknown == "spell"
    chosen = pretrained(Spec.of(str(model)), progress) if is_pretrained else named_or_loaded(model)
    warnings: list[str] = []
    if isinstance(chosen, str):
        loaded = load_corpus(paths, language, keep_duplicates=True, jobs=jobs, progress=progress)
        around = load_project(project, paths, language, jobs, progress)
        spec = Spec.of(chosen, seed=seed)
        scored = [
            _by_project(spec, c, around.get(name), spell, progress) for name, c in loaded.corpora.items()
        ]
    else:
        if language is None and chosen.language == TEXT:
            language = TEXT
        loaded = load_corpus(paths, language, keep_duplicates=True, jobs=jobs, progress=progress)
        corpora = list(loaded.corpora.values())
        if not is_pretrained:
            corpus, warnings = loaded.for_model(chosen.language)
            corpora = [corpus]
        near = load_project(project, (), language, jobs, progress)
        scored = [(c, chosen.bits(c, near.get(c.language, c), spell, jobs)) for c in corpora]

    tables = [_Lines(corpus, bits) for corpus, bits in scored]
    lines = [line for table in tables for line in table.lines(sort, top or None)]
    functions = [function for table in tables for function in table.functions()]
    for found in (lines, functions):
        found.sort(key=lambda item: -(item.z if sort == "z" else np.inf if item.bits is None else item.bits))
    counts = [int(corpus.counted().sum()) for corpus, _ in scored]
    mean = np.average([bits.mean(corpus.counted()) for corpus, bits in scored], weights=counts)
    name = chosen if isinstance(chosen, str) else chosen.spec.name
    return Scores(
        name,
        finite(mean),
        sum(counts),
        lines[: top or None],
        functions[: top or None],
        loaded.skipped,
        warnings,
    )


def named_or_loaded(model: Model | StrPath | None) -> Model | str:
    """The name of a model to fit to the project, or a model that is ready."""
    if model is None:
        return "mix"
    if isinstance(model, str) and model.startswith(HF_PREFIX):
        raise AstonishError(f"{model} only scores; use it with score or entropy")
    if isinstance(model, str) and model in MODELS and not Path(model).is_file():
        if model not in PROJECT_MODELS:
            raise AstonishError(
                f"train {model} first, and give its file; or name one of {', '.join(PROJECT_MODELS)}"
            )
        return model
    return model if hasattr(model, "spec") else load_model(model)  # type: ignore[return-value]


def _by_project(
    spec: Spec, corpus: Corpus, project: Corpus | None, spell: bool, progress: Progress
) -> tuple[Corpus, Bits]:
    from astonish.models.mixture import MixtureModel

    project = project or corpus.without_duplicates()
    if corpus.language == TEXT:
        corpus = in_blocks(corpus)
        project = corpus.without_duplicates()
    return corpus, MixtureModel.fit(spec, project, progress).bits_left_out(corpus, project, spell, progress)


class _Lines:
    """A line's kind is that of the lowest node that spans it, as in Ray et al."""

    def __init__(self, corpus: Corpus, bits: Bits) -> None:
        self._corpus, self._bits = corpus, bits.total
        begins = np.append(True, corpus.line[1:] != corpus.line[:-1])
        begins[corpus.starts[:-1]] = True
        self._first = np.flatnonzero(begins)
        self._stop = np.append(self._first[1:], len(begins))
        self._document = np.searchsorted(corpus.starts, self._first, "right") - 1
        self._kind = np.zeros(len(self._first), np.intp)
        if corpus.language != TEXT:
            ends = corpus.starts[1:] - 1
            self._bits = self._bits.copy()
            self._bits[ends] = 0
            self._stop[np.searchsorted(self._stop, ends + 1)] -= 1
            nodes = node_of_token(corpus)
            self._kind = corpus.label[common_ancestors(corpus.up, nodes[self._first], nodes[self._stop - 1])]
        self._total = np.add.reduceat(self._bits, self._first).astype(float)
        mean = np.add.reduceat(np.minimum(self._bits, _TOKEN_BITS_CAP), self._first) / (
            self._stop - self._first
        )
        centre, square = (
            (np.bincount(self._kind, values) + _PRIOR_LINES * values.mean())
            / (np.bincount(self._kind) + _PRIOR_LINES)
            for values in (mean, mean**2)
        )
        self._z = (mean - centre[self._kind]) / np.sqrt(np.maximum(square - centre**2, 0.01))[self._kind]

    def lines(self, sort: str, top: int | None) -> Iterator[ScoredLine]:
        corpus, keys = self._corpus, self._z if sort == "z" else self._total
        chosen = np.flatnonzero(keys >= np.sort(keys)[-top:][0]) if top else np.arange(len(keys))
        for index in chosen[np.argsort(-keys[chosen], kind="stable")][:top].tolist():
            span = slice(self._first[index], self._stop[index])
            words = (
                corpus.vocabulary[token].decode(errors="replace") for token in corpus.tokens[span].tolist()
            )
            kind = (
                grammar(LANGUAGES[corpus.language]).node_kind_for_id(int(self._kind[index]))
                if corpus.language in LANGUAGES
                else None
            )
            yield ScoredLine(
                corpus.entries[self._document[index]].path,
                int(corpus.line[span.start]),
                finite(self._total[index]),
                round(float(self._z[index]), 3),
                kind or "line",
                [
                    (word, finite(bits, 3))
                    for word, bits in zip(words, self._bits[span].tolist(), strict=True)
                ],
            )

    def functions(self) -> Iterator[ScoredFunction]:
        bounds = np.searchsorted(self._document, np.arange(len(self._corpus) + 1))
        numbers, sizes = self._corpus.line[self._first], self._stop - self._first
        for entry, start, stop in zip(self._corpus.entries, bounds, bounds[1:], strict=False):
            for name, first_line, last_line, _ in entry.functions:
                span = slice(*start + np.searchsorted(numbers[start:stop], [first_line, last_line + 1]))
                if span.stop > span.start:
                    bits, z = finite(self._total[span].sum()), round(float(self._z[span].mean()), 3)
                    yield ScoredFunction(
                        entry.path, name, first_line, last_line, bits, int(sizes[span].sum()), z
                    )
