"""The control-flow, data-flow and dependence graphs of a corpus's functions."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from astonish.core.arrays import Array, in_batches
from astonish.core.jobs import paused_collection, run_all
from astonish.core.limits import MAX_GRAPH_EDGES
from astonish.corpus.arrays import Corpus
from astonish.corpus.vocabulary import Vocabulary
from astonish.graphs.control import Builder
from astonish.graphs.dependence import control_edges, data_edges
from astonish.graphs.network import Kind, Network, distinct
from astonish.graphs.nodes import Nodes
from astonish.graphs.variables import find_mentions

UNSUPPORTED = "statements not followed"
TOO_LARGE = f"functions with over {MAX_GRAPH_EDGES:,} edges"
_NODES_AT_ONCE, _WORTH_WORKERS = 300_000, 4_000_000


@dataclass(frozen=True)
class Flows:
    nodes: Nodes
    network: Network
    units: Array  # each graph's function, or root
    starts: Array  # each graph's first step, then their total
    places: Array  # for each step, the tree node that gives its line, and its span of tree nodes
    variables: Array  # for each edge, a word or -1
    unsupported: Array  # steps
    is_too_large: Array  # graphs, which are left without edges

    def passed_over(self) -> Counter[str]:
        return Counter({UNSUPPORTED: len(self.unsupported), TOO_LARGE: int(self.is_too_large.sum())})


def build_flows(corpus: Corpus, view: str, top_level: bool = False) -> Flows:
    """A graph for each function with a body and, with `top_level`, for each file's other code."""
    nodes = Nodes(corpus)
    is_unit = nodes.is_function & (nodes.bodies >= 0)
    is_unit[nodes.roots] |= top_level & ~nodes.is_function[nodes.roots]
    builder, units, firsts = Builder(nodes), np.flatnonzero(is_unit), []
    sketch = builder.sketch
    with paused_collection():
        for unit, is_function in zip(units.tolist(), nodes.is_function[units].tolist(), strict=True):
            firsts.append(len(sketch.steps))
            builder.draw(unit, is_function)
    starts = np.array([*firsts, len(sketch.steps)])
    steps, graph_of = (
        np.array(sketch.steps, np.int64).reshape(-1, 4),
        np.arange(len(units)).repeat(np.diff(starts)),
    )
    drawn = distinct(np.array(sketch.edges, np.int64).reshape(-1, 3))
    flow, values = drawn[drawn[:, 2] != Kind.VALUE], drawn[drawn[:, 2] == Kind.VALUE]

    is_too_large, tables = np.zeros(len(units), bool), [_rows(flow if view == "cfg" else values)]
    if view != "cfg" and len(units):
        owner, binders = _owners(nodes, sketch.claims), np.array(sketch.binders, np.int64)
        data, is_too_large = data_edges(nodes, find_mentions(nodes), owner, graph_of, flow, binders)
        tables.append(np.insert(data, 2, Kind.DATA, axis=1))
    if view == "pdg" and len(units):
        control, has_too_many = control_edges(starts, flow)
        tables.append(_rows(np.insert(control, 2, Kind.CONTROL, axis=1)))
        is_too_large |= has_too_many
    edges = np.concatenate(tables)
    edges = edges[~is_too_large[graph_of[edges[:, 0]]]]

    labels, numbers = Vocabulary.of([*(kind.encode() for kind, _ in nodes.kinds), b"exit", b"entry"])
    is_code = (steps[:, 0] >= 0) & ~is_too_large[graph_of]
    network = Network(labels, numbers[steps[:, 0]], nodes.document_of(units)[graph_of], is_code, edges[:, :3])
    unsupported = np.unique(np.array(sketch.unsupported, np.int64))
    return Flows(nodes, network, units, starts, steps[:, 1:], edges[:, 3], unsupported, is_too_large)


def flow_network(corpus: Corpus, view: str, jobs: int | None) -> tuple[Network, Counter[str]]:
    """One network of all the functions in a corpus, and what was passed over."""
    jobs = jobs if len(corpus.up) > _WORTH_WORKERS else 1
    parts = list(run_all(partial(_network_of, view), in_parts(corpus), jobs))
    return Network.join([network for network, _ in parts]), sum((counts for _, counts in parts), Counter())


def in_parts(corpus: Corpus) -> Iterator[tuple[Corpus, Array]]:
    """Runs of documents that are small enough to work on, with their numbers."""
    for batch in in_batches(np.arange(len(corpus)), np.diff(corpus.node_starts), _NODES_AT_ONCE):
        yield corpus.take(batch).compact(), batch


def _network_of(view: str, part: tuple[Corpus, Array]) -> tuple[Network, Counter[str]]:
    flows = build_flows(part[0], view)
    return replace(flows.network, document=part[1][flows.network.document]), flows.passed_over()


def _rows(edges: Array) -> Array:
    return np.insert(edges, 3, -1, axis=1)


def _owners(nodes: Nodes, claims: dict[int, int]) -> Array:
    """Each node's step: the one that claimed it, or its nearest claimed ancestor in its function."""
    claimed = np.full(len(nodes), -1)
    claimed[list(claims)] = list(claims.values())
    is_in_function = nodes.is_function[nodes.parent]
    above = nodes.nearest((claimed >= 0) | is_in_function)
    return np.where((claimed >= 0) | is_in_function, claimed, claimed[above])
