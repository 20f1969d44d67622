"""Which changes and lines turned out to be buggy, as far as anyone knew at a given commit."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from itertools import compress

import numpy as np

from astonish.core.arrays import Array
from astonish.core.findings import Training
from astonish.history.changes import Change
from astonish.history.edits.analysis import MISSING
from astonish.history.git.commits import Commit
from astonish.history.opening import History
from astonish.history.szz.causes import Cause
from astonish.history.szz.inducing import Tracer

WINDOW = 10_000  # the latest commits that are learned from

BuggyLines = Mapping[Change, Collection[tuple[str, int]]]  # paths and rows


class Unlabelled(Enum):
    INCOMPLETE = auto()  # the clone lacks some of it
    BULK = auto()
    NO_CODE = auto()  # it changes none, or is listed as mere formatting


@dataclass(frozen=True)
class Labelled:
    changes: list[Change]  # commits, oldest first
    is_buggy: Array
    exposure: Array  # for each, the chance that a defect in it would have been fixed by now
    are_final: bool = False  # no later fix can change a label
    buggy_lines: BuggyLines = field(default_factory=dict)
    inducing: int = 0  # commits that a fix was traced to, whether or not they are among the changes
    training: Training = field(default_factory=Training)

    def where(self, chosen: Sequence[bool]) -> "Labelled":
        mask = np.array(chosen, bool)
        changes = list(compress(self.changes, chosen))
        return replace(self, changes=changes, is_buggy=self.is_buggy[mask], exposure=self.exposure[mask])

    def as_final(self) -> "Labelled":
        return replace(self, exposure=np.ones(len(self.changes)), are_final=True)


class Labeller:
    """Labels from SZZ: a commit is buggy if a fix is traced to it, exactly as `mine` and `szz` trace it."""

    def __init__(self, history: History) -> None:
        self._history, self._tracer = history, Tracer(history)

    def commits_behind(self, tip: Commit, window: int | None = WINDOW) -> list[Commit]:
        """The latest commits that have a change of their own, oldest first."""
        commits = [commit for commit in self._history.ancestry.behind(tip) if commit.has_own_change]
        return commits[-window:] if window else commits

    def links(self, commits: Sequence[Commit]) -> dict[Commit, list[Cause]]:
        """The fixes among these commits, each with its inducing commits."""
        self._tracer.parse_all(commits)
        return self._tracer.links_among(commits)

    def known_at(self, tip: Commit, window: int | None = WINDOW) -> Labelled:
        """The tip's ancestors that change code and are not bulk, labelled by the fixes among them."""
        commits, changes = self.commits_behind(tip, window), self._history.changes
        # Time is counted in commits, which no wrong clock can stretch.
        place, links = {commit: index for index, commit in enumerate(commits)}, self.links(commits)
        delay: dict[Commit, int] = {}
        for fix, causes in links.items():
            for cause in causes:
                delay.setdefault(cause.commit, place[fix] - place.get(cause.commit, 0))
        # A line that a fix changed tells where faults lie, whichever commit bears the blame.
        buggy_lines: dict[Change, set[tuple[str, int]]] = {}
        for causes in (*links.values(), *self._tracer.candidates(list(links), "ag").values()):
            for cause in causes:
                if cause.lines:
                    buggy_lines.setdefault(changes.of(cause.commit), set()).update(cause.lines)
        ignored = self._history.ignored
        reasons = [why_unlabelled(change, change.commit in ignored) for change in changes.of_each(commits)]
        usable = [commit for commit, reason in zip(commits, reasons, strict=True) if reason is None]
        bulk, incomplete = reasons.count(Unlabelled.BULK), reasons.count(Unlabelled.INCOMPLETE)
        delays = np.sort([delay[commit] for commit in usable if commit in delay])
        ages = [len(commits) - 1 - place[commit] for commit in usable]
        return Labelled(
            changes=changes.of_each(usable),
            is_buggy=np.array([commit in delay for commit in usable], bool),
            exposure=(np.searchsorted(delays, ages, "right") + 1) / (len(delays) + 1),
            buggy_lines=buggy_lines,
            inducing=len(delay),
            training=Training(
                commits=len(usable),
                fixes=len(links),
                inducing=len(delays),
                bulk_commits_left_out=bulk,
                incomplete_commits_left_out=incomplete,
            ),
        )


def why_unlabelled(change: Change, is_ignored: bool) -> Unlabelled | None:
    """Why a commit's change is neither learned from nor tested on, or None if it is."""
    if not change.is_known or any(file.edit.skipped == MISSING for file in change.files):
        return Unlabelled.INCOMPLETE
    if change.is_bulk:
        return Unlabelled.BULK
    if is_ignored or not any(file.edit.changes_code for file in change.files):
        return Unlabelled.NO_CODE
    return None


def mark_lines(change: Change, lines: Array, chosen: Collection[tuple[str, int]]) -> Array:
    """Which of a change's lines are among the chosen paths and rows."""
    places = ((change.files[file].path, row) for file, row in lines[["file", "row"]].tolist())
    return np.array([place in chosen for place in places], bool)
