"""Seshat, the trees and the earlier answers, put together."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.special import expit, logit

from astonish.assist.mutants.layout import Layout, numbered
from astonish.assist.mutants.matching import Match, match
from astonish.assist.mutants.matrix import UNKNOWN, Fate, Plan, Report, at
from astonish.assist.mutants.neural.seshat import Seshat
from astonish.assist.mutants.trees import fit_trees, tree_odds
from astonish.core.arrays import Array
from astonish.core.jobs import worker_count
from astonish.core.progress import Progress
from astonish.models.forest import StoredForest

_ANSWER_ODDS = 4.0  # of a pair's own earlier answer, which the learners may weaken but not overturn
# A mutant's log-odds of being detected; docs/mutants.md says what these were fitted to.
_KILLER_WEIGHT, _USUAL_WEIGHT = 0.55, 0.7
_SURVIVED_ODDS, _DETECTED_ODDS, _RECURRING_ODDS = -2.6, 1.4, 2.2


class Forecast(NamedTuple):
    kill: Array  # for each pair, its probability
    seshat: Array  # the same, from the network alone
    answers: Array  # for each pair, its earlier answer or UNKNOWN
    is_new_test: Array  # for each pair
    detected: Array  # for each mutant, the probability that it is killed or times out
    fates: Array  # for each mutant, its earlier fate or UNKNOWN
    is_new_mutant: Array


@dataclass(frozen=True)
class Predictor:
    reports: Sequence[Report]
    trees: StoredForest
    seshat: Seshat

    @classmethod
    def fit(cls, reports: Sequence[Report], seed: int, jobs: int | None, progress: Progress) -> Self:
        if worker_count(jobs) == 1:
            return cls(reports, fit_trees(reports, seed), Seshat.fit(reports, seed, progress))
        with ThreadPoolExecutor(1) as beside:
            trees = beside.submit(fit_trees, reports, seed)
            seshat = Seshat.fit(reports, seed, progress)
            return cls(reports, trees.result(), seshat)

    def forecast(self, plan: Plan) -> Forecast:
        layout, network_odds = Layout(plan), self.seshat.odds(plan)
        odds, answers = np.empty(len(plan.rows)), np.empty(len(plan.rows), np.int8)
        is_new_test, is_new_mutant = np.empty(len(plan.rows), bool), np.empty(len(plan.mutants), bool)
        fates = np.empty(len(plan.mutants), np.int8)
        for earlier, matched, mutants in self._closest_reports(plan):
            pairs = np.flatnonzero(mutants[plan.rows])
            odds[pairs] = tree_odds(self.trees, layout, earlier, matched, pairs)
            answers[pairs] = matched.answers(plan, earlier)[pairs]
            is_new_test[pairs] = matched.tests[plan.columns[pairs]] == UNKNOWN
            is_new_mutant[mutants] = matched.mutants[mutants] == UNKNOWN
            fates[mutants] = at(earlier.fates, matched.mutants[mutants])
        odds = (odds + network_odds) / 2
        recalled = np.where(answers == 1, _ANSWER_ODDS, -_ANSWER_ODDS)
        recalled += odds.clip(-_ANSWER_ODDS / 2, _ANSWER_ODDS / 2)
        kill = expit(np.where(answers == UNKNOWN, odds, recalled))
        return Forecast(
            kill=kill,
            seshat=expit(network_odds),
            answers=answers,
            is_new_test=is_new_test,
            detected=self._detected(plan, kill, fates),
            fates=fates,
            is_new_mutant=is_new_mutant,
        )

    def _closest_reports(self, plan: Plan) -> Iterator[tuple[Report, Match, Array]]:
        """The earlier reports to go by, each with its match and a mask of the mutants that it serves.

        A file goes with the report that has most of its mutants, then most tests, then the last given.
        """
        files = numbered(mutant.path for mutant in plan.mutants)
        matches = [match(plan, report.plan) for report in self.reports]
        shared = [np.bincount(files, m.mutants != UNKNOWN) + np.mean(m.tests != UNKNOWN) / 2 for m in matches]
        closest = (len(matches) - 1 - np.argmax(shared[::-1], axis=0))[files]
        for number in np.unique(closest):
            yield self.reports[number], matches[number], closest == number

    def _detected(self, plan: Plan, kill: Array, fates: Array) -> Array:
        """Each mutant's chance of detection. Tests fail together, so only its likeliest killer counts."""
        likeliest = np.zeros(len(plan.mutants))
        np.maximum.at(likeliest, plan.rows, kill)
        is_static, is_covered = plan.are_static(), plan.covering() > 0
        usual = self._odds_of_detection(lambda earlier: earlier.covering() > 0)
        odds = _KILLER_WEIGHT * logit(likeliest.clip(1e-4, 1 - 1e-4)) + _USUAL_WEIGHT * usual
        # A static mutant meets every test, whatever its coverage says.
        odds[is_static & ~is_covered] = self._odds_of_detection(Plan.are_static)
        odds += np.where(
            fates == UNKNOWN, 0, np.where(fates == Fate.SURVIVED, _SURVIVED_ODDS, _DETECTED_ODDS)
        )
        is_beyond_pairs = (fates == Fate.TIMED_OUT) | (is_static & (fates == Fate.KILLED))
        odds[is_beyond_pairs] = np.maximum(odds[is_beyond_pairs], _RECURRING_ODDS)
        return np.where(is_static | is_covered, expit(odds), 0.0)

    def _odds_of_detection(self, among: Callable[[Plan], Array]) -> float:
        fates = np.concatenate([report.fates[among(report.plan)] for report in self.reports])
        return float(np.log(((fates > Fate.SURVIVED).sum() + 2) / ((fates == Fate.SURVIVED).sum() + 1)))
