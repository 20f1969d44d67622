"""Lines that repeat a pattern under other names, and the one name in them that did not follow.

The *pattern* is a run of lines, and the *echo* is a run of the same shape nearby. A *renaming* is some words
that the echo has in the place of the pattern's, such as `height` for `width`. A name is *stale* if the echo
keeps it though it holds the renamed words.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from astonish.risk.codebase.search import Codebase
from astonish.syntax.code import Category
from astonish.syntax.outline.entries import spans_around
from astonish.syntax.outline.files import Outline
from astonish.syntax.outline.lines import Line, Shape
from astonish.syntax.outline.nodes import holds
from astonish.syntax.outline.words import Subwords, are_opposites, difference, respelled, subwords

_REACH = 120  # rows between a pattern and its echo
_NEAREST_PATTERNS = 3
_LONGEST_RUN = 40  # lines
_NEAR = 15  # rows
_MOST_USES_READ = 20
_LINES_APART = 3  # between a pattern and a near echo
_NAME, _STRING = int(Category.NAME), int(Category.STRING)
_KEY = re.compile(r"[^\W\d][\w.-]*")
_ASSIGNS = ("=", ":=", ":", "=>")

Renaming = tuple[Subwords, Subwords]


class StaleName(NamedTuple):
    line: Line
    at: int  # of the token
    expected: str
    pattern: Line  # the line that it echoes
    renamed: tuple[str, str]  # a name in the pattern, and what the echo has for it
    times_renamed: int
    times_seen_renamed: int  # of those, how many are of this very name
    is_source_of_a_variable: bool  # the line only fills a variable, whose name is all that was renamed


class _Place(NamedTuple):
    pattern: Line
    echo: Line
    at: int

    @property
    def old(self) -> str:
        return self.pattern.tokens[self.at]

    @property
    def new(self) -> str:
        return self.echo.tokens[self.at]


def stale_names(file: Outline, rows: Collection[int], code: Codebase) -> list[StaleName]:
    """The stale names on the given rows."""
    return code.remembered((StaleName, file, frozenset(rows)), lambda: list(_stale_names(file, rows, code)))


def _stale_names(file: Outline, rows: Collection[int], code: Codebase) -> Iterator[StaleName]:
    lines = [line for span in spans_around(rows, _REACH) for line in file.lines(span)]
    shapes = [line.shape for line in lines]
    by_shape = defaultdict(list)
    for at, shape in enumerate(shapes):
        by_shape[shape].append(at)
    compared, reported = set[tuple[int, int]](), set[int]()
    for at, line in enumerate(lines):
        alike = by_shape[shapes[at]]
        if line.row not in rows or len(alike) < 2 or line.weight < 2 or file.is_markup(line.row):
            continue
        middle = bisect_left(alike, at)
        near = alike[max(middle - _NEAREST_PATTERNS, 0) : middle] + alike[middle + 1 : middle + 2]
        for other in sorted(near, key=lambda other: abs(other - at)):
            is_later_paste = other > at and lines[other].row in rows
            if is_later_paste or (at, other) in compared or abs(lines[other].row - line.row) > _REACH:
                continue
            run = _Run(lines, shapes, at, other)
            compared.update((echo, echo + other - at) for echo in run.span)
            for stale in run.stale_names(file, code):
                if stale.line.row in rows and stale.line.row not in reported:
                    siblings = (lines[one] for one in by_shape[stale.line.shape])
                    is_shared = stale.times_seen_renamed < 3 and _is_shared_by_siblings(stale, siblings)
                    if not (is_shared or _is_at_home(file, stale)):
                        reported.add(stale.line.row)
                        yield stale


class _Run:
    """The longest echo around a line that follows its pattern under one set of renamings, without overlap."""

    def __init__(self, lines: list[Line], shapes: list[Shape], echo: int, pattern: int) -> None:
        self._renamed: dict[Renaming, list[_Place]] = {}
        self._kept: list[_Place] = []
        shift, first, last = pattern - echo, echo, echo
        room = min(abs(shift), _LONGEST_RUN)

        def takes(at: int) -> bool:
            is_there = min(at, at + shift) >= 0 and max(at, at + shift) < len(lines)
            return is_there and shapes[at] == shapes[at + shift] and self._add(lines[at + shift], lines[at])

        if takes(echo):
            while last - first + 1 < room and takes(first - 1):
                first -= 1
            while last - first + 1 < room and takes(last + 1):
                last += 1
        self.span = range(first, last + 1)
        self._patterns = lines[first + shift : last + shift + 1]
        self._is_near = abs(shift) - len(self.span) <= _LINES_APART

    def _add(self, pattern: Line, echo: Line) -> bool:
        """Take in a pair of lines, unless it renames a name in a second way, or makes a chain or a swap."""
        places = [_Place(pattern, echo, at) for at in range(len(echo.tokens)) if _is_nameable(echo, at)]
        renamed = [(difference(place.old, place.new), place) for place in places if place.old != place.new]
        renamings = {*self._renamed, *(renaming for renaming, _ in renamed)}
        olds = [old for old, _ in renamings if old]
        if len({*olds}) < len(olds) or any(new in olds for _, new in renamings):
            return False
        for renaming, place in renamed:
            self._renamed.setdefault(renaming, []).append(place)
        self._kept += [place for place in places if place.old == place.new]
        return True

    def stale_names(self, file: Outline, code: Codebase) -> Iterator[StaleName]:
        if len(self._renamed) > 2 + len(self.span) // 4:  # the runs have only their shape in common
            return
        if not self._is_near and sum(line.weight >= 2 for line in self._patterns) < 2:
            return
        for renaming, renamed in self._renamed.items():
            found = self._left_over(renaming, renamed)
            if found and self._is_slip(file, *found, renaming, code):
                (stale, expected), first = found, renamed[0]
                yield StaleName(
                    line=stale.echo,
                    at=stale.at,
                    expected=expected,
                    pattern=stale.pattern,
                    renamed=(first.old, first.new),
                    times_renamed=len(renamed),
                    times_seen_renamed=sum(place.old == stale.old for place in renamed),
                    is_source_of_a_variable=len(renamed) == 1 and first.echo is stale.echo,
                )

    def _left_over(self, renaming: Renaming, renamed: list[_Place]) -> tuple[_Place, str] | None:
        """The one kept name that the renaming applies to, and what it would become."""
        (old, new), whole = renaming, {place.old: place.new for place in renamed}
        stale = [(place, whole[place.new]) for place in self._kept if place.new in whole]
        if not stale and (anchored := _anchored(renaming, renamed)):
            holding = [place for place in self._kept if anchored[0][0] in subwords(place.new)]
            stale = [(place, name) for place in holding if (name := respelled(place.new, *anchored))]
        if len(stale) != 1:
            return None
        # The pattern may have both words, as with `left.right`, and then the echo may too.
        names = [name for line in self._patterns for name in line.names]
        has_both = (
            old
            and new
            and (
                any(respelled(name, new, old) for name in names)
                or any(respelled(place.new, old, new) for place in renamed)
            )
        )
        return None if has_both or stale[0][1] in names else stale[0]

    def _is_slip(
        self, file: Outline, stale: _Place, expected: str, renaming: Renaming, code: Codebase
    ) -> bool:
        renamed = self._renamed[renaming]
        if _is_a_keyword(stale):
            return False
        if stale.echo.is_import:  # one module may well hold both
            return False
        if any(_are_in_one_path(stale, place) for place in renamed) or _only_declares(stale):
            return False
        has_a_letter = any(len(words) == len("".join(words)) == 1 for words in renaming)
        if has_a_letter and not are_opposites(
            *renaming
        ):  # in arithmetic, any letter may stand beside any other
            return False
        namesakes = [place for place in renamed if place.old == stale.old]
        is_seen_renamed = bool(namesakes)
        if len(renamed) > 1 and namesakes and all(_role(place) != _role(stale) for place in namesakes):
            return False
        if len(renamed) == 1:
            if not (self._is_near and _follows_from_one(file, stale, renamed[0])):
                return False
            if renamed[0].echo is stale.echo:
                is_source = len(self._renamed) == 1 and _is_a_source(file, stale, expected, renaming)
                return is_source and _could_stand_there(file, stale, expected, renaming)
        elif len(renamed) < (2 if self._is_near else 3):
            return False
        if _is_fixed_by_its_place(file, stale, expected, renamed, code):
            return False
        is_plain_copy = self._is_near and len(self._renamed) == 1
        if is_plain_copy and is_seen_renamed:
            return True
        if is_plain_copy and len(renamed) > 1 and _is_known(file, stale, expected, code):
            return True
        return (all(renaming) or is_seen_renamed) and _could_stand_there(file, stale, expected, renaming)


def _anchored(renaming: Renaming, renamed: list[_Place]) -> Renaming | None:
    """Widen a renaming that only adds or drops words by the words that always stand beside them."""
    if all(renaming):
        return renaming
    if len(renamed) < 2:
        return None
    old, new = subwords(renamed[0].old), subwords(renamed[0].new)
    at = next(
        (at for at, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1]),
        min(len(old), len(new)),
    )
    for before, after in ((1, 1), (1, 0), (0, 1)):
        start = max(at - before, 0)
        wider = old[start : at + len(renaming[0]) + after], new[start : at + len(renaming[1]) + after]
        if all(wider) and all(
            subwords(respelled(place.old, *wider) or "") == subwords(place.new) for place in renamed
        ):
            return wider
    return None


def _is_known(file: Outline, place: _Place, expected: str, code: Codebase) -> bool:
    """Whether the project has the expected member, type or constant. A variable must be its function's."""
    line, at = place.echo, place.at
    if not line.is_name(at):
        return False
    if line.is_member(at) or expected[0].isupper():
        return code.has_word(expected, file.family)
    node = file.node_of(line, at)
    return node is not None and file.reader.is_type(node) and bool(file.offsets_of(expected))


def _is_nameable(line: Line, at: int) -> bool:
    """A name, or a string that holds only one, such as `"Max-Age"`."""
    return line.is_name(at) or (
        line.categories[at] == _STRING and bool(_KEY.fullmatch(line.tokens[at].strip("'\"")))
    )


def _are_in_one_path(one: _Place, other: _Place) -> bool:
    """Whether a word comes twice by chance, as in `entry.next.next` and `Ok(Ok(x))`."""
    first, last = sorted((one.at, other.at))
    is_nested = one.old == other.old and one.echo.tokens[first + 1 : last] == ("(",)
    return one.echo is other.echo and (is_nested or all(map(one.echo.is_member, range(last, first, -2))))


def _is_fixed_by_its_place(
    file: Outline, stale: _Place, expected: str, renamed: list[_Place], code: Codebase
) -> bool:
    """Whether a name is as it is for a reason of its own, whatever was renamed near it."""
    line, at = stale.echo, stale.at
    node, function = file.node_of(line, at), file.function_at(line.row)
    if function and not any(place.echo.row in function.rows for place in renamed):
        return True  # the renaming is the next function's
    if file.traits.has_implicit_members and _is_implicit_member(stale):
        return True  # its place decides which type it is of
    if function and function.name == expected:  # it would call itself, unless it hands on or has an overload
        if line.after(at) != "(" or line.is_member(at):
            return False
        return sum(one.name == expected for one in file.functions(range(file.source.rows))) == 1
    if line.tokens[at - 1] == "'" or (
        node and file.reader.is_type(node) and line.tokens[at - 1] in ("public", "(")
    ):
        return True  # a lifetime, what an override returns, or a cast
    if node and file.reader.is_type(node) and node.parent and "parameter" in node.parent.type:
        return True  # as in `IntSlice(name string)`; the compiler minds a parameter's type
    is_tested_type = line.tokens[at - 1] in ("is", "as") and node and file.reader.is_type(node)
    if is_tested_type and not any(place.old[0].isupper() for place in renamed):
        return True  # only variables were renamed, which were named after this type
    if any(place.old == stale.old and _kind(place) == _kind(stale) for place in renamed):
        return False
    if (
        _kind(stale) != "key"
        and len(subwords(stale.new)) == 1
        and len(renamed) > 1
        and all(len(subwords(place.old)) > 1 for place in renamed)
    ):
        return True  # a plain word that longer names only hold, as `level` is in `level_range`
    if _kind(stale) == "variable":  # if only keys were renamed, this is what holds them
        return all(_kind(place) == "key" for place in renamed)
    if _kind(stale) == "key":
        return False
    if len(subwords(expected)) > 1:
        return not code.has_word(expected, file.family)
    member = f"{line.tokens[at - 1]}{expected}".encode()
    is_known = any(member in one.source.text for one in code.holding([expected], file.family))
    return not (is_known or are_opposites(*difference(stale.new, expected)))


def _is_implicit_member(place: _Place) -> bool:
    before = place.echo.tokens[: place.at][-2:]
    return before[1:] == (".",) and before[0] in ("=", "==", "!=", "(", "[", ",", ":", "case", "return")


def _kind(place: _Place) -> str:
    return (
        "member" if place.echo.is_member(place.at) else "variable" if place.echo.is_name(place.at) else "key"
    )


def _role(place: _Place) -> str:
    """What tells apart things that only share a name, as in `table[item.size].size`."""
    pattern, echo, at = place
    before = echo.tokens[:at]
    if before[-1:] in (("struct",), ("enum",), ("union",)):
        return "type"
    if echo.is_member(at) and before.count("[") > before.count("]"):
        return "index"
    return "member of another" if echo.is_member(at) and pattern.tokens[:at][-2:] != before[-2:] else "name"


def _is_a_keyword(place: _Place) -> bool:
    """Whether the function called decides the name, as in `f(size=limit)` beside `f(size=size)`."""
    line, at = place.pattern, place.at
    return not line.is_member(at) and line.after(at) in _ASSIGNS and line.after(at + 1) == place.old


def _only_declares(place: _Place) -> bool:
    """Whether the line is like `int size;` or `size = 0`."""
    line = place.echo
    if line.weight > 2 or "(" in line.tokens or line.tokens[0] == "return":
        return False
    return line.has_literal if line.after(place.at) == "=" else place.at == 1 == len(line.tokens) - 1


def _follows_from_one(file: Outline, stale: _Place, renamed: _Place) -> bool:
    """Whether a single renaming is reason enough to expect another."""
    if (renamed.echo.row, renamed.at) > (stale.echo.row, stale.at):
        return False
    function = file.function_at(stale.echo.row)
    is_assigned = renamed.echo.after(renamed.at) in _ASSIGNS and bool(renamed.echo.after(renamed.at + 1))
    if renamed.echo is stale.echo:  # as in `height = box.width`
        return is_assigned and subwords(renamed.old) == _noun(stale.old)
    if renamed.old != stale.old or function is None:
        return False
    if function.name == renamed.new:  # the pattern passes the call on to its namesake, and so should the echo
        receiver = "".join(stale.echo.tokens[max(stale.at - 4, 0) : stale.at])
        return receiver.endswith(("super.", "super().", "base.", "parent::", "delegate."))
    # One variable is set and the other is read, as in `b = find(); check(a)`.
    is_together = stale.echo.row - renamed.echo.row <= 2 and function is file.function_at(stale.pattern.row)
    return is_assigned and is_together and not stale.echo.is_member(stale.at)


def _noun(name: str) -> Subwords:
    words = subwords(name)
    return words[1:] if words[0] == "get" else words


def _could_stand_there(file: Outline, place: _Place, expected: str, renaming: Renaming) -> bool:
    """Whether the expected name exists. A variable must be one of that function's."""
    line, at = place.echo, place.at
    node = file.node_of(line, at)
    if node is None or file.reader.is_type(node) or line.tokens[max(at - 1, 0)] == "new":
        return False
    function = file.function_around(node)
    if function is None or function.body is None or not holds(function.body, node):
        return False
    is_call, is_member = line.after(at) == "(", line.is_member(at) or not line.is_name(at)
    if is_member and are_opposites(*renaming):
        return True
    word = expected.strip("'\"$@#")
    is_variable = not (is_member or is_call or word.isupper() or expected[0] == "@")
    rows = [row for row in map(file.row_of, file.offsets_of(word)) if not is_variable or row in function.rows]
    return any(
        # A field may be known only from its declaration, but a local variable of that name is no field.
        not line.is_member(at) or other.is_member(index) or other.row not in function.rows or other is line
        for other in filter(None, map(file.line, rows[:_MOST_USES_READ]))
        for index, token in enumerate(other.tokens)
        if token == expected and (other.after(index) == "(") == is_call
    )


def _is_a_source(file: Outline, place: _Place, expected: str, renaming: Renaming) -> bool:
    """Whether the expected name is to be had where the stale one is. One value may well fill two."""
    line, at = place.echo, place.at
    old, new = map("".join, renaming)
    if min(len(old), len(new)) > 2 and (old in new or new in old):  # as with `host` and `hostname`
        return False
    if line.is_name(at) and not line.is_member(at) and line.after(at) != "(":
        function = file.function_at(line.row)
        return function is not None and {place.new, expected} <= {one.name for one in function.parameters}
    if are_opposites(*renaming) or not line.is_member(at):
        return True
    if not all(renaming):  # as in `page_id = page.id`
        return False
    is_read_elsewhere = "".join([*line.tokens[at - 2 : at], expected]).encode() in file.source.text
    others = [
        other for other in file.lines(range(line.row - _NEAR, line.row + _NEAR)) if other.shape == line.shape
    ]
    in_step = [other for other in others if _noun(other.tokens[at]) in map(subwords, other.tokens[: at - 2])]
    return (
        is_read_elsewhere
        or len(in_step) > 1
        or any(
            line.row != file.row_of(one) and not file.function_at(file.row_of(one))
            for one in file.offsets_of(expected)
        )
    )


def _is_shared_by_siblings(stale: StaleName, siblings: Iterable[Line]) -> bool:
    """Whether yet another echo keeps the name too, which makes it a constant of the pattern."""
    name, siblings = stale.line.tokens[stale.at], list(siblings)
    keeping = {
        line.tokens
        for line in siblings
        if line.tokens[stale.at] == name and abs(line.row - stale.line.row) <= _REACH
    }
    mended = (*stale.line.tokens[: stale.at], stale.expected, *stale.line.tokens[stale.at + 1 :])
    is_one_of_a_series = any(
        line.tokens == mended and abs(line.row - stale.line.row) <= _LINES_APART for line in siblings
    )
    return is_one_of_a_series or bool(keeping - {stale.line.tokens, stale.pattern.tokens})


def _is_at_home(file: Outline, stale: StaleName) -> bool:
    """Whether the pattern is in another function, and the echo's own function makes much use of the name."""
    function, name = file.function_at(stale.line.row), stale.line.tokens[stale.at]
    if function is None or function is file.function_at(stale.pattern.row) or stale.line.is_member(stale.at):
        return False
    return sum(name in line.tokens for line in file.lines(function.rows)) > 3
