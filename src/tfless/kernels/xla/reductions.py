"""XLA's reductions by a function, over whole axes and over windows."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from tfless.ir.dtypes import BOOL, INT64, Array
from tfless.ir.graph import FunctionRef
from tfless.ir.op_defs import define_op
from tfless.kernels import checks
from tfless.kernels.context import Context
from tfless.kernels.math.precision import widened
from tfless.kernels.registry import Effect, kernel
from tfless.kernels.xla.dimensions import WindowAxis, other_axes, per_axis, picked, read_window
from tfless.kernels.xla.functions import UFUNCS, ScalarFunction, combiner
from tfless.kernels.xla.indexing import update_at
from tfless.kernels.xla.layout import padded
from tfless.resources.runs import current_run

_MOST_SERIAL_STEPS = 32
"""XLA too combines this many elements in order, and more of them as a tree."""
_NO_DILATION = np.zeros(0, INT64)

define_op(
    "_XlaPool",
    ["input: T", "init_value: T"]
    + [f"{name}: Tindices" for name in ("sizes", "strides", "base_dilations", "window_dilations", "padding")],
    ["output: T"],
    {"T": "type", "Tindices": "type", "combiner": "string"},
)


@kernel("XlaReduce", effect=Effect.READS)
def reduce_one(
    x: Array, initial: Array, *, dimensions_to_reduce: list[int], reducer: FunctionRef, context: Context
) -> Array:
    return reduce(
        [x], [initial], dimensions_to_reduce=dimensions_to_reduce, reducer=reducer, context=context
    )[0]


@kernel("XlaVariadicReduce", "XlaVariadicReduceV2", effect=Effect.READS)
def reduce(
    inputs: list[Array],
    initials: list[Array],
    *,
    dimensions_to_reduce: list[int],
    reducer: FunctionRef,
    context: Context,
) -> list[Array]:
    first = inputs[0]
    for x, initial in zip(inputs, initials):
        checks.check_same_shape(x, first, "the inputs")
        checks.check_rank(initial, 0, "init_value")
    combine = combiner(reducer, [x.dtype for x in inputs], context)
    kept, reduced = other_axes(first.ndim, dimensions_to_reduce), sorted(dimensions_to_reduce)
    shape = picked(first.shape, kept)
    length = math.prod(picked(first.shape, reduced))
    if combine.ufunc is not None and length:
        # NumPy adds in pairs, which keeps a long sum accurate, only along a contiguous axis.
        lines = np.ascontiguousarray(widened(first).transpose(*kept, *reduced)).reshape(*shape, length)
        total = combine.ufunc.reduce(lines, axis=-1, dtype=lines.dtype)
        return [combine.ufunc(widened(initials[0]), total).astype(first.dtype, copy=False)]

    stacks = [x.transpose(*reduced, *kept).reshape(length, *shape) for x in inputs]
    while len(stacks[0]) > _MOST_SERIAL_STEPS:
        stacks = _combine_neighbours(stacks, combine)
    totals = [np.full(shape, initial) for initial in initials]
    for layer in zip(*stacks):
        totals = combine(*totals, *layer)
    return totals


def _combine_neighbours(stacks: Sequence[Array], combine: ScalarFunction) -> list[Array]:
    paired = len(stacks[0]) // 2 * 2
    halved = combine(*(x[0:paired:2] for x in stacks), *(x[1:paired:2] for x in stacks))
    return [np.concatenate([pairs, x[paired:]]) for pairs, x in zip(halved, stacks)]


def _taps(axis: WindowAxis, length: int) -> list[slice]:
    """What each place in the window meets of an axis that is padded already."""
    count = axis.without_padding().positions(length)
    starts = range(0, axis.size * axis.window_dilation, axis.window_dilation) if count else [0]
    return [slice(start, start + count * axis.stride, axis.stride) for start in starts]


def _tap_views(x: Array, window: Sequence[WindowAxis]) -> Iterator[Array]:
    """For each place in the window, in row-major order, what lies there at each of its positions."""
    return (x[index] for index in itertools.product(*map(_taps, window, x.shape)))


def _window(x: Array, sizes: Array, strides: Array, padding: Array, *dilations: Array) -> list[WindowAxis]:
    return read_window(per_axis(sizes, x.ndim, "window_dimensions"), strides, padding, *dilations)


def _element_numbers(x: Array, window: Sequence[WindowAxis]) -> Array:
    """The padded input, with each element's number in its place and -1 for padding."""
    return padded(np.arange(x.size).reshape(x.shape), -1, [axis.padding for axis in window])


@kernel("_XlaPool")
def pool(
    x: Array,
    initial: Array,
    sizes: Array,
    strides: Array,
    base_dilations: Array,
    window_dilations: Array,
    padding: Array,
    *,
    combiner: str,
) -> Array:
    """XlaReduceWindow by one of `UFUNCS`. As in XLA on a CPU, padding and gaps take no part."""
    checks.check_rank(initial, 0, "init_value")
    window = _window(x, sizes, strides, padding, base_dilations, window_dilations)
    ufunc = UFUNCS[combiner]
    # A maximum or a minimum has no identity, but does not change if it meets its first value again.
    blank = initial if ufunc.identity is None else np.array(ufunc.identity).astype(x.dtype)
    totals = padded(widened(x), blank, [axis.padding for axis in window])
    # The order does not matter, so the window can be applied one axis at a time.
    for place, axis in enumerate(window):
        layers = (totals[(slice(None),) * place + (tap,)] for tap in _taps(axis, totals.shape[place]))
        totals = _fold(ufunc, layers)
    return ufunc(widened(initial), totals).astype(x.dtype, copy=False)


def _fold(combine: Callable[[Array, Array], Array], layers: Iterator[Array]) -> Array:
    total = next(layers)
    for layer in layers:
        current_run().check()
        total = combine(total, layer)
    return total


@kernel("XlaReduceWindow", effect=Effect.READS)
def reduce_window(
    x: Array,
    initial: Array,
    sizes: Array,
    strides: Array,
    base_dilations: Array,
    window_dilations: Array,
    padding: Array,
    *,
    computation: FunctionRef,
    context: Context,
) -> Array:
    combine = combiner(computation, [x.dtype], context)
    if combine.ufunc is not None:
        return pool(
            x, initial, sizes, strides, base_dilations, window_dilations, padding, combiner=combine.op
        )
    checks.check_rank(initial, 0, "init_value")
    window = _window(x, sizes, strides, padding, base_dilations, window_dilations)
    totals = np.full([axis.positions(length) for axis, length in zip(window, x.shape)], initial)
    elements = x.reshape(-1)
    for numbers in _tap_views(_element_numbers(x, window), window):
        is_inside = numbers >= 0
        (totals[is_inside],) = combine(totals[is_inside], elements[numbers[is_inside]])
    return totals


@kernel("XlaSelectAndScatter", effect=Effect.READS)
def select_and_scatter(
    x: Array,
    sizes: Array,
    strides: Array,
    padding: Array,
    source: Array,
    initial: Array,
    *,
    select: FunctionRef,
    scatter: FunctionRef,
    context: Context,
) -> Array:
    """Each window sends its value in `source` to the element that it selects, as in a pool's gradient."""
    checks.check_rank(initial, 0, "init_value")
    keeps_first = ScalarFunction(select, [x.dtype] * 2, [BOOL], context)
    window = _window(x, sizes, strides, padding, _NO_DILATION, _NO_DILATION)
    positions = tuple(axis.positions(length) for axis, length in zip(window, x.shape))
    checks.require(source.shape == positions, f"the source must have the shape {list(positions)}")
    elements, selected = x.reshape(-1), np.full(source.size, -1)
    for numbers in map(np.ravel, _tap_views(_element_numbers(x, window), window)):
        is_contested = (selected >= 0) & (numbers >= 0)
        stays = numbers < 0
        (stays[is_contested],) = keeps_first(
            elements[selected[is_contested]], elements[numbers[is_contested]]
        )
        selected = np.where(stays, selected, numbers)
    result, has_target = np.full(x.size, initial), selected >= 0
    update_at(
        result, selected[has_target], source.reshape(-1)[has_target], combiner(scatter, [x.dtype], context)
    )
    return result.reshape(x.shape)
