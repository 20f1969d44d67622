"""The fourteen change measures of Kamei et al. (2013), as a baseline."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from astonish.core.arrays import Array
from astonish.history.commits import Commit, ancestors
from astonish.history.mining import History

_NAMES = """subsystems directories files entropy added deleted size says_fix developers age changes experience
    recent_experience subsystem_experience"""
KAMEI = np.dtype([(name, "f4") for name in _NAMES.split()])
_DAY, _YEAR = 86_400, 365 * 86_400


def kamei_measures(history: History, commits: Sequence[Commit]) -> Array:
    """Over the source files that each commit changes, counting only its own ancestors."""
    place = {commit: index for index, commit in enumerate(commits)}
    measures = np.zeros(len(commits), KAMEI)
    everything = sorted(ancestors(commits), key=lambda commit: commit.id)
    children_left = Counter(parent for commit in everything for parent in commit.parents)
    reach: dict[Commit, Array] = {}  # which commits each one descends from, kept only until its last child
    # Commits by author, by file, and by author and subsystem.
    earlier: defaultdict[object, array[int]] = defaultdict(lambda: array("q"))
    by_id = history.graph.by_id
    times = np.array([commit.time for commit in by_id])
    authors = np.unique([commit.author for commit in by_id], return_inverse=True)[1]

    for commit in everything:
        behind = np.zeros(len(by_id), bool)
        for parent in commit.parents:
            behind |= reach[parent]
            children_left[parent] -= 1
            if not children_left[parent]:
                del reach[parent]
        changes = history.changes(commit) if commit in place or not commit.is_merge else []
        subsystems = {version.path.partition("/")[0] if "/" in version.path else "" for version, _ in changes}
        files = [version.lineage for version, _ in changes]
        areas = [(commit.author, subsystem) for subsystem in subsystems]
        if commit in place:
            own, on_files, in_areas = (
                _among(behind, [earlier[key] for key in keys]) for keys in ([commit.author], files, areas)
            )
            churn = np.array([edit.lines_added + edit.lines_deleted for _, edit in changes], float)
            shares = churn[churn > 0] / max(churn.sum(), 1)
            previous = [before for version, _ in changes if (before := history.versions.before(version))]
            years_ago = np.maximum(commit.time - times[own], 0) // _YEAR
            measures[place[commit]] = (
                len(subsystems),
                len({version.path.rpartition("/")[0] for version, _ in changes}),
                len(changes),
                -(shares * np.log2(shares)).sum(),
                sum(edit.lines_added for _, edit in changes),
                sum(edit.lines_deleted for _, edit in changes),
                sum(edit.old_rows for _, edit in changes) / max(len(changes), 1),
                commit.fix_evidence is not None,
                np.count_nonzero(np.bincount(authors[on_files])),
                sum(max(commit.time - before.time, 0) for before in previous) / max(len(previous), 1) / _DAY,
                len(on_files),
                len(own),
                (1 / (1 + years_ago)).sum(),
                len(in_areas),
            )
        if not commit.is_merge:
            for key in (commit.author, *files, *areas):
                earlier[key].append(commit.id)
        behind[commit.id] = True
        if children_left[commit]:
            reach[commit] = behind
    return measures


def _among(behind: Array, groups: Sequence["array[int]"]) -> Array:
    """The ids that are in any group and are marked in `behind`."""
    listed = np.zeros(len(behind), bool)
    listed[np.frombuffer(b"".join(groups), np.int64)] = True
    return np.flatnonzero(listed & behind)
