"""The gradients of CropAndResize."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from tfless.errors import OutOfRangeError
from tfless.ir.dtypes import FLOAT32, Array, DType
from tfless.kernels.checks import require, sizes
from tfless.kernels.registry import kernel


class _Samples(NamedTuple):
    """Where the crops read one axis of the image. Each array is [boxes, crop size]."""

    below: Array
    above: Array
    fraction: Array
    is_inside: Array

    @classmethod
    def between(cls, start: Array, stop: Array, length: int, count: int) -> _Samples:
        last = np.float32(length - 1)
        if count > 1:
            step = (stop - start) * last / np.float32(count - 1)
            places = (start * last)[:, None] + np.arange(count, dtype=FLOAT32) * step[:, None]
        else:
            places = (0.5 * (start + stop) * last)[:, None]
        is_inside = (places >= 0) & (places <= last)
        places = np.where(is_inside, places, 0)
        below = np.floor(places)
        return cls(below.astype(np.intp), np.ceil(places).astype(np.intp), places - below, is_inside)

    def taps(self, method: str) -> list[tuple[Array, Array]]:
        """Pairs of indices and weights."""
        if method == "nearest":
            return [(np.where(self.fraction < 0.5, self.below, self.above), np.ones_like(self.fraction))]
        return [(self.below, 1 - self.fraction), (self.above, self.fraction)]


def _sampling(
    grads: Array, boxes: Array, box_index: Array, image_shape: tuple[int, ...]
) -> tuple[_Samples, _Samples, Array]:
    """The rows and columns that are read, and `grads` without the pixels that lie outside the image."""
    require(grads.ndim == 4 and 0 not in grads.shape[1:3], "grads must have rank 4, and some pixels")
    require(
        len(image_shape) == 4 and 0 not in image_shape[1:3], "the image must have rank 4, and some pixels"
    )
    batch, height, width, channels = image_shape
    require(grads.shape[3] == channels, "grads and the image must have the same channels")
    if not boxes.size and not box_index.size:
        boxes = boxes.reshape(0, 4)
    require(
        boxes.shape == (len(grads), 4) and box_index.size == len(grads), "each crop needs a box and an index"
    )
    if ((box_index < 0) | (box_index >= batch)).any():
        raise OutOfRangeError(f"box_ind has a value outside [0, {batch})")
    rows = _Samples.between(boxes[:, 0], boxes[:, 2], height, grads.shape[1])
    columns = _Samples.between(boxes[:, 1], boxes[:, 3], width, grads.shape[2])
    is_inside = rows.is_inside[:, :, None] & columns.is_inside[:, None]
    return rows, columns, np.where(is_inside[..., None], grads, 0)


def _pixels(box_index: Array, rows: Array, columns: Array) -> tuple[Array, Array, Array]:
    return box_index.reshape(-1, 1, 1), rows[:, :, None], columns[:, None]


@kernel("CropAndResizeGradImage")
def image_gradient(
    grads: Array, boxes: Array, box_index: Array, image_size: Array, *, T: DType, method: str
) -> Array:
    shape = tuple(sizes(image_size, "image_size"))
    rows, columns, grads = _sampling(grads, boxes, box_index, shape)
    result = np.zeros(shape, np.promote_types(T, FLOAT32))
    for row, row_weights in rows.taps(method):
        for column, column_weights in columns.taps(method):
            terms = grads * row_weights[:, :, None, None] * column_weights[:, None, :, None]
            np.add.at(result, _pixels(box_index, row, column), terms)
    return result.astype(T, copy=False)


def _by_ends(slopes: Array, length: int) -> tuple[Array, Array]:
    """From the gradients of the places along an axis, [boxes, crop size], those of the box's two ends."""
    count = slopes.shape[1]
    share = np.linspace(0, 1, count) if count > 1 else np.array([0.5])
    return slopes @ (1 - share) * (length - 1), slopes @ share * (length - 1)


@kernel("CropAndResizeGradBoxes")
def boxes_gradient(grads: Array, images: Array, boxes: Array, box_index: Array) -> Array:
    rows, columns, grads = _sampling(grads, boxes, box_index, images.shape)
    top_left, top_right, bottom_left, bottom_right = (
        images[_pixels(box_index, row, column)].astype(FLOAT32)
        for row in (rows.below, rows.above)
        for column in (columns.below, columns.above)
    )
    down, across = rows.fraction[:, :, None, None], columns.fraction[:, None, :, None]
    by_row = (1 - across) * (bottom_left - top_left) + across * (bottom_right - top_right)
    by_column = (1 - down) * (top_right - top_left) + down * (bottom_right - bottom_left)
    top, bottom = _by_ends((by_row * grads).sum((2, 3), np.float64), images.shape[1])
    left, right = _by_ends((by_column * grads).sum((1, 3), np.float64), images.shape[2])
    return np.stack([top, left, bottom, right], axis=1).astype(FLOAT32)
