"""A corpus as a network: its graphs, or for comparison its tokens or trees."""

from collections import Counter

import numpy as np

from astonish.core.errors import AstonishError
from astonish.corpus.arrays import Corpus
from astonish.corpus.vocabulary import Vocabulary
from astonish.graphs.calls import build_calls
from astonish.graphs.flows import flow_network
from astonish.graphs.network import Kind, Network
from astonish.graphs.nodes import Nodes
from astonish.syntax.languages import LANGUAGES


def with_graphs(corpora: dict[str, Corpus]) -> tuple[dict[str, Corpus], list[str]]:
    """The corpora whose languages have graphs, and a warning of the rest."""
    known = [name for name, record in LANGUAGES.items() if record.flow]
    others = ", ".join(name for name in corpora if name not in known)
    problem = f"there are no graphs for {others}, only for {', '.join(known)}, as tree-sitter parses them"
    if not (kept := {name: corpus for name, corpus in corpora.items() if name in known}):
        raise AstonishError(problem)
    return kept, [f"T{problem[1:]}."] if others else []


def network_of(corpus: Corpus, view: str, jobs: int | None = 1) -> tuple[Network, Counter[str]]:
    """A corpus as a network in one view, and what was passed over."""
    if view == "tokens":
        return _tokens(corpus), Counter()
    if view == "tree":
        return _tree(corpus), Counter()
    if view == "calls":
        return build_calls(corpus).network, Counter()
    return flow_network(corpus, view, jobs)


def _tokens(corpus: Corpus) -> Network:
    is_code, document = corpus.counted(), np.arange(len(corpus)).repeat(np.diff(corpus.starts))
    before = np.flatnonzero(is_code[:-1] & is_code[1:])
    edges = np.column_stack([before, before + 1, np.full(len(before), Kind.NEXT)])
    return Network(corpus.vocabulary, corpus.tokens, document, is_code, edges)


def _tree(corpus: Corpus) -> Network:
    """The kinds of the named nodes. Keywords and marks would spell out their parent's."""
    nodes = Nodes(corpus)
    labels, numbers = Vocabulary.of(kind.encode() for kind, _ in nodes.kinds)
    children = np.flatnonzero(nodes.is_named & (corpus.up > 0))
    edges = np.column_stack([nodes.parent[children], children, np.full(len(children), Kind.NEXT)])
    return Network(
        labels, numbers[nodes.label], nodes.document_of(np.arange(len(nodes))), nodes.is_named, edges
    )
