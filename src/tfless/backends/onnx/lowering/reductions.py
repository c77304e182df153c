"""Reductions, scans and their relatives."""

from __future__ import annotations

from functools import partial

import numpy as np

from tfless.backends.onnx.lowering.array import single
from tfless.backends.onnx.lowering.table import FLOATS, INTEGERS, NUMBERS, PRODUCT, SINGLE, lowering
from tfless.backends.onnx.terms import (
    Require,
    Term,
    axis_in,
    cast,
    elementwise,
    has_no_nan,
    int64s,
    is_finite,
    known,
    reduce,
)
from tfless.ir.dtypes import BOOL, FLOAT64, INT64, DType

_EXACT = 2.0**31 - 1
"""ONNX Runtime reduces integers in floating point, and saturates where TensorFlow wraps."""


def _axes(x: Term, axes: Term) -> set[int]:
    return {axis_in(axis, x.rank) for axis in np.ravel(known(axes)).tolist()}


@lowering("Sum", dtypes=NUMBERS, static="reduction_indices")
def reduce_sum(x: Term, axes: Term, *, keep_dims: bool, require: Require) -> Term:
    if x.dtype in INTEGERS:
        require(reduce("ReduceSum", elementwise("Abs", cast(x, FLOAT64))) < _EXACT)
    return reduce("ReduceSum", x, _axes(x, axes), keep_dims)


@lowering("Prod", dtypes=NUMBERS, static="reduction_indices")
def reduce_prod(x: Term, axes: Term, *, keep_dims: bool, require: Require) -> Term:
    if x.dtype in INTEGERS:
        require(reduce("ReduceProd", elementwise("Abs", cast(x, FLOAT64)), _axes(x, axes)) < _EXACT)
    return reduce("ReduceProd", x, _axes(x, axes), keep_dims)


@lowering("Mean", dtypes=FLOATS, static="reduction_indices")
def reduce_mean(x: Term, axes: Term, *, keep_dims: bool) -> Term:
    return reduce("ReduceMean", x, _axes(x, axes), keep_dims)


def _require_comparable(x: Term, require: Require) -> None:
    require(elementwise("Abs", cast(x, FLOAT64)) < _EXACT if x.dtype in INTEGERS else has_no_nan(x))


@lowering("Max", dtypes=NUMBERS, static="reduction_indices")
def reduce_max(x: Term, axes: Term, *, keep_dims: bool, require: Require) -> Term:
    _require_comparable(x, require)
    return reduce("ReduceMax", x, _axes(x, axes), keep_dims)


@lowering("Min", dtypes=NUMBERS, static="reduction_indices")
def reduce_min(x: Term, axes: Term, *, keep_dims: bool, require: Require) -> Term:
    _require_comparable(x, require)
    return reduce("ReduceMin", x, _axes(x, axes), keep_dims)


def _reduce_truth(op: str, x: Term, axes: Term, keep: bool) -> Term:
    return cast(reduce(op, cast(x, np.dtype(np.uint8)), _axes(x, axes), keep), BOOL)


@lowering("All", static="reduction_indices")
def reduce_all(x: Term, axes: Term, *, keep_dims: bool) -> Term:
    return _reduce_truth("ReduceMin", x, axes, keep_dims)


@lowering("Any", static="reduction_indices")
def reduce_any(x: Term, axes: Term, *, keep_dims: bool) -> Term:
    return _reduce_truth("ReduceMax", x, axes, keep_dims)


def _position(op: str, x: Term, axis: Term, dtype: DType, require: Require) -> Term:
    along = axis_in(single(axis), x.rank)
    require(is_finite(x))
    shape = x.shape[:along] + x.shape[along + 1 :]
    return cast(Term(op, [x], INT64, shape, axis=along, keepdims=0), dtype)


@lowering("ArgMax", dtypes=FLOATS, static="dimension")
def arg_max(x: Term, axis: Term, *, output_type: DType, require: Require) -> Term:
    return _position("ArgMax", x, axis, output_type, require)


@lowering("ArgMin", dtypes=FLOATS, static="dimension")
def arg_min(x: Term, axis: Term, *, output_type: DType, require: Require) -> Term:
    return _position("ArgMin", x, axis, output_type, require)


@lowering("Cumsum", dtypes=NUMBERS, static="axis")
def cumsum(x: Term, axis: Term, *, exclusive: bool, reverse: bool) -> Term:
    along = int64s(axis_in(single(axis), x.rank))
    return Term("CumSum", [x, along], x.dtype, x.shape, exclusive=int(exclusive), reverse=int(reverse))


def _normalized(op: str, x: Term) -> Term:
    return Term(op, [x], x.dtype, x.shape, axis=-1)


lowering("Softmax", dtypes=SINGLE, gain=PRODUCT)(partial(_normalized, "Softmax"))
lowering("LogSoftmax", dtypes=SINGLE, gain=PRODUCT)(partial(_normalized, "LogSoftmax"))
