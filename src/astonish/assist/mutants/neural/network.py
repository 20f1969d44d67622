"""Seshat's network (Kim et al., TOSEM 2022): a test is compared with a method, and code with its mutant."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

EMBEDDING = 50
_BILINEAR = 4  # forms in each comparison
PADDING = 0


class Mutants(NamedTuple):
    """Numbered subwords, [mutants, length], and the operators, [mutants]."""

    name: Tensor
    line: Tensor
    before: Tensor
    after: Tensor
    operator: Tensor


class Encoder(nn.Module):
    """An embedding, a bidirectional GRU, and attention over its states."""

    def __init__(self, words: int, hidden: int) -> None:
        super().__init__()
        encoded = 2 * hidden
        self.embedding = nn.Embedding(words, EMBEDDING, PADDING)
        self.gru = nn.GRU(EMBEDDING, hidden, batch_first=True, bidirectional=True)
        self.attention = nn.Sequential(nn.Linear(encoded, EMBEDDING), nn.Tanh(), nn.Linear(EMBEDDING, 1))

    def forward(self, words: Tensor) -> Tensor:
        words, copies = torch.unique(words, dim=0, return_inverse=True)  # [texts, length]
        lengths = (words != PADDING).sum(1).clamp(min=1)
        packed = pack_padded_sequence(self.embedding(words), lengths.cpu(), True, enforce_sorted=False)
        states, _ = pad_packed_sequence(self.gru(packed)[0], True)  # [texts, length, encoded]
        is_padding = torch.arange(states.shape[1], device=words.device) >= lengths[:, None]
        weights = self.attention(states).masked_fill(is_padding[..., None], -torch.inf).softmax(1)
        encoded: Tensor = (weights * states).sum(1)[copies]
        return encoded


class Comparison(nn.Module):
    """Linear, bilinear, cosine, distance, difference and product."""

    def __init__(self, hidden: int) -> None:
        super().__init__()
        encoded = 2 * hidden
        self.first, self.second = nn.Linear(encoded, hidden), nn.Linear(encoded, hidden, bias=False)
        self.forms = nn.Linear(encoded, _BILINEAR * encoded, bias=False)
        self.output = nn.Linear(hidden + _BILINEAR + 2 + 2 * encoded, hidden)

    def forward(self, first: Tensor, second: Tensor, rows: Tensor, columns: Tensor) -> Tensor:
        """Compare `first[rows]` with `second[columns]`. What depends on one side is worked out once."""
        a, b = first[rows], second[columns]  # [pairs, encoded]
        forms = self.forms(first).view(-1, _BILINEAR, a.shape[1])[rows]
        parts = [
            (self.first(first)[rows] + self.second(second)[columns]).relu(),
            (forms * b[:, None]).mean(2),
            torch.cosine_similarity(a, b)[:, None],
            torch.pairwise_distance(a, b)[:, None] / a.shape[1] ** 0.5,
            a - b,
            a * b,
        ]
        compared: Tensor = self.output(torch.cat(parts, 1)).relu()
        return compared


class Network(nn.Module):
    def __init__(self, words: int, operators: int, hidden: int) -> None:
        super().__init__()
        encoded = 2 * hidden
        self.names, self.code = Encoder(words, hidden), Encoder(words, hidden)
        self.operators = nn.Embedding(operators, EMBEDDING, PADDING)
        self.test_and_source, self.before_and_after = Comparison(hidden), Comparison(hidden)
        self.mutant = nn.Linear(encoded + hidden + EMBEDDING, hidden)
        self.verdict = nn.Sequential(nn.Linear(3 * hidden, hidden), nn.ReLU(), nn.Linear(hidden, 1))

    def encode(self, mutants: Mutants) -> tuple[Tensor, Tensor]:
        """Each mutant's name, [mutants, encoded], and its change, [mutants, hidden]."""
        line, before, after = self.code(torch.cat([mutants.line, mutants.before, mutants.after])).chunk(3)
        each = torch.arange(len(line), device=line.device)
        change = [line, self.before_and_after(before, after, each, each), self.operators(mutants.operator)]
        return self.names(mutants.name), self.mutant(torch.cat(change, 1))

    def forward(
        self, sources: Tensor, changes: Tensor, tests: Tensor, rows: Tensor, columns: Tensor
    ) -> Tensor:
        """The log-odds that each test in `columns` kills its mutant in `rows`."""
        names, change = self.test_and_source(sources, tests, rows, columns), changes[rows]
        odds: Tensor = self.verdict(torch.cat([names, change, names * change], 1))[:, 0]
        return odds
