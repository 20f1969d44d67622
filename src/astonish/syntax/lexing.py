"""Tokens from Pygments, for languages without a grammar."""

from functools import cache
from typing import Any

import numpy as np

from astonish.core.arrays import Array
from astonish.syntax.languages import Role
from astonish.syntax.source import Source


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
    tokens: list[list[int]] = []
    end = 0
    for _, kind, value in _lexer(language).get_tokens_unprocessed(source.text.decode() + "\n"):
        # Some lexers report offsets from the start of an embedded part, so lengths are added up instead.
        start, end = end, min(end + len(value.encode()), len(source.text))
        role = _role(kind)
        if role is Role.STRING and tokens and tokens[-1][0] == role and tokens[-1][2] == start:
            tokens[-1][2] = end
        elif role is not Role.COMMENT and start < end and not value.isspace():
            tokens.append([role, start, end])
    role_column, starts, ends = np.array(tokens, np.int32).reshape(-1, 3).T
    return role_column.astype(np.uint8), starts.copy(), ends.copy()
