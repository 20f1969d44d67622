"""Where recent risk has gathered, in the files and functions that exist today."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from astonish.core.findings import ChangeReview
from astonish.history.changes import Change
from astonish.history.git.commits import Commit
from astonish.syntax.functions import without_place

RECENT, HALF_LIFE = 2000, 300  # commits
_MOST_FILES, _MOST_FUNCTIONS = 50, 16

FunctionRisks = Mapping[tuple[str, str], float]  # by path and name; code outside functions has no name


@dataclass(frozen=True)
class HotFile:
    path: str
    heat: float  # the risk that recent changes put into it
    fixes: int
    changes: int
    functions: list[tuple[str, float]]


def risk_by_function(reviewed: ChangeReview) -> FunctionRisks:
    """The risks of all of a change's lines, added up."""
    found: defaultdict[tuple[str, str], float] = defaultdict(float)
    for line in reviewed.lines:
        found[line.path, without_place(line.function or "")] += line.risk
    return found


def hot_files(
    changes: Sequence[Change],
    risks: Mapping[Change, FunctionRisks],
    fixes: Collection[Commit],
    paths: set[str],
) -> list[HotFile]:
    """The hottest of the product's files at these paths. `changes` come oldest first."""
    heat: defaultdict[str, defaultdict[str, float]] = defaultdict(lambda: defaultdict(float))
    times_changed, times_fixed = Counter[str](), Counter[str]()
    renamed: dict[str, str] = {}
    for age, change in enumerate(reversed(changes)):
        for (path, name), risk in risks.get(change, {}).items() if age < RECENT else ():
            heat[renamed.get(path, path)][name] += risk * 0.5 ** (age / HALF_LIFE)
        for file in change.files:
            times_changed[path := renamed.get(file.path, file.path)] += 1
            times_fixed[path] += change.commit in fixes and file.edit.changes_code
        for file in (*change.files, *change.renames):
            if file.old and file.old.path != file.path:
                renamed[file.old.path] = renamed.get(file.path, file.path)
    totals = {path: sum(functions.values()) for path, functions in heat.items() if path in paths}
    found = []
    for path in sorted(filter(totals.get, totals), key=lambda path: (-totals[path], path))[:_MOST_FILES]:
        hottest = sorted(heat[path].items(), key=lambda item: -item[1])[:_MOST_FUNCTIONS]
        named = [
            (name or "(outside functions)", round(value, 5)) for name, value in hottest if round(value, 5)
        ]
        found.append(HotFile(path, round(totals[path], 5), times_fixed[path], times_changed[path], named))
    return found
