"""Named functions as bags of words."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from astonish.core.arrays import Array
from astonish.corpus.arrays import Corpus
from astonish.corpus.vocabulary import ranges
from astonish.graphs.flows import in_parts
from astonish.graphs.nodes import Nodes
from astonish.syntax.code import Category
from astonish.syntax.functions import short_name
from astonish.syntax.outline.words import subwords

_ENDING = re.compile(r"(?<=...)(?:ing|ed|ies|es|ers?|e|y|(?<!s)s)$")
_NAME = re.compile(r"[#$]?\w[\w$]*[?!=]?")
_FIRST_TOKENS, _LAST_TOKENS, _LONGEST_WORD, _STEM = 400, 100, 80, 6


class Function(NamedTuple):
    document: int
    line: int
    qualified: str
    name: str
    owner: str  # its class and its file's name
    roles: tuple[str, ...]  # its first and last name, first and last call, and parameter; or ""
    shape: tuple[str, ...]  # facts about it that say nothing of its subject
    tokens: int

    @property
    def is_imposed(self) -> bool:
        """Whether it is a constructor or the like, whose name the language chooses."""
        chosen = ("constructor", "initialize", "main", *self.owner.split("."))
        return self.name.startswith("__") or self.name in chosen


@dataclass(frozen=True)
class Functions:
    """A corpus's functions. Each matrix counts the words in each, without the function's own name."""

    listed: list[Function]
    vocabulary: list[str]
    header: sparse.csr_array
    body: sparse.csr_array

    @classmethod
    def of(cls, corpus: Corpus) -> "Functions":
        listed, headers, bodies = [], [], []
        vocabulary = [word[:_LONGEST_WORD].decode(errors="ignore") for word in corpus.vocabulary.words()]
        for part, documents in in_parts(corpus):
            nodes, number = Nodes(part), corpus.vocabulary.find(part.vocabulary.hashes)
            words = number[nodes.words]
            functions, spans = _read(nodes, documents, [vocabulary[word] for word in words.tolist()])
            start, name, body, stop = spans.T
            cut = np.minimum(body + _FIRST_TOKENS, stop)
            headers.append(
                _bag(words, [(start, name), (np.where(name < body, name + 1, name), body)], len(vocabulary))
            )
            bodies.append(
                _bag(words, [(body, cut), (np.maximum(stop - _LAST_TOKENS, cut), stop)], len(vocabulary))
            )
            listed += functions
        return cls(listed, vocabulary, sparse.vstack(headers, "csr"), sparse.vstack(bodies, "csr"))


@lru_cache(1 << 16)
def stems(word: str) -> tuple[str, ...]:
    """A name's words, without their endings."""
    return tuple(_ENDING.sub("", part)[:_STEM] for part in subwords(word))


def bags(rows: Iterable[Sequence[str]], columns: dict[str, int]) -> sparse.csr_array:
    """Which terms each row has. New terms join `columns`, so the result may have to be widened later."""
    found, ends = [], [0]
    for row in rows:
        found += sorted({columns.setdefault(term, len(columns)) for term in row})
        ends.append(len(found))
    return sparse.csr_array(
        (np.ones(len(found), np.float32), found, ends), (len(ends) - 1, max(len(columns), 1))
    )


def _bag(words: Array, spans: list[tuple[Array, Array]], width: int) -> sparse.csr_array:
    rows = np.concatenate([np.arange(len(start)).repeat(stop - start) for start, stop in spans])
    tokens = np.concatenate([ranges(start, stop - start) for start, stop in spans])
    return sparse.csr_array(
        (np.ones(len(rows), np.float32), (rows, words[tokens])), (len(spans[0][0]), width)
    )


def _read(nodes: Nodes, documents: Array, text: list[str]) -> tuple[list[Function], Array]:
    """The functions that have a name and a body; and their first, name, body and stop tokens."""
    bodies, parameters = nodes.bodies, nodes.parameter_lists
    is_name = nodes.corpus.category[nodes.corpus.counted()] == Category.NAME
    names = np.flatnonzero(is_name & ~nodes.spells(np.arange(len(text)), "self cls this"))
    calls = names[nodes.spells(names + 1, "(")]
    functions, spans = [], []
    for node, qualified in nodes.function_names.items():
        name = short_name(qualified)
        is_labelled = '("' in qualified or "('" in qualified  # a closure such as it("adds")
        if name in nodes.language.naming.imposed:
            continue
        if bodies[node] < 0 or is_labelled or not (_NAME.fullmatch(name) and subwords(name)):
            continue
        start, body, stop = nodes.token[[node, bodies[node], nodes.end[node]]].tolist()
        listed = int(nodes.token[parameters[node]]) if parameters[node] >= 0 else body
        own = next(
            (at for at in range(min(listed, body) - 1, start - 1, -1) if text[at] == name.rstrip("=")), body
        )
        arity = nodes.named_children[parameters[node]] if parameters[node] >= 0 else 0
        document = int(nodes.document_of(np.array(node)))
        file = nodes.corpus.entries[document].path.rpartition("/")[2].partition(".")[0]
        functions.append(
            Function(
                document=int(documents[document]),
                line=int(nodes.lines[own if own < body else start]),
                qualified=qualified,
                name=name,
                owner=f"{qualified.partition('(')[0].rpartition(name)[0]} {file}",
                roles=(
                    *_first_and_last(names, body, stop, text),
                    *_first_and_last(calls, body, stop, text),
                    _first_and_last(names, listed, body, text)[1],
                ),
                shape=(
                    f"parameters {min(arity, 5)}",
                    f"size {(stop - body).bit_length()}",
                    f"kind {nodes.label[node]} in {nodes.label[nodes.parent[node]]}",
                    *_what_it_returns(text[max(body, stop - _LAST_TOKENS) : stop]),
                ),
                tokens=stop - body,
            )
        )
        spans.append((start, own, body, stop))
    return functions, np.array(spans, np.int64).reshape(-1, 4)


def _first_and_last(tokens: Array, start: int, stop: int, text: list[str]) -> tuple[str, str]:
    """The texts of the first and the last of these tokens that lie in a span. Empty if none does."""
    first, after = np.searchsorted(tokens, [start, stop]).tolist()
    return (text[tokens[first]], text[tokens[after - 1]]) if first < after else ("", "")


def _what_it_returns(tokens: list[str]) -> list[str]:
    """The token after each `return`. A long word is a name, and says nothing of the function's shape."""
    returned = {
        "" if after.isalpha() and len(after) > 5 else after
        for token, after in pairwise(tokens)
        if token == "return"
    }
    return [f"returns {word[:5]}" for word in sorted(returned) or ["nothing"]]
