"""WebP, through Pillow."""

from __future__ import annotations

import io

import numpy as np

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import Array
from tfless.kernels.checks import require
from tfless.kernels.image.codecs import check_size

_EXTENDED_HEADER = b"VP8X"
_ANIMATION_FLAG = 0x02


def decode(data: bytes, channels: int, animate: bool = True) -> Array:
    """[frames, height, width, channels]. An animation always has four channels."""
    from PIL.WebPImagePlugin import WebPImageFile

    is_animation = False
    if data[12:16] == _EXTENDED_HEADER and len(data) >= 30:
        # Only this header can claim a canvas past the limit, and opening the file sets that aside.
        width, height = (int.from_bytes(data[at : at + 3], "little") + 1 for at in (24, 27))
        check_size(width * height)
        is_animation = bool(data[20] & _ANIMATION_FLAG)
    try:
        with WebPImageFile(io.BytesIO(data)) as picture:
            stored = len(picture.getbands())
            require(channels in (0, stored), f"the WebP has {stored} channels, not {channels}")
            require(channels != 3 or not is_animation, "an animated WebP gives 4 channels")
            count = picture.n_frames if animate else 1
            check_size(picture.width * picture.height * count)
            frames = []
            for number in range(count):
                picture.seek(number)
                frames.append(np.asarray(picture.convert("RGBA") if is_animation else picture))
    except (OSError, EOFError, SyntaxError) as error:
        raise InvalidArgumentError(f"cannot decode the WebP: {error}") from None
    return np.stack(frames)
