"""A token's shape: itself if it is a keyword or punctuation, or else just name, number or string."""

import re
from functools import cache
from typing import NamedTuple

import numpy as np

from astonish.core.arrays import Array
from astonish.corpus.vocabulary import RESERVED, Vocabulary
from astonish.syntax.languages import BY_LEXER, LANGUAGES, grammar

SYNTAX, NAME, NUMBER, STRING = range(4)
PLAIN, OPENS, CLOSES, SEPARATES, ENDS_STATEMENT = range(5)

_BRACKETS = {
    **dict.fromkeys([b"(", b"[", b"{"], OPENS),
    **dict.fromkeys([b")", b"]", b"}"], CLOSES),
    b",": SEPARATES,
    b";": ENDS_STATEMENT,
}
_CONSTANTS = b"true false null nil this self super void boolean None True False undefined".split()
_SORTS = re.compile(
    rb"""([^\w\s"'`\x80-\xff]{1,4})|([$@:]{0,2}[A-Za-z_\x80-\xff][\w\x80-\xff]*[?!]?)|([-.]?\d[\w.+-]*)"""
)


class Shapes(NamedTuple):
    """What sort of token each word is.

    For each word of a vocabulary. All of it follows from the word's text, so it gives nothing away.
    """

    sort: Array
    shape: Array  # a hash
    style: Array  # the shape, with names split by their capitals
    bracket: Array


@cache
def _keywords(language: str) -> frozenset[bytes]:
    language = (
        language if language.endswith(BY_LEXER) else language.partition(" (")[0]
    )  # less a parser's name
    if language not in LANGUAGES:
        return frozenset(RESERVED)
    kinds = grammar(LANGUAGES[language])
    unnamed = (
        kind
        for kind in range(kinds.node_kind_count)
        if kinds.node_kind_is_visible(kind) and not kinds.node_kind_is_named(kind)
    )
    return frozenset(
        [*RESERVED, *_CONSTANTS, *((kinds.node_kind_for_id(kind) or "").encode() for kind in unnamed)]
    )


def shapes_of(vocabulary: Vocabulary, language: str) -> Shapes:
    keywords, words = _keywords(language), vocabulary.words()
    sort = np.array(
        [
            SYNTAX
            if word in keywords
            else (found.lastindex or 0) - 1
            if (found := _SORTS.fullmatch(word))
            else STRING
            for word in words
        ],
        np.uint8,
    )
    capitals = np.array([word[:1].isupper() + word.isupper() for word in words], np.uint64)
    shape = np.where(sort == SYNTAX, vocabulary.hashes, sort)
    style = np.where(sort == NAME, shape + 4 * capitals, shape)
    return Shapes(sort, shape, style, np.array([_BRACKETS.get(word, PLAIN) for word in words], np.uint8))
