"""Calls: what is called, with what, and what becomes of the result."""

from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from tree_sitter import Node

from astonish.syntax.languages.records.reader import Reader
from astonish.syntax.outline.nodes import (
    bare,
    first_row,
    holds,
    parts,
    text_of,
)
from astonish.syntax.outline.words import WORD


class Fate(Enum):
    """What becomes of a call's result."""

    DROPPED = auto()  # the call is a statement
    DISCARDED = auto()  # on purpose, as with `(void)` or `_ =`
    ASSIGNED = auto()
    TESTED = auto()  # or compared, or computed with
    RECEIVER = auto()  # of a member or an index
    PASSED = auto()
    RETURNED = auto()
    UNKNOWN = auto()  # such as the last expression of a block, which may be its value


class Use(NamedTuple):
    fate: Fate
    is_awaited: bool
    name: str  # what it is assigned to, the member that is taken, or the function that it is passed to
    holder: Node  # that takes the result
    is_entered: bool = False  # by `async with` or an asynchronous loop, which wait for it


@dataclass(frozen=True)
class Call:
    node: Node
    name_node: Node
    name: str
    reader: Reader

    @classmethod
    def of(cls, node: Node, reader: Reader) -> "Call | None":
        """Read a call. It is None where what is called has no name."""
        name_node = reader.called_name(node)
        # To recover from an error, the parser may make up a name with no text.
        name = bare(text_of(name_node)) if name_node else ""
        return cls(node, name_node, name, reader) if name_node and name else None

    @property
    def row(self) -> int:
        return first_row(self.name_node)

    @cached_property
    def receiver(self) -> str:
        """What stands before its name, without white space: `self.db.` for `self.db.close()`."""
        start = self.reader.start_of_receiver(self.node) - self.node.start_byte
        before = (self.node.text or b"")[start : self.name_node.start_byte - self.node.start_byte]
        return "".join(before.decode(errors="replace").removeprefix("await ").split())

    @property
    def owner(self) -> str:
        """The last word of its receiver, in lower case."""
        return "".join(WORD.findall(self.receiver[-80:])[-1:]).strip("_").lower()

    @cached_property
    def argument_list(self) -> Node | None:
        return self.reader.argument_list(self.node)

    @cached_property
    def arguments(self) -> list[Node]:
        """Those that go by position, up to the first that is named or spread."""
        if self.argument_list is None or self.argument_list.type not in self.reader.argument_lists:
            return []
        return list(takewhile(self.reader.is_positional, parts(self.argument_list)))

    @property
    def arity(self) -> int:
        return len(parts(self.argument_list)) if self.argument_list else 0

    @cached_property
    def use(self) -> Use:
        node, reader = self.node, self.reader
        is_awaited = reader.holds_its_await(node)
        while (parent := node.parent) is not None:
            if parent.type in reader.awaits:
                node, is_awaited = parent, True
            elif outer := reader.handed_on(parent, node):
                node = outer
            else:
                fate, name = _fate(parent, node, reader)
                is_entered = not is_awaited and reader.enters(parent)
                return Use(fate, is_awaited or is_entered, name, parent, is_entered)
        return Use(Fate.UNKNOWN, is_awaited, "", node)


def _fate(parent: Node, node: Node, reader: Reader) -> tuple[Fate, str]:
    """What a node's parent does with it, and the name that goes with that."""
    kind = parent.type
    if reader.drops(parent, node):
        return Fate.DROPPED, ""
    if kind in reader.assignments:
        target = reader.target(parent)
        if target is None or holds(target, node):
            return Fate.UNKNOWN, ""
        name = text_of(target).lstrip("*& ")
        return Fate.DISCARDED if not name.strip("_, ") else Fate.ASSIGNED, name
    if reader.discards(parent):
        return Fate.DISCARDED, ""
    if member := reader.member_taken(parent, node):
        return Fate.RECEIVER, member
    if kind in reader.subscripts:
        return Fate.RECEIVER, "[]"
    if reader.is_tested_by(parent, node):
        return Fate.TESTED, ""
    if kind in reader.argument_lists or kind in reader.arguments:
        listed = parent if kind in reader.argument_lists else parent.parent
        taker = listed and reader.call_taking(listed)
        call = taker and Call.of(taker, reader)
        return Fate.PASSED, call.name if call else ""
    return Fate.RETURNED if reader.is_return(parent) else Fate.UNKNOWN, ""
