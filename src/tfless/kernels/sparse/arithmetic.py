"""Arithmetic on sparse tensors."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from tfless.errors import InternalError, InvalidArgumentError
from tfless.ir.dtypes import FLOAT32, Array, is_float
from tfless.kernels.checks import axis_index, check_rank
from tfless.kernels.math import blas
from tfless.kernels.registry import kernel
from tfless.kernels.sparse.entries import (
    Triple,
    check_bounds,
    check_parts,
    checked_sizes,
    flat_positions,
    in_order,
    run_starts,
)
from tfless.native.sparse.entries import merge


def widened(values: Array) -> Array:
    """Sums of 16-bit floats are accumulated in float32."""
    return values.astype(FLOAT32) if values.itemsize == 2 and is_float(values.dtype) else values


def _take_or_zero(values: Array, places: Array) -> Array:
    """`values[places]`, where -1 stands for zero."""
    return np.concatenate([values, np.zeros(1, values.dtype)])[places]


def _align(a: Triple, b: Triple) -> tuple[Array, Array, Array, Array]:
    """The union of two operands' indices, the values of each there, and where both have an entry."""
    check_parts(*a)
    check_parts(*b)
    if not a[2].size or a[2].tolist() != b[2].tolist():
        raise InvalidArgumentError(
            f"the shapes {a[2].tolist()} and {b[2].tolist()} must be equal and not empty"
        )
    in_a, in_b = merge(a[0], b[0])
    indices = np.concatenate([a[0], b[0]])[np.where(in_a >= 0, in_a, in_b + len(a[0]))]
    return indices, _take_or_zero(a[1], in_a), _take_or_zero(b[1], in_b), (in_a >= 0) & (in_b >= 0)


@kernel("SparseAdd")
def sparse_add(
    a_indices: Array,
    a_values: Array,
    a_shape: Array,
    b_indices: Array,
    b_values: Array,
    b_shape: Array,
    threshold: Array,
) -> Triple:
    check_rank(threshold, 0, "the threshold")
    indices, a, b, shared = _align((a_indices, a_values, a_shape), (b_indices, b_values, b_shape))
    total = a + b
    kept = ~shared | (np.abs(total) >= threshold)
    return indices[kept], total[kept], a_shape


@kernel("SparseAddGrad")
def sparse_add_grad(
    grad: Array, a_indices: Array, b_indices: Array, sum_indices: Array
) -> tuple[Array, Array]:
    check_rank(sum_indices, 2, "the sum's indices")
    if grad.shape != sum_indices.shape[:1]:
        raise InvalidArgumentError("the gradient must have one value for each entry of the sum")

    def share_of(indices: Array) -> Array:
        in_operand, in_sum = merge(indices, sum_indices)
        return _take_or_zero(grad, in_sum[in_operand >= 0])

    return share_of(a_indices), share_of(b_indices)


def _on_union(choose: np.ufunc) -> Callable[..., tuple[Array, Array]]:
    def run(*parts: Any) -> tuple[Array, Array]:
        indices, a, b, _ = _align(parts[:3], parts[3:])
        check_bounds(indices, parts[2])
        return indices, choose(a, b)

    return run


kernel("SparseSparseMaximum")(_on_union(np.maximum))
kernel("SparseSparseMinimum")(_on_union(np.minimum))


def _divide(a: Array, b: Array) -> Array:
    if a.dtype.kind not in "iu":
        return a / b
    if not b.all():
        raise InvalidArgumentError("integer division by zero")
    return (a - np.fmod(a, b)) // b


def _with_dense(combine: Callable[[Array, Array], Array]) -> Callable[..., Array]:
    def run(indices: Array, values: Array, shape: Array, dense: Array) -> Array:
        check_parts(indices, values, shape)
        _check_small_rank(len(shape))
        spread = np.broadcast_to(dense, shape.tolist())
        check_bounds(indices, shape)
        return combine(values, spread[tuple(indices.T)])

    return run


def _check_small_rank(rank: int) -> None:
    if not 1 <= rank <= 5:
        raise InvalidArgumentError(f"the rank must be between 1 and 5, not {rank}")


kernel("SparseDenseCwiseAdd")(_with_dense(np.add))
kernel("SparseDenseCwiseMul")(_with_dense(np.multiply))
kernel("SparseDenseCwiseDiv")(_with_dense(_divide))


@kernel("SparseTensorDenseAdd")
def sparse_tensor_dense_add(indices: Array, values: Array, shape: Array, dense: Array) -> Array:
    check_parts(indices, values, shape)
    if tuple(shape.tolist()) != dense.shape:
        raise InvalidArgumentError(f"the sparse shape {shape.tolist()} is not that of the dense operand")
    _check_small_rank(dense.ndim)
    total = dense.copy()
    np.add.at(total.ravel(), flat_positions(indices, dense.shape), values)
    return total


@kernel("SparseTensorDenseMatMul")
def sparse_tensor_dense_matmul(
    indices: Array, values: Array, shape: Array, dense: Array, *, adjoint_a: bool, adjoint_b: bool
) -> Array:
    check_parts(indices, values, shape)
    if dense.ndim != 2 or len(shape) != 2:
        raise InvalidArgumentError("both operands must be matrices")
    if adjoint_a:
        indices, values, shape = indices[:, ::-1], _conjugate(values), shape[::-1]
    if adjoint_b:
        dense = _conjugate(dense.T)
    height, inner = shape.tolist()
    if inner != len(dense):
        raise InvalidArgumentError(f"the inner sizes {inner} and {len(dense)} differ")
    wide_values, width = widened(values), dense.shape[1]
    product = np.zeros((height, width), wide_values.dtype)
    if product.size and values.size and dense.size:
        check_bounds(indices, shape)
        add_rows(product, indices[:, 0], widened(dense.take(indices[:, 1], axis=0)) * wide_values[:, None])
    return product.astype(values.dtype, copy=False)


def _conjugate(tensor: Array) -> Array:
    return tensor.conj() if tensor.dtype.kind == "c" else tensor


def add_rows(total: Array, rows: Array, terms: Array) -> None:
    """`total[rows] += terms` with repeats counted. NumPy does this far faster on flat arrays."""
    width = total[:1].size
    positions = rows.astype(np.int64)[:, None] * width + np.arange(width)
    np.add.at(total.ravel(), positions.ravel(), terms.ravel())


@kernel("SparseMatMul")
def sparse_matmul(a: Array, b: Array, *, transpose_a: bool, transpose_b: bool) -> Array:
    """A dense product: the op's name refers only to a hint that many values are zero."""
    check_rank(a, 2, "a")
    check_rank(b, 2, "b")
    return blas.product(widened(a.T if transpose_a else a), widened(b.T if transpose_b else b))


def _reduce(
    combine: np.ufunc, indices: Array, values: Array, shape: Array, axes: Array, keep_dims: bool
) -> Triple:
    checked_sizes(indices, values, shape)
    if axes.ndim > 1:
        raise InvalidArgumentError("the axes must be a scalar or a vector")
    reduced = {axis_index(axis, len(shape)) for axis in axes.ravel().tolist()}
    kept = np.array([axis not in reduced for axis in range(len(shape))], bool)
    if keep_dims:
        indices, shape = indices * kept, np.where(kept, shape, 1)
    else:
        indices, shape = indices[:, kept], shape[kept]
    indices, values = in_order(indices, values)
    starts = run_starts(indices)
    return indices[starts], combine.reduceat(widened(values), starts).astype(values.dtype), shape


def _register_reduction(op: str, combine: np.ufunc) -> None:
    @kernel(f"{op}Sparse")
    def to_sparse(indices: Array, values: Array, shape: Array, axes: Array, *, keep_dims: bool) -> Triple:
        return _reduce(combine, indices, values, shape, axes, keep_dims)

    @kernel(op)
    def to_dense(indices: Array, values: Array, shape: Array, axes: Array, *, keep_dims: bool) -> Array:
        indices, values, shape = _reduce(combine, indices, values, shape, axes, keep_dims)
        dense = np.zeros(shape.tolist(), values.dtype)
        dense.ravel()[flat_positions(indices, dense.shape, InternalError)] = values
        return dense


_register_reduction("SparseReduceSum", np.add)
_register_reduction("SparseReduceMax", np.maximum)


@kernel("SparseSoftmax")
def sparse_softmax(indices: Array, values: Array, shape: Array) -> Array:
    """The result is in row-major order, whatever the order of the input."""
    if len(checked_sizes(indices, values, shape)) < 2:
        raise InvalidArgumentError("the rank must be at least 2")
    indices, logits = in_order(indices, widened(values))
    starts = run_starts(indices[:, :-1])
    lengths = np.diff(starts, append=len(logits))
    weights = np.exp(logits - np.maximum.reduceat(logits, starts).repeat(lengths))
    return (weights / np.add.reduceat(weights, starts).repeat(lengths)).astype(values.dtype, copy=False)
