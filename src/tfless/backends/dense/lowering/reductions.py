"""Lowerings of reductions and running totals."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from tfless.backends.dense.ir.arithmetic import apply, cast, divide, mean, multiply, reduce_axes, scan
from tfless.backends.dense.ir.making import constant
from tfless.backends.dense.ir.moves import flip, narrow, pad, require, reshape
from tfless.backends.dense.ir.tensors import Tensor
from tfless.backends.dense.lowering.table import (
    COMPARABLE,
    COSTLY,
    FLOATS,
    NUMBERS,
    axes_of,
    axis_of,
    lowering,
)
from tfless.ir.dtypes import FLOAT32, INT64


def _mean(x: Tensor, axes: Sequence[int]) -> Tensor:
    if x.dtype == FLOAT32:
        return mean(x, axes)
    total = reduce_axes("sum", cast(x, INT64), axes)
    return cast(divide(total, math.prod(x.shape[axis] for axis in axes)), x.dtype)


def _euclidean_norm(x: Tensor, axes: Sequence[int]) -> Tensor:
    return apply("sqrt", reduce_axes("sum", multiply(x, x), axes))


def _reduction(combine: Callable[[Tensor, Sequence[int]], Tensor]) -> Callable[..., Tensor]:
    def lower(x: Tensor, given_axes: Any, *, keep_dims: bool) -> Tensor:
        require(x.rank > 0 or given_axes == [], "a scalar has no axes")
        axes = axes_of(given_axes, x.rank)
        result = combine(x, axes)
        if keep_dims:
            return result
        return reshape(result, [size for axis, size in enumerate(x.shape) if axis not in axes])

    return lower


for _ops, _combine, _dtypes in (
    (("Sum",), partial(reduce_axes, "sum"), NUMBERS),
    (("Prod",), partial(reduce_axes, "product"), NUMBERS),
    (("Max", "Any"), partial(reduce_axes, "maximum"), COMPARABLE),
    (("Min", "All"), partial(reduce_axes, "minimum"), COMPARABLE),
    (("Mean",), _mean, NUMBERS),
    (("EuclideanNorm",), _euclidean_norm, FLOATS),
):
    lowering(*_ops, dtypes=_dtypes, static="reduction_indices", gain=COSTLY)(_reduction(_combine))


def _running(combiner: str, identity: int) -> Callable[..., Tensor]:
    def lower(x: Tensor, given_axis: Any, *, exclusive: bool, reverse: bool) -> Tensor:
        axis = axis_of(given_axis, x.rank)
        totals = scan(combiner, flip(x, axis) if reverse else x, axis)
        if exclusive:
            margins = [(int(other == axis), 0) for other in range(x.rank)]
            totals = narrow(pad(totals, margins, constant(identity, x.dtype)), axis, 0, x.shape[axis])
        return flip(totals, axis) if reverse else totals

    return lower


lowering("Cumsum", dtypes=NUMBERS, static="axis", gain=COSTLY)(_running("sum", 0))
lowering("Cumprod", dtypes=NUMBERS, static="axis", gain=COSTLY)(_running("product", 1))
