"""The little of some code that a count model needs to learn it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from astonish.core.arrays import Array, pack, unpack
from astonish.syntax.code import Code

_DTYPES = [np.dtype(name) for name in ("u4", "i4", "u8", "i4")]


class Tally(NamedTuple):
    symbols: Array  # of the tokens
    lengths: Array  # of the lines, in tokens
    nodes: Array  # each a `NODE`, viewed as one number
    repeats: Array  # of each node

    @classmethod
    def of(cls, code: Code) -> "Tally":
        """The tally of some code, without its directives."""
        symbols, lengths, nodes = code.tokens["symbol"], code.lines["tokens"], code.nodes.view(np.uint64)
        if (is_directive := code.tokens["is_directive"]).any():
            line_of = np.arange(len(lengths)).repeat(lengths)[~is_directive]
            symbols = symbols[~is_directive]
            lengths = np.unique(line_of, return_counts=True)[1].astype(np.int32)
        return cls(symbols, lengths, nodes, np.ones(len(nodes), np.int32))

    @classmethod
    def joined(cls, tallies: Sequence["Tally"], tokens: int) -> Iterator["Tally"]:
        """The same code, in pieces of about that many tokens."""
        first = size = 0
        for last, tally in enumerate(tallies, 1):
            size += len(tally.symbols)
            if size and (size >= tokens or last == len(tallies)):
                yield (
                    tally
                    if last == first + 1
                    else cls(*map(np.concatenate, zip(*tallies[first:last], strict=True)))
                )
                first, size = last, 0

    def to_bytes(self) -> bytes:
        """Pack it, with equal nodes stored once."""
        nodes, which = np.unique(self.nodes, return_inverse=True)
        return pack(self.symbols, self.lengths, nodes, np.bincount(which, self.repeats).astype(np.int32))

    @classmethod
    def from_bytes(cls, packed: bytes) -> "Tally":
        return cls(*unpack(packed, _DTYPES))
