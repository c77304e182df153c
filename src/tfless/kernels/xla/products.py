"""XLA's general products and convolutions."""

from __future__ import annotations

import math

import numpy as np

from tfless.ir.dtypes import FLOAT32, Array, DType
from tfless.kernels import checks
from tfless.kernels.math.blas import product
from tfless.kernels.math.einsum import einsum
from tfless.kernels.math.precision import is_narrow
from tfless.kernels.nn.correlation import correlate
from tfless.kernels.registry import kernel
from tfless.kernels.xla.dimensions import convolution_axes, dot_axes, inverse, picked, read_window
from tfless.kernels.xla.layout import padded


def _operands(lhs: Array, rhs: Array, result: DType) -> tuple[Array, Array]:
    """Both in a dtype that is wide enough for either, and for the result."""
    dtypes = [FLOAT32 if is_narrow(dtype) else dtype for dtype in (lhs.dtype, rhs.dtype, result)]
    wide = dtypes[0] if len(set(dtypes)) == 1 else np.result_type(*dtypes)
    return lhs.astype(wide, copy=False), rhs.astype(wide, copy=False)


@kernel("XlaDot", "XlaDotV2")
def dot(
    lhs: Array, rhs: Array, *, dimension_numbers: str, preferred_element_type: DType | None = None
) -> Array:
    dtype = lhs.dtype if preferred_element_type is None else preferred_element_type
    axes = dot_axes(dimension_numbers)
    shape = axes.result_shape(lhs.shape, rhs.shape)
    lhs_free, rhs_free = axes.free_axes(lhs.ndim, rhs.ndim)
    lhs, rhs = _operands(lhs, rhs, dtype)
    left = _as_matrices(lhs, axes.lhs_batch, lhs_free, axes.lhs_contracting)
    right = _as_matrices(rhs, axes.rhs_batch, axes.rhs_contracting, rhs_free)
    return product(left, right).astype(dtype, copy=False).reshape(shape)


def _as_matrices(x: Array, batch: tuple[int, ...], rows: tuple[int, ...], columns: tuple[int, ...]) -> Array:
    height, width = (math.prod(picked(x.shape, axes)) for axes in (rows, columns))
    return x.transpose(batch + rows + columns).reshape(*picked(x.shape, batch), height, width)


@kernel("XlaEinsum")
def xla_einsum(a: Array, b: Array, *, equation: str) -> Array:
    return einsum([a, b], equation=equation)


@kernel("XlaConv", "XlaConvV2")
def convolution(
    lhs: Array,
    rhs: Array,
    strides: Array,
    padding: Array,
    lhs_dilation: Array,
    rhs_dilation: Array,
    feature_group_count: Array,
    *,
    dimension_numbers: str,
    preferred_element_type: DType | None = None,
    batch_group_count: int = 1,
) -> Array:
    dtype = lhs.dtype if preferred_element_type is None else preferred_element_type
    orders = convolution_axes(dimension_numbers)
    checks.require(lhs.ndim == rhs.ndim == len(orders.lhs), "the ranks do not match dimension_numbers")
    x, filters = _operands(lhs.transpose(orders.lhs), rhs.transpose(orders.rhs), dtype)
    window = read_window(filters.shape[:-2], strides, padding, lhs_dilation, rhs_dilation)
    _check_groups(x, filters, checks.scalar(feature_group_count, "feature_group_count"), batch_group_count)

    if batch_group_count > 1:
        # Each part of the batch meets its own filters, just as a group of channels does.
        x = np.concatenate(np.split(x, batch_group_count), axis=-1)
    if not all(axis.only_adds_margins for axis in window):
        x = padded(x, 0, [(0, 0, 0), *(axis.padding for axis in window), (0, 0, 0)])
        window = [axis.without_padding() for axis in window]
    result = correlate(x, filters, [axis.span(length) for axis, length in zip(window, x.shape[1:])])
    return result.astype(dtype, copy=False).transpose(inverse(orders.output))


def _check_groups(x: Array, filters: Array, feature_groups: int, batch_groups: int) -> None:
    depth, outputs = filters.shape[-2:]
    checks.require(
        min(feature_groups, batch_groups) == 1, "one group count must be 1, and the other positive"
    )
    checks.require(x.shape[-1] == depth * feature_groups, "the input's channels do not match the filters'")
    checks.require(len(x) % batch_groups == 0, "the batch does not divide into its groups")
    checks.require(
        outputs % (feature_groups * batch_groups) == 0, "the filters do not divide into the groups"
    )
