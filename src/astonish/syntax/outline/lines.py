"""A line of code, with the text of its tokens."""

import re
from collections.abc import Iterable, Mapping
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from astonish.syntax.code import Category, Code
from astonish.syntax.languages.records.reader import Reader
from astonish.syntax.outline.words import WORD
from astonish.syntax.source import Source

MEMBER_MARKS = frozenset({".", "->", "::", "?.", "?->", "&."})
_NAME, _STRING, _KEYWORD = int(Category.NAME), int(Category.STRING), int(Category.KEYWORD)
_UNSAID = (ord(";"), ord("$"))
_DIRECTIVE = re.compile(r"\s*#\s*(?:if|el|endif|\[cfg)")
_LONGEST_LINE = 2000  # bytes; nobody reads a longer one as code

Tokens = tuple[str, ...]
Shape = tuple[str | int, ...]


class Line(NamedTuple):
    """A row that holds code. Its tokens leave out what formatters add and remove, and PHP's `$`."""

    row: int
    text: str
    tokens: Tokens
    columns: tuple[int, ...]  # in characters, from 0
    categories: bytes  # a `Category` for each token
    is_import: bool
    reader: Reader  # of its language

    @property
    def shape(self) -> Shape:
        """Its tokens, with each name and literal reduced to its category."""
        pairs = zip(self.tokens, self.categories, strict=True)
        return tuple([token if category < _NAME else category for token, category in pairs])

    @property
    def names(self) -> list[str]:
        return [token for token, kind in zip(self.tokens, self.categories, strict=True) if kind == _NAME]

    @property
    def mentions(self) -> set[str]:
        """Its names, and those that its strings may interpolate."""
        found = set(self.names)
        for token, category in zip(self.tokens, self.categories, strict=True):
            if category == _STRING and any(mark in token for mark in self.reader.interpolation_marks):
                found.update(WORD.findall(token))
        return found

    @property
    def defined(self) -> set[str]:
        """The variables that it assigns, and the function that it starts."""
        assigns = next((at for at, token in enumerate(self.tokens) if token in ("=", ":=", "(")), 0)
        is_function = not self.reader.defining_words.isdisjoint(self.tokens[:assigns])
        if self.tokens[assigns] == "(" and not is_function:
            return set()
        return {
            self.tokens[at]
            for at in range(assigns)
            if self.is_name(at) and not self.is_member(at) and self.after(at) in ("=", ":=", "(", ",", ":")
        }

    @property
    def weight(self) -> int:
        """How much it says: the number of its words and literals."""
        return sum(category >= _KEYWORD for category in self.categories)

    @property
    def is_directive(self) -> bool:
        """Whether it decides what is compiled, as `#ifdef` and `#[cfg(...)]` do."""
        return bool(_DIRECTIVE.match(self.text))

    @property
    def has_literal(self) -> bool:
        return max(self.categories) > _NAME

    @property
    def indent(self) -> str:
        return self.text[: len(self.text) - len(self.text.lstrip())]

    def is_name(self, index: int) -> bool:
        return self.categories[index] == _NAME

    def is_member(self, index: int) -> bool:
        return index > 0 and self.tokens[index - 1] in MEMBER_MARKS

    def after(self, index: int) -> str:
        """The next token, if there is one."""
        return self.tokens[index + 1] if index + 1 < len(self.tokens) else ""

    def with_tokens(self, replacements: Mapping[int, str]) -> str:
        """Its text, with the tokens at some indexes replaced."""
        text = self.text
        for index in sorted(replacements, reverse=True):
            start = self.columns[index]
            text = text[:start] + replacements[index] + text[start + len(self.tokens[index]) :]
        return text


def tokens_of(lines: Iterable[Line]) -> Tokens:
    return tuple([token for line in lines for token in line.tokens])


def lines_of(code: Code, source: Source, reader: Reader) -> list[Line]:
    """Spell out the lines of some code that was read from this source."""
    tokens, rows = code.tokens, code.lines["row"]
    line_of = np.arange(len(rows)).repeat(code.lines["tokens"])
    starts = source.line_starts[rows][line_of] + tokens["column"]
    first_bytes = np.frombuffer(source.text, np.uint8)[starts]
    is_unsaid = (tokens["width"] == 1) & ((first_bytes == _UNSAID[0]) | (first_bytes == _UNSAID[1]))
    is_said = ~(tokens["optional"] | is_unsaid)
    tokens = tokens[is_said]
    columns, ends = tokens["column"].tolist(), (tokens["column"].astype(int) + tokens["width"]).tolist()
    categories = tokens["category"].tobytes()
    bounds = np.searchsorted(line_of[is_said], np.arange(len(rows) + 1)).tolist()
    found, reserved = [], reader.reserved_words
    imports = code.lines["is_import"].tolist()
    for row, is_import, first, last in zip(rows.tolist(), imports, bounds, bounds[1:], strict=False):
        raw = source.row(row)
        if first == last or len(raw) > _LONGEST_LINE:
            continue
        text, own_starts, own_ends = raw.decode(errors="replace"), columns[first:last], ends[first:last]
        if len(text) != len(raw):
            characters = [0, *accumulate(byte & 0xC0 != 0x80 for byte in raw)]
            own_starts, own_ends = [characters[at] for at in own_starts], [characters[at] for at in own_ends]
        spelled = tuple([text[start:end] for start, end in zip(own_starts, own_ends, strict=True)])
        own = categories[first:last]
        if reserved and not reserved.isdisjoint(spelled):
            own = bytes(
                _KEYWORD if token in reserved else kind for token, kind in zip(spelled, own, strict=True)
            )
        found.append(
            Line(
                row,
                text,
                spelled,
                columns=tuple(own_starts),
                categories=own,
                is_import=is_import,
                reader=reader,
            )
        )
    return found
