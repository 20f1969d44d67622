"""Flat syntax trees."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, NamedTuple, cast

import numpy as np
import tree_sitter

from astonish.core.arrays import Array, compiled
from astonish.syntax.languages import Language, Role, kinds_of, roles
from astonish.syntax.source import Source

_COMMENT, _STRING, _HOLDER = int(Role.COMMENT), int(Role.STRING), int(Role.DOCSTRING_HOLDER)
_FUNCTION, _SCOPE = int(Role.FUNCTION), int(Role.SCOPE)
_READERS = attrgetter("kind_id"), attrgetter("end_byte"), attrgetter("descendant_count")


class HiddenToken(NamedTuple):
    """A token that the parser never saw. It has all that the layout rules ask of a leaf."""

    start_byte: int
    end_byte: int
    type: str = ""


@dataclass(frozen=True)
class SyntaxTree:
    """Nodes in pre-order, without comments. A string is a leaf. Spans are offsets into `source.text`."""

    language: Language
    source: Source
    label: Array  # the grammar's number for the node's kind
    parent: Array  # -1 for the root
    start: Array
    end: Array
    is_leaf: Array
    field: Array  # the grammar's number for the part that it plays in its parent; 0 for none
    visited: Sequence[tree_sitter.Node] = ()  # the parser's own nodes, dropped ones included
    kept: Array | None = None  # where each node is among those; -1 for a hidden token

    def __len__(self) -> int:
        return len(self.label)

    def node(self, node: int) -> tree_sitter.Node:
        """The parser's own node, which also knows the children that were not flattened."""
        assert self.kept is not None
        if (place := int(self.kept.item(node))) < 0:
            return cast(tree_sitter.Node, HiddenToken(int(self.start[node]), int(self.end[node])))
        return self.visited[place]

    def is_function(self, node: int) -> bool:
        return bool(roles(self.language)[self.label[node]] == Role.FUNCTION.value)

    def kind(self, node: int) -> str:
        kinds = kinds_of(self.language)
        return kinds[self.label[node]][0] if self.label[node] < len(kinds) else "ERROR"


class Lineage(NamedTuple):
    """A node and its nearest ancestors.

    The parser finds a node's parent only by searching down from the root.
    """

    node: tree_sitter.Node
    parent: tree_sitter.Node
    grandparent: tree_sitter.Node


def flatten(
    parsed: tree_sitter.Tree,
    language: Language,
    source: Source,
    spans: Iterable[tuple[int, int]],
    fields: bool = False,
) -> tuple[SyntaxTree, dict[int, Lineage]]:
    """The nodes that overlap the sorted byte spans, and the parser's own functions and scopes among them.

    The cost follows the size of the spans and not of the file, which is what makes a long history cheap.
    """
    return _tree_of(language, source, *_visit(parsed, spans, fields))


def flatten_together(
    parts: Sequence[tuple[tree_sitter.Tree, tuple[int, int]]], language: Language, source: Source
) -> tuple[SyntaxTree, dict[int, Lineage]]:
    """Like `flatten`, for parts of one source that were parsed apart. Their roots get a common root.

    Each part comes with the span that is wanted of it.
    """
    nodes, positions, starts, fields = [parts[0][0].root_node], [0], [0], [0]
    offset = 1
    for parsed, span in parts:
        own_nodes, own_positions, own_starts, own_fields = _visit(parsed, [span], True)
        nodes += own_nodes
        positions += [offset + position for position in own_positions]
        starts += own_starts
        fields += own_fields
        offset += own_nodes[0].descendant_count
    return _tree_of(language, source, nodes, positions, starts, fields, root_size=offset)


def _tree_of(
    language: Language,
    source: Source,
    nodes: list[tree_sitter.Node],
    positions: list[int],
    starts: list[int],
    field_ids: list[int],
    root_size: int | None = None,
) -> tuple[SyntaxTree, dict[int, Lineage]]:
    position, start = np.fromiter(positions, np.int32, len(nodes)), np.fromiter(starts, np.int32, len(nodes))
    label, end, size = (np.fromiter(map(read, nodes), np.int32, len(nodes)) for read in _READERS)
    if root_size:
        size[0], end[0] = root_size, len(source.text)
    kept, parent, is_leaf, named = _prune(position, size, roles(language).take(label), start, end)
    has_fields = len(field_ids) == len(nodes)
    tree = SyntaxTree(
        language=language,
        source=source,
        label=label.take(kept),
        parent=parent,
        start=start.take(kept),
        end=end.take(kept),
        is_leaf=is_leaf,
        field=np.array(field_ids, np.int32).take(kept) if has_fields else np.zeros(len(kept), np.int32),
        visited=nodes,
        kept=kept,
    )
    return tree, {
        index: Lineage(nodes[own], nodes[above], nodes[higher])
        for index, own, above, higher in named.tolist()
    }


def _visit(
    parsed: tree_sitter.Tree, spans: Iterable[tuple[int, int]], with_fields: bool
) -> tuple[list[tree_sitter.Node], list[int], list[int], list[int]]:
    """Nodes, positions, starts and fields: the path down to each span, then all that start in it."""
    root = parsed.root_node
    total = root.descendant_count
    nodes: list[Any] = [root]
    positions, starts, fields = [0], [root.start_byte], [0]
    cursor: Any = parsed.walk()  # it is always on a node
    down, across, up = cursor.goto_first_child, cursor.goto_next_sibling, cursor.goto_parent
    for start, end in spans:
        cursor.goto_descendant(0)
        while cursor.goto_first_child_for_byte(start) is not None:
            if (position := cursor.descendant_index) > positions[-1]:
                nodes.append(cursor.node)
                starts.append(nodes[-1].start_byte)
                positions.append(position)
                if with_fields:
                    fields.append(cursor.field_id or 0)
        first, count = positions[-1] + 1, len(nodes)
        cursor.goto_descendant(first - 1)
        # Going to each node by its position would rescan its siblings, of which an error can have many.
        for _ in range(first, total):
            if not down():
                while not across() and up():
                    pass
            node = cursor.node
            if (offset := node.start_byte) >= end:
                break
            nodes.append(node)
            starts.append(offset)
            if with_fields:
                fields.append(cursor.field_id or 0)
        positions.extend(range(first, first + len(nodes) - count))
    return nodes, positions, starts, fields


@compiled
def _prune(
    position: Array, size: Array, role: Array, start: Array, end: Array
) -> tuple[Array, Array, Array, Array]:
    """Drop comments, the insides of strings and empty nodes.

    Returns where each remaining node is among the visited ones, its parent, and whether it is a leaf. Last
    comes a row for each function or scope: its index, then where it, its parent and its grandparent were.
    """
    named, named_count = np.empty((len(position), 4), np.int32), 0
    kept = np.empty(len(position), np.int32)
    parent = np.empty(len(position), np.int32)
    is_leaf = np.empty(len(position), np.bool_)
    count, top, skip_to = 0, -1, 0
    for node in range(len(position)):
        if position[node] < skip_to:
            continue
        while top >= 0 and position[node] >= position[kept[top]] + size[kept[top]]:
            top = parent[top]
        docstring = (
            role[node] == _HOLDER
            and node + 1 < len(position)
            and role[node + 1] == _STRING
            and size[node + 1] == size[node] - 1
        )
        dropped = node > 0 and (docstring or role[node] == _COMMENT or start[node] == end[node])
        if dropped or role[node] == _STRING:
            skip_to = position[node] + size[node]
        if not dropped:
            kept[count], parent[count] = node, top
            is_leaf[count] = node > 0 and (size[node] == 1 or role[node] == _STRING)
            if role[node] == _FUNCTION or role[node] == _SCOPE:
                above = max(top, 0)
                named[named_count, 0], named[named_count, 1] = count, node
                named[named_count, 2], named[named_count, 3] = kept[above], kept[max(parent[above], 0)]
                named_count += 1
            top = count
            count += 1
    return kept[:count], parent[:count], is_leaf[:count], named[:named_count]
