"""Walks over a corpus's trees. `up` is each node's distance back to its parent."""

from dataclasses import replace

import numpy as np

from astonish.core.arrays import Array, compiled
from astonish.corpus.arrays import Corpus
from astonish.corpus.vocabulary import END


def is_leaf(corpus: Corpus) -> Array:
    """Mark the leaves. Leaves are the tokens other than END, in the same order."""
    found: Array = np.append(corpus.up[1:] != 1, True)[: len(corpus.up)] & (corpus.up > 0)
    return found


def node_of_token(corpus: Corpus) -> Array:
    """Find each token's node. END belongs to its document's root."""
    nodes = corpus.node_starts[:-1].repeat(np.diff(corpus.starts))
    nodes[corpus.tokens != END] = np.flatnonzero(is_leaf(corpus))
    return nodes


@compiled
def depths(up: Array) -> Array:
    """Find each node's depth. A root has depth 1."""
    depth = np.zeros(len(up), np.int32)
    for node in range(len(up)):
        depth[node] = depth[node - up[node]] + 1
    return depth


@compiled
def common_ancestors(up: Array, first: Array, last: Array) -> Array:
    """Find lowest common ancestors. For pairs of nodes in one tree, the first not after the last."""
    found = last.copy()
    for pair in range(len(first)):
        while found[pair] > first[pair]:
            found[pair] -= up[found[pair]]
    return found


def flattened(corpus: Corpus) -> Corpus:
    """The same tokens with no structure: each document is a nameless root over its tokens."""
    entries = [entry._replace(nodes=entry.tokens, functions=()) for entry in corpus.entries]
    up = (np.arange(len(corpus.tokens)) - corpus.starts[:-1].repeat(np.diff(corpus.starts))).astype(np.int32)
    blank = np.zeros(len(up), np.uint16)
    return replace(
        corpus, entries=entries, label=blank, field=blank, up=up, first_token=np.maximum(up - 1, 0)
    )


@compiled
def spanned(up: Array, first: Array, last: Array) -> tuple[Array, Array]:
    """For runs of leaves, the smallest tree over each: its nodes in pre-order, and their parents or -1."""
    roots, size = common_ancestors(up, first, last), 0
    above = np.zeros(len(first), np.int64)
    for run in range(len(first)):
        node = first[run]
        while node > roots[run]:
            node -= up[node]
            above[run] += 1
        size += above[run] + last[run] - first[run] + 1
    nodes, parents, start = np.empty(size, np.int64), np.empty(size, np.int64), 0
    for run in range(len(first)):
        middle = start + above[run]
        stop = middle + last[run] - first[run] + 1
        nodes[middle:stop] = np.arange(first[run], last[run] + 1)
        for at in range(middle - 1, start - 1, -1):
            nodes[at] = nodes[at + 1] - up[nodes[at + 1]]
        parents[start] = -1
        for at in range(start + 1, stop):
            parent = nodes[at] - up[nodes[at]]
            inside = parent >= first[run]
            parents[at] = (
                at - up[nodes[at]] if inside else start + np.searchsorted(nodes[start:middle], parent)
            )
        start = stop
    return nodes, parents
