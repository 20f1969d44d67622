"""Where recent risk has gathered, in the files and functions that exist today."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from astonish.core.arrays import Array
from astonish.history.commits import Commit
from astonish.risk.dismissal import without_place
from astonish.risk.facts import Facts
from astonish.risk.line_model import LineModel

RECENT, HALF_LIFE = 2000, 300  # commits
_MOST_FILES, _MOST_FUNCTIONS = 50, 16


@dataclass(frozen=True)
class HotFile:
    path: str
    heat: float  # the risk that recent changes put into it
    fixes: int
    changes: int
    functions: list[tuple[str, float]]


def hot_files(
    facts: Facts, tip: Commit, commits: Sequence[Commit], risks: Array, line_model: LineModel
) -> list[HotFile]:
    """`commits` come oldest first."""
    history = facts.history
    heat: defaultdict[str, defaultdict[str, float]] = defaultdict(lambda: defaultdict(float))
    renamed: dict[str, str] = {}
    for age, (commit, risk) in enumerate(
        zip(commits[: -RECENT - 1 : -1], risks[::-1].tolist(), strict=False)
    ):
        lines = facts.lines(commit).lines
        weights = line_model.shares(lines) * risk * 0.5 ** (age / HALF_LIFE)
        for version, edit in history.changes(commit):
            own, path = (
                (lines["version"] == version.id) & (lines["is_product"] > 0),
                renamed.get(version.path, version.path),
            )
            names = ["", *(without_place(c.after.name) if c.after else "" for c in edit.functions)]
            for name, value in zip(
                names, np.bincount(lines["function"][own] + 1, weights[own]).tolist(), strict=False
            ):
                heat[path][name] += value
        for version in history.versions.of_commit(commit):
            if (before := history.versions.before(version)) and before.path != version.path:
                renamed[before.path] = renamed.get(version.path, version.path)
    found: list[HotFile] = []
    for path, functions in sorted(heat.items(), key=lambda item: (-sum(item[1].values()), item[0])):
        if (
            len(found) < _MOST_FILES
            and any(functions.values())
            and (latest := history.versions.at(tip, path))
        ):
            hottest = sorted(functions.items(), key=lambda item: -item[1])[:_MOST_FUNCTIONS]
            named = [
                (name or "(outside functions)", round(value, 5)) for name, value in hottest if round(value, 5)
            ]
            found.append(
                HotFile(path, round(sum(functions.values()), 5), latest.fixes, latest.changes, named)
            )
    return found
