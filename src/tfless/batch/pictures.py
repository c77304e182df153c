"""Picture files as the pixels that TensorFlow's decoders give."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from tfless.batch.fields import Field
from tfless.batch.numbers import narrowed
from tfless.errors import InvalidArgumentError, OpError
from tfless.ir.dtypes import Array, is_float, string_array
from tfless.ir.facts import Dim

_CHANNELS = (1, 3, 4)
_GREY_WEIGHTS = np.array([0.2989, 0.5870, 0.1140], np.float32)


class _Layout(NamedTuple):
    height: Dim
    width: Dim
    channels: Dim
    channels_first: bool = False


def _layout(shape: tuple[Dim, ...]) -> _Layout:
    """How a picture lies in an input of this shape."""
    if len(shape) < 2:
        return _Layout(None, None, 1)
    if len(shape) > 2 and shape[-1] not in _CHANNELS and shape[-3] in _CHANNELS:
        return _Layout(shape[-2], shape[-1], shape[-3], channels_first=True)
    if len(shape) > 2 and shape[-1] in (None, *_CHANNELS):
        return _Layout(shape[-3], shape[-2], shape[-1])
    return _Layout(shape[-2], shape[-1], 1)


class Pictures(NamedTuple):
    """How a picture becomes an input."""

    pixels: tuple[float, float] | None = None
    """The values of black and white. An integer input gets 0 and 255 by default; a float has no default."""
    resize: bool = False
    grey: bool = False
    """Whether an input that leaves its number of channels open gets one, and not three."""

    def check_range(self, field: Field) -> None:
        """Models expect 0..1, -1..1 or 0..255, and nothing in a graph says which."""
        if self.pixels is None and is_float(field.dtype):
            raise InvalidArgumentError(
                f"{field} is given a picture, so state the values of black and white that the model was"
                " trained on: --pixels 0..1, --pixels -1..1 or --pixels 0..255 (in Python, pixels=(0, 1))"
            )

    def decode(self, data: bytes, field: Field) -> Array:
        """The picture as the field's value. A fault of this one picture raises ValueError."""
        from tfless.kernels.image.coding import decode_image
        from tfless.kernels.image.resizing import resize_bilinear

        shape = field.shape or (None, None, None)
        if len(shape) == 2 and shape[-1] in (3, 4):
            raise ValueError(f"the input {field.name!r} takes one picture and no batch; pass --row-by-row")
        height, width, channels, channels_first = _layout(shape)
        channels = channels or (1 if self.grey else 3)
        # As in TensorFlow, these two formats decode to colour only.
        decoded = 3 if channels == 1 and data.startswith((b"GIF8", b"BM")) else channels
        try:
            picture = decode_image(
                string_array(data), channels=decoded, dtype=np.dtype(np.uint8), expand_animations=False
            )
        except OpError as error:
            raise ValueError(f"{field} takes a picture, but {error}") from None
        self.check_range(field)
        if channels == 1 and decoded == 3:
            picture = np.rint(picture @ _GREY_WEIGHTS)[..., None]
        size = (height or picture.shape[0], width or picture.shape[1])
        if size != picture.shape[:2]:
            if not self.resize:
                raise ValueError(
                    f"the picture is {picture.shape[1]} wide and {picture.shape[0]} high, and {field} takes"
                    f" {size[1]} by {size[0]}; pass --resize"
                )
            sizes = np.array(size, np.int32)
            picture = resize_bilinear(picture[None], sizes, align_corners=False, half_pixel_centers=True)[0]
        if self.pixels:
            black, white = self.pixels
            picture = picture.astype(np.float32) / np.float32(255 / (white - black)) + np.float32(black)
        if field.dtype.kind in "iu" and picture.dtype.kind == "f":
            picture = np.rint(picture)
        picture = narrowed(picture, field.dtype)
        if len(shape) == 1:
            return picture.reshape(-1)
        return picture.transpose(2, 0, 1) if channels_first else picture
