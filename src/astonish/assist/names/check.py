"""Finding the names that fit worst."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from astonish.assist.names.evidence import Descriptions, Evidence
from astonish.assist.names.functions import Function, Functions
from astonish.assist.names.judge import misfit
from astonish.assist.names.suggestions import suggest
from astonish.core.errors import AstonishError, check_top
from astonish.core.progress import Progress, silent
from astonish.core.types import Paths, as_paths
from astonish.corpus.arrays import Corpus
from astonish.corpus.loading import load_corpus, load_project
from astonish.syntax.languages import LANGUAGES

_PRIOR_ODDS = np.log(1 / 99)
_IMPOSED_ODDS = np.log(1 / 10)
_ROWS_AT_ONCE = 20_000


@dataclass(frozen=True)
class NameFinding:
    path: str
    line: int
    name: str
    function: str  # its qualified name
    score: float  # the chance that the name is another function's, if one in a hundred is
    suggestions: list[str]


@dataclass(frozen=True)
class NameCheck:
    findings: list[NameFinding]
    functions: int
    skipped: dict[str, int]
    warnings: list[str]


def names(
    paths: Paths,
    *,
    top: int = 20,
    corpus: Paths = (),
    project: Paths = (),
    language: str | None = None,
    jobs: int | None = None,
    progress: Progress = silent,
) -> NameCheck:
    """Rank named functions by how badly their names fit, worst first. `top=0` lists them all.

    It learns from `project`, by default the git work tree around the paths, and from any further `corpus`.
    """
    check_top(top)
    loaded = load_corpus(paths, language, keep_duplicates=True, jobs=jobs, progress=progress)
    sources = [load_project(project, paths, language, jobs, progress)]
    sources += (
        [load_corpus(corpus, language, jobs=jobs, progress=progress).corpora] if as_paths(corpus) else []
    )
    findings, count = list[NameFinding](), 0
    for done, (name, own) in enumerate(loaded.corpora.items()):
        progress("Reading names", done, len(loaded.corpora))
        if name in LANGUAGES:
            others = [source[name].without_copies_of(own) for source in sources if name in source]
            found, checked = _check(Corpus.join([own, *filter(len, others)]), len(own), top)
            findings, count = findings + found, count + checked
    if not count:
        raise AstonishError(
            f"there are no named functions to check; functions are found in {', '.join(LANGUAGES)}"
        )
    unparsed = ", ".join(name for name in loaded.corpora if name not in LANGUAGES)
    findings.sort(key=lambda finding: -finding.score)
    warnings = [f"No functions are known in {unparsed}."] * bool(unparsed)
    return NameCheck(findings[: top or None], count, loaded.skipped, warnings)


def _is_imposed(function: Function) -> bool:
    """Constructors and the like, whose names the language chooses."""
    return function.name.startswith("__") or function.name in (
        "constructor",
        "initialize",
        "main",
        *function.owner.split("."),
    )


def _check(corpus: Corpus, documents: int, top: int) -> tuple[list[NameFinding], int]:
    """The findings in the corpus's first documents, and how many functions they have."""
    functions = Functions.of(corpus)
    listed = functions.listed
    if not (count := sum(function.document < documents for function in listed)):
        return [], 0
    described, present = Descriptions.of(functions), [function.name for function in listed]
    evidence, batches = (
        Evidence(described, present),
        np.array_split(np.arange(count), count // _ROWS_AT_ONCE + 1),
    )
    odds = np.concatenate(
        [misfit(evidence.features(rows, present[rows[0] : rows[-1] + 1])) for rows in batches]
    )
    scores = odds + _PRIOR_ODDS + [_IMPOSED_ODDS * _is_imposed(function) for function in listed[:count]]
    worst = np.argsort(-scores, kind="stable")[: top or None]
    return [
        NameFinding(
            corpus.entries[listed[row].document].path,
            listed[row].line,
            listed[row].name,
            listed[row].qualified,
            float(f"{expit(scores[row]):.5g}"),
            [name for name, wrong in better if wrong < odds[row]],
        )
        for row, better in zip(worst.tolist(), suggest(described, evidence, worst), strict=True)
    ], count
