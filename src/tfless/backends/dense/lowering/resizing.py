"""Lowerings of resizing. Coordinates decide which pixels are read, so they round as TensorFlow's do."""

from __future__ import annotations

from tfless.backends.dense.ir.arithmetic import (
    add,
    apply,
    cast,
    count_up,
    divide,
    maximum,
    minimum,
    multiply,
    number,
    subtract,
)
from tfless.backends.dense.ir.moves import gather, reshape
from tfless.backends.dense.ir.tensors import Tensor
from tfless.backends.dense.lowering.table import HEAVY, MOVABLE, lowering, move
from tfless.ir.dtypes import FLOAT32, INT64


def _scaled_positions(length: int, outputs: int, align_corners: bool, half_pixel_centers: bool) -> Tensor:
    ends = 1 if align_corners and outputs > 1 and length > 1 else 0
    scale = divide(number(length - ends, FLOAT32), number(outputs - ends, FLOAT32))
    steps = count_up(outputs, FLOAT32)
    return multiply(add(steps, 0.5) if half_pixel_centers else steps, scale)


def _pixels(x: Tensor, positions: Tensor, axis: int) -> Tensor:
    """At whole positions, which are first kept inside the picture."""
    return gather(x, minimum(maximum(cast(positions, INT64), 0), x.shape[axis] - 1), axis)


@move("ResizeNearestNeighbor", static="size", gain=HEAVY)
def resize_nearest(x: Tensor, size: list[int], *, align_corners: bool, half_pixel_centers: bool) -> Tensor:
    for axis in (2, 1):
        positions = _scaled_positions(x.shape[axis], size[axis - 1], align_corners, half_pixel_centers)
        nearest = apply("floor", positions)
        if align_corners:
            rounds_up = apply("less_equal", 0.5, subtract(positions, nearest))
            nearest = add(nearest, cast(rounds_up, FLOAT32))
        x = _pixels(x, nearest, axis)
    return x


@lowering("ResizeBilinear", dtypes=MOVABLE - {"bool"}, static="size", gain=HEAVY)
def resize_bilinear(x: Tensor, size: list[int], *, align_corners: bool, half_pixel_centers: bool) -> Tensor:
    for axis in (2, 1):
        outputs = size[axis - 1]
        positions = _scaled_positions(x.shape[axis], outputs, align_corners, half_pixel_centers)
        if half_pixel_centers:
            positions = subtract(positions, 0.5)
        floors = apply("floor", positions)
        low = cast(_pixels(x, floors, axis), FLOAT32)
        high = cast(_pixels(x, apply("ceil", positions), axis), FLOAT32)
        fractions = reshape(subtract(positions, floors), (outputs,) + (1,) * (3 - axis))
        x = add(low, multiply(subtract(high, low), fractions))
    return x
