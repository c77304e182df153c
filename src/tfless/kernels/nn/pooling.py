"""Average and max pooling, and their gradients."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from tfless.errors import InvalidArgumentError, UnimplementedError
from tfless.ir.dtypes import Array, DType
from tfless.kernels.math.precision import widened
from tfless.kernels.math.sums import accumulator
from tfless.kernels.nn.precision import lowest, narrow
from tfless.kernels.nn.windows import Sliding, Span, pooling_window, taps
from tfless.kernels.registry import kernel, kernel_factory

_TIE = 1e-5


def _fold(x: Array, spans: Sequence[Span], combine: np.ufunc, initial: float) -> Array:
    """Reduce each window, one axis at a time, looping over the taps or the positions, whichever are fewer."""
    for axis, span in enumerate(spans, 1):
        lead: tuple[Any, ...] = (slice(None),) * axis
        result = np.full((*x.shape[:axis], span.positions, *x.shape[axis + 1 :]), initial, x.dtype)
        if span.positions < span.size:
            for position in range(span.positions):
                start = position * span.stride - span.before
                window = x[*lead, max(start, 0) : start + span.size]
                combine.reduce(window, axis, out=result[*lead, position], initial=initial)
        else:
            for _, positions, inputs in span.taps():
                part = result[*lead, positions]
                combine(part, x[*lead, inputs], out=part)
        x = result
    return x


def _spans(sliding: Sliding, sizes: Sequence[int], shape: Sequence[int]) -> list[Span]:
    if any(max(pads) >= size for pads, size in zip(sliding.pads, sizes)):
        raise InvalidArgumentError("the padding must be smaller than the window")
    return sliding.spans(shape[1:-1], sizes)


def _pooled_shape(shape: Sequence[int], spans: Sequence[Span]) -> tuple[int, ...]:
    return (shape[0], *(span.positions for span in spans), shape[-1])


def _counts(spans: Sequence[Span], dtype: DType) -> Array | int:
    """How many inputs each window covers, shaped to divide the output."""
    if not any(span.before or span.after for span in spans):
        return math.prod(span.size for span in spans)
    counts = np.ones((), dtype)
    for span in spans:
        starts = np.arange(span.positions) * span.stride - span.before
        covered = np.minimum(starts + span.size, span.length) - np.maximum(starts, 0)
        counts = np.multiply.outer(counts, covered.astype(dtype))
    return counts[..., None]


def max_pool(sliding: Sliding, sizes: Sequence[int], x: Array) -> Array:
    x = sliding.to_channels_last(x)
    result = _fold(widened(x), _spans(sliding, sizes, x.shape), np.fmax, lowest(x.dtype))
    return sliding.from_channels_last(narrow(result, x.dtype))


def max_pool_channels(sliding: Sliding, depth: int, x: Array) -> Array:
    x = sliding.to_channels_last(x)
    if x.shape[-1] % depth or sliding.padding == "EXPLICIT":
        raise UnimplementedError("a window over channels must divide them evenly, with no padding")
    return sliding.from_channels_last(x.reshape(*x.shape[:-1], x.shape[-1] // depth, depth).max(-1))


def avg_pool(sliding: Sliding, sizes: Sequence[int], x: Array) -> Array:
    x = sliding.to_channels_last(x)
    spans = _spans(sliding, sizes, x.shape)
    terms = widened(x)
    terms = terms.astype(accumulator(terms.dtype, max(sizes)), copy=False)
    totals = _fold(terms, spans, np.add, 0)
    totals /= _counts(spans, totals.dtype)
    return sliding.from_channels_last(narrow(totals, x.dtype))


def _check_pooled(shape: Sequence[int], spans: Sequence[Span], *tensors: Array) -> None:
    expected = _pooled_shape(shape, spans)
    if any(tensor.shape != expected for tensor in tensors):
        raise InvalidArgumentError(f"expected the pooled shape, which is {list(expected)} with channels last")


def avg_pool_grad(sliding: Sliding, sizes: Sequence[int], input_shape: Array, grad: Array) -> Array:
    if input_shape.ndim != 1:
        raise InvalidArgumentError("orig_input_shape must be a vector")
    batch, lengths, channels = sliding.split(input_shape.tolist())
    shape, shares = (batch, *lengths, channels), widened(sliding.to_channels_last(grad))
    result = np.zeros(shape, shares.dtype)
    if result.size:
        spans = _spans(sliding, sizes, shape)
        _check_pooled(shape, spans, shares)
        shares = shares / _counts(spans, shares.dtype)
        for _, positions, inputs in taps(spans):
            result[inputs] += shares[positions]
    return sliding.from_channels_last(narrow(result, grad.dtype))


def _argmax(x: Array, spans: Sequence[Span]) -> Array:
    """The flat index in `x` of the first largest element of each window."""
    shape, x = _pooled_shape(x.shape, spans), widened(x)
    best, found = np.zeros(shape, x.dtype), np.full(shape, -1, np.int64)
    indices = np.arange(x.size).reshape(x.shape)
    for _, positions, inputs in taps(spans):
        better = (x[inputs] > best[positions]) | (found[positions] < 0)
        np.copyto(best[positions], x[inputs], where=better)
        np.copyto(found[positions], indices[inputs], where=better)
    return found


def _scatter_sum(indices: Array, values: Array, shape: Sequence[int]) -> Array:
    wide = widened(values)
    result = np.zeros(math.prod(shape), wide.dtype)
    np.add.at(result, indices.reshape(-1), wide.reshape(-1))
    return narrow(result, values.dtype).reshape(shape)


def _gradient_to_all_ties(x: Array, output: Array, grad: Array, spans: Sequence[Span]) -> Array:
    """In three dimensions, TensorFlow gives a window's gradient to every input near its maximum."""
    x, output, shares = widened(x), widened(output), widened(grad)
    result = np.zeros(x.shape, shares.dtype)
    for _, positions, inputs in taps(spans):
        is_tied = np.abs(x[inputs] - output[positions]) < _TIE
        result[inputs] += shares[positions] * is_tied
    return narrow(result, grad.dtype)


def max_pool_grad(sliding: Sliding, sizes: Sequence[int], x: Array, output: Array, grad: Array) -> Array:
    x, output, grad = map(sliding.to_channels_last, (x, output, grad))
    spans = _spans(sliding, sizes, x.shape)
    _check_pooled(x.shape, spans, output, grad)
    if x.ndim == 5:
        return sliding.from_channels_last(_gradient_to_all_ties(x, output, grad, spans))
    return sliding.from_channels_last(_scatter_sum(_argmax(x, spans), grad, x.shape))


def max_pool_grad_grad(sliding: Sliding, sizes: Sequence[int], x: Array, output: Array, grad: Array) -> Array:
    x, output, grad = map(sliding.to_channels_last, (x, output, grad))
    spans = _spans(sliding, sizes, x.shape)
    _check_pooled(x.shape, spans, output)
    if grad.shape != x.shape:
        raise InvalidArgumentError("grad must have the shape of orig_input")
    return sliding.from_channels_last(grad.take(_argmax(x, spans)))


def _factory(function: Callable[..., Array], rank: int) -> Callable[..., Callable[..., Array]]:
    def bind(
        *,
        ksize: Sequence[int],
        strides: Sequence[int],
        padding: str,
        data_format: str,
        explicit_paddings: Sequence[int] = (),
    ) -> Callable[..., Array]:
        sliding, sizes, depth = pooling_window(rank, ksize, strides, padding, explicit_paddings, data_format)
        if depth == 1:
            return partial(function, sliding, sizes)
        if function is max_pool and rank == 4:
            return partial(max_pool_channels, sliding, depth)
        raise UnimplementedError("only MaxPool can pool over channels")

    return bind


def _with_window_inputs(function: Callable[..., Array]) -> Callable[..., Any]:
    """The V2 form of an op, whose last two inputs are `ksize` and `strides`."""
    bind = _factory(function, 4)

    def run(*inputs: Array, padding: str, data_format: str) -> Array:
        ksize, strides = (entries.reshape(-1).tolist() for entries in inputs[-2:])
        return bind(ksize=ksize, strides=strides, padding=padding, data_format=data_format)(*inputs[:-2])

    return run


for _kind, _suffix, _function in (
    ("Avg", "", avg_pool),
    ("Avg", "Grad", avg_pool_grad),
    ("Max", "", max_pool),
    ("Max", "Grad", max_pool_grad),
    ("Max", "GradGrad", max_pool_grad_grad),
):
    kernel_factory(f"{_kind}Pool{_suffix}")(_factory(_function, 4))
    kernel_factory(f"{_kind}Pool3D{_suffix}")(_factory(_function, 5))
    if _kind == "Max":
        kernel(f"MaxPool{_suffix}V2")(_with_window_inputs(_function))


def _argmax_spans(x: Array, ksize: Sequence[int], strides: Sequence[int], padding: str) -> list[Span]:
    sliding, sizes, _ = pooling_window(4, ksize, strides, padding, over_channels=False)
    return _spans(sliding, sizes, sliding.to_channels_last(x).shape)


def _image_starts(x: Array) -> Array:
    return (np.arange(x.shape[0]) * math.prod(x.shape[1:])).reshape(-1, 1, 1, 1)


@kernel("MaxPoolWithArgmax")
def max_pool_with_argmax(
    x: Array,
    *,
    ksize: Sequence[int],
    strides: Sequence[int],
    padding: str,
    include_batch_in_index: bool,
    Targmax: DType,
) -> tuple[Array, Array]:
    indices = _argmax(x, _argmax_spans(x, ksize, strides, padding))
    reported = indices if include_batch_in_index else indices - _image_starts(x)
    return x.take(indices), narrow(reported, Targmax)


@kernel("MaxPoolGradWithArgmax")
def max_pool_grad_with_argmax(
    x: Array,
    grad: Array,
    argmax: Array,
    *,
    ksize: Sequence[int],
    strides: Sequence[int],
    padding: str,
    include_batch_in_index: bool,
) -> Array:
    _check_pooled(x.shape, _argmax_spans(x, ksize, strides, padding), grad, argmax)
    indices = argmax if include_batch_in_index else argmax + _image_starts(x)
    if (indices < 0).any():
        raise InvalidArgumentError("argmax holds a negative index")
    return _scatter_sum(indices, grad, x.shape)
