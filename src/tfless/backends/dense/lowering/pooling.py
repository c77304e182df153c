"""Lowerings of pools and their gradients."""

from __future__ import annotations

import math
from collections.abc import Sequence

from tfless.backends.dense.ir import windows
from tfless.backends.dense.ir.arithmetic import (
    add,
    cast,
    count_up,
    divide,
    maximum,
    minimum,
    multiply,
    number,
    subtract,
)
from tfless.backends.dense.ir.making import constant
from tfless.backends.dense.ir.moves import broadcast_to, require, reshape
from tfless.backends.dense.ir.tensors import Tensor
from tfless.backends.dense.lowering.convolution import (
    channels_last,
    input_gradient,
    require_positions,
    restored,
)
from tfless.backends.dense.lowering.table import HEAVY, lowering
from tfless.ir.dtypes import FLOAT32
from tfless.ir.graph import Attrs
from tfless.kernels.nn.precision import lowest
from tfless.kernels.nn.windows import Sliding, Span, pooling_window

_MOST_SUMMED_TAPS = 1 << 12
"""A pool adds its taps in one running sum, which would drift over more."""


def _window(shape: Sequence[int], attrs: Attrs) -> tuple[Sliding, list[Span]]:
    explicit_paddings = attrs.get("explicit_paddings", ())
    sliding, sizes, depth = pooling_window(
        len(shape),
        attrs["ksize"],
        attrs["strides"],
        attrs["padding"],
        explicit_paddings,
        attrs["data_format"],
    )
    require(depth == 1, "a pool over channels has no lowering")
    return sliding, sliding.spans(sliding.split(shape)[1], sizes)


def _counts(spans: Sequence[Span]) -> Tensor:
    """How many inputs each window covers, shaped to divide the output."""
    if not windows.overhangs(spans):
        return number(math.prod(span.size for span in spans), FLOAT32)
    counts = constant(1, FLOAT32)
    for axis, span in enumerate(spans):
        starts = subtract(multiply(count_up(span.positions), span.stride), span.before)
        covered = subtract(minimum(add(starts, span.size), span.length), maximum(starts, 0))
        counts = multiply(
            counts, cast(reshape(covered, (span.positions,) + (1,) * (len(spans) - axis)), FLOAT32)
        )
    return counts


@lowering("MaxPool", "MaxPool3D", gain=HEAVY, exact=True)
def max_pool(x: Tensor, *, attrs: Attrs) -> Tensor:
    sliding, spans = _window(x.shape, attrs)
    pooled = windows.pool("maximum", channels_last(x, sliding), spans)
    if attrs["T"] != FLOAT32:
        pooled = maximum(pooled, float(lowest(attrs["T"])))
    return restored(pooled, sliding)


@lowering("AvgPool", "AvgPool3D", gain=HEAVY)
def average_pool(x: Tensor, *, attrs: Attrs) -> Tensor:
    sliding, spans = _window(x.shape, attrs)
    require(math.prod(span.size for span in spans) <= _MOST_SUMMED_TAPS, "the window is too large")
    return restored(divide(windows.pool("sum", channels_last(x, sliding), spans), _counts(spans)), sliding)


@lowering("MaxPoolGrad", gain=HEAVY)
def max_pool_gradient(x: Tensor, pooled: Tensor, gradient: Tensor, *, attrs: Attrs) -> Tensor:
    sliding, spans = _window(x.shape, attrs)
    x, pooled, gradient = (channels_last(tensor, sliding) for tensor in (x, pooled, gradient))
    for tensor in (pooled, gradient):
        require_positions(tensor, x.shape[0], spans, x.shape[-1])
    return restored(windows.max_pool_gradient(x, gradient, spans), sliding)


@lowering("AvgPoolGrad", "AvgPool3DGrad", static="orig_input_shape", gain=HEAVY)
def average_pool_gradient(shape: list[int], gradient: Tensor, *, attrs: Attrs) -> Tensor:
    sliding, spans = _window(shape, attrs)
    batch, _, channels = sliding.split(shape)
    gradient = channels_last(gradient, sliding)
    require_positions(gradient, batch, spans, channels)
    ones = broadcast_to(constant(1, FLOAT32), (*(span.size for span in spans), channels, 1))
    shares = divide(gradient, _counts(spans))
    return restored(input_gradient(shares, ones, spans, channels, windows.depthwise), sliding)
