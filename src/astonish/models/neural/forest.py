"""A batch of trees, arranged so that a TreeLSTM can take a whole level at a time."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from astonish.core.arrays import Array, compiled
from astonish.core.errors import AstonishError
from astonish.models.counts import combine


@dataclass(frozen=True)
class Forest:
    """Nodes with the same label and the same children share one *state*. States are numbered by height.

    >>> forest = Forest.of([-1, 0, 0, -1, 3, 3], labels=[7, 1, 2, 7, 2, 1])
    >>> forest.labels.tolist(), forest.roots.tolist(), len(forest.row)
    ([1, 2, 7], [0, 3], 3)
    """

    labels: Array  # the distinct labels, in order; the cell takes a row of input for each
    roots: Array  # nodes
    state: Array  # of each node
    row: Array  # of each state, into `labels`
    levels: Array  # where the states of each height begin, then their total
    first_edge: Array  # of each state, then their total
    child: Array  # of each edge: a state

    @classmethod
    def of(cls, parents: ArrayLike, labels: ArrayLike | None = None) -> "Forest":
        """Make a forest from each node's parent.

        `parents` has -1 for a root; nodes may come in any order. With no labels, no two are alike.
        """
        above = _whole_numbers(parents, "parents")
        below = np.flatnonzero(above != -1)
        return cls.of_edges(
            above[below], below, np.arange(len(above)) if labels is None else labels, len(above)
        )

    @classmethod
    def of_edges(cls, parents: Array, children: Array, labels: ArrayLike, nodes: int) -> "Forest":
        """A node may have several parents."""
        named = _whole_numbers(labels, "labels")
        if len(named) != nodes:
            raise AstonishError(f"there are {nodes:,} nodes and {len(named):,} labels")
        if len(parents) and not 0 <= parents.min() <= parents.max() < nodes:
            raise AstonishError(f"a parent must be -1 or a node's number, from 0 to {nodes - 1}")
        first, order = group_by(parents, nodes)
        below = children[order]
        height, twin = _merge(first, below, named)
        if len(height) < nodes:
            raise AstonishError("the parents form a cycle, so these are not trees")
        kept, state, levels, first_edge, child = _arrange(first, below, height, twin)
        distinct, row = np.unique(named[kept], return_inverse=True)
        roots = np.flatnonzero(np.bincount(children, minlength=nodes) == 0)
        return cls(distinct, roots, state, row, levels, first_edge, child)


def _whole_numbers(values: ArrayLike, what: str) -> Array:
    array = np.asarray(values)
    if array.ndim != 1 or (array.size and array.dtype.kind not in "iu"):
        raise AstonishError(f"{what} must be a flat sequence of whole numbers, one for each node")
    return np.ascontiguousarray(array, np.int64)


@compiled
def group_by(keys: Array, groups: int) -> tuple[Array, Array]:
    """A stable counting sort: where each key's items begin, then their total; and the items in that order."""
    first = np.zeros(groups + 2, np.int64)
    for key in keys:
        first[key + 2] += 1
    first = first.cumsum()
    order = np.empty(len(keys), np.int64)
    for item in range(len(keys)):
        order[first[keys[item] + 1]] = item
        first[keys[item] + 1] += 1
    return first[:-1], order


@compiled
def _merge(first: Array, below: Array, labels: Array) -> tuple[Array, Array]:
    """Each node's height, and the first node like it. Both are empty if there is a cycle."""
    nodes = len(labels)
    height, twin = np.full(nodes, -1, np.int64), np.full(nodes, -1, np.int64)
    key, cursor, stack = np.zeros(nodes, np.uint64), first[:-1].copy(), np.empty(nodes, np.int64)
    slots = np.full(2 * nodes + 1, -1, np.int64)
    for start in range(nodes):
        if height[start] >= 0:
            continue
        depth, stack[0], height[start] = 0, start, 0
        while depth >= 0:
            node = stack[depth]
            if cursor[node] < first[node + 1]:
                child = below[cursor[node]]
                if height[child] < 0:
                    depth += 1
                    stack[depth], height[child] = child, 0
                elif twin[child] < 0:
                    return height[:0], twin[:0]
                else:
                    # A sum, because the cell cannot tell the order of children either.
                    key[node] += combine(key[child], np.uint64(0))
                    height[node] = max(height[node], height[child] + 1)
                    cursor[node] += 1
                continue
            key[node] = combine(combine(key[node], np.uint64(labels[node])), np.uint64(labels[node]))
            slot = int(np.int64(((key[node] >> np.uint64(32)) * np.uint64(len(slots))) >> np.uint64(32)))
            while slots[slot] >= 0 and key[slots[slot]] != key[node]:
                slot = slot + 1 if slot + 1 < len(slots) else 0
            if slots[slot] < 0:
                slots[slot] = node
            twin[node] = slots[slot]
            depth -= 1
    return height, twin


@compiled
def _arrange(first: Array, below: Array, height: Array, twin: Array) -> tuple[Array, ...]:
    kept = np.flatnonzero(twin == np.arange(len(twin)))
    levels, order = group_by(height[kept], height.max() + 1 if len(height) else 0)
    kept = kept[order]
    state = np.empty(len(twin), np.int64)
    state[kept] = np.arange(len(kept))
    state = state[twin]
    first_edge, child = np.zeros(len(kept) + 1, np.int64), np.empty(len(below), np.int64)
    edges = 0
    for number, node in enumerate(kept):
        for edge in range(first[node], first[node + 1]):
            child[edges] = state[below[edge]]
            edges += 1
        first_edge[number + 1] = edges
    return kept, state, levels, first_edge, child[:edges]
