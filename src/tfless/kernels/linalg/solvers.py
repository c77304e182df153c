"""Inverses and linear systems. NumPy's error for a singular matrix is a ValueError, as it should be."""

from __future__ import annotations

import numpy as np

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import Array
from tfless.kernels.linalg.matrices import adjoint_of, as_matrices, as_squares
from tfless.kernels.registry import kernel


@kernel("MatrixInverse")
def inverse(tensor: Array, *, adjoint: bool) -> Array:
    matrices = as_squares(tensor)
    return np.linalg.inv(adjoint_of(matrices) if adjoint else matrices).astype(tensor.dtype, copy=False)


@kernel("MatrixSolve")
def solve(tensor: Array, rhs: Array, *, adjoint: bool) -> Array:
    matrices, sides = as_squares(tensor), as_matrices(rhs)
    if matrices.shape[:-1] != sides.shape[:-1]:
        raise InvalidArgumentError("the matrices and right-hand sides must agree in all but the last axis")
    if not rhs.size:
        return rhs
    return np.linalg.solve(adjoint_of(matrices) if adjoint else matrices, sides).astype(rhs.dtype, copy=False)


def _unknowns(matrices: Array, rhs: Array) -> Array:
    """A copy of the right-hand sides for each matrix, to be turned into the solution in place."""
    sides = as_matrices(rhs)
    if matrices.shape[-1] != sides.shape[-2]:
        raise InvalidArgumentError("the matrices and right-hand sides differ in their number of rows")
    batch = np.broadcast_shapes(matrices.shape[:-2], sides.shape[:-2])
    return np.broadcast_to(sides, (*batch, *sides.shape[-2:])).copy()


def substitute(lower: Array, x: Array) -> None:
    """Forward substitution by halves, so that nearly all the work is in matrix products."""
    half = lower.shape[-1] // 2
    if not half:
        x /= lower
        return
    top, bottom = x[..., :half, :], x[..., half:, :]
    substitute(lower[..., :half, :half], top)
    bottom -= lower[..., half:, :half] @ top
    substitute(lower[..., half:, half:], bottom)


def _substitute_backwards(upper: Array, x: Array) -> None:
    """An upper triangle read from its far corner is a lower one. BLAS needs the reversal copied."""
    reversed_x = x[..., ::-1, :].copy()
    substitute(upper[..., ::-1, ::-1].copy(), reversed_x)
    x[..., ::-1, :] = reversed_x


@kernel("MatrixTriangularSolve")
def triangular_solve(tensor: Array, rhs: Array, *, lower: bool, adjoint: bool) -> Array:
    matrices = as_squares(tensor)
    x = _unknowns(matrices, rhs)
    if x.size:
        solve_in_place = substitute if lower != adjoint else _substitute_backwards
        solve_in_place(adjoint_of(matrices) if adjoint else matrices, x)
    return x.astype(rhs.dtype, copy=False)


@kernel("BandedTriangularSolve")
def banded_triangular_solve(tensor: Array, rhs: Array, *, lower: bool, adjoint: bool) -> Array:
    """The bands are stored from the highest down, each value in the column numbered as its row."""
    bands = as_matrices(tensor)
    if not tensor.size or not rhs.size:
        raise InvalidArgumentError("the inputs must not be empty")
    solution = x = _unknowns(bands, rhs)
    band_count, size = bands.shape[-2:]
    if not lower:
        bands, x = bands[..., ::-1, ::-1], x[..., ::-1, :]
    # Now bands[k, i] is the entry k places left of the diagonal in row i of a lower triangle.
    if not (abs(bands[..., 0, :]) >= np.finfo(bands.dtype).tiny).all():
        raise InvalidArgumentError("the matrix is not invertible")
    if adjoint:
        rows = (np.arange(band_count)[:, None] + np.arange(size)[::-1]) % size
        bands, x = bands[..., np.arange(band_count)[:, None], rows].conj(), x[..., ::-1, :]
    for row in range(size):
        reach = min(row, band_count - 1)
        known = bands[..., None, reach:0:-1, row] @ x[..., row - reach : row, :]
        x[..., row, :] = (x[..., row, :] - known[..., 0, :]) / bands[..., :1, row]
    return solution.astype(rhs.dtype, copy=False)


@kernel("MatrixSolveLs")
def least_squares(tensor: Array, rhs: Array, l2_regularizer: Array, *, fast: bool) -> Array:
    """Of the best solutions, the shortest. Only the fast way, by the normal equations, is regularised."""
    matrices, sides = as_matrices(tensor), as_matrices(rhs)
    if matrices.shape[:-1] != sides.shape[:-1]:
        raise InvalidArgumentError("the matrices and right-hand sides must agree in all but the last axis")
    if l2_regularizer.ndim or l2_regularizer < 0:
        raise InvalidArgumentError("l2_regularizer must be a scalar, and not negative")
    if not fast:
        cutoff = float(np.finfo(matrices.dtype).eps) * max(matrices.shape[-2:])
        return (np.linalg.pinv(matrices, rtol=cutoff) @ sides).astype(rhs.dtype, copy=False)
    adjoints, (rows, columns) = adjoint_of(matrices), matrices.shape[-2:]
    gram = adjoints @ matrices if rows >= columns else matrices @ adjoints
    gram = gram + l2_regularizer * np.eye(min(rows, columns))
    x = (
        np.linalg.solve(gram, adjoints @ sides)
        if rows >= columns
        else adjoints @ np.linalg.solve(gram, sides)
    )
    return x.astype(rhs.dtype, copy=False)
