"""A corpus's trees, with the columns that graph builders ask of them."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from astonish.core.arrays import Array, compiled
from astonish.corpus.arrays import Corpus
from astonish.corpus.trees import is_leaf
from astonish.corpus.vocabulary import END, UNKNOWN, Vocabulary
from astonish.syntax.constructs import Flow
from astonish.syntax.languages import LANGUAGES, grammar, kinds_of


class Nodes:
    """A corpus's trees as columns. Tokens are counted without the ENDs, and a root is its own parent."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus, self.language = corpus, LANGUAGES[corpus.language]
        self.kinds = (*kinds_of(self.language), ("ERROR", True))
        self.error = len(self.kinds) - 1
        self.label = np.minimum(corpus.label, self.error).astype(np.int32)
        self.field, self.roots = corpus.field, corpus.node_starts[:-1]
        self.parent = np.arange(len(corpus.up)) - corpus.up
        self.end = _ends(self.parent)
        self.is_leaf = is_leaf(corpus)
        self.is_named = np.array([named for _, named in self.kinds])[self.label]
        self.token = np.append(0, self.is_leaf.cumsum())  # each node's first
        self.leaves = np.flatnonzero(self.is_leaf)
        self.words, self.lines = (column[corpus.tokens != END] for column in (corpus.tokens, corpus.line))

    def __len__(self) -> int:
        return len(self.label)

    @property
    def flow(self) -> Flow:
        assert self.language.flow
        return self.language.flow

    def labels(self, names: str, named_only: bool = True) -> list[int]:
        wanted = set(names.split())
        return [
            n for n, (kind, named) in enumerate(self.kinds) if kind in wanted and (named or not named_only)
        ]

    def of_kind(self, names: str, named_only: bool = True) -> Array:
        table = np.zeros(len(self.kinds), bool)
        table[self.labels(names, named_only)] = True
        return table[self.label]

    def field_number(self, name: str) -> int | None:
        return grammar(self.language).field_id_for_name(name)

    def fields(self, names: str) -> list[int]:
        return [number for name in names.split() if (number := self.field_number(name))]

    def child_in(self, fields: str) -> Array:
        """Each node's last child in one of these fields, or -1."""
        return self._last_child(np.isin(self.field, self.fields(fields)))

    @cached_property
    def bodies(self) -> Array:
        """Each node's body, or -1."""
        kinds = self.language.bodies
        return self._last_child(self.of_kind(kinds)) if kinds else self.child_in("body")

    @cached_property
    def parameter_lists(self) -> Array:
        """Each node's list of parameters, or -1."""
        kinds = self.language.parameter_lists
        return self._last_child(self.of_kind(kinds)) if kinds else self.child_in("parameters")

    def _last_child(self, is_wanted: Array) -> Array:
        children = np.flatnonzero(is_wanted)
        children = children[self.parent[children] != children]
        found = np.full(len(self), -1)
        found[self.parent[children]] = children
        return found

    def word_numbers(self, words: Iterable[bytes]) -> Array:
        """Each word's number in the corpus, or -1 if the corpus lacks it."""
        vocabulary, numbers = Vocabulary.of(words)
        found = self.corpus.vocabulary.find(vocabulary.hashes[numbers])
        return np.where(found == UNKNOWN, -1, found)

    def spells(self, tokens: Array, words: str) -> Array:
        return np.isin(self.words.take(tokens, mode="clip"), self.word_numbers(words.encode().split()))

    def word(self, node: int) -> bytes:
        return self.corpus.vocabulary[self.words[self.token[node]]]

    def document_of(self, nodes: Array) -> Array:
        return np.searchsorted(self.roots, nodes, "right") - 1

    def nearest(self, is_wanted: Array) -> Array:
        """For each node, the closest wanted node above it, or else its root."""
        return _nearest(self.parent, is_wanted)

    @cached_property
    def is_function(self) -> Array:
        return self.of_kind(self.language.functions)

    @cached_property
    def is_class(self) -> Array:
        return self.of_kind(self.language.scopes)

    @cached_property
    def named_children(self) -> Array:
        """How many each node has."""
        return np.bincount(self.parent[self.is_named], minlength=len(self))

    @cached_property
    def function(self) -> Array:
        """The function around each node, or the root."""
        return self.nearest(self.is_function)

    @cached_property
    def function_names(self) -> dict[int, str]:
        return {
            root + node: name
            for root, entry in zip(self.roots.tolist(), self.corpus.entries, strict=True)
            for name, _, _, node in entry.functions
        }


@compiled
def _ends(parent: Array) -> Array:
    """Where each subtree stops."""
    end = np.arange(1, len(parent) + 1)
    for node in range(len(parent) - 1, 0, -1):
        end[parent[node]] = max(end[parent[node]], end[node])
    return end


@compiled
def _nearest(parent: Array, is_wanted: Array) -> Array:
    found = parent.copy()
    for node in range(len(parent)):
        if not is_wanted[parent[node]]:
            found[node] = found[parent[node]]
    return found
