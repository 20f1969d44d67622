"""The TreeLSTM against pytorch-tree-lstm, and its memory: python benchmarks/neural.py JAVA_SOURCE

The peer's evaluation orders are worked out beforehand, and not timed. All of our preparation is timed.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import torch
import treelstm

import astonish
from astonish.corpus.blocks import in_functions
from astonish.corpus.sampling import sampled
from astonish.corpus.trees import is_leaf
from astonish.models.neural import ChildSumTreeLSTM, Forest
from astonish.models.neural.paper import BATCH, EMBEDDING, MEMORY

PEAK = """
import sys, astonish
assert len(astonish.embed(sys.argv[1], sys.argv[2]).vectors) == 1
print(int(open("/proc/self/status").read().partition("VmHWM:")[2].split()[0]) // 1024)
"""


def labelled_trees(functions):
    labels = functions.label.astype(np.int64)
    labels[is_leaf(functions)] = (1 << 16) + functions.tokens[functions.counted()]
    labels = np.unique(labels, return_inverse=True)[1]
    cuts = functions.node_starts[1:-1]
    return list(zip(np.split(functions.up, cuts), np.split(labels, cuts), strict=True)), labels.max() + 1


def for_peer(up, labels):
    nodes = np.arange(len(up))
    edges = np.column_stack([nodes - up, nodes])[1:]
    edges = edges[np.argsort(edges[:, 0], kind="stable")]
    node_order, edge_order = treelstm.calculate_evaluation_orders(edges, len(up))
    columns = {
        "features": labels,
        "node_order": node_order,
        "edge_order": edge_order,
        "adjacency_list": edges,
    }
    return {name: torch.tensor(column) for name, column in columns.items()}


def peer_roots(peer, embedding, trees):
    batch = treelstm.batch_tree_input(trees)
    h, _ = peer(
        embedding(batch["features"]), batch["node_order"], batch["adjacency_list"], batch["edge_order"]
    )
    return h[np.cumsum([0, *batch["tree_sizes"][:-1]])]


def our_roots(cell, embedding, trees):
    up, labels = map(np.concatenate, zip(*trees, strict=True))
    forest = Forest.of(np.where(up > 0, np.arange(len(up)) - up, -1), labels)
    return cell(embedding(torch.from_numpy(forest.labels)), forest, forest.roots)[0]


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def race_cells(functions, random):
    lengths = np.diff(functions.starts) - 1
    chosen = functions.take(
        random.permutation(np.flatnonzero((lengths >= 20) & (lengths <= 60)))[: 30 * BATCH]
    )
    trees, labels = labelled_trees(chosen)
    embedding = torch.nn.Embedding(labels, EMBEDDING, sparse=True)
    cell, peer = ChildSumTreeLSTM(EMBEDDING, MEMORY), treelstm.TreeLSTM(EMBEDDING, MEMORY)
    peer.load_state_dict(cell.state_dict())
    sides = [(our_roots, cell, trees), (peer_roots, peer, [for_peer(*tree) for tree in trees])]
    torch.testing.assert_close(*(roots(net, embedding, data[:BATCH]) for roots, net, data in sides))
    print(f"{len(trees):,} methods of {len(chosen.up) / len(trees):.0f} nodes on average; trees a second")

    def epoch(roots, net, data):
        optimiser = torch.optim.Adam(net.parameters())
        for start in range(0, len(data), BATCH):
            states = roots(net, embedding, data[start : start + BATCH])
            if states.requires_grad:
                optimiser.zero_grad()
                embedding.zero_grad()
                states.square().mean().backward()
                optimiser.step()

    for threads in (1, 2):
        torch.set_num_threads(threads)
        for name, learning in (("Training", True), ("Inference", False)):
            with torch.set_grad_enabled(learning):
                times = [[seconds(lambda side=side: epoch(*side)) for side in sides] for _ in range(5)]
            ours, theirs = len(trees) / np.median(times, axis=0)
            print(f"| {name} | {threads} | {ours:,.0f} | {theirs:,.0f} | {ours / theirs:.1f} |", flush=True)


def race_masking(model, learned, functions, random):
    """The peer gets the dense part of our head only: no counts, no copying and no spelling."""
    torch.set_num_threads(1)
    test = functions.without_copies_of(learned)
    test = test.take(np.sort(random.permutation(len(test))[:2000]))
    model.bits(test.take(range(10)))
    ours = test.counted().sum() / seconds(lambda: model.bits(test, learned))
    (trees, labels), network = labelled_trees(test), model.network
    peer = treelstm.TreeLSTM(network.cell.input_size, network.cell.hidden_size)
    embedding, leaves = torch.nn.Embedding(labels + 1, network.cell.input_size), np.flatnonzero(is_leaf(test))
    nodes = random.choice(leaves, 30 * BATCH, replace=False)
    owners = np.searchsorted(test.node_starts, nodes, "right") - 1
    prepared = {owner: for_peer(*trees[owner]) for owner in set(owners)}

    def one_at_a_time():
        for batch in np.arange(len(nodes)).reshape(-1, BATCH):
            masked = [dict(prepared[owner]) for owner in owners[batch]]
            for tree, node in zip(masked, nodes[batch] - test.node_starts[owners[batch]], strict=True):
                tree["features"] = tree["features"].index_fill(0, torch.tensor(node), labels)
            roots = peer_roots(peer, embedding, masked)
            state = network.head(
                torch.nn.functional.pad(roots, (0, network.head.in_features - roots.shape[1]))
            )
            network.shape(state.relu()).log_softmax(1), network.answer(state.relu()).log_softmax(1)

    with torch.no_grad():
        theirs = len(nodes) / seconds(one_at_a_time)
    lengths = np.diff(test.starts) - 1
    print(f"{len(test):,} methods of {lengths.min()} to {lengths.max():,} tokens; masked tokens a second")
    print(f"| treelstm | 1 | {ours:,.0f} | {theirs:,.0f} | {ours / theirs:.1f} |", flush=True)


def measure_memory(models):
    bodies = {
        "wide": "".join(f"x{n} = f(y{n}, {n});\n" for n in range(8400)),
        "deep": "".join(f"if (a{n} > {n})\n" for n in range(2000)) + "return;",
    }
    with tempfile.TemporaryDirectory() as folder:
        source, file = Path(folder, "A.java"), Path(folder, "model")
        for model in models:
            astonish.save_model(model, file)
            for body in bodies.values():
                source.write_text(f"class A {{ void f() {{\n{body}\n}} }}\n")
                (row,) = astonish.stats(source).results
                start = time.perf_counter()
                peak = subprocess.check_output([sys.executable, "-c", PEAK, source, file], text=True).strip()
                size = f"{row.tree_size.max:,} nodes, {row.tree_depth.max:,} deep"
                print(f"{model.spec.name}: {size}: {peak} MB, {time.perf_counter() - start:.1f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    functions = in_functions(astonish.load_corpus(parser.parse_args().source, "java").corpora["java"])
    functions, random = functions.without_duplicates(), np.random.default_rng(0)
    race_cells(functions, random)
    learned = sampled(functions, 200_000, random)
    models = [astonish.train(learned, name, epochs=1) for name in ("treelstm", "treelstm-paper")]
    race_masking(models[0], learned, functions, random)
    measure_memory(models)


if __name__ == "__main__":
    main()
