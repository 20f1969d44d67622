"""The cell's pass over a forest on the CPU: torch multiplies the matrices, and compiled loops do the rest.

Autograd would make a whole gradient table for each level's gather; the backward pass here fills one, once.
Shapes: S states, R rows of input, d the hidden size. `gates` holds i, o and u side by side.
"""

from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from astonish.core.arrays import Array, vectorised
from astonish.models.neural.forest import Forest

# tanh(x) = x P(x²) / Q(x²) to within float32's precision, by a minimax fit on [-9, 9]. Unlike the
# library's tanh, it compiles to vector instructions.
_P = np.array([1.33379249e-08, 2.05959928e-05, 3.49475303e-03, 1.33803131e-01], np.float32)
_Q = np.array([7.76940530e-07, 3.28429570e-04, 2.58737719e-02, 4.67136306e-01], np.float32)
_HALF, _ONE, _NINE = np.float32(0.5), np.float32(1), np.float32(9)


class FusedLevels(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any,
        x_iou: Tensor,  # R, 3d
        x_f: Tensor,  # a row for each label that an inner node has
        U_iou: Tensor,
        U_f: Tensor,
        forest: Forest,
        f_row: Array,  # of each state
        states: Array,
        remember: bool,
    ) -> tuple[Tensor, Tensor]:
        d, as_tensor = len(U_f), torch.from_numpy
        h, c, h_f = (np.empty((len(forest.row), d), np.float32) for _ in range(3))
        inputs = x_iou.detach().numpy(), x_f.detach().numpy(), forest.row, f_row
        edges, to_iou, to_f = (forest.first_edge, forest.child), U_iou.T.contiguous(), U_f.T.contiguous()
        kept = []
        for start, stop in pairwise(forest.levels.tolist()):
            gates, summed, f = _gather(start, stop, *edges, *inputs, h, h_f)
            if start:
                as_tensor(gates).addmm_(as_tensor(summed), to_iou)
            squashed = _activate(start, *edges, gates, f, h, c)
            torch.mm(as_tensor(h[start:stop]), to_f, out=as_tensor(h_f[start:stop]))
            if remember:
                kept.append((start, stop, gates, summed, f, squashed))
        ctx.save_for_backward(U_iou, U_f)
        ctx.kept = forest, f_row, states, h, c, kept, x_iou.shape, x_f.shape
        return as_tensor(h.take(states, 0)), as_tensor(c.take(states, 0))

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, d_h_chosen: Tensor, d_c_chosen: Tensor) -> tuple[Tensor | None, ...]:
        (U_iou, U_f), as_tensor = ctx.saved_tensors, torch.from_numpy
        forest, f_row, states, h, c, kept, *shapes = ctx.kept
        d_h, d_c, d_h_f, d_x_iou, d_x_f = (np.zeros(s, np.float32) for s in (*[h.shape] * 3, *shapes))
        for table, given in ((d_h, d_h_chosen), (d_c, d_c_chosen)):
            _spread(0, np.arange(len(states) + 1), states, given.contiguous().numpy(), table)
        d_U_iou, edges = torch.zeros_like(U_iou), (forest.first_edge, forest.child)
        for start, stop, gates, summed, f, squashed in reversed(kept):
            as_tensor(d_h[start:stop]).addmm_(as_tensor(d_h_f[start:stop]), U_f)
            d_gates = _gate_gradients(start, forest.row, gates, squashed, d_h, d_c, d_x_iou)
            if start:
                _forget_gradients(start, stop, *edges, f_row, f, c, d_c, d_h_f, d_x_f)
                d_U_iou.addmm_(as_tensor(d_gates).T, as_tensor(summed))
                _spread(start, *edges, (as_tensor(d_gates) @ U_iou).numpy(), d_h)
        d_U_f = as_tensor(d_h_f).T @ as_tensor(h)
        return as_tensor(d_x_iou), as_tensor(d_x_f), d_U_iou, d_U_f, None, None, None, None


@vectorised
def _tanh(x: Any) -> Any:
    x = _NINE if x > _NINE else -_NINE if x < -_NINE else x
    z = x * x
    above = (((_P[0] * z + _P[1]) * z + _P[2]) * z + _P[3]) * z + _ONE
    return x * above / ((((_Q[0] * z + _Q[1]) * z + _Q[2]) * z + _Q[3]) * z + _ONE)


@vectorised
def _squash(table: Array, slope: Array, floor: Array) -> None:
    """Apply the gates' activations.

    In place: floor + slope * tanh(slope * x), which is the sigmoid where both are a half.
    """
    flat = table.reshape(-1)
    for first in range(0, len(flat), len(slope)):
        part = flat[first : first + len(slope)]
        for at in range(len(part)):
            part[at] = floor[at] + slope[at] * _tanh(slope[at] * part[at])


@vectorised
def _gather(
    start: int,
    stop: int,
    first_edge: Array,
    child: Array,
    x_iou: Array,
    x_f: Array,
    row: Array,
    f_row: Array,
    h: Array,
    h_f: Array,
) -> tuple[Array, Array, Array]:
    d, base = h.shape[1], first_edge[start]
    gates, summed = np.empty((stop - start, 3 * d), np.float32), np.zeros((stop - start, d), np.float32)
    f = np.empty((first_edge[stop] - base, d), np.float32)
    for state in range(start, stop):
        into, given = gates[state - start], x_iou[row[state]]
        for k in range(3 * d):
            into[k] = given[k]
        for edge in range(first_edge[state], first_edge[state + 1]):
            total, below = summed[state - start], h[child[edge]]
            for k in range(d):
                total[k] += below[k]
            into, own, below = f[edge - base], x_f[f_row[state]], h_f[child[edge]]
            for k in range(d):
                into[k] = own[k] + below[k]
    return gates, summed, f


@vectorised
def _activate(
    start: int, first_edge: Array, child: Array, gates: Array, f: Array, h: Array, c: Array
) -> Array:
    """Squashes `gates` and `f` in place, fills the level's h and c, and returns tanh(c)."""
    d, base, stop = h.shape[1], first_edge[start], start + len(gates)
    # Runs of 32 rows divide into whole vectors, whatever d is.
    slope = np.full((min(len(gates), 32), 3 * d), _HALF)
    slope[:, 2 * d :] = _ONE
    _squash(gates, slope.reshape(-1), _ONE - slope.reshape(-1))
    halves = np.full(512, _HALF)
    _squash(f, halves, halves)
    for state in range(start, stop):
        memory, i, u = c[state], gates[state - start, :d], gates[state - start, 2 * d :]
        for k in range(d):
            memory[k] = i[k] * u[k]
        for edge in range(first_edge[state], first_edge[state + 1]):
            keep, below = f[edge - base], c[child[edge]]
            for k in range(d):
                memory[k] += keep[k] * below[k]
    squashed = c[start:stop].copy()
    _squash(squashed, halves + halves, halves - halves)
    for at in range(len(gates)):
        into, o, memory = h[start + at], gates[at, d : 2 * d], squashed[at]
        for k in range(d):
            into[k] = o[k] * memory[k]
    return squashed


@vectorised
def _gate_gradients(
    start: int, row: Array, gates: Array, squashed: Array, d_h: Array, d_c: Array, d_x_iou: Array
) -> Array:
    """Find one level's gradients. Of the gates before squashing. Completes the level's d_c."""
    d, d_gates = d_h.shape[1], np.empty_like(gates)
    for at in range(len(gates)):
        i, o, u, t = gates[at, :d], gates[at, d : 2 * d], gates[at, 2 * d :], squashed[at]
        di, do, du = d_gates[at, :d], d_gates[at, d : 2 * d], d_gates[at, 2 * d :]
        dh, dc = d_h[start + at], d_c[start + at]
        for k in range(d):
            dc[k] += dh[k] * o[k] * (_ONE - t[k] * t[k])
            do[k] = dh[k] * t[k] * o[k] * (_ONE - o[k])
        for k in range(d):
            di[k] = dc[k] * u[k] * i[k] * (_ONE - i[k])
            du[k] = dc[k] * i[k] * (_ONE - u[k] * u[k])
        into, found = d_x_iou[row[start + at]], d_gates[at]
        for k in range(3 * d):
            into[k] += found[k]
    return d_gates


@vectorised
def _forget_gradients(
    start: int,
    stop: int,
    first_edge: Array,
    child: Array,
    f_row: Array,
    f: Array,
    c: Array,
    d_c: Array,
    d_h_f: Array,
    d_x_f: Array,
) -> None:
    for state in range(start, stop):
        dc, d_own = d_c[state], d_x_f[f_row[state]]
        for edge in range(first_edge[state], first_edge[state + 1]):
            keep, below = f[edge - first_edge[start]], c[child[edge]]
            dc_below, d_below = d_c[child[edge]], d_h_f[child[edge]]
            for k in range(len(dc)):
                passed = dc[k] * keep[k]
                df = passed * below[k] * (_ONE - keep[k])
                dc_below[k] += passed
                d_below[k] += df
                d_own[k] += df


@vectorised
def _spread(start: int, first_edge: Array, child: Array, values: Array, table: Array) -> None:
    """Add each state's row of `values` to its children's rows of `table`."""
    for at in range(len(values)):
        given = values[at]
        for edge in range(first_edge[start + at], first_edge[start + at + 1]):
            into = table[child[edge]]
            for k in range(len(into)):
                into[k] += given[k]
