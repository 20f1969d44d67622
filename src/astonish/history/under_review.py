"""The changes that a selection puts under review."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from astonish.core.errors import AstonishError
from astonish.core.git import decode_path
from astonish.core.limits import MAX_CHANGED_FILES
from astonish.core.text import counted
from astonish.history.changes import Change
from astonish.history.git.commits import Commit
from astonish.history.git.scope import Scope
from astonish.history.git.selection import OneCommit, Range, Selection, Uncommitted
from astonish.history.git.uncommitted import Touched, check_size, staged_tree, work_tree
from astonish.history.narrowing import beyond_all, within
from astonish.history.opening import History
from astonish.history.substance import substance_of
from astonish.syntax.detection import why_unscorable

LATEST = 20


@dataclass(frozen=True)
class UnderReview:
    description: str
    changes: list[Change]  # newest first
    whole: Change | None = None  # of a range
    notes: list[str] = field(default_factory=list)
    is_unknown: bool = False  # the clone lacks what some of its commits build on
    is_fallback: bool = False  # the latest commits, shown for want of uncommitted changes


def under_review(
    history: History, selection: Selection, scope: Scope, touched: Sequence[Touched], is_gated: bool = False
) -> UnderReview:
    """The change that a selection names. `touched` is what has changed in the work tree."""
    if isinstance(selection, OneCommit):
        notes = (
            ["A merge is scored by all that it brings to its first parent."] if selection.end.is_merge else []
        )
        found = UnderReview("1 commit", [within(history.changes.of(selection.end), scope)], notes=notes)
    elif isinstance(selection, Range):
        found = _range(history, selection, scope)
    else:
        is_dirty = any(scope.holds(decode_path(file.path)) for file in touched)
        work = _uncommitted(history, selection, scope, touched)
        if work is None and touched and is_gated:  # whoever edits the README does not answer for old commits
            work = UnderReview("uncommitted changes", [])
        found = work or _latest(history, selection.base, scope, is_dirty)
    changes = [*found.changes, *filter(None, [found.whole])]
    for change in changes:
        name = f"commit {change.commit.hash[:12]}" if change.commit else change.title.lower()
        if not change.is_known:
            reason = " ".join(history.clone.gaps.warnings())
            raise AstonishError(
                f"what {name} changed is unknown, for the tree before it is not here. {reason}"
            )
        check_size(len(change.files), name)
    if scope.patterns:
        trees = filter(None, (selection.base, selection.end))
        paths = [path for tree in trees for path in history.changes.paths_in(tree)]
        paths += [file.path for change in changes for file in change.files]
        scope.check_known(
            [*paths, *(decode_path(file.path) for file in touched)],
            "; a revision goes before `--`, and paths after it",
        )
    return replace(found, description=scope.describe(found.description))


def uncommitted_work(history: History, head: Commit | None, touched: Sequence[Touched]) -> Change | None:
    """All that the work tree's source has and HEAD lacks, if there is any."""
    found = _uncommitted(history, Uncommitted(head, is_staged=False), Scope(), touched)
    return found.changes[0] if found else None


def _uncommitted(
    history: History, selection: Uncommitted, scope: Scope, touched: Sequence[Touched]
) -> UnderReview | None:
    clone, head = history.clone, selection.base
    if selection.is_staged:
        what, tree = "staged changes", staged_tree(clone.repository, clone.objects)
    else:
        inside = [file for file in touched if scope.holds(decode_path(file.path))]
        found = work_tree(
            clone.repository,
            clone.objects,
            inside,
            lambda path: history.kinds.of(path).left_out not in (None, why_unscorable(path)),
        )
        if found is None:
            return None
        what, tree = "uncommitted changes", found
    if not (head and selection.merging):
        return UnderReview(what, [within(history.changes.uncommitted(head, tree, what.capitalize()), scope)])
    own = _beyond(history, Change(what.capitalize(), head), tree, [head, *selection.merging])
    note = "A merge is under way, so only the code that none of its sides has is scored."
    return UnderReview(what, [within(own, scope)], notes=[note])


def _latest(history: History, head: Commit | None, scope: Scope, is_dirty: bool) -> UnderReview:
    if head is None:
        return UnderReview("an empty repository", [], notes=["There are no commits and no source files yet."])
    notes = ["The uncommitted changes touch no source, so the latest commits are shown."] if is_dirty else []
    recent = [commit for commit in history.commits.recent(head) if not commit.is_boundary]
    changes: list[Change] = []
    while recent and len(changes) < LATEST:
        count = 10 * LATEST if scope.patterns else LATEST - len(changes)
        changes += [change for change in _own_changes(history, recent[:count], scope) if change.is_known]
        del recent[:count]
    # A project's first import need not keep its later commits from being shown.
    large = [change for change in changes[:LATEST] if len(change.files) > MAX_CHANGED_FILES]
    notes += [
        f"Commit {change.end.hash[:12]} changes over {MAX_CHANGED_FILES:,} source files, and is left out."
        for change in large
        if change.end
    ]
    changes = [change for change in changes[:LATEST] if change not in large]
    if not (changes or large):
        problem = (
            "No recent commit changes source there."
            if scope.patterns
            else "What the commits here changed is unknown, for the trees before them are not here."
        )
        notes.append(problem)
    return UnderReview(
        f"the latest {counted(len(changes), 'commit')}",
        changes,
        notes=notes,
        is_unknown=not (changes or large or scope.patterns),
        is_fallback=True,
    )


def _range(history: History, span: Range, scope: Scope) -> UnderReview:
    changes = _own_changes(history, [commit for commit in span.commits if not commit.is_boundary], scope)
    title = "The whole range"
    if span.base and span.other_bases:
        # Either base lacks what the other brought, which is no part of the range.
        bases = [span.base, *span.other_bases, span.start]
        tree = history.clone.objects.reader.line("rev-parse", f"{span.end.hash}^{{tree}}")
        whole = _beyond(history, Change(title, span.base, span.end), tree, bases)
    else:
        (whole,) = history.changes.between([(span.base, span.end)], title)
    description = f"{counted(len(changes), 'commit')} in {span.start.hash[:10]}..{span.end.hash[:10]}"
    is_cut = any(commit.is_boundary for commit in span.commits)
    return UnderReview(description, changes, within(whole, scope), is_unknown=is_cut)


def _own_changes(history: History, commits: Sequence[Commit], scope: Scope) -> list[Change]:
    """What each commit itself did within the scope. A merge counts only if it has code of its own."""
    merges = [commit for commit in commits if len(commit.parents) > 1]
    plain = [commit for commit in commits if not commit.is_merge]
    own = dict(zip(plain, history.changes.of_each(plain), strict=True))
    for merge, files in zip(merges, history.merges.of_commits([merge.hash for merge in merges]), strict=True):
        if files:
            empty = Change(
                f"The merge's own code: {merge.subject}", history.commits.parent_of(merge), merge, merge
            )
            change = beyond_all(empty, files, history.changes)
            if change.unscored or any(
                one.weights.any() or one.deletions for one in substance_of(change).values()
            ):
                own[merge] = change
    changes = [within(own[commit], scope) for commit in commits if commit in own]
    return [
        change
        for change in changes
        if change.files or change.left_out or not (scope.patterns and change.is_known)
    ]


def _beyond(history: History, empty: Change, tree: str, parents: Sequence[Commit]) -> Change:
    files = history.merges.of_tree(tree, [parent.hash for parent in parents])
    return replace(empty, is_known=False) if files is None else beyond_all(empty, files, history.changes)
