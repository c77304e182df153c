"""Ops that reduce or accumulate along axes."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from tfless.ir.dtypes import BOOL, FLOAT32, Array, DType, storage_dtype
from tfless.kernels import checks
from tfless.kernels.array.values import along
from tfless.kernels.math.binary import truncate_divide_integers
from tfless.kernels.math.precision import is_narrow, widened
from tfless.kernels.math.sums import Axes, add_up
from tfless.kernels.registry import kernel, kernel_factory

Reducer: TypeAlias = Callable[[Array, Axes], Array]


def extremes(dtype: DType) -> tuple[Any, Any]:
    """The values that no element is below, and above."""
    if dtype.kind in "iu":
        return np.iinfo(dtype).min, np.iinfo(dtype).max
    return -np.inf, np.inf


def _folding(ufunc: np.ufunc) -> Callable[[DType, bool], Reducer]:
    def make(dtype: DType, keep: bool) -> Reducer:
        fold = ufunc.reduce
        if is_narrow(dtype):
            return lambda x, axes: fold(x.astype(FLOAT32), axes, keepdims=keep).astype(dtype)
        return lambda x, axes: fold(x, axes, dtype, keepdims=keep)

    return make


def _extreme(ufunc: np.ufunc, side: int) -> Callable[[DType, bool], Reducer]:
    def make(dtype: DType, keep: bool) -> Reducer:
        fold, initial = ufunc.reduce, dtype.type(extremes(dtype)[side])
        return lambda x, axes: fold(x, axes, keepdims=keep, initial=initial)

    return make


def _sum(dtype: DType, keep: bool) -> Reducer:
    def run(x: Array, axes: Axes) -> Array:
        total = add_up(x, axes, keep)
        # NumPy starts each sum from 0.0, which would take the sign from a lone -0.0.
        return x.reshape(total.shape) if total.size == x.size else total

    if is_narrow(dtype):
        return lambda x, axes: run(x.astype(FLOAT32), axes).astype(dtype)
    return run


def _mean(dtype: DType, keep: bool) -> Reducer:
    sum_of = _sum(FLOAT32 if is_narrow(dtype) else dtype, keep)

    def of_integers(x: Array, axes: Axes) -> Array:
        total = x.sum(axes, np.dtype(f"{dtype.kind}8"), keepdims=keep)
        count = math.prod(x.shape[axis] for axis in axes)
        return truncate_divide_integers(total, total.dtype.type(count or 1)).astype(dtype)

    def of_floats(x: Array, axes: Axes) -> Array:
        total = sum_of(x, axes)
        return total / (x.size // (total.size or 1))

    if is_narrow(dtype):
        return lambda x, axes: of_floats(x.astype(FLOAT32), axes).astype(dtype)
    return of_integers if dtype.kind in "iu" else of_floats


def _euclidean_norm(dtype: DType, keep: bool) -> Reducer:
    def run(x: Array, axes: Axes) -> Array:
        x = widened(x)
        total = add_up(x * x.conj(), axes, keep)
        return np.sqrt(total.astype(np.float64) if dtype.kind in "iu" else total).astype(dtype)

    return run


REDUCERS: dict[str, Callable[[DType, bool], Reducer]] = {
    "Sum": _sum,
    "Prod": _folding(np.multiply),
    "All": _folding(np.logical_and),
    "Any": _folding(np.logical_or),
    "Max": _extreme(np.maximum, 0),
    "Min": _extreme(np.minimum, 1),
    "Mean": _mean,
    "EuclideanNorm": _euclidean_norm,
}
"""For each reduction, what makes its function for a dtype and a value of `keep_dims`."""


def _reduction(op: str) -> Callable[..., Callable[[Array, Array], Array]]:
    def factory(*, keep_dims: bool, T: DType = BOOL) -> Callable[[Array, Array], Array]:
        reducer = REDUCERS[op](storage_dtype(T), keep_dims)
        return lambda x, axes: reducer(x, tuple(axes.ravel().tolist()))

    return factory


for _op in REDUCERS:
    kernel_factory(_op)(_reduction(_op))


def _arg_extreme(method: str, side: int) -> Callable[..., Array]:
    def run(x: Array, dimension: Array, *, output_type: DType) -> Array:
        axis = checks.axis_index(checks.scalar(dimension, "dimension"), x.ndim, "dimension")
        x = widened(x)
        if x.dtype.kind == "f" and x.size and math.isnan(checks.greatest(x)):
            # NumPy picks the first NaN, and TensorFlow passes over it.
            x = np.where(np.isnan(x), extremes(x.dtype)[side], x)
        return getattr(x, method)(axis).astype(output_type, copy=False)

    return run


kernel("ArgMax")(_arg_extreme("argmax", 0))
kernel("ArgMin")(_arg_extreme("argmin", 1))


def _scan(ufunc: np.ufunc) -> Callable[..., Array]:
    def run(x: Array, axis: Array, *, exclusive: bool, reverse: bool) -> Array:
        position = checks.axis_index(checks.scalar(axis, "axis"), x.ndim)
        # TensorFlow rounds after each term too, so a long scan drifts here just as it does there.
        terms = widened(np.flip(x, position) if reverse else x)
        totals = ufunc.accumulate(terms, position, terms.dtype)
        if exclusive:
            shifted = np.full_like(totals, ufunc.identity)
            shifted[along(position, slice(1, None))] = totals[along(position, slice(-1))]
            totals = shifted
        return (np.flip(totals, position) if reverse else totals).astype(x.dtype, copy=False)

    return run


kernel("Cumsum")(_scan(np.add))
kernel("Cumprod")(_scan(np.multiply))
kernel("CumulativeLogsumexp")(_scan(np.logaddexp))
