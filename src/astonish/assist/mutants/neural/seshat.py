"""Training Seshat, and asking it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from astonish.assist.mutants.matrix import UNKNOWN, Plan, Report
from astonish.assist.mutants.neural.network import PADDING, Mutants, Network
from astonish.assist.mutants.words import WORD, full_name, hashed, source_name
from astonish.core.arrays import Array, places
from astonish.core.build import digest
from astonish.core.progress import Progress, shown
from astonish.models.neural.training import load_weights, seeded, steady, tensor, weights_of

HIDDEN = 100
_UNSEEN = 1
_LONGEST = 20  # subwords of a name or of code
_BLOCK = 40  # mutants, and tests, in a step: each is encoded once for all its pairs
FEWEST_STEPS, MOST_STEPS = 120, 800
_RATE = 4e-3
_MASKED_WORDS = 0.1  # shown as unseen, as a later version's new words will be
_AT_A_TIME = 2048


@dataclass(frozen=True)
class Seshat:
    words: Array  # sorted hashes
    operators: Array
    network: Network

    @classmethod
    def fit(cls, reports: Sequence[Report], seed: int, progress: Progress) -> Self:
        plans = [report.plan for report in reports]
        words = np.unique(np.concatenate([text for plan in plans for part in _texts(plan) for text in part]))
        operators = np.unique(np.concatenate([_operators(plan) for plan in plans]))
        model = cls(words, operators, _network(words, operators, HIDDEN, seed))
        inputs = [model._inputs(plan) for plan in plans]
        known = [np.flatnonzero(report.kills != UNKNOWN) for report in reports]
        steps = int(np.clip(2.5 * sum(map(len, known)) ** 0.5, FEWEST_STEPS, MOST_STEPS))
        optimiser, random = torch.optim.Adam(model.network.parameters()), np.random.default_rng(seed)
        with steady(learning=True):
            for step in shown(progress, "Training Seshat", range(steps)):
                turn = step % len(reports)
                optimiser.param_groups[0]["lr"] = _RATE * min((step + 1) / 10, 1, 2 - 2 * step / steps)
                optimiser.zero_grad()
                model._loss(reports[turn], known[turn], *inputs[turn], random).backward()  # type: ignore[no-untyped-call]
                torch.nn.utils.clip_grad_norm_(model.network.parameters(), 1.0)
                optimiser.step()
        return model

    def odds(self, plan: Plan) -> Array:
        """The log-odds of a kill, for each pair."""
        mutants, names = self._inputs(plan)
        with steady():
            parts = zip(*(_in_parts(field) for field in mutants), strict=True)
            encoded = [self.network.encode(Mutants(*part)) for part in parts]
            sources, changes = (torch.cat(side) for side in zip(*encoded, strict=True))
            tests = torch.cat([self.network.names(part) for part in _in_parts(names)])
            odds = []
            for rows, columns in zip(*(_in_parts(side) for side in (plan.rows, plan.columns)), strict=True):
                (mutant, rows), (test, columns) = (
                    side.unique(return_inverse=True) for side in (rows, columns)
                )
                odds.append(self.network(sources[mutant], changes[mutant], tests[test], rows, columns))
            return torch.cat(odds).double().cpu().numpy()

    def _loss(
        self, report: Report, known: Array, mutants: list[Array], names: Array, random: np.random.Generator
    ) -> Tensor:
        """The loss on all the pairs among the mutants and the tests of a few drawn pairs."""
        drawn = random.choice(known, _BLOCK)
        rows, columns = np.unique(report.plan.rows[drawn]), np.unique(report.plan.columns[drawn])
        row, column = np.indices((len(rows), len(columns))).reshape(2, -1)
        pairs = report.plan.find(rows[row], columns[column])
        used = (pairs != UNKNOWN) & (report.kills[pairs] != UNKNOWN)
        is_masked = random.random(len(self.words) + 2) < _MASKED_WORDS
        shown_as = np.where(is_masked, _UNSEEN, np.arange(len(is_masked)))
        shown_as[PADDING] = PADDING
        *texts, operators = (field[rows] for field in mutants)
        encoded = self.network.encode(Mutants(*map(tensor, (*(shown_as[text] for text in texts), operators))))
        tests = self.network.names(tensor(shown_as[names[columns]]))
        odds = self.network(*encoded, tests, tensor(row[used]), tensor(column[used]))
        return binary_cross_entropy_with_logits(odds, tensor(report.kills[pairs[used]]).float())

    def _inputs(self, plan: Plan) -> tuple[list[Array], Array]:
        """The fields of `Mutants`, and the tests' names."""
        *mutants, tests = map(self._padded, _texts(plan))
        return [*mutants, places(self.operators, _operators(plan)) + 1], tests

    def _padded(self, texts: Sequence[Array]) -> Array:
        numbers = np.full((len(texts), _LONGEST), PADDING)
        is_word = np.arange(_LONGEST) < np.array([*map(len, texts)])[:, None]
        numbers[is_word] = places(self.words, np.concatenate(texts)) + 1 + _UNSEEN
        return numbers

    def to_arrays(self) -> dict[str, Array]:
        return {"words": self.words, "operators": self.operators, **weights_of(self.network)}

    @classmethod
    def from_arrays(cls, arrays: dict[str, Array]) -> Self:
        words, operators = arrays["words"], arrays["operators"]
        hidden = len(arrays["network.mutant.bias"])
        return cls(words, operators, load_weights(_network(words, operators, hidden, 0), arrays))


def _network(words: Array, operators: Array, hidden: int, seed: int) -> Network:
    return seeded(lambda: Network(len(words) + 2, len(operators) + 1, hidden), seed % 2**63)


def _texts(plan: Plan) -> list[list[Array]]:
    """The subwords of each text that the network reads. A long name keeps its end, and code its start."""

    def names(texts: Iterable[str]) -> list[Array]:
        return [words[-_LONGEST:] for words in hashed(texts, WORD)]

    def code(texts: Iterable[str]) -> list[Array]:
        return [words[:_LONGEST] for words in hashed(texts)]

    return [
        names(map(source_name, plan.mutants)),
        code(mutant.code for mutant in plan.mutants),
        code(mutant.before for mutant in plan.mutants),
        code(mutant.after for mutant in plan.mutants),
        names(map(full_name, plan.tests)),
    ]


def _operators(plan: Plan) -> Array:
    return np.array([int(digest(mutant.operator)[:15], 16) for mutant in plan.mutants])


def _in_parts(values: Array) -> tuple[Tensor, ...]:
    return torch.split(tensor(values), _AT_A_TIME)
