"""What white space and quotes mean in the languages that have no grammar."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from astonish.syntax.layout import literals

_GOES_ON = re.compile(rb"(?:[-,.=+*/%&|^<~(\[{\\]|[-=|%]>|\b(?:and|or|_))\Z")
_CARRIES_ON = re.compile(rb"[.)\]{}:=]|\?[.:]|&&|\|[|>]|(?:else|catch|finally|extends|with|where)\Z")
_CALLEE, _BEFORE_VALUES = re.compile(rb"[\w)\]]\Z"), (b"return", b"yield", b"in", b"else")
_JUMPS = (b"return", b"break", b"continue", b"yield", b"throw")
_ENDS_VALUE, _BEGINS_VALUE = (
    re.compile(rb"""[\w)\]}'"\x80-\xff]\Z"""),
    re.compile(rb"""[\w(\[{'"@\x80-\xff]"""),
)
_NO_VALUES = frozenset(b"return yield in else then for if when and or not".split())
# Vim's other commands take an expression, which is free in form.
_VIM_COMMAND = re.compile(
    rb"[ \t:]*+(?!\\|(?:let|const|var|if|elseif|while|for|return|throw|call|echo\w*|exe\w*|fu\w*|def)\b)"
)


@dataclass(frozen=True, kw_only=True)
class Habits:
    """What is layout in a language. By default it is free in form, and each kind of quote differs."""

    ends_at_lines: bool = False  # a line break can end a statement
    indented: bool = False  # indentation makes blocks
    separators: bytes = b""  # if any, white space parts words, except beside these
    worded_lines: re.Pattern[bytes] | None = None  # if given, it parts words only on lines that begin so
    arrays: bytes = b""  # within these brackets, white space parts elements and a line break parts rows
    signs: bytes = b""  # with a space before and none after, one of these begins a value, as in `f -1`
    has_tuples: bool = False  # `(a,)` is one
    holds_script: bool = False  # JavaScript lies among markup, so only the surest of its rules apply
    keeps_carriage_returns: bool = False  # the CR of a CRLF is part of a line's last word
    spell: Callable[[bytes], bytes] | None = None  # a string


def _block_margin(text: bytes) -> bytes:
    return literals.without_margin(text) if text.startswith(b'"""') else text


_COMMANDS = Habits(ends_at_lines=True, separators=b";|&", spell=literals.interpolating(rb"[\\$`!%]"))
_GROUPS = {
    "cython gdscript mojo boo sage": Habits(
        ends_at_lines=True, indented=True, has_tuples=True, spell=literals.either_quote
    ),
    "coffeescript livescript moonscript": Habits(
        ends_at_lines=True, indented=True, signs=b"+-[(", spell=literals.interpolating(rb"#")
    ),
    "nimrod fsharp elm": Habits(ends_at_lines=True, indented=True, signs=b"-["),
    "haskell idris agda lean lean4 purescript koka scala": Habits(ends_at_lines=True, indented=True),
    "batch": _COMMANDS,
    "fish tcsh": replace(_COMMANDS, keeps_carriage_returns=True),
    "tcl": Habits(ends_at_lines=True, separators=b";"),
    "powershell": Habits(
        ends_at_lines=True, separators=b";|(){}=,+", spell=literals.interpolating(rb"[\\$`]")
    ),
    "groovy": Habits(ends_at_lines=True, spell=literals.interpolating(rb"\$")),
    "splus": Habits(ends_at_lines=True, spell=literals.either_quote),
    "matlab octave": Habits(ends_at_lines=True, arrays=b"[{"),
    "julia": Habits(ends_at_lines=True, arrays=b"[", has_tuples=True, spell=_block_margin),
    "html qml": Habits(ends_at_lines=True, holds_script=True, spell=literals.either_quote),
    "elixir": Habits(ends_at_lines=True, signs=b"+-[", spell=_block_margin),
    "crystal": Habits(ends_at_lines=True, signs=b"+-["),
    "vim": Habits(ends_at_lines=True, separators=b"|", worded_lines=_VIM_COMMAND),
    "odin awk vb.net vbscript fortran fortranfixed nasm gas": Habits(ends_at_lines=True),
    "perl perl6": Habits(spell=literals.interpolating(rb"[\\$@]")),
    "lua luau dart actionscript actionscript3 solidity": Habits(spell=literals.either_quote),
}
HABITS = {name: habits for names, habits in _GROUPS.items() for name in names.split()}


def statement_starts(tokens: Sequence[bytes], first_tokens: Sequence[int], habits: Habits) -> list[int]:
    """Which of the tokens that begin lines begin statements, going by their neighbours and by brackets."""
    starts, firsts = [], set(first_tokens)
    opened: list[int] = []
    for index, token in enumerate(tokens):
        if index in firsts:
            before = tokens[index - 1] if index else b""
            if habits.holds_script:
                last = tokens[index - 2] if before == b";" and index > 1 else before
                continues = last not in _JUMPS or token[:1] == b"}"
            elif habits.worded_lines:
                continues = token[:1] == b"\\"
            elif habits.separators:
                continues = before.endswith((b"\\", b"`", b"|", b"{")) or token[:1] in b"{}"
            else:
                continues = bool(opened and opened[-1] != ord("{")) or bool(_CARRIES_ON.match(token))
                continues |= not habits.indented and bool(_GOES_ON.search(before))
                continues |= before == b"\\"
            if not continues or (habits.indented and token == b"else" and not opened):
                starts.append(index)
        _follow_brackets(token, opened)
    return starts


def word_starts(tokens: Sequence[bytes], offsets: Sequence[int], text: bytes, habits: Habits) -> list[int]:
    """Which tokens only white space parts from the one before."""
    starts, is_worded = [], True
    for index, offset in enumerate(offsets):
        gap_start = offsets[index - 1] if index else 0
        if habits.worded_lines and ((newline := text.rfind(b"\n", gap_start, offset)) >= 0 or not index):
            is_worded = bool(habits.worded_lines.match(text, newline + 1))
        is_spaced = index and is_worded and text[offset - 1] <= ord(" ")
        if is_spaced and {tokens[index - 1][-1], tokens[index][0]}.isdisjoint(habits.separators):
            starts.append(index)
    return starts


def spaced_operators(
    tokens: Sequence[bytes], offsets: Sequence[int], text: bytes, habits: Habits
) -> list[int]:
    """Which tokens the space around them makes a sign."""
    return [
        index
        for index, (token, offset) in enumerate(zip(tokens[1:], offsets[1:], strict=True), 1)
        if token[0] in habits.signs and _is_sign(text, offset) and _ends_value(tokens[index - 1])
    ]


def array_starts(
    tokens: Sequence[bytes], offsets: Sequence[int], text: bytes, habits: Habits
) -> tuple[list[int], list[int]]:
    """Which tokens begin an element, and which a row, with only white space to say so."""
    elements, rows = list[int](), list[int]()
    opened: list[int] = []
    last = 0  # the token before, not counting the dots that continue a line
    for index, (token, offset) in enumerate(zip(tokens, offsets, strict=True)):
        if not token.strip(b".") and b"..." in text[max(offset - 2, 0) : offset + 3]:
            continue
        if opened and opened[-1] in habits.arrays and _ends_value(tokens[last]) and token not in _NO_VALUES:
            gap = text[offsets[last] + len(tokens[last]) : offset]
            if gap and (_BEGINS_VALUE.match(token) or (token[0] in b"+-~!:." and _is_sign(text, offset))):
                (rows if b"\n" in gap and b"..." not in gap else elements).append(index)
        _follow_brackets(token, opened)
        last = index
    return elements, rows


def _ends_value(token: bytes) -> bool:
    return token not in _NO_VALUES and bool(_ENDS_VALUE.search(token))


def _is_sign(text: bytes, offset: int) -> bool:
    """Whether it has a space before it, and opens a bracket or touches a value."""
    is_attached = text[offset] in b"([" or _BEGINS_VALUE.match(text, offset + 1)
    return text[offset - 1] <= ord(" ") and bool(is_attached)


def _follow_brackets(token: bytes, opened: list[int]) -> None:
    if not token.strip(b"()[]{},;:"):
        for byte in token:
            if byte in b"([{":
                opened.append(byte)
            elif byte in b")]}" and opened:
                opened.pop()


def idle_line_ends(
    tokens: Sequence[bytes], first_tokens: Sequence[int], starts: set[int], habits: Habits
) -> list[int]:
    """The backslashes and semicolons that only say what the line break after them does."""
    idle = []
    for first in filter(None, [*first_tokens, len(tokens)]):
        is_parted = first in starts or first == len(tokens)
        is_parted = is_parted or (habits.holds_script and tokens[first][:1] not in b"([`+-/")
        if tokens[first - 1] == b"\\" or (tokens[first - 1] == b";" and is_parted):
            idle.append(first - 1)
    return idle


def tuple_commas(tokens: Sequence[bytes]) -> list[int]:
    """The commas that are alone in brackets that are no call's."""
    found: list[int] = []
    opened: list[tuple[bool, list[int]]] = []  # whether it could be a tuple, and its commas
    for index, token in enumerate(tokens):
        if token in (b"(", b"[", b"{"):
            before = tokens[index - 1] if index else b""
            opened.append((token == b"(" and (before in _BEFORE_VALUES or not _CALLEE.search(before)), []))
        elif token == b"," and opened:
            opened[-1][1].append(index)
        elif token in (b")", b"]", b"}") and opened:
            is_tuple, commas = opened.pop()
            found += commas if is_tuple and len(commas) == 1 else []
    return found
