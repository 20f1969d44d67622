"""What is known just before each token, as hashes. Contexts are made by combining these."""

import numpy as np

from astonish.core.arrays import Array, compiled
from astonish.models.counts import combine
from astonish.models.mixture.shapes import CLOSES, ENDS_STATEMENT, OPENS, SEPARATES, SYNTAX

TOKEN_SIGNALS = (
    "name1",
    "name2",
    "name3",
    "opener",
    "callee",
    "argument",
    "statement",
    "sibling",
    "block",
    "after",
)
TREE_SIGNALS = ("node1", "node2", "node3", "node4", "head", "kind1", "kind2", "function")
MASK_SIGNALS = ("parent", "grandparent", "great", "function")
BITS_PER_NODE = 19  # a kind, a field, and whether it closes, opens or goes on


@compiled
def token_signals(word: Array, sort: Array, bracket: Array) -> Array:
    """Find each token's signals.

    In the order of TOKEN_SIGNALS, from earlier tokens alone.

    The last three names; the innermost open bracket, the token before it, and the commas since; the first
    token of this statement or argument, and of the one before; the outermost block that is not a class; and
    the name that came next when the last name was last used.
    """
    size = len(word)
    signals = np.zeros((size, 10), np.uint64)
    frames = np.zeros((size + 1, 6), np.uint64)  # opener, callee, commas, first token, the one before, place
    names, depth = np.zeros(3, np.uint64), 0
    follower = {np.uint64(0): np.uint64(0)}
    for token in range(size):
        frame = frames[depth]
        for column in range(3):
            signals[token, column] = names[column]
        for column in range(5):
            signals[token, 3 + column] = frame[column]
        signals[token, 8] = frames[min(depth, 2), 5]
        signals[token, 9] = follower.get(names[0], np.uint64(0))
        if sort[token] != SYNTAX:
            follower[names[0]] = word[token]
            names[0], names[1], names[2] = word[token], names[0], names[1]
        if frame[3] == 0:
            frame[3] = word[token]
        if bracket[token] == OPENS:
            depth += 1
            frames[depth] = 0
            frames[depth, 0], frames[depth, 1] = word[token], word[token - 1] if token else 0
            # A body shares its place with the parameters just before it.
            follows = token > 0 and bracket[token - 1] == CLOSES
            frames[depth, 5] = signals[token - 1, 8] if follows else np.uint64(token)
        elif bracket[token] == CLOSES:
            depth = max(depth - 1, 0)
        elif bracket[token] == SEPARATES or bracket[token] == ENDS_STATEMENT:
            frame[2] = min(frame[2] + np.uint64(bracket[token] == SEPARATES), np.uint64(6))
            frame[3], frame[4] = 0, frame[3]
    return signals


@compiled
def _leaves(first_token: Array, tokens: int) -> Array:
    leaf = np.zeros(tokens, np.int32)  # END belongs to the root
    for node in range(1, len(first_token)):
        leaf[first_token[node]] = node  # the last node that starts with a token is that token
    return leaf


@compiled
def tree_signals(
    word: Array, label: Array, field: Array, up: Array, first_token: Array, is_function: Array
) -> tuple[Array, Array, Array]:
    """The tree as one step for each token, each step's size in nodes, and TREE_SIGNALS from earlier steps.

    Step i is told after token i, and says how that token joins the one before it: which nodes end between
    them, and under which node they meet. A node's kind is told once its second child begins, or when it ends
    if it has only one. The steps determine the tree, and no signal uses a step that has not been paid for.
    """
    size, nodes = len(word), len(label)
    leaf = _leaves(first_token, size)
    signals, step, described = (
        np.zeros((size, len(TREE_SIGNALS)), np.uint64),
        np.zeros(size, np.uint64),
        np.zeros(size, np.int32),
    )
    is_told = np.zeros(nodes, np.bool_)
    stack = np.zeros(
        (nodes + 4, 4), np.uint64
    )  # a told node that is open: state, kind, first token, function
    top = 3
    for token in range(1, size):
        for back in range(4):
            signals[token, back] = stack[top - back, 0]
        signals[token, 4], signals[token, 7] = stack[top, 2], stack[top, 3]
        signals[token, 5], signals[token, 6] = stack[top, 1], stack[top - 1, 1]

        child = leaf[token]
        while child and first_token[child - up[child]] == token:
            child -= up[child]
        meeting = child - up[child]
        node, sibling, told = leaf[token - 1], 0, np.uint64(1)
        while node != meeting:
            if is_told[node]:
                top -= 1
                told = combine(told, np.uint64(1 << 40))
            else:
                told = combine(told, np.uint64(label[node]))
            above = node - up[node]
            if first_token[above] == first_token[node]:  # a first child's field has not been told
                told = combine(told, np.uint64(field[node]))
            sibling, node = node, above
            described[token] += 1
        if not is_told[meeting]:
            is_told[meeting] = True
            told = combine(told, np.uint64(label[meeting]) | np.uint64(1 << 41))
            top += 1
            stack[top, 1], stack[top, 2] = label[meeting], word[first_token[meeting]]
            stack[top, 3] = (
                np.uint64(token) if is_function[meeting] and not stack[top - 1, 3] else stack[top - 1, 3]
            )
        step[token] = combine(told, np.uint64(field[child]))
        described[token] += 1
        stack[top, 0] = combine(label[meeting] << np.uint64(32) | field[child], label[sibling])
    return signals, step, described


@compiled
def mask_signals(
    tokens: int, label: Array, field: Array, up: Array, first_token: Array, is_function: Array
) -> Array:
    """MASK_SIGNALS: kinds and fields from the first ancestor with other children upwards."""
    children, function = np.zeros(len(label), np.int32), np.zeros(len(label), np.uint64)
    for node in range(1, len(label)):
        children[node - up[node]] += 1
        function[node] = (
            np.uint64(node)
            if is_function[node] and not function[node - up[node]]
            else function[node - up[node]]
        )
    signals = np.zeros((tokens, 4), np.uint64)
    leaf = _leaves(first_token, tokens)
    for token in range(tokens):
        node = leaf[token]
        while node and children[node - up[node]] == 1:
            node -= up[node]
        signals[token, 3] = first_token[np.int64(function[node - up[node]])] if node else 0
        for column in range(3):
            if node:
                signals[token, column] = label[node - up[node]] << np.uint64(32) | field[node]
                node -= up[node]
    return signals
