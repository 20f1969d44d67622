"""The files and functions of today that recent fixes and changes kept coming back to."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from astonish.core.errors import AstonishError, check_top
from astonish.core.notebook import Result
from astonish.core.progress import Progress, silent
from astonish.core.types import Paths, StrPath
from astonish.history.changes import Change, File, FileChange
from astonish.history.git.commits import Commit
from astonish.history.git.repository import Repository
from astonish.history.git.scope import Scope
from astonish.history.opening import History, open_history
from astonish.syntax.document import Document
from astonish.syntax.functions import ANONYMOUS, without_place
from astonish.syntax.source import Source
from astonish.syntax.versions import is_about_a_version

HALF_LIFE = 500  # commits to the product
HEAT_OF_A_CHANGE = 0.1  # that of a fix is 1
_MOST_LINES_OF_A_VERSION = 6
_LEAST_LEFT = 0.2  # of a spot's lines at the time of a change, for that change to count still

Spot = tuple[str, str]  # a path, and a function's name or "" for the whole file


@dataclass(frozen=True)
class Visit:
    """A commit that changed a hot spot."""

    commit: str
    subject: str
    time: int
    is_fix: bool


@dataclass(frozen=True)
class HotSpot:
    path: str
    name: str | None  # None for a file
    line: int
    heat: float
    fixes: int
    changes: int  # fixes included
    commits: list[Visit]  # newest first


@dataclass(frozen=True, repr=False)
class HotSpots(Result):
    """The hot files and functions, each hottest first."""

    parts = ("functions", "files")

    files: list[HotSpot]
    functions: list[HotSpot]
    commits_read: int
    warnings: list[str]


class _Heating(NamedTuple):
    visit: Visit
    heat: float


def hotspots(
    repository: StrPath = ".",
    *,
    paths: Paths = (),
    top: int = 10,
    issues: Paths = (),
    online: bool = False,
    jobs: int | None = None,
    progress: Progress = silent,
) -> HotSpots:
    """Rank the product's files and functions at HEAD by the fixes and changes of the latest 2,000 commits.

    `paths` narrows it to some files, folders or wildcards. `top` cuts each list; 0 keeps all.
    `issues` are trackers or their exports, which say which commits are fixes.
    """
    check_top(top)
    found = Repository.find(repository)
    if not (name := found.head()):
        raise AstonishError("this repository has no commits to find hot spots in")
    with open_history(found, jobs, progress, issues, online) as history:
        scope, tip = Scope.of(found, paths), history.commits[name]
        scope.check_known(history.changes.paths_in(tip))
        return hot_spots_at(history, tip, scope, top)


def hot_spots_at(history: History, tip: Commit, scope: Scope, top: int) -> HotSpots:
    """The hot spots at one commit of an open history."""
    commits = [commit for commit in history.commits.recent(tip) if commit.has_own_change]
    heatings = _heatings(history, [change for change in history.changes.of_each(commits) if change.is_known])
    today = {f.path: f for f in history.changes.files_in(tip) if f.is_product and scope.holds(f.path)}
    heat = {spot: sum(one.heat for one in found) for spot, found in heatings.items() if spot[0] in today}
    function_starts = cache(lambda path: _function_starts(history, today[path]))
    files, functions = list[HotSpot](), list[HotSpot]()
    for path, name in sorted(heat, key=lambda spot: (-heat[spot], spot)):
        listed = functions if name else files
        visits = [one.visit for one in heatings[path, name]]
        fixes = sum(visit.is_fix for visit in visits)
        if (top and len(listed) == top) or not (fixes or len(visits) > 1):
            continue
        line = function_starts(path).get(name) if name else 1
        if line:  # a function may have gone since
            listed.append(
                HotSpot(
                    path=path,
                    name=name or None,
                    line=line,
                    heat=round(heat[path, name], 3),
                    fixes=fixes,
                    changes=len(visits),
                    commits=visits,
                )
            )
    warnings = history.warnings(commits, is_narrowed=bool(scope.patterns))
    return HotSpots(files=files, functions=functions, commits_read=len(commits), warnings=warnings)


def _heatings(history: History, changes: list[Change]) -> dict[Spot, list[_Heating]]:
    """What each change gave to each spot, under today's names. The changes come newest first."""
    history.changes.parse(file for change in reversed(changes) for file in change.product_files)
    commits = [change.commit for change in changes if change.commit]
    fixes = set(history.fixes.distinct_among(commits))
    found, names, age = defaultdict[Spot, list[_Heating]](list), _LaterNames(), 0
    lines_today: dict[Spot, int] = {}
    for commit, change in zip(commits, changes, strict=True):
        lines = {names.of(*spot): count for spot, count in _lines_after(change).items()}
        for spot, count in lines.items():
            lines_today.setdefault(spot, count)
        edited = [file for file in change.product_files if _is_substantial(file)]
        if edited and commit not in history.ignored and not change.is_bulk:
            visit = Visit(commit.hash, commit.subject, commit.time, commit in fixes)
            heat = (1 if visit.is_fix else HEAT_OF_A_CHANGE) * 0.5 ** (age / HALF_LIFE)
            for spots in (
                {names.of(file.path, "") for file in edited},
                {names.of(file.path, name) for file in edited for name in _functions_changed(file)},
            ):
                share = heat / max(len(spots), 1) ** 0.5  # a change to many places says less about each
                for spot in spots:  # heat leaves a spot with its code
                    if (left := min(lines_today[spot] / max(lines[spot], 1), 1)) >= _LEAST_LEFT:
                        found[spot].append(_Heating(visit, share * left))
            age += 1
        names.go_behind(change)
    return found


def _lines_after(change: Change) -> Counter[Spot]:
    """How long a change leaves each file and function that it touches."""
    lines = Counter[Spot]()
    for file in change.product_files:
        lines[file.path, ""] = file.edit.rows
        for _, after, *_ in file.edit.functions:
            if after and (name := _name_of(after.name)):
                lines[file.path, name] = max(lines[file.path, name], after.end_line - after.start_line + 1)
    return lines


class _LaterNames:
    """What files and functions came to be called, for a walk from the newest change back."""

    def __init__(self) -> None:
        self._paths: dict[str, str] = {}
        self._functions: dict[Spot, str] = {}

    def of(self, path: str, function: str) -> Spot:
        path = self._paths.get(path, path)
        return path, self._functions.get((path, function), function)

    def go_behind(self, change: Change) -> None:
        files = [*change.product_files, *change.renames]
        paths = {file.old.path: self.of(file.path, "")[0] for file in files if file.old and file.new}
        for file in change.product_files:
            for before, after, *_ in file.edit.functions:
                if before and after and (old := _name_of(before.name)) and (new := _name_of(after.name)):
                    path, name = self.of(file.path, new)
                    self._functions[path, old] = name
        self._paths |= paths


def _is_substantial(file: FileChange) -> bool:
    """Whether a file's code changes in more than its version number."""
    edit = file.edit
    if not (file.new and edit.changes_code):
        return False
    if not 0 < len(edit.written) == len(edit.removed) <= _MOST_LINES_OF_A_VERSION:
        return True
    return not all(map(is_about_a_version, map(file.source(file.new).row, edit.written["row"].tolist())))


def _functions_changed(file: FileChange) -> Iterator[str]:
    for _, after, written, removed, moved in file.edit.functions:
        if after and (written or removed or moved) and (name := _name_of(after.name)):
            yield name


def _name_of(function: str) -> str:
    """The name that a function's heat goes to: for a closure, that of the function around it, if any."""
    return without_place(function).removesuffix(ANONYMOUS).removesuffix(".")


def _function_starts(history: History, file: File) -> dict[str, int]:
    """The line at which each of a file's functions starts. Of several with one name, the last counts."""
    source = Source.of(history.clone.read_blob(file.blob) or b"")
    language, skipped = file.content.language_to_read(source)
    functions = [] if skipped else Document.of(source, language).read(np.ones(source.rows, bool))[1]
    return {function.name: function.first_row + 1 for function in functions}
