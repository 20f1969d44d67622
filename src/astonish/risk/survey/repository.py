"""A whole repository's risk, for the HTML report."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from astonish.core.arrays import Array
from astonish.core.errors import AstonishError
from astonish.core.findings import Finding
from astonish.core.frames import table_of
from astonish.core.links import WebHost
from astonish.core.notebook import Result
from astonish.core.progress import Progress, shown, silent
from astonish.core.types import Paths, StrPath
from astonish.history.changes import Change
from astonish.history.git.commits import Commit
from astonish.history.git.hosting import web_host
from astonish.history.git.repository import Repository
from astonish.history.git.scope import Scope
from astonish.history.opening import open_history
from astonish.history.szz.causes import Cause
from astonish.history.under_review import LATEST
from astonish.risk.evaluation.records import Outcome, Replay, outcomes_of
from astonish.risk.hot_spots import HotSpots, hot_spots_at
from astonish.risk.labels import Labeller
from astonish.risk.models.catalogue import risk_model
from astonish.risk.pipeline import DIGITS, FEWEST_PEERS
from astonish.risk.project import Project
from astonish.risk.rule_choice import enabled_rules
from astonish.risk.survey.diffs import Diff, diff_of
from astonish.risk.survey.shading import Shading, shadings
from astonish.risk.survey.summaries import CommitSummary, summaries_of
from astonish.risk.survey.track_record import RuleVerdict, TrackRecord, ranking_record, rule_verdicts
from astonish.syntax.functions import ANONYMOUS, undecorated

if TYPE_CHECKING:
    import pyarrow

_LATEST_DIFFS = 500
_ROOM_FOR_DIFFS = 30_000_000  # characters, which take about 7 MB in the page
_RISKIEST, _RECENT = 50, 300
_MOST_HOT_SPOTS = 100
_MOST_NAMES = 300  # of a commit's paths, and of its functions


class CommitRow(NamedTuple):
    commit: str
    time: int
    subject: str
    risk: float
    lines_added: int
    is_fix: bool
    is_buggy: bool
    paths: list[str]
    functions: list[str]


class DatedFinding(NamedTuple):
    commit: int
    finding: Finding
    done_by: int | None  # the later commit that did as it said


class Link(NamedTuple):
    fix: int
    cause: int  # the commit that induced it
    chance: float


@dataclass(frozen=True, repr=False)
class Survey(Result):
    """All that the report shows of a history."""

    parts = ("commits",)

    name: str
    tip: str
    host: WebHost | None
    usual_risk: float | None  # None where there are too few commits to say
    commits: list[CommitRow]  # oldest first; what follows refers to them by place
    details: list[CommitSummary]
    diffs: dict[int, Diff]
    shadings: dict[int, Shading]
    findings: list[DatedFinding]
    links: list[Link]
    hot_spots: HotSpots
    track_record: TrackRecord | None
    rules: list[RuleVerdict]
    warnings: list[str]

    def _table(self, part: str) -> "pyarrow.Table":
        return table_of(row._asdict() for row in self.commits)


def survey(
    repository: StrPath = ".",
    revision: str | None = None,
    *,
    issues: Paths = (),
    online: bool = False,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Survey:
    """Review the latest 10,000 commits up to HEAD or `revision`, each by only what was known before it."""
    found = Repository.find(repository)
    if not (name := found.resolve(revision) if revision else found.head()):
        raise AstonishError("this repository has no commits to report on")
    with open_history(found, jobs, progress, issues, online) as history:
        tip, project, model = history.commits[name], Project(history), risk_model("default")
        labeller = Labeller(history)
        changes = [one for one in history.changes.of_each(labeller.commits_behind(tip)) if one.is_known]
        if not changes:
            raise AstonishError(" ".join(["no commit here has its parent.", *history.warnings()]))
        commits = [change.commit for change in changes if change.commit]
        place = {commit: index for index, commit in enumerate(commits)}
        causes = labeller.links(commits)
        links = _links(causes, place)
        risks, sizes = model.risks(changes, project).round(DIGITS), project.sizes(changes)
        summaries = list(summaries_of(changes, project).values())
        is_buggy = np.isin(np.arange(len(changes)), [link.cause for link in links])
        is_checked = (sizes["files"] > 0) & np.array([not change.is_bulk for change in changes])
        findings = [
            (c, finding) for c, one in zip(changes, summaries, strict=True) for finding in one.findings
        ]
        outcomes = outcomes_of(project, tip, findings)
        to_shade = _worth_shading(risks, is_checked & (sizes["written"] > 0))
        latest = np.flatnonzero(sizes["changes_code"])[::-1][:_LATEST_DIFFS].tolist()
        others = _worth_a_diff(outcomes, links, list(causes), place)
        diffs = _diffs({*latest, *to_shade}, others, changes, summaries, progress)
        shaded = shadings({changes[index]: diffs[index] for index in to_shade}, project)
        peers = project.peers(changes[-1])
        return Survey(
            name=(found.work_tree or found.common_folder).resolve().name.removesuffix(".git"),
            tip=name,
            host=web_host(found),
            usual_risk=float(model.risks(peers, project).mean()) if len(peers) >= FEWEST_PEERS else None,
            commits=[
                _row(
                    change,
                    risk=float(risks[at]),
                    lines_added=int(sizes["lines_added"][at]),
                    is_fix=change.commit in causes,
                    is_buggy=bool(is_buggy[at]),
                )
                for at, change in enumerate(changes)
            ],
            details=summaries,
            diffs=diffs,
            shadings={index: shaded[changes[index]] for index in to_shade},
            findings=[
                DatedFinding(place[one.commit], one.finding, place.get(one.done_by) if one.done_by else None)
                for one in outcomes
            ],
            links=links,
            hot_spots=hot_spots_at(history, tip, Scope(), _MOST_HOT_SPOTS),
            track_record=ranking_record(
                is_buggy[is_checked], risks[is_checked], sizes["lines_added"][is_checked]
            ),
            rules=rule_verdicts(
                {rule.id: rule.documentation.partition("\n")[0] for rule in enabled_rules(project.settings)},
                Replay(int(is_checked.sum()), outcomes),
                checked=list(compress(commits, is_checked)),
                buggy=set(compress(commits, is_buggy)),
            ),
            warnings=history.warnings(commits),
        )


def _links(causes: Mapping[Commit, list[Cause]], place: Mapping[Commit, int]) -> list[Link]:
    """The links from fixes to those of their causes that the survey has."""
    return [
        Link(place[fix], place[cause.commit], round(cause.chance, 2))
        for fix in causes
        for cause in causes[fix]
        if cause.commit in place
    ]


def _worth_a_diff(
    outcomes: Sequence[Outcome], links: Sequence[Link], fixes: Sequence[Commit], place: Mapping[Commit, int]
) -> list[int]:
    """The commits with findings, then fixes with their causes, then the other fixes; each newest first."""
    return [
        *(place[outcome.commit] for outcome in reversed(outcomes)),
        *(index for link in sorted(links, reverse=True) for index in (link.fix, link.cause)),
        *(place[fix] for fix in reversed(fixes)),
    ]


def _row(change: Change, risk: float, lines_added: int, is_fix: bool, is_buggy: bool) -> CommitRow:
    assert change.commit
    functions = (one.after or one.before for file in change.files for one in file.edit.functions)
    names = dict.fromkeys(undecorated(one.name).removesuffix(f".{ANONYMOUS}") for one in functions if one)
    return CommitRow(
        commit=change.commit.hash,
        time=change.commit.time,
        subject=change.commit.subject[:160],
        risk=risk,
        lines_added=lines_added,
        is_fix=is_fix,
        is_buggy=is_buggy,
        paths=[file.path for file in (*change.files, *change.renames)][:_MOST_NAMES],
        functions=[name for name in names if name != ANONYMOUS][:_MOST_NAMES],
    )


def _diffs(
    needed: Collection[int],
    others: Iterable[int],
    changes: Sequence[Change],
    summaries: Sequence[CommitSummary],
    progress: Progress,
) -> dict[int, Diff]:
    """The diffs of the needed commits, and of the others in their order for as long as there is room."""
    found, room = {}, _ROOM_FOR_DIFFS
    for index in shown(progress, "Reading diffs", dict.fromkeys([*sorted(needed), *others])):
        if index in needed or room > 0:
            found[index] = diff_of(changes[index], summaries[index])
            room -= found[index].size
    return dict(sorted(found.items()))


def _worth_shading(risks: Array, is_eligible: Array) -> list[int]:
    """The riskiest of all, the riskiest of the recent, and the latest."""
    order = np.argsort(-risks, kind="stable")
    order = order[is_eligible[order]]
    recent = order[order >= len(risks) - _RECENT][:_RISKIEST]
    latest = order[order >= len(risks) - LATEST]
    return sorted({*order[:_RISKIEST].tolist(), *recent.tolist(), *latest.tolist()})
