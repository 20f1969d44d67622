"""How often each small connected subgraph occurs."""

from collections.abc import Sequence
from itertools import permutations

import numpy as np

from astonish.core.arrays import Array, compiled, inlined
from astonish.core.limits import MAX_NEIGHBOURS
from astonish.graphs.network import Network
from astonish.measures.windows import hash_runs
from astonish.models.counts import combine

SIZES = (2, 3, 4)
_AT_ONCE = 1 << 23


def count_subgraphs(network: Network, sizes: Sequence[int] = SIZES) -> tuple[dict[int, Array], int]:
    """For each size, the count of each distinct induced subgraph; and the joined pairs that hubs lose.

    Two subgraphs are the same if their labels, and their edges' kinds and directions, can be matched.
    """
    source, target, kind = network.links().T
    low, high, nodes = np.minimum(source, target), np.maximum(source, target), len(network.label)
    # The closest pairs come first, so those are what a hub keeps.
    keys, pair = np.unique((high - low) * nodes + low, return_inverse=True)
    pairs = np.column_stack([keys % max(nodes, 1), keys % max(nodes, 1) + keys // max(nodes, 1)])
    kinds = np.zeros((len(pairs), 2), np.uint16)
    np.bitwise_or.at(kinds, (pair, (source > target).astype(np.intp)), (1 << kind).astype(np.uint16))
    sides = np.sort(network.label[pairs].astype(np.uint64) << np.uint64(16) | kinds).ravel()
    counts = {2: np.unique(hash_runs(sides, np.arange(0, len(sides), 2), 2), return_counts=True)[1]}
    near, links, degree, left_out = _thin(pairs, kinds, nodes)
    for size in {*sizes} - {2}:
        orders, buffer, root = np.array([*permutations(range(size))]), np.empty(_AT_ONCE, np.uint64), 0
        parts = [(np.empty(0, np.uint64), np.empty(0, np.int64))]
        while root < nodes:
            root, found = _enumerate(network.label, near, links, degree, orders, root, buffer)
            parts.append(np.unique(buffer[:found], return_counts=True))
        shapes, times = map(np.concatenate, zip(*parts, strict=True))
        order = np.argsort(shapes, kind="stable")
        firsts = np.flatnonzero(np.diff(shapes[order], prepend=np.uint64(0)))
        counts[size] = np.add.reduceat(times[order], firsts)
    return counts, left_out


@compiled
def _thin(pairs: Array, kinds: Array, nodes: int) -> tuple[Array, Array, Array, int]:
    """Each node's neighbours, the kinds of edge that lead to each, and how many it has."""
    near, links = np.empty((nodes, MAX_NEIGHBOURS), np.int32), np.empty((nodes, MAX_NEIGHBOURS, 2), np.uint16)
    degree, left_out = np.zeros(nodes, np.int32), 0
    for pair in range(len(pairs)):
        if max(degree[pairs[pair, 0]], degree[pairs[pair, 1]]) == MAX_NEIGHBOURS:
            left_out += 1
            continue
        for side in range(2):
            node = pairs[pair, side]
            near[node, degree[node]] = pairs[pair, 1 - side]
            links[node, degree[node], 0] = kinds[pair, side]
            links[node, degree[node], 1] = kinds[pair, 1 - side]
            degree[node] += 1
    return near, links, degree, left_out


@compiled
def _enumerate(
    label: Array, near: Array, links: Array, degree: Array, orders: Array, root: int, found: Array
) -> tuple[int, int]:
    """Wernicke's ESU, which meets each subgraph once, from its lowest node. Stops when `found` is full."""
    size, count = orders.shape[1], 0
    members, matrix = np.empty(size, np.int64), np.zeros((size, size), np.uint64)
    extension, taken, ends = (
        np.empty(size * MAX_NEIGHBOURS + 1, np.int64),
        np.zeros(size, np.int64),
        np.ones(size, np.int64),
    )
    while root < len(label) and count + (size * MAX_NEIGHBOURS) ** (size - 1) < len(found):
        extension[0], taken[0], depth = root, 0, 0
        while depth >= 0:
            if taken[depth] == ends[depth]:
                depth -= 1
                continue
            node = members[depth] = extension[taken[depth]]
            taken[depth] += 1
            matrix[depth, depth] = label[node]
            for other in range(depth):
                matrix[depth, other] = matrix[other, depth] = 0
                for slot in range(degree[node]):
                    if near[node, slot] == members[other]:
                        matrix[depth, other], matrix[other, depth] = (
                            links[node, slot, 0],
                            links[node, slot, 1],
                        )
            if depth == size - 1:
                found[count] = _canonical(matrix, orders)
                count += 1
                continue
            end = ends[depth]
            for slot in range(degree[node]):
                is_new = near[node, slot] > root
                for earlier in range(ends[depth]):
                    is_new &= extension[earlier] != near[node, slot]
                extension[end] = near[node, slot]
                end += is_new
            taken[depth + 1], ends[depth + 1] = taken[depth], end
            depth += 1
        root += 1
    return root, count


@inlined
def _canonical(matrix: Array, orders: Array) -> np.uint64:
    """The greatest hash over the orders of the nodes that sort their labels, which are the diagonal."""
    best, size = np.uint64(0), len(matrix)
    for order in range(len(orders)):
        place = 1
        while place < size:
            before, after = orders[order, place - 1], orders[order, place]
            if matrix[before, before] > matrix[after, after]:
                break
            place += 1
        if place == size:
            key = np.uint64(1)
            for row in range(size):
                for column in range(size):
                    key = combine(key, matrix[orders[order, row], orders[order, column]])
            best = max(best, key)
    return best
