"""Which tokens to hide where an `#if` or another directive cuts through a statement.

An arm is a *head*, which finishes what began before it; a *middle* of whole statements; and a *tail*, which
begins what ends after it. The grammars follow a conditional whose arms have only middles. Of any other they
are shown one head, every middle and one tail, without the directives.
"""

import numpy as np

from astonish.core.arrays import Array, compiled, helper
from astonish.syntax.macros.scanning import (
    BROKEN_DIRECTIVE,
    CLOSE,
    CLOSE_BLOCK,
    COLON,
    COMMA,
    DIRECTIVE,
    ELSE,
    ELSE_ARM,
    END_IF,
    EQUALS,
    IF,
    IF_NEVER,
    MACRO,
    NOTHING,
    OPEN,
    OPEN_BLOCK,
    PADDING,
    SEMICOLON,
    after_call,
    is_word,
    partners,
)

_MAX_DEPTH = 64  # each level reads its tokens again


@compiled
def hidden_by_directives(kind: Array) -> Array:
    """For each token, whether the grammar must not see it."""
    hidden, ends = np.zeros(len(kind), np.bool_), _statement_ends(kind)
    cuts = np.empty(len(kind), np.int64)  # the directives of the open conditionals
    opened = np.empty(len(kind), np.int64)  # where each one's begin among `cuts`
    count = depth = 0
    for token in range(len(kind) - PADDING):
        if kind[token] < IF:
            continue
        if kind[token] <= IF_NEVER:
            opened[depth] = count
            depth += 1
        elif kind[token] >= DIRECTIVE or not depth:
            hidden[token] = kind[token] != DIRECTIVE or kind[token] == BROKEN_DIRECTIVE or not ends[token]
            continue
        cuts[count] = token
        count += 1
        if kind[token] == END_IF:
            depth -= 1
            if depth < _MAX_DEPTH:
                _choose(kind, ends, cuts[opened[depth] : count], hidden)
            count = opened[depth]
    return hidden


@compiled
def _statement_ends(kind: Array) -> Array:
    """For each token, whether a statement or a declaration can begin after it."""
    partner, following = partners(kind), np.zeros(len(kind), np.uint8)  # the next kind that is no directive
    for token in range(len(kind) - 2, -1, -1):
        following[token] = following[token + 1] if kind[token + 1] >= IF else kind[token + 1]
    ends, at_if, depth = np.zeros(len(kind), np.bool_), np.empty(len(kind), np.bool_), 0
    ends[-1] = True
    for token in range(len(kind) - PADDING):
        this, then = kind[token], following[token]
        if this >= IF:
            ends[token] = at_if[depth - 1] if this == ELSE_ARM and depth else ends[token - 1]
            at_if[depth] = ends[token]
            depth = max(depth + (this <= IF_NEVER) - (this == END_IF), 0)
        elif this == OPEN_BLOCK:
            ends[token] = kind[token - 1] != EQUALS and kind[token - 1] != COMMA
        elif this in (SEMICOLON, CLOSE_BLOCK):
            ends[token] = then != ELSE and then != COMMA and (this != CLOSE_BLOCK or then != SEMICOLON)
        elif this == COLON:  # of a label
            ends[token] = kind[token + 1] >= IF and kind[token - 1] != CLOSE
        elif this == MACRO and ends[token - 1]:  # one that brings its own semicolon
            last = after_call(kind, partner, token) - 1
            after = following[last]
            is_alone = kind[last + 1] >= IF or kind[last + 1] == MACRO
            ends[last] = is_alone and (is_word(after) or after in (NOTHING, CLOSE_BLOCK))
    return ends


@compiled
def _choose(kind: Array, ends: Array, cuts: Array, hidden: Array) -> None:
    """Hide what must go of one conditional, whose own directives are `cuts`."""
    arms = len(cuts) - 1
    middles, tails = np.empty(arms, np.int64), np.empty(arms, np.int64)  # where they begin
    with_head = with_tail = -1
    is_whole, is_fragment = ends[cuts[0]], False
    for arm in range(arms):
        first, last = cuts[arm] + 1, cuts[arm + 1]
        middle, tail = _parts(kind, ends, hidden, first, last)
        middles[arm], tails[arm] = min(middle, last), min(tail, last)
        is_whole &= middle == first and tail == last
        if kind[cuts[arm]] == IF_NEVER or first == last:
            tails[arm] = middles[arm] if middle > first or tail < last else last
            continue
        if middle > first and with_head < 0:
            with_head, is_fragment = arm, middle > last
        # A middle that came after the tail would land inside whatever the tail opens.
        if tail < last and (with_tail < 0 or middle < tail):
            with_tail = arm
    if is_whole:
        return
    for arm in range(arms):
        for token in range(cuts[arm] + 1, cuts[arm + 1]):
            shown_in = with_head if is_fragment or token < middles[arm] else arm
            shown_in = with_tail if token >= tails[arm] and not is_fragment else shown_in
            hidden[token] |= shown_in != arm or IF <= kind[token] <= END_IF
    for cut in cuts:
        hidden[cut] = True


@helper
def _parts(kind: Array, ends: Array, hidden: Array, first: int, last: int) -> tuple[int, int]:
    """Where an arm's middle and its tail begin. Both are past its end if its head never finishes."""
    depth = least = 0
    middle = tail = first if ends[first - 1] else last + 1
    for token in range(first, last):
        if not hidden[token]:
            depth += kind[token] == OPEN or kind[token] == OPEN_BLOCK
            depth -= kind[token] == CLOSE or kind[token] == CLOSE_BLOCK
            if depth < least:
                least, middle, tail = depth, last + 1, last + 1
        if depth == least and ends[token] and (not hidden[token] or kind[token] >= END_IF):
            middle, tail = min(middle, token + 1), token + 1
    return middle, tail
