"""Reaching definitions and control dependence, over many control-flow graphs at once."""

from typing import NamedTuple

import numpy as np

from astonish.core.arrays import Array, compiled
from astonish.core.limits import MAX_GRAPH_EDGES
from astonish.graphs.network import Kind
from astonish.graphs.nodes import Nodes
from astonish.graphs.variables import Mentions

_UNREACHED = -1


class Adjacency(NamedTuple):
    """The edges of node n are `edge[first[n] : first[n + 1]]`, and lead to `other[edge]`."""

    first: Array
    edge: Array
    other: Array

    @classmethod
    def of(cls, ends: Array, others: Array, nodes: int) -> "Adjacency":
        first = np.append(0, np.bincount(ends, minlength=nodes).cumsum())
        return cls(first, np.argsort(ends, kind="stable"), np.ascontiguousarray(others))


def data_edges(
    nodes: Nodes, mentions: Mentions, owner: Array, graph_of: Array, edges: Array, binders: Array
) -> tuple[Array, Array]:
    """Rows of a definition's step, a use's step and the word; and the graphs that have too many of them.

    `owner` is the step that each tree node belongs to.
    """
    node, word, variable, scope, is_read, is_written, done = mentions
    function = nodes.function[node]
    is_hidden = (nodes.is_class | nodes.of_kind(nodes.flow.atomic))[scope] & (scope >= function)
    is_own_name = is_written & (nodes.parent[node] == function) & (scope >= 0) & (scope < function)
    step = np.where(is_hidden, -1, owner[np.where(is_own_name, function, node)])
    # Reading a variable of an outer function also counts where the closure is made.
    free = np.flatnonzero(is_read & (scope < function))
    closure = _closures(
        function[free], scope[free], nodes.function, nodes.of_kind(nodes.flow.variables.sealed)
    )
    free, closure = free[closure >= 0], closure[closure >= 0]
    which, step = np.append(np.arange(len(node)), free), np.append(step, owner[closure])
    writes = np.append(is_written, np.zeros(len(free), bool))
    order = np.lexsort((node[which], step, variable[which]))
    order = order[step[order] >= 0]
    which, step, writes = which[order], step[order], writes[order]

    source, target, kind = edges.T
    is_failure = (kind == Kind.FALSE) & np.isin(source, binders)
    flow = Adjacency.of(source, target, len(graph_of)), Adjacency.of(target, source, len(graph_of))
    groups = np.flatnonzero(
        np.diff(variable[which], prepend=-1, append=-1) | np.diff(graph_of[step], prepend=-1, append=-1)
    )
    accesses = step, is_read[which], writes, node[which], done[which]
    found, is_too_large = _reach(
        groups, *accesses, *flow, is_failure, is_failure | (kind == Kind.EXCEPTION), graph_of, MAX_GRAPH_EDGES
    )
    found[:, 2] = word[which[found[:, 2]]]
    return found, is_too_large


def control_edges(starts: Array, edges: Array) -> tuple[Array, Array]:
    """Rows of a branch and a step that it decides on; and the graphs that have too many of them."""
    source, target = np.append(edges[:, 0], starts[:-1]), np.append(edges[:, 1], starts[1:] - 1)
    flow = Adjacency.of(source, target, starts[-1]), Adjacency.of(target, source, starts[-1])
    return _control(starts, flow[0], _post_dominators(starts, *flow), MAX_GRAPH_EDGES)


@compiled
def _closures(function: Array, scope: Array, around: Array, is_sealed: Array) -> Array:
    """The function that is made where the variable lives; for an undeclared one, the reader itself."""
    found = function.copy()
    for index in range(len(found)):
        closure = found[index]
        while scope[index] >= 0 and around[closure] > scope[index] and not is_sealed[closure]:
            closure = around[closure]
        found[index] = -1 if is_sealed[closure] or around[closure] == closure else closure
    return found


@compiled
def _with_room(rows: Array, count: int) -> Array:
    return rows if count < len(rows) else np.concatenate((rows, np.empty_like(rows)))


@compiled
def _reach(
    groups: Array,
    step: Array,
    is_read: Array,
    is_written: Array,
    node: Array,
    done: Array,
    forward: Adjacency,
    backward: Adjacency,
    skips_write: Array,
    keeps_old: Array,
    graph_of: Array,
    most: int,
) -> tuple[Array, Array]:
    """Each group is one variable in one graph. Searches go only where it is live."""
    uses, defines, live, seen = np.full((4, len(graph_of)), -1)
    stack, found, count = np.empty(len(graph_of) + 1, np.int64), np.empty((1024, 3), np.int64), 0
    sizes = np.zeros(graph_of[-1] + 1, np.int64)
    for group in range(len(groups) - 1):
        first, stop, depth, ready = groups[group], groups[group + 1], 0, 0
        if not is_written[first:stop].any():
            continue
        for access in range(first, stop):
            at = step[access]
            # In `a = 1, b = a` the step reads what it wrote itself.
            if is_read[access] and uses[at] != group and not (defines[at] == group and node[access] >= ready):
                uses[at] = live[at] = group
                stack[depth], depth = at, depth + 1
            if is_written[access] and defines[at] != group:
                defines[at], ready = group, done[access]
        while depth:
            at, depth = stack[depth - 1], depth - 1
            for edge in backward.edge[backward.first[at] : backward.first[at + 1]]:
                before = backward.other[edge]
                if live[before] != group and (defines[before] != group or keeps_old[edge]):
                    live[before], stack[depth], depth = group, before, depth + 1
        previous = -1
        for access in range(first, stop):
            origin = step[access]
            if not is_written[access] or origin == previous or sizes[graph_of[origin]] > most:
                continue
            previous, stack[0], depth, is_start = origin, origin, 1, True
            while depth:
                at, depth = stack[depth - 1], depth - 1
                for edge in forward.edge[forward.first[at] : forward.first[at + 1]]:
                    after = forward.other[edge]
                    passes = not skips_write[edge] if is_start else defines[at] != group or keeps_old[edge]
                    if passes and live[after] == group and seen[after] != access:
                        seen[after], stack[depth], depth = access, after, depth + 1
                        if uses[after] == group:
                            found = _with_room(found, count)
                            found[count, 0], found[count, 1], found[count, 2] = origin, after, access
                            count += 1
                            sizes[graph_of[origin]] += 1
                is_start = False
    return found[:count], sizes > most


@compiled
def _post_dominators(starts: Array, forward: Adjacency, backward: Adjacency) -> Array:
    """Cooper, Harvey and Kennedy's iteration. An endless loop is given a way out from its last step."""
    steps = starts[-1]
    dominator, rank = np.full(steps, _UNREACHED), np.full(steps, _UNREACHED)
    order, stack, cursor = np.empty(steps, np.int64), np.empty(steps, np.int64), backward.first.copy()
    is_way_out, ranked = np.zeros(steps, np.bool_), 0
    for graph in range(len(starts) - 1):
        first, last = starts[graph], starts[graph + 1] - 1
        for root in range(last, first - 1, -1):
            if rank[root] != _UNREACHED:
                continue
            is_way_out[root], dominator[root], rank[root], stack[0], depth = True, last, 0, root, 1
            while depth:
                at = stack[depth - 1]
                if cursor[at] < backward.first[at + 1]:
                    before = backward.other[backward.edge[cursor[at]]]
                    cursor[at] += 1
                    if rank[before] == _UNREACHED:
                        rank[before], stack[depth], depth = 0, before, depth + 1
                else:
                    rank[at], order[ranked], ranked, depth = ranked, at, ranked + 1, depth - 1
        rank[last], changed = steps, True
        while changed:
            changed = False
            for at in order[first : last + 1][::-1]:
                best = last if is_way_out[at] else _UNREACHED
                for edge in forward.edge[forward.first[at] : forward.first[at + 1]]:
                    other = forward.other[edge]
                    if dominator[other] != _UNREACHED:
                        best = other if best == _UNREACHED else best
                        while best != other:
                            if rank[best] < rank[other]:
                                best = dominator[best]
                            else:
                                other = dominator[other]
                changed |= best != dominator[at]
                dominator[at] = best
    return dominator


@compiled
def _control(starts: Array, forward: Adjacency, dominator: Array, most: int) -> tuple[Array, Array]:
    found, count = np.empty((1024, 2), np.int64), 0
    is_too_large, seen = np.zeros(len(starts) - 1, np.bool_), np.full(starts[-1], -1)
    for graph in range(len(starts) - 1):
        before = count
        for branch in range(starts[graph], starts[graph + 1]):
            for edge in forward.edge[forward.first[branch] : forward.first[branch + 1]]:
                step = forward.other[edge]
                while step != dominator[branch] and seen[step] != branch and count - before <= most:
                    found = _with_room(found, count)
                    found[count, 0], found[count, 1] = branch, step
                    seen[step], step, count = branch, dominator[step], count + 1
        is_too_large[graph] = count - before > most
    return found[:count], is_too_large
