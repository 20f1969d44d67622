"""Each token of some lines, with its bits and what the model would rather have seen there."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from astonish.core.arrays import Array
from astonish.models.project import FileModel
from astonish.syntax.code import Code
from astonish.syntax.document import Document
from astonish.syntax.source import Source

_BITS_WORTH_ASKING = 3.0  # a token with fewer was expected itself
_MOST_CANDIDATES = 600
_SHOWN, _LEAST_CHANCE = 3, 0.01
_LONGEST = 40  # characters of an expected token


class TokenSurprise(NamedTuple):
    row: int
    start: int  # in characters, from 0
    end: int
    bits: float
    expected: list[tuple[str, float]]  # likeliest first


class Expectations:
    """Finds the tokens that a model would have expected in one file.

    A table of counts cannot list what follows a context, so the file's commonest tokens are tried.
    """

    def __init__(self, document: Document) -> None:
        self._source = document.source
        self.code = code = document.read(np.ones(document.source.rows, bool))[0]
        _, first, counts = np.unique(code.tokens["symbol"], return_index=True, return_counts=True)
        chosen = first[np.argsort(-counts, kind="stable")[:_MOST_CANDIDATES]]
        self._candidates, self._rows = code.tokens[chosen], _rows_of(code)[chosen]

    def of(self, model: FileModel, code: Code, wanted: Array | None = None) -> Iterator[TokenSurprise]:
        """The surprise of each token of `code`, or of the wanted ones. The model must not know the code."""
        bits, rows = model.score(code).token_bits, _rows_of(code)
        wanted = np.arange(len(bits)) if wanted is None else wanted
        asked = wanted[bits[wanted] >= _BITS_WORTH_ASKING]
        chances = dict(zip(asked.tolist(), model.chances(code, asked, self._candidates), strict=True))
        for index in wanted.tolist():
            before, text = _text(self._source, rows[index], code.tokens[index])
            expected = self._likeliest(chances[index], code.tokens[index]) if index in chances else []
            yield TokenSurprise(
                row=int(rows[index]),
                start=len(before),
                end=len(before) + len(text),
                bits=round(float(bits[index]), 1),
                expected=expected,
            )

    def _likeliest(self, chances: Array, token: Array) -> list[tuple[str, float]]:
        chances = np.where(self._candidates["symbol"] == token["symbol"], 0, chances)
        return [
            (
                _text(self._source, self._rows[n], self._candidates[n])[1][:_LONGEST],
                round(float(chances[n]), 2),
            )
            for n in np.argsort(-chances, kind="stable")[:_SHOWN].tolist()
            if chances[n] >= _LEAST_CHANCE
        ]


def _rows_of(code: Code) -> Array:
    rows: Array = code.lines["row"].repeat(code.lines["tokens"])
    return rows


def _text(source: Source, row: int, token: Array) -> tuple[str, str]:
    """What stands before a token on its line, and the token."""
    line, column = source.row(row), int(token["column"])
    before, text = line[:column], line[column : column + int(token["width"])]
    return before.decode(errors="ignore"), text.decode(errors="ignore")
