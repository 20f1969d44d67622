"""Small ways to read the nodes of any grammar."""

import re
from collections.abc import Iterator

from tree_sitter import Node

_SPACE = re.compile(r"\s+")


def kinds(listed: str) -> frozenset[str]:
    """Node kinds, from a list separated by spaces."""
    return frozenset(listed.split())


def text_of(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def text_before(node: Node, name: str) -> str:
    """A node's text up to the child in a field. It is empty without that child."""
    child = node.child_by_field_name(name)
    return (node.text or b"")[: child.start_byte - node.start_byte].decode(errors="replace") if child else ""


def squeezed(node: Node) -> str:
    """A node's text without white space, to compare it with another's."""
    return _SPACE.sub("", text_of(node))


def one_line(node: Node) -> str:
    return _SPACE.sub(" ", text_of(node))


def first_row(node: Node) -> int:
    return node.start_point[0]


def last_row(node: Node) -> int:
    return node.end_point[0]


def rows_of(node: Node) -> range:
    return range(first_row(node), last_row(node) + 1)


def holds(outer: Node, inner: Node) -> bool:
    return outer.start_byte <= inner.start_byte and inner.end_byte <= outer.end_byte


def parts(node: Node) -> list[Node]:
    """The named children, without comments."""
    return [child for child in node.named_children if not child.is_extra]


def part_of_kind(node: Node, *wanted: str) -> Node | None:
    """The first child of one of these kinds, for a grammar that has few fields."""
    return next((child for child in node.children if child.type in wanted), None)


def first_part(node: Node) -> Node | None:
    """The first named child, if there is one."""
    return node.named_child(0) if node.named_child_count else None


def next_part(node: Node) -> Node | None:
    """The next named sibling that is no comment."""
    following = node.next_named_sibling
    while following is not None and following.is_extra:
        following = following.next_named_sibling
    return following


def field(node: Node, *names: str) -> Node | None:
    """The child in the first of these fields that the node has."""
    for name in names:
        if (child := node.child_by_field_name(name)) is not None:
            return child
    return None


def ancestors(node: Node) -> Iterator[Node]:
    while (parent := node.parent) is not None:
        yield (node := parent)


def bare(name: str) -> str:
    """A name without the sigil that a language puts before it."""
    return name.lstrip("$@#")
