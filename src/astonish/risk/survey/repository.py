"""A whole repository's risk, for the HTML report."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from astonish.core.arrays import Array
from astonish.core.errors import AstonishError
from astonish.core.findings import ChangeReview, RankedFunction
from astonish.core.progress import Progress, shown, silent
from astonish.core.types import Paths, StrPath
from astonish.history.changes import Change
from astonish.history.git.repository import Repository
from astonish.history.opening import open_history
from astonish.history.under_review import LATEST
from astonish.risk.evaluation.metrics import Metrics, ranking_metrics
from astonish.risk.labels import Labeller
from astonish.risk.models.catalogue import risk_model
from astonish.risk.pipeline import DIGITS, review_each
from astonish.risk.project import Project
from astonish.risk.survey import hot_spots
from astonish.risk.survey.diffs import FileDiff, shaded_diff
from astonish.risk.survey.hot_spots import HotFile

_RISKIEST, _RISKIEST_OF_THE_RECENT, _RECENT, _MOST_FUNCTIONS = 50, 50, 300, 5
_FEWEST_BUGGY, _CURVE_POINTS = 5, 50


class CommitRow(NamedTuple):
    commit: str
    time: int
    subject: str
    risk: float
    lines_added: int
    is_fix: bool
    is_buggy: bool


@dataclass(frozen=True)
class Detail:
    reasons: list[str]
    standing: str | None
    functions: list[RankedFunction]
    diff: list[FileDiff]


@dataclass(frozen=True)
class TrackRecord:
    commits: int
    buggy: int
    metrics: dict[str, Metrics]
    curves: dict[str, list[float]]  # the share of buggy commits met, as each fiftieth is read


@dataclass(frozen=True)
class Survey:
    name: str
    tip: str
    usual_risk: float | None  # None where there are too few commits to say
    is_own: bool  # whether the model was fitted to this repository
    commits: list[CommitRow]  # oldest first; what follows refers to them by place
    details: dict[int, Detail]
    links: list[tuple[int, int, float]]  # fix, inducing commit, chance
    hot_files: list[HotFile]
    track_record: TrackRecord | None
    warnings: list[str]


def survey(
    repository: StrPath = ".",
    revision: str | None = None,
    *,
    issues: Paths = (),
    online: bool = False,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Survey:
    """The latest 10,000 commits up to HEAD or `revision`, each judged only by what was known before it."""
    found = Repository.find(repository)
    if not (name := found.resolve(revision) if revision else found.head()):
        raise AstonishError("this repository has no commits to report on")
    with open_history(found, jobs, progress, issues, online) as history:
        tip, project, model = history.commits[name], Project(history), risk_model("default")
        labeller = Labeller(history)
        changes = [
            change for change in history.changes.of_each(labeller.commits_behind(tip)) if change.is_known
        ]
        if not changes:
            raise AstonishError(" ".join(["no commit here has its parent.", *history.warnings()]))
        commits = [change.commit for change in changes if change.commit]
        place, links = {commit: index for index, commit in enumerate(commits)}, labeller.links(commits)
        inducing = {cause.commit for causes in links.values() for cause in causes}
        risks, sizes = model.risks(changes, project).round(DIGITS), project.sizes(changes)
        is_ordinary = np.array([not change.is_bulk for change in changes])
        detailed = {
            changes[index]: index for index in _worth_detail(risks, is_ordinary & (sizes["written"] > 0))
        }
        recent = [c for c, size in zip(changes, sizes["written"], strict=True) if size][-hot_spots.RECENT :]
        reviews: dict[Change, ChangeReview] = {}
        by_function = {}
        for change, reviewed in review_each(dict.fromkeys([*recent, *detailed, changes[-1]]), project, model):
            by_function[change] = hot_spots.risk_by_function(reviewed)
            if change in detailed or change is changes[-1]:
                reviews[change] = reviewed
        details = {
            detailed[change]: Detail(
                reasons=reviews[change].reasons,
                standing=str(reviews[change].standing or "") or None,
                functions=reviews[change].functions[:_MOST_FUNCTIONS],
                diff=shaded_diff(change, project, reviews[change]),
            )
            for change in shown(progress, "Shading diffs", project.counts.prepare(detailed))
        }
        rows = [
            CommitRow(
                commit=commit.hash,
                time=commit.time,
                subject=commit.subject[:160],
                risk=risk,
                lines_added=int(added),
                is_fix=commit in links,
                is_buggy=commit in inducing,
            )
            for commit, risk, added in zip(commits, risks.tolist(), sizes["lines_added"], strict=True)
        ]
        tested = is_ordinary & sizes["changes_code"] & np.array([bool(c.product_files) for c in changes])
        is_buggy, latest = np.array([row.is_buggy for row in rows]), reviews[changes[-1]]
        product = {file.path for file in history.changes.files_in(tip) if file.is_product}
        return Survey(
            name=(found.work_tree or found.common_folder).resolve().name.removesuffix(".git"),
            tip=name,
            usual_risk=latest.usual_risk if latest.standing else None,
            is_own=model.is_own,
            commits=rows,
            details=dict(sorted(details.items())),
            links=[
                (place[fix], place[cause.commit], round(cause.chance, 2))
                for fix, causes in links.items()
                for cause in causes
                if cause.commit in place
            ],
            hot_files=hot_spots.hot_files(changes, by_function, links, product),
            track_record=_track_record(is_buggy[tested], risks[tested], sizes["lines_added"][tested]),
            warnings=history.warnings(commits),
        )


def _worth_detail(risks: Array, is_eligible: Array) -> list[int]:
    order = np.argsort(-risks, kind="stable")
    order = order[is_eligible[order]]
    recent = order[order >= len(risks) - _RECENT][:_RISKIEST_OF_THE_RECENT]
    return sorted(
        {*order[:_RISKIEST].tolist(), *recent.tolist(), *order[order >= len(risks) - LATEST].tolist()}
    )


def _track_record(is_buggy: Array, risks: Array, lines_added: Array) -> TrackRecord | None:
    if is_buggy.sum() < _FEWEST_BUGGY or is_buggy.all():
        return None
    orders = {"Astonish": risks, "Lines added": lines_added}
    read = np.linspace(0, len(is_buggy), _CURVE_POINTS + 1).astype(int)
    curves = {
        name: (np.append(0, is_buggy[np.argsort(-order, kind="stable")].cumsum())[read] / is_buggy.sum())
        .round(3)
        .tolist()
        for name, order in orders.items()
    }
    metrics = {name: ranking_metrics(is_buggy, order) for name, order in orders.items()}
    return TrackRecord(len(is_buggy), int(is_buggy.sum()), metrics, curves)
