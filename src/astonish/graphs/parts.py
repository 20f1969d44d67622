"""Which construct each tree node is, and which children play its parts."""

from collections import defaultdict
from dataclasses import fields

import numpy as np

from astonish.core.arrays import Array
from astonish.graphs.nodes import Nodes
from astonish.syntax.constructs import Block, Construct, If, Jump, Not, ShortCircuit

_NOT_PARTS = ("kinds", "needs", "opens", "body_first", "calls")
Parts = defaultdict[str, list[int]]


class Constructs:
    """The construct that each node is. Columns are lists, which the builder reads one value at a time."""

    def __init__(self, nodes: Nodes) -> None:
        self.nodes, flow = nodes, nodes.flow
        self.all: list[Construct | None] = [None, *flow.constructs]
        number = _numbers(nodes)
        is_opaque = nodes.is_function | nodes.is_class | nodes.of_kind(flow.atomic)
        is_opaque |= nodes.label == nodes.error
        number[is_opaque] = 0
        # A negation matters only in a test, so it alone is no reason to look into a statement.
        is_negation = np.array([isinstance(construct, Not) for construct in self.all])[number]
        stops = np.where(is_opaque | ((number > 0) & ~is_negation), np.arange(len(nodes)), len(nodes))
        self.next_stop: list[int] = [*np.minimum.accumulate(stops[::-1])[::-1].tolist(), len(nodes)]
        self.number: list[int] = number.tolist()
        self.label: list[int] = nodes.label.tolist()
        self.end: list[int] = nodes.end.tolist()
        self._field: list[int] = nodes.field.tolist()
        ignored = nodes.labels(flow.ignored)
        self._counts = [named and label not in ignored for label, (_, named) in enumerate(nodes.kinds)]
        self._wrappers = set(nodes.labels(flow.wrappers))
        self._selectors = [self._selector(construct) for construct in flow.constructs]

    def of(self, node: int) -> Construct | None:
        return self.all[self.number[node]]

    def children(self, node: int) -> list[int]:
        """A node's children, without keywords and marks."""
        found, child, end, stop = [], node + 1, self.end, self.end[node]
        while child < stop:
            if self._counts[self.label[child]]:
                found.append(child)
            child = end[child]
        return found

    def unwrapped(self, node: int) -> int:
        while self.label[node] in self._wrappers and len(inside := self.children(node)) == 1:
            node = inside[0]
        return node

    def parts(self, node: int) -> Parts:
        by_field, by_label, by_place, rest, opened = self._selectors[self.number[node] - 1]
        found: Parts = defaultdict(list)
        for place, child in enumerate(self.children(node)):
            is_opened = self.label[child] in opened
            for part in self.children(child) if is_opened else (child,):
                name = by_field.get(self._field[part]) or by_label.get(self.label[part])
                found[name or (not is_opened and by_place.get(place)) or rest].append(part)
        return found

    def _selector(
        self, construct: Construct
    ) -> tuple[dict[int, str], dict[int, str], dict[int, str], str, set[int]]:
        by_field, by_label, by_place, rest = {}, dict[int, str](), {}, "rest"
        for part in (field.name for field in fields(construct) if field.name not in _NOT_PARTS):
            value = getattr(construct, part)
            for name in value.split() if isinstance(value, str) else ():
                if name == "*":
                    rest = part
                elif name[0] == "#":
                    by_place[int(name[1:])] = part
                elif number := self.nodes.field_number(name):
                    by_field[number] = part
                # A grammar may use one word for a field and for a kind that stands in other fields.
                if name not in ("value", "type", "condition", "body"):
                    by_label |= dict.fromkeys(self.nodes.labels(name), part)
        return by_field, by_label, by_place, rest, set(self.nodes.labels(construct.opens))


def _numbers(nodes: Nodes) -> Array:
    """Each node's construct, counted from 1. One that needs a child wins over one that does not."""
    numbered = list(enumerate(nodes.flow.constructs, 1))
    by_label = np.zeros(len(nodes.kinds), np.int16)
    for number, construct in numbered:
        by_label[nodes.labels("" if construct.needs else construct.kinds)] = number
    found = by_label[nodes.label]
    for number, construct in numbered:
        if construct.needs:
            parents = nodes.parent[nodes.of_kind(construct.needs, named_only=False)]
            found[parents[np.isin(nodes.label[parents], nodes.labels(construct.kinds))]] = number
    runs_children = np.array([False, *(isinstance(c, Block | If | ShortCircuit) for _, c in numbered)])
    for number, construct in numbered:
        if isinstance(construct, Jump) and construct.calls:
            names = nodes.leaves[nodes.spells(np.arange(len(nodes.words)), construct.calls)]
            parents = nodes.parent[names]
            is_callee = np.isin(nodes.field[names], nodes.fields("function method"))
            found[parents[is_callee & (names == parents + 1)]] = number
            if nodes.flow.bare_calls:
                is_tested = np.isin(nodes.field[names], nodes.fields("condition left"))
                found[names[runs_children[found[parents]] & ~is_tested]] = number
    return found
