"""Matrices that are stored as their upper, main and lower diagonals, each value in the column of its row."""

from __future__ import annotations

import numpy as np

from tfless.ir.dtypes import Array
from tfless.kernels.checks import check_min_rank, require
from tfless.kernels.registry import kernel

_REACH = 3
"""The entries that a row of the upper factor can have, from its diagonal on."""


@kernel("TridiagonalMatMul")
def tridiagonal_product(upper: Array, main: Array, lower: Array, rhs: Array) -> Array:
    check_min_rank(rhs, 2, "rhs")
    shape = (*rhs.shape[:-2], 1, rhs.shape[-2])
    require(
        upper.shape == main.shape == lower.shape == shape, f"each diagonal must have the shape {list(shape)}"
    )
    result = main.mT * rhs
    result[..., :-1, :] += upper.mT[..., :-1, :] * rhs[..., 1:, :]
    result[..., 1:, :] += lower.mT[..., 1:, :] * rhs[..., :-1, :]
    return result


def _eliminate(rows: Array, pivoting: bool, scaled: bool) -> None:
    """Make [row, system, entry] upper triangular. A row's entries are its three values and its right sides.

    With `scaled`, pivots are compared as shares of their rows, as in LAPACK's xLAGTF.
    """
    scales = abs(rows[..., :_REACH]).sum(-1) if scaled else np.ones(rows.shape[:2])
    scales[scales == 0] = 1
    scale = scales[0]
    _shift_left(rows[0])
    for above, below, next_scale in zip(rows, rows[1:], scales[1:]):
        if pivoting:
            swaps = abs(below[:, 0]) / next_scale > abs(above[:, 0]) / scale
            above[swaps], below[swaps] = below[swaps], above[swaps]
            scale = np.where(swaps, scale, next_scale)
        below -= np.where(below[:, :1] == 0, 0, below[:, :1] / above[:, :1]) * above
        _shift_left(below)


def _shift_left(row: Array) -> None:
    """Drop the entry before the diagonal."""
    row[:, : _REACH - 1] = row[:, 1:_REACH]
    row[:, _REACH - 1] = 0


def _perturbed(pivots: Array, sides: Array, nudge: Array) -> Array:
    """The pivots, moved away from zero until dividing by them cannot overflow, as in LAPACK's xLAGTS."""
    tiny = np.finfo(pivots.dtype).tiny
    least = np.minimum(abs(sides).max(-1, keepdims=True) * tiny, 1)
    nudge = np.copysign(np.maximum(nudge, tiny), pivots.real)
    while (is_small := (pivots == 0) | (abs(pivots) < least)).any():
        pivots, nudge = np.where(is_small, pivots + nudge, pivots), 2 * nudge
    return pivots


@kernel("TridiagonalSolve")
def tridiagonal_solve(
    diagonals: Array, rhs: Array, *, partial_pivoting: bool, perturb_singular: bool
) -> Array:
    """A system that cannot be solved gives NaNs, not an error."""
    require(partial_pivoting or not perturb_singular, "perturb_singular needs partial_pivoting")
    check_min_rank(rhs, 2, "rhs")
    *batch, size, sides = rhs.shape
    require(diagonals.shape == (*batch, 3, size), f"diagonals must have the shape {[*batch, 3, size]}")
    if not rhs.size:
        return rhs
    entries = np.concatenate([diagonals.mT[..., ::-1], rhs], axis=-1)
    rows = entries.reshape(-1, size, _REACH + sides).swapaxes(0, 1).copy()
    rows[0, :, 0] = rows[-1, :, _REACH - 1] = 0
    _eliminate(rows, partial_pivoting, perturb_singular)

    nudge = np.finfo(rhs.dtype).eps * abs(rows[..., :_REACH]).max((0, 2))[:, None]
    x = np.zeros((size + _REACH - 1, rows.shape[1], sides), rhs.dtype)
    for place in reversed(range(size)):
        row = rows[place]
        rest = row[:, _REACH:] - row[:, 1:2] * x[place + 1] - row[:, 2:3] * x[place + 2]
        x[place] = rest / (_perturbed(row[:, :1], rest, nudge) if perturb_singular else row[:, :1])
    if not perturb_singular:
        x[:, (rows[..., 0] == 0).any(0)] = np.nan
    return x[:size].swapaxes(0, 1).reshape(rhs.shape)
