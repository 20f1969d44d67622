"""The contexts in which each count model counts.

A context is written as the signals that it combines. `w1` is the word one back and `w-1` the word one ahead;
`s` is the same for a word's style; `w:3` stands for `w1 w2 w3`. The other names are in `signals.py`.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from astonish.core.arrays import Array, compiled
from astonish.corpus.arrays import Corpus
from astonish.models.counts import combine
from astonish.models.mixture import signals
from astonish.models.mixture.shapes import SYNTAX, Shapes
from astonish.models.protocol import Spec
from astonish.syntax.languages import LANGUAGES, Role, name_hashes, roles


class Contexts(NamedTuple):
    shared: tuple[str, ...]  # counted in the project, the folder and the file
    local: tuple[str, ...] = ()  # only in the file


@dataclass(frozen=True)
class Design:
    """The contexts and scopes in which a model counts.

    With `shape`, a token is told in two parts: its shape, then which name, number or string it is.
    """

    word: Contexts
    shape: Contexts | None = None
    step: Contexts | None = None
    folders: int = 1  # how many of the folders around a file have counts of their own
    uses_file: bool = True
    reach: int = 0  # for masked tokens: how far a context looks on either side

    @property
    def channels(self) -> list[Contexts]:
        return [channel for channel in (self.word, self.shape, self.step) if channel]


class Events(NamedTuple):
    tokens: Array  # the positions that these events pay for
    shared: Array
    contexts: Array  # the shared ones, then the local ones
    symbols: Array
    side: Array  # a small number that the gate may use


SIDES = 16


def _split(text: str) -> tuple[str, ...]:
    return tuple(context.strip() for context in text.split(","))


_WORD = _split(
    "s1, s:2, s:4, name1, name1 s:2, name1 name2 s1, w2, callee argument s1, statement s:2, sibling s:2"
)
_WORD_LOCAL = _split("recent, lately s1, block, block s:2, after")
_SHAPE = _split("s:2, s:3, s:5, s:8, s:14, opener s1, callee argument s1, statement opener s:2, name1 s:3")
_TREE_WORD = _split("node1 s1, node1 node2 s1, head node1 s1")
_TREE_WORD_LOCAL = _split("function, function node1 s1")
_TREE_SHAPE = _split(
    "node1 s1, node1 node2 s1, node1 node2 node3 s1, node1 node2 node3 node4 s:2, head node1 w1"
)
_STEP = _split(
    """s0, s0 s1, s0 s1 kind1, s0 s1 node1, s0 s1 node1 kind2, s0 s1 node1 node2 node3,
    s0 s1 node1 node2 node3 node4, s0 w1 node1, w0 w1 node1 node2, s0 s:3 node1 node2, w0 w:3 node1"""
)
_MASKED_STYLES = _split("s1 s-1, s:2 s-1 s-2, s:4 s-1 s-2 s-3 s-4, w2 s1 s-1, w-2 s1 s-1")
_MASKED_TREE = _split(
    "parent, parent grandparent, parent grandparent great s1 s-1, parent w1, parent w-1, parent w2 w-2"
)


@cache
def design_of(spec: Spec) -> Design:
    left = ("", *(f"w:{length}" for length in range(1, spec.order)))
    if spec.masked:
        return _masked_design(spec)
    if spec.name == "cache":
        return Design(Contexts(left), folders=3)
    word = Contexts((*left, f"w:{spec.order + 3}", *_WORD), _WORD_LOCAL)
    shape = Contexts((*left, f"w:{spec.order + 3}", *_SHAPE))
    if spec.name == "mix":
        return Design(word, shape)
    word = Contexts(word.shared + _TREE_WORD, word.local + _TREE_WORD_LOCAL)
    return Design(word, Contexts(shape.shared + _TREE_SHAPE), Contexts(_STEP))


def _masked_design(spec: Spec) -> Design:
    most = spec.order - 1
    sides = [(a, b) for a in range(most + 1) for b in range(most + 1) if a + b <= min(most, 3) or a == b]
    windows = tuple(" ".join([f"w:{a}", *(f"w-{n + 1}" for n in range(b))]) for a, b in sides)
    if spec.name in ("ngram", "cache"):
        nested = spec.name == "cache"
        return Design(Contexts(windows), folders=int(nested), uses_file=nested, reach=max(most, 1))
    shared: tuple[str, ...] = windows + _MASKED_STYLES
    local: tuple[str, ...] = ("recent", "lately")
    if spec.name == "tree":
        shared, local = shared + _MASKED_TREE, (*local, "function", "function parent")
    return Design(Contexts(shared, local), Contexts(shared), reach=max(most, 4))


@cache
def _recipes(design: Design) -> tuple[list[str], list[Array]]:
    """The signals that a design uses, and for each channel a table of indices into them, padded with -1."""
    names: dict[str, int] = {}
    tables = []
    for channel in design.channels:
        rows = []
        for context in channel.shared + channel.local:
            parts = [part.partition(":") for part in context.split()]
            spelled = [
                [f"{name}{n + 1}" for n in range(int(count))] if count else [name] for name, _, count in parts
            ]
            rows.append([names.setdefault(name, len(names)) for group in spelled for name in group])
        width = max(map(len, rows))
        tables.append(
            np.array([row + [-1] * (width - len(row)) for row in rows], np.int64).reshape(len(rows), width)
        )
    return list(names), tables


class Reading:
    """The signals of some documents, from which their events are made.

    No signal crosses a document's edge.
    """

    def __init__(self, design: Design, documents: Corpus, shapes: Shapes) -> None:
        self._design, self.documents = design, documents
        self.word = documents.vocabulary.hashes[documents.tokens]
        self.shapes = Shapes(*(column[documents.tokens] for column in shapes))
        lengths = np.diff(documents.starts)
        self.owner = np.arange(len(documents)).repeat(lengths)  # each token's document
        self.place = np.arange(len(self.word)) - documents.starts[self.owner]  # within it
        names, self._recipes = _recipes(design)
        known = self._named_signals(names)
        size, to_end = len(self.word), lengths[self.owner] - self.place
        self._signals = np.zeros((len(names), size), np.uint64)
        for row, name in zip(self._signals, names, strict=True):
            if name in known:
                row[:] = known[name]
            elif abs(back := int(name[1:])) < size:
                source = self.word if name[0] == "w" else self.shapes.style
                row[max(back, 0) : size + min(back, 0)] = source[max(-back, 0) : size - max(back, 0)]
                if len(documents) > 1:
                    row[self.place < back if back > 0 else to_end <= -back] = 0
        self._sort_before = np.append(0, self.shapes.sort[:-1]) * (self.place > 0)

    def _named_signals(self, names: list[str]) -> dict[str, Array]:
        place = self.place.astype(np.uint64)
        known = {"recent": place // 32, "lately": (place + 16) // 128}
        spans = [slice(*edges) for edges in pairwise(self.documents.starts.tolist())]
        if "name1" in names:
            columns = self.word, self.shapes.sort, self.shapes.bracket
            found = np.concatenate([signals.token_signals(*(c[span] for c in columns)) for span in spans])
            known.update(zip(signals.TOKEN_SIGNALS, found.T, strict=True))
        if self._design.step:
            each = zip(spans, _trees(self.documents), strict=True)
            parts = [signals.tree_signals(self.word[span], *tree) for span, tree in each]
            found, self._steps, self.step_sizes = map(np.concatenate, zip(*parts, strict=True))
            known.update(zip(signals.TREE_SIGNALS, found.T, strict=True))
        elif "parent" in names:
            known.update(zip(signals.MASK_SIGNALS, mask_signals_of(self.documents).T, strict=True))
        return known

    def events(self) -> list[Events]:
        """The events for each channel of the design."""
        found = self.token_events(np.arange(len(self.word)), self.word, self.shapes)
        if self._design.step:
            later = np.flatnonzero(self.place)
            found.append(self._events(2, later, later, self._steps[later], np.zeros(len(later), np.uint8)))
        return found

    def token_events(self, positions: Array, word: Array, shapes: Shapes) -> list[Events]:
        """The events of these words, were they to stand at these positions."""
        every, zeros = np.arange(len(word)), np.zeros(len(word), np.uint8)
        if not self._design.shape:
            return [self._events(0, every, positions, word, zeros)]
        open_class = np.flatnonzero(shapes.sort != SYNTAX)
        return [
            self._events(0, open_class, positions[open_class], word[open_class], shapes.sort[open_class]),
            self._events(1, every, positions, shapes.shape, zeros),
        ]

    def _events(self, channel: int, tokens: Array, positions: Array, symbols: Array, sort: Array) -> Events:
        contexts = _combine_all(self._signals, self._recipes[channel], positions, sort, channel)
        shared = np.ascontiguousarray(contexts[:, : len(self._design.channels[channel].shared)])
        return Events(tokens, shared, contexts, symbols, 4 * sort + self._sort_before[positions])


def tree_of(document: Corpus) -> tuple[Array, Array, Array, Array, Array]:
    """Kinds, fields, distances to parents, first tokens, and which nodes are functions."""
    label, field, links = document.label, document.field, (document.up, document.first_token)
    if not (language := LANGUAGES.get(document.language)):
        return label.astype(np.uint64), field.astype(np.uint64), *links, np.zeros(len(label), bool)
    kinds, fields = name_hashes(language)
    return kinds[label], fields[field], *links, roles(language)[label] == Role.FUNCTION.value


def mask_signals_of(corpus: Corpus) -> Array:
    """`signals.mask_signals`, for every token of a corpus."""
    each = zip(corpus.entries, _trees(corpus), strict=True)
    none = np.empty((0, len(signals.MASK_SIGNALS)), np.uint64)
    return np.concatenate([none, *(signals.mask_signals(entry.tokens, *tree) for entry, tree in each)])


def _trees(corpus: Corpus) -> Iterator[list[Array]]:
    columns = tree_of(corpus)
    return (
        [column[start:stop] for column in columns] for start, stop in pairwise(corpus.node_starts.tolist())
    )


@compiled
def _combine_all(values: Array, recipes: Array, positions: Array, sort: Array, channel: int) -> Array:
    contexts = np.empty((len(positions), len(recipes)), np.uint64)
    for event in range(len(positions)):
        for context in range(len(recipes)):
            key = combine(np.uint64(channel << 16 | context << 8), np.uint64(sort[event]))
            for signal in recipes[context]:
                if signal < 0:
                    break
                key = combine(key, values[signal, positions[event]])
            contexts[event, context] = key
    return contexts
