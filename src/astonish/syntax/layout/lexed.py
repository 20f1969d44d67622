"""What white space and quotes mean in the languages that have no grammar."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from astonish.syntax.layout import literals

_GOES_ON = re.compile(rb"(?:[-,.=+*/%&|^<~(\[{\\]|[-=|%]>|\b(?:and|or|_))\Z")
_CARRIES_ON = re.compile(rb"[.)\]{}:=]|\?[.:]|&&|\|[|>]|(?:else|catch|finally|extends|with|where)\Z")


@dataclass(frozen=True)
class Habits:
    """Unless it says otherwise, a language is free in form, and each kind of quote has its own meaning."""

    ends_at_lines: bool = False  # a line break can end a statement
    indented: bool = False  # indentation makes blocks
    separators: bytes = b""  # if any, white space parts words, except beside these
    spell: Callable[[bytes], bytes] | None = None  # a string


def _block_margin(text: bytes) -> bytes:
    return literals.without_margin(text) if text.startswith(b'"""') else text


_GROUPS = {
    "cython gdscript mojo boo sage": Habits(True, True, spell=literals.either_quote),
    "coffeescript livescript moonscript": Habits(True, True, spell=literals.interpolating(rb"#")),
    "nimrod haskell fsharp elm idris agda lean lean4 purescript koka scala": Habits(True, True),
    "fish tcsh batch": Habits(True, separators=b";|&", spell=literals.interpolating(rb"[\\$`!%]")),
    "tcl": Habits(True, separators=b";"),
    "powershell": Habits(True, separators=b";|(){}=,+", spell=literals.interpolating(rb"[\\$`]")),
    "groovy": Habits(True, spell=literals.interpolating(rb"\$")),
    "splus": Habits(True, spell=literals.either_quote),
    "swift julia elixir": Habits(True, spell=_block_margin),
    "kotlin crystal odin awk matlab octave vb.net vbscript fortran fortranfixed nasm gas vim": Habits(True),
    "perl perl6": Habits(spell=literals.interpolating(rb"[\\$@]")),
    "lua luau dart html actionscript actionscript3 qml solidity": Habits(spell=literals.either_quote),
}
HABITS = {name: habits for names, habits in _GROUPS.items() for name in names.split()}


def statement_starts(tokens: Sequence[bytes], first_tokens: Sequence[int], habits: Habits) -> list[int]:
    """Which of the tokens that begin lines begin statements, going by their neighbours and by brackets."""
    starts, firsts = [], set(first_tokens)
    opened: list[int] = []
    for index, token in enumerate(tokens):
        if index in firsts:
            before = tokens[index - 1] if index else b""
            if habits.separators:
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
