"""A whole repository's risk, for the HTML report."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from astonish.core.arrays import Array
from astonish.core.errors import AstonishError
from astonish.core.findings import FunctionFinding
from astonish.core.progress import Progress, shown, silent
from astonish.core.types import Paths, StrPath
from astonish.history.commits import Commit
from astonish.history.mining import open_history
from astonish.history.repository import Repository
from astonish.history.selection import LATEST
from astonish.history.tracing import ignored_commits
from astonish.risk.diffs import FileDiff, shaded_diff
from astonish.risk.facts import Facts
from astonish.risk.hot_spots import HotFile, hot_files
from astonish.risk.labels import Labelled, history_behind, own_labels
from astonish.risk.metrics import Metrics, ranking_metrics
from astonish.risk.naturalness import in_walking_order
from astonish.risk.ranking import finding_for
from astonish.risk.training import Judge, change_facts, checkpoint_for_child_of, judge_at

_MOST_CHECKPOINTS, _RISKIEST, _RISKIEST_OF_THE_RECENT, _RECENT = 8, 50, 50, 300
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
    functions: list[FunctionFinding]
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
    usual_risk: float
    is_own: bool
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
        (tip,) = history.read([name])
        history.analyse()
        facts, commits = Facts(history), history_behind(tip)
        if not commits:
            raise AstonishError(" ".join(["no commit here has its parent.", *history.warnings()]))
        labelled, judges = own_labels(facts, tip), _judges(facts, commits)
        measures, place = (
            change_facts(facts, "default", commits),
            {c: index for index, c in enumerate(commits)},
        )
        risks = np.zeros(len(commits))
        for judge in {id(judge): judge for judge in judges}.values():
            own = np.array([other is judge for other in judges])
            risks[own] = judge.change_risk(measures[own], measures[own])
        fixes, ignored = facts.tracer.fixes_among(commits), ignored_commits(history, name)[0]
        links = [
            (place[fix], place[suspect.commit], round(suspect.chance, 2))
            for fix in fixes
            for suspect in facts.tracer.trace(fix, ignored)
            if suspect.commit in place
        ]
        rows = [
            CommitRow(
                c.hash,
                c.time,
                c.subject[:160],
                round(risk, 4),
                int(added),
                c in fixes,
                c in labelled.buggy_lines,
            )
            for c, risk, added in zip(commits, risks.tolist(), measures["lines_added"].tolist(), strict=True)
        ]
        risky = in_walking_order(history, {commits[index] for index in _worth_detail(risks, measures)})
        details = {
            place[commit]: _detail(facts, commit, judges[place[commit]], measures[[place[commit]]])
            for commit in shown(progress, "Shading diffs", risky)
        }
        tested = [place[commit] for commit in labelled.commits]
        return Survey(
            (found.work_tree or found.common_folder).resolve().name.removesuffix(".git"),
            name,
            judges[-1].usual_risk,
            judges[-1].is_own,
            rows,
            dict(sorted(details.items())),
            links,
            hot_files(facts, tip, commits, risks, judges[-1].line),
            _track_record(labelled, risks[tested], measures[tested]),
            history.warnings(),
        )


def _judges(facts: Facts, commits: Sequence[Commit]) -> list[Judge]:
    """The latest commits get the judges that `risk` gives them; the rest share a few earlier ones."""
    own = [checkpoint_for_child_of(commit.parent) for commit in commits]
    spaced = [*own[:: len(own) // _MOST_CHECKPOINTS + 1], *own[-LATEST:]]
    kept = sorted(filter(None, set(spaced)), key=lambda point: (-point.depth, point.hash))
    chosen = {
        mine: mine and next((p for p in kept if mine.at_depth(p.depth) is p), None) for mine in set(own)
    }
    points = sorted(set(chosen.values()), key=lambda point: point.depth if point else -1)
    judges = {
        point: judge_at(facts, "default", point) for point in shown(facts.history.progress, "Fitting", points)
    }
    return [judges[chosen[mine]] for mine in own]


def _worth_detail(risks: Array, measures: Array) -> set[int]:
    order = np.argsort(-risks, kind="stable")
    order = order[(measures["written"][order] > 0) & (measures["is_bulk"][order] == 0)]
    recent = order[order >= len(risks) - _RECENT][:_RISKIEST_OF_THE_RECENT]
    return {*order[:_RISKIEST].tolist(), *recent.tolist(), *order[order >= len(risks) - LATEST].tolist()}


def _detail(facts: Facts, commit: Commit, judge: Judge, measures: Array) -> Detail:
    finding = finding_for(facts, commit, judge, measures, 5)
    line_risks = finding.risk * judge.line.shares(facts.lines(commit).lines)
    return Detail(finding.reasons, finding.functions, shaded_diff(facts, commit, line_risks))


def _track_record(labelled: Labelled, risks: Array, measures: Array) -> TrackRecord | None:
    """On the commits that touch the product."""
    counted = measures["touches_product"] > 0
    is_buggy = labelled.is_buggy[counted]
    if is_buggy.sum() < _FEWEST_BUGGY or is_buggy.all():
        return None
    orders = {"Astonish": risks[counted], "Lines added": measures["lines_added"][counted]}
    read = np.linspace(0, len(is_buggy), _CURVE_POINTS + 1).astype(int)
    curves = {
        name: (np.append(0, is_buggy[np.argsort(-order, kind="stable")].cumsum())[read] / is_buggy.sum())
        .round(3)
        .tolist()
        for name, order in orders.items()
    }
    metrics = {name: ranking_metrics(is_buggy, order) for name, order in orders.items()}
    return TrackRecord(len(is_buggy), int(is_buggy.sum()), metrics, curves)
