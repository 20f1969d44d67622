"""Which tokens to hide in a declaration: the macros that decorate a class, a function or a variable."""

from astonish.core.arrays import Array, helper
from astonish.syntax.macros.scanning import (
    ACCESS,
    AMPERSAND,
    ARROW,
    CARET,
    CLOSE,
    CLOSE_BLOCK,
    COLON,
    COMMA,
    DOT,
    ENUM,
    EQUALS,
    EXPLICIT,
    GREATER,
    IF,
    LESS,
    LITERAL,
    MACRO,
    NAME,
    NAMESPACE,
    NOTHING,
    OPEN,
    OPEN_BLOCK,
    OPERATOR,
    QUALIFIER,
    RECORD,
    REQUIRES,
    RESERVED,
    SCOPE,
    SEMICOLON,
    SPECIFIER,
    STAR,
    STATEMENT,
    TEMPLATE,
    TILDE,
    TYPE,
    after_call,
    hide,
    holds,
    is_name,
    is_word,
)

DECLARATIONS, VALUES, STATEMENTS, FUNCTION_BODY = range(4)  # what braces can hold
_LEFT_ALONE = -2  # below any likelihood
_MAX_LONE_MACROS = 8  # in a row
_MAX_TEMPLATE_TOKENS = 400  # past that, a `<` is taken for a comparison


@helper
def declaration(kind: Array, partner: Array, hidden: Array, first: int, is_cpp: bool) -> tuple[int, int]:
    """Hide the macros of the declaration at `first`. Returns its end, and what a brace there would hold."""
    after = _after_lone_macro(kind, partner, first)
    if after > first:
        hide(hidden, first, after)
        return after, STATEMENTS
    if kind[first] == ACCESS:  # as in `public slots:`
        hidden[first + 1] = is_name(kind[first + 1]) and kind[first + 2] == COLON
        return first + 1 + hidden[first + 1], STATEMENTS
    if kind[first] == COLON:
        return first + 1, STATEMENTS

    # The header is what comes before any value, base class, initializer or second variable.
    stop, name, likelihood, keyword, is_pointer = first, -1, -1, -1, False
    while not (_is_end(kind[stop]) or kind[stop] in (EQUALS, COLON, COMMA, ARROW, REQUIRES, STATEMENT)):
        after = _after_unit(kind, partner, stop)
        if RECORD <= kind[stop] <= NAMESPACE:
            keyword = stop
        is_pointer |= kind[stop] == STAR or kind[stop] == AMPERSAND
        if kind[after] == OPEN and (is_name(kind[stop]) or kind[stop] in (OPERATOR, TILDE, SCOPE)):
            if _opens_declarator(kind, partner, after):
                if kind[stop] == MACRO and is_name(kind[after + 1]) and partner[after] == after + 2:
                    # As in `int PREFIXED(size)(void)`, which is then called `size`.
                    hidden[stop] = hidden[after] = hidden[after + 2] = True
                    _variable(kind, partner, hidden, first, stop, 0, False)
                likelihood = _LEFT_ALONE  # or else a pointer to a function
                break
            score = _likelihood(kind, partner, stop, after)
            if score >= max(likelihood, 0):
                name, likelihood = stop, score
        stop = after
    end = stop
    while not _is_end(kind[end]):
        end = partner[end] + 1
    has_body = kind[end] == OPEN_BLOCK

    if (
        keyword >= 0
        and has_body
        and not is_pointer
        and _LEFT_ALONE < likelihood <= 0
        and kind[stop] != EQUALS
    ):
        if kind[end + 1] != LITERAL and kind[end + 1] != DOT:  # as in `struct point origin{0, 0}`
            _keep_one_name(kind, partner, hidden, keyword + 1, stop, kind[keyword] == NAMESPACE)
        _keep_names(kind, partner, hidden, first, keyword, 0)
        return end, VALUES if kind[keyword] == ENUM else DECLARATIONS
    if is_cpp and name == first and kind[name] == MACRO and not has_body and holds(kind, name, end, LITERAL):
        hide(hidden, first, end)  # as in `OPTION(int, size) = 1;`, which would pass for a pure virtual
    elif name >= 0 and likelihood >= 0:
        _function(kind, partner, hidden, first, name, stop, has_body, is_cpp)
        # The grammar often fails on these two, and they say nothing of the name.
        is_decltype = kind[stop] == ARROW and kind[stop + 1] == TYPE and kind[stop + 2] == OPEN
        if has_body and (is_decltype or kind[stop] == REQUIRES) and not holds(kind, stop + 1, end, REQUIRES):
            hide(hidden, stop, end)
        return end, FUNCTION_BODY if kind[stop] != COLON and kind[stop] != EQUALS else STATEMENTS
    elif likelihood == -1:
        _variable(kind, partner, hidden, first, stop, 1, False)
    if kind[first] == SPECIFIER and kind[first + 1] == LITERAL and end == first + 2:  # extern "C"
        return end, DECLARATIONS
    return end, VALUES if kind[end - 1] == EQUALS else STATEMENTS


@helper
def _is_end(kind: int) -> bool:
    return kind >= IF or kind in (SEMICOLON, OPEN_BLOCK, CLOSE_BLOCK, NOTHING)


@helper
def _after_lone_macro(kind: Array, partner: Array, first: int) -> int:
    """The end of a macro that is no part of what follows it, such as `Q_OBJECT`; or else `first`."""
    if not is_name(kind[first]):
        return first
    if _is_label(kind, first):
        return first + 2
    after = after_call(kind, partner, first)
    if after > first + 1 and is_name(kind[after]) and kind[after + 1] == OPEN:
        # Of two calls in a row, the first is a return type only if the second heads a function.
        then = kind[partner[after + 1] + 1]
        if not (_declares(kind, partner, first + 1) or _declares(kind, partner, after + 1)) and is_word(then):
            return after
    for _ in range(_MAX_LONE_MACROS):
        if kind[first] == MACRO and kind[after] == MACRO and not _is_label(kind, after):
            after = after_call(kind, partner, after)
    then = kind[after]
    is_lone = TYPE <= then <= ACCESS or then >= IF or then in (CLOSE_BLOCK, NOTHING, EXPLICIT, TILDE)
    is_lone |= kind[after - 1] == CLOSE and then == SPECIFIER
    is_lone |= then == STATEMENT and is_word(kind[after + 1])  # `using`, and not `throw()` or `try {`
    return after if is_lone or _is_label(kind, after) else first


@helper
def _is_label(kind: Array, at: int) -> bool:
    """Whether it is like `signals:`, and no bit field or macro before a constructor's initializers."""
    is_initializer = is_name(kind[at + 2]) and kind[at + 3] in (OPEN, OPEN_BLOCK, LESS, SCOPE)
    return is_name(kind[at]) and kind[at + 1] == COLON and kind[at + 2] != LITERAL and not is_initializer


@helper
def _after_unit(kind: Array, partner: Array, at: int) -> int:
    """The token after a bracketed group, or after a name with all its qualifiers and template arguments."""
    if not (is_name(kind[at]) or kind[at] in (TEMPLATE, SCOPE, TILDE, OPERATOR)):
        return int(partner[at]) + 1
    while True:
        while kind[at] == SCOPE or kind[at] == TILDE:
            at += 1
        if kind[at] == OPERATOR:
            at += 3 if kind[at + 1] == OPEN and kind[at + 2] == CLOSE else 1
            while kind[at] != OPEN and not _is_end(kind[at]):
                at += 1
            return at
        if not (is_name(kind[at]) or kind[at] == TEMPLATE):
            return at
        at = _after_angles(kind, partner, at + 1)
        if kind[at] != SCOPE:
            return at


@helper
def _after_angles(kind: Array, partner: Array, first: int) -> int:
    at, depth = first, 0
    while kind[first] == LESS and not _is_end(kind[at]) and at < first + _MAX_TEMPLATE_TOKENS:
        depth += 1 if kind[at] == LESS else -1 if kind[at] == GREATER else 0
        at = partner[at] + 1
        if not depth:
            return int(at)
    return first


@helper
def _opens_declarator(kind: Array, partner: Array, opening: int) -> bool:
    return kind[opening + 1] in (STAR, AMPERSAND, CARET) or kind[partner[opening] + 1] == OPEN


@helper
def _declares(kind: Array, partner: Array, opening: int) -> bool:
    """Whether parentheses hold parameters, and not the arguments of a macro."""
    for at in range(opening + 1, partner[opening]):
        then = kind[at + 1]
        if kind[at] in (TYPE, RECORD, QUALIFIER) or (is_name(kind[at]) and is_name(then)):
            return True
        if then in (STAR, AMPERSAND) and (is_name(kind[at]) or kind[at] == GREATER):
            return True
    return bool(partner[opening] == opening + 1)


@helper
def _likelihood(kind: Array, partner: Array, name: int, opening: int) -> int:
    """How much a name and its parentheses look like a function's. Below 0 they cannot be."""
    if kind[opening + 1] == OPEN:
        return -1
    is_plain = (kind[name] != MACRO or opening > name + 1) and kind[opening + 1] != LITERAL
    return (1 if is_plain else 0) + _declares(kind, partner, opening)


@helper
def _function(
    kind: Array, partner: Array, hidden: Array, first: int, name: int, stop: int, has_body: bool, is_cpp: bool
) -> None:
    """Leave a function one type, its name, its parameters and the keywords."""
    opening = _after_unit(kind, partner, name)
    closing, declares = partner[opening], _declares(kind, partner, opening)
    is_typeless = kind[stop] == COLON or holds(kind, first, name, EXPLICIT)
    for at in range(name, opening):  # a destructor or a conversion
        is_typeless |= kind[at] == TILDE and kind[at - 1] != OPERATOR
        is_typeless |= kind[at] == OPERATOR and is_word(kind[at + 1]) and kind[at + 1] != RESERVED
    if (
        is_typeless
        and name == first + 1
        and kind[first] == SPECIFIER
        and holds(kind, name + 1, opening, OPERATOR)
    ):
        hidden[first] = True  # the grammar fails on `inline Box::operator bool()`
    lacks_type = name == first or (name == first + 1 and kind[first] == SPECIFIER)
    is_made_by_macro = has_body and not declares and kind[name] == MACRO and opening == name + 1
    _variable(kind, partner, hidden, first, name, 0, is_typeless)

    at = start = opening + 1
    while at <= closing:
        if kind[at] == EQUALS and kind[at + 1] == OPEN_BLOCK and kind[at + 2] == CLOSE_BLOCK:
            hide(hidden, at, at + 3)  # a default that the grammar lacks
        if at == closing or kind[at] == COMMA:
            _variable(kind, partner, hidden, start, at, 1, False)
            start = at + 1
        at = max(_after_unit(kind, partner, at), at + 1)
    if is_made_by_macro and is_cpp and holds(kind, opening, closing, LITERAL):  # as in `TEST_CASE("adds") {`
        hide(hidden, opening + 1, closing)
    elif has_body and not is_cpp and kind[name] == MACRO and lacks_type and is_name(kind[opening + 1]):
        # C reads `TEST(adds) {` as a function called `adds`, but only with that one argument.
        hide(hidden, opening + 2, closing)

    # In old C, the types of the parameters stand here.
    at = closing + 1 if is_cpp or has_body or declares else stop
    while at < stop:
        after = after_call(kind, partner, at)
        if is_name(kind[at]):
            hide(hidden, at, after)
        at = after


@helper
def _variable(
    kind: Array, partner: Array, hidden: Array, first: int, stop: int, names: int, has_type: bool
) -> None:
    """Hide the words that are too many for one type and that many names."""
    at, star = first, -1
    while at < stop and kind[at] != EQUALS and kind[at] != OPEN:
        after = _after_unit(kind, partner, at)
        if kind[after] == OPEN and after < stop and is_word(kind[at]):
            if _opens_declarator(kind, partner, after) or (names and kind[at] == NAME):
                return
            if is_name(kind[at]):
                hide(hidden, after, partner[after] + 1)
            after = partner[after] + 1
        has_type |= kind[at] == TYPE
        star = at if star < 0 and (kind[at] == STAR or kind[at] == AMPERSAND) else star
        at = after
    stop, types = min(at, stop), 0 if has_type else 1
    if star >= 0:
        _keep_names(kind, partner, hidden, first, star, types)
        _keep_names(kind, partner, hidden, star, stop, names)
    else:
        _keep_names(kind, partner, hidden, first, stop, names + types)


@helper
def _keep_names(kind: Array, partner: Array, hidden: Array, first: int, stop: int, wanted: int) -> None:
    """Hide all but that many names, beginning with those that look most like decoration."""
    spare = -wanted
    for least in (4, 3, 2, 1, 0):  # the first round only counts
        at, after_name = first, False
        while at < stop:
            after = _after_unit(kind, partner, at)
            if is_name(kind[at]) and not hidden[at]:
                is_macro = kind[at] == MACRO and after == at + 1
                is_tag = RECORD <= kind[at - 1] <= ENUM
                oddness = 3 if kind[after] == OPEN and after < stop else 1 + after_name if is_macro else 0
                if least == 4:
                    spare += 1
                elif spare > 0 and oddness >= least and not (is_tag and oddness < 3):
                    hide(hidden, at, after)
                    spare -= 1
                after_name |= not is_macro
            at = after
        if spare <= 0:
            return


@helper
def _keep_one_name(kind: Array, partner: Array, hidden: Array, first: int, stop: int, is_first: bool) -> None:
    """Hide all but the name of a class or a namespace."""
    at, name = first, -1
    while at < stop:
        after = _after_unit(kind, partner, at)
        is_better = name < 0 or (not is_first and (kind[at] == NAME or kind[name] == MACRO))
        name = at if is_name(kind[at]) and kind[after] != OPEN and is_better else name
        at = after
    at = first
    while at < stop:
        after = _after_unit(kind, partner, at)
        if at != name and (is_name(kind[at]) or kind[at] == OPEN):
            hide(hidden, at, after)
        at = after
