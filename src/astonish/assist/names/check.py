"""Checking the names of functions."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from astonish.assist.names.descriptions import Descriptions
from astonish.assist.names.evidence import Evidence
from astonish.assist.names.functions import Function, Functions
from astonish.assist.names.misfit import misfit
from astonish.assist.names.rules import wrong_names
from astonish.assist.names.scope import Scope
from astonish.assist.names.suggestions import suggest
from astonish.core.errors import AstonishError, check_top
from astonish.core.notebook import Result
from astonish.core.progress import Progress, silent
from astonish.core.types import Paths, as_paths
from astonish.corpus.arrays import Corpus
from astonish.corpus.loading import Code, load_corpus, load_project
from astonish.syntax.languages import LANGUAGES

_PRIOR_ODDS = np.log(1 / 99)
_IMPOSED_ODDS = np.log(1 / 10)
_WORTH_RENAMING = 3.0  # log odds of a wrong name; below them, a suggestion is seldom better
_ROWS_AT_ONCE = 20_000


@dataclass(frozen=True)
class NameFinding:
    path: str
    line: int
    name: str
    function: str  # its qualified name
    score: float  # the chance that the name is another function's, if one in a hundred is
    suggestions: list[str]
    rule: str | None  # None where it is only ranked, and nothing shows that the name is wrong
    message: str | None


@dataclass(frozen=True, repr=False)
class NameCheck(Result):
    parts = ("findings",)

    findings: list[NameFinding]
    functions: int
    is_ranking: bool  # the worst fits, whether or not they are wrong
    skipped: dict[str, int]
    warnings: list[str]


def names(
    paths: Code,
    *,
    top: int | None = None,
    tests: bool = False,
    corpus: Paths = (),
    project: Paths = (),
    column: str | None = None,
    language: str | None = None,
    jobs: int | None = None,
    progress: Progress = silent,
) -> NameCheck:
    """Find the functions whose names are plainly wrong, worst first.

    With `top`, give instead that many of the worst fits, most of them good names; `top=0` gives them all.
    Tests, examples and benchmarks are checked only with `tests`, or where a path names them outright.
    It learns from `project`, by default the git work tree around the paths, and from any further `corpus`.
    """
    check_top(top or 0)
    loaded = load_corpus(paths, language, column=column, keep_duplicates=True, jobs=jobs, progress=progress)
    sources = [load_project(project, loaded.paths, language, jobs, progress)]
    if as_paths(corpus):
        sources.append(load_corpus(corpus, language, jobs=jobs, progress=progress).corpora)
    files = [entry.file for each in loaded.corpora.values() for entry in each.entries]
    scope = Scope(loaded.paths, files, tests)
    findings, count, left_out = list[NameFinding](), 0, 0
    for done, (name, whole) in enumerate(loaded.corpora.items()):
        progress("Reading names", done, len(loaded.corpora))
        if name not in LANGUAGES:
            continue
        kept = [number for number, entry in enumerate(whole.entries) if scope.has_file(entry.file)]
        left_out += len(whole) - len(kept)
        if kept:
            own = whole.take(kept)
            others = [source[name].without_copies_of(own) for source in sources if name in source]
            found, checked = _check(Corpus.join([own, *filter(len, others)]), len(own), scope, top)
            findings, count = findings + found, count + checked
    if not count and left_out:
        raise AstonishError("there are no named functions outside tests and examples; --tests checks those")
    if not count:
        raise AstonishError(
            f"there are no named functions to check; functions are found in {', '.join(LANGUAGES)}"
        )
    unparsed = ", ".join(name for name in loaded.corpora if name not in LANGUAGES)
    findings.sort(key=lambda finding: -finding.score)
    return NameCheck(
        findings=findings[: top or None],
        functions=count,
        is_ranking=top is not None,
        skipped=loaded.skipped | ({"test or example": left_out} if left_out else {}),
        warnings=[
            f"Files in these languages were not checked, since no grammar finds their functions: {unparsed}."
        ]
        if unparsed
        else [],
    )


def _check(corpus: Corpus, documents: int, scope: Scope, top: int | None) -> tuple[list[NameFinding], int]:
    """The findings in the corpus's first documents, and how many functions were checked there."""
    functions = Functions.of(corpus)
    listed, entries = functions.listed, corpus.entries
    checked = [
        row
        for row, function in enumerate(listed)
        if function.document < documents and scope.has_function(function, entries[function.document].file)
    ]
    if not checked:
        return [], 0
    described = Descriptions.of(functions)
    evidence = Evidence(described, [function.name for function in listed])
    odds = _odds(evidence, listed, checked)
    wrong = wrong_names(described, evidence, odds, [entry.path for entry in entries])
    ranked = sorted(checked, key=lambda row: -odds[row])
    shown = [row for row in ranked if row in wrong] if top is None else ranked[: top or None]
    doubted = {row: odds[row] for row in shown if row not in wrong and odds[row] > _WORTH_RENAMING}
    better = dict(zip(doubted, suggest(described, evidence, doubted), strict=True))
    findings = []
    for row in shown:
        function, fault = listed[row], wrong.get(row)
        findings.append(
            NameFinding(
                path=entries[function.document].path,
                line=function.line,
                name=function.name,
                function=function.qualified,
                score=float(f"{expit(odds[row] + _PRIOR_ODDS):.5g}"),
                suggestions=fault.suggestions if fault else better.get(row, []),
                rule=fault.rule if fault else None,
                message=fault.message if fault else None,
            )
        )
    return findings, len(checked)


def _odds(evidence: Evidence, listed: list[Function], rows: list[int]) -> dict[int, float]:
    """The log of how much likelier each function is to have a wrong name than a right one."""
    odds = {}
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        batch = rows[start : start + _ROWS_AT_ONCE]
        found = misfit(evidence.features(np.array(batch), [listed[row].name for row in batch]))
        for row, value in zip(batch, found.tolist(), strict=True):
            odds[row] = value + _IMPOSED_ODDS if listed[row].is_imposed else value
    return odds
