"""Convolutions: plain, transposed, depthwise and separable."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfless.builder.operands import Operand
from tfless.builder.scope import Scope
from tfless.ir.dtypes import Array
from tfless.keras.activations import activate
from tfless.keras.config import Config
from tfless.keras.layers.core import add_bias
from tfless.keras.table import layer
from tfless.keras.tensors import cast, shape_of, sizes_of
from tfless.keras.weights import Weights
from tfless.keras.windows import Window, convolve, convolve_transposed, in_channels_last

_KEYS = "filters kernel_size strides padding data_format dilation_rate groups activation use_bias"


@layer("Conv1D", "Conv2D", "Conv3D", keys=f"{_KEYS} lora_rank lora_alpha")
def convolution(scope: Scope, config: Config, weights: Weights, x: Operand) -> Operand:
    window = Window.of(config)

    def work(x: Operand) -> Operand:
        channels = shape_of(x)[-1]
        group_channels = channels and channels // config.get("groups", 1)
        kernel = take_kernel(config, weights, "kernel", (*window.size, group_channels, config["filters"]))
        return add_bias(scope, config, weights, convolve(scope, cast(scope, x, kernel.dtype), kernel, window))

    return activate(scope, config, in_channels_last(scope, config, x, work), weights=weights)


@layer("DepthwiseConv1D", "DepthwiseConv2D", keys=f"{_KEYS} depth_multiplier")
def depthwise_convolution(scope: Scope, config: Config, weights: Weights, x: Operand) -> Operand:
    name = "kernel" if config.is_keras3 else "depthwise_kernel"

    def work(x: Operand) -> Operand:
        return add_bias(scope, config, weights, _depthwise(scope, config, weights, x, name))

    return activate(scope, config, in_channels_last(scope, config, x, work), weights=weights)


@layer("SeparableConv1D", "SeparableConv2D", keys=f"{_KEYS} depth_multiplier")
def separable_convolution(scope: Scope, config: Config, weights: Weights, x: Operand) -> Operand:
    ones = [1] * len(Window.of(config).size)

    def work(x: Operand) -> Operand:
        y = _depthwise(scope, config, weights, x, "depthwise_kernel")
        kernel = take_kernel(config, weights, "pointwise_kernel", (*ones, shape_of(y)[-1], config["filters"]))
        return add_bias(scope, config, weights, convolve(scope, y, kernel, Window(ones, ones, ones, "valid")))

    return activate(scope, config, in_channels_last(scope, config, x, work), weights=weights)


def _depthwise(scope: Scope, config: Config, weights: Weights, x: Operand, name: str) -> Operand:
    window = Window.of(config)
    shape = (*window.size, shape_of(x)[-1], config.get("depth_multiplier", 1))
    kernel = take_kernel(config, weights, name, shape)
    return convolve(scope, cast(scope, x, kernel.dtype), kernel, window, depthwise=True)


@layer("Conv1DTranspose", "Conv2DTranspose", "Conv3DTranspose", keys=f"{_KEYS} output_padding output_shape")
def transposed_convolution(scope: Scope, config: Config, weights: Weights, x: Operand) -> Operand:
    window = Window.of(config)

    def work(x: Operand) -> Operand:
        kernel = take_kernel(config, weights, "kernel", (*window.size, config["filters"], shape_of(x)[-1]))
        sizes = _transposed_sizes(scope, config, window, x)
        y = convolve_transposed(scope, cast(scope, x, kernel.dtype), kernel, window, sizes)
        return add_bias(scope, config, weights, y)

    return activate(scope, config, in_channels_last(scope, config, x, work), weights=weights)


def _transposed_sizes(scope: Scope, config: Config, window: Window, x: Operand) -> list[Any]:
    if shape := config.get("output_shape"):
        return list(shape[-2:] if config.is_channels_first else shape[-3:-1])
    return window.transposed_sizes(sizes_of(scope, x)[1:-1], config.get("output_padding"))


def take_kernel(config: Config, weights: Weights, name: str, shape: tuple[int | None, ...]) -> Operand:
    """The next weight, converted if Keras 1 or Theano stored it."""
    if name not in weights.variables and weights.unread:
        kernel = weights.unread[0].value
        if config.version < (2, 0):
            kernel = _from_keras1(config, kernel, shape)
        if config.origin.backend == "theano":
            kernel = np.flip(kernel, tuple(range(kernel.ndim - 2)))
        weights.put_next([np.ascontiguousarray(kernel)], replacing=1)
    return weights.take(name, shape)


def _from_keras1(config: Config, kernel: Array, shape: tuple[int | None, ...]) -> Array:
    """Keras 1 put the filters first, for Theano's order of axes and in its early Convolution1D."""
    is_1d = len(shape) == 3
    is_early_1d = is_1d and (kernel.shape[:2] != (shape[0], 1) or kernel.shape[3] != shape[2])
    if is_early_1d or config.is_channels_first:
        kernel = kernel.transpose(*range(2, kernel.ndim), 1, 0)
    if config.class_name == "Conv2DTranspose":
        return kernel.swapaxes(-1, -2)
    return kernel[:, 0] if is_1d else kernel
