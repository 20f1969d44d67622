"""Names that a function might have instead."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from scipy import sparse

from astonish.assist.names.evidence import Descriptions, Evidence
from astonish.assist.names.functions import Function, subwords
from astonish.assist.names.judge import misfit
from astonish.core.arrays import Array

_NEIGHBOURS, _CANDIDATES, _SHOWN = 15, 8, 3
_MOST_SHARING = 300  # a commoner feature finds no neighbours, and would make the search quadratic
_ROWS_AT_ONCE = 2000
_FIT_WEIGHT = 0.25


def suggest(described: Descriptions, evidence: Evidence, rows: Array) -> Iterator[list[tuple[str, float]]]:
    """For each function, the best names with their misfits. Functions like it vote, and the fit weighs in."""
    listed, features = described.functions.listed, sparse.hstack([*described.views.values()], "csr")
    is_common = np.bincount(features.indices, minlength=features.shape[1]) > _MOST_SHARING
    features.data[is_common[features.indices]] = 0
    features.eliminate_zeros()
    by_feature = features.T.tocsr()
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        chosen, votes = rows[start : start + _ROWS_AT_ONCE], []
        alike = features[chosen] @ by_feature
        for row, first, stop in zip(chosen.tolist(), alike.indptr, alike.indptr[1:], strict=False):
            best = first + np.argsort(-alike.data[first:stop], kind="stable")[: _NEIGHBOURS + 1]
            neighbours = zip(alike.indices[best].tolist(), alike.data[best].tolist(), strict=True)
            votes.append(
                _votes(listed[row], [(listed[other], score) for other, score in neighbours if other != row])
            )
        names = [name for each in votes for name, _ in each]
        odds = iter(
            misfit(evidence.features(chosen.repeat([*map(len, votes)]), names)).tolist() if names else ()
        )
        for each in votes:
            ranked = [
                (np.log(weight) - _FIT_WEIGHT * (wrong := next(odds)), name, wrong) for name, weight in each
            ]
            yield [(name, wrong) for _, name, wrong in sorted(ranked, reverse=True)[:_SHOWN]]


def _votes(function: Function, neighbours: list[tuple[Function, float]]) -> list[tuple[str, float]]:
    """If a neighbour is named after a word of its own, as `getSize` is, ours takes that word's place."""
    votes = defaultdict[str, float](float)
    for other, likeness in neighbours:
        weight, name = likeness**3 + 1e-9, other.name
        adapted = {
            _replaced(name, theirs, ours)
            for theirs, ours in zip(other.roles, function.roles, strict=True)
            if theirs != ours
        } - {""}
        for candidate in sorted(adapted):
            votes[candidate] += 2 * weight / len(adapted)
        votes[name] += weight / (1 + 3 * bool(adapted))
    for word in function.roles[2:4]:  # what it calls
        votes[word] += 0.01
    usable = (vote for vote in votes.items() if vote[0] != function.name and subwords(vote[0]))
    return sorted(usable, key=lambda vote: -vote[1])[:_CANDIDATES]


def _replaced(name: str, old: str, new: str) -> str:
    """In the name's own style; or "" if the old word is not in it."""
    parts, before, after = subwords(name), subwords(old), subwords(new)
    for start in range(len(parts) * bool(before and after)):
        if parts[start : start + len(before)] == before:
            parts[start : start + len(before)] = after
            if "_" in name.strip("_") or (name.islower() and "_" in new.strip("_")):
                joined = "_".join(parts)
            else:
                joined = "".join([parts[0], *map(str.capitalize, parts[1:])])
            joined = joined[0].upper() + joined[1:] if name[0].isupper() else joined
            return joined + name[-1] * (name[-1] in "?!=")
    return ""
