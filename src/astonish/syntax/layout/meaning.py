"""Code as comparison sees it: canonical tokens, and the white space that has meaning."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache, lru_cache, partial
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from astonish.core.arrays import Array, compiled
from astonish.syntax.code import Category, Code, digest
from astonish.syntax.languages import Language, kinds_of
from astonish.syntax.layout import lexed
from astonish.syntax.layout.includes import Include
from astonish.syntax.layout.notes import Notes, Passage, Rule, Site, as_written, optional
from astonish.syntax.source import Source
from astonish.syntax.tree import SyntaxTree

LAYOUT = 0
"""The symbol of a token that means nothing."""

# What the white space at a token does: it parts an item from the last, starts a node, or is text.
_PARTS, _STARTS, _SHOWS = 1, 2, 4
_IS_SEQUENCE, _IS_NAMED, _IS_START, _IS_BLOCK, _IS_COMMA = 1, 2, 4, 8, 16
_OPTIONAL = 1  # the number of the rule that is applied without a call; 0 is none
_SPACE, _HASH, _SLASH, _QUOTE, _ZERO, _NINE = b' #/"09'
_IS_SIMPLE = ~np.isin(np.arange(256), list(b'"\\\n{`'))


class Run(NamedTuple):
    """The tokens of a `Passage` that were read."""

    tokens: range
    key: int


class Movable(NamedTuple):
    """The tokens of an `Import` that were read."""

    tokens: range
    paths: frozenset[bytes]
    include: Include | None


class Block(NamedTuple):
    header: int  # the row that opens it
    outer: "Block | None"


Blocks = dict[int, Block | None]  # around each token that indentation places


@dataclass
class Meaning:
    """What each token of one `Code` means to a comparison."""

    symbols: list[int]
    marks: Array | None = None  # where white space has meaning: what it does at each token
    runs: list[Run] = field(default_factory=list)
    imports: Callable[[], list[Movable]] | None = None
    blocks: Callable[[], Blocks] | None = None  # where indentation has meaning; few edits need to ask

    @classmethod
    def plain(cls, code: Code) -> "Meaning":
        """Each token as it is written, but for a comma before a closing bracket on a later line."""
        return cls(_plain_symbols(code).tolist())

    @classmethod
    def of(cls, code: Code, source: Source, language: str) -> "Meaning":
        if not len(code.tokens):
            return cls([])
        if code in _LEXED_MEANINGS:
            return _LEXED_MEANINGS[code]
        if code.tree is None:
            habits = lexed.HABITS.get(language, lexed.Habits())
            meaning = _LEXED_MEANINGS[code] = _of_tokens(code, source, habits)
            keeps_returns = habits.keeps_carriage_returns
        else:
            meaning = _of_tree(code, code.tree)
            keeps_returns = code.tree.language.layout.keeps_carriage_returns
        if source.crlf_rows and keeps_returns:
            _add_carriage_returns(meaning.symbols, code, source)
        return meaning

    def roles(self, code: Code, lines: Array) -> Array:
        """For each of the lines, a number that tells apart the ways in which one text can be read."""
        assert self.marks is not None
        firsts = code.lines["tokens"].cumsum() - code.lines["tokens"]
        roles: Array = np.add.reduceat(self.marks, firsts, dtype=np.int64)[lines]
        if self.blocks:
            roles += code.lines["level"][lines].astype(np.int64) << 32
        for index in (code.lines["words"][lines] == 0).nonzero()[0].tolist():
            if self.symbols[firsts[lines[index]]] == LAYOUT:  # a bracket that only wraps
                roles[index] = -1
        return roles


# A lexed file is read whole, as one edit's new side and then as the next one's old side. Its meaning has
# no runs or imports, so comparing it changes nothing in it.
_LEXED_MEANINGS = WeakKeyDictionary[Code, Meaning]()


def _plain_symbols(code: Code) -> Array:
    return np.where(code.tokens["optional"], LAYOUT, code.terms["exact"])


def _add_carriage_returns(symbols: list[int], code: Code, source: Source) -> None:
    """Respell the last token of each line that ends in CRLF.

    To a shell, the CR of a CRLF is part of the line's last word, unless a comment takes it.
    """
    lasts = code.lines["tokens"].cumsum() - 1
    ends = code.tokens["column"][lasts].astype(int) + code.tokens["width"][lasts]
    for row, token, end in zip(code.lines["row"].tolist(), lasts.tolist(), ends.tolist(), strict=True):
        if row in source.crlf_rows and b"#" not in source.row(row)[end:]:
            symbols[token] = digest(b"%d\r" % symbols[token])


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
def _tables(language: Language) -> tuple[list[Rule], Array, Array]:
    """The rules, their numbers by a node's parent's kind and its own, and flags by kind.

    The last kind stands for errors.
    """
    layout, kinds = language.layout, [*kinds_of(language), ("ERROR", True)]
    names, is_named = np.array([name for name, _ in kinds]), np.array([named for _, named in kinds])
    rules: list[Rule] = [as_written, optional]
    numbers = np.zeros((len(kinds), len(kinds)), np.uint8)
    for path in sorted(layout.rule_of, key=lambda path: "/" in path):
        if (rule := layout.rule_of[path]) not in rules:
            rules.append(rule)
        parent, _, kind = path.rpartition("/")
        parents = names == parent if parent else np.ones(len(kinds), bool)
        numbers[np.ix_(parents, names == kind)] = rules.index(rule)
    flags = np.where(is_named, _IS_NAMED, 0) | np.where(names == ",", _IS_COMMA, 0)
    for flag, listed in (
        (_IS_SEQUENCE, layout.sequences),
        (_IS_START, layout.starts),
        (_IS_BLOCK, layout.indented),
    ):
        flags[is_named & np.isin(names, listed.split())] |= flag
    return rules, numbers, flags.astype(np.uint8)


def _of_tree(code: Code, tree: SyntaxTree) -> Meaning:
    (rules, numbers, table), layout = _tables(tree.language), tree.language.layout
    symbols, starts = code.terms["exact"].copy(), code.terms["start"].copy()
    text = np.frombuffer(tree.source.text, np.uint8)
    flags, due = _scan(tree.label, tree.parent, tree.start, tree.end, text, numbers, table, starts, symbols)
    notes = Notes(tree.source.text, layout.rule_of)
    for index, rule in due.tolist():
        rules[rule](_Flattened(tree, index), notes)
    _apply(notes, code, symbols)
    runs = _runs(notes.passages, starts)
    imports = partial(_imports, notes, starts) if notes.imports else None
    if not (layout.sequences or layout.starts):
        return Meaning(symbols.tolist(), runs=runs, imports=imports)
    marks, firsts = _mark(tree.parent, tree.start, tree.end, flags, starts, symbols, text)
    for offset in notes.spaces:
        token = starts.searchsorted(offset, "right") - 1
        if token >= 0 and offset - starts[token] < code.tokens["width"][token]:
            marks[token] |= _SHOWS
    blocks = partial(_blocks, tree, flags & _IS_BLOCK != 0, firsts) if layout.indented else None
    return Meaning(symbols.tolist(), marks=marks, runs=runs, imports=imports, blocks=blocks)


@compiled
def _token_at(starts: Array, offset: int) -> int:
    """The token that starts there, or -1 if it was not read."""
    token = np.searchsorted(starts, offset)
    return int(token) if token < len(starts) and starts[token] == offset else -1


@compiled
def _is_canonical(text: Array, start: int, end: int) -> bool:
    """Whether it is only digits, or a simple double-quoted string. No general rule respells those."""
    is_string = end - start > 1 and text[start] == _QUOTE and text[end - 1] == _QUOTE
    quote = 1 if is_string else 0
    for offset in range(start + quote, end - quote):
        if not (_IS_SIMPLE[text[offset]] if is_string else _ZERO <= text[offset] <= _NINE):
            return False
    return True


@compiled
def _scan(
    label: Array,
    parent: Array,
    start: Array,
    end: Array,
    text: Array,
    numbers: Array,
    table: Array,
    starts: Array,
    symbols: Array,
) -> tuple[Array, Array]:
    """Drop the optional tokens. Return each node's flags, and the nodes that have a rule, with its number."""
    kind = np.minimum(label, len(table) - 1)
    flags, due, count = table[kind], np.empty((len(label), 2), np.int32), 0
    for node in range(len(label)):
        rule = numbers[kind[max(parent[node], 0)], kind[node]]
        after = min(node + 1, len(label) - 1)
        has_next = parent[after] == parent[node] and flags[after] & _IS_NAMED != 0
        if rule == _OPTIONAL:
            token = _token_at(starts, start[node])
            if token >= 0:
                symbols[token] = LAYOUT
        elif rule and not (flags[node] & _IS_COMMA != 0 and has_next):
            is_general = rule == numbers[-1, kind[node]] and parent[after] != node  # and for a leaf
            if is_general and _is_canonical(text, start[node], end[node]):
                continue
            due[count, 0], due[count, 1] = node, rule
            count += 1
    return flags, due[:count]


@compiled
def _mark(
    parent: Array, start: Array, end: Array, flags: Array, starts: Array, symbols: Array, text: Array
) -> tuple[Array, Array]:
    """Each token's marks, and the first token with meaning of each marked node and of each block's clause."""
    marks, firsts = np.zeros(len(starts), np.uint8), np.full(len(parent), -1, np.int32)
    for node in range(1, len(parent)):
        if flags[node] & _IS_BLOCK:
            firsts[parent[node]] = _token_at(starts, start[parent[node]])
        is_item = flags[parent[node]] & _IS_SEQUENCE != 0 and flags[node] & _IS_NAMED != 0
        if not (is_item or flags[node] & _IS_START != 0):
            continue
        token = _token_at(starts, start[node])
        while token >= 0 and symbols[token] == LAYOUT:
            offset, token = starts[token] + 1, token + 1
            if token == len(starts) or starts[token] >= end[node]:
                token = -1
                break
            while offset < starts[token] and text[offset] <= _SPACE:
                offset += 1
            if offset < starts[token] and text[offset] != _HASH and text[offset] != _SLASH:
                token = -1  # more than a comment lies between, on rows that were not read
        if token >= 0:
            firsts[node] = token
            marks[token] |= (_PARTS if is_item else 0) | (_STARTS if flags[node] & _IS_START else 0)
    return marks, firsts


def _apply(notes: Notes, code: Code, symbols: Array) -> None:
    """Turn what the notes say of byte offsets into symbols."""
    if not (notes.spellings or notes.dropped or notes.kept):
        return
    starts: list[int] = code.terms["start"].tolist()
    leaves: list[int] = code.terms["leaf_start"].tolist()
    for start, spelling in notes.spellings.items():
        token, lines, row, at = bisect_left(leaves, start), spelling.split(b"\n"), 0, start
        while token < len(leaves) and leaves[token] == start:
            piece = spelling
            if len(lines) > 1:
                row += notes.text.count(b"\n", at, starts[token])
                at, end = starts[token], row + 1
                while end < len(lines) and not lines[end].strip():  # a blank row has no token of its own
                    end += 1
                piece = b"\n".join(lines[row:end])
            symbols[token] = digest(piece) if piece else LAYOUT
            token += 1
    for offset in notes.dropped | notes.kept:
        token = bisect_left(starts, offset)
        if token < len(starts) and starts[token] == offset:
            symbols[token] = code.terms["exact"][token] if offset in notes.kept else LAYOUT


def _runs(passages: Iterable[Passage], starts: Array) -> list[Run]:
    return [
        Run(tokens, digest(key))
        for start, end, key in passages
        if (tokens := range(*starts.searchsorted((start, end)).tolist()))
    ]


def _imports(notes: Notes, starts: Array) -> list[Movable]:
    return [
        Movable(tokens, paths, include)
        for start, end, paths, include in filter(None, (read(notes) for read in notes.imports))
        if (tokens := range(*starts.searchsorted((start, end)).tolist()))
    ]


def _blocks(tree: SyntaxTree, is_block: Array, firsts: Array) -> Blocks:
    parents: list[int] = tree.parent.tolist()
    around: Blocks = {-1: None}  # by node
    blocks: Blocks = {}
    nodes = ((firsts >= 0) | is_block).nonzero()[0]
    headers = tree.source.line_starts.searchsorted(tree.start[tree.parent[nodes]], "right") - 1
    for node, header, token in zip(nodes.tolist(), headers.tolist(), firsts[nodes].tolist(), strict=True):
        above = parents[node]
        while above not in around:
            above = parents[above]
        around[node] = Block(header, around[above]) if is_block[node] else around[above]
        if token >= 0:
            blocks[token] = around[node]
    return blocks


def _of_tokens(code: Code, source: Source, habits: lexed.Habits) -> Meaning:
    symbols = _plain_symbols(code)
    if habits.spell:
        _respell_strings(code, source, habits.spell, symbols)
    if not habits.ends_at_lines:
        return Meaning(symbols.tolist())
    offsets, widths = code.terms["start"].tolist(), code.tokens["width"].tolist()
    texts = [source.text[start : start + width] for start, width in zip(offsets, widths, strict=True)]
    firsts = code.lines["tokens"].cumsum() - code.lines["tokens"]
    is_whole = (
        code.terms["leaf_start"][firsts] >= source.line_starts[code.lines["row"]]
    )  # not within a string
    row_of = dict(zip(firsts[is_whole].tolist(), code.lines["row"][is_whole].tolist(), strict=True))
    starts = lexed.statement_starts(texts, list(row_of), habits)
    blocks: Blocks = {}
    if habits.indented:
        starts, blocks = _indent({token: row_of[token] for token in starts}, source)
    marks = np.zeros(len(texts), np.uint8)
    if habits.separators:
        marks[lexed.word_starts(texts, offsets, source.text, habits)] = _PARTS
    if habits.signs:
        marks[lexed.spaced_operators(texts, offsets, source.text, habits)] = _PARTS
    if habits.arrays:
        elements, rows = lexed.array_starts(texts, offsets, source.text, habits)
        marks[elements], marks[rows] = _PARTS, _STARTS
    marks[starts] = _STARTS
    symbols[lexed.idle_line_ends(texts, list(row_of), set(starts), habits)] = LAYOUT
    if habits.has_tuples:
        commas = lexed.tuple_commas(texts)
        symbols[commas] = code.terms["exact"][commas]
    return Meaning(symbols.tolist(), marks, blocks=blocks.copy if habits.indented else None)


def _respell_strings(code: Code, source: Source, spell: Callable[[bytes], bytes], symbols: Array) -> None:
    """Give each string of a lexed file the symbol of its canonical spelling."""
    strings = (code.tokens["category"] == Category.STRING.value).nonzero()[0]
    starts, ends = (code.terms[name][strings].tolist() for name in ("leaf_start", "leaf_end"))
    notes = Notes(source.text, {})
    for token, start, end in zip(strings.tolist(), starts, ends, strict=True):
        if b"\n" not in (text := source.text[start:end]):
            symbols[token] = _symbol_of_string(spell, text)
        elif start not in notes.spellings:
            notes.spellings[start] = spell(text)
    _apply(notes, code, symbols)


@lru_cache(maxsize=20_000)  # a lexed file is read whole for each edit, with nearly the same strings
def _symbol_of_string(spell: Callable[[bytes], bytes], text: bytes) -> int:
    spelling = spell(text)
    return digest(spelling) if spelling else LAYOUT


def _indent(rows: Mapping[int, int], source: Source) -> tuple[list[int], Blocks]:
    """Given the tokens that begin lines: those that begin no deeper a line than the last, and the blocks."""
    stack: list[tuple[int, Block]] = []
    blocks: Blocks = {}
    level = []
    for token, row in rows.items():
        line = source.row(row).expandtabs()
        depth = len(line) - len(line.lstrip())
        if not stack or depth <= stack[-1][0]:
            level.append(token)
        while stack and stack[-1][0] >= depth:
            stack.pop()
        blocks[token] = stack[-1][1] if stack else None
        stack.append((depth, Block(row, blocks[token])))
    return level, blocks
