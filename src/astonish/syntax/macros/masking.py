"""A text of the same length, without what the grammar cannot follow."""

import numpy as np

from astonish.core.arrays import Array, compiled
from astonish.syntax.macros.blocks import hidden_macros
from astonish.syntax.macros.conditionals import hidden_by_directives
from astonish.syntax.macros.scanning import holds, keywords, scan

_BRANCH = np.frombuffer(b"if(0)", np.uint8)  # stands for a macro that takes a block, and perhaps an `else`
_NEWLINE, _SPACE = b"\n "
_NO_SPANS = np.empty((0, 2), np.int32)


def without_macros(text: bytes, is_cpp: bool) -> tuple[bytes, Array]:
    """Blank out the macros and the arms of conditionals that would mislead the grammar, and give their spans.

    >>> without_macros(b"class MY_API Box {};", is_cpp=True)[0]
    b'class        Box {};'
    """
    data = np.frombuffer(text, np.uint8)
    kind, start, end = scan(data, keywords(is_cpp))
    hidden, is_branch = hidden_by_directives(kind), np.zeros(len(kind), bool)
    shown = np.flatnonzero(~hidden)
    hidden[shown], is_branch[shown] = hidden_macros(kind[shown], is_cpp)
    if not hidden[: len(start)].any():
        return text, _NO_SPANS
    blanked, spans = _blanked(data, start, end, hidden, is_branch)
    return blanked.tobytes(), spans.copy()


@compiled
def _blanked(text: Array, start: Array, end: Array, hidden: Array, is_branch: Array) -> tuple[Array, Array]:
    """The text with spaces for each run of hidden tokens, and the spans of those runs."""
    blanked, spans, count = text.copy(), np.empty((len(start), 2), np.int32), 0
    for token in range(len(start)):
        if hidden[token]:
            if not (token and hidden[token - 1]):
                spans[count, 0] = start[token]
                count += 1
            spans[count - 1, 1] = end[token]
    for run in range(count):
        for at in range(spans[run, 0], spans[run, 1]):
            blanked[at] = _NEWLINE if text[at] == _NEWLINE else _SPACE
    run = 0
    for token in range(len(start)):
        if is_branch[token]:
            while spans[run, 1] <= start[token]:
                run += 1
            at = start[token]
            if at + len(_BRANCH) <= spans[run, 1] and not holds(text, at, at + len(_BRANCH), _NEWLINE):
                for offset in range(len(_BRANCH)):
                    blanked[at + offset] = _BRANCH[offset]
    return blanked, spans[:count]
