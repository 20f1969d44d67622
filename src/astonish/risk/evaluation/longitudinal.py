"""Longitudinal evaluation: train on the past, test on what came next, beside the baselines."""

from dataclasses import replace
from datetime import UTC, date, datetime
from itertools import compress
from pathlib import Path

import numpy as np

from astonish.core.errors import AstonishError
from astonish.core.progress import Progress, silent
from astonish.core.types import Paths, StrPath
from astonish.history.changes import Change
from astonish.history.fixes.trackers import Bugs
from astonish.history.git.repository import Repository
from astonish.history.opening import open_history
from astonish.risk.evaluation.folds import FOLDS, FittedFolds, commit_of, split_in_time
from astonish.risk.evaluation.label_files import (
    attach_commit_labels,
    attach_line_labels,
    read_commit_labels,
    read_line_labels,
)
from astonish.risk.evaluation.metrics import (
    mean_metrics,
)
from astonish.risk.evaluation.paper import PaperRun
from astonish.risk.evaluation.records import replay
from astonish.risk.evaluation.results import Evaluation
from astonish.risk.labels import BuggyLines, Labelled, Labeller
from astonish.risk.models.catalogue import REGRESSIONS, risk_model
from astonish.risk.models.paper.model import PaperForest
from astonish.risk.models.protocol import RiskModel
from astonish.risk.models.regression import DEFAULT, Regression
from astonish.risk.project import Project
from astonish.risk.rule_choice import ANY, enabled_rules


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
    with_rules: bool = True,
    issues: Paths | Bugs = (),
    online: bool = False,
    embeddings: StrPath | None = None,
    revision: str | None = None,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Evaluation:
    """Test a risk model and its baselines on a repository's past.

    There are five folds in time order, each a tenth of the commits. `since` and `until` are inclusive days
    in UTC.

    Without `labels` the truth comes from SZZ, and each fold learns only from the fixes that had landed before
    it, unless `hindsight` lets it learn from all. `issues` are trackers or exports that say which commits are
    fixes, and `embeddings` is the paper model's encoder. `revision` ends the history, in place of HEAD.
    `product_only` keeps only the commits that touch source outside tests. `with_rules` also replays the
    rules over the commits, for each one's record.
    """
    chosen = risk_model(model, embeddings, seed)
    if hindsight and labels:
        raise AstonishError("hindsight is for SZZ labels; supplied labels carry no dates")
    commit_rows = read_commit_labels(Path(labels)) if labels else None
    line_rows = read_line_labels(Path(line_labels)) if line_labels else None
    found = Repository.find(repository)
    if not (tip := found.resolve(revision) if revision else found.head()):
        raise AstonishError("this repository has no commits to evaluate on")
    with open_history(found, jobs, progress, issues, online) as history:
        project, labeller, head = Project(history), Labeller(history), history.commits[tip]
        supplied, skipped = None, 0
        if commit_rows is not None:
            supplied, skipped = attach_commit_labels(history, commit_rows)
        everything = supplied or labeller.known_at(head, window=None)
        truth = everything.where([_is_asked_for(c, since, until, product_only) for c in everything.changes])
        _check_enough(truth, history.warnings(history.commits.recent(head)))
        buggy = compress(truth.changes, truth.is_buggy.tolist())
        true_lines: BuggyLines = {change: truth.buggy_lines.get(change, ()) for change in buggy}
        skipped_lines = 0
        if line_rows is not None:
            true_lines, skipped_lines = attach_line_labels(history, line_rows)
            truth = replace(truth, buggy_lines=true_lines)
        truth = truth.as_final() if hindsight else truth
        splits = split_in_time(truth, history, labeller, head)
        models = _baselines(is_supplied=supplied is not None)
        paper = None
        if isinstance(chosen, PaperForest):
            paper = PaperRun(chosen, history, truth, truth.changes.index(splits[0].test.changes[0]))
            models, chosen = paper.models | models, paper.models[model]
        others = {name: baseline for name, baseline in models.items() if name != model}
        run = FittedFolds(project, {model: chosen} | others, splits)
        line_predictions, ranked_lines = run.rank_lines(true_lines, np.random.default_rng(seed))
        rules = enabled_rules(history.settings) if with_rules else []
        replayed = replay(project, head, truth.changes if rules else [], rules)
        records = {rule.id: replayed.record(rule.id) for rule in rules}
        return Evaluation(
            model=model,
            labels="supplied" if supplied else "szz-hindsight" if hindsight else "szz",
            commits=len(truth.changes),
            buggy=int(truth.is_buggy.sum()),
            inducing_left_out=0 if supplied else everything.inducing - int(truth.is_buggy.sum()),
            skipped_label_rows=skipped,
            skipped_line_label_rows=skipped_lines,
            folds=run.folds,
            overall={name: mean_metrics([f.models[name] for f in run.folds]) for name in run.folds[0].models},
            pooled=run.metrics(range(FOLDS)),
            reliability=run.reliability(),
            line_commits=len(ranked_lines.get("random", ())),
            lines={name: mean_metrics(rows) for name, rows in ranked_lines.items()},
            paper=paper.findings([*splits]) if paper else None,
            rule_commits=replayed.commits,
            rules=records | {ANY: replayed.record(*records)} if records else {},
            warnings=history.warnings(history.ancestry.behind(head)) + chosen.warnings,
            predictions=run.predictions(),
            line_predictions=line_predictions,
        )


def _baselines(is_supplied: bool) -> dict[str, RiskModel]:
    """The models to compare with. They rank only commits, so none spends time on learning to rank lines."""
    made = {name: make() for name, make in REGRESSIONS.items()}
    models: dict[str, RiskModel] = {
        name: replace(model, design=model.design._replace(refits_lines=False)) for name, model in made.items()
    }
    shipped = Regression.from_prior(DEFAULT, learns=False)
    if is_supplied:
        models["out-of-the-box"] = shipped
    return models | {"prior": replace(shipped, follows_base_rate=False)}


def _is_asked_for(change: Change, since: date | None, until: date | None, product_only: bool) -> bool:
    if product_only and not change.product_files:
        return False
    day = datetime.fromtimestamp(commit_of(change).time, UTC).date()
    return (since or date.min) <= day <= (until or date.max)


def _check_enough(truth: Labelled, warnings: list[str]) -> None:
    if len(truth.changes) < 2 * FOLDS:
        problem = f"five folds need at least 10 labelled commits, and there are {len(truth.changes)}."
    elif not truth.is_buggy.any():
        problem = "none of the commits is known to be buggy, so there is nothing to predict; give --labels."
    else:
        return
    raise AstonishError(" ".join([problem, *warnings]))
