"""Matrix products."""

from __future__ import annotations

from collections.abc import Callable

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import FLOAT32, Array, DType
from tfless.kernels.math.blas import product
from tfless.kernels.math.precision import is_narrow
from tfless.kernels.registry import kernel, kernel_factory


def matmul(a: Array, b: Array) -> Array:
    """`a @ b` for tensors of rank 2 or more, through BLAS wherever the dtype allows."""
    if is_narrow(a.dtype):
        return matmul(a.astype(FLOAT32), b.astype(FLOAT32)).astype(a.dtype)
    if a.ndim > 2 and b.ndim == 2 and a.size:
        # One large product is much faster than one for each element of the batch.
        return product(a.reshape(-1, a.shape[-1]), b).reshape(a.shape[:-1] + b.shape[1:])
    return product(a, b)


@kernel_factory("MatMul")
def mat_mul(*, transpose_a: bool, transpose_b: bool, T: DType) -> Callable[[Array, Array], Array]:
    multiply: Callable[..., Array] = matmul if is_narrow(T) else product

    def run(a: Array, b: Array) -> Array:
        if a.ndim != 2 or b.ndim != 2:
            raise InvalidArgumentError("both inputs must be matrices")
        return multiply(a.T if transpose_a else a, b.T if transpose_b else b)

    return run


def _adjoint(x: Array) -> Array:
    return x.mT.conj() if x.dtype.kind == "c" else x.mT


@kernel("BatchMatMulV2")
def batch_mat_mul(x: Array, y: Array, *, adj_x: bool, adj_y: bool) -> Array:
    if x.ndim < 2 or y.ndim < 2:
        raise InvalidArgumentError("both inputs must have rank 2 or more")
    return matmul(_adjoint(x) if adj_x else x, _adjoint(y) if adj_y else y)


@kernel("BatchMatMul")
def batch_mat_mul_v1(x: Array, y: Array, *, adj_x: bool, adj_y: bool) -> Array:
    if x.shape[:-2] != y.shape[:-2]:
        raise InvalidArgumentError("the inputs must have the same batch dimensions")
    return batch_mat_mul(x, y, adj_x=adj_x, adj_y=adj_y)


@kernel("BatchMatMulV3")
def batch_mat_mul_v3(x: Array, y: Array, *, adj_x: bool, adj_y: bool, Tout: DType) -> Array:
    return batch_mat_mul(x.astype(Tout, copy=False), y.astype(Tout, copy=False), adj_x=adj_x, adj_y=adj_y)
