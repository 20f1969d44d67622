"""Which changes a revision, a range, --staged or no argument stands for, and whose settings judge them."""

import re
from contextlib import suppress
from dataclasses import dataclass, field

from astonish.core.errors import AstonishError
from astonish.core.settings import Settings
from astonish.core.text import counted
from astonish.history.git.commits import Commit, Commits
from astonish.history.git.configuration import settings_at
from astonish.history.git.gaps import Gaps
from astonish.history.git.repository import Objects, Repository
from astonish.history.git.uncommitted import staged_tree, work_tree

LATEST = 20


@dataclass(frozen=True)
class Selection:
    scope: str | None  # None for the latest commits, of which those that cannot be scored are passed over
    base: Commit | None  # what it all builds on
    commits: list[Commit] = field(default_factory=list)  # newest first
    tree: str | None = None  # of uncommitted work
    tip: Commit | None = None  # of a range
    notes: list[str] = field(default_factory=list)


def select(
    repository: Repository, objects: Objects, commits: Commits, gaps: Gaps, revision: str | None, staged: bool
) -> Selection:
    if revision is not None:
        if staged:
            raise AstonishError("give a revision or --staged, not both")
        ends = re.split(r"\.\.\.?", revision, maxsplit=1)
        if len(ends) == 2 and not repository.try_resolve(revision):
            return _range(commits, gaps, *(commits[repository.resolve(end or "HEAD")] for end in ends))
        commit = commits[repository.resolve(revision)]
        notes = ["A merge is scored by all that it brings to its first parent."] if commit.is_merge else []
        return Selection("1 commit", commits.parent_of(commit), [commit], notes=notes)

    name = repository.head()
    head = commits[name] if name else None
    if staged:
        return Selection("staged changes", head, tree=staged_tree(repository, objects))
    tree, is_dirty = work_tree(repository, objects)
    if tree:
        return Selection("uncommitted changes", head, tree=tree)
    if head is None:
        return Selection("an empty repository", None, notes=["There are no commits and no source files yet."])
    notes = ["The uncommitted changes touch no source, so the latest commits are shown."] if is_dirty else []
    latest = [commit for commit in commits.recent(head) if commit.has_own_change][:LATEST]
    return Selection(None, head, latest, notes=notes)


def settings_for(repository: Repository, selection: Selection, is_gated: bool) -> Settings:
    """A change must not set its own rules, so ranges and gates use the settings that it started from."""
    base = selection.base
    if selection.tip or is_gated:
        return settings_at(repository, base.hash) if base else Settings()
    with suppress(AstonishError):  # the work tree may be mending them
        if base and (before := settings_at(repository, base.hash)).fail_above is not None:
            return before
    return settings_at(repository)


def _range(commits: Commits, gaps: Gaps, start: Commit, end: Commit) -> Selection:
    bases = commits.merge_bases(start, end)
    inside = commits.between(bases, end)
    if not bases and any(commit.is_boundary for commit in (*inside, *commits.between([], start))):
        raise AstonishError(
            f"the ends of this range have no common ancestor here. {' '.join(gaps.warnings())}"
        )
    own = [commit for commit in inside if commit.has_own_change]
    scope = f"{counted(len(own), 'commit')} in {start.hash[:10]}..{end.hash[:10]}"
    return Selection(scope, bases[0] if bases else None, own, tip=end)
