"""PNG, at every depth. Pillow would drop the low byte of 16-bit colour."""

from __future__ import annotations

import struct
import zlib
from functools import lru_cache

import numpy as np

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import Array
from tfless.kernels.checks import require
from tfless.kernels.image.codecs import check_size
from tfless.native.pictures.decoding import png_chunks, unfilter_png

SIGNATURE = b"\x89PNG\r\n\x1a\n"
_HEADER = struct.Struct(">IIBBBBB")
_GREY, _RGB, _PALETTE, _GREY_ALPHA, _RGBA = 0, 2, 3, 4, 6
_SAMPLES = {_GREY: 1, _GREY_ALPHA: 2, _RGB: 3, _RGBA: 4, _PALETTE: 1}
_DEPTHS = {_GREY: (1, 2, 4, 8, 16), _PALETTE: (1, 2, 4, 8)}
_ADAM7 = ((0, 0, 8, 8), (0, 4, 8, 8), (4, 0, 8, 4), (0, 2, 4, 4), (2, 0, 4, 2), (0, 1, 2, 2), (1, 0, 2, 1))
"""Each pass's first row and column, and its steps down and across."""
_LUMA = np.array([9797, 19234, 3737], np.uint32)
"""The weights of red, green and blue in grey, out of 2**15."""
_SRGB_GAMMA = 0.45455
_CHUNK_BYTES = 8192


def _inflate(stream: bytes, size: int) -> Array:
    try:
        lines = zlib.decompressobj().decompress(stream, size)
    except zlib.error as error:
        raise InvalidArgumentError(f"bad PNG data: {error}") from None
    if len(lines) < size:
        raise InvalidArgumentError("the PNG has too few pixels")
    return np.frombuffer(lines, np.uint8)


def _filtered_size(height: int, width: int, bits: int) -> int:
    return height * (1 + (width * bits + 7) // 8)


def _unpack(lines: Array, height: int, width: int, samples: int, depth: int) -> Array:
    rows = unfilter_png(lines, height, max(1, samples * depth // 8))
    if depth == 16:
        rows = rows.view(">u2").astype(np.uint16)
    elif depth < 8:
        shifts = np.arange(8 - depth, -1, -depth, dtype=np.uint8)
        rows = (rows[..., None] >> shifts & (1 << depth) - 1).reshape(len(rows), -1)[:, :width]
    return rows.reshape(len(rows), width, samples)


def _samples(stream: bytes, height: int, width: int, samples: int, depth: int, interlaced: bool) -> Array:
    if not interlaced:
        lines = _inflate(stream, _filtered_size(height, width, samples * depth))
        return _unpack(lines, height, width, samples, depth)
    pixels = np.empty((height, width, samples), np.uint16 if depth == 16 else np.uint8)
    parts = [pixels[y::down, x::across] for y, x, down, across in _ADAM7 if y < height and x < width]
    sizes = [_filtered_size(len(part), part.shape[1], samples * depth) for part in parts]
    for part, lines in zip(parts, np.split(_inflate(stream, sum(sizes)), np.cumsum(sizes))):
        part[...] = _unpack(lines, len(part), part.shape[1], samples, depth)
    return pixels


def _palette(colours: bytes, alphas: bytes) -> Array:
    require(0 < len(colours) <= 768 and len(colours) % 3 == 0, "the PNG has no valid palette")
    table = np.empty((256, 4), np.uint8)
    table[:, :3] = np.frombuffer(colours.ljust(768, b"\0"), np.uint8).reshape(256, 3)
    table[:, 3] = np.frombuffer(alphas[:256].ljust(256, b"\xff"), np.uint8)
    return table


def _gamma(chunks: dict[bytes, list[bytes]]) -> float:
    return _SRGB_GAMMA if b"sRGB" in chunks else int.from_bytes(chunks.get(b"gAMA", [b""])[0][:4]) / 100_000


def _to_grey(colour: Array, gamma: float) -> Array:
    """As libpng does, which weighs linear light if the file states a gamma that is not near 1."""
    if gamma == 0 or 0.95 <= gamma <= 1.05:
        grey = (colour @ _LUMA + (1 << 14 if colour.itemsize == 2 else 0)) >> 15
    else:
        largest = np.iinfo(colour.dtype).max
        levels = np.arange(largest + 1) / largest
        to_linear, from_linear = (
            (largest * levels**power + 0.5).astype(colour.dtype) for power in (1 / gamma, gamma)
        )
        grey = from_linear[(to_linear[colour] @ _LUMA + (1 << 14)) >> 15]
        grey = np.where((colour == colour[..., :1]).all(-1), colour[..., 0], grey)
    return grey.astype(colour.dtype)[..., None]


def _with_channels(pixels: Array, channels: int, depth: int, transparent: bytes, gamma: float) -> Array:
    """Grey or colour samples with or without alpha, as 1, 3 or 4 channels of 8 or 16 bits."""
    samples, largest = pixels.shape[2], (1 << depth) - 1
    colour = pixels[..., : 1 if samples < 3 else 3]
    alpha = pixels[..., colour.shape[2] :]
    if channels == 4 and samples % 2:
        if len(transparent) == 2 * samples:
            opaque = (colour != np.frombuffer(transparent, ">u2") & largest).any(-1, keepdims=True)
            alpha = opaque * pixels.dtype.type(max(largest, 255))
        else:
            # TensorFlow fills with the file's own largest value even if that is of under 8 bits.
            alpha = np.full_like(colour[..., :1], largest)
    if depth < 8:
        colour = colour * (255 // largest)
    if channels == 1:
        return colour if samples < 3 else _to_grey(colour, gamma)
    colour = colour.repeat(3, -1) if samples < 3 else colour
    return colour if channels == 3 else np.concatenate([colour, alpha], -1)


@lru_cache(64)
def _read_header(header: bytes) -> tuple[int, int, int, int, bool]:
    """The height, width, bits in a sample, kind of colour, and whether the rows are interlaced."""
    width, height, depth, kind, compression, filtering, interlace = _HEADER.unpack(header)
    known = kind in _SAMPLES and depth in _DEPTHS.get(kind, (8, 16)) and compression == filtering == 0
    require(known and width and height and interlace < 2, "the PNG's header is not valid")
    return height, width, depth, kind, interlace == 1


def decode(data: bytes, channels: int, wide: bool) -> Array:
    """As uint16 if `wide`, else as uint8."""
    found = png_chunks(data, len(SIGNATURE))
    header, alphas = b"".join(found.get(b"IHDR", ())), b"".join(found.get(b"tRNS", ()))
    if len(header) != _HEADER.size:
        raise InvalidArgumentError("the PNG has no header")
    height, width, depth, kind, is_interlaced = _read_header(header)
    check_size(width * height)
    pixels = _samples(b"".join(found.get(b"IDAT", ())), height, width, _SAMPLES[kind], depth, is_interlaced)
    if kind == _PALETTE:
        table = _palette(b"".join(found.get(b"PLTE", ())), alphas)
        if not alphas:
            table[:, 3] = (1 << depth) - 1
        kept = channels or (4 if alphas else 3)
        table = _to_grey(table[:, :3], _gamma(found)) if kept == 1 else table[:, :kept]
        pixels = table.take(pixels[..., 0], 0)
    elif depth < 8 or channels not in (0, pixels.shape[2]):
        pixels = _with_channels(pixels, channels or 1, depth, alphas, _gamma(found))
    if wide:
        return pixels if depth == 16 else pixels * np.uint16(257)
    return (pixels >> 8).astype(np.uint8) if depth == 16 else pixels


def _filtered(rows: Array, step: int) -> Array:
    """Each row after the filter that leaves its bytes smallest, and led by that filter's number."""
    padded = np.pad(rows, ((1, 0), (step, 0))).astype(np.int16)
    left, above, corner = padded[1:, :-step], padded[:-1, step:], padded[:-1, :-step]
    to_left, to_above, to_corner = (
        np.abs(above - corner),
        np.abs(left - corner),
        np.abs(left + above - 2 * corner),
    )
    paeth = np.where(
        (to_left <= to_above) & (to_left <= to_corner), left, np.where(to_above <= to_corner, above, corner)
    )
    guesses = (0, left, above, (left + above) >> 1, paeth)
    residues = np.stack([(rows - guess).astype(np.uint8) for guess in guesses])
    costs = np.minimum(residues, -residues).sum(-1, np.int64)
    if len(rows) == 1 or rows.shape[1] == step:
        costs = costs[:3]
    best = costs.argmin(0)
    return np.column_stack([best.astype(np.uint8), residues[best, np.arange(len(rows))]])


def _deflate(data: bytes, level: int) -> bytes:
    """With libpng's settings, so that the file is the one that TensorFlow writes."""
    window_bits = min(15, max(9, (len(data) + 261).bit_length()))
    deflater = zlib.compressobj(level, zlib.DEFLATED, window_bits, 9, zlib.Z_FILTERED)
    stream = deflater.compress(data) + deflater.flush()
    declared_bits = min(window_bits, max(8, (len(data) - 1).bit_length()))
    header = (declared_bits - 8) << 12 | zlib.DEFLATED << 8 | stream[1] & 0xE0
    return (header + 31 - header % 31).to_bytes(2) + stream[2:]


def encode(pixels: Array, level: int) -> bytes:
    height, width, samples = pixels.shape
    kind = (_GREY, _GREY_ALPHA, _RGB, _RGBA)[samples - 1]
    rows = pixels.astype(pixels.dtype.newbyteorder(">"), order="C").view(np.uint8).reshape(height, -1)
    stream = _deflate(_filtered(rows, samples * pixels.itemsize).tobytes(), level)
    chunks = [
        b"IHDR" + _HEADER.pack(width, height, 8 * pixels.itemsize, kind, 0, 0, 0),
        *(b"IDAT" + stream[start : start + _CHUNK_BYTES] for start in range(0, len(stream), _CHUNK_BYTES)),
        b"IEND",
    ]
    return SIGNATURE + b"".join(
        (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4) for chunk in chunks
    )
