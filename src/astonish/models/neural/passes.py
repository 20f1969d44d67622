"""The upward and downward passes over a tree, as one graph for one cell.

A node's *inside* state is the usual one, made from its children's. Its *outside* state is made from its
parent's outside state and its siblings' inside states, as if the tree hung from that node. So a leaf's
outside state has seen all of the tree but the leaf and its single-child ancestors.
"""

import numpy as np

from astonish.core.arrays import Array, compiled
from astonish.models.neural.forest import Forest, group_by

# What a cell is told, packed into a label. `outer` is the kind at the top of a chain of single children.
FIELDS = {"role": 2, "from_left": 3, "from_right": 2, "field": 8, "kind": 12, "outer": 12, "word": 24}
_SHIFTS = dict(zip(FIELDS, np.cumsum([0, *FIELDS.values()]).tolist(), strict=False))
_LEFT, _RIGHT, _FIELD, _KIND, _OUTER, _WORD = list(_SHIFTS.values())[1:]
_OUTSIDE, _GROUP = 1, 2  # the bits of a role
# Wider nodes are split into groups, since every child needs a sum over all the others.
_WIDEST, _GROUP_SIZE = 7, 4


def unpack(labels: Array, name: str) -> Array:
    values: Array = labels >> _SHIFTS[name] & (1 << FIELDS[name]) - 1
    return values


def two_passes(
    parents: Array, kind: Array, field: Array, word: Array, downward: bool = True
) -> tuple[Forest, Array]:
    """For trees in pre-order: the forest, and the node of each leaf's outside state.

    Without `downward`, the nodes are those of each root's inside state.
    """
    above, labels, leaves = _narrowed(parents, kind, field, word)
    if not downward:
        forest = Forest.of(above, labels)
        return forest, forest.roots
    heads, tails, labels = _with_outside(above, labels)
    return Forest.of_edges(heads, tails, labels, len(labels)), leaves + len(above)


@compiled
def _narrowed(parents: Array, kind: Array, field: Array, word: Array) -> tuple[Array, Array, Array]:
    """Reshape trees for the cell.

    With chains collapsed and wide nodes grouped: the parents, the labels, and the leaves in order.
    """
    first, order = group_by(parents + 1, len(parents) + 1)
    above, labels = np.empty(2 * len(parents), np.int64), np.empty(2 * len(parents), np.int64)
    # Each new node stands for a run of siblings, which is a group if it is longer than one.
    begin, end = np.empty(len(above), np.int64), np.empty(len(above), np.int64)
    leaf_of, count, node = np.full(len(parents), -1), first[1], 0
    above[:count], labels[:count], begin[:count], end[:count] = -1, 0, np.arange(count), np.arange(count) + 1
    while node < count:
        start, stop = begin[node], end[node]
        if stop - start > 1:
            labels[node] |= _GROUP | kind[parents[order[start]]] << _KIND
        else:
            top = bottom = order[start]
            while first[bottom + 2] - first[bottom + 1] == 1:
                bottom += 1
            start, stop = first[bottom + 1], first[bottom + 2]
            labels[node] |= kind[bottom] << _KIND | kind[top] << _OUTER | word[bottom] << _WORD
            labels[node] |= field[top] << _FIELD if above[node] >= 0 else 0
            leaf_of[bottom] = node if start == stop else -1
        parts = (
            stop - start if stop - start <= _WIDEST else min(-((start - stop) // _GROUP_SIZE), _GROUP_SIZE)
        )
        for part in range(parts):
            above[count], labels[count] = node, part << _LEFT | min(parts - 1 - part, 3) << _RIGHT
            begin[count] = start + part * (stop - start) // parts
            end[count] = start + (part + 1) * (stop - start) // parts
            count += 1
        node += 1
    return above[:count], labels[:count], leaf_of[leaf_of >= 0]


@compiled
def _with_outside(above: Array, labels: Array) -> tuple[Array, Array, Array]:
    """Edges and labels, with an outside node for each node. It knows the node's place, not what it is."""
    nodes = len(above)
    first, order = group_by(above + 1, nodes + 1)
    heads, tails = np.empty((_WIDEST + 1) * nodes, np.int64), np.empty((_WIDEST + 1) * nodes, np.int64)
    outside, edges = np.full(nodes, _OUTSIDE), 0
    place, identity = (1 << _KIND) - (1 << _LEFT), (1 << _WORD) - (1 << _KIND) | _GROUP
    for node in range(first[1], nodes):
        parent = above[node]
        outside[node] |= labels[node] & place | labels[parent] & identity
        if above[parent] >= 0:  # nothing needs a root's inside state
            heads[edges], tails[edges] = parent, node
            edges += 1
        for sibling in order[first[parent + 1] : first[parent + 2]]:
            heads[edges], tails[edges] = nodes + node, nodes + parent if sibling == node else sibling
            edges += 1
    return heads[:edges], tails[:edges], np.append(labels, outside)
