from collections import Counter
from itertools import combinations, permutations

import networkx
import numpy as np
import pytest
from samples import write_project

import astonish
from astonish.corpus.vocabulary import Vocabulary
from astonish.graphs.network import VIEWS, Network
from astonish.measures.subgraphs import count_subgraphs
from astonish.models.neighbours import Neighbours


def random_network(seed, nodes, edges, labels):
    rng = np.random.default_rng(seed)
    words, label = Vocabulary.of(b"%d" % n for n in rng.integers(labels, size=nodes))
    return Network(
        words,
        label,
        np.zeros(nodes, int),
        np.ones(nodes, bool),
        rng.integers([nodes, nodes, 2], size=(edges, 3)),
    )


@pytest.mark.parametrize("seed", range(5))
def test_subgraph_counts_match_trying_every_subset(seed):
    network = random_network(seed, 11, 20, 1 + seed % 2)
    edges = {(a, b, kind) for a, b, kind in network.edges.tolist() if a != b}
    whole, (counts, left_out) = networkx.Graph(edge[:2] for edge in edges), count_subgraphs(network)

    def shape(order):
        inside = sorted((order.index(a), order.index(b), kind) for a, b, kind in edges if {a, b} <= {*order})
        return tuple(network.label[list(order)]), tuple(inside)

    for size in (2, 3, 4):
        connected = [
            nodes for nodes in combinations(whole, size) if networkx.is_connected(whole.subgraph(nodes))
        ]
        expected = Counter(min(map(shape, permutations(nodes))) for nodes in connected)
        assert (sorted(counts[size]), left_out) == (sorted(expected.values()), 0)


def test_a_huge_switch_stays_bounded(tmp_path):
    cases = "".join(f"case {n}: return g({n});\n" for n in range(5000))
    (tmp_path / "a.js").write_text(f"function f(a) {{ switch (a) {{\n{cases} }} }}")
    table = astonish.zipf(tmp_path, view="cfg", order=4)
    assert table.results[0].items < 1000
    assert table.results[0].beside[0].items == 3 * 5000 + 2
    assert sum(table.skipped.values()) > 9000


def test_random_labels_cost_their_entropy():
    is_tested = np.arange(20_000) % 5 == 0
    given, alone = Neighbours(random_network(0, 20_000, 30_000, 8)).bits(~is_tested, is_tested)
    assert 2.99 < alone.mean() < 3.01
    assert 2.99 < given.mean() < 3.3


def test_the_distribution_of_a_node_sums_to_one():
    network, is_tested, total = random_network(1, 300, 500, 4), np.arange(300) == 0, 0
    # Its neighbours' contexts hold its label, so they are kept out of what is learned.
    is_learned = ~is_tested & ~np.isin(
        np.arange(300), network.edges[(network.edges[:, :2] == 0).any(axis=1), :2]
    )
    for label in [2, *np.unique(network.label)]:  # 2 is no node's
        network.label[0] = label
        total += 2 ** -Neighbours(network).bits(is_learned, is_tested, spell=False)[0][0]
    assert total == pytest.approx(1)


@pytest.mark.parametrize("view", VIEWS)
def test_views(tmp_path, view):
    write_project(tmp_path)
    (fit,) = astonish.zipf(tmp_path, view=view).results
    assert [(part.view, part.size) for part in fit.beside] == [
        (v, n) for v in (view, "ngrams") for n in (2, 3, 4)
    ]
    (row,) = astonish.entropy(tmp_path, view=view).results
    assert (row.tokens, len(row.folds)) == (48 if view == "calls" else 4 * 48, 5)
    assert view == "calls" or row.bits_per_token < 0.6 < 1.9 < row.shuffled_bits_per_token
    with pytest.raises(astonish.AstonishError, match="one model"):
        astonish.entropy(tmp_path, "mix", view=view)
