"""A corpus: the documents of one language, as flat arrays."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from astonish.core.arrays import Array, compiled
from astonish.corpus.vocabulary import END, RESERVED, Vocabulary, numbered_words, ranges
from astonish.syntax.code import Category

TEXT = "text"
_PER_TOKEN = ("tokens", "category", "line", "gap")
TABS = 128
_PER_NODE = ("label", "field", "up", "first_token")


class Entry(NamedTuple):
    """One document: a file, a snippet from a data set, or a block of sentences."""

    path: str  # as shown to the user
    file: str  # where it is; documents of one file share it. With no slash, it lies in no folder.
    project: str
    digest: str  # of its tokens
    tokens: int
    nodes: int = 0
    lines: int = 0
    has_error: bool = False
    row: int = 0  # counted from 1 through all the tables that were read together; 0 for a file
    group: str = ""  # rows of one group never teach each other
    context: str = ""  # rows of one context are each other's neighbours
    functions: tuple[tuple[str, int, int, int], ...] = ()  # name, first line, last line, node


@dataclass(frozen=True, repr=False)
class Corpus:
    """The documents of one language.

    END follows each document of code and each line of text. Trees are in pre-order, a root each.
    """

    language: str
    entries: list[Entry]
    vocabulary: Vocabulary
    tokens: Array
    category: Array
    line: Array
    gap: Array  # the spaces just before a token of code; TABS is added if they are tabs
    label: Array
    field: Array
    up: Array  # how many nodes back the parent is; 0 for a root
    first_token: Array  # counted within the document

    def __len__(self) -> int:
        return len(self.entries)

    def __getstate__(self) -> dict[str, Any]:
        """What passes between processes. Plain tuples do so several times as fast as entries."""
        return vars(self) | {"entries": list(map(tuple, self.entries))}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, entries=list(map(Entry._make, state["entries"])))

    def __repr__(self) -> str:
        return f"Corpus({self.language!r}, documents={len(self):,}, tokens={self.counted_tokens:,})"

    @cached_property
    def starts(self) -> Array:
        """Where each document's tokens begin, then their total."""
        return np.cumsum([0, *(entry.tokens for entry in self.entries)])

    @cached_property
    def node_starts(self) -> Array:
        return np.cumsum([0, *(entry.nodes for entry in self.entries)])

    def counted(self, content_only: bool = False) -> Array:
        """The tokens to average over. A sentence's END counts, as in KenLM; a file's does not."""
        if content_only:
            is_content: Array = self.category >= Category.NAME.value
            return is_content
        return np.ones(len(self.tokens), bool) if self.language == TEXT else self.tokens != END

    @property
    def counted_tokens(self) -> int:
        return len(self.tokens) - (0 if self.language == TEXT else len(self))

    def document(self, index: int) -> "Corpus":
        tokens, nodes = slice(*self.starts[index : index + 2]), slice(*self.node_starts[index : index + 2])
        return self.part([self.entries[index]], tokens, nodes)

    def take(self, indices: Sequence[int] | Array) -> "Corpus":
        """The documents at these places, with the whole vocabulary."""
        chosen = np.asarray(indices, np.intp)
        if len(chosen) == len(self) and np.array_equal(chosen, np.arange(len(self))):
            return self
        tokens, nodes = (
            ranges(starts[chosen], starts[chosen + 1] - starts[chosen])
            for starts in (self.starts, self.node_starts)
        )
        return self.part([self.entries[index] for index in chosen.tolist()], tokens, nodes)

    def part(self, entries: list[Entry], tokens: slice | Array, nodes: slice | Array) -> "Corpus":
        columns = {
            name: getattr(self, name)[tokens if name in _PER_TOKEN else nodes]
            for name in _PER_TOKEN + _PER_NODE
        }
        return replace(self, entries=entries, **columns)

    def with_files(self, files: Iterable[str]) -> "Corpus":
        """The same documents, as if they were in these files."""
        return replace(
            self, entries=[e._replace(file=file) for e, file in zip(self.entries, files, strict=True)]
        )

    def by_file(self) -> list[list[int]]:
        """The documents of each file."""
        files: dict[str, list[int]] = {}
        for index, entry in enumerate(self.entries):
            files.setdefault(entry.file, []).append(index)
        return list(files.values())

    def files_using(self) -> Array:
        """For each word, the number of files that it is in."""
        number: dict[str, int] = {}
        files = np.array([number.setdefault(entry.file, len(number)) for entry in self.entries], np.int64)
        return _files_using(self.tokens, self.starts, files, np.argsort(files), len(self.vocabulary))

    def compact(self) -> "Corpus":
        """The corpus without the words that it does not use, which `take` keeps."""
        vocabulary, tokens = self.vocabulary.used_by(self.tokens)
        return replace(self, vocabulary=vocabulary, tokens=tokens)

    def renumbered(self) -> "Corpus":
        """The corpus with only the words that it uses, in an order that their text alone decides."""
        used = np.setdiff1d(self.tokens, np.arange(len(RESERVED)))
        order = np.append(np.arange(len(RESERVED)), used[np.argsort(self.vocabulary.hashes[used])])
        number = np.zeros(len(self.vocabulary), np.int32)
        number[order] = np.arange(len(order))
        return replace(self, vocabulary=self.vocabulary.take(order), tokens=number[self.tokens])

    def numbered_by_first_use(self) -> "Corpus":
        """The corpus with only the words that it uses, in the order in which they first occur."""
        tokens, _, first = numbered_words(self.vocabulary.hashes[self.tokens])
        order = np.append(np.arange(len(RESERVED)), self.tokens[first])
        return replace(self, vocabulary=self.vocabulary.take(order), tokens=tokens)

    def without_duplicates(self) -> "Corpus":
        first = {entry.digest: index for index, entry in reversed(list(enumerate(self.entries)))}
        return self.take(sorted(first.values()))

    def without_copies_of(self, other: "Corpus") -> "Corpus":
        theirs = {entry.digest for entry in other.entries}
        return self.take([index for index, entry in enumerate(self.entries) if entry.digest not in theirs])

    @classmethod
    def join(cls, parts: Sequence["Corpus"]) -> "Corpus":
        if len(parts) == 1:
            return parts[0]
        vocabulary, numbers = Vocabulary.merge([part.vocabulary for part in parts])
        columns = {
            name: np.concatenate([getattr(part, name) for part in parts])
            for name in (*_PER_TOKEN[1:], *_PER_NODE)
        }
        tokens = np.concatenate(
            [renumbered[part.tokens] for part, renumbered in zip(parts, numbers, strict=True)]
        )
        return cls(
            parts[0].language,
            [entry for part in parts for entry in part.entries],
            vocabulary,
            tokens,
            **columns,
        )

    def to_arrays(self) -> dict[str, Array]:
        columns = [list(map(itemgetter(place), self.entries)) for place in range(len(Entry._fields))]
        listed = {"entries": np.frombuffer(json.dumps(columns, check_circular=False).encode(), np.uint8)}
        return (
            listed
            | self.vocabulary.to_arrays()
            | {name: getattr(self, name) for name in _PER_TOKEN + _PER_NODE}
        )

    @classmethod
    def from_arrays(cls, language: str, arrays: dict[str, Array]) -> "Corpus":
        *columns, functions = json.loads(arrays["entries"].tobytes())
        entries = zip(*columns, [tuple(map(tuple, own)) for own in functions], strict=True)
        return cls(
            language,
            list(map(Entry._make, entries)),
            Vocabulary.from_arrays(arrays),
            *(arrays[name] for name in _PER_TOKEN + _PER_NODE),
        )


def digest_of(vocabulary: Vocabulary, tokens: Array) -> str:
    """Name a run of tokens. The same for the same tokens, whatever the vocabulary around them."""
    return f"{_hash_tokens(vocabulary.hashes, tokens):016x}{len(tokens):x}"


@compiled
def _files_using(tokens: Array, starts: Array, files: Array, order: Array, words: int) -> Array:
    spread, last = np.zeros(words, np.int32), np.full(words, -1)
    for document in order:
        for word in tokens[starts[document] : starts[document + 1]]:
            spread[word] += last[word] != files[document]
            last[word] = files[document]
    return spread


@compiled
def _hash_tokens(hashes: Array, tokens: Array) -> int:
    value = np.uint64(0)
    for token in tokens:
        value = (value ^ (value >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9) + hashes[token]
    return int(np.int64(value >> np.uint64(1)))
