"""The ops that decode and encode pictures. A decoder goes by the file's first bytes, not by its own name."""

from __future__ import annotations

import math
from collections.abc import Iterable

import numpy as np

from tfless.errors import InvalidArgumentError, UnimplementedError
from tfless.ir.dtypes import FLOAT32, Array, DType, string_array
from tfless.ir.op_defs import attr_bytes
from tfless.kernels.checks import require, scalar, vector
from tfless.kernels.image.codecs import bmp, gif, jpeg, png, webp
from tfless.kernels.registry import kernel

_SIGNATURES = {
    "JPEG": b"\xff\xd8\xff",
    "PNG": png.SIGNATURE,
    "GIF": b"GIF8",
    "BMP": b"BM",
    "WebP": b"RIFF",
}
_JPEG_XL_SIGNATURES = (b"\xff\x0a", b"\0\0\0\x0cJXL ")
_INTERCHANGEABLE = ("JPEG", "PNG", "GIF", "WebP")


def _identify(contents: Array, channels: int, accepted: Iterable[str]) -> tuple[bytes, str]:
    data = scalar(contents, "contents")
    require(channels in (0, 1, 3, 4), "channels must be 0, 1, 3 or 4")
    for name in accepted:
        if data.startswith(_SIGNATURES[name]):
            return data, name
    if data.startswith(_JPEG_XL_SIGNATURES):
        raise UnimplementedError("JPEG XL pictures are not supported")
    raise InvalidArgumentError(f"the contents are not a {' or '.join(accepted)} file")


def _decode(data: bytes, kind: str, channels: int, wide: bool = False, animate: bool = True) -> Array:
    """Rank 4 for a GIF or a WebP, and otherwise 3. As uint16 if `wide` and the format has such a depth."""
    if kind == "GIF":
        require(channels in (0, 3), "channels must be 0 or 3 for a GIF")
        return gif.decode(data, animate)
    if kind == "WebP":
        return webp.decode(data, channels, animate)
    if kind == "PNG":
        return png.decode(data, channels, wide)
    return jpeg.decode(data, channels) if kind == "JPEG" else bmp.decode(data, channels)


def _still(pixels: Array) -> Array:
    if pixels.ndim == 3:
        return pixels
    require(len(pixels) == 1, "only DecodeGif and DecodeImage can decode an animation")
    return pixels[0]


def _as_dtype(pixels: Array, dtype: DType) -> Array:
    if pixels.dtype == dtype:
        return pixels
    if dtype == FLOAT32:
        return pixels * np.float32(1 / np.iinfo(pixels.dtype).max)
    return pixels.astype(dtype) << 8


@kernel("DecodeImage")
def decode_image(contents: Array, *, channels: int, dtype: DType, expand_animations: bool) -> Array:
    data, kind = _identify(contents, channels, _SIGNATURES)
    require(kind != "WebP" or dtype == np.uint8, "a WebP can be decoded only to uint8")
    pixels = _decode(data, kind, channels, dtype.itemsize > 1, expand_animations)
    return _as_dtype(pixels if expand_animations else _still(pixels), dtype)


@kernel("DecodePng")
def decode_png(contents: Array, *, channels: int, dtype: DType) -> Array:
    data, kind = _identify(contents, channels, _INTERCHANGEABLE)
    return _as_dtype(_still(_decode(data, kind, channels, dtype.itemsize > 1)), dtype)


@kernel("DecodeGif")
def decode_gif(contents: Array) -> Array:
    pixels = _decode(*_identify(contents, 3, _INTERCHANGEABLE), 3)
    return pixels if pixels.ndim == 4 else pixels[None]


@kernel("DecodeWebP")
def decode_webp(contents: Array, *, channels: int) -> Array:
    return _decode(*_identify(contents, channels, _INTERCHANGEABLE), channels)


@kernel("DecodeBmp")
def decode_bmp(contents: Array, *, channels: int) -> Array:
    return _decode(*_identify(contents, channels, ("BMP",)), channels)


@kernel("DecodeJpeg", "DecodeAndCropJpeg")
def decode_jpeg(
    contents: Array,
    crop_window: Array | None = None,
    *,
    channels: int,
    ratio: int,
    fancy_upscaling: bool,
    try_recover_truncated: bool,
    dct_method: str,
) -> Array:
    require(ratio in (1, 2, 4, 8), "ratio must be 1, 2, 4 or 8")
    require(dct_method in ("", "INTEGER_FAST", "INTEGER_ACCURATE"), f"unknown dct_method {dct_method!r}")
    data, kind = _identify(contents, channels, _INTERCHANGEABLE if crop_window is None else ("JPEG",))
    if kind != "JPEG":
        return _still(_decode(data, kind, channels))
    pixels = jpeg.decode(
        data, channels, ratio, fancy_upscaling, try_recover_truncated, dct_method != "INTEGER_ACCURATE"
    )
    if crop_window is None:
        return pixels
    require(crop_window.size == 4, "crop_window must be [y, x, height, width]")
    top, left, height, width = vector(crop_window, "crop_window")
    inside = 0 <= top < top + height <= pixels.shape[0] and 0 <= left < left + width <= pixels.shape[1]
    require(inside, "crop_window is empty, or not inside the picture")
    return pixels[top : top + height, left : left + width]


@kernel("ExtractJpegShape")
def extract_jpeg_shape(contents: Array, *, output_type: DType) -> Array:
    return np.array(jpeg.shape(scalar(contents, "contents")), output_type)


@kernel("EncodeJpeg")
def encode_jpeg(
    image: Array,
    *,
    format: str,
    quality: int,
    progressive: bool,
    optimize_size: bool,
    chroma_downsampling: bool,
    density_unit: str,
    x_density: int,
    y_density: int,
    xmp_metadata: str,
) -> bytes:
    if format:
        require(image.shape[2:] == (3 if format == "rgb" else 1,), f"the image's channels are not {format}")
    density, xmp = (x_density, y_density), attr_bytes(xmp_metadata)
    return jpeg.encode(
        image, quality, progressive, optimize_size, chroma_downsampling, density, density_unit == "cm", xmp
    )


@kernel("EncodeJpegVariableQuality")
def encode_jpeg_variable_quality(image: Array, quality: Array) -> bytes:
    return jpeg.encode(image, scalar(quality, "quality"))


@kernel("EncodePng")
def encode_png(images: Array, *, compression: int) -> Array:
    require(-1 <= compression <= 9, "compression must be in [-1, 9]")
    require(
        images.ndim >= 3 and images.size and images.shape[-1] <= 4,
        "images must have pixels of 1 to 4 channels",
    )
    batch = images.shape[:-3]
    files = [png.encode(image, compression) for image in images.reshape(math.prod(batch), *images.shape[-3:])]
    return string_array(files, batch)
