"""Colour spaces and adjustments."""

from __future__ import annotations

import numpy as np

from tfless.errors import FailedPreconditionError
from tfless.ir.dtypes import Array
from tfless.kernels.checks import check_min_rank, require, scalar
from tfless.kernels.math.precision import widened
from tfless.kernels.nn.precision import narrow
from tfless.kernels.registry import kernel


def _planes(images: Array) -> Array:
    check_min_rank(images, 1, "images")
    if images.shape[-1] != 3:
        raise FailedPreconditionError("images must have 3 channels")
    return np.moveaxis(widened(images), -1, 0)


def _hue_chroma_value(images: Array) -> tuple[Array, Array, Array]:
    red, green, blue = _planes(images)
    value = np.maximum(np.maximum(red, green), blue)
    chroma = value - np.minimum(np.minimum(red, green), blue)
    step = 1 / chroma * (1 / 6)
    hue = np.where(green == value, step * (blue - red) + 2 / 6, step * (red - green) + 4 / 6)
    hue = np.where(chroma > 0, np.where(red == value, step * (green - blue), hue), 0)
    return np.where(hue < 0, hue + 1, hue), chroma, value


def _rgb(hue: Array, chroma: Array, value: Array) -> Array:
    sixths = hue * 6
    shares = np.abs(sixths - 3) - 1, 2 - np.abs(sixths - 2), 2 - np.abs(sixths - 4)
    return np.stack([value - chroma * (1 - share.clip(0, 1)) for share in shares], -1)


@kernel("RGBToHSV")
def rgb_to_hsv(images: Array) -> Array:
    hue, chroma, value = _hue_chroma_value(images)
    return narrow(np.stack([hue, np.where(value > 0, chroma / value, 0), value], -1), images.dtype)


@kernel("HSVToRGB")
def hsv_to_rgb(images: Array) -> Array:
    hue, saturation, value = _planes(images)
    return narrow(_rgb(hue, saturation * value, value), images.dtype)


@kernel("AdjustHue")
def adjust_hue(images: Array, delta: Array) -> Array:
    require(images.ndim >= 3 and images.shape[-1] == 3, "images must be [..., height, width, 3]")
    hue, chroma, value = _hue_chroma_value(images)
    return narrow(_rgb((hue + scalar(delta, "delta")) % 1, chroma, value), images.dtype)


@kernel("AdjustSaturation")
def adjust_saturation(images: Array, scale: Array) -> Array:
    require(images.ndim >= 3 and images.shape[-1] == 3, "images must be [..., height, width, 3]")
    hue, chroma, value = _hue_chroma_value(images)
    saturation = (np.where(value > 0, chroma / value, 0) * scalar(scale, "scale")).clip(0, 1)
    return narrow(_rgb(hue, saturation * value, value), images.dtype)


@kernel("AdjustContrastv2")
def adjust_contrast(images: Array, contrast_factor: Array) -> Array:
    check_min_rank(images, 3, "images")
    x = widened(images)
    *batch, height, width, channels = x.shape
    # With a row's pixels and channels as one axis, NumPy's inner loops are long.
    x = x.reshape(*batch, height, width * channels)
    totals = x.sum(-2, np.float64).reshape(*batch, 1, width, channels).sum(-2)
    mean = np.tile((totals / (height * width)).astype(x.dtype), width)
    adjusted = (x - mean) * scalar(contrast_factor, "contrast_factor") + mean
    return narrow(adjusted.reshape(images.shape), images.dtype)
