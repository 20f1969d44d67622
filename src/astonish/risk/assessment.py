"""The main job: which commits, functions and lines deserve review."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from astonish.core.errors import AstonishError, check_top
from astonish.core.findings import ChangeReview, Finding, ReplacedCode, Review
from astonish.core.git import decode_path
from astonish.core.limits import BULK_FILES, BULK_LINES
from astonish.core.progress import Progress, silent
from astonish.core.types import Paths, StrPath, as_paths
from astonish.history.changes import Change
from astonish.history.git.commits import Commit
from astonish.history.git.hosting import web_host
from astonish.history.git.repository import Repository
from astonish.history.git.scope import Scope
from astonish.history.git.selection import select
from astonish.history.git.uncommitted import touched_files
from astonish.history.kinds import Kinds
from astonish.history.opening import History, open_clone
from astonish.history.under_review import UnderReview, under_review
from astonish.risk.findings import replaced_code, shown_and_dismissed
from astonish.risk.gates import check_nothing_escapes, check_readable, gate_warnings, with_the_whole
from astonish.risk.models.catalogue import risk_model
from astonish.risk.models.checkpoints import Checkpoints
from astonish.risk.models.notes import model_notes
from astonish.risk.models.protocol import RiskModel
from astonish.risk.pipeline import DIGITS, review_each, source_after
from astonish.risk.project import Project
from astonish.risk.review_settings import review_settings, settings_after
from astonish.risk.rule_choice import documentation_of, enabled_rules, gated_rules, rule_names
from astonish.risk.rules import Rule

_BULK = (
    f"The rules were not run on a change of over {BULK_FILES} files or {BULK_LINES:,} lines. "
    "A gate on findings, such as --fail-on any, runs them."
)


def assess(
    repository: StrPath = ".",
    revision: str | None = None,
    *,
    paths: Paths = (),
    staged: bool = False,
    top: int = 10,
    model: str = "default",
    fail_above: float | None = None,
    fail_on: str | Sequence[str] = (),
    embeddings: StrPath | None = None,
    issues: Paths = (),
    online: bool = False,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Review:
    """Check changes against the rules, and rank them, their functions and their lines by the risk of a fix.

    `revision` is a commit or a range `A..B`. With neither it nor `staged`, the uncommitted changes are
    scored if they touch source, and otherwise the latest 20 commits. `top` cuts each ranking; 0 keeps all.
    `paths` narrows the review to some files, folders or wildcards.
    `fail_above` sets a gate on risk, and `fail_on` one on the findings of some rules, or of "any".
    `tripped` then reports them. Under a gate, uncommitted changes are reviewed even if they touch no source.
    `issues` are trackers or their exports, which say which commits are fixes; `embeddings` is the paper
    model's encoder.
    """
    unfitted = risk_model(model, embeddings, seed)
    check_top(top)
    if fail_above is not None and not 0 <= fail_above <= 1:
        raise AstonishError(f"--fail-above takes a probability from 0 to 1, not {fail_above:g}")
    found, paths, asked = Repository.find(repository), as_paths(paths), rule_names(fail_on)
    with open_clone(found, jobs, progress) as clone:
        scope = Scope.of(found, paths)
        selection = select(found, clone.commits, clone.gaps, revision, staged)
        touched = touched_files(found) if revision is None else []
        settings = review_settings(found, selection, fail_above, fail_above is not None or bool(asked))
        rules, gated = enabled_rules(settings), gated_rules(asked, settings)
        is_gated = bool(gated) or settings.fail_above is not None
        touched_paths = [decode_path(file.path) for file in touched]
        kinds = Kinds.read(found, clone.objects, settings, selection.end, touched_paths)
        history = History(clone, settings, kinds, issues, online)
        project = Project(history, reads_bulk=bool(gated))
        subject = under_review(history, selection, scope, touched, is_gated)

        reviews = _Reviews(subject, project, unfitted, rules, top or None)
        checked = list(reviews.checked.values())
        findings, dismissed = shown_and_dismissed((f for one in checked for f in one.findings), settings)
        unscored = list(dict.fromkeys(file for one in checked for file in one.unscored))
        warnings = []
        if is_gated:
            check_readable(subject, project, needs_the_base=bool(gated))
            check_nothing_escapes(subject, project, settings_after(found, selection))
            warnings += gate_warnings(subject, project, unscored, gated)
        if rules and not gated and any(one.bulk for one in checked):
            warnings.append(_BULK)
        warnings += history.warnings(reviews.commits_read(), is_narrowed=bool(paths))
        warnings += dict.fromkeys(warning for one in reviews.models.values() for warning in one.warnings)

        newest = reviews.newest
        used = reviews.models[newest] if newest else unfitted
        return Review(
            scope=subject.description,
            model="own" if used.is_own else "prior",
            training=used.training,
            commits=reviews.riskiest,
            commits_scored=len(subject.changes),
            overall=reviews.overall,
            findings=findings,
            dismissed=dismissed,
            unscored=unscored,
            partly_parsed=list(dict.fromkeys(path for one in checked for path in one.parse_errors)),
            fail_above=settings.fail_above,
            fail_on=gated,
            notes=[*(model_notes(newest, project, used) if newest else ()), *subject.notes],
            warnings=warnings,
            rules=documentation_of(rules, settings),
            replaced=_replaced(findings, list(reviews.checked), project),
            subjects={c.end.hash: c.title for c in reviews.checked if c.end} if subject.is_fallback else {},
            host=web_host(found),
        )


class _Reviews:
    """The reviews of all that is under review, each by the model that was fitted before its change."""

    def __init__(
        self, subject: UnderReview, project: Project, model: RiskModel, rules: Sequence[Rule], top: int | None
    ) -> None:
        self._changes, self._project, self._top = subject.changes, project, top
        checkpoints, whole = Checkpoints(model, project), subject.whole
        self.models = {change: checkpoints.model_for(change) for change in with_the_whole(subject)}
        self.newest = next(iter(self.models), None)
        # A range's findings come from the whole, so its commits need a review only if they are listed.
        to_check, listed = [whole] if whole else subject.changes, self._by_risk()[:top]
        reviews = self._review(to_check, rules)
        reviews |= self._review([change for change in listed if change not in reviews], rules=())
        self.checked = {change: reviews[change] for change in to_check}  # those that the rules read
        self.riskiest = [self._cut(reviews[change]) for change in listed]
        self.overall = self._cut(reviews[whole]) if whole else None

    def commits_read(self) -> set[Commit]:
        """The commits under review, and the recent past of the newest."""
        own = {change.commit for change in self._changes if change.commit}
        return own.union(self._project.past.commits_read(self.newest)) if self.newest else own

    def _by_risk(self) -> list[Change]:
        if len(self._changes) < 2:
            return list(self._changes)
        oldest_first = self._changes[::-1]
        self._project.sizes(oldest_first)  # measuring them all at once is quicker
        risks: dict[Change, float] = {}
        for model, group in self._by_model(oldest_first).items():
            risks.update(zip(group, model.risks(group, self._project).round(DIGITS).tolist(), strict=True))
        return sorted(self._changes, key=lambda change: -risks[change])

    def _review(self, changes: Sequence[Change], rules: Sequence[Rule]) -> dict[Change, ChangeReview]:
        return {
            change: reviewed
            for model, group in self._by_model(changes).items()
            for change, reviewed in review_each(group, self._project, model, rules, self._top)
        }

    def _by_model(self, changes: Sequence[Change]) -> dict[RiskModel, list[Change]]:
        groups = defaultdict(list)
        for change in changes:
            groups[self.models[change]].append(change)
        return groups

    def _cut(self, reviewed: ChangeReview) -> ChangeReview:
        return replace(reviewed, functions=reviewed.functions[: self._top], lines=reviewed.lines[: self._top])


def _replaced(findings: Sequence[Finding], changes: Sequence[Change], project: Project) -> ReplacedCode:
    found: ReplacedCode = {}
    for change in changes:
        own = [finding for finding in findings if finding.commit == (change.end and change.end.hash)]
        found |= replaced_code(own, partial(source_after, change, project))
    return found
