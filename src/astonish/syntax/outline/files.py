"""One file, parsed when first asked about and read only where it is asked about."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from tree_sitter import Node, Tree

from astonish.core.arrays import Array
from astonish.core.memory import Memory
from astonish.syntax.code import code_of_tree
from astonish.syntax.document import Document
from astonish.syntax.languages import LANGUAGES, Role, kinds_of, record_of, roles
from astonish.syntax.outline.calls import Call
from astonish.syntax.outline.checks import Check, check_of
from astonish.syntax.outline.definitions import Definition
from astonish.syntax.outline.lines import Line, lines_of
from astonish.syntax.outline.nodes import ancestors, first_row
from astonish.syntax.source import Source

_BLOCK_ROWS = 64  # are read at a time
_DEEPEST_NAME = 5  # below its call or its definition
_WORD_BYTES = frozenset(b"_0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ")


class _Block(NamedTuple):
    lines: list[Line]
    calls: list[Call]
    tests: list[Node]  # branches and assertions
    functions: list[Definition]  # that start here


class Outline:
    """A file's lines, calls, checks and functions. Without a grammar it has only lines."""

    def __init__(self, path: str, source: Source, language: str, document: Document | None = None) -> None:
        """Nothing is parsed yet. A caller that has parsed the file gives its `document`."""
        self.path, self.source, self.language, self._document = path, source, language, document
        self._record = record_of(language)
        self.reader, self.traits = self._record.reader, self._record.traits
        self._blocks: dict[int, _Block] = {}
        self._definitions: dict[int, Definition] = {}
        self.remembered = Memory()

    @property
    def family(self) -> str:
        """The same for languages that call each other's functions."""
        return self._record.family or self.language

    @property
    def rows(self) -> range:
        return range(self.source.rows)

    @cached_property
    def product_rows(self) -> range:
        """The rows above the tests that a file may end with."""
        tests = re.search(self.traits.inline_tests, self.source.text) if self.traits.inline_tests else None
        return range(self.row_of(tests.start())) if tests else self.rows

    @cached_property
    def document(self) -> Document:
        return self._document or Document.of(self.source, self.language)

    def is_markup(self, row: int) -> bool:
        """Whether a row's text starts outside a component's scripts."""
        if not (self._record.mask and self._record.mask.hides_markup):
            return False
        start = self.source.line_starts[row : row + 1]
        return bool(self.document.masked.hides(start, start + 1)[0])

    def text(self, row: int) -> str:
        return self.source.row(row).decode(errors="replace") if 0 <= row < self.source.rows else ""

    def code_of(self, node: Node) -> str:
        """A node's text as the file has it. In C the parser's own copy may lack some macros."""
        return self.source.text[node.start_byte : node.end_byte].decode(errors="replace")

    def row_of(self, offset: int) -> int:
        return int(self.source.line_starts.searchsorted(offset, "right")) - 1

    def offsets_of(self, word: str) -> list[int]:
        """Where a word stands whole, in code or not."""
        text, wanted, found = self.source.text, word.encode(), []
        at = text.find(wanted) if wanted else -1
        while at >= 0:
            end = at + len(wanted)
            if not ((at and text[at - 1] in _WORD_BYTES) or (end < len(text) and text[end] in _WORD_BYTES)):
                found.append(at)
            at = text.find(wanted, end)
        return found

    def rows_of(self, word: str) -> list[int]:
        """The row of each place where a word stands whole."""

        def find() -> list[int]:
            rows: list[int] = (
                self.source.line_starts.searchsorted(self.offsets_of(word), "right") - 1
            ).tolist()
            return rows

        return self.remembered(("rows", word), find)

    def lines(self, rows: range) -> list[Line]:
        """Those that hold code."""
        return [line for block in self._blocks_of(rows) for line in block.lines if line.row in rows]

    def line(self, row: int) -> Line | None:
        return next(iter(self.lines(range(row, row + 1))), None)

    def calls(self, rows: range) -> list[Call]:
        """The calls named on these rows, in the order of their names."""
        return [call for block in self._blocks_of(rows) for call in block.calls if call.row in rows]

    def checks(self, rows: range) -> list[Check]:
        """Those that start on these rows."""
        nodes = [node for block in self._blocks_of(rows) for node in block.tests if first_row(node) in rows]
        nodes += [call.node for call in self.calls(rows)]
        found = filter(None, (check_of(node, self.reader) for node in nodes))
        return sorted(found, key=lambda check: check.node.start_byte)

    def functions(self, rows: range) -> list[Definition]:
        """Those that start on these rows, and the one that the first row is in."""
        found = [f for block in self._blocks_of(rows) for f in block.functions if f.rows.start in rows]
        around = self.function_at(rows.start)
        return [around, *found] if around and around not in found else found

    def function_at(self, row: int) -> Definition | None:
        """The innermost function around the start of a row's code."""
        if row not in self.rows:
            return None
        text = self.source.row(row)
        node = self.node_at(int(self.source.line_starts[row]) + len(text) - len(text.lstrip()))
        return node and self.function_around(node)

    def function_around(self, node: Node) -> Definition | None:
        for outer in ancestors(node):
            if self._roles[outer.kind_id] == Role.FUNCTION.value:
                return self._definition(outer)
        return None

    def node_at(self, offset: int) -> Node | None:
        syntax = self.document.syntax
        return (
            syntax.root_node.descendant_for_byte_range(offset, offset + 1)
            if isinstance(syntax, Tree)
            else None
        )

    def node_of(self, line: Line, index: int) -> Node | None:
        """The leaf of a line's token."""
        column = len(line.text[: line.columns[index]].encode())
        return self.node_at(int(self.source.line_starts[line.row]) + column)

    def call_at(self, offset: int) -> Call | None:
        """The call whose name starts there."""
        for node in self._nodes_over(offset):
            if self._roles[node.kind_id] == Role.CALL.value:
                call = Call.of(node, self.reader)
                return call if call and _starts_near(call.name_node, offset) else None
        return None

    def definition_at(self, offset: int) -> Definition | None:
        """The function, or the declaration of one, whose name starts there."""
        for node in self._nodes_over(offset):
            for candidate in self.reader.may_define(node):
                if (
                    self._roles[candidate.kind_id] == Role.FUNCTION.value
                    or candidate.type in self.reader.signatures
                ):
                    found = self._definition(candidate)
                    return found if found.name_node and _starts_near(found.name_node, offset) else None
        return None

    def constructor_after(self, offset: int) -> int | None:
        """Where the next function is named that a language calls to make an object."""
        found = re.compile(rf"\b(?:{'|'.join(self.reader.constructors)})(?=\s*\()".encode()).search(
            self.source.text, offset
        )
        return found.start() if found else None

    @cached_property
    def _roles(self) -> Array:
        return roles(LANGUAGES[self.language])

    def _nodes_over(self, offset: int) -> Iterator[Node]:
        node = self.node_at(offset)
        for _ in range(_DEEPEST_NAME):
            if node is None or (node := node.parent) is None:
                return
            yield node

    def _definition(self, node: Node) -> Definition:
        if node.id not in self._definitions:
            self._definitions[node.id] = Definition(node, self.reader)
        return self._definitions[node.id]

    def _blocks_of(self, rows: range) -> Iterable[_Block]:
        first, last = max(rows.start, 0), min(rows.stop, self.source.rows) - 1
        numbers = range(first // _BLOCK_ROWS, last // _BLOCK_ROWS + 1) if first <= last else range(0)
        if unread := [number for number in numbers if number not in self._blocks]:
            self._read(range(unread[0], unread[-1] + 1))
        return [self._blocks[number] for number in numbers]

    def _read(self, numbers: range) -> None:
        blocks = {number: _Block([], [], [], []) for number in numbers}
        wanted = np.zeros(self.source.rows, bool)
        wanted[numbers.start * _BLOCK_ROWS : numbers.stop * _BLOCK_ROWS] = True
        if isinstance(self.document.syntax, Tree):
            tree, _ = self.document.flattened(self.source.spans(wanted))
            code, role = code_of_tree(tree, wanted), self._roles[tree.label]
            assert tree.kept is not None
            is_test = np.isin(tree.label, _test_kinds(self.language))
            is_noted = is_test | (role == Role.CALL.value) | (role == Role.FUNCTION.value)
            for index in np.flatnonzero(is_noted & (tree.kept >= 0)).tolist():
                self._note(tree.node(index), bool(is_test[index]), blocks)
        else:
            code = self.document.read(wanted)[0]
        for line in lines_of(code, self.source, self.reader):
            blocks[line.row // _BLOCK_ROWS].lines.append(line)
        for block in blocks.values():
            block.calls.sort(key=lambda call: call.name_node.start_byte)
        self._blocks |= blocks

    def _note(self, node: Node, is_test: bool, blocks: dict[int, _Block]) -> None:
        if self._roles[node.kind_id] == Role.CALL.value:
            if (call := Call.of(node, self.reader)) and (block := blocks.get(call.row // _BLOCK_ROWS)):
                block.calls.append(call)
        elif block := blocks.get(first_row(node) // _BLOCK_ROWS):
            if is_test:
                block.tests.append(node)
            else:
                block.functions.append(self._definition(node))


def _starts_near(name: Node, offset: int) -> bool:
    """Whether a name starts at an offset, or its sigil just before."""
    return name.start_byte <= offset <= name.start_byte + 1


@cache
def _test_kinds(language: str) -> list[int]:
    kinds, reader = enumerate(kinds_of(LANGUAGES[language])), LANGUAGES[language].reader
    return [kind for kind, (name, is_named) in kinds if is_named and name in reader.ifs | reader.assertions]
