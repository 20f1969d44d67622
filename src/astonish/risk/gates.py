"""What a gate must have read before it may pass."""

from collections.abc import Iterable, Sequence

from astonish.core.errors import AstonishError
from astonish.core.findings import Unscored
from astonish.core.settings import Settings
from astonish.core.text import counted
from astonish.history.changes import Change
from astonish.history.edits.analysis import MISSING
from astonish.history.under_review import UnderReview
from astonish.risk.project import Project
from astonish.risk.rules.undoes_fix import UndoesFix
from astonish.syntax.outline.files import Outline

_MOST_PLACES = 10


def with_the_whole(subject: UnderReview) -> list[Change]:
    """The changes under review and, after those of a range, the range as one change."""
    return [*subject.changes, subject.whole] if subject.whole else list(subject.changes)


def check_readable(subject: UnderReview, project: Project, needs_the_base: bool) -> None:
    """Raise unless the clone holds all that is under review and, for the rules, the rest of its base."""
    changes = with_the_whole(subject)
    clone = project.history.clone
    is_unread = subject.is_unknown or (
        bool(clone.gaps) and any(file.reason == MISSING for change in changes for file in change.unscored)
    )
    if not is_unread and needs_the_base and clone.repository.is_partial:
        bases = {change.base for change in ([subject.whole] if subject.whole else changes)}
        files = {file for base in bases for file in project.history.changes.files_in(base) if file.is_product}
        is_unread = any(project.index.why_unread(file) == MISSING for file in files)
    if is_unread:
        remedy = " ".join(clone.gaps.warnings())
        raise AstonishError(f"the gate cannot judge a change that this clone does not hold. {remedy}")


def check_nothing_escapes(subject: UnderReview, project: Project, own_settings: Settings) -> None:
    """Raise if the change makes some of the product's code unreadable, and does not say that it means to."""
    if subject.is_fallback:
        return
    for change in [subject.whole] if subject.whole else subject.changes:
        hidden = [
            Unscored(file.path, file.edit.skipped)
            for file in change.product_files
            if file.edit.skipped and file.old and not project.index.why_unread(file.old)
        ]
        for file in (*hidden, *change.moved_out):
            if not own_settings.excludes(file.path):
                raise AstonishError(
                    f"the gate cannot judge {file.path}, which was the product's code and is no longer read "
                    f"({file.reason}). If that is meant, add it to the setting `exclude` in this change."
                )


def gate_warnings(
    subject: UnderReview, project: Project, unscored: Sequence[Unscored], rules: Sequence[str]
) -> list[str]:
    """What a gate let by without judging it. `rules` are those whose findings trip it."""
    changes = with_the_whole(subject)
    found = []
    if unscored:
        found.append(f"The gate did not judge {counted(len(unscored), 'file')}, listed as not scored.")
    if UndoesFix.id in rules and changes and project.past.is_cut_short(changes[-1]):
        found.append(f"The gate on {UndoesFix.id} cannot know the fixes that this shallow clone lacks.")
    if rules:
        judged = [subject.whole] if subject.whole else subject.changes
        faulty = [change for change in judged if any(file.edit.has_error for file in change.files)]
        edited = [one for change in faulty for one in project.reading(change).files]
        found += parse_warnings(one.new for one in edited if one.file.edit.has_error)
    return found or _nothing_to_judge(subject, changes)


def parse_warnings(files: Iterable[Outline]) -> list[str]:
    """A gate's warning about those of the files that were parsed only in part, if there are any."""
    rows = {file.path: file.document.first_faulty_row for file in files if file.document.has_error}
    if not rows:
        return []
    places = [f"{path}:{row + 1}" for path, row in rows.items()]
    more = f" and {len(places) - _MOST_PLACES:,} more" if len(places) > _MOST_PLACES else ""
    return [
        f"The rules may not have seen all of {counted(len(places), 'file')}, parsed only in part. "
        f"The first faulty line is at {', '.join(places[:_MOST_PLACES])}{more}."
    ]


def _nothing_to_judge(subject: UnderReview, changes: Sequence[Change]) -> list[str]:
    if any(change.files or change.renames for change in changes):
        return []
    is_committed = subject.whole or any(change.end for change in changes)
    advice = "" if is_committed else " To judge commits, give a revision or a range."
    return [f"The gate had nothing to judge, for no source changes in {subject.description}.{advice}"]
