"""Which macros to hide, by what the braces around them hold."""

import numpy as np

from astonish.core.arrays import Array, compiled, helper
from astonish.syntax.macros.declarations import DECLARATIONS, FUNCTION_BODY, STATEMENTS, VALUES, declaration
from astonish.syntax.macros.scanning import (
    CLOSE,
    CLOSE_BLOCK,
    COLON,
    COMMA,
    ELSE,
    ENUM,
    EQUALS,
    IF,
    MACRO,
    OPEN,
    OPEN_BLOCK,
    PADDING,
    RECORD,
    SEMICOLON,
    STAR,
    STATEMENT,
    TYPE,
    after_call,
    hide,
    holds,
    is_name,
    is_word,
    partners,
)


@compiled
def hidden_macros(kind: Array, is_cpp: bool) -> tuple[Array, Array]:
    """For each token, whether the grammar must not see it, and whether it begins an if-like macro."""
    hidden, is_branch = np.zeros(len(kind), np.bool_), np.zeros(len(kind), np.bool_)
    partner, inside = partners(kind), np.full(len(kind), DECLARATIONS, np.uint8)
    at = depth = 0
    coming = STATEMENTS
    while at < len(kind) - PADDING:
        this, before = kind[at], kind[at - 1]
        after = at + 1
        if this == OPEN_BLOCK:
            if inside[depth] != DECLARATIONS and coming != DECLARATIONS:
                in_value = before in (EQUALS, COMMA, OPEN) or (inside[depth] == VALUES and before != CLOSE)
                coming = VALUES if in_value else STATEMENTS
            depth += 1
            inside[depth] = coming
        coming = STATEMENTS
        if this == CLOSE_BLOCK:
            # With a semicolon after it, C++ takes an empty body for a field's initial value.
            hidden[after] = is_cpp and inside[depth] == FUNCTION_BODY and kind[after] == SEMICOLON
            depth = max(depth - 1, 0)
        elif this == OPEN_BLOCK or this == SEMICOLON or this >= IF:  # noqa: SIM109
            pass
        elif inside[depth] == DECLARATIONS or _begins_local_class(kind, partner, at):
            after, coming = declaration(kind, partner, hidden, at, is_cpp)
        elif inside[depth] >= STATEMENTS and is_name(this) and (hidden[at - 1] or _may_precede(kind, at - 1)):
            after = _statement(kind, partner, hidden, is_branch, at)
        elif this == MACRO and is_name(before) and kind[at + 1] == OPEN and kind[at + 2] == OPEN:
            after = after_call(kind, partner, at)  # as in `int size __attribute__((unused))`
            hide(hidden, at, after)
        elif this == STATEMENT and _is_condition(kind, partner, after):
            after, is_branch[at] = after_call(kind, partner, after), True
            hide(hidden, at, after)
        at = max(after, at + 1)
    return hidden, is_branch


@helper
def _begins_local_class(kind: Array, partner: Array, at: int) -> bool:
    if kind[at] != RECORD or not is_name(kind[at + 1]):
        return False
    after = after_call(kind, partner, at + 1)
    is_decorated = is_name(kind[after]) and kind[after + 1] == OPEN_BLOCK and is_word(kind[after + 2])
    return is_decorated or kind[after] in (OPEN_BLOCK, COLON)


@helper
def _is_condition(kind: Array, partner: Array, at: int) -> bool:
    """Whether a macro brings a condition's parentheses, as in `if IS_ZERO(a) {`."""
    return bool(kind[at] == MACRO and kind[at + 1] == OPEN and kind[partner[at + 1] + 1] == OPEN_BLOCK)


@helper
def _may_precede(kind: Array, at: int) -> bool:
    """Whether a statement may come after this token."""
    return kind[at] >= IF or kind[at] in (SEMICOLON, OPEN_BLOCK, CLOSE_BLOCK, CLOSE, COLON, ELSE)


@helper
def _statement(kind: Array, partner: Array, hidden: Array, is_branch: Array, first: int) -> int:
    """Hide a macro that stands before a block or a statement, with no semicolon. Returns where to go on."""
    after = after_call(kind, partner, first)
    then, is_call = kind[after], after > first + 1
    is_attribute = TYPE <= then <= ENUM or (
        is_name(then) and (is_name(kind[after + 1]) or kind[after + 1] == STAR)
    )
    lacks_semicolon = is_word(then) or then >= IF or (then == CLOSE_BLOCK and kind[first] == MACRO)
    if not (then in (OPEN_BLOCK, STATEMENT) or (lacks_semicolon if is_call else is_attribute)):
        return first + 1
    if holds(kind, first, after, OPEN_BLOCK):
        return first + 1  # its arguments may hold a lambda
    hide(hidden, first, after)
    # After `TYPE(x)`, a name that is not called may be one that is being declared.
    is_statement = is_name(then) and (kind[first] != MACRO or kind[after + 1] == OPEN)
    is_branch[first] = is_call and (then in (OPEN_BLOCK, STATEMENT) or is_statement)
    return after
