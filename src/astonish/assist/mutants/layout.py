"""What a version says of its own pairs: the kind of change, the path that a test takes, and shared words."""

import re
from collections.abc import Hashable, Iterable, Sequence

import numpy as np
from scipy import sparse

from astonish.assist.mutants.matrix import UNKNOWN, Mutant, Plan, at
from astonish.assist.mutants.words import WORD, hashed, source_name
from astonish.core.arrays import Array

_SIGNS = [
    re.compile(sign)
    for sign in (
        r"\bif\b",
        r"\b(?:for|while)\b",
        r"\breturn\b",
        r"\bthrow\b",
        r"&&",
        r"\|\|",
        r"\bfunction\b",
    )
]
_TEST_WORDS = (
    re.compile(r"throw|error|exception|invalid|fail|reject", re.IGNORECASE),
    re.compile(r"\bno|n't|ignore|empty|null|undefined|false|without", re.IGNORECASE),
)
_STEPS = (-2, -1, 1, 2)


def numbered(keys: Iterable[Hashable]) -> Array:
    """Number the keys in order of first appearance, so that equal keys get equal numbers."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int64)


def kind(mutant: Mutant) -> tuple[str, str]:
    """The operator and the shape of its replacement, without names and literals."""
    shape = re.sub(r"\b(?!true\b|false\b|null\b)\w+|[\s.()\[\]]", "", mutant.after)
    return mutant.operator, shape[:8] if mutant.before else mutant.after.partition(" for ")[0]


def word_sets(texts: Sequence[str]) -> sparse.csr_array:
    """A row of length 1 for each text, in which rare subwords weigh more."""
    words = [np.unique(found) for found in hashed(texts, WORD)]
    _, columns, counts = np.unique(np.concatenate(words), return_inverse=True, return_counts=True)
    rows = np.arange(len(words)).repeat([*map(len, words)])
    return unit_rows(rows, columns, np.log1p(len(words) / counts)[columns], (len(words), len(counts)))


def unit_rows(rows: Array, columns: Array, weights: Array, shape: tuple[int, int]) -> sparse.csr_array:
    lengths = np.sqrt(np.bincount(rows, weights**2, shape[0]))
    return sparse.csr_array((weights / lengths[rows], (rows, columns)), shape)


class Layout:
    """The features of a version's pairs that need no earlier version."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        mutants, tests = plan.mutants, plan.tests
        self.functions = numbered((mutant.path, mutant.function) for mutant in mutants)
        self._covering = plan.covering()
        # A run is a stretch of mutants with the same tests: about a basic block.
        tests_of = np.split(plan.columns, self._covering.cumsum()[:-1])
        coverage = numbered(part.tobytes() for part in tests_of)
        starts_run = (np.diff(coverage, prepend=-1) != 0) | (np.diff(self.functions, prepend=-1) != 0)
        self._run, self._run_starts = starts_run.cumsum() - 1, np.flatnonzero(starts_run)
        self._last_inside = _last_inside(mutants)
        self._words = word_sets(
            [
                *(source_name(mutant) for mutant in mutants),
                *(mutant.code for mutant in mutants),
                *(mutant.before for mutant in mutants),
                *(test.name for test in tests),
            ]
        )

    def takes_next_branch(self, pairs: Array) -> Array:
        """Whether the test covers the next run: 1, 0, or UNKNOWN at the end of the function."""
        return self._covers(self._neighbour(1), pairs)

    def features(self, pairs: Array) -> list[Array]:
        plan, count = self.plan, len(self.plan.mutants)
        rows, columns = plan.rows[pairs], plan.columns[pairs]
        of_tests = [np.array([bool(words.search(test.name)) for test in plan.tests]) for words in _TEST_WORDS]
        test_words = self._words[3 * count + columns]
        return [
            *(values[rows] for values in self._of_mutants()),
            *(values[columns] for values in of_tests),
            *(self._covers(self._neighbour(step), pairs) for step in _STEPS),
            *self._shares_covered(pairs),
            *((self._words[part * count + rows] * test_words).sum(axis=1) for part in range(3)),
        ]

    def _of_mutants(self) -> list[Array]:
        """The features of each mutant alone. Sizes are left out: trees use them to learn mutants by heart."""
        mutants, covering = self.plan.mutants, np.maximum(self._covering, 1)
        busiest = np.ones(len(mutants))
        np.maximum.at(busiest, self.functions, covering)
        own = [
            (
                {"true": 1, "false": 0}.get(m.after, UNKNOWN),
                m.is_static,
                m.before.count("!") % 2,
                *(bool(sign.search(m.code)) for sign in _SIGNS),
            )
            for m in mutants
        ]
        return [
            *np.array(own, np.float32).T,
            covering / busiest[self.functions],
            *(at(covering, self._neighbour(step)) / covering for step in (-1, 1)),
        ]

    def _neighbour(self, step: int) -> Array:
        """For each mutant, the first of the run so many runs away in the same function."""
        runs = self._run + step
        first = self._run_starts[runs.clip(0, self._run[-1])]
        is_near = (runs >= 0) & (runs <= self._run[-1]) & (self.functions[first] == self.functions)
        return np.where(is_near, first, UNKNOWN)

    def _covers(self, others: Array, pairs: Array) -> Array:
        others = others[self.plan.rows[pairs]]
        return np.where(others == UNKNOWN, UNKNOWN, self.plan.find(others, self.plan.columns[pairs]) >= 0)

    def _shares_covered(self, pairs: Array) -> list[Array]:
        """How much the test covers inside the mutant, just after it, and in its function before and after."""
        plan, count = self.plan, len(self.plan.mutants)
        by_test = np.sort(plan.columns * count + plan.rows)
        rows, base = plan.rows[pairs], plan.columns[pairs] * count
        first, last = np.full(count, count), np.zeros(count, np.int64)
        np.minimum.at(first, self.functions, np.arange(count))
        np.maximum.at(last, self.functions, np.arange(count))
        start, inside, end = first[self.functions[rows]], self._last_inside[rows], last[self.functions[rows]]
        spans = [(rows, inside), (inside, np.minimum(inside + 1, end)), (inside, np.minimum(inside + 5, end))]
        shares = []
        for after, until in (*spans, (start - 1, rows - 1), (inside, end)):
            covered = np.searchsorted(by_test, base + until, "right") - np.searchsorted(
                by_test, base + after, "right"
            )
            shares.append(np.where(until > after, covered / np.maximum(until - after, 1), UNKNOWN))
        return shares


def _last_inside(mutants: Sequence[Mutant]) -> Array:
    """For each mutant, the last one that starts within it; itself if there is none."""
    last, around = np.arange(len(mutants)), list[int]()
    for number, mutant in enumerate(mutants):
        start = mutant.path, mutant.line, mutant.column
        around = [n for n in around if start < (mutants[n].path, mutants[n].end_line, mutants[n].end_column)]
        last[around] = number
        around.append(number)
    return last
