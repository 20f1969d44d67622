"""Lines whose only change is that they define or call a function by its new name."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from astonish.core.arrays import Array
from astonish.history.edits.edit import CodeDelta, Edit
from astonish.history.edits.moves import Moved
from astonish.syntax.code import Category, Code
from astonish.syntax.functions import Function, short_name

_ROWS_OF_A_HEADER = 3  # annotations may stand above the name

Line = tuple[int, ...]  # the symbols of its tokens


def following_renames(files: Sequence[tuple[Edit, CodeDelta]], old_name: dict[int, int]) -> list[Moved]:
    """Which lines only follow from functions having these new names."""
    found = [Moved.none_of(edit) for edit, _ in files]
    if not old_name:
        return found
    removed = [_lines(delta.forgotten, edit.removed["row"]) for edit, delta in files]
    waiting = Counter(line for lines in removed for line in lines)
    taken = Counter[Line]()
    for (edit, delta), flags in zip(files, found, strict=True):
        for index, line in enumerate(_lines(delta.learned, edit.written["row"])):
            before = tuple(old_name.get(symbol, symbol) for symbol in line)
            if before != line and taken[before] < waiting[before]:
                flags.written[index] = True
                taken[before] += 1
    for lines, flags in zip(removed, found, strict=True):
        for index, line in enumerate(lines):
            flags.removed[index] = taken[line] > 0
            taken[line] -= 1
    return found


def old_names(files: Sequence[tuple[Edit, CodeDelta]], moves: Sequence[Moved]) -> dict[int, int]:
    """The symbol that each renamed function had, by the one that it has.

    It kept its body, wherever it went, and a call was renamed with it. With none, whatever calls it from
    elsewhere, or by convention, may have been forgotten.
    """
    before = {short_name(f.before.name) for edit, _ in files for f in edit.functions if f.before}
    after = {short_name(f.after.name) for edit, _ in files for f in edit.functions if f.after}
    if before <= after or after <= before:
        return {}
    gone: dict[Line, int] = {}
    fresh: dict[Line, int] = {}
    for (edit, delta), moved in zip(files, moves, strict=True):
        unmoved = Counter(edit.written["function"][~moved.written].tolist())
        for index, (old, new, *_) in enumerate(edit.functions):
            if old and short_name(old.name) not in after:
                gone.update(_headers(delta.forgotten, old))
            # Only its header may be new. A new function of one line has no body to know it by.
            has_old_body = unmoved[index] == 1 and new and (old or new.end_line > new.start_line)
            if new and has_old_body and short_name(new.name) not in before:
                fresh.update(_headers(delta.learned, new))
    uses = Counter(symbol for _, delta in files for symbol in delta.written.tokens["symbol"].tolist())
    renamed = {symbol: gone[rest] for rest, symbol in fresh.items() if gone.get(rest, symbol) != symbol}
    return {new: old for new, old in renamed.items() if uses[new] > 1}


def _headers(code: Code, function: Function) -> Iterator[tuple[Line, int]]:
    """Each of a function's first lines with its name blanked, and that name, which is known by its length."""
    rows = code.lines["row"] - (function.start_line - 1)
    header = code.select(
        (rows >= 0) & (rows < min(_ROWS_OF_A_HEADER, function.end_line - function.start_line + 1))
    )
    for tokens in np.split(header.tokens, header.lines["tokens"].cumsum()[:-1]):
        is_name = (tokens["category"] == Category.NAME.value) & (
            tokens["width"] == len(short_name(function.name).encode())
        )
        symbols = tokens["symbol"].tolist()
        for place in np.flatnonzero(is_name).tolist():
            yield (*symbols[:place], 0, *symbols[place + 1 :]), symbols[place]


def _lines(code: Code, rows: Array) -> list[Line]:
    """The lines on these rows. Each begins with its nesting, since a dedent changes no token."""
    symbols, ends = code.tokens["symbol"].tolist(), code.lines["tokens"].cumsum()
    chosen = np.searchsorted(code.lines["row"], rows)
    columns = code.lines["nesting"], ends - code.lines["tokens"], ends
    rows_of_columns = zip(*(column[chosen].tolist() for column in columns), strict=True)
    return [(nesting, *symbols[start:end]) for nesting, start, end in rows_of_columns]
