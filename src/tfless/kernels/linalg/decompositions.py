"""Matrix factorisations and determinants."""

from __future__ import annotations

import contextlib

import numpy as np

from tfless.ir.dtypes import Array
from tfless.kernels.linalg.matrices import adjoint_of, as_matrices, as_squares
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
