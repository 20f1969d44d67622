"""Counting n-grams and smoothing the counts into a back-off model."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from astonish.core.arrays import Array, compiled
from astonish.corpus.vocabulary import END, START

_FALLBACK_DISCOUNTS = np.array([0.0, 0.5, 1.0, 1.5])
_JM_WEIGHT = 0.5


class Level(NamedTuple):
    """The n-grams of one order. `context` indexes the level below; unigrams are in vocabulary order."""

    context: Array
    word: Array
    log_probability: Array  # base 2
    log_backoff: Array


class _Counts(NamedTuple):
    context: Array
    word: Array
    suffix: Array  # the n-gram without its first word, in the level below
    times: Array


def estimate(tokens: Array, words: int, order: int, smoothing: str) -> list[Level]:
    zeros = np.zeros(words, np.int32)
    counts = [
        _Counts(
            zeros,
            np.arange(words, dtype=np.int32),
            zeros,
            np.bincount(tokens, minlength=words).astype(np.int32),
        )
    ]
    ids = tokens
    for length in range(2, order + 1):
        ids, *columns = _extend(tokens, ids, counts[-1].times, length == 2)
        counts.append(_Counts(*columns))

    levels: list[Level] = []
    lower = np.array([1 / (words - 1)])  # uniform over every word but START
    for index, level in enumerate(counts):
        times = level.times
        if smoothing == "kn" and index + 1 < order:
            # How many different words come before it. None come before START, so those keep their counts.
            preceded = np.bincount(counts[index + 1].suffix, minlength=len(times))
            times = np.where(preceded > 0, preceded, times).astype(np.int32)
        kept = _SMOOTHERS[smoothing](times, index)
        lower, backoff = _interpolate(level.context, level.suffix, times, kept, lower)
        with np.errstate(divide="ignore"):
            if levels:
                levels[-1].log_backoff[:] = np.log2(backoff)
            else:
                lower[START] = 0
            levels.append(
                Level(
                    level.context,
                    level.word,
                    np.log2(lower).astype(np.float32),
                    np.zeros(len(lower), np.float32),
                )
            )
    return levels


# A smoother says how much of each count its own n-gram keeps. The rest goes to the order below.
def _kneser_ney(times: Array, index: int) -> Array:
    """Modified Kneser-Ney, with fixed discounts where the corpus is too small or regular for estimates."""
    small = np.minimum(times, 5)
    with_count = np.bincount(small, minlength=6)[1:5]
    discounts = _FALLBACK_DISCOUNTS
    if with_count[:3].all():
        ranks = np.arange(1, 4)
        ratio = with_count[0] / (with_count[0] + 2 * with_count[1])
        estimated = ranks - (ranks + 1) * ratio * with_count[1:] / with_count[:3]
        if (estimated > 0).all():
            discounts = np.append(0, estimated)
    kept: Array = times - discounts[[0, 1, 2, 3, 3, 3]][small]
    return kept


def _jelinek_mercer(times: Array, index: int) -> Array:
    # Half of everything is too much for the uniform distribution, so unigrams follow Witten and Bell.
    kept: Array = times * (_JM_WEIGHT if index else times.sum() / (times.sum() + np.count_nonzero(times)))
    return kept


_SMOOTHERS: dict[str, Callable[[Array, int], Array]] = {
    "kn": _kneser_ney,
    "jm": _jelinek_mercer,
    "mle": lambda times, index: times.astype(float),
}


@compiled
def _interpolate(
    context: Array, suffix: Array, times: Array, kept: Array, lower: Array
) -> tuple[Array, Array]:
    total, backoff = np.zeros(len(lower)), np.zeros(len(lower))
    for gram in range(len(times)):
        total[context[gram]] += times[gram]
        backoff[context[gram]] += times[gram] - kept[gram]
    for gram in range(len(lower)):
        backoff[gram] = backoff[gram] / total[gram] if total[gram] else 1.0
    probability = np.empty(len(times))
    for gram in range(len(times)):
        probability[gram] = kept[gram] / total[context[gram]] + backoff[context[gram]] * lower[suffix[gram]]
    return probability, backoff


@compiled
def context_at(tokens: Array, ids: Array, position: int, of_bigram: bool) -> int:
    """The (n-1)-gram that ends just before a position, or -1. Contexts stop at the start of a sentence."""
    if position == 0 or tokens[position - 1] == END:
        return START if of_bigram else -1
    return int(ids[position - 1])


@compiled
def home_slot(context: int, word: int, slots: int) -> int:
    mixed = (np.uint64(context) << np.uint64(32) | np.uint64(word)) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(32))) * np.uint64(0xD6E8FEB86659FD93)
    return int(np.int64(((mixed >> np.uint64(32)) * np.uint64(slots)) >> np.uint64(32)))


@compiled
def _extend(
    tokens: Array, ids: Array, lower_times: Array, of_bigram: bool
) -> tuple[Array, Array, Array, Array, Array]:
    """Number the n-grams that end at each position, given the numbers of the (n-1)-grams."""
    size = len(tokens)
    context, word = np.empty(size, np.int32), np.empty(size, np.int32)
    suffix, times = np.empty(size, np.int32), np.empty(size, np.int32)
    new_ids = np.empty(size, np.int32)
    # Most contexts have one usual successor, so the last one is tried before the table.
    latest = np.full(len(lower_times), -1, np.int32)
    slots, stored, count = np.full(1 << 16, -1, np.int32), 0, 0
    for position in range(size):
        before, token = context_at(tokens, ids, position, of_bigram), tokens[position]
        gram = latest[before] if before >= 0 else -1
        if before >= 0 and (gram < 0 or word[gram] != token):
            if gram >= 0:
                if 2 * stored > len(slots):
                    held, slots = slots, np.full(4 * len(slots), -1, np.int32)
                    for old in held:
                        if old >= 0:
                            slots[_find(slots, context, word, context[old], word[old])] = old
                slot = _find(slots, context, word, before, word[gram])
                stored += slots[slot] < 0
                slots[slot] = gram
                gram = slots[_find(slots, context, word, before, token)]
            if gram < 0:
                gram = count
                context[gram], word[gram], suffix[gram], times[gram] = before, token, ids[position], 0
                count += 1
            latest[before] = gram
        if gram >= 0:
            times[gram] += 1
        new_ids[position] = gram
    return new_ids, context[:count], word[:count], suffix[:count], times[:count]


@compiled
def _find(slots: Array, context: Array, word: Array, before: int, token: int) -> int:
    slot = home_slot(before, token, len(slots))
    while slots[slot] >= 0 and (context[slots[slot]] != before or word[slots[slot]] != token):
        slot = slot + 1 if slot + 1 < len(slots) else 0
    return slot
