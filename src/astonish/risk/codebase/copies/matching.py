"""Lining some code up with an original, and measuring how alike the two are."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from astonish.risk.codebase.copies.original import ASYNC_WORDS, CONTEXT, Original, synchronous, twin_name
from astonish.risk.codebase.likeness import likeness
from astonish.syntax.code import Category
from astonish.syntax.outline.definitions import Definition
from astonish.syntax.outline.files import Outline
from astonish.syntax.outline.lines import Line, Tokens
from astonish.syntax.outline.words import subwords

_LIKE = 0.75
_ROWS_OFF = 4  # from where the words suggested

Names = dict[str, str]  # each of the original's, and what the copy has for it


@dataclass(frozen=True, eq=False)
class Match:
    original: Original
    file: Outline
    function: Definition
    first: Line  # of its core or, for an insertion, the line after
    core: list[Line]
    rows: range  # of its core; for an insertion it is empty, and starts where the lines would go
    names: Names
    like: list[Line]  # the original's lines around the core that have a like line here

    def renamed(self, tokens: Iterable[str]) -> Tokens:
        return tuple(self.names.get(token, token) for token in tokens)

    @property
    def is_renamed(self) -> bool:
        """Whether it has other names, apart from its function's own."""
        return any(mine not in (theirs, self.original.name) for mine, theirs in self.names.items())

    @property
    def is_twin(self) -> bool:
        is_namesake = bool(self.original.name) and twin_name(self.function.name) == twin_name(
            self.original.name
        )
        return is_namesake and not self.is_in_the_same_function

    @cached_property
    def is_in_the_same_function(self) -> bool:
        """Whether it is in the original's function. In a later version of the file, the signature tells."""
        new = self.original.new
        if self.file.path != new.path:
            return False
        own = new.function_at(min(self.original.rewrite.new_rows.start, new.rows[-1]))
        if own is None or self.file is new:
            return own is self.function
        return (own.owner, own.signature) == (self.function.owner, self.function.signature)

    @property
    def is_in_the_other_form(self) -> bool:
        """Whether only one of the two files is asynchronous."""
        return (b"await " in self.file.source.text) != (b"await " in self.original.old.source.text)

    @property
    def core_weight(self) -> int:
        return sum(line.weight for line in self.core)

    @property
    def weight(self) -> int:
        """The words and literals that it has in common with the original, in one run."""
        return self.core_weight + sum(line.weight for line in self.like)

    @cached_property
    def function_share(self) -> float:
        """The share of the two functions' lines that read the same."""
        mine = [
            line for line in self.original.old.lines(self.original.rewrite.old_function_rows) if line.weight
        ]
        theirs = [synchronous(line) for line in self.file.lines(self.function.rows) if line.weight]
        known = set(theirs)
        return sum(self.renamed(synchronous(line)) in known for line in mine) / max(len(mine), len(theirs), 1)

    @property
    def has_other_constants(self) -> bool:
        """Whether it differs at the core in more than its variables, as parallel code does on purpose."""
        original = self.original
        return any(
            twin_name(self.names.get(token, token)) != twin_name(token)
            and (token, self.names[token], line.after(at)) != (original.name, self.function.name, "(")
            and (line.is_member(at) or token[0].isupper() or line.after(at) == "(")
            for line in (*original.above[:2], *original.core, *original.below[:1])
            for at, token in enumerate(line.tokens)
        )

    @property
    def is_specialised(self) -> bool:
        """Whether the edit brings in a word that is around the original, and not around this."""
        original, near = self.original, self.file.lines(range(self.rows.start - CONTEXT, self.rows.stop + 2))
        ours = _subwords_in([*original.above, *original.below[:2]]) | {
            *subwords(original.rewrite.function_name)
        }
        theirs = _subwords_in(near) | {*subwords(f"{self.function.owner} {self.function.name}")}
        return bool((_subwords_in(original.rewrite.written) - _subwords_in(original.core)) & (ours - theirs))


def match_near(original: Original, file: Outline, row: int) -> Match | None:
    """The best match whose core starts near a row, in the body of a function."""
    lines = file.lines(range(row - 3 * CONTEXT, row + len(original.rewrite.old_rows) + 3 * CONTEXT))
    starts = [
        at for at, line in enumerate(lines) if abs(line.row - row) <= _ROWS_OFF and row in file.product_rows
    ]
    matches = filter(None, (_match_at(original, file, lines, at) for at in starts))
    return max(matches, key=lambda match: match.weight, default=None)


def _match_at(original: Original, file: Outline, lines: list[Line], at: int) -> Match | None:
    names, core = Names(), lines[at : at + len(original.core)]
    if len(core) < len(original.core):
        return None
    if not all(_is_renaming(mine, theirs, names) for mine, theirs in zip(original.core, core, strict=True)):
        return None
    if any(names.get(token, token) != token for token in original.rewrite.lost):
        return None  # what the rewrite took out must be there to the letter
    if not (core or _in_step(original.below[:1], lines[at : at + 1], Names())):
        return None
    above = _in_step(original.above, lines[:at][::-1], names)
    below = _in_step(original.below, lines[at + len(core) :], names)
    has_both_neighbours = above and below and [above[0], below[0]] == [original.above[0], original.below[0]]
    function = file.function_at(lines[at].row) if core or has_both_neighbours else None
    if function is None or not _is_in_the_body(file, function, lines[at]):
        return None  # a signature is changed on purpose
    rows = (
        range(core[0].row, core[-1].row + 1) if core else range(lines[at - 1].row + 1, lines[at - 1].row + 1)
    )
    return Match(
        original=original,
        file=file,
        function=function,
        first=lines[at],
        core=core,
        rows=rows,
        names=names,
        like=[line for line in (*above, *below) if line.weight],
    )


def _is_in_the_body(file: Outline, function: Definition, line: Line) -> bool:
    node = file.node_of(line, 0)
    return bool(node and function.body and node.start_byte >= function.body.start_byte) and line.tokens != (
        "{",
    )


def _is_renaming(mine: Line, theirs: Line, names: Names) -> bool:
    """Whether two lines differ only in a few names, in step with `names`, to which those are added."""
    ours, others = synchronous(mine), synchronous(theirs)
    if len(ours) != len(others):
        return False
    own_names, their_names = mine.names, theirs.names
    pairs = {one: other for one, other in zip(ours, others, strict=True) if one != other or one in own_names}
    differing = {one: other for one, other in pairs.items() if one != other}
    if not all(one in own_names and other in their_names for one, other in differing.items()):
        return False
    is_consistent = tuple(pairs.get(token, token) for token in ours) == others and all(
        names.get(one, other) == other for one, other in pairs.items()
    )
    fresh = [
        one for one, other in differing.items() if one not in names and twin_name(one) != twin_name(other)
    ]
    if is_renaming := is_consistent and 3 * len(fresh) <= mine.weight:
        names |= pairs
    return is_renaming


def _in_step(mine: list[Line], theirs: list[Line], names: Names) -> list[Line]:
    """Going away from a core, the lines that have a like line on the other side, until two have none."""
    found, at, misses = list[Line](), 0, 0
    for line in mine:
        for step, other in enumerate(theirs[at : at + (3 if found or misses else 1)]):
            if _is_renaming(line, other, names) or likeness(line, other) >= _LIKE:
                found.append(line)
                at, misses = at + step + 1, 0
                break
        else:
            misses += 1
        if misses == 2:
            break
    return found


def _subwords_in(lines: list[Line]) -> set[str]:
    tokens = (
        t
        for line in lines
        for t, kind in zip(line.tokens, line.categories, strict=True)
        if kind >= Category.NAME
    )
    return {word for token in tokens for word in subwords(token)} - ASYNC_WORDS
