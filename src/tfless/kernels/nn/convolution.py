"""The convolution ops: their attributes, layouts and checks. The sums are in `correlation`."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from tfless.errors import InvalidArgumentError, OpError, UnimplementedError
from tfless.ir.dtypes import Array
from tfless.kernels import checks
from tfless.kernels.math.precision import widened
from tfless.kernels.nn.correlation import correlate, filter_gradient, input_gradient
from tfless.kernels.nn.precision import narrow
from tfless.kernels.nn.windows import Sliding, Span
from tfless.kernels.registry import kernel, kernel_factory


def _check_filter(sliding: Sliding, channels: int, shape: Sequence[int]) -> None:
    if len(shape) != sliding.rank:
        raise InvalidArgumentError(f"the filter must have rank {sliding.rank}")
    depth, outputs = shape[-2:]
    if depth == 0 or channels == 0 or channels % depth or outputs % (channels // depth):
        raise InvalidArgumentError(
            f"a filter of shape {list(shape)} cannot divide {channels} channels into groups"
        )


def _as_grouped(sliding: Sliding, input_shape: Sequence[int], shape: Sequence[int]) -> tuple[int, ...]:
    """The shape of the grouped filter that a depthwise one stands for."""
    if len(shape) != 4 or shape[2] != sliding.split(input_shape)[2]:
        raise InvalidArgumentError("a depthwise filter must be [height, width, input channels, multiplier]")
    return (shape[0], shape[1], 1, shape[2] * shape[3])


def _convolve(sliding: Sliding, x: Array, weights: Array) -> Array:
    x = sliding.to_channels_last(x)
    result = correlate(widened(x), widened(weights), sliding.spans(x.shape[1:-1], weights.shape))
    return sliding.from_channels_last(narrow(result, x.dtype))


def convolve(sliding: Sliding, x: Array, weights: Array) -> Array:
    _check_filter(sliding, sliding.split(x.shape)[2], weights.shape)
    if weights.size == 0:
        raise InvalidArgumentError("the filter is empty")
    return _convolve(sliding, x, weights)


def convolve_depthwise(sliding: Sliding, x: Array, weights: Array) -> Array:
    if 0 in weights.shape[:2]:
        raise InvalidArgumentError("the filter's window is empty")
    return _convolve(sliding, x, weights.reshape(_as_grouped(sliding, x.shape, weights.shape)))


def _gradient_spans(
    sliding: Sliding, input_shape: Sequence[int], filter_shape: Sequence[int], grad: Array
) -> list[Span]:
    batch, lengths, channels = sliding.split(input_shape)
    if len(filter_shape) != sliding.rank or channels or filter_shape[-1]:
        _check_filter(sliding, channels, filter_shape)
    spans = sliding.spans(lengths, filter_shape)
    expected = sliding.join(batch, [axis.positions for axis in spans], filter_shape[-1])
    if grad.shape != expected:
        raise InvalidArgumentError(f"out_backprop must have the shape of the output, {list(expected)}")
    return spans


def _backprop_input(sliding: Sliding, shape: Sequence[int], weights: Array, grad: Array) -> Array:
    spans = _gradient_spans(sliding, shape, weights.shape, grad)
    batch, lengths, channels = sliding.split(shape)
    result = input_gradient(
        (batch, *lengths, channels), widened(weights), widened(sliding.to_channels_last(grad)), spans
    )
    return sliding.from_channels_last(narrow(result, grad.dtype))


def _backprop_filter(sliding: Sliding, x: Array, shape: Sequence[int], grad: Array) -> Array:
    spans = _gradient_spans(sliding, x.shape, shape, grad)
    x, rows = sliding.to_channels_last(x), sliding.to_channels_last(grad)
    return narrow(filter_gradient(widened(x), shape, widened(rows), spans), grad.dtype)


def backprop_input(sliding: Sliding, input_sizes: Array, weights: Array, grad: Array) -> Array:
    shape: Sequence[int] = checks.sizes(input_sizes, "input_sizes")
    if len(shape) == 2 and sliding.rank == weights.ndim == grad.ndim == 4:
        shape = sliding.join(grad.shape[0], shape, weights.shape[2])
    return _backprop_input(sliding, shape, weights, grad)


def backprop_filter(sliding: Sliding, x: Array, filter_sizes: Array, grad: Array) -> Array:
    return _backprop_filter(sliding, x, checks.sizes(filter_sizes, "filter_sizes"), grad)


def depthwise_backprop_input(sliding: Sliding, input_sizes: Array, weights: Array, grad: Array) -> Array:
    shape = checks.sizes(input_sizes, "input_sizes")
    return _backprop_input(sliding, shape, weights.reshape(_as_grouped(sliding, shape, weights.shape)), grad)


def depthwise_backprop_filter(sliding: Sliding, x: Array, filter_sizes: Array, grad: Array) -> Array:
    shape = checks.sizes(filter_sizes, "filter_sizes")
    return _backprop_filter(sliding, x, _as_grouped(sliding, x.shape, shape), grad).reshape(shape)


def _factory(
    function: Callable[..., Array], rank: int, refusal: type[OpError] = InvalidArgumentError
) -> Callable[..., Any]:
    def bind(
        *,
        strides: Sequence[int],
        padding: str,
        dilations: Sequence[int],
        explicit_paddings: Sequence[int] = (),
        data_format: str = "NHWC",
    ) -> Callable[..., Array]:
        sliding = Sliding.of(rank, strides, padding, explicit_paddings, data_format, dilations, refusal)
        return partial(function, sliding)

    return bind


kernel_factory("Conv2D")(_factory(convolve, 4, UnimplementedError))
kernel_factory("Conv2DBackpropInput")(_factory(backprop_input, 4))
kernel_factory("Conv2DBackpropFilter")(_factory(backprop_filter, 4))
kernel_factory("Conv3D")(_factory(convolve, 5))
kernel_factory("Conv3DBackpropInputV2")(_factory(backprop_input, 5))
kernel_factory("Conv3DBackpropFilterV2")(_factory(backprop_filter, 5))
kernel_factory("DepthwiseConv2dNative")(_factory(convolve_depthwise, 4))
kernel_factory("DepthwiseConv2dNativeBackpropInput")(_factory(depthwise_backprop_input, 4))
kernel_factory("DepthwiseConv2dNativeBackpropFilter")(_factory(depthwise_backprop_filter, 4))


@kernel("Conv")
def conv(
    x: Array,
    weights: Array,
    *,
    strides: Sequence[int],
    padding: str,
    explicit_paddings: Sequence[int],
    data_format: str,
    dilations: Sequence[int],
    batch_dims: int,
    groups: int,
) -> Array:
    rank = x.ndim - batch_dims + 1
    if batch_dims < 0 or rank not in (4, 5):
        raise InvalidArgumentError("the input must have 2 or 3 spatial axes after its batch axes")
    if groups != 1:
        raise UnimplementedError("Conv has no groups on CPUs; Conv2D and Conv3D do")
    sliding = Sliding.of(rank, strides, padding, explicit_paddings, data_format, dilations or None)
    batch = x.shape[:batch_dims]
    x = x.reshape(math.prod(batch), *x.shape[batch_dims:])
    checks.require(
        weights.shape[-2:-1] == (sliding.split(x.shape)[2],), "the filter must be as deep as the input"
    )
    result = convolve(sliding, x, weights)
    return result.reshape(batch + result.shape[1:])
