"""The most surprising lines and functions of scored code."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from astonish.core.arrays import Array, compiled
from astonish.core.norms import norms_by_kind, z_by_kind
from astonish.core.text import finite
from astonish.corpus.arrays import TEXT, Corpus
from astonish.corpus.trees import common_ancestors, node_of_token
from astonish.models.protocol import Bits
from astonish.syntax.languages import LANGUAGES, grammar

_TOKEN_BITS_CAP = 20.0  # for z: a long new string is one surprise
_PRIOR_LINES = 20  # a rare kind of line borrows from the rest


@dataclass(frozen=True)
class ScoredLine:
    path: str
    line: int
    bits: float | None  # None when a token had probability 0
    z: float
    kind: str
    code: str  # without comments
    tokens: list[tuple[str, float | None]]


@dataclass(frozen=True)
class ScoredFunction:
    path: str
    name: str
    start_line: int
    end_line: int
    bits: float | None
    tokens: int
    z: float  # the mean of its lines'


class Lines:
    """The lines of a scored corpus.

    A line's kind is that of the lowest node that spans it, as in Ray et al.
    """

    def __init__(self, corpus: Corpus, bits: Bits) -> None:
        self._corpus, self._bits = corpus, bits.total
        self._first, self._total, capped = _by_line(
            corpus.line, corpus.starts, self._bits, corpus.language != TEXT
        )
        self._stop = np.append(self._first[1:], len(corpus.tokens))
        self._kind = np.zeros(len(self._first), np.intp)
        self._is_bare = np.zeros(len(self._first), bool)
        if corpus.language != TEXT:
            self._stop[np.searchsorted(self._stop, corpus.starts[1:])] -= 1  # END is no part of a line
            nodes = node_of_token(corpus)
            self._kind = corpus.label[common_ancestors(corpus.up, nodes[self._first], nodes[self._stop - 1])]
            self._is_bare = ~np.logical_or.reduceat(corpus.counted(content_only=True), self._first)
        mean = capped / (self._stop - self._first)
        usual = np.array([mean.sum(), np.einsum("i,i", mean, mean)]) / len(mean)
        self._z = z_by_kind(mean, self._kind, norms_by_kind(mean, self._kind, 0, usual, _PRIOR_LINES))
        # A lone bracket or keyword may be a surprise, but its line has nothing to look at.
        self._z[self._is_bare] = np.minimum(self._z[self._is_bare], 0)

    @property
    def bits(self) -> float:
        """The bits of all the lines."""
        return float(self._total.sum())

    def __len__(self) -> int:
        return len(self._first)

    def lines(self, sort: str, top: int) -> Iterator[ScoredLine]:
        """The `top` lines, which all have a name or a literal; or with 0, all lines."""
        corpus, keys = self._corpus, self._z if sort == "z" else self._total
        listed = np.flatnonzero(~self._is_bare) if top else np.arange(len(keys))
        kinds = grammar(LANGUAGES[corpus.language]) if corpus.language in LANGUAGES else None
        for index in listed[_highest(keys[listed], top)].tolist():
            span = slice(self._first[index], self._stop[index])
            words = [
                corpus.vocabulary[token].decode(errors="replace") for token in corpus.tokens[span].tolist()
            ]
            yield ScoredLine(
                path=corpus.entries[np.searchsorted(corpus.starts, span.start, "right") - 1].path,
                line=int(corpus.line[span.start]),
                bits=finite(self._total[index]),
                z=round(float(self._z[index]), 3),
                code=_spaced(words, corpus.gap[span], corpus.language == TEXT),
                kind=(kinds and kinds.node_kind_for_id(int(self._kind[index]))) or "line",
                tokens=[
                    (word, finite(bits, 3))
                    for word, bits in zip(words, self._bits[span].tolist(), strict=True)
                ],
            )

    def functions(self, sort: str, top: int) -> Iterator[ScoredFunction]:
        """The `top` functions; or with 0, all."""
        entries = self._corpus.entries
        if not (found := [(index, *one) for index, entry in enumerate(entries) for one in entry.functions]):
            return
        document, first, last = np.array([(index, first, last) for index, _, first, last, _ in found]).T
        owners = np.searchsorted(self._corpus.starts, self._first, "right") - 1
        places = owners << 32 | self._corpus.line[self._first]
        start = np.searchsorted(places, document << 32 | first)
        stop = np.searchsorted(places, document << 32 | last, "right")

        def sums(values: Array) -> Array:
            running = np.append(0, values.cumsum())
            total: Array = running[stop] - running[start]
            return total

        is_finite = np.isfinite(self._total)
        bits = np.where(sums(~is_finite), np.inf, sums(np.where(is_finite, self._total, 0)))
        z, tokens = (sums(self._z) / np.maximum(stop - start, 1)).round(3), sums(self._stop - self._first)
        listed = np.flatnonzero(stop > start)
        for place in listed[_highest((z if sort == "z" else bits)[listed], top)].tolist():
            index, name, start_line, end_line, _ = found[place]
            yield ScoredFunction(
                path=entries[index].path,
                name=name,
                start_line=start_line,
                end_line=end_line,
                bits=finite(bits[place]),
                tokens=int(tokens[place]),
                z=float(z[place]),
            )


def _spaced(words: list[str], gaps: Array, is_text: bool) -> str:
    """A line's tokens, with one space wherever there was any."""
    if is_text:
        return " ".join(words[:-1])  # the last is the end of the sentence
    return "".join(
        f" {word}" if gap else word for word, gap in zip(words, gaps.tolist(), strict=True)
    ).lstrip()


def _highest(keys: Array, top: int) -> Array:
    """The places of the `top` highest keys, or with 0 of all, highest first."""
    chosen = np.arange(len(keys))
    if 0 < top < len(keys):
        chosen = np.flatnonzero(keys >= np.partition(keys, -top)[-top])
    highest: Array = chosen[np.argsort(-keys[chosen], kind="stable")][: top or None]
    return highest


@compiled
def _by_line(line: Array, starts: Array, bits: Array, are_ends_free: bool) -> tuple[Array, Array, Array]:
    """For each line: its first token, its bits, and those with no token above the cap."""
    most = len(line)  # pages that are never written cost nothing
    firsts, totals, capped, count = np.empty(most, np.int64), np.empty(most), np.empty(most), 0
    for document in range(len(starts) - 1):
        token, end = np.uint64(starts[document]), np.uint64(starts[document + 1] - are_ends_free)
        while token < end:
            firsts[count], number, total, capped_total = token, line[token], 0.0, 0.0
            while token < end and line[token] == number:
                total += bits[token]
                capped_total += min(bits[token], _TOKEN_BITS_CAP)
                token += np.uint64(1)
            totals[count], capped[count] = total, capped_total
            count += 1
    return firsts[:count], totals[:count], capped[:count]
