"""Graphs for the terminal and for Graphviz."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from astonish.core.text import printable

if TYPE_CHECKING:
    from astonish.graphs.listing import CallNode, Graph, Node

_STYLES = {"exception": "dashed", "control": "dashed", "possible": "dashed", "unresolved": "dotted"}
_CODE_WIDTH = 60


def graph_lines(graphs: Sequence["Graph"]) -> Iterator[str]:
    """Each node with its line, and below it the edges that leave it."""
    for number, graph in enumerate(graphs):
        if number:
            yield ""
        yield printable(f"{graph.name}  {graph.path or ''}").rstrip()
        leaving: defaultdict[int, list[str]] = defaultdict(list)
        for edge in graph.edges:
            target = graph.nodes[edge.target]
            name = f" {target.label}" if hasattr(target, "resolved") else ""
            leaving[edge.source].append(f"{edge.variable or edge.kind} -> {edge.target}{name}")
        for node in graph.nodes:
            yield printable(f"{node.id:5}  line {node.line:<5} {node.label}  {_detail(node)}").rstrip()
            if node.id in leaving:
                yield " " * 20 + printable(", ".join(leaving[node.id]))


def dot_lines(graphs: Sequence["Graph"]) -> Iterator[str]:
    """One digraph, with a cluster for each graph."""
    yield "digraph astonish {"
    yield '  node [shape=box, fontname="monospace"];'
    for number, graph in enumerate(graphs):
        yield f"  subgraph cluster_{number} {{"
        yield f"    label={_quoted(graph.name)};"
        for node in graph.nodes:
            style = "solid" if getattr(node, "resolved", True) else "dotted"
            label = _quoted(f"{node.line}: {node.label}", _detail(node))
            yield f"    n{number}_{node.id} [label={label}, style={style}];"
        for edge in graph.edges:
            label = _quoted(edge.variable or ("" if edge.kind in ("next", "call") else edge.kind))
            ends = f"n{number}_{edge.source} -> n{number}_{edge.target}"
            yield f"    {ends} [label={label}, style={_STYLES.get(edge.kind, 'solid')}];"
        yield "  }"
    yield "}"


def _detail(node: "Node | CallNode") -> str:
    text = node.code if hasattr(node, "code") else node.path or "(unresolved)"
    return text if len(text) <= _CODE_WIDTH else text[:_CODE_WIDTH] + "..."


def _quoted(*lines: str) -> str:
    """Lines as one label, escaped since Graphviz reads backslashes and entities there."""
    escaped = (
        printable(line).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for line in lines
    )
    return '"' + "\\n".join(filter(None, escaped)) + '"'
