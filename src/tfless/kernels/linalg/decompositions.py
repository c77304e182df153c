"""Matrix factorisations and determinants."""

from __future__ import annotations

import contextlib
import math
import warnings

import numpy as np

from tfless.ir.dtypes import Array, DType
from tfless.kernels.checks import require
from tfless.kernels.linalg import schur
from tfless.kernels.linalg.matrices import adjoint_of, as_matrices, as_squares
from tfless.kernels.linalg.solvers import substitute
from tfless.kernels.registry import kernel


@kernel("Cholesky")
def cholesky(tensor: Array) -> Array:
    """A matrix that is not positive definite gives NaNs, not an error."""
    matrices = as_squares(tensor)
    try:
        return np.linalg.cholesky(matrices).astype(tensor.dtype, copy=False)
    except np.linalg.LinAlgError:
        factors = np.tril(np.full(tensor.shape, np.nan, tensor.dtype))
    for index in np.ndindex(tensor.shape[:-2]):
        with contextlib.suppress(np.linalg.LinAlgError):
            factors[index] = np.linalg.cholesky(matrices[index])
    return factors


@kernel("Qr")
def qr(tensor: Array, *, full_matrices: bool) -> tuple[Array, Array]:
    q, r = np.linalg.qr(as_matrices(tensor), "complete" if full_matrices else "reduced")
    return q.astype(tensor.dtype, copy=False), r.astype(tensor.dtype, copy=False)


def _finite_only(matrices: Array) -> tuple[Array, Array]:
    """LAPACK refuses a whole batch for one NaN: zero such matrices, and say which they were."""
    broken = np.asarray(~np.isfinite(matrices).all(axis=(-2, -1)))
    return np.where(broken[..., None, None], 0, matrices), broken


def _with_nans(result: Array, broken: Array, like: Array) -> Array:
    result = np.asarray(result, like.dtype)
    result[broken] = np.nan
    return result


@kernel("Svd")
def svd(tensor: Array, *, compute_uv: bool, full_matrices: bool) -> tuple[Array, ...]:
    matrices, broken = _finite_only(as_matrices(tensor))
    if not compute_uv:
        unused = np.zeros((), tensor.dtype)
        return _with_nans(np.linalg.svd(matrices, compute_uv=False), broken, tensor), unused, unused
    u, s, v_adjoint = np.linalg.svd(matrices, full_matrices)
    return tuple(_with_nans(factor, broken, tensor) for factor in (s, u, adjoint_of(v_adjoint)))


@kernel("SelfAdjointEigV2")
def self_adjoint_eig(tensor: Array, *, compute_v: bool) -> tuple[Array, ...]:
    matrices, broken = _finite_only(np.tril(as_squares(tensor)))
    if not compute_v:
        return _with_nans(np.linalg.eigvalsh(matrices), broken, tensor), np.zeros((), tensor.dtype)
    return tuple(_with_nans(factor, broken, tensor) for factor in np.linalg.eigh(matrices))


@kernel("Eig")
def eig(tensor: Array, *, compute_v: bool, Tout: DType) -> tuple[Array, Array]:
    """Vectors have length one. The values of a complex matrix come in order of size."""
    matrices = as_squares(tensor)
    require(np.isfinite(matrices).all(), "the matrices must be finite")
    if tensor.dtype.kind == "c":
        values, vectors = np.linalg.eig(matrices)
        order = abs(values).argsort(kind="stable")
        values, vectors = (
            np.take_along_axis(values, order, -1),
            np.take_along_axis(vectors, order[..., None, :], -1),
        )
    else:
        values, vectors = np.empty(tensor.shape[:-1], Tout), np.empty(tensor.shape, Tout)
        for index in np.ndindex(tensor.shape[:-2]) if tensor.size else ():
            form, basis = schur.real_schur(matrices[index])
            values[index] = schur.eigenvalues(form)
            if compute_v:
                vectors[index] = schur.eigenvectors(form, basis)
    return values.astype(Tout, copy=False), vectors.astype(Tout, copy=False) if compute_v else np.zeros(
        (), Tout
    )


def _factorise(matrices: Array, order: Array, start: int, stop: int) -> None:
    """LU of some columns in place, by halves, so that nearly all the work is in matrix products."""
    if stop - start == 1:
        each, pivots = np.arange(len(matrices)), start + abs(matrices[:, start:, start]).argmax(1)
        for rows in (matrices, order):
            rows[each, start], rows[each, pivots] = rows[each, pivots], rows[each, start]
        require(matrices[:, start, start].all(), "the matrix is not invertible")
        matrices[:, stop:, start] /= matrices[:, start, start, None]
        return
    middle = (start + stop) // 2
    left, right = slice(start, middle), slice(middle, stop)
    _factorise(matrices, order, start, middle)
    lower = np.tril(matrices[:, left, left], -1) + np.eye(middle - start, dtype=matrices.dtype)
    substitute(lower, matrices[:, left, right])
    matrices[:, middle:, right] -= matrices[:, middle:, left] @ matrices[:, left, right]
    _factorise(matrices, order, middle, stop)


@kernel("Lu")
def lu(tensor: Array, *, output_idx_type: DType) -> tuple[Array, Array]:
    """Both factors in one matrix, and the order of the input's rows that they make up."""
    squares = as_squares(tensor)
    count, size = math.prod(tensor.shape[:-2]), tensor.shape[-1]
    matrices = squares.reshape(count, size, size).copy()
    order = np.tile(np.arange(size, dtype=output_idx_type), (count, 1))
    if matrices.size:
        _factorise(matrices, order, 0, size)
    return matrices.reshape(tensor.shape).astype(tensor.dtype, copy=False), order.reshape(tensor.shape[:-1])


@kernel("MatrixSquareRoot", extra="science")
def square_root(tensor: Array) -> Array:
    """The principal root. A real matrix that has no real one gives NaNs."""
    import scipy.linalg

    matrices, broken = _finite_only(as_squares(tensor))
    roots = np.zeros(tensor.shape, np.complex128)
    with warnings.catch_warnings(action="ignore", category=scipy.linalg.LinAlgWarning):
        for index in np.ndindex(tensor.shape[:-2]) if tensor.size else ():
            roots[index] = scipy.linalg.sqrtm(matrices[index].astype(np.result_type(matrices, np.float64)))
    if tensor.dtype.kind == "c":
        return _with_nans(roots, broken, tensor)
    return _with_nans(roots.real, broken | roots.imag.any(axis=(-2, -1)), tensor)


def _has_nan(matrices: Array) -> Array:
    """LAPACK may take a NaN for a zero pivot."""
    return np.asarray(np.isnan(matrices).any(axis=(-2, -1)))


@kernel("MatrixDeterminant")
def determinant(tensor: Array) -> Array:
    return _with_nans(np.linalg.det(as_squares(tensor)), _has_nan(tensor), tensor)


@kernel("LogMatrixDeterminant")
def log_determinant(tensor: Array) -> tuple[Array, Array]:
    sign, logarithm = np.linalg.slogdet(as_squares(tensor))
    broken = _has_nan(tensor) | np.isnan(logarithm)
    return _with_nans(sign, broken, tensor), _with_nans(logarithm, broken, tensor)
