"""Longitudinal evaluation: train on the past, test on what came next, beside the baselines."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from astonish.core.arrays import Array
from astonish.core.errors import AstonishError
from astonish.core.progress import Progress, silent
from astonish.core.types import Paths, StrPath
from astonish.history.commits import Commit, ancestors, in_time_order
from astonish.history.mining import open_history
from astonish.history.repository import Repository
from astonish.history.trackers import Bugs
from astonish.risk.facts import Facts
from astonish.risk.features import PAPER_MODELS, RISK_MODELS
from astonish.risk.label_files import (
    attach_commit_labels,
    attach_line_labels,
    read_commit_labels,
    read_line_labels,
)
from astonish.risk.labels import BuggyLines, Labelled, own_labels
from astonish.risk.line_evaluation import rank_lines
from astonish.risk.metrics import (
    Band,
    Metrics,
    best_threshold,
    commit_metrics,
    mean_metrics,
    ranking_metrics,
    recall_at_effort,
    reliability,
)
from astonish.risk.paper.verdict import FLAG_ABOVE, Verdict
from astonish.risk.training import (
    Judge,
    change_facts,
    check_model,
    checkpoint_for_child_of,
    fit,
    judge_at,
    prior,
)

if TYPE_CHECKING:
    from astonish.risk.paper.evaluation import PaperFindings, PaperRun

FOLDS = 5


@dataclass(frozen=True)
class Fold:
    fold: int
    train: int
    train_buggy: int
    test: int
    test_buggy: int
    fitted: bool  # false where the prior stood in, for want of buggy commits to learn from
    models: dict[str, Metrics]


@dataclass(frozen=True)
class Evaluation:
    model: str
    labels: str  # "szz", "szz-hindsight" or "supplied"
    commits: int
    buggy: int
    skipped_label_rows: int
    skipped_line_label_rows: int
    folds: list[Fold]
    overall: dict[str, Metrics]  # the mean of the folds
    pooled: dict[str, Metrics]
    reliability: list[Band]
    line_commits: int
    lines: dict[str, Metrics]
    paper: "PaperFindings | None"
    warnings: list[str]
    predictions: list[tuple[str, int, float]] = field(repr=False)  # commit, fold, risk
    line_predictions: list[tuple[str, str, int, float]] = field(repr=False)  # commit, path, line, risk


class _Scored(NamedTuple):
    judge: Judge
    risk: Array
    flagged: Array
    verdicts: list[Verdict] | None = None


def evaluate(
    repository: StrPath = ".",
    *,
    model: str = "default",
    labels: StrPath | None = None,
    line_labels: StrPath | None = None,
    since: date | None = None,
    until: date | None = None,
    product_only: bool = False,
    hindsight: bool = False,
    issues: Paths | Bugs = (),
    online: bool = False,
    embeddings: StrPath | None = None,
    revision: str | None = None,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Evaluation:
    """Five folds in time order, each a tenth of the commits. `since` and `until` are inclusive days in UTC.

    Without `labels` the truth comes from SZZ, and each fold learns only from the fixes that had landed before
    it, unless `hindsight` lets it learn from all. `issues` are Jira CSV exports that say which commits are
    fixes, and `embeddings` is the paper model's encoder. `revision` ends the history, in place of HEAD.
    `product_only` keeps only the commits that touch source outside tests.
    """
    encoder = check_model(model, embeddings)
    if hindsight and labels:
        raise AstonishError("hindsight is for SZZ labels; supplied labels carry no dates")
    commit_rows = read_commit_labels(Path(labels)) if labels else None
    line_rows = read_line_labels(Path(line_labels)) if line_labels else None
    found = Repository.find(repository)
    if not (tip := found.resolve(revision) if revision else found.head()):
        raise AstonishError("this repository has no commits to evaluate on")
    with open_history(found, jobs, progress, issues, online) as history:
        (head,) = history.read([tip])
        supplied, skipped = (
            attach_commit_labels(history, commit_rows) if commit_rows is not None else (None, 0)
        )
        history.analyse()
        facts = Facts(history)
        truth = supplied or own_labels(facts, head, window=None)
        truth = truth.where([_within(commit, since, until) for commit in truth.commits])
        facts.measure(truth.commits)
        if product_only:
            truth = truth.where((facts.changes(truth.commits)["touches_product"] > 0).tolist())
        _check_enough(truth, history.warnings())
        true_lines, skipped_lines = truth.buggy_lines, 0
        if line_rows is not None:
            true_lines, skipped_lines = attach_line_labels(history, line_rows)
        if supplied or hindsight:
            truth = replace(truth, buggy_lines=true_lines, exposure=np.ones(len(truth.commits)))
        paper = None
        if model in PAPER_MODELS:
            from astonish.risk.paper.evaluation import PaperRun

            paper = PaperRun(history, truth, _splits(truth)[0][1][0], encoder, seed)
        run = _Run(facts, truth, None if supplied or hindsight else head, model, paper, supplied is not None)
        line_predictions, ranked_lines = run.rank_lines(true_lines, np.random.default_rng(seed))
        return Evaluation(
            model,
            "supplied" if supplied else "szz-hindsight" if hindsight else "szz",
            len(truth.commits),
            int(truth.is_buggy.sum()),
            skipped,
            skipped_lines,
            run.folds,
            {name: mean_metrics([fold.models[name] for fold in run.folds]) for name in run.folds[0].models},
            run.metrics(range(FOLDS)),
            run.reliability(),
            len(ranked_lines.get("random", ())),
            {name: mean_metrics(rows) for name, rows in ranked_lines.items()},
            paper.findings if paper else None,
            history.warnings() + (paper.warnings if paper else []),
            run.predictions(),
            line_predictions,
        )


class _Run:
    """Fits every model for every fold. With `head`, labels are those known when the fold began."""

    def __init__(
        self,
        facts: Facts,
        truth: Labelled,
        head: Commit | None,
        model: str,
        paper: "PaperRun | None",
        is_supplied: bool,
    ) -> None:
        self._facts, self._truth, self._model = facts, truth, model
        self._changes = facts.changes(truth.commits)
        names = sorted(RISK_MODELS, key=lambda name: name != model)
        measures = {name: change_facts(facts, name, truth.commits) for name in names}
        place = {commit: index for index, commit in enumerate(truth.commits)}
        timeline = in_time_order(ancestors([head])) if head else []
        self._tests: list[Array] = []
        self._scored: list[dict[str, _Scored]] = []
        self.folds: list[Fold] = []
        for number, (train, test) in enumerate(_splits(truth)):
            facts.history.progress("Evaluating", number, FOLDS)
            known = _known_before(facts, head, timeline, truth.commits[test[0]]) if head else truth
            known = known.where([place.get(commit, len(place)) < len(train) for commit in known.commits])
            rows = [place[commit] for commit in known.commits]
            scored = {}
            judges = {name: (fit(facts, name, known, table[rows]), table) for name, table in measures.items()}
            if is_supplied:
                checkpoint = checkpoint_for_child_of(truth.commits[test[0]].parent)
                judges["out-of-the-box"] = judge_at(facts, "default", checkpoint), measures["default"]
            judges["prior"] = prior("default"), measures["default"]
            for name, (judge, table) in judges.items():
                threshold = best_threshold(
                    known.is_buggy, judge.change_risk(table[rows], self._changes[rows])
                )
                risk = judge.change_risk(table[test], self._changes[test])
                scored[name] = _Scored(judge, risk, risk >= threshold)
            if paper:
                verdicts = paper.fold(known, truth.where(np.isin(np.arange(len(place)), test).tolist()))
                scored = {
                    name: _by_verdicts(scored["default"].judge, verdicts[name])
                    if verdicts
                    else scored["prior"]
                    for name in sorted(PAPER_MODELS, key=lambda name: name != model)
                } | scored
            self._tests.append(test)
            self._scored.append(scored)
            sizes = len(rows), int(known.is_buggy.sum()), len(test), int(truth.is_buggy[test].sum())
            self.folds.append(Fold(number + 1, *sizes, scored[model].judge.is_own, self.metrics([number])))

    def metrics(self, folds: Sequence[int]) -> dict[str, Metrics]:
        test = np.concatenate([self._tests[fold] for fold in folds])
        is_buggy, effort = (
            self._truth.is_buggy[test],
            np.maximum(self._changes["effort"][test], 1).astype(float),
        )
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
            "largest-first": ranking_metrics(is_buggy, self._changes["lines_added"][test]),
            "smallest-first": {"recall_at_20_effort": recall_at_effort(is_buggy, -effort, effort)},
        }

    def reliability(self) -> list[Band]:
        risk = np.concatenate([scored[self._model].risk for scored in self._scored])
        return reliability(self._truth.is_buggy[np.concatenate(self._tests)], risk)

    def predictions(self) -> list[tuple[str, int, float]]:
        return [
            (self._truth.commits[index].hash, fold, risk)
            for fold, (test, scored) in enumerate(zip(self._tests, self._scored, strict=True), 1)
            for index, risk in zip(test, scored[self._model].risk.tolist(), strict=True)
        ]

    def rank_lines(
        self, truth: BuggyLines, random: np.random.Generator
    ) -> tuple[list[tuple[str, str, int, float]], dict[str, list[Metrics]]]:
        versions = self._facts.history.versions
        predictions = []
        ranked: dict[str, list[Metrics]] = {}
        for test, scored in zip(self._tests, self._scored, strict=True):
            judge, risks, _, verdicts = scored[self._model]
            for place, (index, risk) in enumerate(zip(test, risks, strict=True)):
                commit = self._truth.commits[index]
                lines = self._facts.lines(commit).lines
                share = judge.line.shares(lines)
                line_risks = verdicts[place].line_risks(lines, share) if verdicts else risk * share
                predictions += [
                    (commit.hash, versions[version].path, row + 1, line_risk)
                    for (version, row), line_risk in zip(
                        lines[["version", "row"]].tolist(), line_risks.tolist(), strict=True
                    )
                ]
                for name, row in rank_lines(
                    self._facts.history, commit, lines, line_risks, truth, random
                ).items():
                    ranked.setdefault(self._model if name == "model" else name, []).append(row)
        return predictions, ranked


def _splits(truth: Labelled) -> list[tuple[Array, Array]]:
    from sklearn.model_selection import TimeSeriesSplit

    return list(TimeSeriesSplit(FOLDS, test_size=len(truth.commits) // 10).split(truth.is_buggy))


def _by_verdicts(for_lines: Judge, verdicts: list[Verdict]) -> _Scored:
    risk = np.array([verdict.risk for verdict in verdicts])
    return _Scored(replace(for_lines, is_own=True), risk, risk > FLAG_ABOVE, verdicts)


def _known_before(facts: Facts, head: Commit, timeline: list[Commit], first_test: Commit) -> Labelled:
    """A fix has landed once it is on the main line, so the labels are those at its last commit."""
    earlier = timeline[: timeline.index(first_test)]
    landed = next((commit for commit in reversed(earlier) if head.at_depth(commit.depth) is commit), None)
    return own_labels(facts, landed) if landed else Labelled([], np.empty(0, bool), np.empty(0))


def _within(commit: Commit, since: date | None, until: date | None) -> bool:
    return (since or date.min) <= datetime.fromtimestamp(commit.time, UTC).date() <= (until or date.max)


def _check_enough(truth: Labelled, warnings: list[str]) -> None:
    if len(truth.commits) < 2 * FOLDS:
        problem = f"five folds need at least 10 labelled commits, and there are {len(truth.commits)}."
    elif not truth.is_buggy.any():
        problem = "none of the commits is known to be buggy, so there is nothing to predict; give --labels."
    else:
        return
    raise AstonishError(" ".join([problem, *warnings]))
