"""The op into which `optimize_for_inference` merges a resize and the convolution after it."""

from __future__ import annotations

from collections.abc import Sequence

from tfless.ir.dtypes import Array
from tfless.kernels.image.resizing import resize_bilinear
from tfless.kernels.nn.fused import fused_pad_conv2d
from tfless.kernels.registry import kernel


@kernel("FusedResizeAndPadConv2D")
def fused_resize_and_pad_conv2d(
    x: Array,
    size: Array,
    paddings: Array,
    weights: Array,
    *,
    resize_align_corners: bool,
    mode: str,
    strides: Sequence[int],
    padding: str,
) -> Array:
    resized = resize_bilinear(x, size, align_corners=resize_align_corners, half_pixel_centers=False)
    return fused_pad_conv2d(resized, paddings, weights, mode=mode, strides=strides, padding=padding)
