"""The gradients of Dilation2D. All of an output's gradient goes to the first tap that gave its maximum."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from tfless.errors import UnimplementedError
from tfless.ir.dtypes import Array
from tfless.kernels.checks import require
from tfless.kernels.math.precision import widened
from tfless.kernels.nn.precision import lowest, narrow
from tfless.kernels.nn.windows import Sliding, Span, taps
from tfless.kernels.registry import kernel


def _winners(
    x: Array, weights: Array, grad: Array, strides: Sequence[int], rates: Sequence[int], padding: str
) -> tuple[list[Span], Array]:
    """For each output, the number of its tap in the order of `taps`; -1 if none beats the least value."""
    sliding = Sliding.of(4, strides, padding, dilations=rates, refusal=UnimplementedError)
    batch, lengths, channels = sliding.split(x.shape)
    require(
        weights.ndim == 3 and weights.shape[2] == channels, "the filter must be [height, width, channels]"
    )
    spans = sliding.spans(lengths, weights.shape)
    shape = (batch, *(span.positions for span in spans), channels)
    require(grad.shape == shape, f"out_backprop must have the shape {list(shape)}")
    best, winners = np.full(shape, lowest(x.dtype), x.dtype), np.full(shape, -1)
    for number, (tap, outputs, inputs) in enumerate(taps(spans)):
        sums = x[inputs] + weights[tap]
        wins = sums > best[outputs]
        np.copyto(best[outputs], sums, where=wins)
        np.copyto(winners[outputs], number, where=wins)
    return spans, winners


@kernel("Dilation2DBackpropInput")
def input_gradient(
    x: Array, weights: Array, grad: Array, *, strides: Sequence[int], rates: Sequence[int], padding: str
) -> Array:
    spans, winners = _winners(x, weights, grad, strides, rates, padding)
    terms = widened(grad)
    result = np.zeros(x.shape, terms.dtype)
    for number, (_, outputs, inputs) in enumerate(taps(spans)):
        result[inputs] += np.where(winners[outputs] == number, terms[outputs], 0)
    # Without a winner, the gradient goes to the corner of the window.
    image, *places, channel = unclaimed = np.nonzero(winners < 0)
    corners = [np.maximum(place * span.stride - span.before, 0) for place, span in zip(places, spans)]
    np.add.at(result, (image, *corners, channel), terms[unclaimed])
    return narrow(result, x.dtype)


@kernel("Dilation2DBackpropFilter")
def filter_gradient(
    x: Array, weights: Array, grad: Array, *, strides: Sequence[int], rates: Sequence[int], padding: str
) -> Array:
    spans, winners = _winners(x, weights, grad, strides, rates, padding)
    terms = widened(grad)
    result = np.zeros(weights.shape, terms.dtype)
    for number, (tap, outputs, _) in enumerate(taps(spans)):
        result[tap] = terms[outputs].sum((0, 1, 2), terms.dtype, where=winners[outputs] == number)
    result[:1, :1] += terms.sum((0, 1, 2), terms.dtype, where=winners < 0)
    return narrow(result, x.dtype)
