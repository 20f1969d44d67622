"""A forecast, summed up: against a real run, or for someone who has not made one."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from astonish.assist.mutants.matrix import UNKNOWN, Fate, Plan, Report
from astonish.core.arrays import Array
from astonish.core.text import finite

if TYPE_CHECKING:
    from astonish.assist.mutants.predictor import Forecast

KILL_FROM = 0.45  # F1 is best a little below one half
SURVIVES_BELOW = 0.5
_DOUBTFUL_BELOW = 0.9
_SHOWN = ("id", "path", "line", "function", "operator", "before", "after", "is_static")


class Notes(NamedTuple):
    skipped: dict[str, int]
    warnings: list[str]


@dataclass(frozen=True)
class KillScores:
    """Over covered pairs whose answer is known. With no kill among them, an F1 is None or 0."""

    pairs: int
    kills: int
    precision: float | None
    recall: float | None
    f1: float | None
    seshat_f1: float | None  # the network alone
    copy_f1: float | None  # the earlier answer, or else a kill
    coverage_f1: float | None  # always a kill


@dataclass(frozen=True)
class MutantEvaluation(KillScores):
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


@dataclass(frozen=True)
class MutantPrediction:
    mutation_score: float  # the expected share of mutants that are killed or time out
    mutants: int
    likely_survivors: int
    not_covered: int
    doubtful_mutants: int
    survivors: list[Survivor]  # those that a test reaches first, and the likeliest first
    doubtful: list[Survivor]  # more likely killed than not, but worth a real run
    skipped: dict[str, int]
    warnings: list[str]


@dataclass(frozen=True)
class MutantTraining:
    output: str
    reports: int
    mutants: int
    pairs: int
    skipped: dict[str, int]
    warnings: list[str]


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
        **notes._asdict(),
    )


def prediction(plan: Plan, forecast: "Forecast", top: int, notes: Notes) -> MutantPrediction:
    covering = plan.covering()
    is_unreached = (covering == 0) & ~plan.are_static()
    ranked = np.lexsort((forecast.detected, is_unreached))
    survives = forecast.detected[ranked] < SURVIVES_BELOW
    likely, doubtful = ranked[survives], ranked[~survives & (forecast.detected[ranked] < _DOUBTFUL_BELOW)]

    def listed(numbers: Array) -> list[Survivor]:
        return [
            Survivor(
                **{field: getattr(plan.mutants[number], field) for field in _SHOWN},
                survival=round(1 - float(forecast.detected[number]), 6),
                covering_tests=int(covering[number]),
                is_new=bool(forecast.is_new_mutant[number]),
            )
            for number in numbers[: top or None]
        ]

    score = round(float(forecast.detected.mean()), 6)
    counts = len(covering), len(likely), int(is_unreached.sum()), len(doubtful)
    return MutantPrediction(score, *counts, listed(likely), listed(doubtful), *notes)


def _scores(report: Report, forecast: "Forecast", pairs: Array) -> KillScores:
    kills, predicted = report.kills[pairs] == 1, forecast.kill[pairs] >= KILL_FROM
    right = (predicted & kills).sum()
    return KillScores(
        len(kills),
        int(kills.sum()),
        _share(right, predicted.sum() or kills.any()),  # 0 when every kill is missed
        _share(right, kills.sum()),
        _f1(predicted, kills),
        _f1(forecast.seshat[pairs] >= KILL_FROM, kills),
        _f1(forecast.answers[pairs] != 0, kills),
        _f1(np.ones_like(kills), kills),
    )


def _f1(predicted: Array, actual: Array) -> float | None:
    return _share(2 * (predicted & actual).sum(), predicted.sum() + actual.sum())


def _share(part: float, whole: float) -> float | None:
    return finite(part / whole) if whole else None
