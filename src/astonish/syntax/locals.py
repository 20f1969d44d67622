"""A function's tokens, with its local variables told apart from every other name."""

from collections.abc import Iterator
from itertools import compress
from typing import NamedTuple

import numpy as np
import tree_sitter

from astonish.syntax.document import Document
from astonish.syntax.functions import Function
from astonish.syntax.languages import LANGUAGES, kinds_of
from astonish.syntax.languages.records.locals import Locals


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
    for node, parent, field, is_declared in _leaves(document.syntax.root_node, function, locals_):
        starts.append(node.start_byte)
        ends.append(node.end_byte)
        text = document.source.text[node.start_byte : node.end_byte]
        is_variable = locals_.is_variable(node, parent, field)
        found.words.append(Word(text, node.start_point[0], is_variable))
        if is_variable and is_declared:
            found.declared.add(text)
            if locals_.is_passed_by_name(node, parent):
                found.keywords[text] = node.start_point[0]
        if parent in locals_.globals:
            outer.add(text)
    is_real = ~document.masked.hides(np.array(starts), np.array(ends))
    placed = [*compress(zip(starts, found.words, strict=True), is_real), *_hidden_words(document, function)]
    return found._replace(words=[word for _, word in sorted(placed)], declared=found.declared - outer)


def _hidden_words(document: Document, function: Function) -> Iterator[tuple[int, Word]]:
    """The words in macros and in arms of conditionals that the grammar was not shown, with their offsets."""
    source, language = document.source, LANGUAGES[document.language]
    span = source.line_starts[[function.start_line - 1, min(function.end_line, source.rows)]]
    for label, start, end in document.masked.hidden_tokens(source.text, language, [tuple(span)]):
        is_member = source.text.endswith((b".", b"->", b"::"), 0, start)
        is_variable = kinds_of(language)[label][0] == "identifier" and not is_member
        row = int(source.line_starts.searchsorted(start, "right")) - 1
        yield start, Word(source.text[start:end], row, is_variable)


def _leaves(
    root: tree_sitter.Node, function: Function, locals_: Locals
) -> Iterator[tuple[tree_sitter.Node, str, str | None, bool]]:
    """Each leaf, its parent's kind, its field there, and whether it stands where a variable is declared."""
    pending: list[tuple[tree_sitter.Node, str, str | None, bool]] = [(root, "", None, False)]
    while pending:
        node, _, _, is_declared = entry = pending.pop()
        if not node.child_count:
            yield entry
            continue
        kind = node.type
        for number, child in reversed(list(enumerate(node.children))):
            is_inside = (
                child.end_point[0] >= function.start_line - 1 and child.start_point[0] < function.end_line
            )
            if is_inside and "comment" not in child.type:
                field = node.field_name_for_child(number)
                pending.append((child, kind, field, locals_.declares(kind, field, is_declared)))
