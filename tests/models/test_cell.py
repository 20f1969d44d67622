"""The batched cell against equations 1 to 7, written plainly."""

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from astonish import AstonishError
from astonish.models.neural import ChildSumTreeLSTM, Forest


def plainly(cell, x, parents):
    states = {}

    def visit(node):
        below = [visit(child) for child in np.flatnonzero(parents == node)]
        summed = sum((h for h, _ in below), x.new_zeros(cell.hidden_size))
        i, o, u = (cell.W_iou(x[node]) + cell.U_iou(summed)).chunk(3)
        c = i.sigmoid() * u.tanh() + sum((cell.W_f(x[node]) + cell.U_f(h)).sigmoid() * c for h, c in below)
        states[node] = o.sigmoid() * c.tanh(), c
        return states[node]

    for root in np.flatnonzero(parents < 0):
        visit(root)
    return [torch.stack([states[node][part] for node in range(len(parents))]) for part in range(2)]


@pytest.mark.parametrize("precision", [torch.float32, torch.float64], ids=["fused", "by autograd"])
@settings(max_examples=30)
@given(
    seed=st.integers(0, 10**6), nodes=st.integers(1, 70), shared=st.booleans(), scale=st.sampled_from([1, 30])
)
def test_values_and_gradients_match_the_reference(precision, seed, nodes, shared, scale):
    random = np.random.default_rng(seed)
    torch.manual_seed(seed)
    order, parents = random.permutation(nodes), np.full(nodes, -1)
    for place in range(1, nodes):
        parents[order[place]] = order[random.integers(place)] if random.random() < 0.9 else -1
    labels = random.integers(3, size=nodes) if shared else np.arange(nodes)
    cell = ChildSumTreeLSTM(6, 11).to(precision)
    table = (scale * torch.randn(70, 6, dtype=precision)).requires_grad_()
    forest, weights = Forest.of(parents, labels if shared else None), torch.randn(2, nodes, 11)
    results = []
    for h, c in (cell(table[forest.labels], forest), plainly(cell, table[labels], parents)):
        loss = (h * weights[0] + c * weights[1]).sum()
        results.append(
            [h, c, *torch.autograd.grad(loss, [table, *cell.parameters()], materialize_grads=True)]
        )
    for ours, expected in zip(*results, strict=True):
        torch.testing.assert_close(ours, expected, atol=2e-5 * scale, rtol=1e-4)


def test_identical_subtrees_are_computed_once_and_others_are_not_confused():
    parents = [-1, 0, 0, -1, 3, 3, -1, 6, 6, 6, -1, 10, 11]
    forest = Forest.of(parents, [9, 1, 2, 9, 2, 1, 9, 1, 2, 2, 9, 1, 2])
    first, swapped, longer, chained = forest.state[forest.roots]
    assert first == swapped
    assert len({first, longer, chained}) == 3


def test_chosen_nodes_may_repeat_and_a_batch_may_be_empty():
    cell, forest, x = ChildSumTreeLSTM(2, 3), Forest.of([-1, 0]), torch.ones(2, 2, requires_grad=True)
    (twice,), (once,) = (torch.autograd.grad(cell(x, forest, nodes)[0].sum(), x) for nodes in ([0, 0], [0]))
    torch.testing.assert_close(twice, 2 * once)
    assert cell(torch.ones(0, 2), Forest.of([]))[0].shape == (0, 3)


def test_depth_needs_no_recursion():
    forest, cell = Forest.of(np.arange(5000) - 1, np.zeros(5000, int)), ChildSumTreeLSTM(2, 3)
    cell(torch.ones(1, 2), forest, forest.roots)[0].sum().backward()
    assert cell.U_f.weight.grad.isfinite().all()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (([1, 0],), "cycle"),
        (([0],), "cycle"),
        (([-1, 2],), "from 0 to 1"),
        (([-1, -2],), "from 0 to 1"),
        (([-1, 0.5],), "whole numbers"),
        (([-1, 0], [1]), "2 nodes and 1 labels"),
    ],
)
def test_what_is_no_forest_is_refused(arguments, cause):
    with pytest.raises(AstonishError, match=cause):
        Forest.of(*arguments)


def test_input_of_the_wrong_shape_is_refused():
    with pytest.raises(AstonishError, match=r"needs \(1, 2\)"):
        ChildSumTreeLSTM(2, 3)(torch.ones(2, 2), Forest.of([-1, 0], [4, 4]))
