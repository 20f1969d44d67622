"""Graphs: python benchmarks/graphs.py CORPORA [--trace MODULE...]

CORPORA has a folder for each language, named after it. Times building against parsing and against
python_graphs, prints the study's table, and checks control flow against the standard library's own tests of
each MODULE.
"""

import argparse
import ast
import importlib
import io
import sys
import tempfile
import textwrap
import unittest
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import networkx
from python_graphs import control_flow, data_flow
from timing import timed

import astonish
from astonish.corpus.arrays import Corpus, Entry
from astonish.corpus.snippets import encode_snippet
from astonish.graphs.flows import UNSUPPORTED, flow_network
from astonish.report.sheets import sheet_lines
from astonish.study import corpus_sheets
from astonish.study.corpora import plan_corpora
from astonish.study.presets import PRESETS
from astonish.syntax.document import Document
from astonish.syntax.source import Source


def against_parsing(folder):
    corpus = astonish.load_corpus(folder, folder.name, most_bytes=20_000_000).corpora[folder.name]
    sources = [Source.of(Path(entry.file).read_bytes()) for entry in corpus.entries]
    flow_network(corpus.take([0]), "pdg", 1)
    parsing, _ = timed(lambda: all(Document.of(source, folder.name) for source in sources))
    (data, _), (whole, (network, passed)) = (timed(flow_network, corpus, view, 1) for view in ("dfg", "pdg"))
    print(
        f"| {folder.name} | {network.is_code.sum():,} | {passed[UNSUPPORTED]:,} | {parsing:.1f} s | "
        f"{data / parsing:.2f} | {whole / parsing:.2f} |",
        flush=True,
    )


def peer_flows(code):
    graph = control_flow.get_control_flow_graph(code)
    analysis = data_flow.LastAccessAnalysis()
    for node in graph.get_enter_control_flow_nodes():
        analysis.visit(node)


def our_flows(functions):
    entry = Entry("", "", "", "", 0)
    return flow_network(Corpus.join([encode_snippet(code, "python", entry) for code in functions]), "dfg", 1)


def against_peer(folder, count=2000):
    """Both start from text. Functions that the peer rejects are left out."""
    functions = []
    for file in sorted(folder.rglob("*.py"))[::5]:
        lines = file.read_text(errors="replace").split("\n")
        with suppress(SyntaxError, RecursionError):
            found = [
                node for node in ast.walk(ast.parse("\n".join(lines))) if isinstance(node, ast.FunctionDef)
            ]
            functions += [textwrap.dedent("\n".join(lines[f.lineno - 1 : f.end_lineno])) for f in found]
    accepted, theirs = [], 0
    for code in functions[:: max(len(functions) // count, 1)]:
        with suppress(Exception):
            theirs += timed(peer_flows, code)[0]
            accepted.append(code)
    ours, _ = timed(our_flows, accepted)
    print(f"{len(accepted):,} Python functions: {ours:.2f} s, and python_graphs {theirs:.2f} s")


def huge_switch():
    with tempfile.TemporaryDirectory() as folder:
        cases = "".join(f"case {n}: x = g{n}(x); break;\n" for n in range(5000))
        Path(folder, "a.js").write_text(f"function f(x) {{ switch (x) {{\n{cases} }} return x; }}")
        astonish.zipf(folder, view="cfg")
        print(
            f"Subgraphs of a 5,000-case switch: {timed(lambda: astonish.zipf(folder, view='pdg'))[0]:.2f} s"
        )


def observed_steps(module):
    steps, file = set(), module.__file__

    def on_call(frame, *_):
        last = None

        def on_line(frame, event, _):
            nonlocal last
            if event == "line":
                steps.add((frame.f_code.co_name, frame.f_code.co_firstlineno, last, frame.f_lineno))
                last = frame.f_lineno
            return on_line

        return on_line if frame.f_code.co_filename == file and frame.f_code.co_name[0] != "<" else None

    suite = unittest.defaultTestLoader.loadTestsFromName(f"test.test_{module.__name__}")
    sys.settrace(on_call)
    unittest.TextTestRunner(io.StringIO(), buffer=True).run(suite)
    sys.settrace(None)
    return {step for step in steps if step[2]}


def check_traces(name):
    """A step must be a path that passes through no third statement."""
    module = importlib.import_module(name)
    tree, statement_of = ast.parse(Path(module.__file__).read_text()), {}
    for node in ast.walk(tree):  # outer before inner
        if isinstance(node, ast.stmt | ast.ExceptHandler):
            first = min([node.lineno, *(d.lineno for d in getattr(node, "decorator_list", ()))])
            statement_of |= dict.fromkeys(range(first, node.end_lineno + 1), first)
    flow, at = networkx.DiGraph(), defaultdict(set)
    for number, graph in enumerate(astonish.graph(module.__file__).graphs):
        flow.add_edges_from(((number, edge.source), (number, edge.target)) for edge in graph.edges)
        for node in graph.nodes[1:-1]:
            has_no_code = node.label in ("global_statement", "nonlocal_statement")
            at[None if has_no_code else statement_of[node.line]].add((number, node.id))
    steps = {(statement_of[a], statement_of[b]) for *_, a, b in observed_steps(module)}
    steps = {(a, b) for a, b in steps if a != b}
    missing = []
    for a, b in sorted(steps):
        near = flow.subgraph(at[a] | at[b] | at[None])
        if not any(networkx.descendants(near, start) & at[b] for start in at[a]):
            missing.append((a, b))
    print(f"{name}: {len(steps) - len(missing):,} of {len(steps):,} steps are in the graph; not {missing}")


def table(corpora):
    preset, rows = PRESETS["standard"], []
    for language in plan_corpora([corpora], preset, 0, None, lambda *_: None, []):
        rows += language.by_view[0].work(1, None)
    print(*sheet_lines([corpus_sheets.views(rows)]), sep="\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--trace", nargs="*", default=[])
    options = parser.parse_args()
    print("| Language | Nodes | Not followed | tree-sitter alone | cfg and dfg, times that | With pdg |")
    for folder in sorted(options.corpora.iterdir()):
        against_parsing(folder)
    against_peer(options.corpora / "python")
    huge_switch()
    for name in options.trace:
        check_traces(name)
    table(options.corpora)


if __name__ == "__main__":
    main()
