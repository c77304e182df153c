"""BMP as TensorFlow reads it: uncompressed rows of 1, 3 or 4 bytes a pixel, with any palette ignored."""

from __future__ import annotations

import struct

import numpy as np

from tfless.ir.dtypes import Array
from tfless.kernels.checks import require
from tfless.kernels.image.codecs import check_size

_HEADER = struct.Struct("<10xi4xii2xh2x")


def decode(data: bytes, channels: int) -> Array:
    require(channels != 1, "channels must be 0, 3 or 4 for a BMP")
    require(len(data) >= _HEADER.size, "the BMP is cut short")
    start, width, signed_height, bits = _HEADER.unpack_from(data)
    height, samples = abs(signed_height), bits // 8
    require(samples in (1, 3, 4) and width > 0 and height and start >= 0, "the BMP's header is not valid")
    row_bytes = (samples * width + 3) // 4 * 4
    require(len(data) == start + height * row_bytes, "the BMP's size is not the one in its header")
    check_size(height * width)
    rows = np.frombuffer(data, np.uint8, offset=start).reshape(height, row_bytes)[:, : samples * width]
    stored = (rows if signed_height < 0 else rows[::-1]).reshape(height, width, samples)
    pixels = np.full((height, width, channels or samples), 255, np.uint8)
    pixels[..., :3] = stored[..., 2::-1]
    if samples == pixels.shape[2] == 4:
        pixels[..., 3] = stored[..., 3]
    return pixels
