"""The main job: which commits, functions and lines deserve review."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from astonish.core.errors import AstonishError, check_top
from astonish.core.findings import Finding, Review
from astonish.core.progress import Progress, silent
from astonish.core.settings import Settings
from astonish.core.text import counted
from astonish.core.types import Paths, StrPath
from astonish.history.commits import Commit
from astonish.history.configuration import settings_at
from astonish.history.mining import History, open_history
from astonish.history.repository import Repository
from astonish.history.selection import LATEST, Change, select, settings_for
from astonish.history.uncommitted import author_of_new_commits, check_size, make_commit
from astonish.risk.dismissal import CANDIDATE_LINES, annotate
from astonish.risk.facts import Facts
from astonish.risk.features import PAPER_MODELS
from astonish.risk.labels import history_behind
from astonish.risk.paper.verdict import Verdict
from astonish.risk.ranking import finding_for
from astonish.risk.training import (
    MIN_INDUCING,
    Judge,
    change_facts,
    check_model,
    checkpoint_for_child_of,
    judge_at,
    needs_fitting,
    prior,
)

if TYPE_CHECKING:
    from astonish.risk.paper.review import PaperJudge


def assess(
    repository: StrPath = ".",
    revision: str | None = None,
    *,
    staged: bool = False,
    top: int = 10,
    model: str = "default",
    fail_above: float | None = None,
    embeddings: StrPath | None = None,
    issues: Paths = (),
    online: bool = False,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Review:
    """Rank changes, and their functions and lines, by the chance that they will need a fix.

    `revision` is a commit or a range `A..B`. With neither it nor `staged`, the uncommitted changes are
    scored if they touch source, and otherwise the latest 20 commits. `top` cuts each list; 0 keeps all.
    `fail_above` sets the gate, which `tripped` then reports.
    `issues` are trackers or their exports, which say which commits are fixes; `embeddings` is the paper
    model's encoder.
    """
    encoder = check_model(model, embeddings)
    check_top(top)
    if fail_above is not None and not 0 <= fail_above <= 1:
        raise AstonishError(f"--fail-above takes a probability from 0 to 1, not {fail_above:g}")
    found = Repository.find(repository)
    settings = settings_for(found, revision, fail_above is not None)
    settings = settings if fail_above is None else replace(settings, fail_above=fail_above)
    # Which lines are annotated must not depend on how many are listed.
    most = max(top, CANDIDATE_LINES) if top else None
    with open_history(found, jobs, progress, issues, online, settings) as history:
        selection = select(history, revision, staged)
        facts, commits, change = Facts(history), selection.commits, selection.change
        if commits or change:
            history.analyse()
        parents = [commit.parent for commit in commits] + ([change.base] if change else [])
        paper = None
        if model in PAPER_MODELS:
            from astonish.risk.paper.review import PaperJudge

            paper, model = PaperJudge(facts, model, encoder, seed), "default"
        judges = _judges(facts, model, parents, commits)
        verdicts = [paper.verdict(checkpoint_for_child_of(c.parent), c) if paper else None for c in commits]
        findings = _ranked(facts, model, commits, judges, verdicts, top and max(top, LATEST), most)
        overall = None
        if change:
            finding = _judge_change(facts, model, change, judges[-1], paper, most)
            findings, overall = (findings, finding) if change.tip else ([finding], None)
        newest = judges[0] if judges else prior(model)
        if paper and parents:
            newest = replace(newest, is_own=paper.is_fitted(checkpoint_for_child_of(parents[0])))
        is_gated = settings.fail_above is not None and any(f.risk > settings.fail_above for f in findings)
        tip = change.tip if change else None
        dismissing = replace(settings, dismissed=settings.dismissed + _dismissed_at(found, settings, tip))
        annotations = annotate(
            [overall] if overall else findings, dismissing, is_gated and overall is not None
        )
        return Review(
            selection.scope,
            "own" if newest.is_own else "prior",
            newest.training,
            [_cut(finding, top) for finding in findings[: top or None]],
            len(commits) if overall or not change else 1,
            overall and _cut(overall, top),
            annotations,
            settings.fail_above,
            [_model_note(history, newest), *selection.notes],
            history.warnings() + (paper.warnings if paper else []),
        )


def _dismissed_at(repository: Repository, settings: Settings, tip: Commit | None) -> tuple[str, ...]:
    """A change may dismiss its own findings, since that leaves the gate alone."""
    return settings_at(repository, tip.hash if tip else None).dismissed if tip or settings.revision else ()


def _cut(finding: Finding, top: int) -> Finding:
    return replace(finding, functions=finding.functions[: top or None], lines=finding.lines[: top or None])


def _judges(
    facts: Facts, model: str, parents: Sequence[Commit | None], commits: Sequence[Commit]
) -> list[Judge]:
    """The judge for a change on top of each parent. All that they need is measured in one walk."""
    checkpoints = [checkpoint_for_child_of(parent) for parent in parents]
    unfitted = [point for point in set(checkpoints) if point and needs_fitting(facts.history, model, point)]
    facts.measure([*commits, *(commit for point in unfitted for commit in history_behind(point))])
    judges = {point: judge_at(facts, model, point) for point in dict.fromkeys(checkpoints)}
    return [judges[point] for point in checkpoints]


def _ranked(
    facts: Facts,
    model: str,
    commits: Sequence[Commit],
    judges: Sequence[Judge],
    verdicts: Sequence[Verdict | None],
    most_commits: int,
    top: int | None,
) -> list[Finding]:
    measures, changes = change_facts(facts, model, commits), facts.changes(commits)
    rows = [slice(index, index + 1) for index in range(len(commits))]
    risks = [
        verdict.risk if verdict else judge.change_risk(measures[row], changes[row])[0]
        for judge, row, verdict in zip(judges, rows, verdicts, strict=False)
    ]
    order = sorted(range(len(commits)), key=lambda index: -risks[index])[: most_commits or None]
    return [
        finding_for(facts, commits[index], judges[index], measures[rows[index]], top, verdicts[index])
        for index in order
    ]


def _judge_change(
    facts: Facts, model: str, change: Change, judge: Judge, paper: "PaperJudge | None", top: int | None
) -> Finding:
    history = facts.history
    latest = change.tip or change.base
    author = (
        change.tip.author
        if change.tip
        else author_of_new_commits(history.repository)
        if model == "kamei"
        else ""
    )
    name = make_commit(
        history.objects,
        change.tree,
        change.base.hash if change.base else None,
        latest.time if latest else 0,
        author,
    )
    checkpoint = checkpoint_for_child_of(change.base)
    paper = paper if paper and paper.is_fitted(checkpoint) else None  # fitted now, so that the work is kept
    with history.cache.provisional():
        commits = history.read([name])
        check_size(len(history.versions.tracked_in(commits[0])), "this")
        history.analyse()
        facts.measure(commits)
        verdict = paper.verdict(checkpoint, commits[0]) if paper else None
        finding = finding_for(facts, commits[0], judge, change_facts(facts, model, commits), top, verdict)
    return replace(finding, commit=change.tip.hash if change.tip else None, subject=change.title)


def _model_note(history: History, judge: Judge) -> str:
    training = judge.training
    if judge.is_own:
        bulk = training.bulk_commits_left_out
        return (
            f"Learned from this repository: {counted(training.commits, 'earlier commit')}, of which "
            f"{training.inducing:,} later needed a fix"
            + (f" ({counted(bulk, 'bulk commit')} left out)." if bulk else ".")
        )
    if history.repository.shallow or training.is_patchy:
        return "Scored with the shipped prior, because this clone lacks part of the history."
    return (
        f"Scored with the shipped prior. This repository's own model takes over once {MIN_INDUCING} of its "
        f"commits are known to have needed a fix ({training.inducing} so far)."
    )
