"""Batch normalisation and local response normalisation."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import FLOAT32, Array
from tfless.kernels.math.precision import widened
from tfless.kernels.math.sums import add_up
from tfless.kernels.nn.precision import narrow
from tfless.kernels.nn.windows import is_channels_first, span
from tfless.kernels.registry import kernel


def _channels_last(x: Array, data_format: str) -> Array:
    if x.ndim not in (4, 5):
        raise InvalidArgumentError("the input must have rank 4 or 5")
    return widened(np.moveaxis(x, 1, -1) if is_channels_first(data_format) else x)


def _like(result: Array, x: Array, data_format: str) -> Array:
    return narrow(np.moveaxis(result, -1, 1) if is_channels_first(data_format) else result, x.dtype)


def _check_per_channel(x: Array, *vectors: Array) -> None:
    for vector in vectors:
        if vector.shape != x.shape[-1:]:
            raise InvalidArgumentError(f"expected a vector with an entry for each of {x.shape[-1]} channels")


def _channel_sums(x: Array) -> Array:
    return add_up(x, tuple(range(x.ndim - 1)))


def _batch_norm(reserved: tuple[Array, ...]) -> Callable[..., tuple[Array, ...]]:
    def fused_batch_norm(
        x: Array,
        scale: Array,
        offset: Array,
        mean: Array,
        variance: Array,
        *,
        epsilon: float,
        exponential_avg_factor: float,
        data_format: str,
        is_training: bool,
    ) -> tuple[Array, ...]:
        values = _channels_last(x, data_format)
        _check_per_channel(values, scale, offset)
        if not is_training or exponential_avg_factor != 1:
            _check_per_channel(values, mean, variance)
        elif mean.ndim != 1 or variance.ndim != 1:
            raise InvalidArgumentError("the mean and variance must be vectors")
        used_mean, used_variance = mean, variance
        if is_training:
            count = math.prod(values.shape[:-1])
            used_mean = _channel_sums(values) / count
            y = values - used_mean
            used_variance = _channel_sums(np.square(y)) / count
            unbiased = used_variance * (count / max(count - 1, 1))
            if exponential_avg_factor == 1:
                mean, variance = used_mean, unbiased
            else:
                mean = (1 - exponential_avg_factor) * mean + exponential_avg_factor * used_mean
                variance = (1 - exponential_avg_factor) * variance + exponential_avg_factor * unbiased
        else:
            y = values - mean
            if values.size == 0:
                mean = variance = np.full_like(mean, np.nan)
        y *= scale / np.sqrt(used_variance + epsilon)
        y += offset
        return _like(y, x, data_format), mean, variance, used_mean, used_variance, *reserved

    return fused_batch_norm


_NO_WORKSPACE = np.zeros((), FLOAT32)
_NO_WORKSPACE.flags.writeable = False
kernel("FusedBatchNorm", "FusedBatchNormV2")(_batch_norm(()))
kernel("FusedBatchNormV3")(_batch_norm((_NO_WORKSPACE,)))


@kernel("FusedBatchNormGrad", "FusedBatchNormGradV2", "FusedBatchNormGradV3")
def fused_batch_norm_grad(
    y_backprop: Array,
    x: Array,
    scale: Array,
    mean: Array,
    variance: Array,
    workspace: Array | None = None,
    *,
    epsilon: float,
    data_format: str,
    is_training: bool,
) -> tuple[Array, ...]:
    if y_backprop.shape != x.shape:
        raise InvalidArgumentError("y_backprop must have the shape of x")
    grad, values = _channels_last(y_backprop, data_format), _channels_last(x, data_format)
    _check_per_channel(values, scale, mean, variance)
    inverse_deviation = 1 / np.sqrt(variance + epsilon)
    normalised = (values - mean) * inverse_deviation
    offset_grad, scale_grad = _channel_sums(grad), _channel_sums(grad * normalised)
    if is_training:
        grad = grad - (offset_grad + normalised * scale_grad) / math.prod(values.shape[:-1])
    unused = np.zeros(0, scale.dtype)
    return _like(grad * (scale * inverse_deviation), x, data_format), scale_grad, offset_grad, unused, unused


def _check_images(*tensors: Array) -> None:
    if any(tensor.ndim != 4 or tensor.shape != tensors[0].shape for tensor in tensors):
        raise InvalidArgumentError("expected images of rank 4 and of one shape")


@kernel("BatchNormWithGlobalNormalization")
def global_batch_norm(
    t: Array,
    mean: Array,
    variance: Array,
    beta: Array,
    gamma: Array,
    *,
    variance_epsilon: float,
    scale_after_normalization: bool,
) -> Array:
    _check_images(t)
    _check_per_channel(t, mean, variance, beta, gamma)
    factor = (widened(gamma) if scale_after_normalization else 1) / np.sqrt(
        widened(variance) + variance_epsilon
    )
    return narrow((widened(t) - widened(mean)) * factor + widened(beta), t.dtype)


@kernel("BatchNormWithGlobalNormalizationGrad")
def global_batch_norm_grad(
    t: Array,
    mean: Array,
    variance: Array,
    gamma: Array,
    backprop: Array,
    *,
    variance_epsilon: float,
    scale_after_normalization: bool,
) -> tuple[Array, ...]:
    _check_images(t, backprop)
    _check_per_channel(t, mean, variance, gamma)
    grad, spread = widened(backprop), widened(variance) + variance_epsilon
    factor = (widened(gamma) if scale_after_normalization else 1) / np.sqrt(spread)
    beta_grad, moment = _channel_sums(grad), _channel_sums(grad * (widened(t) - widened(mean)))
    gamma_grad = moment / np.sqrt(spread) if scale_after_normalization else np.zeros_like(moment)
    results = grad * factor, -beta_grad * factor, -0.5 * moment * factor / spread, beta_grad, gamma_grad
    return tuple(narrow(result, t.dtype) for result in results)


def _neighbourhood_sums(x: Array, radius: int) -> Array:
    if not 0 <= radius < 2**31:
        raise InvalidArgumentError(f"depth_radius {radius} is out of range")
    totals = np.zeros_like(x)
    for _, positions, inputs in span(x.shape[-1], 2 * radius + 1, 1, 1, "SAME", ()).taps():
        totals[..., positions] += x[..., inputs]
    return totals


@kernel("LRN")
def lrn(images: Array, *, depth_radius: int, bias: float, alpha: float, beta: float) -> Array:
    _check_images(images)
    x = widened(images)
    return narrow(x * (bias + alpha * _neighbourhood_sums(x * x, depth_radius)) ** -beta, images.dtype)


@kernel("LRNGrad")
def lrn_grad(
    grads: Array, images: Array, outputs: Array, *, depth_radius: int, bias: float, alpha: float, beta: float
) -> Array:
    _check_images(grads, images, outputs)
    grad, x = widened(grads), widened(images)
    norm = bias + alpha * _neighbourhood_sums(x * x, depth_radius)
    through_norm = _neighbourhood_sums(grad * widened(outputs) / norm, depth_radius)
    return narrow(grad * norm**-beta - 2 * alpha * beta * x * through_norm, images.dtype)
