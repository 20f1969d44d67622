"""Brackets that leave the tree as it would be without them."""

import re
from collections.abc import Callable

from tree_sitter import Node

from astonish.syntax.layout.notes import Notes, Site
from astonish.syntax.outline.nodes import parts

_ASSOCIATIVE = frozenset(["&&", "||", "??", "and", "or"])  # either grouping runs the same steps


class Grouping:
    """The rule for brackets around an expression, from a table of precedence.

    The table lists levels, loosest first, each with how it associates (left, right or none) and its
    binary operators and node kinds. A kind that is not listed binds its operands by its own brackets or
    keywords. `binary` lists the kinds that are known by their operator, and `needed` says where else
    brackets have meaning, given their parent and what they hold.
    """

    def __init__(
        self, table: str, binary: str, needed: Callable[[Node, Node], bool] = lambda parent, inner: False
    ) -> None:
        rows = [level.split() for level in re.split(r"\s(?=(?:left|right|none)\s)", table.strip())]
        self._levels = {name: (level, row[0]) for level, row in enumerate(rows) for name in row[1:]}
        self._binary, self._needed = frozenset(binary.split()), needed

    def __call__(self, site: Site, notes: Notes) -> None:
        group, parent = site.node, site.up.node
        if parent.type == group.type:
            notes.drop_brackets(group)  # the outermost pair answers for all
            return
        inner = group
        while inner.type == group.type:
            if len(held := parts(inner)) != 1:
                return
            inner = held[0]
        if not self._needed(parent, inner) and self._is_redundant(parent, group, inner):
            notes.drop_brackets(group)

    def _is_redundant(self, parent: Node, group: Node, inner: Node) -> bool:
        is_first, is_last = group.start_byte == parent.start_byte, group.end_byte == parent.end_byte
        outside = self._name(parent)
        if outside not in self._levels:
            return parent.type not in self._binary
        inside = self._name(inner)
        if inside not in self._levels:
            return inner.type not in self._binary
        (outer_level, side), (inner_level, _) = self._levels[outside], self._levels[inside]
        if not (is_first or is_last) and (side == "right" or parent.type.startswith(("subscript", "index"))):
            return True  # between the marks of `? :` or `[ ]`
        if inner_level != outer_level:
            return inner_level > outer_level
        if inside == outside and inside in _ASSOCIATIVE:
            return True
        return is_first if side == "left" else side == "right" and not is_first

    def _name(self, node: Node) -> str:
        if node.type in self._binary and (operator := node.child_by_field_name("operator")):
            return operator.type
        return node.type


def drop_own(site: Site, notes: Notes) -> None:
    """The rule for a list whose round brackets are optional, unless it is empty."""
    if parts(site.node):
        notes.drop(*(child for child in site.node.children if child.type in ("(", ")")))


def drop_if_empty(site: Site, notes: Notes) -> None:
    """The rule for a list that may be left out, as in `class A():` and `new A()`."""
    if not parts(site.node):
        notes.drop_brackets(site.node)


def drop_if_single(site: Site, notes: Notes) -> None:
    """The rule for a list that needs no brackets around one item, as in `(x) => x`."""
    if len(parts(site.node)) == 1:
        notes.drop_brackets(site.node)
