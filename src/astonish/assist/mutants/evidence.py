"""What an earlier version's kills say of a new version's pairs."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator

import numpy as np
from scipy import sparse

from astonish.assist.mutants.layout import Layout, kind, numbered, unit_rows, word_sets
from astonish.assist.mutants.matching import Match, plain
from astonish.assist.mutants.matrix import UNKNOWN, Mutant, Report, at
from astonish.assist.mutants.words import full_name
from astonish.core.arrays import Array, compiled, places

_SIMILAR_TESTS = 48
_SIMILARITY_CELLS = 4_000_000  # compared at a time
_ODD = np.uint64(0x9E3779B97F4A7C15)


class Evidence:
    """The features of a new version's pairs that come from an earlier version.

    Arrays here have the earlier version's mutants, tests or pairs first, and then the new version's.
    """

    def __init__(self, layout: Layout, earlier: Report, match: Match) -> None:
        self._layouts, self._earlier, self._match = (Layout(earlier.plan), layout), earlier, match
        old, new = earlier.plan, layout.plan
        self._mutants = old.mutants + new.mutants
        self._rows = np.append(old.rows, new.rows + len(old.mutants))
        self._columns = np.append(old.columns, new.columns + len(old.tests))
        self._same_mutant = _identities(match.mutants, len(old.mutants))
        self._same_test = _identities(match.tests, len(old.tests))
        self._is_shared = np.bincount(self._same_mutant)[self._same_mutant] > 1

    def features(self, pairs: Array) -> list[Array]:
        known = np.flatnonzero(self._earlier.kills != UNKNOWN)
        features = []
        for keys in self._likenesses(np.append(known, pairs + len(self._earlier.kills))):
            seen, group, counts = np.unique(keys[: len(known)], return_inverse=True, return_counts=True)
            found = places(seen, keys[len(known) :])
            rates = np.bincount(group, self._earlier.kills[known]) / counts
            features += [at(rates, found), at(counts, found, 0)]
        return [*features, *self._of_similar_tests(pairs)]

    def _likenesses(self, pairs: Array) -> Iterator[Array]:
        """Each way in which two pairs can be alike, as a key for each pair."""
        rows, columns = self._rows[pairs], self._columns[pairs]
        functions = self._groups_across_versions(lambda m: (m.path, m.function))
        files = self._groups_across_versions(lambda m: m.path)
        line = self._groups_across_versions(lambda m: (m.path, m.function, plain(m.code)))[rows]
        mutant, function, test = self._same_mutant[rows], functions[rows], self._same_test[columns]
        shape = numbered(map(kind, self._mutants))[rows]
        operator = numbered(m.operator for m in self._mutants)[rows]
        change = numbered((m.operator, plain(m.before), plain(m.after)) for m in self._mutants)[rows]
        tests = [test for layout in self._layouts for test in layout.plan.tests]
        suite = numbered((t.file, *t.name.split()[:-1][:2]) for t in tests)[columns]
        branch = np.concatenate(
            [side.takes_next_branch(np.arange(len(side.plan.rows))) for side in self._layouts]
        )
        route, long_route = (self._routes(groups)[pairs] for groups in (functions, files))
        for parts in (
            *((part,) for part in (mutant, line, function, test, shape, change)),
            *((mutant, part) for part in (route, long_route, suite, branch[pairs])),
            *((test, part) for part in (line, function, shape, change)),
            *((route, part) for part in (line, function)),
            *((branch[pairs], part) for part in (shape, change)),
            (test, function, operator),
            (suite, function),
        ):
            keys = np.zeros(len(pairs), np.uint64)
            for part in parts:
                keys = (keys + part.astype(np.uint64)) * _ODD
            yield keys

    def _groups_across_versions(self, key: Callable[[Mutant], Hashable]) -> Array:
        """Groups of mutants. One that was renamed takes the number that most of its mutants had."""
        groups, first_new = numbered(map(key, self._mutants)), len(self._earlier.plan.mutants)
        matched = np.flatnonzero(self._match.mutants != UNKNOWN)
        votes = Counter(zip(groups[first_new + matched], groups[self._match.mutants[matched]], strict=True))
        renamed = np.arange(len(groups))
        for (new, old), _ in reversed(votes.most_common()):
            renamed[new] = old
        return np.append(groups[:first_new], renamed[groups[first_new:]])

    def _routes(self, groups: Array) -> Array:
        """For each pair, a hash of what its test covers in its group, of the mutants in both versions."""
        marks = np.random.default_rng(0).integers(2**63, size=len(groups), dtype=np.uint64)
        _, visit = np.unique(self._columns * len(groups) + groups[self._rows], return_inverse=True)
        routes = np.zeros(len(visit), np.uint64)
        np.add.at(routes, visit, (marks[self._same_mutant] * self._is_shared)[self._rows])
        return routes[visit]

    def _of_similar_tests(self, pairs: Array) -> Iterator[Array]:
        """How the same mutant fared with the tests that are nearest in coverage, in name, and in both."""
        old, new = self._earlier.plan, self._layouts[1].plan
        shared = self._is_shared[self._rows]
        mutants, count = self._same_mutant[self._rows[shared]], len(old.tests) + len(new.tests)
        rarity = np.log1p(count / np.bincount(mutants)[mutants])
        coverage = unit_rows(self._columns[shared], mutants, rarity, (count, len(self._mutants)))
        names = word_sets([full_name(test) for test in old.tests + new.tests])
        starts = np.append(0, old.covering().cumsum())
        for vectors in (coverage, names, sparse.hstack([coverage * 0.8, names * 0.6], "csr")):
            nearest = _nearest(vectors[len(old.tests) :], vectors[: len(old.tests)])
            wanted = self._match.mutants[new.rows[pairs]], new.columns[pairs]
            yield from _votes(*wanted, *nearest, starts, old.columns, self._earlier.kills, len(old.tests))


def _identities(partners: Array, old: int) -> Array:
    return np.append(np.arange(old), np.where(partners == UNKNOWN, old + np.arange(len(partners)), partners))


def _nearest(new: sparse.csr_array, old: sparse.csr_array) -> tuple[Array, Array]:
    """For each new row, the nearest old ones and their cosines, nearest first."""
    numbers, cosines, step = [], [], max(_SIMILARITY_CELLS // max(old.shape[0], 1), 1)
    for start in range(0, new.shape[0], step):
        similar = (new[start : start + step] @ old.T).toarray().round(6)
        numbers.append(np.argsort(-similar, kind="stable")[:, :_SIMILAR_TESTS].copy())
        cosines.append(np.take_along_axis(similar, numbers[-1], 1))
    return np.concatenate(numbers), np.concatenate(cosines)


@compiled
def _votes(
    mutants: Array,
    tests: Array,
    nearest: Array,
    cosines: Array,
    starts: Array,
    columns: Array,
    kills: Array,
    width: int,
) -> Array:
    """For each pair: the nearest test's answer, its cosine, and a vote that fades with distance."""
    votes = np.full((3, len(mutants)), -1.0)
    answers, loaded = np.empty(width, np.int8), -1
    for pair in range(len(mutants)):
        mutant, test = mutants[pair], tests[pair]
        if mutant < 0:
            continue
        if mutant != loaded:
            answers[:] = UNKNOWN
            for old in range(starts[mutant], starts[mutant + 1]):
                answers[columns[old]] = kills[old]
            loaded = mutant
        killed, total = 0.0, 0.0
        for rank in range(nearest.shape[1]):
            answer, cosine = answers[nearest[test, rank]], cosines[test, rank]
            if answer != UNKNOWN and cosine > 0:
                if total == 0:
                    votes[0, pair], votes[1, pair] = answer, cosine
                weight = 1 / (1.02 - cosine) ** 3
                killed, total = killed + weight * answer, total + weight
                votes[2, pair] = killed / total
    return votes
