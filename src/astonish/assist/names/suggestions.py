"""Names that a function might have instead."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse

from astonish.assist.names.descriptions import Descriptions
from astonish.assist.names.evidence import Evidence
from astonish.assist.names.functions import Function
from astonish.assist.names.misfit import misfit
from astonish.syntax.outline.words import subwords

_NEIGHBOURS, _CANDIDATES, _SHOWN = 15, 8, 3
_MOST_SHARING = 300  # a commoner feature finds no neighbours, and would make the search quadratic
_ROWS_AT_ONCE = 2000
_FIT_WEIGHT = 0.25
_CLOSE_COPY = 1.0  # of 2: the cosines of body and signature, added
_AGREEING = 2
_GOOD_FIT = -3.0  # log odds of a wrong name
_WORTH_COPYING = 7.0  # short bodies look alike by chance, so a copy's name replaces only a very bad one


def suggest(described: Descriptions, evidence: Evidence, doubts: dict[int, float]) -> Iterator[list[str]]:
    """The names that fit each function well, if any. Functions like it vote, and the fit weighs in.

    `doubts` has the functions, with the log odds that their present names are wrong.
    """
    if not doubts:
        return
    rows = np.array(list(doubts))
    listed, features = described.functions.listed, sparse.hstack([*described.views.values()], "csr")
    is_common = np.bincount(features.indices, minlength=features.shape[1]) > _MOST_SHARING
    features.data[is_common[features.indices]] = 0
    features.eliminate_zeros()
    by_feature = features.T.tocsr()
    taken = {_place(function, function.name) for function in listed}
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        chosen, votes = rows[start : start + _ROWS_AT_ONCE], []
        alike = features[chosen] @ by_feature
        for row, first, stop in zip(chosen.tolist(), alike.indptr, alike.indptr[1:], strict=False):
            best = first + np.argsort(-alike.data[first:stop], kind="stable")[: _NEIGHBOURS + 1]
            neighbours = zip(alike.indices[best].tolist(), alike.data[best].tolist(), strict=True)
            others = [(listed[other], score) for other, score in neighbours if other != row]
            cast = _votes(listed[row], others, may_copy=doubts[row] > _WORTH_COPYING)
            votes.append([vote for vote in cast if _place(listed[row], vote[0]) not in taken])
        names = [name for each in votes for name, _ in each]
        odds = iter(
            misfit(evidence.features(chosen.repeat([*map(len, votes)]), names)).tolist() if names else ()
        )
        for each in votes:
            ranked = [
                (np.log(weight) - _FIT_WEIGHT * (wrong := next(odds)), name, wrong) for name, weight in each
            ]
            yield [name for _, name, wrong in sorted(ranked, reverse=True) if wrong < _GOOD_FIT][:_SHOWN]


def _place(function: Function, name: str) -> tuple[int, str, str]:
    """What a name would share with a sibling that already bears it, however that is spelled."""
    return function.document, function.owner, "".join(subwords(name))


def _votes(
    function: Function, neighbours: list[tuple[Function, float]], may_copy: bool
) -> list[tuple[str, float]]:
    """The names that several neighbours agree on: close copies bear them, or they follow one pattern."""
    votes = defaultdict[str, list[float]](list)
    for other, likeness in neighbours:
        name = _adapted(other, function) or (other.name if may_copy and likeness >= _CLOSE_COPY else "")
        if name and not other.is_imposed:
            votes[name].append(likeness**3 + 1e-9)
    usable = [(name, sum(weights)) for name, weights in votes.items() if len(weights) >= _AGREEING]
    return sorted(usable, key=lambda vote: -vote[1])[:_CANDIDATES]


def _adapted(model: Function, function: Function) -> str:
    """The model's name with this function's subject, as `getSize` gives `getWidth`; or "" if none fits."""
    if (model.tokens, model.shape) != (function.tokens, function.shape):
        return ""
    parts = subwords(model.name)
    for theirs, ours in zip(model.roles, function.roles, strict=True):
        subject = subwords(ours)
        # Only a verb and its whole subject make a pattern. Replacing less gives splices.
        if parts[1:] and parts[1:] == subwords(theirs) and len(ours) > 2 and subject and theirs != ours:
            return _spelled_like(model.name, subject if subject[0] == parts[0] else [parts[0], *subject])
    return ""


def _spelled_like(model: str, words: Sequence[str]) -> str:
    if "_" in model.strip("_"):
        joined = "_".join(words)
    else:
        joined = "".join([words[0], *map(str.capitalize, words[1:])])
    joined = joined[0].upper() + joined[1:] if model[0].isupper() else joined
    return joined + model[-1] if model[-1] in "?!=" else joined
