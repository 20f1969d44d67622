"""The network of `treelstm`. A token is told in two parts: its shape, then which name, number or string.

Each part is a mixture of the network's own guess and of counts; the second can also copy a nearby word.
What is left is the escape, which the caller spends on spelling. T tokens, C content tokens, P pairs.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from astonish.core.arrays import Array
from astonish.models.mixture.contexts import SIDES
from astonish.models.mixture.gates import describe, shares_of
from astonish.models.neural.batches import NEIGHBOURS, Batch, Lexicons, Trees
from astonish.models.neural.cell import ChildSumTreeLSTM
from astonish.models.neural.copying import CANDIDATES, DISTANCES, MEASURES
from astonish.models.neural.passes import FIELDS, unpack
from astonish.models.neural.training import tensor

_NEVER = -1e4  # a logit


class Sizes(NamedTuple):
    embedding: int = 64
    memory: int = 96
    head: int = 192
    gate: int = 96
    copy: int = 32


class Chances(NamedTuple):
    """P(the right answer) = seen + escape * (its probability by spelling)."""

    seen: Tensor
    escape: Tensor


class _Sum(nn.Module):
    """The sum of an embedding for each column of numbers."""

    def __init__(self, sizes: list[int], width: int) -> None:
        super().__init__()
        self.table, self._firsts = (
            nn.Parameter(torch.randn(sum(sizes), width) * 0.2),
            np.cumsum([0, *sizes[:-1]]),
        )

    def forward(self, *columns: Array) -> Tensor:
        return functional.embedding_bag(
            tensor(np.column_stack(columns) + self._firsts), self.table, mode="sum"
        )


class _Gate(nn.Module):
    """Logits for each context's counts, the escape, and the network's own guess."""

    def __init__(self, contexts: int, sizes: Sizes) -> None:
        super().__init__()
        self.counts, self.state = (
            nn.Linear(3 * contexts + SIDES, sizes.gate),
            nn.Linear(sizes.head, sizes.gate),
        )
        self.logits = nn.Linear(sizes.gate, contexts + 2)

    def forward(self, state: Tensor, evidence: Array, sort: Array) -> tuple[Tensor, Tensor]:
        inputs, rule = describe(evidence, sort)
        hidden = (self.counts(tensor(inputs)) + self.state(state)).relu()
        return self.logits(hidden) + functional.pad(tensor(rule), (0, 1), value=2.0), hidden


class Network(nn.Module):
    answer_sort: Tensor

    def __init__(self, lexicons: Lexicons, contexts: tuple[int, int], sizes: Sizes) -> None:
        super().__init__()
        width, kinds, styles = sizes.embedding, len(lexicons.kind), len(lexicons.style)
        self.word, self.subword = (
            _Sum([len(lexicons.word), styles], width),
            _Sum([len(lexicons.subword)], width),
        )
        places = [1 << FIELDS[name] for name in ("role", "from_left", "from_right")]
        self.node = _Sum([*places, len(lexicons.field), kinds, kinds], width)
        self.cell = ChildSumTreeLSTM(width, sizes.memory)
        self.head = nn.Linear(sizes.memory + len(NEIGHBOURS) * width, sizes.head)
        self.shape = nn.Linear(sizes.head, len(lexicons.shape))
        self.answer = nn.Sequential(nn.Linear(sizes.head, width), nn.Linear(width, len(lexicons.answer)))
        self.register_buffer("answer_sort", torch.zeros(len(lexicons.answer), dtype=torch.uint8))
        self.word_gate, self.shape_gate = (_Gate(count, sizes) for count in contexts)
        self.copy_place = _Sum([len(lexicons.slot)] * 2 + [DISTANCES] * 2 + [styles] * 2, sizes.copy)
        self.copy_measures, self.copy_word = nn.Linear(MEASURES, sizes.copy), nn.Linear(width, sizes.copy)
        self.copy_query = nn.Linear(sizes.head + sizes.gate, 2 * sizes.copy)

    def states(self, trees: Trees, random: np.random.Generator | None = None) -> tuple[Tensor, Tensor]:
        """The wanted nodes' states, and a vector for each word of the batch."""
        parts = functional.embedding_bag(
            tensor(trees.subwords), self.subword.table, tensor(trees.first_subword), mode="mean"
        )
        known = trees.word if random is None else trees.word * (random.random(len(trees.word)) > 0.1)
        words, labels = self.word(known, trees.style) + parts, trees.forest.labels
        x = self.node(
            *(unpack(labels, name) for name in ("role", "from_left", "from_right", "field", "kind", "outer"))
        )
        x = x + _rows(words, unpack(labels, "word"))
        return self.cell(x, trees.forest, trees.nodes)[0], words

    def forward(
        self, batch: Batch, word_counts: Array, shape_counts: Array, random: np.random.Generator | None = None
    ) -> tuple[Chances, Chances]:
        """Give the chances of the right answers.

        For the words of the content tokens, and for the shapes of all. With `random`, there is dropout.
        """
        outside, words = self.states(batch.trees, random)  # T, memory
        beside = _rows(words, batch.neighbours.ravel()).view(len(outside), -1)
        state = self.head(torch.cat([outside, beside], 1)).relu()  # T, head
        if random is not None:
            state = state * tensor((random.random(state.shape, np.float32) > 0.1) / np.float32(0.9))

        logits, _ = self.shape_gate(state, shape_counts, np.zeros(len(state), np.uint8))
        shape = _mix(logits, shape_counts, _chance(self.shape(state), batch.shape))

        state, copies = _rows(state, batch.content), batch.copies  # C, head
        logits, hidden = self.word_gate(state, word_counts, batch.sort)
        of_another_sort = self.answer_sort != tensor(batch.sort)[:, None]
        guess = _chance(self.answer(state).masked_fill(of_another_sort, _NEVER), batch.answer)
        shift, query = _rows(self.copy_query(torch.cat([state, hidden], 1)), copies.target).chunk(2, 1)
        key = self.copy_place(copies.slots, copies.distances, copies.styles)  # P, copy
        key = key + self.copy_measures(tensor(copies.measures)) + _rows(self.copy_word(words), copies.word)
        where = tensor(copies.target), tensor(copies.rank)
        scores = state.new_full((len(state), CANDIDATES), _NEVER).index_put(
            where, ((key + shift).relu() * query).sum(1)
        )
        is_right = torch.zeros_like(scores).index_put(where, tensor(copies.is_right).float())
        return _mix(torch.cat([logits, scores], 1), word_counts, torch.cat([guess, is_right], 1)), shape


def _rows(table: Tensor, rows: Array) -> Tensor:
    return table.index_select(0, tensor(rows))


def _chance(logits: Tensor, answer: Array) -> Tensor:
    """Answer 0 stands for anything unknown, which only the counts and the escape can give."""
    chosen = tensor(answer)[:, None]
    return logits.log_softmax(1).gather(1, chosen).exp() * (chosen > 0)


def _mix(logits: Tensor, evidence: Array, others: Tensor) -> Chances:
    weights, escape = logits.softmax(1), evidence.shape[1]
    seen = (weights[:, :escape] * tensor(shares_of(evidence))).sum(1) + (
        weights[:, escape + 1 :] * others
    ).sum(1)
    return Chances(seen, weights[:, escape])
