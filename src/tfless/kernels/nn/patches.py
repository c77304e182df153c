"""Windows that are copied out, or combined by addition and maximum."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from tfless.errors import InvalidArgumentError, UnimplementedError
from tfless.ir.dtypes import Array
from tfless.kernels.nn.correlation import patches
from tfless.kernels.nn.precision import lowest
from tfless.kernels.nn.windows import Sliding, spatial_entries, taps
from tfless.kernels.registry import kernel


def patch_window(
    ksizes: Sequence[int], strides: Sequence[int], rates: Sequence[int] | None, padding: str
) -> tuple[Sliding, tuple[int, ...]]:
    """How patches slide, and their sizes. Volumes have no `rates`."""
    rank = 5 if rates is None else 4
    sliding = Sliding.of(rank, strides, padding, dilations=rates, refusal=UnimplementedError)
    return sliding, spatial_entries("ksizes", ksizes, rank, False, UnimplementedError)


@kernel("ExtractImagePatches", "ExtractVolumePatches")
def extract_patches(
    images: Array,
    *,
    ksizes: Sequence[int],
    strides: Sequence[int],
    padding: str,
    rates: Sequence[int] | None = None,
) -> Array:
    sliding, sizes = patch_window(ksizes, strides, rates, padding)
    batch, lengths, channels = sliding.split(images.shape)
    spans = sliding.spans(lengths, sizes)
    shape = (batch, *(span.positions for span in spans), math.prod(sizes) * channels)
    return patches(images, spans).copy().reshape(shape)


@kernel("Dilation2D")
def dilation2d(
    x: Array, weights: Array, *, strides: Sequence[int], rates: Sequence[int], padding: str
) -> Array:
    sliding = Sliding.of(4, strides, padding, dilations=rates, refusal=UnimplementedError)
    batch, lengths, channels = sliding.split(x.shape)
    if weights.ndim != 3 or weights.shape[2] != channels:
        raise InvalidArgumentError("the filter must be [height, width, input channels]")
    spans = sliding.spans(lengths, weights.shape)
    result = np.full((batch, *(span.positions for span in spans), channels), lowest(x.dtype), x.dtype)
    for tap, positions, inputs in taps(spans):
        np.fmax(result[positions], x[inputs] + weights[tap], out=result[positions])
    return result
