"""The words near a masked token that it might be a copy of, and what speaks for each.

Nothing here reads the masked word. It reads only its sort, which has been paid for by then.
"""

import numpy as np

from astonish.core.arrays import Array, compiled

CANDIDATES, MEASURES = 24, 16
DISTANCES = 16  # buckets
_REACH = 160  # tokens on each side
_BUCKETS = np.searchsorted([1, 2, 3, 4, 5, 6, 8, 11, 16, 24, 36, 56, 90, 130], np.arange(_REACH + 1)) + 1


@compiled
def candidates(
    targets: Array,
    bounds: Array,
    word: Array,
    sort: Array,
    style: Array,
    slot: Array,
    setting: Array,
    parts: Array,
) -> tuple[Array, Array, Array]:
    """Find the words that each masked token might copy.

    `bounds` holds each target's document; the later arrays run over all tokens.

    `slot` is a token's place in its parent, and `setting` adds its parent's. `parts` has a bit for each of a
    word's subwords. Returns, for each pair of a target and a candidate: the target, the candidate's rank and
    its nearest use; its nearest use on each side, or -1; and its measures.
    """
    most = len(targets) * CANDIDATES
    pairs, nearest = np.empty((most, 3), np.int64), np.full((most, 2), -1)
    measures, count = np.zeros((most, MEASURES), np.float32), 0
    for number, at in enumerate(targets):
        start, stop, base = bounds[number, 0], bounds[number, 1], count
        # The subwords of the nearest name before and after, of the next few, and of the document's first.
        hints, found = np.zeros(4, np.uint64), np.zeros(2, np.int64)
        for other in range(start, min(start + 8, stop)):
            hints[3] |= parts[other] if other != at else np.uint64(0)
        for distance in range(1, _REACH + 1):
            for side in range(2):
                other = at + distance if side else at - distance
                if not start <= other < stop or not sort[other]:
                    continue
                if found[side] < 3:
                    hints[2 if found[side] else side] |= parts[other]
                    found[side] += 1
                if sort[other] != sort[at]:
                    continue
                pair = base
                while pair < count and word[pairs[pair, 2]] != word[other]:
                    pair += 1
                if pair - base == CANDIDATES:
                    continue
                if pair == count:
                    pairs[pair, 0], pairs[pair, 1], pairs[pair, 2] = number, pair - base, other
                    count += 1
                if nearest[pair, side] < 0:
                    nearest[pair, side] = other
                row = measures[pair]
                row[side] += 1
                left, right = (
                    _match(word, at, other, -1, start, stop),
                    _match(word, at, other, 1, start, stop),
                )
                row[2], row[3] = max(row[2], left), max(row[3], right)
                row[4] = max(row[4], min(left, right))
                left, right = (
                    _match(style, at, other, -1, start, stop),
                    _match(style, at, other, 1, start, stop),
                )
                row[5], row[6] = max(row[5], left), max(row[6], right)
                row[7] = max(row[7], min(left, right))
                row[8] += slot[other] == slot[at]
                row[9] += setting[other] == setting[at]
        for pair in range(base, count):
            row, own = measures[pair], parts[pairs[pair, 2]]
            for column in range(10):
                row[column] = np.log1p(row[column])
            for hint in range(4):
                row[10 + hint] = 0 if not own & hints[hint] else 0.5 if own & ~hints[hint] else 1
            row[14], row[15] = np.log1p(pair - base) / 2, np.log1p(count - base) / 2
    return pairs[:count], nearest[:count], measures[:count]


def distance_buckets(nearest: Array, positions: Array) -> Array:
    """0 where there is no use on that side."""
    buckets: Array = _BUCKETS[np.abs(nearest - positions[:, None]) * (nearest >= 0)] * (nearest >= 0)
    return buckets


@compiled
def _match(values: Array, at: int, other: int, step: int, start: int, stop: int) -> int:
    """For how many tokens the two places have the same neighbours, without reading the masked one."""
    length = 0
    while length < 8:
        here, there = at + step * (length + 1), other + step * (length + 1)
        if (
            min(here, there) < start
            or max(here, there) >= stop
            or there == at
            or values[here] != values[there]
        ):
            break
        length += 1
    return length
