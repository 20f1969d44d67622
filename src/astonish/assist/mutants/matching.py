"""Which mutants and tests of a new version were in an earlier one."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from astonish.assist.mutants.matrix import UNKNOWN, Mutant, Plan, Report, Test, at
from astonish.core.arrays import Array

_Item = TypeVar("_Item")
_STYLE = re.compile(r"\b(?:var|let|const|final)\b|[\s;(){}]")


class Match(NamedTuple):
    """For each new mutant and test, its number in the earlier version, or UNKNOWN."""

    mutants: Array
    tests: Array

    def answers(self, plan: Plan, earlier: Report) -> Array:
        """What each pair gave in the earlier version, or UNKNOWN."""
        return at(earlier.kills, earlier.plan.find(self.mutants[plan.rows], self.tests[plan.columns]))


class _Traits(NamedTuple):
    path: str
    function: str
    around: tuple[str, str]  # the mutated lines above and below
    code: str
    before: str
    change: tuple[str, str]


# From the strictest to the loosest. Line numbers take no part.
_MUTANT_KEYS: Sequence[Callable[[_Traits], Hashable]] = (
    lambda m: m,
    lambda m: (m.path, m.function, m.around[0], m.code, m.before, m.change),
    lambda m: (m.path, m.function, m.around[1], m.code, m.before, m.change),
    lambda m: (m.path, m.function, m.code, m.before, m.change),
    lambda m: (m.path, m.function, m.code, m.change),  # a block whose content was edited
    lambda m: (m.function, m.around, m.code, m.before, m.change),  # a moved file
    lambda m: (m.path, m.around, m.code, m.before, m.change),  # a renamed function
    lambda m: (m.path, m.function, m.before, m.change),  # an edit elsewhere in the line
    lambda m: (m.path, m.code, m.before, m.change),
    lambda m: (m.path, m.function, m.around, m.change),  # a line edited in place
    lambda m: (m.function, m.code, m.before, m.change),
)
_TEST_KEYS: Sequence[Callable[[Test], Hashable]] = (
    lambda test: test,
    lambda test: test.name,
    lambda test: re.sub(r"\W|_", "", test.name.lower()),
)


def match(plan: Plan, earlier: Plan) -> Match:
    return Match(
        _paired(_traits(plan.mutants), _traits(earlier.mutants), _MUTANT_KEYS),
        _paired(plan.tests, earlier.tests, _TEST_KEYS),
    )


def plain(code: str) -> str:
    """Code without what a formatter or a linter would change."""
    return _STYLE.sub("", code).replace('"', "'")


def _traits(mutants: Sequence[Mutant]) -> list[_Traits]:
    lines = {(mutant.path, mutant.line): plain(mutant.code) for mutant in mutants}
    codes = ["", *lines.values(), ""]
    around = {line: (codes[number], codes[number + 2]) for number, line in enumerate(lines)}
    return [
        _Traits(
            path=m.path,
            function=m.function,
            around=around[m.path, m.line],
            code=lines[m.path, m.line],
            before=plain(m.before),
            change=(m.operator, plain(m.after)),
        )
        for m in mutants
    ]


def _paired(new: Sequence[_Item], old: Sequence[_Item], keys: Sequence[Callable[[_Item], Hashable]]) -> Array:
    """Each new item's old partner, or UNKNOWN. Keys are tried in turn, and ties pair off in order."""
    partners = np.full(len(new), UNKNOWN)
    for key in keys:
        waiting: defaultdict[Hashable, deque[int]] = defaultdict(deque)
        for number in np.setdiff1d(np.arange(len(old)), partners).tolist():
            waiting[key(old[number])].append(number)
        for number in np.flatnonzero(partners == UNKNOWN).tolist():
            if candidates := waiting.get(key(new[number])):
                partners[number] = candidates.popleft()
    return partners
