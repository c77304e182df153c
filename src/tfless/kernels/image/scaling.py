"""ScaleAndTranslate: resampling through a filter that widens to avoid aliasing."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import FLOAT32, Array
from tfless.kernels.image.resizing import Taps, check_images, cubic, output_size, resample_gradient
from tfless.kernels.nn.precision import narrow
from tfless.kernels.registry import kernel
from tfless.native.pictures.resampling import Axis, resample

_SMALLEST_TOTAL = 1000 * float(np.finfo(np.float32).tiny)


def _lanczos(radius: int, x: Array) -> Array:
    lobes = radius * np.sin(np.pi * x) * np.sin(np.pi * x / radius) / (np.pi * np.pi * x * x)
    return np.where(x > radius, 0, np.where(x <= 1e-3, 1, lobes))


def _mitchell(x: Array) -> Array:
    near, far = (7 / 6 * x - 2) * x * x + 8 / 9, ((-7 / 18 * x + 2) * x - 10 / 3) * x + 16 / 9
    return np.where(x < 1, near, np.where(x < 2, far, 0))


_FILTERS: dict[str, tuple[float, Callable[[Array], Array]]] = {
    "lanczos1": (1, partial(_lanczos, 1)),
    "lanczos3": (3, partial(_lanczos, 3)),
    "lanczos5": (5, partial(_lanczos, 5)),
    "gaussian": (1.5, lambda x: np.where(x < 1.5, np.exp(-2 * x * x), 0)),
    "box": (1, lambda x: np.heaviside(0.5 - x, 0.5)),
    "triangle": (1, lambda x: np.maximum(1 - x, 0)),
    "keyscubic": (2, partial(cubic, a=-0.5)),
    "mitchellcubic": (2, _mitchell),
}
"""Each filter's radius, and its weight at a distance."""


def _axis_taps(
    length: int, outputs: int, scale: np.float32, shift: np.float32, kernel_type: str, antialias: bool
) -> Taps:
    radius, weigh = _FILTERS[kernel_type]
    step = 1 / scale
    stretch = max(step, np.float32(1)) if antialias else np.float32(1)
    centres = (np.arange(outputs, dtype=FLOAT32) + 0.5) * step - step * shift
    inside = (centres >= 0) & (centres <= length)
    first, last = (
        np.where(inside, end, 0).clip(0, length - 1).astype(np.intp)
        for end in (np.ceil(centres - radius * stretch - 0.5), np.floor(centres + radius * stretch - 0.5))
    )
    wanted = first + np.arange((last - first).max() + 1)[:, None]
    distances = np.abs((wanted.astype(FLOAT32) + 0.5 - centres) * (1 / stretch))
    weights = np.where(inside & (wanted <= last), weigh(distances), 0)
    totals = weights.sum(0)
    return Taps(np.minimum(wanted, last), np.where(np.abs(totals) >= _SMALLEST_TOTAL, weights / totals, 0))


def _taps(
    images: Array, size: Sequence[int], scale: Array, translation: Array, kernel_type: str, antialias: bool
) -> list[Taps]:
    check_images(images)
    if kernel_type.lower() not in _FILTERS:
        raise InvalidArgumentError(f"kernel_type must be one of {', '.join(_FILTERS)}")
    if scale.shape != (2,) or translation.shape != (2,) or not (scale > 0).all():
        raise InvalidArgumentError("scale and translation must be pairs, and the scale positive")
    axes = zip(images.shape[1:3], size, scale, translation)
    return [_axis_taps(*axis, kernel_type.lower(), antialias) for axis in axes]


@kernel("ScaleAndTranslate")
def scale_and_translate(
    images: Array, size: Array, scale: Array, translation: Array, *, kernel_type: str, antialias: bool
) -> Array:
    rows, columns = _taps(images, output_size(size), scale, translation, kernel_type, antialias)
    return resample(images, Axis(*rows, images.shape[1]), Axis(*columns, images.shape[2]))


@kernel("ScaleAndTranslateGrad")
def scale_and_translate_grad(
    grads: Array, original: Array, scale: Array, translation: Array, *, kernel_type: str, antialias: bool
) -> Array:
    check_images(grads)
    rows, columns = _taps(original, grads.shape[1:3], scale, translation, kernel_type, antialias)
    return narrow(resample_gradient(grads, rows, columns, *original.shape[1:3]), grads.dtype)
