"""C and C++ as coarse tokens: enough to see where declarations and statements begin and end."""

from functools import cache

import numpy as np

from astonish.core.arrays import Array, compiled, helper

# A mark's kind is its byte. The kinds of words come in a run, and so do those of directives.
NOTHING, SCOPE, ARROW, LITERAL = 0, 128, 129, 130
NAME, MACRO, TYPE, RECORD, ENUM, NAMESPACE, TEMPLATE, ACCESS, SPECIFIER, EXPLICIT = range(131, 141)
STATEMENT, ELSE, QUALIFIER, OPERATOR, REQUIRES, RESERVED = range(141, 147)
IF, IF_NEVER, ELSE_ARM, END_IF, DIRECTIVE, BROKEN_DIRECTIVE = range(147, 153)
OPEN, CLOSE, OPEN_BLOCK, CLOSE_BLOCK, OPEN_INDEX, CLOSE_INDEX, LESS, GREATER = b"(){}[]<>"
SEMICOLON, COLON, COMMA, EQUALS, STAR, AMPERSAND, TILDE, CARET, DOT = b";:,=*&~^."
_SLASH, _BACKSLASH, _QUOTE, _APOSTROPHE, _HASH, _MINUS, _UNDERSCORE, _NEWLINE, _SPACE, _R, _ZERO = (
    b"/\\\"'#-_\n R0"
)
PADDING = 8  # tokens of the kind NOTHING after the last, so that looking ahead or at -1 needs no check

_C_WORDS = {
    TYPE: """void char short int long float double signed unsigned bool _Bool auto
        typeof __typeof __typeof__""",
    RECORD: "struct union",
    ENUM: "enum",
    SPECIFIER: "static extern inline typedef register constexpr thread_local",
    STATEMENT: "if for while do switch case default return break continue goto",
    ELSE: "else",
    QUALIFIER: "const volatile restrict _Atomic",
    RESERVED: "sizeof asm __asm __asm__ __try __except __finally __extension__",
    MACRO: "alignas",
    IF: "#if #ifdef #ifndef",
    ELSE_ARM: "#else #elif #elifdef #elifndef",
    END_IF: "#endif",
}
_CPP_WORDS = {
    TYPE: "decltype",
    RECORD: "class",
    NAMESPACE: "namespace",
    TEMPLATE: "template",
    ACCESS: "public private protected",
    SPECIFIER: "virtual friend mutable consteval constinit",
    EXPLICIT: "explicit",
    STATEMENT: "try catch throw using co_return co_yield",
    QUALIFIER: "noexcept override final typename",
    OPERATOR: "operator",
    REQUIRES: "requires concept",
    RESERVED: "new delete co_await static_assert and or not",
}
_SLOTS = 1 << 12

_IS_LOWER = np.array([bytes([byte]).islower() for byte in range(256)])
_IS_DIGIT = np.array([bytes([byte]).isdigit() for byte in range(256)])
_IN_WORD = np.array([bytes([byte]).isalnum() or byte in b"_$" or byte > 127 for byte in range(256)])


@cache
def keywords(is_cpp: bool) -> Array:
    """An open-addressed table, whose rows hold a word's hash and its kind."""
    table = np.zeros((_SLOTS, 2), np.int64)
    for kind, words in [*_C_WORDS.items(), *(_CPP_WORDS.items() if is_cpp else ())]:
        for word in words.encode().split():
            key = _hash(np.frombuffer(word, np.uint8), word.startswith(b"#"), len(word)) + (kind >= IF)
            slot = key % _SLOTS
            while table[slot, 1]:
                slot = (slot + 1) % _SLOTS
            table[slot] = key, kind
    return table


@compiled
def scan(text: Array, table: Array) -> tuple[Array, Array, Array]:
    """The kind, start and end of each token. Comments are dropped, and a whole directive is one token."""
    kind = np.empty(len(text) + PADDING, np.uint8)  # pages that are never written cost nothing
    start, end = np.empty(len(text), np.int32), np.empty(len(text), np.int32)
    count = at = 0
    in_directive = after_comment = False
    while at < len(text):
        byte, first = text[at], at
        following = text[at + 1] if at + 1 < len(text) else 0
        at += 1
        if byte <= _SPACE:
            in_directive &= byte != _NEWLINE
            continue
        if byte == _BACKSLASH and following == _NEWLINE:
            at += 1
            continue
        if byte == _SLASH and (following == _SLASH or following == STAR):  # noqa: SIM109
            at, after_comment = _after_comment(text, first), in_directive
            continue
        found = int(byte)
        if _IN_WORD[byte]:
            at, found = _word(text, first, table)
        elif byte == _QUOTE or byte == _APOSTROPHE:  # noqa: SIM109
            at, found = _after_string(text, first), LITERAL
        elif (byte == COLON and following == COLON) or (byte == _MINUS and following == GREATER):
            at, found = at + 1, SCOPE if byte == COLON else ARROW
        if in_directive:
            end[count - 1] = at
            if after_comment and kind[count - 1] == DIRECTIVE:
                kind[count - 1] = BROKEN_DIRECTIVE  # the grammars end a macro's body at its first comment
            continue
        if byte == _HASH:
            found, in_directive, after_comment = _directive(text, at, table), True, False
        kind[count], start[count], end[count] = found, first, at
        count += 1
    kind[count : count + PADDING] = NOTHING
    return kind[: count + PADDING], start[:count], end[:count]


@compiled
def partners(kind: Array) -> Array:
    """For each opening parenthesis or square bracket, the token that closes it; for others, themselves."""
    partner, pending, depth = np.arange(len(kind)), np.empty(len(kind), np.int32), 0
    for token in range(len(kind)):
        if kind[token] == OPEN or kind[token] == OPEN_INDEX:
            pending[depth] = token
            depth += 1
        elif depth and (kind[token] == CLOSE or kind[token] == CLOSE_INDEX):
            depth -= 1
            partner[pending[depth]] = token
    return partner


@helper
def is_name(kind: int) -> bool:
    return NAME <= kind <= MACRO


@helper
def is_word(kind: int) -> bool:
    return NAME <= kind <= RESERVED


@helper
def after_call(kind: Array, partner: Array, word: int) -> int:
    """The token after a word and its arguments, if it has any."""
    return int(partner[word + 1]) + 1 if kind[word + 1] == OPEN else word + 1


@helper
def holds(kind: Array, first: int, stop: int, wanted: int) -> bool:
    for token in range(first, stop):  # noqa: SIM110
        if kind[token] == wanted:
            return True
    return False


@helper
def hide(hidden: Array, first: int, stop: int) -> None:
    """Assigning to a slice takes far longer to compile."""
    for token in range(first, stop):
        hidden[token] = True


@helper
def _hash(text: Array, first: int, last: int) -> int:
    """An even number, so that a directive's name can take the next one."""
    key = 0
    for at in range(first, last):
        key = (key * 131 + 2 * int(text[at])) & 0xFFFFFFFFFFFF
    return key


@helper
def _looked_up(table: Array, key: int, otherwise: int) -> int:
    slot = key % _SLOTS
    while table[slot, 1] and table[slot, 0] != key:
        slot = (slot + 1) % _SLOTS
    return int(table[slot, 1]) if table[slot, 1] else otherwise


@helper
def _word(text: Array, first: int, table: Array) -> tuple[int, int]:
    """The end and the kind of a word. One without small letters, or in a reserved style, may be a macro."""
    at, has_lower, is_number = first, False, _IS_DIGIT[text[first]]
    while at < len(text) and (_IN_WORD[text[at]] or (is_number and text[at] == _APOSTROPHE)):
        has_lower |= _IS_LOWER[text[at]]
        at += 1
    if is_number:
        return at, LITERAL
    if at < len(text) and text[at] == _QUOTE and text[at - 1] == _R and at - first <= 3:
        return _after_raw_string(text, at), LITERAL
    is_macro = at - first > 1 and (
        not has_lower or (text[first] == _UNDERSCORE and not _IS_LOWER[text[first + 1]])
    )
    return at, _looked_up(table, _hash(text, first, at), MACRO if is_macro else NAME)


@helper
def _directive(text: Array, at: int, table: Array) -> int:
    while at < len(text) and text[at] <= _SPACE and text[at] != _NEWLINE:
        at += 1
    first = at
    while at < len(text) and _IN_WORD[text[at]]:
        at += 1
    found = _looked_up(table, _hash(text, first, at) + 1, DIRECTIVE)
    is_never = found == IF and at + 2 < len(text) and text[at + 1] == _ZERO and text[at + 2] <= _SPACE
    return IF_NEVER if is_never else found


@helper
def _after_comment(text: Array, first: int) -> int:
    is_block = text[first + 1] == STAR
    for at in range(first + 2, len(text)):
        if is_block and text[at] == _SLASH and text[at - 1] == STAR and at > first + 2:
            return at + 1
        if not is_block and text[at] == _NEWLINE and text[at - 1] != _BACKSLASH:
            return at
    return len(text)


@helper
def _after_string(text: Array, first: int) -> int:
    """A quote that is never closed, as in prose under `#if 0`, ends with its line."""
    at = first + 1
    while at < len(text) and text[at] != text[first] and text[at] != _NEWLINE:
        at += 2 if text[at] == _BACKSLASH else 1
    return at + 1 if at < len(text) and text[at] != _NEWLINE else min(at, len(text))


@helper
def _after_raw_string(text: Array, quote: int) -> int:
    size = 0  # of the delimiter
    while size < 16 and quote + size + 1 < len(text) and text[quote + size + 1] != OPEN:
        size += 1
    for at in range(quote + size + 2, len(text) - size - 1):
        if text[at] == CLOSE and text[at + size + 1] == _QUOTE:
            same = 0
            while same < size and text[at + 1 + same] == text[quote + 1 + same]:
                same += 1
            if same == size:
                return at + size + 2
    return len(text)
