"""Summaries of pictures."""

from __future__ import annotations

import numpy as np

from tfless.ir.dtypes import FLOAT32, Array
from tfless.kernels.checks import require, scalar
from tfless.kernels.image.codecs import png
from tfless.kernels.registry import kernel
from tfless.kernels.summaries.values import add_value, new_summary

_LEAST_RANGE = 1e-6
_DEFAULT_COMPRESSION = -1


def _as_bytes(image: Array, bad_color: Array) -> Array:
    """Scaled to fill the range. If any value is negative, zero becomes grey."""
    is_finite = np.asarray(np.isfinite(image).all(axis=-1))
    finite = image[is_finite].astype(FLOAT32)
    steps, offset = (127, 128) if (finite < 0).any() else (255, 0)
    largest = abs(finite).max(initial=0)
    scale = image.dtype.type(0 if largest < _LEAST_RANGE else np.float32(steps) / largest)
    pixels = (np.where(is_finite[..., None], image, 0) * scale + offset).astype(np.uint8)
    pixels[~is_finite] = bad_color[: image.shape[-1]]
    return pixels


@kernel("ImageSummary")
def image_summary(tag: Array, images: Array, *, max_images: int, bad_color: Array) -> bytes:
    name = scalar(tag, "tag")
    require(
        images.ndim == 4 and images.shape[3] in (1, 3, 4), "images must have rank 4, and 1, 3 or 4 channels"
    )
    require(bad_color.dtype == np.uint8 and bad_color.ndim == 1, "bad_color must be a vector of uint8")
    _, height, width, channels = images.shape
    require(height and width, "the images must have some pixels")
    is_float = images.dtype != np.uint8
    require(not is_float or len(bad_color) >= channels, "bad_color needs a value for each channel")
    summary = new_summary()
    for number, image in enumerate(images[:max_images]):
        encoded = png.encode(_as_bytes(image, bad_color) if is_float else image, _DEFAULT_COMPRESSION)
        picture = {"height": height, "width": width, "colorspace": channels, "encoded_image_string": encoded}
        suffix = b"/image/%d" % number if max_images > 1 else b"/image"
        add_value(summary, name + suffix, image=picture)
    return summary.SerializeToString()
