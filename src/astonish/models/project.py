"""What a project's code makes likely: n-grams with a cache for each file, and tree contexts."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from astonish.core.arrays import Array, compiled
from astonish.models.counts import COUNT, CountTable, bits_of, combine, ngram_contexts, with_cache
from astonish.syntax.code import Code
from astonish.syntax.document import NODE_KINDS
from astonish.syntax.tally import Tally

ORDER = 4
CACHE_ORDER = 3
_TREES, _PROJECT = 0, 1  # key spaces; each file's cache has its own
_FOCUS_BITS = 22
_TOKENS_AT_ONCE = 100_000


@dataclass(frozen=True)
class Surprise:
    token_bits: Array
    node_bits: Array


class Focus:
    """The contexts worth counting, as a filter over their keys. It may let others through too.

    Scoring a few lines needs the counts in their contexts alone, which take far less time and memory than a
    large project's.
    """

    def __init__(self, is_everything: bool = False) -> None:
        self.passes = np.full(1 if is_everything else 1 << _FOCUS_BITS, is_everything)

    def widen(self, code: Code) -> bool:
        """Let through the contexts of these lines. Returns whether any is new."""
        events = _project_events(Tally.of(code))
        keys = np.concatenate([contexts.ravel() for contexts, *_ in events])
        places = (keys >> np.uint64(32)) & np.uint64(len(self.passes) - 1)
        is_wider = not self.passes[places].all()
        self.passes[places] = True
        return is_wider


_EVERYTHING = Focus(is_everything=True)


class ProjectModel:
    """Scores lines by a project's counts.

    Each line is a sentence. Only lines that the focus took in beforehand can be scored.
    """

    def __init__(self, focus: Focus = _EVERYTHING) -> None:
        self.table, self._focus, self._last_space = CountTable(), focus, _PROJECT

    def learn(self, tallies: Sequence[Tally], times: int = 1) -> None:
        """Count code as the project's. With `times=-1`, forget it."""
        for tally in Tally.joined(tallies, _TOKENS_AT_ONCE):
            for contexts, symbols, repeats in _project_events(tally):
                self.table.add_within(self._focus.passes, contexts, symbols, times * repeats)

    def new_cache(self) -> int:
        """The number of an empty cache, for one file."""
        self._last_space += 1
        return self._last_space

    def learn_in_cache(self, cache: int, tally: Tally, times: int = 1) -> None:
        self.table.add(*_token_events(tally, CACHE_ORDER, cache), times)


@dataclass(frozen=True)
class FileModel:
    """The project's model, as seen from one file."""

    project: ProjectModel
    cache: int
    is_counted: bool  # whether the file's code is part of the project's counts

    def score(self, code: Code) -> Surprise:
        """The cache also sees the earlier of these lines. A token never seen pays for its spelling."""
        table, tally = self.project.table, Tally.of(code)
        wide, tree = (table.predict(*events[:2]) for events in _project_events(tally))
        seen, escape = with_cache(
            wide, table.predict(*_token_events(tally, CACHE_ORDER, self.cache), adapt=True)
        )
        is_read, token_bits = ~code.tokens["is_directive"], np.zeros(len(code.tokens))
        token_bits[is_read] = bits_of(seen, escape, code.tokens["spelling"][is_read] / 16)
        return Surprise(token_bits, bits_of(*tree, np.log2(NODE_KINDS)))

    def chances(self, code: Code, tokens: Array, candidates: Array) -> Iterator[Array]:
        """For each of these tokens, the probability that each candidate would stand in its place.

        It is 0 for one that has never followed the token before: being common is no reason to expect it.
        """
        table, tally = self.project.table, Tally.of(code)
        spaces = _token_events(tally, ORDER, _PROJECT)[0], _token_events(tally, CACHE_ORDER, self.cache)[0]
        symbols = candidates["symbol"].astype(np.uint64)
        place_in_tally = (~code.tokens["is_directive"]).cumsum() - 1
        for token in place_in_tally[tokens].tolist():
            wide, near = (contexts[[token]].repeat(len(symbols), 0) for contexts in spaces)
            followed = sum(table.evidence(side[:, 1:2].copy(), symbols)[:, 0, COUNT] for side in (wide, near))
            yield with_cache(table.predict(wide, symbols), table.predict(near, symbols))[0] * (followed > 0)

    @contextmanager
    def without(self, code: Code) -> Iterator[None]:
        """Forget some of the file's lines for a while, so that they do not vouch for themselves."""
        self._learn(Tally.of(code), -1)
        try:
            yield
        finally:
            self._learn(Tally.of(code), 1)

    def _learn(self, tally: Tally, times: int) -> None:
        self.project.learn_in_cache(self.cache, tally, times)
        if self.is_counted:
            self.project.learn([tally], times)


def _token_events(tally: Tally, order: int, space: int) -> tuple[Array, Array]:
    symbols = tally.symbols.astype(np.uint64)
    return ngram_contexts(symbols, tally.lengths.astype(np.int64), order, space), symbols


def _project_events(tally: Tally) -> list[tuple[Array, Array, Array]]:
    """For tokens and for nodes: the contexts, the symbols, and how often each event occurs."""
    places = tally.nodes.view(np.uint16).reshape(-1, 4).astype(np.uint64)
    return [
        (*_token_events(tally, ORDER, _PROJECT), np.ones(len(tally.symbols), np.int32)),
        (_tree_contexts(places, _TREES), places[:, 0].copy(), tally.repeats),
    ]


@compiled
def _tree_contexts(places: Array, space: int) -> Array:
    """The parent's kind; then also the elder sibling's; then also the grandparent's."""
    contexts = np.empty((len(places), 3), np.uint64)
    for node in range(len(places)):
        contexts[node, 0] = combine(combine(np.uint64(space), np.uint64(1)), places[node, 2])
        contexts[node, 1] = combine(contexts[node, 0], places[node, 1])
        contexts[node, 2] = combine(contexts[node, 1], places[node, 3])
    return contexts
