"""A language's layout rules, and the notes that they make on a tree."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from tree_sitter import Node

from astonish.syntax.layout.includes import Include, includes_in

Rule = Callable[["Site", "Notes"], None]


@dataclass(frozen=True)
class Layout:
    """What is layout in one language, beyond white space and comments.

    Each list holds node kinds, separated by spaces. In `rules` and `optional`, `a/b` is a `b` whose parent is
    an `a`, and overrides a plain `b`. A comma's rule is asked only about the last of its list.
    """

    rules: Mapping[str, Rule] = field(default_factory=dict)  # by the list of kinds that each reads
    optional: str = ""  # tokens that mean nothing, unless a rule keeps them
    sequences: str = ""  # only white space may part the children of these, so where each starts is code
    starts: str = ""  # white space decides whether one of these starts
    indented: str = ""  # blocks that indentation makes
    keeps_carriage_returns: bool = False  # the CR of a CRLF is part of a line's last word

    @cached_property
    def rule_of(self) -> dict[str, Rule]:
        listed = {**self.rules, self.optional: optional}
        return {kind: rule for kinds, rule in listed.items() for kind in kinds.split()}


class Site:
    """A node that knows its parent, which the parser finds only by searching down from the root."""

    __slots__ = ("_up", "node")

    def __init__(self, node: Node, up: "Site | None" = None) -> None:
        self.node, self._up = node, up

    @property
    def up(self) -> "Site":
        """Its parent. The root is its own."""
        return self._up or self


class Passage(NamedTuple):
    """Tokens that mean the same as any others with this key, however they are cut up."""

    start: int
    end: int
    key: bytes


class Import(NamedTuple):
    """A statement that may move, or be merged with its neighbours."""

    start: int
    end: int
    paths: frozenset[bytes]  # each thing that it imports, with the place that it may not leave
    include: Include | None = None  # in C, where only sorting may move it


class Notes:
    """What the rules found in one text. Places are byte offsets."""

    def __init__(self, text: bytes, rules: Mapping[str, Rule], depth: int = 0) -> None:
        self.text, self.rules, self.depth = text, rules, depth
        self.dropped: set[int] = set()  # where tokens start that mean nothing
        self.kept: set[int] = set()  # and where optional ones start that mean something
        self.spellings: dict[int, bytes] = {}  # of leaves, with a line for each of their rows
        self.passages: list[Passage] = []
        self.imports: list[Callable[[Notes], Import | None]] = []  # few edits need these read
        self.spaces: list[int] = []  # in tokens that have meaningful white space beside them
        self.read: set[int] = set()  # the ids of nodes that a rule need not read again
        self.children: dict[int, list[Node]] = {}  # of nodes that have many, by id
        self.bindings: dict[int, dict[bytes, bytes]] = {}  # by where a run of imports starts: what wins

    @cached_property
    def includes(self) -> dict[int, Include]:
        """The text's includes, by where each starts."""
        return includes_in(self.text)

    def of(self, node: Node) -> bytes:
        return self.text[node.start_byte : node.end_byte]

    def drop(self, *nodes: Node) -> None:
        self.dropped.update(node.start_byte for node in nodes)

    def drop_brackets(self, node: Node) -> None:
        self.dropped.update((node.start_byte, node.end_byte - 1))

    def spell(self, node: Node, spelling: bytes) -> None:
        self.spellings[node.start_byte] = spelling

    def is_new(self, node: Node) -> bool:
        """True the first time that it is asked of a node."""
        known = node.id in self.read
        self.read.add(node.id)
        return not known

    def words(self, site: Site) -> Iterator[bytes]:
        """The canonical tokens of code that is not flattened, because it lies within a string."""
        inner, pending = Notes(self.text, self.rules, self.depth + 1), [site]
        while pending:
            site = pending.pop()
            node = site.node
            if rule := self.rules.get(f"{site.up.node.type}/{node.type}") or self.rules.get(node.type):
                rule(site, inner)
            if node.start_byte in inner.spellings:
                yield inner.spellings[node.start_byte]
            elif node.child_count:
                pending += [Site(child, site) for child in reversed(node.children) if not child.is_extra]
            elif node.start_byte not in inner.dropped or node.start_byte in inner.kept:
                yield self.of(node)


def followed_by(pattern: bytes, comment: bytes = rb"//[^\n]*|/\*.*?\*/") -> re.Pattern[bytes]:
    """Matches at the end of a token if the next one begins with the pattern."""
    return re.compile(rb"(?:\s|%s)*+(?:%s)" % (comment, pattern), re.DOTALL)


def optional(site: Site, notes: Notes) -> None:
    notes.drop(site.node)


def as_written(site: Site, notes: Notes) -> None:
    """The rule that exempts a node from a more general one."""


def under(parents: str, kinds: str) -> str:
    """The list of each of the kinds as a child of each of the parents."""
    return " ".join(f"{parent}/{kind}" for parent in parents.split() for kind in kinds.split())


def each(*rules: Rule) -> Rule:
    def apply(site: Site, notes: Notes) -> None:
        for rule in rules:
            rule(site, notes)

    return apply
