"""Counting n-grams and smoothing the counts into a back-off model."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from astonish.core.arrays import Array, compiled, prefetch
from astonish.corpus.vocabulary import START
from astonish.models.ngram.tables import AHEAD, CONTEXT, FREE, WORD, contexts_of, home, insert, probe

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
        ids, longer = _extend(tokens, ids, len(counts[-1].word), length == 2)
        counts.append(longer)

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


def _extend(tokens: Array, ids: Array, lower: int, of_bigram: bool) -> tuple[Array, _Counts]:
    """Number the n-grams that end at each position, given the numbers of the `lower` (n-1)-grams."""
    counts = _Counts(*(np.empty(len(tokens), np.int32) for _ in _Counts._fields))
    new_ids = np.empty(len(tokens), np.int32)
    # Most contexts have a single successor, which is kept beside the context and not in the table.
    firsts = np.full((lower, 2), -1, np.int32)
    table = np.full((max(len(tokens) // 4, 1 << 10), 3), FREE, np.int32)
    state = np.zeros(3, np.int64)
    befores = contexts_of(tokens, ids, of_bigram)
    while not _number_until_full(tokens, ids, befores, new_ids, *counts, firsts, table, state):
        held = table[table[:, CONTEXT] != FREE]
        table = np.full((4 * len(table), 3), FREE, np.int32)
        insert(table, held)
    return new_ids, _Counts(*(column[: state[1]] for column in counts))


@compiled
def _number_until_full(
    tokens: Array,
    ids: Array,
    befores: Array,
    new_ids: Array,
    context: Array,
    word: Array,
    suffix: Array,
    times: Array,
    firsts: Array,
    table: Array,
    state: Array,
) -> bool:
    """Count on, and say whether all is done.

    `state` is the position, the n-grams so far, and those in the table.
    """
    position, count, stored = state
    while position < len(tokens) and 2 * stored < len(table):
        soon = min(position + AHEAD, len(tokens) - 1)
        prefetch(firsts, befores[soon])
        prefetch(table, home(befores[soon], tokens[soon], len(table)))
        before, token, gram = befores[position], tokens[position], -1
        if before >= 0:
            if firsts[before, 0] < 0:
                firsts[before, 0], firsts[before, 1] = token, count
            if firsts[before, 0] == token:
                gram = firsts[before, 1]
            else:
                slot = probe(table, home(before, token, len(table)), before, token)
                if table[slot, CONTEXT] == FREE:
                    table[slot, CONTEXT], table[slot, WORD], table[slot, 2] = before, token, count
                    stored += 1
                gram = table[slot, 2]
            if gram == count:
                context[gram], word[gram], suffix[gram], times[gram] = before, token, ids[position], 0
                count += 1
            times[gram] += 1
        new_ids[position] = gram
        position += 1
    state[0], state[1], state[2] = position, count, stored
    return bool(position == len(tokens))
