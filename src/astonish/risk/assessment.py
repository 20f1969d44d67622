"""The main job: which commits, functions and lines deserve review."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from astonish.core.errors import AstonishError, check_top
from astonish.core.findings import ChangeReview, Review
from astonish.core.limits import MAX_CHANGED_FILES
from astonish.core.progress import Progress, silent
from astonish.core.settings import Settings
from astonish.core.text import counted
from astonish.core.types import Paths, StrPath
from astonish.history.changes import Change
from astonish.history.git.configuration import settings_at
from astonish.history.git.repository import Repository
from astonish.history.git.selection import LATEST, Selection, select, settings_for
from astonish.history.git.uncommitted import check_size
from astonish.history.opening import History, open_clone
from astonish.risk.findings import risky_lines, worth_showing
from astonish.risk.models.catalogue import risk_model
from astonish.risk.models.checkpoints import Checkpoints
from astonish.risk.models.protocol import RiskModel
from astonish.risk.models.regression import MIN_INDUCING
from astonish.risk.pipeline import DIGITS, review_each
from astonish.risk.project import Project
from astonish.risk.rules import RULES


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
    unfitted = risk_model(model, embeddings, seed)
    check_top(top)
    if fail_above is not None and not 0 <= fail_above <= 1:
        raise AstonishError(f"--fail-above takes a probability from 0 to 1, not {fail_above:g}")
    found = Repository.find(repository)
    with open_clone(found, jobs, progress) as clone:
        selection = select(found, clone.objects, clone.commits, clone.gaps, revision, staged)
        history = History(clone, _settings(found, selection, fail_above), issues, online)
        project, settings, notes = Project(history), history.settings, list(selection.notes)
        changes, whole = _changes(history, selection, notes)
        checkpoints = Checkpoints(unfitted, project)
        models = {change: checkpoints.model_for(change) for change in filter(None, [*changes, whole])}
        # A range's findings come from the whole, so only the commits that are listed need a full review.
        listed = _riskiest(changes, project, models)[: (top if whole else top and LATEST) or None]
        reviews = _reviews([*listed, *filter(None, [whole])], project, models, top)
        ranked, overall = [reviews[change] for change in listed], reviews[whole] if whole else None
        findings = [
            finding for reviewed in ([overall] if overall else ranked) for finding in reviewed.findings
        ]
        if overall and settings.fail_above is not None and any(r.risk > settings.fail_above for r in ranked):
            findings += risky_lines(overall, settings.max_findings)
        newest = next(iter(models), None)
        return Review(
            scope=selection.scope or f"the latest {counted(len(changes), 'commit')}",
            model="own" if newest and models[newest].is_own else "prior",
            training=(models[newest] if newest else unfitted).training,
            commits=[_cut(reviewed, top) for reviewed in ranked[: top or None]],
            commits_scored=len(changes),
            overall=overall and _cut(overall, top),
            findings=worth_showing(findings, settings),
            fail_above=settings.fail_above,
            notes=[*(_model_notes(newest, project, models[newest]) if newest else ()), *notes],
            warnings=[
                *history.warnings(
                    {*selection.commits, *(project.past.commits_read(newest) if newest else ())}
                ),
                *dict.fromkeys(warning for one in models.values() for warning in one.warnings),
            ],
            rules={rule.id: rule.documentation for rule in RULES},
        )


def _settings(repository: Repository, selection: Selection, fail_above: float | None) -> Settings:
    settings = settings_for(repository, selection, is_gated=fail_above is not None)
    if selection.tip or settings.revision:
        # A change may dismiss its own findings, since that leaves the gate alone.
        own = settings_at(repository, selection.tip.hash if selection.tip else None)
        settings = replace(settings, dismissed=settings.dismissed + own.dismissed)
    return settings if fail_above is None else replace(settings, fail_above=fail_above)


def _changes(history: History, selection: Selection, notes: list[str]) -> tuple[list[Change], Change | None]:
    """What is to be ranked, newest first, and a range as a whole. What is passed over is added to `notes`."""
    changes, whole = history.changes.of_each(selection.commits), None
    if selection.scope is None:
        # A project's first import need not keep its later commits from being shown.
        notes += [
            f"Commit {commit.hash[:12]} changes over {MAX_CHANGED_FILES:,} source files, and is left out."
            for commit, change in zip(selection.commits, changes, strict=True)
            if change.is_known and len(change.files) > MAX_CHANGED_FILES
        ]
        changes = [change for change in changes if change.is_known and len(change.files) <= MAX_CHANGED_FILES]
        if not (changes or notes):
            notes.append("No commit here has its parent, so what they changed is unknown.")
    elif selection.tree:
        changes = [history.changes.uncommitted(selection.base, selection.tree, selection.scope.capitalize())]
    elif selection.tip:
        (whole,) = history.changes.between([(selection.base, selection.tip)], "The whole range")
    for change in filter(None, [*changes, whole]):
        name = f"commit {change.commit.hash[:12]}" if change.commit else change.title.lower()
        if not change.is_known:
            reason = " ".join(history.warnings())
            raise AstonishError(f"what {name} changed is unknown, for its parent is not here. {reason}")
        check_size(len(change.files), name)
    return changes, whole


def _by_model(changes: Sequence[Change], models: dict[Change, RiskModel]) -> dict[RiskModel, list[Change]]:
    groups = defaultdict(list)
    for change in changes:
        groups[models[change]].append(change)
    return groups


def _riskiest(changes: Sequence[Change], project: Project, models: dict[Change, RiskModel]) -> list[Change]:
    if len(changes) < 2:
        return list(changes)
    project.sizes(changes[::-1])  # all at once, oldest first
    risks: dict[Change, float] = {}
    for model, group in _by_model(changes[::-1], models).items():
        risks.update(zip(group, model.risks(group, project).round(DIGITS).tolist(), strict=True))
    return sorted(changes, key=lambda change: -risks[change])


def _reviews(
    changes: Sequence[Change], project: Project, models: dict[Change, RiskModel], top: int
) -> dict[Change, ChangeReview]:
    return {
        change: reviewed
        for model, group in _by_model(changes, models).items()
        for change, reviewed in review_each(group, project, model, RULES, top or None)
    }


def _cut(reviewed: ChangeReview, top: int) -> ChangeReview:
    return replace(reviewed, functions=reviewed.functions[: top or None], lines=reviewed.lines[: top or None])


def _model_notes(newest: Change, project: Project, model: RiskModel) -> list[str]:
    """What the newest change was scored with, and what past it had to do without."""
    training, is_cut_short = model.training, project.past.is_cut_short(newest)
    if model.is_own:
        bulk = training.bulk_commits_left_out
        note = (
            f"Learned from this repository: {counted(training.commits, 'earlier commit')}, of which "
            f"{training.inducing:,} later needed a fix"
            + (f" ({counted(bulk, 'bulk commit')} left out)." if bulk else ".")
        )
    elif not model.learns:
        ((fixes, commits),) = project.past.fix_rates([newest])
        note = "Scored with the shipped prior" + (
            f", set to this repository's rate of fixes: {fixes:,} in {counted(commits, 'recent change')}."
            if fixes
            else "."
        )
    elif project.history.clone.repository.shallow or training.is_patchy:
        note = "Scored with the shipped prior, because this clone lacks part of the history."
    else:
        note = (
            f"Scored with the shipped prior. This repository's own model takes over once {MIN_INDUCING} of "
            f"its commits are known to have needed a fix ({training.inducing} so far)."
        )
    if not is_cut_short:
        return [note]
    earlier = counted(len(project.past.commits_read(newest)), "earlier commit")
    return [
        note,
        f"This clone holds only {earlier}, so older fixes and the rate of fixes before are unknown.",
    ]
