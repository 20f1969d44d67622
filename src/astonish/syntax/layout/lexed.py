"""What white space and quotes mean in the languages that have no grammar."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from astonish.syntax.layout import literals

_GOES_ON = re.compile(rb"(?:[-,.=+*/%&|^<~(\[{\\]|[-=|%]>|\b(?:and|or|_))\Z")
_CARRIES_ON = re.compile(rb"[.)\]{}:=]|\?[.:]|&&|\|[|>]|(?:else|catch|finally|extends|with|where)\Z")
_CALLEE, _BEFORE_VALUES = re.compile(rb"[\w)\]]\Z"), (b"return", b"yield", b"in", b"else")
_JUMPS = (b"return", b"break", b"continue", b"yield", b"throw")


@dataclass(frozen=True)
class Habits:
    """Unless it says otherwise, a language is free in form, and each kind of quote has its own meaning."""

    ends_at_lines: bool = False  # a line break can end a statement
    indented: bool = False  # indentation makes blocks
    separators: bytes = b""  # if any, white space parts words, except beside these
    has_tuples: bool = False  # `(a,)` is one
    holds_script: bool = False  # JavaScript lies among markup, so only the surest of its rules apply
    spell: Callable[[bytes], bytes] | None = None  # a string


def _block_margin(text: bytes) -> bytes:
    return literals.without_margin(text) if text.startswith(b'"""') else text


_GROUPS = {
    "cython gdscript mojo boo sage": Habits(True, True, has_tuples=True, spell=literals.either_quote),
    "coffeescript livescript moonscript": Habits(True, True, spell=literals.interpolating(rb"#")),
    "nimrod haskell fsharp elm idris agda lean lean4 purescript koka scala": Habits(True, True),
    "fish tcsh batch": Habits(True, separators=b";|&", spell=literals.interpolating(rb"[\\$`!%]")),
    "tcl": Habits(True, separators=b";"),
    "powershell": Habits(True, separators=b";|(){}=,+", spell=literals.interpolating(rb"[\\$`]")),
    "groovy": Habits(True, spell=literals.interpolating(rb"\$")),
    "splus": Habits(True, spell=literals.either_quote),
    "julia": Habits(True, has_tuples=True, spell=_block_margin),
    "html qml": Habits(True, holds_script=True, spell=literals.either_quote),
    "swift elixir": Habits(True, spell=_block_margin),
    "kotlin crystal odin awk matlab octave vb.net vbscript fortran fortranfixed nasm gas vim": Habits(True),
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
            elif habits.separators:
                continues = before.endswith((b"\\", b"`", b"|", b"{")) or token[:1] in b"{}"
            else:
                continues = bool(opened and opened[-1] != ord("{")) or bool(_CARRIES_ON.match(token))
                continues |= not habits.indented and bool(_GOES_ON.search(before))
                continues |= before == b"\\"
            if not continues or (habits.indented and token == b"else" and not opened):
                starts.append(index)
        if not token.strip(b"()[]{},;:"):
            for byte in token:
                if byte in b"([{":
                    opened.append(byte)
                elif byte in b")]}" and opened:
                    opened.pop()
    return starts


def word_starts(tokens: Sequence[bytes], offsets: Sequence[int], text: bytes, habits: Habits) -> list[int]:
    """Which tokens only white space parts from the one before."""
    return [
        index
        for index in range(1, len(tokens))
        if text[offsets[index] - 1] <= ord(" ")
        and tokens[index][0] not in habits.separators
        and tokens[index - 1][-1] not in habits.separators
    ]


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
