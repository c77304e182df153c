"""Convolutions and pools of one to three axes, on tensors that have their channels last."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from tfless.backends.dense.ir.arithmetic import matmul
from tfless.backends.dense.ir.making import make
from tfless.backends.dense.ir.moves import broadcast_to, contiguous, expand_dims, is_padded, require, reshape
from tfless.backends.dense.ir.tensors import Tensor
from tfless.ir.dtypes import FLOAT32
from tfless.ir.sizes import same

if TYPE_CHECKING:
    from tfless.kernels.nn.windows import Span

_MOST_TAPS = 1 << 20
_LONGEST_STEP = 1 << 30
_LOWEST = float(np.finfo(FLOAT32).min)


def convolution(x: Tensor, filters: Tensor, spans: Sequence[Span]) -> Tensor:
    """`filters` is [taps..., depth, outputs]. A depth below x's divides the channels into groups."""
    *taps, depth, outputs = filters.shape
    channels = x.shape[-1]
    require(channels % depth == 0 and outputs % (channels // depth) == 0, "the groups do not fit")
    if same(depth, 1) and not same(channels, 1):
        return depthwise(x, reshape(filters, (*taps, channels, outputs // channels)), spans)
    if same(depth, channels) and all(map(_reads_each_input_once, spans)):
        return matmul(x, reshape(filters, (depth, outputs)))
    x, spans = _absorb_padding(x, spans, 0)
    if not filters.is_constant:
        # The engine reads the filters as one matrix, so a view that cannot be one is copied here.
        filters = reshape(reshape(filters, (math.prod(taps) * depth, outputs)), filters.shape)
    return _window("convolution", [contiguous(x), filters], spans, outputs)


def depthwise(x: Tensor, filters: Tensor, spans: Sequence[Span]) -> Tensor:
    """`filters` is [taps..., channels, outputs for each]."""
    *taps, channels, multiplier = filters.shape
    require(channels == x.shape[-1], "the filters do not fit the channels")
    x, spans = _absorb_padding(x, spans, 0)
    if not same(multiplier, 1):
        repeated = broadcast_to(expand_dims(x, -1), (*x.shape, multiplier))
        x = reshape(repeated, (*x.shape[:-1], channels * multiplier))
    weights = contiguous(reshape(filters, (*taps, x.shape[-1])))
    return _window("depthwise", [contiguous(x), weights], spans, x.shape[-1])


def pool(combiner: str, x: Tensor, spans: Sequence[Span]) -> Tensor:
    """The sum or the maximum of what lies inside each window."""
    blank = 0.0 if combiner == "sum" else _LOWEST
    if x.op == "pad" and x.inputs[1].scalar is not None and not overhangs(spans):
        blank = x.inputs[1].scalar
    x, spans = _absorb_padding(x, spans, blank)
    return _window("pool", [contiguous(x)], spans, x.shape[-1], combiner=combiner, blank=blank)


def max_pool_gradient(x: Tensor, gradient: Tensor, spans: Sequence[Span]) -> Tensor:
    _check_spans(spans)
    return make("max_pool_gradient", [contiguous(x), contiguous(gradient)], FLOAT32, x.shape, spans=spans)


def overhangs(spans: Sequence[Span]) -> bool:
    """Whether a window may reach outside the input."""
    return is_padded([(span.before, span.after) for span in spans])


def _window(
    op: str, inputs: Sequence[Tensor], spans: Sequence[Span], channels: int, **attrs: object
) -> Tensor:
    _check_spans(spans)
    shape = (inputs[0].shape[0], *(span.positions for span in spans), channels)
    return make(op, inputs, FLOAT32, shape, spans=list(spans), **attrs)


def _check_spans(spans: Sequence[Span]) -> None:
    require(math.prod(span.size for span in spans) <= _MOST_TAPS, "the window is too large")
    for span in spans:
        steps = span.stride, span.dilation, span.before
        require(all(step <= _LONGEST_STEP for step in steps), "the window is too large")


def _reads_each_input_once(span: Span) -> bool:
    is_plain = same(span.size, 1) and span.stride == 1 and same(span.before, 0)
    return is_plain and same(span.positions, span.length)


def _absorb_padding(x: Tensor, spans: Sequence[Span], blank: float) -> tuple[Tensor, Sequence[Span]]:
    """Padding with what the window reads outside its input need not be written out."""
    if x.op != "pad" or "margins" not in x.attrs or x.inputs[1].scalar != blank:
        return x, spans
    batch, *margins, channels = x.attrs["margins"]
    if is_padded([batch, channels]):
        return x, spans
    inner = x.inputs[0]
    widened = [
        span._replace(length=length, before=span.before + before, after=span.after + after)
        for span, length, (before, after) in zip(spans, inner.shape[1:], margins)
    ]
    return inner, widened
