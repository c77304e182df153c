"""Marking boxes on images, and cutting glimpses out of them."""

from __future__ import annotations

import numpy as np

from tfless.ir.dtypes import FLOAT32, INT64, Array
from tfless.kernels.checks import check_rank, require, sizes
from tfless.kernels.registry import Effect, kernel

_COLOURS = [
    (1, 1, 0), (0, 0, 1), (1, 0, 0), (0, 1, 0), (0.5, 0, 0.5),
    (0.5, 0.5, 0), (0.5, 0, 0), (0, 0, 0.5), (0, 1, 1), (1, 0, 1),
]  # fmt: skip


def _palette(colours: Array, channels: int) -> Array:
    check_rank(colours, 2, "colors")
    require(colours.shape[1] >= channels, "each colour needs a value for each channel")
    if colours.size:
        return colours[:, :channels]
    return np.ones((1, 1)) if channels == 1 else np.array([(*rgb, 1) for rgb in _COLOURS])[:, :channels]


@kernel("DrawBoundingBoxesV2")
def draw_boxes(images: Array, boxes: Array, colours: Array) -> Array:
    require(
        images.ndim == 4 and images.shape[3] in (1, 3, 4), "images must have rank 4, and 1, 3 or 4 channels"
    )
    batch, height, width, channels = images.shape
    require(boxes.ndim == 3 and boxes.shape[::2] == (batch, 4), "boxes must be [images, boxes, 4]")
    palette, canvases = _palette(colours, channels), images.copy()
    corners = (boxes * np.array([height - 1, width - 1] * 2, FLOAT32)).astype(INT64)
    for canvas, its_boxes in zip(canvases, corners.tolist()):
        for number, (top, left, bottom, right) in enumerate(its_boxes):
            if top > bottom or left > right or bottom < 0 or right < 0:
                continue
            colour = palette[number % len(palette)]
            canvas[[row for row in (top, bottom) if 0 <= row < height], max(left, 0) : right + 1] = colour
            canvas[max(top, 0) : bottom + 1, [x for x in (left, right) if 0 <= x < width]] = colour
    return canvases


def _noise(image: Array, shape: tuple[int, ...], kind: str) -> Array | float:
    """Within the range of the image, or of each of its channels if the noise is Gaussian."""
    if kind == "zero":
        return 0.0
    generator = np.random.default_rng()
    if kind == "uniform":
        return image.min() + generator.random(shape) * np.ptp(image)
    noise = image.mean((0, 1)) + generator.standard_normal(shape) * image.std((0, 1))
    return noise.clip(image.min((0, 1)), image.max((0, 1)))


def _overlap(start: int, size: int, length: int) -> tuple[slice, slice]:
    """What a glimpse shares with an axis of the image: as a slice of the glimpse, and of the image."""
    first = max(start, 0)
    stop = max(min(start + size, length), first)
    return slice(first - start, stop - start), slice(first, stop)


@kernel("ExtractGlimpseV2", effect=Effect.WRITES)
def extract_glimpse(
    images: Array,
    size: Array,
    offsets: Array,
    *,
    centered: bool,
    normalized: bool,
    uniform_noise: bool,
    noise: str,
) -> Array:
    """What lies outside the image is noise, which differs from one run to the next."""
    require(not uniform_noise or noise in ("", "uniform"), "uniform_noise contradicts noise")
    noise = noise or ("uniform" if uniform_noise else "gaussian")
    require(noise in ("uniform", "gaussian", "zero"), "noise must be uniform, gaussian or zero")
    check_rank(images, 4, "the input")
    require(size.shape == (2,), "size must be a height and a width")
    require(offsets.shape == (len(images), 2), "each image needs a pair of offsets")
    (rows, columns), (batch, height, width, channels) = sizes(size, "size"), images.shape
    glimpses = np.empty((batch, rows, columns, channels), FLOAT32)
    if not glimpses.size:
        return glimpses
    require(images.size, "the images must have some pixels")
    extent = np.array([height, width], FLOAT32)
    corners = offsets * extent if normalized else offsets
    if centered:
        corners = corners / 2 + extent / 2 - size.astype(FLOAT32) / 2 if normalized else corners + extent / 2
    for glimpse, image, (top, left) in zip(glimpses, images, corners.astype(INT64).tolist()):
        inside, read = zip(_overlap(top, rows, height), _overlap(left, columns, width))
        if image[read].shape != glimpse.shape:
            glimpse[...] = _noise(image, glimpse.shape, noise)
        glimpse[inside] = image[read]
    return glimpses
