"""Lowerings of convolutions and their gradients. A transposed convolution is the gradient of an input."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from tfless.backends.dense.ir import windows
from tfless.backends.dense.ir.arithmetic import contract, matmul, multiply, reduce_axes
from tfless.backends.dense.ir.layouts import Layout
from tfless.backends.dense.ir.making import constant, view
from tfless.backends.dense.ir.moves import (
    assemble,
    broadcast_to,
    concatenate,
    expand_dims,
    flip,
    move_axis,
    narrow,
    pad,
    require,
    require_shape,
    reshape,
    subscript,
    transpose,
)
from tfless.backends.dense.ir.tensors import Tensor
from tfless.backends.dense.lowering.table import HEAVY, lowering
from tfless.ir.dtypes import FLOAT32
from tfless.ir.graph import Attrs
from tfless.ir.sizes import hint_of
from tfless.kernels.nn.windows import Sliding, Span

_MOST_PHASES = 256
_MOST_SEPARATE_TAPS = 256
_FEW_CHANNELS = 8


def channels_last(x: Tensor, sliding: Sliding) -> Tensor:
    return move_axis(x, 1, -1) if sliding.channels_first else x


def restored(x: Tensor, sliding: Sliding) -> Tensor:
    return move_axis(x, -1, 1) if sliding.channels_first else x


def require_positions(gradient: Tensor, batch: int, spans: Sequence[Span], channels: int) -> None:
    require_shape(gradient, (batch, *(span.positions for span in spans), channels))


def _sliding(rank: int, attrs: Attrs) -> Sliding:
    explicit_paddings = attrs.get("explicit_paddings", ())
    dilations = attrs.get("dilations")
    data_format = attrs.get("data_format", "NDHWC")
    return Sliding.of(rank, attrs["strides"], attrs["padding"], explicit_paddings, data_format, dilations)


@lowering("Conv2D", "Conv3D", gain=HEAVY)
def convolution(x: Tensor, filters: Tensor, *, attrs: Attrs) -> Tensor:
    sliding = _sliding(x.rank, attrs)
    x = channels_last(x, sliding)
    spans = sliding.spans(x.shape[1:-1], filters.shape[:-2])
    return restored(windows.convolution(x, filters, spans), sliding)


@lowering("DepthwiseConv2dNative", gain=HEAVY)
def depthwise_convolution(x: Tensor, filters: Tensor, *, attrs: Attrs) -> Tensor:
    sliding = _sliding(x.rank, attrs)
    x = channels_last(x, sliding)
    spans = sliding.spans(x.shape[1:-1], filters.shape[:-2])
    return restored(windows.depthwise(x, filters, spans), sliding)


class _Phase(NamedTuple):
    """Along one axis, the inputs whose position modulo the stride is `first_input`.

    The same taps reach them all, so their gradient is a plain convolution with those taps in reverse order.
    """

    first_input: int
    last_tap: int
    tap_step: int
    span: Span
    """Its size is 0 if no tap reaches these inputs."""


def _phases(span: Span) -> list[_Phase]:
    before, stride, dilation = int(span.before), span.stride, span.dilation
    tap_step = stride // math.gcd(stride, dilation)
    phases = []
    for first in range(stride):
        if first >= span.length:
            break
        taps = [tap for tap in range(span.size) if (first + before - tap * dilation) % stride == 0]
        last_tap = max(taps, default=0)
        inputs = (span.length - first + stride - 1) // stride
        lead = (last_tap * dilation - first - before) // stride
        backwards = Span(span.positions, len(taps), 1, tap_step * dilation // stride, lead, 0, inputs)
        phases.append(_Phase(first, last_tap, tap_step, backwards))
    return phases


def input_gradient(
    gradient: Tensor,
    filters: Tensor,
    spans: Sequence[Span],
    channels: int,
    convolve: Callable[[Tensor, Tensor, Sequence[Span]], Tensor],
) -> Tensor:
    """One convolution for each phase of the strides, so that no zeros are multiplied."""
    require(math.prod(span.stride for span in spans) <= _MOST_PHASES, "the strides are too large")
    whole = Layout.contiguous((gradient.shape[0], *(span.length for span in spans), channels))
    parts, regions = [], []
    for phases in itertools.product(*map(_phases, spans)):
        region, taps = whole, filters.layout
        for axis, (phase, span) in enumerate(zip(phases, spans)):
            region = region.sliced(axis + 1, phase.first_input, phase.span.positions, span.stride)
            taps = taps.sliced(axis, phase.last_tap, phase.span.size, -phase.tap_step)
        if all(phase.span.size for phase in phases):
            parts.append(convolve(gradient, view(filters.base, taps), [phase.span for phase in phases]))
        else:
            parts.append(broadcast_to(constant(0, FLOAT32), region.shape))
        regions.append(region)
    return parts[0] if len(parts) == 1 else assemble(parts, regions, whole.shape)


def _tiles_evenly(span: Span) -> bool:
    """Whether each phase has as many taps as the others, and every input lies under some window."""
    reach = (span.positions - 1) * span.stride + span.size
    return span.dilation == 1 and span.size % span.stride == 0 and span.before + span.length <= reach


def _phases_side_by_side(gradient: Tensor, filters: Tensor, spans: Sequence[Span]) -> Tensor:
    """One convolution for all the phases, whose few channels each would leave the vectors mostly empty."""
    rank, (depth, channels) = len(spans), filters.shape[-2:]
    strides, taps = [span.stride for span in spans], [span.size // span.stride for span in spans]
    filters = reshape(filters, (*itertools.chain(*zip(taps, strides)), depth, channels))
    tap_axes, phase_axes = range(0, 2 * rank, 2), range(1, 2 * rank, 2)
    for axis in tap_axes:
        filters = flip(filters, axis)
    filters = transpose(filters, (*tap_axes, 2 * rank, *phase_axes, 2 * rank + 1))
    backwards = [
        Span(span.positions, size, 1, 1, size - 1, size - 1, span.positions + size - 1)
        for span, size in zip(spans, taps)
    ]
    joined = reshape(filters, (*taps, depth, math.prod(strides) * channels))
    phases = windows.convolution(gradient, joined, backwards)

    batch, *blocks, _ = phases.shape
    interleaved = itertools.chain(*((1 + axis, 1 + rank + axis) for axis in range(rank)))
    x = transpose(reshape(phases, (batch, *blocks, *strides, channels)), (0, *interleaved, 2 * rank + 1))
    x = reshape(x, (batch, *(count * stride for count, stride in zip(blocks, strides)), channels))
    for axis, span in enumerate(spans, 1):
        x = narrow(x, axis, span.before, span.length)
    return x


@lowering("Conv2DBackpropInput", "Conv3DBackpropInputV2", static="input_sizes", gain=HEAVY)
def convolution_input_gradient(
    shape: list[int], filters: Tensor, gradient: Tensor, *, attrs: Attrs
) -> Tensor:
    sliding = _sliding(gradient.rank, attrs)
    gradient = channels_last(gradient, sliding)
    *taps, depth, outputs = filters.shape
    is_whole_shape = len(shape) == gradient.rank
    batch, lengths, channels = (
        sliding.split(shape) if is_whole_shape else (gradient.shape[0], tuple(shape), depth)
    )
    spans = sliding.spans(lengths, taps)
    require_positions(gradient, batch, spans, outputs)
    require(
        channels > 0 and channels % depth == 0 and outputs % (channels // depth) == 0, "the groups do not fit"
    )
    groups = channels // depth
    grouped = move_axis(reshape(filters, (*taps, depth, groups, outputs // groups)), -1, -3)
    swapped = reshape(move_axis(grouped, -1, -2), (*taps, outputs // groups, channels))
    is_strided = any(span.stride > 1 for span in spans)
    if is_strided and groups == 1 and hint_of(channels) <= _FEW_CHANNELS and all(map(_tiles_evenly, spans)):
        return restored(_phases_side_by_side(gradient, swapped, spans), sliding)
    return restored(input_gradient(gradient, swapped, spans, channels, windows.convolution), sliding)


@lowering("DepthwiseConv2dNativeBackpropInput", static="input_sizes", gain=HEAVY)
def depthwise_input_gradient(shape: list[int], filters: Tensor, gradient: Tensor, *, attrs: Attrs) -> Tensor:
    sliding = _sliding(gradient.rank, attrs)
    gradient = channels_last(gradient, sliding)
    *taps, depth, multiplier = filters.shape
    batch, lengths, channels = sliding.split(shape)
    spans = sliding.spans(lengths, taps)
    require(channels == depth, "the filters do not fit the channels")
    require_positions(gradient, batch, spans, depth * multiplier)
    swapped = move_axis(filters, -1, -2)
    return restored(input_gradient(gradient, swapped, spans, channels, windows.convolution), sliding)


def _patches(x: Tensor, spans: Sequence[Span]) -> Tensor:
    """[batch, positions..., taps..., channels], as a view of x with its padding."""
    x = pad(x, [(0, 0), *((span.before, span.after) for span in spans), (0, 0)], constant(0, FLOAT32))
    batch, *space, channels = x.layout.axes()
    positions = [(span.positions, stride * span.stride) for span, (_, stride) in zip(spans, space)]
    taps = [(span.size, stride * span.dilation) for span, (_, stride) in zip(spans, space)]
    return view(x.base, x.layout.with_axes([batch, *positions, *taps, channels]))


@lowering("Conv2DBackpropFilter", "Conv3DBackpropFilterV2", static="filter_sizes", gain=HEAVY)
def convolution_filter_gradient(x: Tensor, shape: list[int], gradient: Tensor, *, attrs: Attrs) -> Tensor:
    sliding = _sliding(x.rank, attrs)
    x, gradient = channels_last(x, sliding), channels_last(gradient, sliding)
    *taps, depth, outputs = map(int, shape)
    spans = sliding.spans(x.shape[1:-1], taps)
    require_positions(gradient, x.shape[0], spans, outputs)
    require(depth > 0 and x.shape[-1] % depth == 0, "the groups do not fit")
    groups, pixels = int(x.shape[-1] // depth), math.prod(gradient.shape[:-1])
    patches = _patches(x, spans)
    if groups == 1:
        sums = contract(patches, reshape(gradient, (pixels, outputs)), x.rank - 1)
        return reshape(sums, (*taps, depth, outputs))
    by_group = transpose(reshape(patches, (pixels, math.prod(taps), groups, depth)), (2, 0, 1, 3))
    left = move_axis(reshape(by_group, (groups, pixels, math.prod(taps) * depth)), 1, 2)
    right = transpose(reshape(gradient, (pixels, groups, outputs // groups)), (1, 0, 2))
    return reshape(transpose(matmul(left, right), (1, 0, 2)), (*taps, depth, outputs))


@lowering("DepthwiseConv2dNativeBackpropFilter", static="filter_sizes", gain=HEAVY)
def depthwise_filter_gradient(x: Tensor, shape: list[int], gradient: Tensor, *, attrs: Attrs) -> Tensor:
    sliding = _sliding(x.rank, attrs)
    x, gradient = channels_last(x, sliding), channels_last(gradient, sliding)
    *taps, depth, multiplier = map(int, shape)
    spans = sliding.spans(x.shape[1:-1], taps)
    require(x.shape[-1] == depth, "the filters do not fit the channels")
    require_positions(gradient, x.shape[0], spans, depth * multiplier)
    require(math.prod(taps) <= _MOST_SEPARATE_TAPS, "the window is too large")
    shares = reshape(gradient, (*gradient.shape[:-1], depth, multiplier))
    patches, every_pixel = _patches(x, spans), [slice(None)] * (x.rank - 1)
    # Tap by tap, the terms are no larger than the gradient, and have its long rows.
    sums = []
    for tap in itertools.product(*map(range, taps)):
        terms = multiply(expand_dims(subscript(patches, *every_pixel, *tap), -1), shares)
        sums.append(reduce_axes("sum", terms, range(x.rank - 1)))
    return reshape(concatenate(sums, 0), (*taps, depth, multiplier))
