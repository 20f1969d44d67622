"""Tokens from Pygments, for languages without a grammar."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

import numpy as np

from astonish.core.arrays import Array
from astonish.syntax.languages import BY_LEXER, Role
from astonish.syntax.source import Source

_END_OF_BLOCK = re.compile(rb"\n[ \t]{0,4}(?:\};?|end;?|fi|done|')\n\n")
_WHOLE_FILES = ("html",)  # a script is lexed as one only inside its element
_SHELLS = ("fish", "perl", "tcl", "tcsh")  # where /* is a pattern for paths


@cache
def _lexer(language: str) -> Any:
    from pygments.lexers import get_lexer_by_name

    return get_lexer_by_name(language)


@cache
def _role(kind: Any) -> Role:
    from pygments.token import Comment, Keyword, Operator, String

    if (kind in Comment and kind not in Comment.Preproc and kind not in Comment.PreprocFile) or (
        kind in String.Doc
    ):
        return Role.COMMENT
    if kind in String:
        return Role.STRING
    return Role.KEYWORD if kind in Keyword or kind in Operator else Role.PLAIN


def lex(source: Source, language: str) -> tuple[Array, Array, Array]:
    """The role, start and end of each token. Comments are dropped, and a string is one token."""
    language = language.removesuffix(BY_LEXER)
    parts = [
        _lex_piece(source.text[start:end], language) + np.array([0, start, start], np.int32)
        for start, end in _pieces(source.text, language)
    ]
    role, starts, ends = np.concatenate(parts).T
    return role.astype(np.uint8), starts.copy(), ends.copy()


def _pieces(text: bytes, language: str) -> Iterator[tuple[int, int]]:
    """Cut a file after its blocks. Pygments is slow, and this way only the pieces that are new get lexed."""
    start = counted = comments = quotes = 0
    for found in _END_OF_BLOCK.finditer(text) if language not in _WHOLE_FILES else ():
        between = text[counted : found.end()]
        comments = between.rfind(b"/*") > between.rfind(b"*/") or (comments and b"*/" not in between)
        quotes += between.count(b'"""') + between.count(b"'''")
        counted = found.end()
        if not (comments and language not in _SHELLS) and quotes % 2 == 0:
            yield start, counted
            start = counted
    yield start, len(text)


@lru_cache(maxsize=4000)
def _lex_piece(text: bytes, language: str) -> Array:
    tokens: list[list[int]] = []
    end = 0
    for _, kind, value in _lexer(language).get_tokens_unprocessed(text.decode() + "\n"):
        # Some lexers report offsets from the start of an embedded part, so lengths are added up instead.
        start, end = end, min(end + len(value.encode()), len(text))
        role = _role(kind)
        if role is Role.STRING and tokens and tokens[-1][0] == role and tokens[-1][2] == start:
            tokens[-1][2] = end
        elif role is not Role.COMMENT and start < end and not value.isspace():
            tokens.append([role, start, end])
    return np.array(tokens, np.int32).reshape(-1, 3)
