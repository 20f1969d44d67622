"""How a language's functions, and the scopes around them, get their names."""

from collections.abc import Mapping
from typing import ClassVar

from tree_sitter import Node

from astonish.syntax.outline.nodes import field, first_part

_LONGEST = 200  # bytes


def spelled(node: Node | None, text: bytes) -> str:
    """The start of a node's text on one line, as the file has it."""
    if node is None:
        return ""
    own = text[node.start_byte : min(node.end_byte, node.start_byte + _LONGEST)]
    return " ".join(own.decode(errors="ignore").split())


class Naming:
    """Names functions and scopes from a file's text. The defaults suit a grammar with a field `name`."""

    # Where a closure gets its name: the kind of its parent, and the field that holds the name.
    bindings: ClassVar[Mapping[str, str]] = {}
    imposed: tuple[str, ...] = ()  # names that the language chooses, which the name check passes over

    def scope(self, node: Node, text: bytes) -> str:
        """What a scope adds to the names of the functions inside it. It may be empty."""
        return spelled(field(node, "name"), text)

    def function(self, node: Node, parent: Node, text: bytes) -> str | None:
        """A function's own name, with what tells it from its overloads. None for a closure."""
        name = field(node, "name")
        return None if name is None else spelled(name, text).replace("::", ".")

    def bound_name(self, parent: Node, text: bytes) -> str:
        """The name that a closure's parent gives it, if any."""
        if parent.type not in self.bindings:
            return ""
        return spelled(field(parent, self.bindings[parent.type]), text).strip("'\"$")

    def label(self, parent: Node, grandparent: Node) -> tuple[Node | None, Node | None]:
        """For a closure that is passed to a call: what is called, and the call's first argument."""
        if parent.type not in ("arguments", "argument_list"):
            return None, None
        return field(grandparent, "function"), first_part(parent)
