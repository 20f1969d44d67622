"""Code as comparison sees it: canonical tokens, and the white space that has meaning."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntFlag
from functools import cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from astonish.core.arrays import Array
from astonish.syntax.code import Category, Code, digest
from astonish.syntax.languages import Language, kinds_of
from astonish.syntax.layout.lexed import HABITS, Habits, statement_starts
from astonish.syntax.layout.notes import Notes, Rule, Site
from astonish.syntax.source import Source
from astonish.syntax.tree import SyntaxTree

LAYOUT = 0
"""The symbol of a token that means nothing."""


class Mark(IntFlag):
    """What the white space at a token does."""

    PARTS = 1  # it parts a statement or a word from the one before
    STARTS = 2
    SHOWS = 4  # it is text


_PARTS, _STARTS, _SHOWS = map(int, Mark)
_HAS_RULE, _IS_SEQUENCE, _IS_NAMED, _IS_START, _IS_BLOCK = 1, 2, 4, 8, 16


class Run(NamedTuple):
    """The tokens of a `Passage` that were read."""

    tokens: range
    key: int
    is_movable: bool


class Block(NamedTuple):
    header: int  # the row that opens it
    outer: "Block | None"


@dataclass
class Meaning:
    """It runs over the tokens of one `Code`."""

    symbols: list[int]
    marks: dict[int, int] = field(default_factory=dict)
    runs: list[Run] = field(default_factory=list)
    blocks: dict[int, Block | None] = field(default_factory=dict)  # of the tokens that indentation places

    @classmethod
    def plain(cls, code: Code) -> "Meaning":
        """Each token as it is written, but for a comma before a closing bracket on a later line."""
        return cls(np.where(code.tokens["optional"], LAYOUT, code.terms["exact"]).tolist())

    @classmethod
    def of(cls, code: Code, source: Source, language: str) -> "Meaning":
        if not len(code.tokens):
            return cls([])
        if code.tree is None:
            return _of_tokens(code, source, HABITS.get(language, Habits()))
        return _of_tree(code, code.tree)

    def roles(self, code: Code) -> list[int]:
        """For each line, a number that tells apart the ways in which one text can be read."""
        starts: list[int] = [0, *accumulate(code.lines["tokens"].tolist())]
        roles = [
            -1 if not words and self.symbols[start] == LAYOUT else 0  # a bracket that only wraps
            for start, words in zip(starts, code.lines["words"].tolist(), strict=False)
        ]
        for token, mark in self.marks.items():
            roles[bisect_right(starts, token) - 1] += 2 * mark
        return roles


class _Flattened(Site):
    """A site that looks its parent up when asked."""

    __slots__ = ("_index", "_tree")

    def __init__(self, tree: SyntaxTree, index: int) -> None:
        self.node, self._tree, self._index, self._up = tree.node(index), tree, index, None

    @property
    def up(self) -> Site:
        if self._up is None and self._index:
            self._up = _Flattened(self._tree, self._tree.parent.item(self._index))
        return self._up or self


@cache
def _tables(language: Language) -> tuple[Mapping[str, Rule], Array]:
    """The rules by the name of a kind, and flags by its number."""
    layout, flags = language.layout, np.zeros(1 << 16, np.uint8)
    rules = layout.rules_by_kind()
    lists = {_IS_SEQUENCE: layout.sequences, _IS_START: layout.starts, _IS_BLOCK: layout.indented}
    for kind, (name, is_named) in enumerate(kinds_of(language)):
        flags[kind] = _HAS_RULE * (name in rules) + _IS_NAMED * is_named
        flags[kind] += sum(flag for flag, names in lists.items() if is_named and name in names.split())
    return rules, flags


def _of_tree(code: Code, tree: SyntaxTree) -> Meaning:
    (rules, table), layout = _tables(tree.language), tree.language.layout
    flags, notes = table[tree.label], Notes(tree.source.text, rules)
    for index in (flags & _HAS_RULE).nonzero()[0].tolist():
        site = _Flattened(tree, index)
        rules[site.node.type](site, notes)
    tokens = _Tokens(code, tree.source, Meaning(code.terms["exact"].tolist()))
    tokens.apply(notes)
    if layout.starts:
        tokens.mark(tree, (flags & _IS_START).nonzero()[0], _STARTS)
    if layout.sequences:
        is_item = (flags[tree.parent] & _IS_SEQUENCE != 0) & (flags & _IS_NAMED != 0)
        tokens.mark(tree, is_item.nonzero()[0], _PARTS)
        if layout.indented:
            _place_in_blocks(tokens, tree, flags & _IS_BLOCK != 0, is_item)
    return tokens.meaning


class _Tokens:
    """Turns what is known of byte offsets into facts about tokens."""

    def __init__(self, code: Code, source: Source, meaning: Meaning) -> None:
        self.meaning, self._code, self._text = meaning, code, source.text
        self.starts: list[int] = code.terms["start"].tolist()

    def at(self, offset: int) -> int | None:
        """The token that starts there, if it was read."""
        token = bisect_left(self.starts, offset)
        return token if token < len(self.starts) and self.starts[token] == offset else None

    def first_in(self, start: int, end: int) -> int | None:
        """A node's first token that has meaning, if that was read."""
        token, symbols = self.at(start), self.meaning.symbols
        while token is not None and symbols[token] == LAYOUT:
            # Rows may be unread between two tokens, but then they hold more than white space.
            token, start = token + 1, self.starts[token] + 1
            if token == len(symbols) or self.starts[token] >= end:
                return None
            if self._text[start : self.starts[token]].strip()[:1] not in b"#/":
                return None
        return token

    def apply(self, notes: Notes) -> None:
        meaning = self.meaning
        if notes.spellings:
            self._respell(notes.spellings)
        for offset in notes.dropped:
            if (token := self.at(offset)) is not None:
                meaning.symbols[token] = LAYOUT
        for offset in notes.spaces:
            token = bisect_right(self.starts, offset) - 1
            if token >= 0 and offset - self.starts[token] < self._code.tokens["width"][token]:
                meaning.marks[token] = _SHOWS
        for start, end, key, is_movable in notes.passages:
            if tokens := range(bisect_left(self.starts, start), bisect_left(self.starts, end)):
                meaning.runs.append(Run(tokens, digest(key), is_movable))

    def _respell(self, spellings: Mapping[int, bytes]) -> None:
        leaves: list[int] = self._code.terms["leaf_start"].tolist()
        for start, spelling in spellings.items():
            tokens = range(bisect_left(leaves, start), bisect_right(leaves, start))
            lines, row, at = spelling.split(b"\n"), 0, start
            for token in tokens:
                row += self._text.count(b"\n", at, self.starts[token])
                at, end = self.starts[token], row + 1
                while end < len(lines) and not lines[end].strip():  # a blank row has no token of its own
                    end += 1
                piece = b"\n".join(lines[row:end])
                self.meaning.symbols[token] = digest(piece) if piece else LAYOUT

    def mark(self, tree: SyntaxTree, nodes: Array, mark: int) -> None:
        marks = self.meaning.marks
        for token in map(self.first_in, tree.start[nodes].tolist(), tree.end[nodes].tolist()):
            if token is not None:
                marks[token] = marks.get(token, 0) | mark


def _place_in_blocks(tokens: _Tokens, tree: SyntaxTree, is_block: Array, is_statement: Array) -> None:
    """Note the block around each statement, and around each clause such as `else`."""
    is_placed = is_statement.copy()
    is_placed[tree.parent[is_block]] = True
    parents: list[int] = tree.parent.tolist()
    around: dict[int, Block | None] = {-1: None}
    nodes = (is_placed | is_block).nonzero()[0]
    headers = tree.source.line_starts.searchsorted(tree.start[tree.parent[nodes]], "right") - 1
    for node, header in zip(nodes.tolist(), headers.tolist(), strict=True):
        above = parents[node]
        while above not in around:
            above = parents[above]
        around[node] = Block(header, around[above]) if is_block[node] else around[above]
        token = tokens.first_in(tree.start.item(node), tree.end.item(node)) if is_placed[node] else None
        if token is not None:
            tokens.meaning.blocks[token] = around[node]


def _of_tokens(code: Code, source: Source, habits: Habits) -> Meaning:
    tokens, notes = _Tokens(code, source, Meaning.plain(code)), Notes(source.text, {})
    if habits.spell:
        strings = code.terms[code.tokens["category"] == Category.STRING.value]
        for start, end in set(strings[["leaf_start", "leaf_end"]].tolist()):
            notes.spellings[start] = habits.spell(source.text[start:end])
        tokens.apply(notes)
    if not habits.ends_at_lines:
        return tokens.meaning
    meaning, widths = tokens.meaning, code.tokens["width"].tolist()
    texts = [source.text[start : start + width] for start, width in zip(tokens.starts, widths, strict=True)]
    firsts = code.lines["tokens"].cumsum() - code.lines["tokens"]
    is_whole = code.terms["leaf_start"][firsts] >= source.line_starts[code.lines["row"]]
    row_of = dict(zip(firsts[is_whole].tolist(), code.lines["row"][is_whole].tolist(), strict=True))
    starts = statement_starts(texts, list(row_of), habits)
    if habits.indented:
        starts = _indent(meaning, {token: row_of[token] for token in starts}, source)
    meaning.marks = dict.fromkeys(starts, _STARTS)
    for token, text in enumerate(texts):
        if text == b"\\" or (text == b";" and token + 1 in meaning.marks):
            meaning.symbols[token] = LAYOUT if token + 1 in row_of else meaning.symbols[token]
        elif habits.separators and token and token not in meaning.marks:
            is_spaced = source.text[tokens.starts[token] - 1] <= ord(" ")
            if (
                is_spaced
                and text[0] not in habits.separators
                and texts[token - 1][-1] not in habits.separators
            ):
                meaning.marks[token] = _PARTS
    return meaning


def _indent(meaning: Meaning, rows: Mapping[int, int], source: Source) -> list[int]:
    """Place lines in blocks by their indentation, and return the tokens that start no deeper line."""
    stack: list[tuple[int, Block]] = []
    level = []
    for token, row in rows.items():
        line = source.row(row).expandtabs()
        depth = len(line) - len(line.lstrip())
        if not stack or depth <= stack[-1][0]:
            level.append(token)
        while stack and stack[-1][0] >= depth:
            stack.pop()
        meaning.blocks[token] = stack[-1][1] if stack else None
        stack.append((depth, Block(row, meaning.blocks[token])))
    return level
