"""Lowerings of resizing. Coordinates decide which pixels are read, so they round as TensorFlow's do."""

from __future__ import annotations

import numpy as np

from tfless.backends.dense.ir.arithmetic import (
    add,
    apply,
    cast,
    count_up,
    divide,
    minimum,
    multiply,
    number,
    subtract,
)
from tfless.backends.dense.ir.making import make
from tfless.backends.dense.ir.moves import contiguous, gather, reshape
from tfless.backends.dense.ir.tensors import Tensor
from tfless.backends.dense.lowering.table import HEAVY, MOVABLE, lowering, move
from tfless.ir.dtypes import FLOAT32, INT64


def _scaled_positions(length: int, outputs: int, align_corners: bool, half_pixel_centers: bool) -> Tensor:
    ends = 1 if align_corners and outputs > 1 and length > 1 else 0
    scale = divide(number(length - ends, FLOAT32), number(outputs - ends, FLOAT32))
    steps = count_up(outputs, FLOAT32)
    return multiply(add(steps, 0.5) if half_pixel_centers else steps, scale)


@move("ResizeNearestNeighbor", static="size", gain=HEAVY)
def resize_nearest(x: Tensor, size: list[int], *, align_corners: bool, half_pixel_centers: bool) -> Tensor:
    for axis in (2, 1):
        positions = _scaled_positions(x.shape[axis], size[axis - 1], align_corners, half_pixel_centers)
        nearest = apply("floor", positions)
        if align_corners:
            rounds_up = apply("less_equal", 0.5, subtract(positions, nearest))
            nearest = add(nearest, cast(rounds_up, FLOAT32))
        x = gather(x, minimum(cast(nearest, INT64), x.shape[axis] - 1), axis)
    return x


@lowering("ResizeBilinear", dtypes=MOVABLE - {"bool"}, static="size", gain=HEAVY)
def resize_bilinear(x: Tensor, size: list[int], *, align_corners: bool, half_pixel_centers: bool) -> Tensor:
    positions = [
        _scaled_positions(length, outputs, align_corners, half_pixel_centers)
        for length, outputs in zip(x.shape[1:3], size)
    ]
    if half_pixel_centers:
        positions = [subtract(along_axis, 0.5) for along_axis in positions]
    # Bytes are widened as they are read, and only in the rows that are needed.
    if x.base.is_map("cast") and x.base.inputs[0].dtype == np.uint8 and x.layout.is_all_of(x.base.count):
        x = reshape(x.base.inputs[0], x.shape)
    pictures = contiguous(x if x.dtype == np.uint8 else cast(x, FLOAT32))
    return make("interpolate", [pictures, *positions], FLOAT32, (x.shape[0], *size, x.shape[3]))
