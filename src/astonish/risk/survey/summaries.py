"""What the report says of each commit. It is worked out once, on all cores, and kept in the cache."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from math import ceil
from pathlib import Path
from typing import NamedTuple

from astonish.core.build import digest
from astonish.core.cache import Stage
from astonish.core.findings import ChangeReview, Finding
from astonish.core.jobs import run_all
from astonish.core.text import shortened
from astonish.history.changes import Change
from astonish.history.fixes.trackers import Bugs
from astonish.history.git.repository import Repository
from astonish.history.opening import open_history
from astonish.risk.findings import shown_and_dismissed
from astonish.risk.models.catalogue import risk_model
from astonish.risk.pipeline import review_each
from astonish.risk.project import Project
from astonish.risk.rule_choice import enabled_rules
from astonish.syntax.functions import without_place

_MOST_FUNCTIONS, _MOST_LINES, _WIDEST = 5, 3, 160
_FEWEST_FOR_A_WORKER = 400  # commits; it must first read the tree and the past that they build on
_TASKS_FOR_A_WORKER = 3
_PER_SAVE = 100


class Place(NamedTuple):
    """A function or a line that is worth reading first."""

    path: str
    line: int
    last_line: int
    text: str  # the function's name, or the line's code
    risk: float
    is_deleted: bool = False  # `text` is code that went from just there


@dataclass(frozen=True)
class CommitSummary:
    reasons: list[str]
    standing: str | None
    functions: list[Place]
    lines: list[Place]
    findings: list[Finding]

    @classmethod
    def of(cls, reviewed: ChangeReview, findings: list[Finding]) -> "CommitSummary":
        functions = [one for one in reviewed.functions[:_MOST_FUNCTIONS] if one.risk]
        lines = [line for line in reviewed.lines if not line.dismissed][:_MOST_LINES]
        return cls(
            reasons=reviewed.reasons,
            standing=str(reviewed.standing) if reviewed.standing and reviewed.risk else None,
            functions=[
                Place(
                    path=f.path,
                    line=f.start_line,
                    last_line=f.end_line,
                    text=without_place(f.name),
                    risk=round(f.risk, 3),
                )
                for f in functions
            ],
            lines=[
                Place(
                    path=line.path,
                    line=line.line,
                    last_line=line.line,
                    text=shortened((line.deleted[0] if line.deleted else line.code).strip(), _WIDEST),
                    risk=round(line.risk, 3),
                    is_deleted=bool(line.deleted),
                )
                for line in lines
            ],
            findings=findings,
        )

    def to_bytes(self) -> bytes:
        return json.dumps(asdict(self)).encode()

    @classmethod
    def from_bytes(cls, packed: bytes) -> "CommitSummary":
        fields = json.loads(packed)
        return cls(
            reasons=fields["reasons"],
            standing=fields["standing"],
            functions=[Place(*place) for place in fields["functions"]],
            lines=[Place(*place) for place in fields["lines"]],
            findings=[Finding.from_json(finding) for finding in fields["findings"]],
        )


class _Task(NamedTuple):
    folder: Path
    bugs: Bugs | None
    commits: list[str]


def summaries_of(changes: Sequence[Change], project: Project) -> dict[Change, CommitSummary]:
    """The summaries of some commits, which come oldest first."""
    history, stage, keys = project.history, _stage(project), _keys(changes, project)
    held = stage.holds(keys.values())
    missing = [change.commit.hash for change in changes if change.commit and keys[change] not in held]
    if history.jobs > 1 and len(missing) > 2 * _FEWEST_FOR_A_WORKER:
        size = max(_FEWEST_FOR_A_WORKER, ceil(len(missing) / (_TASKS_FOR_A_WORKER * history.jobs)))
        folder = history.clone.repository.git.folder
        tasks = [
            _Task(folder, history.fixes.bugs, missing[at : at + size]) for at in range(0, len(missing), size)
        ]
        history.progress("Reviewing commits", 0, len(missing))
        for done, _ in enumerate(run_all(_fill_cache, tasks, history.jobs), 1):
            history.progress("Reviewing commits", min(done * size, len(missing)), len(missing))
    stored = stage.read(keys.values())
    found = {change: CommitSummary.from_bytes(stored[key]) for change, key in keys.items() if key in stored}
    found.update(_reviewed([change for change in changes if change not in found], project))
    return {change: found[change] for change in changes}


def _fill_cache(task: _Task) -> None:
    with open_history(Repository.find(task.folder), 1, issues=task.bugs or ()) as history:
        commits = history.commits.named(task.commits)
        for _ in _reviewed(history.changes.of_each(list(commits.values())), Project(history)):
            pass


def _reviewed(changes: Sequence[Change], project: Project) -> Iterator[tuple[Change, CommitSummary]]:
    stage, keys, unsaved = _stage(project), _keys(changes, project), dict[str, bytes]()
    rules = enabled_rules(project.settings)
    for change, reviewed in review_each(changes, project, risk_model("default"), rules, _MOST_LINES):
        by_rules = [finding for finding in reviewed.findings if finding.rule in {rule.id for rule in rules}]
        summary = CommitSummary.of(reviewed, shown_and_dismissed(by_rules, project.settings)[0])
        unsaved[keys[change]] = summary.to_bytes()
        if len(unsaved) == _PER_SAVE:
            stage.write(unsaved)
            unsaved = {}
        yield change, summary
    stage.write(unsaved)


def _stage(project: Project) -> Stage:
    return project.history.stage("summaries", __name__)


def _keys(changes: Sequence[Change], project: Project) -> dict[Change, str]:
    rules = [rule.id for rule in enabled_rules(project.settings)]
    inputs = digest(project.history.labels_key, rules, project.settings.dismissed)
    return {change: f"{change.key} {inputs}" for change in changes}
