"""Walks over a corpus's trees. `up` is each node's distance back to its parent."""

import numpy as np

from astonish.core.arrays import Array, compiled
from astonish.corpus.arrays import Corpus
from astonish.corpus.vocabulary import END


def is_leaf(corpus: Corpus) -> Array:
    """Leaves are the tokens other than END, in the same order."""
    found: Array = np.append(corpus.up[1:] != 1, True)[: len(corpus.up)] & (corpus.up > 0)
    return found


def node_of_token(corpus: Corpus) -> Array:
    """END belongs to its document's root."""
    nodes = corpus.node_starts[:-1].repeat(np.diff(corpus.starts))
    nodes[corpus.tokens != END] = np.flatnonzero(is_leaf(corpus))
    return nodes


@compiled
def depths(up: Array) -> Array:
    """A root has depth 1."""
    depth = np.zeros(len(up), np.int32)
    for node in range(len(up)):
        depth[node] = depth[node - up[node]] + 1
    return depth


@compiled
def common_ancestors(up: Array, first: Array, last: Array) -> Array:
    """For pairs of nodes in one tree, the first not after the last."""
    found = last.copy()
    for pair in range(len(first)):
        while found[pair] > first[pair]:
            found[pair] -= up[found[pair]]
    return found
