"""Pools of one to three axes, for the pooling layers and for `keras.ops`."""

from __future__ import annotations

import math

import numpy as np

from tfless import limits
from tfless.builder.arguments import build
from tfless.builder.operands import Operand
from tfless.builder.scope import Scope
from tfless.errors import InvalidArgumentError
from tfless.keras.tensors import rank_of, shape_of, size_of
from tfless.keras.windows import Window


def pool(scope: Scope, op: str, x: Operand, window: Window) -> Operand:
    if len(window.size) == 1:
        y = pool(scope, op, build(scope, "ExpandDims", x, 1), window.with_unit_axis())
        return build(scope, "Squeeze", y, squeeze_dims=[1])
    if window.padding == "half":
        return _pool_as_theano(scope, op, x, window)
    attrs = {"ksize": [1, *window.size, 1], "strides": [1, *window.strides, 1]}
    return build(
        scope, op + "3D" if len(window.size) == 3 else op, x, padding=window.padding.upper(), **attrs
    )


def _pool_as_theano(scope: Scope, op: str, x: Operand, window: Window) -> Operand:
    """Keras's "same" on Theano pads both ends by more than TensorFlow does, and then cuts off the end."""
    amounts = [size - 2 if size > 2 and size % 2 else size - 1 for size in window.size]
    paddings = [(0, 0), *((amount, amount) for amount in amounts), (0, 0)]

    def padded_pool(tensor: Operand, filler: float) -> Operand:
        return pool(
            scope, op, build(scope, "PadV2", tensor, paddings, filler), window._replace(padding="valid")
        )

    y = (
        padded_pool(x, -math.inf)
        if op == "MaxPool"
        else padded_pool(x, 0) / padded_pool(build(scope, "OnesLike", x), 0)
    )
    ends = [-(-size_of(scope, x, axis) // stride) for axis, stride in enumerate(window.strides, 1)]
    return y[(slice(None), *map(slice, ends))]


def pool_axis(scope: Scope, x: Operand, axis: int, count: int, is_max: bool) -> Operand:
    """Pool `count` windows that cover the axis. A short window repeats its last position, with no weight."""
    if (size := shape_of(x)[axis]) is None:
        raise InvalidArgumentError("the size of its input is unknown")
    limits.check(8 * (size + 2 * count), limits.MAX_DECLARED_TENSOR_BYTES, "bytes of positions")
    numbers = np.arange(count)[:, None]
    starts, ends = numbers * size // count, -(-(numbers + 1) * size // count)
    positions = starts + np.arange((ends - starts).max())
    windows = build(scope, "GatherV2", x, np.minimum(positions, ends - 1), axis)
    if is_max:
        return build(scope, "Max", windows, axis + 1)
    shares = (positions < ends) / (ends - starts)
    shares = shares.reshape(shares.shape + (1,) * (rank_of(x) - axis - 1))
    return build(scope, "Sum", windows * shares.astype(x.dtype), axis + 1)
