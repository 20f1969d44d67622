"""Pairs of functions that bear each other's names."""

import numpy as np

from astonish.assist.names.descriptions import Descriptions
from astonish.assist.names.evidence import Evidence
from astonish.assist.names.functions import Function, stems
from astonish.assist.names.misfit import misfit
from astonish.core.arrays import Array
from astonish.syntax.outline.words import subwords

# These are log odds of a wrong name. The gains lie above any in the untouched code they were tuned on.
_WORSE_HALF, _BETTER_HALF, _DOUBTFUL, _GLARING = 2.0, -1.0, 4.0, 6.0
_GAIN, _GAIN_IF_DOUBTFUL = 13.0, 11.0
_FEWEST_CHOICES = 30
_MOST_SUSPECTS = 200  # every pair of them is tried


def exchanged(described: Descriptions, evidence: Evidence, odds: dict[int, float]) -> dict[int, int]:
    """Each function's partner, where exchanging their names makes both fit. `odds` has those to try."""
    listed = described.functions.listed
    suspects = sorted((row for row in odds if odds[row] > _BETTER_HALF), key=lambda row: -odds[row])
    pairs = _candidates(described, suspects[:_MOST_SUSPECTS], odds)
    partners: dict[int, int] = {}
    for first, second in _gaining(pairs, listed, evidence, odds):
        if first not in partners and second not in partners:
            partners[first], partners[second] = second, first
    if not partners:
        return {}
    # Two like functions each seem to fit the other's name only because the other bears it. So ask again.
    after = Evidence(described, [listed[partners.get(row, row)].name for row in range(len(listed))])
    pairs = [(first, second) for first, second in partners.items() if first < second]
    return {row: partners[row] for pair in _gaining(pairs, listed, after, odds) for row in pair}


def borrowed_words(function: Function, mentioned: set[str], other: Function) -> list[str]:
    """The words of the other's name that this function has in its code, and not in its name."""
    found = mentioned.difference(stems(function.name))
    return [word for word, stem in zip(subwords(other.name), stems(other.name), strict=True) if stem in found]


def _candidates(
    described: Descriptions, suspects: list[int], odds: dict[int, float]
) -> list[tuple[int, int]]:
    """The pairs with evidence that a reader can check: each has a word of the other's name."""
    listed, mentioned = described.functions.listed, described.mentioned(suspects)
    pairs = []
    for place, first in enumerate(suspects):
        if odds[first] <= _WORSE_HALF:
            break
        for second in suspects[place + 1 :]:
            one, other = listed[first], listed[second]
            sides = (
                borrowed_words(one, mentioned[first], other),
                borrowed_words(other, mentioned[second], one),
            )
            # Any caller mentions its callee, so one side alone counts only where a name fits very badly.
            has_evidence = any(sides) if odds[first] > _GLARING else all(sides)
            if has_evidence and not _is_nested(one, other):
                pairs.append((first, second))
    return pairs


def _is_nested(one: Function, other: Function) -> bool:
    return one.qualified.startswith(f"{other.qualified}.") or other.qualified.startswith(f"{one.qualified}.")


def _gaining(
    pairs: list[tuple[int, int]],
    listed: list[Function],
    evidence: Evidence,
    odds: dict[int, float],
) -> list[tuple[int, int]]:
    """The pairs whose names both fit once exchanged, and by enough; the best first."""
    if not pairs:
        return []
    rows = np.array(pairs)
    names = [listed[row].name for row in rows[:, ::-1].ravel()]
    after: Array = misfit(evidence.features(rows.ravel(), names)).reshape(-1, 2)
    before = np.array([[odds[first], odds[second]] for first, second in pairs])
    # The more partners there are to choose from, the likelier it is that one fits by chance.
    documents = np.array([function.document for function in listed])
    own, other = documents[rows].T
    choices = np.where(own == other, np.maximum(np.bincount(documents)[own], _FEWEST_CHOICES), len(listed))
    gains = (before - after).sum(axis=1) - np.log(choices)
    needed = np.where(before.max(axis=1) > _DOUBTFUL, _GAIN_IF_DOUBTFUL, _GAIN)
    is_enough = (gains > needed) & (after.max(axis=1) < 0)
    return [pairs[at] for at in np.argsort(-gains, kind="stable") if is_enough[at]]
