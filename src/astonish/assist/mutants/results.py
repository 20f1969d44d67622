"""A forecast, summed up: against a real run, or for someone who has not made one."""

from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from astonish.assist.mutants.matrix import UNKNOWN, Fate, Plan, Report
from astonish.core.arrays import Array
from astonish.core.frames import table_of
from astonish.core.notebook import Result
from astonish.core.text import finite

if TYPE_CHECKING:
    import pyarrow

    from astonish.assist.mutants.predictor import Forecast

KILL_FROM = 0.45  # F1 is best a little below one half
SURVIVES_BELOW = 0.5
_DOUBTFUL_BELOW = 0.9


class Notes(NamedTuple):
    skipped: dict[str, int]
    warnings: list[str]


@dataclass(frozen=True)
class KillScores:
    """Scores over the covered pairs whose answer is known. With no kill, F1 is None or 0."""

    pairs: int
    kills: int
    precision: float | None
    recall: float | None
    f1: float | None
    seshat_f1: float | None  # the network alone
    copy_f1: float | None  # the earlier answer, or else a kill
    coverage_f1: float | None  # always a kill


@dataclass(frozen=True, repr=False)
class MutantEvaluation(Result, KillScores):
    """A prediction against a real run. Its own scores are over all pairs."""

    parts = ("scores",)

    new_mutants: KillScores
    new_tests: KillScores
    unknown_pairs: int
    mutants: int
    mutation_score: float | None
    predicted_mutation_score: float | None
    survivor_f1: float | None  # over covered mutants
    copy_survivor_f1: float | None
    skipped: dict[str, int]
    warnings: list[str]

    def _table(self, part: str) -> "pyarrow.Table":
        groups = {"all": self, "new mutants": self.new_mutants, "new tests": self.new_tests}
        return table_of(
            {"group": group} | {field.name: getattr(scores, field.name) for field in fields(KillScores)}
            for group, scores in groups.items()
        )


@dataclass(frozen=True)
class Survivor:
    id: str
    path: str
    line: int
    function: str
    operator: str
    before: str
    after: str
    survival: float  # a probability
    covering_tests: int
    is_static: bool
    is_new: bool


@dataclass(frozen=True, repr=False)
class MutantPrediction(Result):
    parts = ("survivors", "doubtful")

    mutation_score: float  # the expected share of mutants that are killed or time out
    mutants: int
    likely_survivors: int
    not_covered: int
    doubtful_mutants: int
    survivors: list[Survivor]  # those that a test reaches first, and the likeliest first
    doubtful: list[Survivor]  # more likely killed than not, but worth a real run
    skipped: dict[str, int]
    warnings: list[str]


@dataclass(frozen=True, repr=False)
class MutantTraining(Result):
    parts = ("counts",)

    output: str
    reports: int
    mutants: int
    pairs: int
    skipped: dict[str, int]
    warnings: list[str]

    def _table(self, part: str) -> "pyarrow.Table":
        counts = {"reports": self.reports, "mutants": self.mutants, "pairs": self.pairs}
        return table_of([{"output": self.output, **counts}])


def evaluation(report: Report, forecast: "Forecast", notes: Notes) -> MutantEvaluation:
    plan, is_known = report.plan, report.kills != UNKNOWN
    has_run, survived = report.fates != UNKNOWN, report.fates == Fate.SURVIVED
    covered, survives = has_run & (plan.covering() > 0), forecast.detected < SURVIVES_BELOW
    return MutantEvaluation(
        **vars(_scores(report, forecast, is_known)),
        new_mutants=_scores(report, forecast, is_known & forecast.is_new_mutant[plan.rows]),
        new_tests=_scores(report, forecast, is_known & forecast.is_new_test),
        unknown_pairs=int((~is_known).sum()),
        mutants=int(has_run.sum()),
        mutation_score=_share((~survived & has_run).sum(), has_run.sum()),
        predicted_mutation_score=_share(forecast.detected[has_run].sum(), has_run.sum()),
        survivor_f1=_f1(survives[covered], survived[covered]),
        copy_survivor_f1=_f1(forecast.fates[covered] == Fate.SURVIVED, survived[covered]),
        skipped=notes.skipped,
        warnings=notes.warnings,
    )


def prediction(plan: Plan, forecast: "Forecast", top: int, notes: Notes) -> MutantPrediction:
    covering = plan.covering()
    is_unreached = (covering == 0) & ~plan.are_static()
    ranked = np.lexsort((forecast.detected, is_unreached))
    survives = forecast.detected[ranked] < SURVIVES_BELOW
    likely, doubtful = ranked[survives], ranked[~survives & (forecast.detected[ranked] < _DOUBTFUL_BELOW)]

    def survivor(number: int) -> Survivor:
        mutant = plan.mutants[number]
        return Survivor(
            id=mutant.id,
            path=mutant.path,
            line=mutant.line,
            function=mutant.function,
            operator=mutant.operator,
            before=mutant.before,
            after=mutant.after,
            survival=round(1 - float(forecast.detected[number]), 6),
            covering_tests=int(covering[number]),
            is_static=mutant.is_static,
            is_new=bool(forecast.is_new_mutant[number]),
        )

    return MutantPrediction(
        mutation_score=round(float(forecast.detected.mean()), 6),
        mutants=len(covering),
        likely_survivors=len(likely),
        not_covered=int(is_unreached.sum()),
        doubtful_mutants=len(doubtful),
        survivors=[survivor(number) for number in likely[: top or None]],
        doubtful=[survivor(number) for number in doubtful[: top or None]],
        skipped=notes.skipped,
        warnings=notes.warnings,
    )


def _scores(report: Report, forecast: "Forecast", pairs: Array) -> KillScores:
    kills, predicted = report.kills[pairs] == 1, forecast.kill[pairs] >= KILL_FROM
    right, misses_every_kill = (predicted & kills).sum(), kills.any() and not predicted.any()
    return KillScores(
        pairs=len(kills),
        kills=int(kills.sum()),
        precision=0.0 if misses_every_kill else _share(right, predicted.sum()),
        recall=_share(right, kills.sum()),
        f1=_f1(predicted, kills),
        seshat_f1=_f1(forecast.seshat[pairs] >= KILL_FROM, kills),
        copy_f1=_f1(forecast.answers[pairs] != 0, kills),
        coverage_f1=_f1(np.ones_like(kills), kills),
    )


def _f1(predicted: Array, actual: Array) -> float | None:
    return _share(2 * (predicted & actual).sum(), predicted.sum() + actual.sum())


def _share(part: float, whole: float) -> float | None:
    return finite(part / whole) if whole else None
