"""Reading images at computed coordinates: crops and projective transforms."""

from __future__ import annotations

import numpy as np

from tfless.errors import InvalidArgumentError, OutOfRangeError
from tfless.ir.dtypes import FLOAT32, Array
from tfless.kernels.checks import check_rank, greatest, least, require, scalar
from tfless.kernels.image.resizing import output_size
from tfless.kernels.registry import kernel
from tfless.native.pictures import resampling


def _rounded(coordinates: Array) -> Array:
    """Halves go away from zero."""
    return np.trunc(coordinates.astype(np.float64) + np.copysign(0.5, coordinates))


@kernel("CropAndResize")
def crop_and_resize(
    images: Array,
    boxes: Array,
    box_index: Array,
    crop_size: Array,
    *,
    method: str,
    extrapolation_value: float,
) -> Array:
    require(images.ndim == 4 and 0 not in images.shape[1:3], "images must have rank 4, and some pixels")
    (batch, _, _, channels), (rows, columns) = images.shape, output_size(crop_size)
    if boxes.size == box_index.size == 0:
        return np.zeros((0, rows, columns, channels), FLOAT32)
    require(
        box_index.ndim == 1 and boxes.shape == (box_index.size, 4), "each index needs a box of 4 coordinates"
    )
    require(np.isfinite(boxes).all(), "a box is not finite")
    if not 0 <= least(box_index) <= greatest(box_index) < batch:
        raise OutOfRangeError(f"box_ind has a value outside [0, {batch})")
    nearest = method == "nearest"
    return resampling.crop_and_resize(images, boxes, box_index, rows, columns, nearest, extrapolation_value)


def _fold_inside(x: Array, length: int, fill_mode: str) -> Array:
    """Coordinates that lie outside an axis, brought inside as `fill_mode` says."""
    last, period = length - 1, 2 * length
    if fill_mode == "CONSTANT":
        return x
    if fill_mode == "REFLECT" and last:
        rest = x - period * np.trunc(x / period)
        below = np.where(rest < -length, rest + period, -rest - 1)
        x = np.where(x < 0, below, np.where(rest >= length, period - rest - 1, rest))
    elif fill_mode == "WRAP" and last:
        turns = np.trunc(x / last)
        x = np.where(x < 0, x + length * (1 - turns), np.where(x > last, x - length * turns, x))
    return x.clip(0, last)


def _warp(
    image: Array, transform: Array, size: list[int], fill: Array, bilinear: bool, fill_mode: str
) -> Array:
    height, width, _ = image.shape
    rows, columns = np.arange(size[0], dtype=FLOAT32)[:, None], np.arange(size[1], dtype=FLOAT32)
    a0, a1, a2, b0, b1, b2, c0, c1 = transform
    divisor = c0 * columns + c1 * rows + 1
    x = _fold_inside((a0 * columns + a1 * rows + a2) / divisor, width, fill_mode)
    y = _fold_inside((b0 * columns + b1 * rows + b2) / divisor, height, fill_mode)
    # Every coordinate outside the image reads a border that holds the fill value.
    bordered = np.full((height + 2, width + 2, image.shape[2]), fill)
    bordered[1:-1, 1:-1] = image

    def read(y: Array, x: Array) -> Array:
        row, column = (
            np.fmin(np.fmax(at, -1), end).astype(np.intp) + 1 for at, end in ((y, height), (x, width))
        )
        return bordered[row, column]

    if bilinear:
        top, left = np.floor(y), np.floor(x)
        upper, lower = (
            (left + 1 - x)[..., None] * read(row, left).astype(FLOAT32)
            + (x - left)[..., None] * read(row, left + 1).astype(FLOAT32)
            for row in (top, top + 1)
        )
        result = ((top + 1 - y)[..., None] * upper + (y - top)[..., None] * lower).astype(image.dtype)
    else:
        result = read(_rounded(y), _rounded(x))
    result[divisor == 0] = fill
    return result


@kernel("ImageProjectiveTransformV2", "ImageProjectiveTransformV3")
def projective_transform(
    images: Array,
    transforms: Array,
    output_shape: Array,
    fill_value: Array | None = None,
    *,
    interpolation: str,
    fill_mode: str,
) -> Array:
    if interpolation not in ("NEAREST", "BILINEAR") or fill_mode not in (
        "CONSTANT",
        "REFLECT",
        "WRAP",
        "NEAREST",
    ):
        raise InvalidArgumentError(f"unknown interpolation {interpolation!r} or fill_mode {fill_mode!r}")
    check_rank(images, 4, "images")
    require(transforms.shape in ((1, 8), (len(images), 8)), "transforms must be [1 or images, 8]")
    size = output_size(output_shape)
    fill = np.array(0 if fill_value is None else scalar(fill_value, "fill_value")).astype(images.dtype)
    result = np.empty((len(images), *size, images.shape[3]), images.dtype)
    for index, transform in enumerate(np.broadcast_to(transforms, (len(images), 8))):
        result[index] = _warp(images[index], transform, size, fill, interpolation == "BILINEAR", fill_mode)
    return result
