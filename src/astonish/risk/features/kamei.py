"""The fourteen change measures of Kamei et al. (2013), as a baseline."""

import math
from array import array
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence

import numpy as np

from astonish.core.arrays import Array
from astonish.history.changes import Change
from astonish.history.git.commits import Commit
from astonish.history.opening import History

KAMEI = np.dtype(
    [
        ("subsystems", "f4"),
        ("directories", "f4"),
        ("files", "f4"),
        ("entropy", "f4"),  # of the changed lines over the files
        ("added", "f4"),
        ("deleted", "f4"),
        ("size", "f4"),  # the mean of the files' lines before
        ("is_fix", "f4"),
        ("developers", "f4"),  # who changed these files before
        ("age", "f4"),  # the mean of the days since each file last changed
        ("changes", "f4"),  # to these files before
        ("experience", "f4"),  # the author's earlier commits
        ("recent_experience", "f4"),
        ("subsystem_experience", "f4"),
    ]
)
_DAY, _YEAR = 86_400, 365 * 86_400


def kamei_measures(history: History, changes: Sequence[Change]) -> Array:
    """A `KAMEI` for each change, over the source files that it touches.

    They count only its base and that commit's ancestors.
    """
    history.changes.parse(file for change in changes for file in change.files)
    fixes = history.fixes.among([change.commit for change in changes if change.commit])
    on_base: defaultdict[Commit | None, list[int]] = defaultdict(list)
    for index, change in enumerate(changes):
        on_base[change.base].append(index)
    commits = history.ancestry.behind(*filter(None, on_base))
    uncommitted = any(change.end is None for change in changes)
    authors = history.authors.of([*commits, *(change.end for change in changes if change.end)])
    record = _Record(commits, authors, history.authors.of_new_commits() if uncommitted else "")
    measures = np.zeros(len(changes), KAMEI)

    def measure_on(base: Commit | None, behind: Array) -> None:
        for index in on_base.get(base, ()):
            measures[index] = record.measure(changes[index], behind, changes[index].commit in fixes)

    measure_on(None, np.zeros(len(commits), bool))
    children_left = Counter(parent for commit in commits for parent in commit.parents)
    reach: dict[str, Array] = {}  # which commits each one descends from, kept only until its last child
    for number, (commit, change) in enumerate(zip(commits, history.changes.of_each(commits), strict=True)):
        behind = _reach_of_parents(commit, reach, children_left, len(commits))
        behind[number] = True
        if not commit.is_merge:
            record.add(number, commit, change)
        measure_on(commit, behind)
        if children_left[commit.hash]:
            reach[commit.hash] = behind
    return measures


def _reach_of_parents(
    commit: Commit, reach: dict[str, Array], children_left: Counter[str], count: int
) -> Array:
    """Mark all that a commit's parents descend from. A last child takes over its parent's array."""
    behind = None
    for parent in commit.parents:
        children_left[parent] -= 1
        marks = reach[parent].copy() if children_left[parent] else reach.pop(parent)
        behind = marks if behind is None else np.logical_or(behind, marks, out=behind)
    return np.zeros(count, bool) if behind is None else behind


class _Record:
    """The numbers of the commits so far: by author, by file, and by author and subsystem."""

    def __init__(self, commits: Sequence[Commit], authors: Mapping[Commit, str], new_author: str) -> None:
        self._author_of, self._new_author = authors, new_author
        # A commit is no older than its parents, whatever a wrong clock said.
        dates = {commit.hash: commit.time for commit in commits}
        self._times = np.array([max([c.time, *(dates[p] for p in c.parents)]) for c in commits], np.int64)
        self._authors = np.unique([authors[commit] for commit in commits], return_inverse=True)[1]
        self._earlier: defaultdict[Hashable, array[int]] = defaultdict(lambda: array("q"))
        self._renames: defaultdict[str, list[tuple[int, str]]] = defaultdict(list)  # by the new path

    def add(self, number: int, commit: Commit, change: Change) -> None:
        author = self._author_of[commit]
        areas = [(author, subsystem) for subsystem in _subsystems(change)]
        for key in ((author,), *(file.path for file in change.files), *areas):
            self._earlier[key].append(number)
        for file in (*change.files, *change.renames):
            if file.old and file.old.path != file.path:
                self._renames[file.path].append((number, file.old.path))

    def measure(self, change: Change, behind: Array, is_fix: bool) -> tuple[float, ...]:
        latest = change.end or change.base
        author = self._author_of[change.end] if change.end else self._new_author
        time = latest.time if latest else 0
        edits, subsystems = [file.edit for file in change.files], _subsystems(change)
        by_file = [
            self._among(behind, self._names(file.old.path, behind)) for file in change.files if file.old
        ]
        on_files = _union(by_file)
        own = self._among(behind, [(author,)])
        added, deleted = [edit.lines_added for edit in edits], [edit.lines_deleted for edit in edits]
        ages = [max(time - self._times.item(numbers[-1]), 0) / _DAY for numbers in by_file if len(numbers)]
        values = {
            "subsystems": len(subsystems),
            "directories": len({file.path.rpartition("/")[0] for file in change.files}),
            "files": len(edits),
            "entropy": _entropy([a + b for a, b in zip(added, deleted, strict=True)]),
            "added": sum(added),
            "deleted": sum(deleted),
            "size": sum(edit.old_rows for edit in edits) / max(len(edits), 1),
            "is_fix": is_fix,
            "developers": np.count_nonzero(np.bincount(self._authors[on_files])),
            "age": sum(ages) / max(len(ages), 1),
            "changes": len(on_files),
            "experience": len(own),
            "recent_experience": (1 / (1 + np.maximum(time - self._times[own], 0) // _YEAR)).sum(),
            "subsystem_experience": len(self._among(behind, [(author, name) for name in subsystems])),
        }
        return tuple(values[name] for name in KAMEI.names or ())

    def _names(self, path: str, behind: Array) -> list[Hashable]:
        """A file's path, and those that it had before."""
        names = [path]
        for name in names:
            names += [
                old for number, old in self._renames.get(name, ()) if behind[number] and old not in names
            ]
        return [*names]

    def _among(self, behind: Array, keys: Sequence[Hashable]) -> Array:
        """In order, the numbers that are listed under any of the keys and are marked in `behind`."""
        listed = (np.frombuffer(bytes(self._earlier.get(key, b"")), np.int64) for key in keys)
        return _union([numbers[behind[numbers]] for numbers in listed])


def _union(ordered: list[Array]) -> Array:
    """The distinct numbers of several ordered arrays, in order."""
    if len(ordered) == 1:
        return ordered[0]
    numbers = np.concatenate([np.empty(0, np.int64), *ordered])
    numbers.sort(kind="stable")  # it merges the ordered runs
    is_first = np.ones(len(numbers), bool)
    is_first[1:] = numbers[1:] != numbers[:-1]
    return numbers[is_first]


def _entropy(counts: list[int]) -> float:
    total = sum(counts)
    return sum((count / total * math.log2(total / count) for count in counts if count), 0.0)


def _subsystems(change: Change) -> set[str]:
    return {file.path.partition("/")[0] if "/" in file.path else "" for file in change.files}
