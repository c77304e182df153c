"""Activations, their gradients, and biases."""

from __future__ import annotations

from functools import cache

import numpy as np

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import FLOAT32, Array, DType
from tfless.kernels.math.precision import widened
from tfless.kernels.math.sums import add_up
from tfless.kernels.nn.precision import narrow
from tfless.kernels.registry import kernel
from tfless.native.numeric.small_arrays import add

_CLIP_PAYS_FROM = 8192
"""NumPy's clip is slower to start than its maximum, but several times faster against a scalar."""
SELU_SCALE = 1.0507009873554805
SELU_SCALED_ALPHA = 1.7580993408473768


def _clip_from_zero(x: Array, top: float) -> Array:
    number = x.dtype.type
    clipped = narrow(x.clip(number(0), number(top)), x.dtype)
    # NumPy's clip lets -0.0 through, and adding zero makes it 0.0.
    clipped += number(0)
    return clipped


@cache
def _zero(dtype: DType) -> Array:
    """An array, since a ufunc takes longer to convert a scalar than to work on a small tensor."""
    return np.zeros((), dtype)


@kernel("Relu")
def relu(features: Array) -> Array:
    if features.size > _CLIP_PAYS_FROM and features.dtype == FLOAT32:
        return _clip_from_zero(features, np.inf)
    return np.maximum(features, _zero(features.dtype))


@kernel("Relu6")
def relu6(features: Array) -> Array:
    return _clip_from_zero(features, 6)


@kernel("LeakyRelu")
def leaky_relu(features: Array, *, alpha: float) -> Array:
    scaled = features * features.dtype.type(alpha)
    return np.maximum(features, scaled) if 0 < alpha <= 1 else np.where(features > 0, features, scaled)


@kernel("Elu")
def elu(features: Array) -> Array:
    x = widened(features)
    return narrow(np.maximum(x, 0) + np.expm1(np.minimum(x, 0)), features.dtype)


@kernel("Selu")
def selu(features: Array) -> Array:
    x = widened(features)
    result = SELU_SCALE * np.maximum(x, 0) + SELU_SCALED_ALPHA * np.expm1(np.minimum(x, 0))
    return narrow(result, features.dtype)


@kernel("Softplus")
def softplus(features: Array) -> Array:
    x = widened(features)
    return narrow(np.maximum(x, 0) + np.log1p(np.exp(-np.abs(x))), features.dtype)


@kernel("Softsign")
def softsign(features: Array) -> Array:
    x = widened(features)
    return narrow(x / (np.abs(x) + 1), features.dtype)


def _widen_alike(gradients: Array, values: Array) -> tuple[Array, Array]:
    if gradients.shape != values.shape:
        raise InvalidArgumentError("the gradients must have the shape of the activations")
    return widened(gradients), widened(values)


@kernel("ReluGrad")
def relu_grad(gradients: Array, features: Array) -> Array:
    g, x = _widen_alike(gradients, features)
    return narrow(g * (x > 0), gradients.dtype)


@kernel("Relu6Grad")
def relu6_grad(gradients: Array, features: Array) -> Array:
    g, x = _widen_alike(gradients, features)
    return narrow(g * ((x > 0) & (x < 6)), gradients.dtype)


@kernel("LeakyReluGrad")
def leaky_relu_grad(gradients: Array, features: Array, *, alpha: float) -> Array:
    g, x = _widen_alike(gradients, features)
    return narrow(np.where(x > 0, g, g * alpha), gradients.dtype)


@kernel("EluGrad")
def elu_grad(gradients: Array, outputs: Array) -> Array:
    g, y = _widen_alike(gradients, outputs)
    return narrow(np.where(y < 0, g * (y + 1), g), gradients.dtype)


@kernel("SeluGrad")
def selu_grad(gradients: Array, outputs: Array) -> Array:
    g, y = _widen_alike(gradients, outputs)
    return narrow(np.where(y >= 0, g * SELU_SCALE, g * (y + SELU_SCALED_ALPHA)), gradients.dtype)


@kernel("SoftplusGrad")
def softplus_grad(gradients: Array, features: Array) -> Array:
    g, x = _widen_alike(gradients, features)
    return narrow(g / (np.exp(-x) + 1), gradients.dtype)


@kernel("SoftsignGrad")
def softsign_grad(gradients: Array, features: Array) -> Array:
    g, x = _widen_alike(gradients, features)
    return narrow(g / np.square(np.abs(x) + 1), gradients.dtype)


@kernel("BiasAdd", "BiasAddV1")
def bias_add(value: Array, bias: Array, *, data_format: str = "NHWC") -> Array:
    channels_last = data_format == "NHWC"
    if value.ndim < 2 or bias.shape != (value.shape[-1 if channels_last else 1],):
        raise InvalidArgumentError("the value needs rank 2 or more, and one bias for each channel")
    return add(value, bias if channels_last else bias.reshape(bias.shape + (1,) * (value.ndim - 2)))


@kernel("BiasAddGrad")
def bias_add_grad(out_backprop: Array, *, data_format: str) -> Array:
    rank = out_backprop.ndim
    if rank < 2:
        raise InvalidArgumentError("the gradient needs rank 2 or more")
    axes = tuple(range(rank - 1)) if data_format == "NHWC" else (0, *range(2, rank))
    return narrow(add_up(widened(out_backprop), axes), out_backprop.dtype)
