"""The main job: which commits, functions and lines deserve review."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from astonish.core.errors import AstonishError, check_top
from astonish.core.findings import ChangeReview, Review
from astonish.core.git import decode_path
from astonish.core.progress import Progress, silent
from astonish.core.settings import Settings
from astonish.core.text import counted
from astonish.core.types import Paths, StrPath, as_paths
from astonish.history.changes import Change
from astonish.history.edits.analysis import MISSING
from astonish.history.git.configuration import settings_at
from astonish.history.git.repository import Repository
from astonish.history.git.scope import Scope
from astonish.history.git.selection import Range, Selection, select, settings_for
from astonish.history.git.uncommitted import touched_files
from astonish.history.kinds import Kinds
from astonish.history.opening import History, open_clone
from astonish.history.under_review import LATEST, under_review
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
    paths: Paths = (),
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
    `paths` narrows the review to some files, folders or wildcards.
    `fail_above` sets the gate, which `tripped` then reports.
    `issues` are trackers or their exports, which say which commits are fixes; `embeddings` is the paper
    model's encoder.
    """
    unfitted = risk_model(model, embeddings, seed)
    check_top(top)
    if fail_above is not None and not 0 <= fail_above <= 1:
        raise AstonishError(f"--fail-above takes a probability from 0 to 1, not {fail_above:g}")
    found, paths = Repository.find(repository), as_paths(paths)
    with open_clone(found, jobs, progress) as clone:
        scope, selection = Scope.of(found, paths), select(found, clone.commits, clone.gaps, revision, staged)
        touched = touched_files(found) if revision is None else []
        settings = _settings(found, selection, fail_above)
        kinds = Kinds.read(
            found, clone.objects, settings, selection.end, [decode_path(one.path) for one in touched]
        )
        history = History(clone, settings, kinds, issues, online)
        project, subject = Project(history), under_review(history, selection, scope, touched)
        changes, whole = subject.changes, subject.whole
        checkpoints = Checkpoints(unfitted, project)
        models = {change: checkpoints.model_for(change) for change in filter(None, [*changes, whole])}
        # A range's findings come from the whole, so only the commits that are listed need a full review.
        listed = _riskiest(changes, project, models)[: (top if whole else top and LATEST) or None]
        reviews = _reviews([*listed, *filter(None, [whole])], project, models, top)
        ranked, overall = [reviews[change] for change in listed], reviews[whole] if whole else None
        judged = [overall] if overall else ranked
        unscored = list(dict.fromkeys(file for reviewed in judged for file in reviewed.unscored))
        is_unread = subject.is_unknown or any(file.reason == MISSING for file in unscored)
        if is_unread and settings.fail_above is not None:
            remedy = " ".join(clone.gaps.warnings())
            raise AstonishError(f"the gate cannot judge a change that this clone does not hold. {remedy}")
        findings = [finding for reviewed in judged for finding in reviewed.findings]
        if overall and settings.fail_above is not None and any(r.risk > settings.fail_above for r in ranked):
            findings += risky_lines(overall, settings.max_findings)
        newest = next(iter(models), None)
        searched = {change.commit for change in changes if change.commit}
        searched.update(project.past.commits_read(newest) if newest else ())
        return Review(
            scope=subject.description,
            model="own" if newest and models[newest].is_own else "prior",
            training=(models[newest] if newest else unfitted).training,
            commits=[_cut(reviewed, top) for reviewed in ranked[: top or None]],
            commits_scored=len(changes),
            overall=overall and _cut(overall, top),
            findings=worth_showing(findings, settings),
            unscored=unscored,
            fail_above=settings.fail_above,
            notes=[*(_model_notes(newest, project, models[newest]) if newest else ()), *subject.notes],
            warnings=[
                *history.warnings(searched, is_narrowed=bool(paths)),
                *dict.fromkeys(warning for one in models.values() for warning in one.warnings),
            ],
            rules={rule.id: rule.documentation for rule in RULES},
        )


def _settings(repository: Repository, selection: Selection, fail_above: float | None) -> Settings:
    settings = settings_for(repository, selection, is_gated=fail_above is not None)
    tip = selection.end.hash if isinstance(selection, Range) else None
    if tip or settings.revision:
        # A change may dismiss its own findings, since that leaves the gate alone.
        own = settings_at(repository, tip)
        settings = replace(settings, dismissed=settings.dismissed + own.dismissed)
    return settings if fail_above is None else replace(settings, fail_above=fail_above)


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
        ((fixes, commits),) = project.fix_rates([newest]).tolist()
        note = "Scored with the shipped prior" + (
            f". Base rate: {fixes:,} of {counted(commits, 'recent change')} here say that they are fixes."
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
