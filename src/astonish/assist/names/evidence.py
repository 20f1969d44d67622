"""How well a name goes with a function, by all the other functions."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from scipy import sparse

from astonish.assist.names.descriptions import Descriptions, in_order, letter_runs
from astonish.assist.names.functions import bags, stems
from astonish.core.arrays import Array, compiled

_PRIOR_FUNCTIONS = 3.0
_NEARBY = 3
_USUALLY_REPEATED = 0.3  # the share of a name's words that are also in some part of its function


class _Kind(IntEnum):
    """What a term says of a name."""

    STEM = 0
    START = 1  # its first stem, or its style
    WHOLE = 2
    LETTERS = 3


_KIND_BY_MARK = {"^": _Kind.START, "=": _Kind.WHOLE, "~": _Kind.LETTERS}


class _Pairs(NamedTuple):
    """Each term of each proposed name, paired with the function that it is proposed for."""

    proposal: Array  # its place among the proposed names
    kind: Array
    row: Array  # the function
    term: Array  # any known term, where `is_known` is false
    is_known: Array  # whether any function's name or code has the term
    own: Array  # 1 if the function's present name has it
    uses: Array  # how many other functions' names have it
    prior: Array  # that as a probability
    rarity: Array  # from 0, to 1 for a term that no other name has


class Evidence:
    """What the functions' present names say. No function counts as evidence for itself."""

    def __init__(self, described: Descriptions, names: Sequence[str]) -> None:
        self._described, self._terms = described, dict(described.terms)
        self._named = bags(map(_terms, names), self._terms)
        self._uses = np.asarray(self._named.sum(axis=0))
        self._documents = np.array([function.document for function in described.functions.listed])
        width = self._named.shape[1]
        self._places = {name: _widened(found, width).sign() for name, found in described.places.items()}
        self._by_term = {
            name: in_order(self._named.T @ view.sign()) for name, view in described.views.items()
        }
        members = bags(([str(document)] for document in self._documents.tolist()), {})
        self._file_of, self._in_files = members.indices, in_order(members.T @ self._named)
        self._holders = in_order(self._named.T)

    def features(self, rows: Array, names: Sequence[str]) -> Array:
        """A row for each function and a name that it might have. The network's weights fix the columns."""
        pairs = self._pairs(rows, names)
        of_words = [kind for kind in _Kind if kind is not _Kind.LETTERS]
        columns = {kind: list[Array]() for kind in _Kind}
        for name, place in self._places.items():
            columns[_Kind.LETTERS if name == "letters" else _Kind.STEM] += self._presence(pairs, place)
        for name, view in self._described.views.items():
            ratios = self._association(pairs, view, self._by_term[name])
            for kind in of_words:
                columns[kind] += ratios
            columns[_Kind.WHOLE].append(self._likeness_to_namesakes(pairs, view))
        nearby = self._use_nearby(pairs)
        for kind in of_words:
            columns[kind] += nearby
        pooled = [part for kind in _Kind for part in _pooled(pairs, kind, columns[kind], len(rows))]
        lengths = np.array([function.tokens for function in self._described.functions.listed])[rows]
        project_size = np.full(len(rows), np.log(min(len(self._documents), 3000)))
        return np.column_stack([*pooled, np.log1p(lengths), project_size])

    def _pairs(self, rows: Array, names: Sequence[str]) -> _Pairs:
        known, total = self._named.shape[1], len(self._documents)
        proposed = bags(map(_terms, names), terms := dict(self._terms))
        proposal = np.arange(len(rows)).repeat(np.diff(proposed.indptr))
        row, term, is_known = (
            rows[proposal],
            np.minimum(proposed.indices, known - 1),
            proposed.indices < known,
        )
        own = _at(self._named, row, term) * is_known
        uses = self._uses[term] * is_known - own
        prior = (uses + 0.3) / (total + 1)
        return _Pairs(
            proposal=proposal,
            kind=np.array([_KIND_BY_MARK.get(one[0], _Kind.STEM).value for one in terms])[proposed.indices],
            row=row,
            term=term,
            is_known=is_known,
            own=own,
            uses=uses,
            prior=prior,
            rarity=np.log(prior) / np.log(0.3 / (total + 1)),
        )

    def _presence(self, pairs: _Pairs, place: sparse.csr_array) -> list[Array]:
        """Whether the term is in one part of the function, against how usual that is for the term."""
        term, is_known = pairs.term, pairs.is_known
        is_there = _at(place, pairs.row, term) * is_known
        there = np.asarray(place.sum(axis=0))[term] * is_known - is_there
        both = np.asarray(place.multiply(self._named).sum(axis=0))[term] * is_known - is_there * pairs.own
        if_named = (both + 2 * _USUALLY_REPEATED) / (pairs.uses + 2)
        in_any = (there + 0.5) / (len(self._documents) + 1)
        ratio = np.where(is_there, if_named / in_any, (1 - if_named) / (1 - in_any))
        return [np.log(ratio), is_there * pairs.rarity]

    def _association(self, pairs: _Pairs, view: sparse.csr_array, by_term: sparse.csr_array) -> list[Array]:
        """How strongly the function's features go with the term elsewhere."""
        spread = np.bincount(view.indices, minlength=view.shape[1])
        asked = pairs.row, pairs.term, pairs.own, pairs.uses, pairs.prior
        return list(_associate(*_csr(view), *_csr(by_term), spread, *asked))

    def _likeness_to_namesakes(self, pairs: _Pairs, view: sparse.csr_array) -> Array:
        is_whole, holders, likeness = pairs.kind == _Kind.WHOLE, self._holders, np.zeros(len(pairs.row))
        likeness[is_whole] = _nearest(
            *_csr(view), holders.indptr, holders.indices, pairs.row[is_whole], pairs.term[is_whole]
        )
        return np.where(pairs.is_known, likeness, 0)

    def _use_nearby(self, pairs: _Pairs) -> list[Array]:
        """How much other names use the term: in the same file, next to the function, and anywhere."""
        row, term, file = pairs.row, pairs.term, self._file_of[pairs.row]
        siblings = np.bincount(self._file_of)[file] - 1
        in_file = _at(self._in_files, file, term) * pairs.is_known - pairs.own
        nearby = np.zeros(len(row))
        for step in (*range(-_NEARBY, 0), *range(1, _NEARBY + 1)):
            other = np.clip(row + step, 0, len(self._documents) - 1)
            is_near = (
                (other == row + step) & (self._documents[other] == self._documents[row]) & pairs.is_known
            )
            nearby += is_near * _at(self._named, other, term) / abs(step)
        return [
            np.log((in_file + 10 * pairs.prior) / (siblings + 10) / pairs.prior),
            nearby * pairs.rarity,
            np.log1p(pairs.uses),
            np.where(in_file == 0, np.log1p(pairs.uses), 0),
        ]


def _pooled(pairs: _Pairs, kind: _Kind, columns: list[Array], proposals: int) -> list[Array]:
    """Each column's mean over a name's terms of one kind. Stems also give their extremes and their number."""
    chosen = pairs.kind == kind
    values, starts = (
        np.column_stack(columns)[chosen],
        np.searchsorted(pairs.proposal[chosen], np.arange(proposals)),
    )
    sizes = np.diff(starts, append=len(values))[:, None]
    means = np.add.reduceat(values, starts) / sizes
    if kind is not _Kind.STEM:
        return [means]
    return [means, np.maximum.reduceat(values, starts), np.minimum.reduceat(values, starts), np.log(sizes)]


def _terms(name: str) -> list[str]:
    """A name's stems, its first stem, its style, the whole of it, and its runs of letters."""
    parts, first, last = stems(name), name[0], name[-1]
    prefix, capital = "" if first.isalpha() else first, "A" if first.isupper() else ""
    suffix = "" if last.isalnum() else last
    return [*parts, f"^{parts[0]}", f"^ {prefix}{capital}{suffix}", f"={name}", *letter_runs(name)]


def _widened(matrix: sparse.csr_array, width: int) -> sparse.csr_array:
    return in_order(sparse.csr_array((matrix.data, matrix.indices, matrix.indptr), (matrix.shape[0], width)))


def _csr(matrix: sparse.csr_array) -> tuple[Array, Array, Array]:
    return matrix.indptr.astype(np.int64), matrix.indices.astype(np.int64), matrix.data


def _at(matrix: sparse.csr_array, rows: Array, columns: Array) -> Array:
    return np.asarray(matrix[rows, columns], float)


@compiled
def _associate(
    starts: Array,
    features: Array,
    weights: Array,
    term_starts: Array,
    term_features: Array,
    together: Array,
    spread: Array,
    rows: Array,
    terms: Array,
    own: Array,
    uses: Array,
    prior: Array,
) -> Array:
    """How much likelier the function's features make the term: the mean log ratio, and the log mean ratio."""
    found = np.zeros((2, len(rows)))
    for pair in range(len(rows)):
        first, stop = term_starts[terms[pair]], term_starts[terms[pair] + 1]
        total = logs = ratios = 1e-9
        for at in range(starts[rows[pair]], starts[rows[pair] + 1]):
            count = 0.0
            if uses[pair]:
                first += np.searchsorted(term_features[first:stop], features[at])
                if first < stop and term_features[first] == features[at]:
                    count = together[first] - own[pair]
            ratio = (count / prior[pair] + _PRIOR_FUNCTIONS) / (spread[features[at]] - 1 + _PRIOR_FUNCTIONS)
            if spread[features[at]] > 1:
                total += weights[at]
                logs += weights[at] * np.log(ratio + 0.1)
                ratios += weights[at] * ratio
        found[0, pair], found[1, pair] = logs / total, np.log(ratios / total + 0.1)
    return found


@compiled
def _nearest(
    starts: Array,
    features: Array,
    weights: Array,
    holder_starts: Array,
    holders: Array,
    rows: Array,
    terms: Array,
) -> Array:
    """The greatest cosine with another function of that name, among the 20 that stand closest."""
    found, dense = np.zeros(len(rows)), np.zeros(features.max() + 1 if len(features) else 0)
    for pair, row in enumerate(rows):
        others = holders[holder_starts[terms[pair]] : holder_starts[terms[pair] + 1]]
        middle, own = np.searchsorted(others, row), slice(starts[row], starts[row + 1])
        dense[features[own]] = weights[own]
        for other in others[max(middle - 10, 0) : middle + 11]:
            cosine = 0.0
            for at in range(starts[other], starts[other + 1]):
                cosine += dense[features[at]] * weights[at]
            if other != row:
                found[pair] = max(found[pair], cosine)
        dense[features[own]] = 0
    return found
