"""Definitions of functions: their names, parameters and bodies."""

from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from tree_sitter import Node

from astonish.syntax.languages.records.reader import Parameter, Reader
from astonish.syntax.outline.nodes import (
    ancestors,
    bare,
    field,
    first_row,
    rows_of,
    text_of,
)

_RECEIVERS = ("self", "cls", "this")


@dataclass(frozen=True)
class Definition:
    node: Node
    reader: Reader

    @cached_property
    def header(self) -> Node:
        """The node that has the name and the parameters."""
        return self.reader.header(self.node)

    @property
    def is_closure(self) -> bool:
        return self.reader.own_name(self.header) is None

    @cached_property
    def name_node(self) -> Node | None:
        """Its own name or, for a closure, that of what it is assigned to."""
        return self.reader.last_name(self.reader.own_name(self.header) or self.reader.bound_name(self.node))

    @property
    def name(self) -> str:
        return bare(text_of(self.name_node)) if self.name_node else ""

    @property
    def row(self) -> int:
        """The row of its name, which annotations may come before."""
        return first_row(self.name_node or self.node)

    @property
    def rows(self) -> range:
        return rows_of(self.node)

    @property
    def body(self) -> Node | None:
        return self.reader.body(self.node)

    @property
    def signature(self) -> str:
        return self.name + self.reader.parameter_text(self.header)

    @cached_property
    def is_async(self) -> bool:
        before = (child for child in self.node.children[:6] if "modifier" in child.type or not child.is_named)
        return any(b"async" in (child.text or b"").split() for child in before)

    @cached_property
    def owner(self) -> str:
        """The name of the class that it is in."""
        for node in ancestors(self.node):
            if node.type in self.reader.classes and (name := field(node, "name")):
                return text_of(name)
        return ""

    @property
    def is_constructor(self) -> bool:
        return self.name in self.reader.constructors or self.name == self.owner or self.name == "new"

    @cached_property
    def parameters(self) -> list[Parameter]:
        """Those that a caller gives by position: not the receiver, nor any from one that gathers the rest."""
        found = list(takewhile(lambda parameter: not parameter.gathers, self._listed))
        return found[1:] if found and found[0].name in _RECEIVERS else found

    def accepts(self, arity: int) -> bool:
        """Whether it can be called with this many arguments."""
        if arity > len(self.parameters):
            return any(parameter.gathers for parameter in self._listed)
        return all(parameter.is_optional for parameter in self.parameters[arity:])

    @cached_property
    def _listed(self) -> list[Parameter]:
        return self.reader.parameters(self.header)
