"""What a project's code makes likely: n-grams with a cache for each file, and tree contexts."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from astonish.core.arrays import Array, compiled
from astonish.models.counts import COUNT, CountTable, bits_of, combine, ngram_contexts, with_cache
from astonish.syntax.code import Code

ORDER = 4
CACHE_ORDER = 3
NODE_KINDS = 1024  # no grammar has more
_PROJECT = 1  # a key space; a file's is its lineage, and a grammar's the hash of its name


@dataclass(frozen=True)
class Surprise:
    token_bits: Array
    node_bits: Array


class ProjectModel:
    """Each line is a sentence. `file` is any number that stays with a file."""

    def __init__(self, table: CountTable | None = None) -> None:
        self.table = table or CountTable()

    def learn(self, code: Code, file: int, language: str, times: int = 1) -> None:
        """With `times=-1`, forget."""
        if len(code.lines):
            for contexts, symbols in _events(code, file, language):
                self.table.add(contexts, symbols, times)

    def score(self, code: Code, file: int, language: str) -> Surprise:
        """The cache also sees the earlier of these lines. A token never seen pays for its spelling."""
        project, local, tree = _events(code, file, language)
        seen, escape = with_cache(self.table.predict(*project), self.table.predict(*local, adapt=True))
        token_bits = bits_of(seen, escape, code.tokens["spelling"] / 16)
        node_bits = bits_of(*self.table.predict(*tree), np.log2(NODE_KINDS))
        return Surprise(token_bits, node_bits)

    def chances(
        self, code: Code, file: int, language: str, tokens: Array, candidates: Array
    ) -> Iterator[Array]:
        """For each of these tokens, the probability that each candidate would stand in its place.

        It is 0 for one that has never followed the token before: being common is no reason to expect it.
        """
        (project, _), (local, _), _ = _events(code, file, language)
        symbols = candidates["symbol"].astype(np.uint64)
        for token in tokens.tolist():
            wide, near = (contexts[[token]].repeat(len(symbols), 0) for contexts in (project, local))
            has_followed = self.table.evidence(wide[:, 1:2].copy(), symbols)[:, 0, COUNT] > 0
            yield (
                with_cache(self.table.predict(wide, symbols), self.table.predict(near, symbols))[0]
                * has_followed
            )


def _events(code: Code, file: int, language: str) -> list[tuple[Array, Array]]:
    symbols, lengths = code.tokens["symbol"].astype(np.uint64), code.lines["tokens"].astype(np.int64)
    places = code.nodes.view(np.uint16).reshape(-1, 4).astype(np.uint64)
    return [
        (ngram_contexts(symbols, lengths, ORDER, _PROJECT), symbols),
        (ngram_contexts(symbols, lengths, CACHE_ORDER, file), symbols),
        (_tree_contexts(places, zlib.crc32(language.encode())), places[:, 0].copy()),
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
