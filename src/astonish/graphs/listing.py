"""Graphs as plain records, for people and for other programs."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING

import numpy as np

from astonish.core.errors import AstonishError, check_choice
from astonish.core.notebook import Result
from astonish.core.progress import Progress, silent
from astonish.core.types import Paths
from astonish.corpus.arrays import Corpus
from astonish.corpus.loading import Code, load_corpus, load_project
from astonish.graphs.calls import build_calls
from astonish.graphs.flows import Flows, build_flows, in_parts
from astonish.graphs.network import TOP_LEVEL, VIEWS, Kind
from astonish.graphs.views import with_graphs

if TYPE_CHECKING:
    import networkx

_SHOWN_TOKENS, _SHOWN_BYTES = 30, 40
_KINDS = [kind.name.lower() for kind in Kind]


@dataclass(frozen=True)
class Node:
    id: int
    label: str
    line: int
    end_line: int
    code: str  # its first tokens


@dataclass(frozen=True)
class CallNode:
    id: int
    label: str
    line: int  # for an unresolved name, that of a call to it
    path: str | None
    resolved: bool


@dataclass(frozen=True)
class Edge:
    source: int
    target: int
    kind: str
    variable: str | None = None


@dataclass(frozen=True)
class Graph:
    name: str
    path: str | None
    nodes: list[Node] | list[CallNode]
    edges: list[Edge]
    unsupported: int = 0  # statements whose flow is not followed

    def to_networkx(self) -> "networkx.MultiDiGraph":
        """The same graph for NetworkX, with fields as attributes."""
        import networkx

        graph = networkx.MultiDiGraph(name=self.name, path=self.path)
        graph.add_nodes_from((node.id, asdict(node)) for node in self.nodes)
        graph.add_edges_from(
            (e.source, e.target, {"kind": e.kind, "variable": e.variable}) for e in self.edges
        )
        return graph


@dataclass(frozen=True, repr=False)
class Graphs(Result):
    parts = ("graphs",)

    graphs: list[Graph]
    skipped: dict[str, int]
    warnings: list[str]


def graph(
    paths: Code,
    view: str = "cfg",
    *,
    function: str | None = None,
    column: str | None = None,
    language: str | None = None,
    project: Paths = (),
    jobs: int | None = None,
    progress: Progress = silent,
) -> Graphs:
    """A graph for each function or, for `calls`, one for each language.

    Calls are resolved in `project`, which by default is the git work tree around the paths.
    """
    check_choice("the view", view, VIEWS)
    loaded = load_corpus(paths, language, column=column, keep_duplicates=True, jobs=jobs, progress=progress)
    corpora, warnings = with_graphs(loaded.corpora)
    skipped, found = Counter(loaded.skipped), list[Graph]()
    around = load_project(project, loaded.paths, language, jobs, progress) if view == "calls" else {}
    for name, corpus in corpora.items():
        if view == "calls":
            found.append(_call_graph(corpus, around.get(name), function))
            continue
        for part, _ in in_parts(corpus):
            flows = build_flows(part, view, top_level=True)
            skipped += flows.passed_over()
            found += _flow_graphs(flows, function)
    if function and not any(one.nodes for one in found):
        raise AstonishError(f"there is no function named {function!r}")
    return Graphs(found, dict(skipped), warnings)


def _is_named(name: str, wanted: str | None) -> bool:
    return wanted is None or any(f".{n}".endswith(f".{wanted}") for n in (name, name.partition("(")[0]))


def _flow_graphs(flows: Flows, function: str | None) -> Iterator[Graph]:
    nodes, network = flows.nodes, flows.network
    words = [word[:_SHOWN_BYTES].decode(errors="ignore") for word in nodes.corpus.vocabulary.words()]
    labels, tokens = [label.decode() for label in network.labels.words()], nodes.words.tolist()
    anchor, start, stop = nodes.token[flows.places].T
    lines = nodes.lines[anchor]
    ends = np.where(stop > start, nodes.lines[stop - 1], lines)
    steps = np.column_stack(
        [network.label, lines, ends, start, np.minimum(stop, start + _SHOWN_TOKENS)]
    ).tolist()
    edges = np.column_stack([network.edges, flows.variables])
    edges = edges[np.lexsort(edges.T[::-1])]
    bounds, broken = (
        np.searchsorted(edges[:, 0], flows.starts),
        np.searchsorted(flows.unsupported, flows.starts),
    )
    is_top = ~nodes.is_function[flows.units]
    # A top level that only imports and defines has no flow to show.
    defines = (
        nodes.of_kind(f"decorated_definition {nodes.language.imports}") | nodes.is_function | nodes.is_class
    )
    is_active = network.is_code & ~defines[flows.places[:, 1]]
    for index in np.lexsort((is_top, nodes.document_of(flows.units))).tolist():
        first, after = flows.starts[index : index + 2].tolist()
        name = nodes.function_names.get(flows.units[index], TOP_LEVEL)
        is_idle = is_top[index] and not is_active[first:after].any()
        if flows.is_too_large[index] or is_idle or not _is_named(name, function):
            continue
        yield Graph(
            name,
            nodes.corpus.entries[network.document[first]].path,
            [
                Node(number, labels[label], line, end, " ".join(words[token] for token in tokens[a:b]))
                for number, (label, line, end, a, b) in enumerate(steps[first:after])
            ],
            [
                Edge(source - first, target - first, _KINDS[kind], words[word] if word >= 0 else None)
                for source, target, kind, word in edges[bounds[index] : bounds[index + 1]].tolist()
            ],
            int(broken[index + 1] - broken[index]),
        )


def _call_graph(corpus: Corpus, project: Corpus | None, function: str | None) -> Graph:
    """The corpus's own functions and all that they call."""
    own = {entry.file for entry in corpus.entries}
    others = (
        [project.take([n for n, e in enumerate(project.entries) if e.file not in own])] if project else []
    )
    whole = Corpus.join([corpus, *others])
    calls = build_calls(whole)
    callables, network = calls.callables, calls.network
    is_own = np.array([f.document < len(corpus) and _is_named(f.name, function) for f in callables])
    is_shown = is_own[network.edges[:, 0]]
    edges, lines = network.edges[is_shown], calls.lines[is_shown]
    listed = np.union1d(edges[:, :2], np.flatnonzero(is_own & [f.name != TOP_LEVEL for f in callables]))
    called_at = dict(zip(edges[::-1, 1].tolist(), lines[::-1].tolist(), strict=True))
    nodes = [
        CallNode(number, (f := callables[node]).name, f.line, whole.entries[f.document].path, True)
        if node < len(callables)
        else CallNode(number, network.labels[network.label[node]].decode(), called_at[node], None, False)
        for number, node in enumerate(listed.tolist())
    ]
    rows = np.column_stack([np.searchsorted(listed, edges[:, :2]), edges[:, 2]]).tolist()
    path = corpus.entries[0].path if len(corpus) == 1 else None
    return Graph(f"{corpus.language} calls", path, nodes, [Edge(a, b, _KINDS[kind]) for a, b, kind in rows])
