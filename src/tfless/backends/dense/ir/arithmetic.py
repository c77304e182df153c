"""Maps, reductions and matrix products."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, TypeAlias

from tfless.backends.dense.ir.functions import COMPARISONS
from tfless.backends.dense.ir.making import constant, make, sizes, view
from tfless.backends.dense.ir.moves import broadcast_to, contiguous, require, reshape, transpose
from tfless.backends.dense.ir.tensors import Tensor
from tfless.ir.dtypes import BOOL, FLOAT32, INT64, DType
from tfless.ir.sizes import Size, hint_of, same
from tfless.passes.shapes.array.dims import broadcast

_SHORT_ROW = 64
_LONGEST_LINE = 1 << 12
"""A contraction adds up the last axis of its depth in one go, and a longer sum would drift."""

Operand: TypeAlias = Tensor | float
"""A number takes the dtype of the tensors beside it."""


def number(value: float, dtype: DType) -> Tensor:
    return cast(sizes(value, INT64), dtype) if isinstance(value, Size) else constant(value, dtype)


def apply(function: str, *operands: Operand, dtype: DType | None = None) -> Tensor:
    """One of `functions.FUNCTIONS`. `dtype` is for the numbers, where no operand tells it."""
    values = operands[1:] if function == "select" else operands
    own_dtype = next((x.dtype for x in values if isinstance(x, Tensor)), dtype)
    assert own_dtype is not None
    tensors = [x if isinstance(x, Tensor) else number(x, own_dtype) for x in operands]
    return _map(function, tensors, BOOL if function in COMPARISONS else own_dtype)


def _map(function: str, operands: Sequence[Tensor], dtype: DType) -> Tensor:
    """What is only repeated along an axis is computed once, and then broadcast."""
    shape = _broadcast_shape(x.shape for x in operands)
    compact = [without_repeats(x) for x in operands]
    if all(a is b for a, b in zip(compact, operands)):
        return make("map", operands, dtype, shape, function=function)
    result = make("map", compact, dtype, _broadcast_shape(x.shape for x in compact), function=function)
    return broadcast_to(result, shape)


def _broadcast_shape(shapes: Iterable[Sequence[int]]) -> tuple[int, ...]:
    shape: Any = ()
    for other in shapes:
        shape = broadcast(tuple(other), shape)
    return shape


def without_repeats(x: Tensor) -> Tensor:
    if x.op != "view":
        return x
    axes = x.layout.axes()
    if not any(same(stride, 0) and not same(size, 1) for size, stride in axes):
        return x
    return view(x.base, x.layout.with_axes(x.layout.distinct_axes()))


add = partial(apply, "add")
subtract = partial(apply, "subtract")
multiply = partial(apply, "multiply")
divide = partial(apply, "divide")
maximum = partial(apply, "maximum")
minimum = partial(apply, "minimum")
less = partial(apply, "less")
equal = partial(apply, "equal")
select = partial(apply, "select")


def cast(x: Tensor, dtype: DType) -> Tensor:
    if x.dtype == dtype:
        return x
    return apply("not_equal", x, 0) if dtype == BOOL else _map("cast", [x], dtype)


def count_up(length: int, dtype: DType = INT64) -> Tensor:
    """0, 1, 2 and so on."""
    return cast(make("map", [], INT64, [length], function="position"), dtype)


def _as_lines(x: Tensor, first: int, stop: int) -> Tensor:
    """[outer, length, inner], where the length is that of some adjacent axes."""
    return reshape(x, [math.prod(x.shape[:first]), math.prod(x.shape[first:stop]), math.prod(x.shape[stop:])])


def _widened(x: Tensor) -> Tensor:
    """The engine combines only floats and 64-bit integers."""
    return cast(x, INT64 if x.dtype.kind in "iu" else FLOAT32)


def reduce_axes(combiner: str, x: Tensor, axes: Iterable[int]) -> Tensor:
    """The axes stay, with a size of 1."""
    pending = sorted(axis for axis in set(axes) if not same(x.shape[axis], 1))
    if not pending:
        return x
    dtype, x = x.dtype, _widened(x)
    for first, stop in _adjacent_axes(x.shape, pending):
        lines = _as_lines(x, first, stop)
        outer, _, inner = lines.shape
        combined = make("reduce", [contiguous(lines)], x.dtype, (outer, 1, inner), combiner=combiner)
        x = reshape(combined, (*x.shape[:first], *[1] * (stop - first), *x.shape[stop:]))
    return cast(x, dtype)


def _adjacent_axes(shape: Sequence[int], axes: list[int]) -> list[tuple[int, int]]:
    """The runs among these ascending axes, in the order in which to reduce them."""
    runs = []
    while axes:
        first = axes.pop()
        stop = first + 1
        while axes and all(same(size, 1) for size in shape[axes[-1] + 1 : first]):
            first = axes.pop()
        runs.append((first, stop))
    # Short rows would leave the vectors half empty, so they wait until there are fewer of them.
    has_short_rows = hint_of(math.prod(shape[runs[0][0] :])) < _SHORT_ROW
    return runs[::-1] if has_short_rows else runs


def mean(x: Tensor, axes: Sequence[int]) -> Tensor:
    return divide(reduce_axes("sum", x, axes), math.prod(x.shape[axis] for axis in axes))


def scan(combiner: str, x: Tensor, axis: int) -> Tensor:
    lines = contiguous(_as_lines(_widened(x), axis, axis + 1))
    return cast(reshape(make("scan", [lines], lines.dtype, lines.shape, combiner=combiner), x.shape), x.dtype)


def matmul(a: Tensor, b: Tensor) -> Tensor:
    """Both have rank 2 or more, and their batch axes broadcast."""
    *a_batch, rows, depth = a.shape
    *b_batch, b_depth, columns = b.shape
    require(depth == b_depth, "the matrices do not fit")
    batch = _broadcast_shape([a_batch, b_batch])
    if not same(depth, 1) and a.layout.strides[-1] < 1:
        a = contiguous(a)
    if batch and all(same(size, 1) for size in b_batch):
        flat = matmul(reshape(a, (math.prod(a_batch) * rows, depth)), reshape(b, (b_depth, columns)))
        return reshape(flat, (*batch, rows, columns))
    # With a symbol for one of its sizes, a constant would be packed again in every run.
    b_sizes = [1] * (len(batch) - len(b_batch)) + b_batch
    b_sizes = [size if same(own, 1) else own for own, size in zip(b_sizes, batch)]
    operands = [broadcast_to(a, (*batch, rows, depth)), broadcast_to(b, (*b_sizes, b_depth, columns))]
    return make("product", operands, FLOAT32, (*batch, rows, columns))


def contract(a: Tensor, b: Tensor, depth_rank: int) -> Tensor:
    """The product of a, as [depth..., rows...], and b, as [depth, columns].

    Reshaping a view, such as the patches of a picture, would copy it. This reads it where it is.
    """
    depth, rows = b.shape[0], math.prod(a.shape[depth_rank:])
    line, stride = (a.layout.with_axes(a.layout.axes()[:depth_rank]).runs() or [(1, 1)])[-1]
    if a.layout.reshaped((depth, rows)) is None and stride >= 1 and line <= _LONGEST_LINE:
        return make("contraction", [a, b], FLOAT32, (rows, b.shape[1]), depth_rank=depth_rank)
    return matmul(transpose(reshape(a, (depth, rows)), (1, 0)), b)
