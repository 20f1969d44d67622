"""The Child-Sum TreeLSTM of Tai et al., a level at a time.

    s = sum of h_k over the children k
    i, o = sigmoid(W x + U s + b)        u = tanh(W x + U s + b)
    f_k = sigmoid(W x + U h_k + b)
    c = i * u + sum of f_k * c_k         h = o * tanh(c)

Each gate has weights of its own.
"""

from functools import partial
from itertools import pairwise

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn

from astonish.core.arrays import Array
from astonish.core.errors import AstonishError
from astonish.models.neural.forest import Forest
from astonish.models.neural.fused import FusedLevels


class ChildSumTreeLSTM(nn.Module):
    """
    >>> forest = Forest.of([-1, 0, 0, -1, 3], labels=[5, 1, 2, 5, 1])
    >>> embedding, cell = nn.Embedding(10, 8), ChildSumTreeLSTM(8, 4)
    >>> h, c = cell(embedding(torch.from_numpy(forest.labels)), forest, forest.roots)
    >>> tuple(h.shape)
    (2, 4)
    """

    def __init__(self, input_size: int, hidden_size: int) -> None:
        super().__init__()
        self.input_size, self.hidden_size = input_size, hidden_size
        self.W_iou, self.W_f = nn.Linear(input_size, 3 * hidden_size), nn.Linear(input_size, hidden_size)
        self.U_iou = nn.Linear(hidden_size, 3 * hidden_size, bias=False)
        self.U_f = nn.Linear(hidden_size, hidden_size, bias=False)

    def forward(self, x: Tensor, forest: Forest, nodes: ArrayLike | None = None) -> tuple[Tensor, Tensor]:
        """Run the cell over a forest.

        `x` has a row for each of `forest.labels`. Returns h and c for the given nodes, or for all.
        """
        if x.shape != (len(forest.labels), self.input_size):
            wanted = len(forest.labels), self.input_size
            raise AstonishError(f"the input has shape {tuple(x.shape)}, and this forest needs {wanted}")
        states = forest.state if nodes is None else forest.state[np.asarray(nodes, np.int64)]
        leaves = int(forest.levels[:2][-1])
        inner, f_row = np.unique(forest.row[leaves:], return_inverse=True)  # leaves have nothing to forget
        f_row = np.append(np.zeros(leaves, np.int64), f_row)
        x_iou, x_f = self.W_iou(x), self.W_f(x.index_select(0, torch.as_tensor(inner, device=x.device)))
        if x_iou.is_cpu and x_iou.dtype == torch.float32:
            inputs = x_iou, x_f, self.U_iou.weight, self.U_f.weight
            remember = torch.is_grad_enabled() and any(tensor.requires_grad for tensor in inputs)
            h, c = FusedLevels.apply(*inputs, forest, f_row, states, remember)  # type: ignore[no-untyped-call]
            return h, c
        return self._by_autograd(x_iou, x_f, forest, f_row, states)

    def _by_autograd(
        self, x_iou: Tensor, x_f: Tensor, forest: Forest, f_row: Array, states: Array
    ) -> tuple[Tensor, Tensor]:
        """Run the cell in torch's own operations. For any device and precision."""
        on_device = partial(torch.as_tensor, device=x_iou.device)
        h, c = (x_iou.new_zeros(len(forest.row), self.hidden_size) for _ in range(2))
        parent = np.arange(len(forest.row)).repeat(np.diff(forest.first_edge))
        row, child, owner, edge_row = map(on_device, (forest.row, forest.child, parent, f_row[parent]))
        for start, stop in pairwise(forest.levels.tolist()):
            edges = slice(*forest.first_edge[[start, stop]].tolist())
            zeros, within = h.new_zeros(stop - start, self.hidden_size), owner[edges] - start
            below_h, below_c = h[child[edges]], c[child[edges]]
            i, o, u = (x_iou[row[start:stop]] + self.U_iou(zeros.index_add(0, within, below_h))).chunk(3, 1)
            f = (x_f[edge_row[edges]] + self.U_f(below_h)).sigmoid()
            memory = i.sigmoid() * u.tanh() + zeros.index_add(0, within, f * below_c)
            h[start:stop], c[start:stop] = o.sigmoid() * memory.tanh(), memory
        return h[on_device(states)], c[on_device(states)]
