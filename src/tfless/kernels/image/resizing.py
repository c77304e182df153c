"""Resizing. Coordinates decide which pixels are read, so they are in float32 as in TensorFlow."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import FLOAT32, Array
from tfless.kernels.math.precision import widened
from tfless.kernels.nn.precision import narrow
from tfless.kernels.registry import kernel
from tfless.native.pictures.resampling import Axis, resample

_BICUBIC_STEPS = 1024
"""TensorFlow reads bicubic weights from a table with this many steps between two pixels."""
_MOST_CACHED_AXES = 64


class Taps(NamedTuple):
    """For each output along an axis, the inputs that it reads and their weights: both [taps, outputs]."""

    indices: Array
    weights: Array


def resample_gradient(grads: Array, rows: Taps, columns: Taps, height: int, width: int) -> Array:
    for axis, length, (indices, weights) in ((1, height, rows), (2, width, columns)):
        total = np.zeros((*grads.shape[:axis], length, *grads.shape[axis + 1 :]), grads.dtype)
        for index, weight in zip(indices, weights.reshape(weights.shape + (1,) * (3 - axis))):
            np.add.at(total.swapaxes(0, axis), index, (grads * weight).swapaxes(0, axis))
        grads = total
    return grads


def check_images(images: Array) -> None:
    if images.ndim != 4 or 0 in images.shape[1:]:
        raise InvalidArgumentError("images must have rank 4, with at least one row, column and channel")


def output_size(size: Array) -> list[int]:
    if size.shape != (2,) or min(sizes := size.tolist()) <= 0:
        raise InvalidArgumentError("the size must be two positive numbers")
    return sizes


def _scale(length: int, outputs: int, align_corners: bool, half_pixel_centers: bool = False) -> np.float32:
    if align_corners and half_pixel_centers:
        raise InvalidArgumentError("align_corners and half_pixel_centers cannot both be set")
    ends = int(align_corners and outputs > 1 and length > 1)
    return np.float32(length - ends) / np.float32(outputs - ends)


def source_places(length: int, outputs: int, align_corners: bool, half_pixel_centers: bool) -> Array:
    """Where each output lies in the input."""
    steps, scale = (
        np.arange(outputs, dtype=FLOAT32),
        _scale(length, outputs, align_corners, half_pixel_centers),
    )
    return (steps + 0.5) * scale - 0.5 if half_pixel_centers else steps * scale


@lru_cache(_MOST_CACHED_AXES)
def nearest_indices(length: int, outputs: int, align_corners: bool, half_pixel_centers: bool) -> Array:
    steps, scale = (
        np.arange(outputs, dtype=FLOAT32),
        _scale(length, outputs, align_corners, half_pixel_centers),
    )
    sources = ((steps + 0.5) if half_pixel_centers else steps) * scale
    rounding = 0.5 if align_corners else 0.0
    return np.minimum((sources.astype(np.float64) + rounding).astype(np.intp), length - 1)


def _nearest_taps(length: int, outputs: int, align_corners: bool, half_pixel_centers: bool) -> Taps:
    return Taps(
        nearest_indices(length, outputs, align_corners, half_pixel_centers)[None],
        np.ones((1, outputs), np.uint8),
    )


def _bilinear_taps(length: int, outputs: int, align_corners: bool, half_pixel_centers: bool) -> Taps:
    sources = source_places(length, outputs, align_corners, half_pixel_centers)
    neighbours = np.array([np.floor(sources), np.ceil(sources)])
    fractions = sources - neighbours[0]
    return Taps(neighbours.astype(np.intp).clip(0, length - 1), np.array([1 - fractions, fractions]))


def cubic(distances: Array, a: float) -> Array:
    """The cubic convolution kernel of Keys."""
    x = distances
    near, far = ((a + 2) * x - (a + 3)) * x * x + 1, ((a * x - 5 * a) * x + 8 * a) * x - 4 * a
    return np.where(x < 1, near, np.where(x < 2, far, 0))


def _bicubic_taps(length: int, outputs: int, align_corners: bool, half_pixel_centers: bool) -> Taps:
    sources = source_places(length, outputs, align_corners, half_pixel_centers)
    floors, offsets = np.floor(sources), np.arange(-1, 3)[:, None]
    fractions = np.rint((sources - floors) * _BICUBIC_STEPS) / _BICUBIC_STEPS
    weights = cubic(np.abs(offsets - fractions), -0.5 if half_pixel_centers else -0.75).astype(FLOAT32)
    wanted = floors.astype(np.intp) + offsets
    indices = wanted.clip(0, length - 1)
    if half_pixel_centers:
        weights *= indices == wanted
        weights /= weights.sum(0)
    return Taps(indices, weights)


def _area_taps(length: int, outputs: int, align_corners: bool) -> Taps:
    scale = _scale(length, outputs, align_corners)
    edges = np.arange(outputs + 1, dtype=FLOAT32) * scale
    starts, ends = edges[:-1], edges[1:]
    cells = np.floor(starts) + np.arange(int(scale) + 2, dtype=FLOAT32)[:, None]
    overlaps = np.maximum(np.minimum(cells + 1, ends) - np.maximum(cells, starts), 0)
    overlaps[(cells < starts) & (cells + 1 > ends)] = scale
    last = np.minimum(np.ceil(ends), length) - 1
    return Taps(np.minimum(cells, last).astype(np.intp), overlaps / scale)


@lru_cache(_MOST_CACHED_AXES)
def _cached_axes(
    make_taps: Callable[..., Taps], height: int, width: int, new_height: int, new_width: int, *flags: bool
) -> tuple[Axis, Axis]:
    rows, columns = make_taps(height, new_height, *flags), make_taps(width, new_width, *flags)
    return Axis(*rows, height), Axis(*columns, width)


def _axes(make_taps: Callable[..., Taps], images: Array, size: Array, *flags: bool) -> tuple[Axis, Axis]:
    check_images(images)
    return _cached_axes(make_taps, *images.shape[1:3], *output_size(size), *flags)


@kernel("ResizeBilinear")
def resize_bilinear(images: Array, size: Array, *, align_corners: bool, half_pixel_centers: bool) -> Array:
    rows, columns = _axes(_bilinear_taps, images, size, align_corners, half_pixel_centers)
    if rows.length == rows.outputs and columns.length == columns.outputs:
        return images.astype(FLOAT32, copy=False)
    return resample(images, rows, columns, as_bilinear=True)


@kernel("ResizeNearestNeighbor")
def resize_nearest(images: Array, size: Array, *, align_corners: bool, half_pixel_centers: bool) -> Array:
    check_images(images)
    for axis, outputs in enumerate(output_size(size), 1):
        images = images.take(
            nearest_indices(images.shape[axis], outputs, align_corners, half_pixel_centers), axis
        )
    return images


@kernel("ResizeBicubic")
def resize_bicubic(images: Array, size: Array, *, align_corners: bool, half_pixel_centers: bool) -> Array:
    return resample(images, *_axes(_bicubic_taps, images, size, align_corners, half_pixel_centers))


@kernel("ResizeArea")
def resize_area(images: Array, size: Array, *, align_corners: bool) -> Array:
    return resample(images, *_axes(_area_taps, images, size, align_corners))


def _gradient(
    make_taps: Callable[[int, int, bool, bool], Taps], grads: Array, size: tuple[int, ...], *flags: bool
) -> Array:
    check_images(grads)
    height, width = size
    rows, columns = (make_taps(*axis, *flags) for axis in zip(size, grads.shape[1:3]))
    return resample_gradient(widened(grads), rows, columns, height, width)


@kernel("ResizeBilinearGrad")
def resize_bilinear_grad(
    grads: Array, original: Array, *, align_corners: bool, half_pixel_centers: bool
) -> Array:
    check_images(original)
    return narrow(
        _gradient(_bilinear_taps, grads, original.shape[1:3], align_corners, half_pixel_centers),
        original.dtype,
    )


@kernel("ResizeBicubicGrad")
def resize_bicubic_grad(
    grads: Array, original: Array, *, align_corners: bool, half_pixel_centers: bool
) -> Array:
    check_images(original)
    return narrow(
        _gradient(_bicubic_taps, grads, original.shape[1:3], align_corners, half_pixel_centers),
        original.dtype,
    )


@kernel("ResizeNearestNeighborGrad")
def resize_nearest_grad(grads: Array, size: Array, *, align_corners: bool, half_pixel_centers: bool) -> Array:
    return narrow(
        _gradient(_nearest_taps, grads, tuple(output_size(size)), align_corners, half_pixel_centers),
        grads.dtype,
    )
