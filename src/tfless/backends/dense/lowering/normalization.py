"""Lowerings of softmax, the losses built on it, and normalisations."""

from __future__ import annotations

import math

from tfless.backends.dense.ir.arithmetic import (
    add,
    apply,
    cast,
    count_up,
    divide,
    equal,
    mean,
    multiply,
    reduce_axes,
    subtract,
)
from tfless.backends.dense.ir.making import constant
from tfless.backends.dense.ir.moves import (
    broadcast_to,
    expand_dims,
    gather,
    require,
    require_shape,
    reshape,
    transpose,
)
from tfless.backends.dense.ir.tensors import Tensor
from tfless.backends.dense.ir.windows import pool
from tfless.backends.dense.lowering.table import COSTLY, HEAVY, lowering
from tfless.ir.dtypes import FLOAT32, INT64
from tfless.kernels.nn.windows import Span, is_channels_first


def _shifted(logits: Tensor) -> Tensor:
    """Each row's maximum is zero."""
    return subtract(logits, reduce_axes("maximum", logits, [logits.rank - 1]))


def _row_sums(x: Tensor) -> Tensor:
    return reduce_axes("sum", x, [x.rank - 1])


def _shares(powers: Tensor, totals: Tensor) -> Tensor:
    """A total is at least 1 and at most the length of a row, so its inverse loses no range."""
    return multiply(powers, divide(1, totals))


@lowering("Softmax", gain=HEAVY)
def softmax(logits: Tensor) -> Tensor:
    powers = apply("exp", _shifted(logits))
    return _shares(powers, _row_sums(powers))


@lowering("LogSoftmax", gain=HEAVY)
def log_softmax(logits: Tensor) -> Tensor:
    x = _shifted(logits)
    return subtract(x, apply("log", _row_sums(apply("exp", x))))


@lowering("SoftmaxCrossEntropyWithLogits", gain=HEAVY)
def softmax_cross_entropy(logits: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
    x = _shifted(broadcast_to(logits, add(logits, labels).shape))
    powers = apply("exp", x)
    totals = _row_sums(powers)
    losses = _row_sums(multiply(labels, subtract(apply("log", totals), x)))
    return reshape(losses, x.shape[:1]), subtract(divide(powers, totals), labels)


@lowering("SparseSoftmaxCrossEntropyWithLogits", gain=HEAVY, may_decline=True)
def sparse_softmax_cross_entropy(logits: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
    x = _shifted(logits)
    powers = apply("exp", x)
    totals = _row_sums(powers)
    losses = subtract(reshape(apply("log", totals), labels.shape), gather(x, labels, 1, 1))
    is_label = equal(expand_dims(cast(labels, INT64), 1), count_up(x.shape[1]))
    return losses, subtract(divide(powers, totals), cast(is_label, FLOAT32))


@lowering("L2Loss", gain=COSTLY)
def l2_loss(x: Tensor) -> Tensor:
    return reshape(multiply(reduce_axes("sum", multiply(x, x), range(x.rank)), 0.5), ())


class _Channels:
    """Goes between vectors with an entry for each channel, and tensors that broadcast against x."""

    def __init__(self, x: Tensor, data_format: str) -> None:
        axis = 1 if is_channels_first(data_format) else x.rank - 1
        self.others = [other for other in range(x.rank) if other != axis]
        self.count = math.prod(x.shape[other] for other in self.others)
        self._shape = (x.shape[axis],) + (1,) * (x.rank - axis - 1)

    def spread(self, vector: Tensor) -> Tensor:
        require_shape(vector, self._shape[:1])
        return reshape(vector, self._shape)

    def vector(self, x: Tensor) -> Tensor:
        return reshape(x, self._shape[:1])


@lowering("FusedBatchNorm", "FusedBatchNormV2", "FusedBatchNormV3", gain=HEAVY)
def batch_norm(
    x: Tensor,
    scale: Tensor,
    offset: Tensor,
    moving_mean: Tensor,
    moving_variance: Tensor,
    *,
    epsilon: float,
    exponential_avg_factor: float,
    data_format: str,
    is_training: bool,
) -> tuple[Tensor, ...]:
    channels = _Channels(x, data_format)
    centre = mean(x, channels.others) if is_training else channels.spread(moving_mean)
    centred = subtract(x, centre)
    variance = (
        mean(multiply(centred, centred), channels.others) if is_training else channels.spread(moving_variance)
    )
    gain = divide(channels.spread(scale), apply("sqrt", add(variance, epsilon)))
    y = add(multiply(centred, gain), channels.spread(offset))
    centre, variance = channels.vector(centre), channels.vector(variance)
    if is_training:
        unbiased = divide(multiply(variance, channels.count), max(channels.count - 1, 1))
        moving_mean = _moved(moving_mean, centre, exponential_avg_factor)
        moving_variance = _moved(moving_variance, unbiased, exponential_avg_factor)
    return y, moving_mean, moving_variance, centre, variance, constant(0, FLOAT32)


def _moved(average: Tensor, latest: Tensor, factor: float) -> Tensor:
    if factor == 1:
        return latest
    require_shape(average, latest.shape)
    return add(multiply(average, 1 - factor), multiply(latest, factor))


@lowering("FusedBatchNormGrad", "FusedBatchNormGradV2", "FusedBatchNormGradV3", gain=HEAVY)
def batch_norm_grad(
    gradient: Tensor,
    x: Tensor,
    scale: Tensor,
    centre: Tensor,
    variance: Tensor,
    *workspace: Tensor,
    epsilon: float,
    data_format: str,
    is_training: bool,
) -> tuple[Tensor, ...]:
    require_shape(gradient, x.shape)
    channels = _Channels(x, data_format)
    inverse_deviation = divide(1, apply("sqrt", add(channels.spread(variance), epsilon)))
    normalised = multiply(subtract(x, channels.spread(centre)), inverse_deviation)
    offset_gradient = reduce_axes("sum", gradient, channels.others)
    scale_gradient = reduce_axes("sum", multiply(gradient, normalised), channels.others)
    if is_training:
        through_moments = add(offset_gradient, multiply(normalised, scale_gradient))
        gradient = subtract(gradient, divide(through_moments, channels.count))
    x_gradient = multiply(gradient, multiply(channels.spread(scale), inverse_deviation))
    unused = constant([], FLOAT32)
    return x_gradient, channels.vector(scale_gradient), channels.vector(offset_gradient), unused, unused


@lowering("LRN", gain=HEAVY)
def local_response_norm(x: Tensor, *, depth_radius: int, bias: float, alpha: float, beta: float) -> Tensor:
    depth = x.shape[-1]
    require(depth_radius < 1 << 10, "the window is too large")
    window = Span(depth, 2 * depth_radius + 1, 1, 1, depth_radius, depth_radius, depth)
    # The pixels take the place of a pool's channels, so that its vectors are full.
    squares = transpose(reshape(multiply(x, x), (1, x.count // depth, depth)), (0, 2, 1))
    sums = reshape(transpose(pool("sum", squares, [window]), (0, 2, 1)), x.shape)
    return multiply(x, apply("power", add(multiply(sums, alpha), bias), -beta))
