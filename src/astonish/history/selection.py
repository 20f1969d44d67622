"""Which changes a revision, a range, --staged or no argument stands for."""

import re
from contextlib import suppress
from dataclasses import dataclass, field

from astonish.core.errors import AstonishError
from astonish.core.git import Git, GitError
from astonish.core.limits import MAX_CHANGED_FILES
from astonish.core.settings import Settings
from astonish.core.text import counted
from astonish.history.commits import Commit, ancestors, in_time_order
from astonish.history.configuration import settings_at
from astonish.history.mining import History
from astonish.history.repository import Repository
from astonish.history.uncommitted import check_size, staged_tree, work_tree

LATEST = 20


@dataclass(frozen=True)
class Change:
    """A tree to be judged against a commit: the index, the work tree, or a whole range."""

    tree: str
    base: Commit | None
    title: str
    tip: Commit | None = None  # of a range


@dataclass(frozen=True)
class Selection:
    scope: str
    commits: list[Commit] = field(default_factory=list)  # newest first
    change: Change | None = None
    notes: list[str] = field(default_factory=list)


def select(history: History, revision: str | None, staged: bool) -> Selection:
    repository = history.repository
    if revision is not None:
        if staged:
            raise AstonishError("give a revision or --staged, not both")
        if ends := _ends(repository, revision):
            return _range(history, *ends)
        (commit,) = history.read([repository.resolve(revision)])
        if commit.is_boundary:
            reason = " ".join(history.warnings())
            raise AstonishError(
                f"what {commit.hash[:12]} changed is unknown, for its parent is not here. {reason}"
            )
        check_size(len(history.versions.tracked_in(commit)), f"commit {commit.hash[:12]}")
        notes = ["A merge is scored by all that it brings to its first parent."] if commit.is_merge else []
        return Selection("1 commit", [commit], notes=notes)

    name = repository.head()
    head = history.read([name])[0] if name else None
    if staged:
        return Selection(
            "staged changes", change=Change(staged_tree(repository, history.objects), head, "Staged changes")
        )
    tree, is_dirty = work_tree(repository, history.objects)
    if tree:
        return Selection("uncommitted changes", change=Change(tree, head, "Uncommitted changes"))
    notes = ["The uncommitted changes touch no source, so the latest commits are shown."] if is_dirty else []
    if head is None:
        return Selection("an empty repository", notes=["There are no commits and no source files yet."])
    commits = _within_limit(history, _scorable(ancestors([head]))[:LATEST], notes)
    if not (commits or notes):
        notes.append("No commit here has its parent, so what they changed is unknown.")
    return Selection(f"the latest {counted(len(commits), 'commit')}", commits, notes=notes)


def settings_for(repository: Repository, revision: str | None, is_gated: bool) -> Settings:
    """A change must not set its own rules, so ranges and gates use the settings that it started from."""
    ends = _ends(repository, revision) if revision else None
    if ends:
        base = next(iter(_merge_bases(repository.git, *ends)), None)
    else:
        base = repository.try_resolve(f"{repository.resolve(revision)}^" if revision else "HEAD")
    if ends or is_gated:
        return settings_at(repository, base) if base else Settings()
    with suppress(AstonishError):  # the work tree may be mending them
        if base and (before := settings_at(repository, base)).fail_above is not None:
            return before
    return settings_at(repository)


def _ends(repository: Repository, revision: str) -> list[str] | None:
    ends = re.split(r"\.\.\.?", revision, maxsplit=1)
    is_range = len(ends) == 2 and not repository.try_resolve(revision)
    return [repository.resolve(end or "HEAD") for end in ends] if is_range else None


def _merge_bases(git: Git, start: str, end: str) -> list[str]:
    try:
        return git.line("merge-base", "--all", start, end).split()
    except GitError:
        return []


def _scorable(commits: set[Commit]) -> list[Commit]:
    return in_time_order(commit for commit in commits if commit.has_own_change)[::-1]


def _within_limit(history: History, commits: list[Commit], notes: list[str]) -> list[Commit]:
    """A project's first import need not keep its later commits from being shown."""
    large = [commit for commit in commits if len(history.versions.tracked_in(commit)) > MAX_CHANGED_FILES]
    notes += [
        f"Commit {c.hash[:12]} changes over {MAX_CHANGED_FILES:,} source files, and is left out."
        for c in large
    ]
    return [commit for commit in commits if commit not in large]


def _range(history: History, start: str, end: str) -> Selection:
    reader = history.objects.reader
    bases = _merge_bases(reader, start, end)
    tip, *base_commits = history.read([end, *bases])
    inside = ancestors([tip]) - ancestors(base_commits)
    if not bases and (history.repository.shallow or any(commit.is_boundary for commit in inside)):
        raise AstonishError(
            f"the ends of this range have no common ancestor here. {' '.join(history.warnings())}"
        )
    commits = _scorable(inside)
    for commit in commits:
        check_size(len(history.versions.tracked_in(commit)), f"commit {commit.hash[:12]}")
    tree = reader.line("rev-parse", f"{end}^{{tree}}")
    whole = Change(tree, base_commits[0] if bases else None, "The whole range", tip)
    return Selection(f"{counted(len(commits), 'commit')} in {start[:10]}..{end[:10]}", commits, whole)
