"""The table `features`: what a predictor may know of each commit, its label, and when that was known."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from astonish.core.arrays import Array
from astonish.history.git.commits import Commit
from astonish.risk.features.sizes import SIZE

if TYPE_CHECKING:
    import pyarrow

Links = Mapping[Commit, Mapping[Commit, int]]  # each fix's inducing commits, with their lines

# The names that Kamei et al. give their measures, and ours for them.
KAMEI_COLUMNS = {
    "ns": "subsystems",
    "nd": "directories",
    "nf": "files",
    "entropy": "entropy",
    "la": "added",
    "ld": "deleted",
    "lt": "size",
    "fix": "is_fix",
    "ndev": "developers",
    "age": "age",
    "nuc": "changes",
    "exp": "experience",
    "rexp": "recent_experience",
    "sexp": "subsystem_experience",
}
OWN_COLUMNS = (
    "lines_added",
    "written",
    "displaced",
    "deleted",
    "removed",
    "moved",
    "renamed",
    "files",
    "functions",
    "function_lines",
    "branches",
    "nesting",
    "hazard",
)


def features_table(
    commits: Sequence[Commit], packed_sizes: Mapping[Commit, bytes | None], kamei: Array, links: Links
) -> "pyarrow.Table":
    """A row for each commit that `evaluate` labels, which are those that have a size.

    `commits` is a tip and its ancestors, oldest first. `kamei` has a record for each key of `packed_sizes`.
    """
    import pyarrow as pa

    labelled = {commit: packed for commit, packed in packed_sizes.items() if packed}
    sizes = np.frombuffer(b"".join(labelled.values()), SIZE)
    kamei = kamei[np.array([commit in labelled for commit in packed_sizes], bool)]
    landed = landing_times(commits)
    known: dict[Commit, int] = {}
    for fix, inducing in links.items():
        for commit in inducing:
            known[commit] = min(landed[fix], known.get(commit, landed[fix]))
    time = pa.timestamp("s", "UTC")
    return pa.table(
        {
            "commit": pa.array([commit.hash for commit in labelled], pa.string()),
            "commit_time": pa.array([commit.time for commit in labelled], time),
            "landed_at": pa.array([landed[commit] for commit in labelled], time),
            **{name: kamei[ours].astype(float).round(4) for name, ours in KAMEI_COLUMNS.items()},
            **{name: sizes[name].astype(float).round(4) for name in OWN_COLUMNS},
            "is_buggy": pa.array([commit in known for commit in labelled], pa.bool_()),
            "label_known_at": pa.array([known.get(commit) for commit in labelled], time),
        }
    )


def landing_times(commits: Sequence[Commit]) -> dict[Commit, int]:
    """When each commit reached the main line of the last one. A wrong clock cannot turn these times back."""
    by_hash = {commit.hash: commit for commit in commits}
    main_line = list(commits[-1:])
    while main_line and main_line[-1].parents:
        main_line.append(by_hash[main_line[-1].parents[0]])
    landed: dict[Commit, int] = {}
    time = 0
    for merge in reversed(main_line):
        brought, pending = {merge}, [merge]
        while pending:
            parents = {by_hash[name] for name in pending.pop().parents} - brought
            pending += (fresh := [parent for parent in parents if parent not in landed])
            brought.update(fresh)
        time = max(time, *(commit.time for commit in brought))
        landed |= dict.fromkeys(brought, time)
    return landed
