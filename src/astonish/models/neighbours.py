"""A node's label, predicted from its neighbours'. One estimator serves tokens, trees and graphs."""

import numpy as np

from astonish.core.arrays import Array, compiled
from astonish.corpus.vocabulary import numbered
from astonish.graphs.network import Network
from astonish.models.counts import COUNT, DISTINCT, TOTAL, bits_of, combine
from astonish.models.spelling import Speller

_BACK_OFF = 3.0  # Witten-Bell's weight for each distinct label that a context has had


class Neighbours:
    """Predicts a node's label from its neighbours'.

    All neighbours back off to those before and those after, then to each alone, then to none.

    A context is the labels, and the kinds and directions of the edges, in no order.
    """

    def __init__(self, network: Network) -> None:
        self._network, symbols = network, network.labels.hashes[network.label]
        self._node, single, whole = _contexts(symbols, network.links())
        self._single = _Events(single, symbols[self._node])
        self._whole = [_Events(keys, symbols) for keys in whole]

    def bits(self, is_learned: Array, is_tested: Array, spell: bool = True) -> tuple[Array, Array]:
        """For each tested node: its bits given its neighbours, and given nothing."""
        network, tested = self._network, is_tested[self._node]
        single = self._single.evidence(is_learned[self._node], tested)
        whole = np.stack([events.evidence(is_learned, is_tested) for events in self._whole], axis=1)

        # A prediction is two columns: the label's probability from counts, and what is left for new labels.
        alone = _refined(np.tile([0.0, 1.0], (len(whole), 1)), whole[:, 0])
        owner = (is_tested.cumsum() - 1)[self._node[tested]]
        each, number = _refined(alone[owner], single), np.bincount(owner, minlength=len(whole))[:, None]
        summed = np.column_stack([np.bincount(owner, column, len(whole)) for column in each.T])
        mean = np.where(number > 0, summed / np.maximum(number, 1), alone)
        sides = (_refined(mean, whole[:, 1]) + _refined(mean, whole[:, 2])) / 2

        labels, label = network.labels.used_by(network.label[is_tested])
        if spell:
            new_bits = Speller(network.labels.used_by(network.label[is_learned])[0]).bits(labels)[label]
        else:
            new_bits = np.where(whole[:, 0, COUNT] > 0, np.inf, 0.0)
        given = _refined(sides, whole[:, 3])
        return bits_of(given[:, 0], given[:, 1], new_bits), bits_of(alone[:, 0], alone[:, 1], new_bits)


class _Events:
    """Contexts and their labels are numbered once, so that each fold only has to count."""

    def __init__(self, keys: Array, symbols: Array) -> None:
        self._context = numbered(keys)[0]
        self._pair, _, firsts = numbered(keys * np.uint64(3) + symbols * np.uint64(2))
        self._context_of_pair = self._context[firsts]

    def evidence(self, is_learned: Array, is_tested: Array) -> Array:
        counts = np.bincount(self._pair[is_learned], minlength=len(self._context_of_pair))
        totals, distinct = (np.bincount(self._context_of_pair, weights) for weights in (counts, counts > 0))
        contexts = self._context[is_tested]
        return np.column_stack([counts[self._pair[is_tested]], totals[contexts], distinct[contexts]])


def _refined(wider: Array, evidence: Array) -> Array:
    weight = np.maximum(_BACK_OFF * evidence[:, DISTINCT], 1)[:, None]
    refined: Array = (weight * wider + evidence[:, [COUNT]] * [1, 0]) / (weight + evidence[:, [TOTAL]])
    return refined


@compiled
def _contexts(symbols: Array, edges: Array) -> tuple[Array, Array, Array]:
    """For each end of an edge, its node and key; and each node's keys for none, before, after and all."""
    node, single = np.empty(2 * len(edges), np.int64), np.empty(2 * len(edges), np.uint64)
    whole = np.zeros((4, len(symbols)), np.uint64)
    for edge in range(len(edges)):
        for side in range(2):
            key = combine(symbols[edges[edge, side]], np.uint64(2 * edges[edge, 2] + side))
            node[2 * edge + side], single[2 * edge + side] = edges[edge, 1 - side], key
            whole[1 + side, edges[edge, 1 - side]] += key
    for at in range(len(symbols)):
        whole[3, at] = whole[1, at] + whole[2, at]
        for column in range(4):
            whole[column, at] = combine(whole[column, at], np.uint64(column))
    return node, single, whole
