"""JPEG. simplejpeg decodes, since Pillow cannot ask libjpeg for the fast DCT that TensorFlow uses."""

from __future__ import annotations

import io

import numpy as np

from tfless.errors import InternalError, InvalidArgumentError, UnimplementedError
from tfless.ir.dtypes import Array
from tfless.kernels.checks import require
from tfless.kernels.image.codecs import check_size

_START_OF_SCAN, _END_OF_IMAGE, _ADOBE = b"\xff\xda", b"\xff\xd9", b"\xff\xee\x00\x0eAdobe"
_DENSITY_UNIT_OFFSET, _CENTIMETRES = 13, 2
_COMPONENTS = {"Gray": 1, "CMYK": 4, "YCCK": 4}


def shape(data: bytes) -> tuple[int, int, int]:
    import simplejpeg

    try:
        height, width, space, _ = simplejpeg.decode_jpeg_header(data, strict=False)
    except (KeyError, ValueError) as error:
        refusal = UnimplementedError if "subsampling" in str(error) else InvalidArgumentError
        raise refusal(f"cannot read the JPEG's header: {error}") from None
    return height, width, _COMPONENTS.get(space, 3)


def decode(
    data: bytes, channels: int, ratio: int = 1, fancy: bool = True, recover: bool = False, fast: bool = True
) -> Array:
    import simplejpeg

    height, width, components = shape(data)
    check_size(height * width)
    require(channels != 4 and (channels, components) != (1, 4), f"this JPEG cannot give {channels} channels")
    space = "CMYK" if components == 4 else "GRAY" if (channels or components) == 1 else "RGB"
    smallest = (-(-height // ratio), -(-width // ratio), ratio) if ratio > 1 else (0, 0, 1)
    try:
        pixels = simplejpeg.decode_jpeg(data, space, fast, not fancy, *smallest)
    except ValueError:
        # TensorFlow puts up with whatever libjpeg only warns of, except for a file that stops early.
        require(recover or data.rfind(_END_OF_IMAGE) > data.rfind(_START_OF_SCAN), "the JPEG is cut short")
        pixels = simplejpeg.decode_jpeg(data, space, fast, not fancy, *smallest, strict=False)
    if components != 4:
        return pixels
    inks = (pixels if _ADOBE in data else 255 - pixels).astype(np.uint16)
    return (inks[..., :3] * inks[..., 3:] // 255).astype(np.uint8)


def encode(
    pixels: Array,
    quality: int,
    progressive: bool = False,
    optimize: bool = False,
    downsample_chroma: bool = True,
    density: tuple[int, int] = (300, 300),
    per_centimetre: bool = False,
    xmp: bytes = b"",
) -> bytes:
    from PIL import Image

    require(pixels.ndim == 3 and pixels.shape[2] in (1, 3), "a JPEG needs [height, width, 1 or 3 channels]")
    require(0 <= quality <= 100, "quality must be in [0, 100]")
    colour, file = pixels.shape[2] == 3, io.BytesIO()
    try:
        Image.fromarray(pixels if colour else pixels[..., 0]).save(
            file,
            "JPEG",
            quality=quality,
            progressive=progressive,
            optimize=optimize,
            subsampling="4:2:0" if colour and downsample_chroma else "4:4:4",
            dpi=density,
            xmp=xmp,
        )
    except (OSError, ValueError) as error:
        raise InternalError(f"cannot encode a JPEG: {error}") from None
    if per_centimetre:
        file.getbuffer()[_DENSITY_UNIT_OFFSET] = _CENTIMETRES
    return file.getvalue()
