"""Whole files, for library users: tree, tokens and functions."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from astonish.core.errors import AstonishError
from astonish.syntax.antlr import AntlrParser
from astonish.syntax.code import Category, classify
from astonish.syntax.detection import language_in
from astonish.syntax.document import Document
from astonish.syntax.functions import Function, distinct, locate
from astonish.syntax.languages import LANGUAGES, roles
from astonish.syntax.source import Source
from astonish.syntax.tree import SyntaxTree


class Token(NamedTuple):
    text: str
    line: int
    category: Category

    @property
    def is_content(self) -> bool:
        """Whether it is no keyword, operator or separator."""
        return self.category >= Category.NAME


@dataclass(frozen=True)
class Parsed:
    tree: SyntaxTree
    functions: list[Function]
    has_error: bool

    def tokens(self) -> list[Token]:
        tree, text = self.tree, self.tree.source.text
        starts, ends = tree.start[tree.is_leaf], tree.end[tree.is_leaf]
        lines = np.searchsorted(tree.source.line_starts, starts, "right")
        role = roles(tree.language)[tree.label[tree.is_leaf]]
        data = np.frombuffer(text, np.uint8)
        return [
            Token(text[start:end].decode(), line, Category(classify(data, start, end, leaf_role)))
            for start, end, line, leaf_role in np.column_stack([starts, ends, lines, role]).tolist()
            if not text[start:end].isspace()
        ]


def parse(content: bytes | str, language: str | AntlrParser) -> Parsed:
    """Parse a file's content.

    >>> parsed = parse("class A:\\n    def f(self): return 'x'  # why", "python")
    >>> parsed.functions
    [Function(name='A.f', start_line=2, end_line=2)]
    >>> [token.text for token in parsed.tokens() if token.is_content]
    ['A', 'f', 'self', "'x'"]
    """
    source = Source.of(content.encode() if isinstance(content, str) else content)
    if isinstance(language, AntlrParser):
        tree, functions = language.parse(source)
        return Parsed(tree, [function for function, _ in functions], False)
    language = language_in(source.text, language) or language
    if language not in LANGUAGES:
        raise AstonishError(f"no grammar for {language!r}; choose one of {', '.join(LANGUAGES)}")
    document = Document.of(source, language)
    tree, named = document.flattened([(0, len(source.text))], fields=True)
    return Parsed(tree, distinct(locate(tree, named)), document.has_error)
