"""Values given under a name: keyword arguments, and the entries of a dictionary, an object or a record."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from tree_sitter import Node

from astonish.syntax.outline.files import Outline
from astonish.syntax.outline.lines import MEMBER_MARKS, Line
from astonish.syntax.outline.nodes import ancestors, bare, holds
from astonish.syntax.outline.words import WORD

_REACH = 24  # rows
_GIVES = ("=", ":", "=>")
_OPENS, _CLOSES = ("(", "{", "[", ","), ("", ")", "}", "]", ",")


class Entry(NamedTuple):
    """One whose value is a name, or a path of them such as `self.box.width`."""

    line: Line
    key: str  # without quotes or sigils
    start: int  # of the value's first token
    at: int  # of its last

    @property
    def name(self) -> str:
        """The last name in its value."""
        return bare(self.line.tokens[self.at])

    @property
    def source(self) -> str:
        """What stands before that name: `self.box.`."""
        return "".join(self.line.tokens[self.start : self.at])

    @property
    def columns(self) -> range:
        """Those of its value, with PHP's `$`."""
        line, start = self.line, self.line.columns[self.start]
        return range(
            start - line.text.endswith("$", 0, start), line.columns[self.at] + len(line.tokens[self.at])
        )

    @property
    def value(self) -> str:
        return self.line.text[self.columns.start : self.columns.stop]


def entries_around(file: Outline, rows: Collection[int]) -> list[list[Entry]]:
    """Those of each call or literal that has several on these rows, or near them."""
    return file.remembered((Entry, frozenset(rows)), lambda: _entries_on(file, spans_around(rows, _REACH)))


def spans_around(rows: Collection[int], reach: int) -> list[range]:
    """The rows within reach of any of these, without overlap."""
    spans: list[range] = []
    for row in sorted(rows):
        start = spans.pop().start if spans and row - reach <= spans[-1].stop else row - reach
        spans.append(range(start, row + reach))
    return spans


def _entries_on(file: Outline, spans: list[range]) -> list[list[Entry]]:
    lists: defaultdict[int, list[Entry]] = defaultdict(list)
    for line in (line for span in spans for line in file.lines(span)):
        for key_at, entry in _written_like_entries(line):
            listed = _list_around(file, line, key_at, entry)
            if listed and not (listed.type in file.reader.computed_keys and line.is_name(key_at)):
                lists[listed.id].append(entry)
    return [entries for entries in lists.values() if len(entries) > 1]


def _written_like_entries(line: Line) -> Iterator[tuple[int, Entry]]:
    """Each with the index of its key."""
    tokens = line.tokens
    for mark in [at for at in range(1, len(tokens) - 1) if tokens[at] in _GIVES]:
        is_designated = mark > 1 and tokens[mark - 2] == "."  # as in C's `{.width = w}`
        first, last = mark - 1 - is_designated, mark + 1
        if first and tokens[first - 1] not in _OPENS:
            continue
        while line.after(last) in MEMBER_MARKS and line.after(last + 1):
            last += 2
        key = tokens[mark - 1].strip("'\":")
        if line.is_name(last) and line.after(last) in _CLOSES and WORD.fullmatch(key):
            yield mark - 1, Entry(line, key, mark + 1, last)


def _list_around(file: Outline, line: Line, key_at: int, entry: Entry) -> Node | None:
    key, value = file.node_of(line, key_at), file.node_of(line, entry.at)
    pair = key and value and next((node for node in ancestors(key) if holds(node, value)), None)
    listed = pair.parent if pair else None
    return listed if listed and listed.type in file.reader.entry_lists else None
