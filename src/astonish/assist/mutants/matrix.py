"""A mutation report in one shape, with what needs a run kept apart from what does not."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

import numpy as np

from astonish.core import limits
from astonish.core.arrays import Array, places
from astonish.core.errors import AstonishError

UNKNOWN = -1
MAX_TEXT = 300  # characters kept of a line or a replacement


class Fate(IntEnum):
    UNKNOWN = UNKNOWN  # not run, or the run broke
    SURVIVED = 0
    KILLED = 1
    TIMED_OUT = 2  # detected, but nobody knows by which tests


class Mutant(NamedTuple):
    id: str
    path: str
    line: int
    column: int  # or anything else that orders the mutants of a line
    end_line: int
    end_column: int
    function: str
    operator: str
    code: str  # the line on which it starts
    before: str
    after: str
    is_static: bool = False  # it runs as the code loads, so that a test may kill it without covering it


class Test(NamedTuple):
    file: str
    name: str


@dataclass(frozen=True)
class Plan:
    """All that is known before any mutant runs, and all that a predictor is shown of a new version."""

    mutants: list[Mutant]  # in the order of the source
    tests: list[Test]
    rows: Array  # the mutant of each covered pair; pairs are sorted by mutant, then by test
    columns: Array  # the test of each

    def find(self, rows: Array, columns: Array) -> Array:
        """The number of each pair, or UNKNOWN. An UNKNOWN row or column is in no pair."""
        width = len(self.tests)
        found = places(self.rows * width + self.columns, rows * width + columns)
        return np.where((rows >= 0) & (columns >= 0), found, UNKNOWN)

    def covering(self) -> Array:
        """How many tests cover each mutant."""
        return np.bincount(self.rows, minlength=len(self.mutants))

    def are_static(self) -> Array:
        return np.array([mutant.is_static for mutant in self.mutants], bool)


@dataclass(frozen=True)
class Report:
    plan: Plan
    kills: Array  # for each pair: 1, 0 or UNKNOWN
    fates: Array  # for each mutant

    def only(self, mutants: Array, tests: Array) -> "Report":
        """The mutants and tests that two masks keep."""
        plan = self.plan
        pairs = mutants[plan.rows] & tests[plan.columns]
        kept = Plan(
            [plan.mutants[number] for number in np.flatnonzero(mutants)],
            [plan.tests[number] for number in np.flatnonzero(tests)],
            (mutants.cumsum() - 1)[plan.rows[pairs]],
            (tests.cumsum() - 1)[plan.columns[pairs]],
        )
        return Report(kept, self.kills[pairs], self.fates[mutants])


class Entry(NamedTuple):
    """A mutant as a reader finds it. Tests go by the tool's identifiers."""

    mutant: Mutant
    fate: Fate
    covered_by: Sequence[str]
    killed_by: Iterable[str]


class Reading(NamedTuple):
    report: Report
    remedy: str  # how to make the tool write a full matrix
    is_partial: bool = False
    warnings: Sequence[str] = ()
    skipped: Sequence[str] = ()  # for each mutant that was left out, why


def assemble(path: Path, entries: Iterable[Entry], tests: Mapping[str, Test]) -> Report:
    """Make a report of what a reader found.

    A killer that does not cover its mutant makes no pair: the pairs must not depend on the results.
    """
    entries = sorted(entries, key=lambda entry: _position(entry.mutant))
    check_pairs(path, sum(len(entry.covered_by) for entry in entries))
    numbers = {name: number for number, name in enumerate(tests)}
    columns, kills = [np.zeros(0, np.int64)], [np.zeros(0, np.int8)]
    for mutant, fate, covered_by, killed_by in entries:
        if strangers := [name for name in covered_by if name not in numbers]:
            raise AstonishError(f"{path}: mutant {mutant.id} names test {strangers[0]}, which is not listed")
        covering = sorted({numbers[name] for name in covered_by})
        killers = {numbers.get(name) for name in killed_by}
        has_answers = fate is Fate.SURVIVED or (fate is Fate.KILLED and killers)
        columns.append(np.array(covering, np.int64))
        kills.append(np.array([test in killers if has_answers else UNKNOWN for test in covering], np.int8))
    rows = np.arange(len(entries)).repeat([len(part) for part in columns[1:]])
    plan = Plan([entry.mutant for entry in entries], list(tests.values()), rows, np.concatenate(columns))
    return Report(plan, np.concatenate(kills), np.array([entry.fate for entry in entries], np.int8))


def _position(mutant: Mutant) -> tuple[str, int, int, int, int, str, str]:
    """A key for the order of the source, outer before inner. A tool's own order would give results away."""
    start, end = (mutant.line, mutant.column), (-mutant.end_line, -mutant.end_column)
    return mutant.path, *start, *end, mutant.operator, mutant.after


def check_pairs(path: Path, count: int) -> None:
    if count > limits.MAX_MUTANT_PAIRS:
        raise AstonishError(
            f"{path} has more than {limits.MAX_MUTANT_PAIRS:,} mutant-test pairs; mutate fewer files"
        )


def at(values: Array, numbers: Array, missing: float = UNKNOWN) -> Array:
    """`values[numbers]`, with `missing` for an UNKNOWN number."""
    picked: Array = np.append(values, missing)[numbers]
    return picked
