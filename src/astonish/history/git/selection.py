"""What a revision, a range, --staged or no argument stands for, and whose settings judge it."""

import re
from contextlib import suppress
from dataclasses import dataclass, field

from astonish.core.errors import AstonishError
from astonish.core.settings import Settings
from astonish.history.git.commits import Commit, Commits
from astonish.history.git.configuration import settings_at
from astonish.history.git.gaps import Gaps
from astonish.history.git.repository import Repository


@dataclass(frozen=True)
class OneCommit:
    base: Commit | None
    end: Commit


@dataclass(frozen=True)
class Range:
    base: Commit | None  # a merge base
    end: Commit
    start: Commit
    other_bases: list[Commit]
    commits: list[Commit]  # newest first, merges too


@dataclass(frozen=True)
class Uncommitted:
    """The index; or else the work tree, or the latest commits if no source has changed there."""

    base: Commit | None  # HEAD
    is_staged: bool
    end: None = None
    merging: list[Commit] = field(default_factory=list)


Selection = OneCommit | Range | Uncommitted


def select(
    repository: Repository, commits: Commits, gaps: Gaps, revision: str | None, staged: bool
) -> Selection:
    if revision is None:
        head, merging = repository.head(), [commits[name] for name in repository.being_merged()]
        return Uncommitted(commits[head] if head else None, staged, merging=merging)
    if staged:
        raise AstonishError("give a revision or --staged, not both")
    ends = re.split(r"\.\.\.?", revision, maxsplit=1)
    if not repository.try_resolve(revision):
        if (
            repository.work_tree
            and revision
            and (repository.work_tree / repository.subfolder / revision).exists()
        ):
            raise AstonishError(f"{revision!r} does not name a commit; a path goes after `--`")
        if len(ends) == 2:
            return _range(commits, gaps, *(commits[repository.resolve(end or "HEAD")] for end in ends))
    commit = commits[repository.resolve(revision)]
    return OneCommit(commits.parent_of(commit), commit)


def settings_for(repository: Repository, selection: Selection, is_gated: bool) -> Settings:
    """The settings under which a selection is reviewed.

    A change must not set its own rules, so ranges and gates use the settings that it is to join.

    For a range those are at its start, or else an old branch would escape a newer gate.
    """
    base = selection.start if isinstance(selection, Range) and selection.base else selection.base
    if isinstance(selection, Range) or is_gated:
        return settings_at(repository, base.hash) if base else Settings()
    with suppress(AstonishError):  # the work tree may be mending them
        if base and (before := settings_at(repository, base.hash)).has_gate:
            return before
    return settings_at(repository)


def _range(commits: Commits, gaps: Gaps, start: Commit, end: Commit) -> Range:
    bases = commits.merge_bases(start, end)
    inside = commits.between(bases, end)
    if not bases and any(commit.is_boundary for commit in (*inside, *commits.between([], start))):
        raise AstonishError(
            f"the ends of this range have no common ancestor here. {' '.join(gaps.warnings())}"
        )
    return Range(
        base=bases[0] if bases else None, end=end, start=start, other_bases=bases[1:], commits=inside
    )
