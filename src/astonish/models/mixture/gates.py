"""How much to trust each context's counts.

A gate sees how often each context occurred and with how many different symbols, never the symbol to be
predicted. Its weights sum to 1, so the mixture is a distribution whatever the gate has learned.
"""

from typing import Protocol

import numpy as np

from astonish.core.arrays import Array, compiled
from astonish.models.counts import COUNT, DISTINCT, TOTAL
from astonish.models.mixture.contexts import SIDES

_HIDDEN, _BATCH, _EPOCHS, _RATE = 64, 256, 3, 0.004
_FEW_EVENTS = 300  # too few to learn from


class Gate(Protocol):
    def weights(self, evidence: Array, side: Array) -> Array:
        """For each event, a weight for each context and, last, one for symbols that none of them has seen."""


def mix(gate: Gate, evidence: Array, side: Array) -> tuple[Array, Array]:
    """P(symbol) = seen + escape * (its probability with no counts)."""
    weights = gate.weights(evidence, side)
    seen = np.einsum("ij,ij->i", weights[:, :-1], shares_of(evidence))
    return seen.astype(float), weights[:, -1].astype(float)


def shares_of(evidence: Array) -> Array:
    shares: Array = np.divide(evidence[:, :, COUNT], np.maximum(evidence[:, :, TOTAL], 1), dtype=np.float32)
    return shares


class ConfidenceGate:
    """Hellendoorn and Devanbu's rule: Jelinek-Mercer within a scope, and scopes by their longest match."""

    def __init__(self, order: int) -> None:
        self._order = order

    def weights(self, evidence: Array, side: Array) -> Array:
        return _by_confidence(evidence, self._order)


@compiled
def _by_confidence(evidence: Array, order: int) -> Array:
    weights = np.zeros((len(evidence), evidence.shape[1] + 1))
    for event in range(len(evidence)):
        row, trust = weights[event], 1.0  # trust is 1 / (1 - confidence)
        for first in range(0, evidence.shape[1], order):  # widest scope first
            hits = 0
            while hits < order and evidence[event, first + hits, TOTAL]:
                hits += 1
            if hits:
                own = 2.0**hits
                share = own / (own + trust) if trust > 1 else 1.0
                row[:first] *= 1 - share
                for length in range(hits):
                    row[first + length] = share * 2.0**length / (own - 1)
                trust = max(trust, own)
        row *= 1 - 1 / trust
        row[-1] = 1 / trust
    return weights


class LearnedGate:
    """Weighs contexts by a small network.

    One hidden layer corrects a rule of thumb: trust a context that keeps seeing the same symbols.
    """

    def __init__(self, layers: list[Array]) -> None:
        self.layers = layers

    @classmethod
    def fit(cls, evidence: Array, side: Array, random: np.random.Generator) -> "LearnedGate":
        contexts = evidence.shape[1]
        inputs = 3 * contexts + SIDES
        first = random.normal(0, inputs**-0.5, (inputs, _HIDDEN)).astype(np.float32)
        gate = cls([first, np.zeros((_HIDDEN, contexts + 1), np.float32), np.zeros(contexts + 1, np.float32)])
        if len(evidence) >= _FEW_EVENTS:
            gate._train(evidence, side, random)
        return gate

    def weights(self, evidence: Array, side: Array) -> Array:
        return self._forward(*describe(evidence, side))[1]

    def _forward(self, inputs: Array, rule: Array) -> tuple[Array, Array]:
        hidden = np.maximum(inputs @ self.layers[0], 0)
        logits = hidden @ self.layers[1] + self.layers[2] + rule
        logits -= logits.max(axis=1, keepdims=True)
        logits[:, -1] = np.maximum(logits[:, -1], -16)  # nothing is impossible
        weights = np.exp(logits)
        return hidden, weights / weights.sum(axis=1, keepdims=True)

    def _train(self, evidence: Array, side: Array, random: np.random.Generator) -> None:
        """Adam on the log loss, with a rate that falls to zero."""
        means, squares = ([np.zeros_like(layer) for layer in self.layers] for _ in range(2))
        order = np.concatenate([random.permutation(len(evidence)) for _ in range(_EPOCHS)])
        batches = np.array_split(order, max(len(order) // _BATCH, 1))
        for step, batch in enumerate(batches, 1):
            chosen = evidence[batch]
            inputs, rule = describe(chosen, side[batch])
            hidden, weights = self._forward(inputs, rule)
            shares = shares_of(chosen)
            credit = weights * np.column_stack([shares, ~shares.any(axis=1)]) + np.float32(1e-30)
            error = (weights - credit / credit.sum(axis=1, keepdims=True)) / len(batch)
            gradients = (
                inputs.T @ ((error @ self.layers[1].T) * (hidden > 0)),
                hidden.T @ error,
                error.sum(axis=0),
            )
            rate = _RATE * (1 - step / (len(batches) + 1)) * (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
            for layer, mean, square, gradient in zip(self.layers, means, squares, gradients, strict=True):
                mean += 0.1 * (gradient - mean)
                square += 0.01 * (gradient * gradient - square)
                layer -= rate * mean / (np.sqrt(square) + 1e-7)


_LOGS = np.log(np.arange(1, 4097)).astype(np.float32)


@compiled
def describe(evidence: Array, side: Array) -> tuple[Array, Array]:
    """The network's inputs, and the rule of thumb as logits."""
    events, contexts = evidence.shape[:2]
    inputs = np.zeros((events, 3 * contexts + SIDES), np.float32)
    rule = np.full((events, contexts + 1), -1e4, np.float32)
    for event in range(events):
        inputs[event, 3 * contexts + side[event]] = 1
        rule[event, contexts] = -1
        for context in range(contexts):
            total = evidence[event, context, TOTAL]
            if total > 0:
                distinct = max(evidence[event, context, DISTINCT], 1)
                log_total = _LOGS[total - 1] if total <= len(_LOGS) else np.float32(np.log(total))
                log_distinct = _LOGS[min(distinct, len(_LOGS)) - 1]
                inputs[event, 3 * context] = 0.5
                inputs[event, 3 * context + 1] = 0.15 * log_total
                inputs[event, 3 * context + 2] = 1 / distinct - 0.15 * log_distinct
                rule[event, context] = 0.4 * log_total - 1.2 * log_distinct
    return inputs, rule
