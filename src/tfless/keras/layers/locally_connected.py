"""Keras 2's convolutions with a kernel of their own at each position, in its three layouts of weights."""

from __future__ import annotations

import math
from functools import reduce

import numpy as np

from tfless import limits
from tfless.builder.arguments import build
from tfless.builder.operands import Operand
from tfless.builder.scope import Scope
from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import Array
from tfless.keras.activations import activate
from tfless.keras.config import Config
from tfless.keras.layers.reshaping import reshape_rows
from tfless.keras.table import layer
from tfless.keras.tensors import shape_of, to_channels_first
from tfless.keras.weights import Weights
from tfless.keras.windows import Window


@layer(
    "LocallyConnected1D",
    "LocallyConnected2D",
    keys="filters kernel_size strides padding data_format activation use_bias implementation",
)
def locally_connected(scope: Scope, config: Config, weights: Weights, x: Operand) -> Operand:
    sizes = [size for size in shape_of(x)[1:] if size is not None]
    if len(sizes) < len(shape_of(x)) - 1:
        raise InvalidArgumentError("the size of its input is unknown")
    channels = sizes.pop(0 if config.is_channels_first else -1)
    window, filters = Window.of(config), config["filters"]
    limits.check(math.prod(sizes) ** 2, limits.MAX_DECLARED_TENSOR_BYTES, "pairs of positions")
    by_axis = [_links(*along, window.padding) for along in zip(sizes, window.size, window.strides)]
    output_sizes = [len(links) for links in by_axis]
    links = reduce(np.kron, by_axis)
    rows = reshape_rows(scope, x, [-1])
    shape = [filters, *output_sizes] if config.is_channels_first else [*output_sizes, filters]
    if config.get("implementation", 1) == 1:
        kernel = weights.take("kernel", (len(links), math.prod(window.size) * channels, filters))
        positions = np.nonzero(_repeated(config, links, 1, channels))[1].reshape(len(links), -1)
        patches = build(scope, "GatherV2", rows, positions, 1)
        y: Operand = build(scope, "Einsum", [patches, kernel], equation="bpi,pio->bpo")
        if config.is_channels_first:
            y = to_channels_first(scope, y)
    else:
        limits.check(links.size * filters * channels, limits.MAX_DECLARED_TENSOR_BYTES, "pairs of values")
        matrix = _whole_matrix(scope, config, weights, _repeated(config, links, filters, channels).T)
        y = build(scope, "MatMul", rows, matrix)
    y = reshape_rows(scope, y, shape)
    if config.get("use_bias", True):
        y = y + build(scope, "Reshape", weights.take("bias", (*output_sizes, filters)), shape)
    return activate(scope, config, y, weights=weights)


def _links(size: int, window: int, stride: int, padding: str) -> Array:
    """Along one axis, whether each output position reads each input position."""
    if padding == "valid":
        starts = np.arange(0, size - window + 1, stride)
    else:
        starts = np.arange(0, size, stride) - window // 2
    offsets = np.arange(size) - starts[:, None]
    return (offsets >= 0) & (offsets < window)


def _repeated(config: Config, links: Array, filters: int, channels: int) -> Array:
    """Links between positions, as links between the values of flattened rows."""
    every = np.ones((filters, channels), bool)
    return np.kron(every, links) if config.is_channels_first else np.kron(links, every)


def _whole_matrix(scope: Scope, config: Config, weights: Weights, links: Array) -> Operand:
    """Implementation 2 stores a weight for each pair of values, and 3 only for those that are linked."""
    if config["implementation"] == 2:
        kernel = weights.take("kernel")
        return build(scope, "Reshape", kernel, links.shape) * links.astype(kernel.dtype)
    pairs = np.argwhere(links.T)[:, ::-1]
    return build(scope, "ScatterNd", pairs, weights.take("kernel", (len(pairs),)), links.shape)
