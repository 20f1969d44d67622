"""Splitting labelled commits into folds in time order, and fitting and scoring models on each."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from astonish.core.arrays import Array
from astonish.history.changes import Change
from astonish.history.git.commits import Commit
from astonish.history.opening import History
from astonish.risk.evaluation.lines import rank_lines
from astonish.risk.evaluation.metrics import (
    Band,
    Metrics,
    best_threshold,
    commit_metrics,
    ranking_metrics,
    recall_at_effort,
    reliability,
)
from astonish.risk.evaluation.results import Fold
from astonish.risk.labels import BuggyLines, Labelled, Labeller
from astonish.risk.models.protocol import RiskModel
from astonish.risk.pipeline import DIGITS, review_each
from astonish.risk.project import Project

FOLDS = 5


class _Scored(NamedTuple):
    model: RiskModel
    risk: Array
    flagged: Array


class Split(NamedTuple):
    known: Labelled  # the training commits, as they were labelled when the fold began
    test: Labelled


class FittedFolds:
    """Fits every model for every fold. The first model is the one under test."""

    def __init__(self, project: Project, models: dict[str, RiskModel], splits: list[Split]) -> None:
        self._project, self._name, self._tests = project, next(iter(models)), [test for _, test in splits]
        everything = [*dict.fromkeys(c for split in splits for part in split for c in part.changes)]
        project.history.changes.parse(file for change in everything for file in change.files)
        for model in models.values():
            model.risks(everything, project)  # measuring them all at once is quicker
        self._scored: list[dict[str, _Scored]] = []
        self.folds: list[Fold] = []
        for number, (known, test) in enumerate(splits):
            project.history.progress("Evaluating", number, FOLDS)
            scored = {
                name: self._score(model.fit(known, project), known, test) for name, model in models.items()
            }
            self._scored.append(scored)
            self.folds.append(
                Fold(
                    fold=number + 1,
                    train=len(known.changes),
                    train_buggy=int(known.is_buggy.sum()),
                    test=len(test.changes),
                    test_buggy=int(test.is_buggy.sum()),
                    fitted=next(model for model, *_ in scored.values() if model.learns).is_own,
                    models=self.metrics([number]),
                )
            )

    def _score(self, model: RiskModel, known: Labelled, test: Labelled) -> _Scored:
        risk = model.risks(test.changes, self._project).round(DIGITS)
        if model.flag_above is not None:
            return _Scored(model, risk, risk > model.flag_above)
        seen = model.risks(known.changes, self._project).round(DIGITS)
        return _Scored(model, risk, risk >= best_threshold(known.is_buggy, seen))

    def metrics(self, folds: Sequence[int]) -> dict[str, Metrics]:
        changes = [change for fold in folds for change in self._tests[fold].changes]
        is_buggy = np.concatenate([self._tests[fold].is_buggy for fold in folds])
        churn = [sum(file.edit.lines_added + file.edit.lines_deleted for file in c.files) for c in changes]
        effort = np.maximum(churn, 1).astype(float)
        rows = {
            name: commit_metrics(
                is_buggy,
                np.concatenate([self._scored[fold][name].risk for fold in folds]),
                np.concatenate([self._scored[fold][name].flagged for fold in folds]),
                effort,
            )
            for name in self._scored[0]
        }
        return {
            **rows,
            "largest-first": ranking_metrics(is_buggy, self._project.sizes(changes)["lines_added"]),
            "smallest-first": {"recall_at_20_effort": recall_at_effort(is_buggy, -effort, effort)},
        }

    def reliability(self) -> list[Band]:
        risk = np.concatenate([scored[self._name].risk for scored in self._scored])
        return reliability(np.concatenate([test.is_buggy for test in self._tests]), risk)

    def predictions(self) -> list[tuple[str, int, float]]:
        return [
            (commit_of(change).hash, fold, risk)
            for fold, (test, scored) in enumerate(zip(self._tests, self._scored, strict=True), 1)
            for change, risk in zip(test.changes, scored[self._name].risk.tolist(), strict=True)
        ]

    def rank_lines(
        self, truth: BuggyLines, random: np.random.Generator
    ) -> tuple[list[tuple[str, str, int, float]], dict[str, list[Metrics]]]:
        """Review each tested commit. Returns the risk of every line, and the measures for each order."""
        predictions = []
        ranked: dict[str, list[Metrics]] = {}
        for test, scored in zip(self._tests, self._scored, strict=True):
            risks = {
                change: {(line.path, line.line - 1): line.risk for line in reviewed.lines if not line.deleted}
                for change, reviewed in review_each(test.changes, self._project, scored[self._name].model)
            }
            for change in test.changes:
                name = commit_of(change).hash
                predictions += [
                    (name, path, row + 1, risk) for (path, row), risk in sorted(risks[change].items())
                ]
                for order, row in rank_lines(change, risks[change], truth.get(change, ()), random).items():
                    ranked.setdefault(self._name if order == "model" else order, []).append(row)
        return predictions, ranked


def split_in_time(truth: Labelled, history: History, labeller: Labeller, head: Commit) -> list[Split]:
    """A split for each of the last five tenths. Unless labels are final, each knows only earlier fixes."""
    places, size = np.arange(len(truth.changes)), len(truth.changes) // 10
    timeline = [] if truth.are_final else history.ancestry.behind(head)
    splits = []
    for start in range(len(places) - FOLDS * size, len(places), size):
        known = truth.where((places < start).tolist())
        if not truth.are_final:
            # A fix has landed once it is on the main line, so the labels are those at its last commit.
            earlier = reversed(timeline[: timeline.index(commit_of(truth.changes[start]))])
            landed = next((one for one in earlier if history.ancestry.is_on_main_line(one, head)), None)
            known = _as_known_at(landed, known, labeller)
        splits.append(Split(known, truth.where(((places >= start) & (places < start + size)).tolist())))
    return splits


def _as_known_at(landed: Commit | None, training: Labelled, labeller: Labeller) -> Labelled:
    """Those of the training commits that had landed by some commit, with the labels that they had then."""
    if landed is None:
        return training.where([False for _ in training.changes])
    wanted, known = set(training.changes), labeller.known_at(landed)
    return known.where([change in wanted for change in known.changes])


def commit_of(change: Change) -> Commit:
    assert change.commit
    return change.commit
