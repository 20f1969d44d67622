"""A function's tokens, with its local variables told apart from every other name."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import cache
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
import tree_sitter

from astonish.syntax.document import Document
from astonish.syntax.functions import Function
from astonish.syntax.languages import LANGUAGES, kinds_of
from astonish.syntax.languages.records.locals import Locals
from astonish.syntax.source import Source


class Word(NamedTuple):
    text: bytes
    row: int
    is_variable: bool  # a bare name, which may be a local, a global or a function


class Words(NamedTuple):
    words: list[Word]
    declared: set[bytes]  # the parameters and local variables
    keywords: dict[bytes, int]  # the parameters that callers may pass by name, with their rows


def words_of(document: Document, function: Function) -> Words:
    """The leaves on a function's lines, without comments. Names inside strings that interpolate count."""
    found = Words([], set(), {})
    if not isinstance(document.syntax, tree_sitter.Tree):
        return found
    locals_, outer = LANGUAGES[document.language].locals, set[bytes]()
    starts, ends = [], []
    row_starts = document.source.line_starts[function.start_line : function.end_line].tolist()
    span = _span_of(function, document.source)
    for node, parent, field, is_declared in _leaves(document.syntax, span, locals_):
        start, end = node.byte_range
        starts.append(start)
        ends.append(end)
        text, row = document.source.text[start:end], bisect_right(row_starts, start) + function.start_line - 1
        is_variable = locals_.is_variable(node, parent, field)
        found.words.append(Word(text, row, is_variable))
        if is_variable and is_declared:
            found.declared.add(text)
            if locals_.is_passed_by_name(node, parent):
                found.keywords[text] = row
        if parent in locals_.globals:
            outer.add(text)
    if not len(document.masked.spans):
        return found._replace(declared=found.declared - outer)
    is_real = ~document.masked.hides(np.array(starts), np.array(ends))
    placed = [*compress(zip(starts, found.words, strict=True), is_real), *_hidden_words(document, span)]
    return found._replace(words=[word for _, word in sorted(placed)], declared=found.declared - outer)


def _span_of(function: Function, source: Source) -> tuple[int, int]:
    """The offsets at which a function's lines start and end."""
    starts = source.line_starts
    return starts.item(function.start_line - 1), starts.item(min(function.end_line, source.rows))


def _hidden_words(document: Document, span: tuple[int, int]) -> Iterator[tuple[int, Word]]:
    """The words in macros and in arms of conditionals that the grammar was not shown, with their offsets."""
    source, language = document.source, LANGUAGES[document.language]
    for label, start, end in document.masked.hidden_tokens(source.text, language, [span]):
        is_member = source.text.endswith((b".", b"->", b"::"), 0, start)
        is_variable = kinds_of(language)[label][0] == "identifier" and not is_member
        row = int(source.line_starts.searchsorted(start, "right")) - 1
        yield start, Word(source.text[start:end], row, is_variable)


def _leaves(
    tree: tree_sitter.Tree, span: tuple[int, int], locals_: Locals
) -> Iterator[tuple[tree_sitter.Node, str, str | None, bool]]:
    """Each leaf, its parent's kind, its field there, and whether it stands where a variable is declared."""
    cursor: Any = tree.walk()  # it is always on a node
    declares = _remembering(locals_)
    around = [("", False)]  # the kind of each ancestor, and whether it is declared
    while True:
        node, field = cursor.node, cursor.field_name
        parent, is_parent_declared = around[-1]
        start, end = node.byte_range
        if start >= span[1]:
            return
        if end >= span[0] and "comment" not in (kind := node.type):
            is_declared = declares(parent, field, is_parent_declared)
            if cursor.goto_first_child():
                around.append((kind, is_declared))
                continue
            yield node, parent, field, is_declared
        while not cursor.goto_next_sibling():
            if not cursor.goto_parent():
                return
            around.pop()


@cache
def _remembering(locals_: Locals) -> Callable[[str, str | None, bool], bool]:
    return cache(locals_.declares)
