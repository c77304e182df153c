"""GIF. Unlike a viewer, TensorFlow draws each frame over the last whatever its disposal method."""

from __future__ import annotations

import io
import itertools
import struct
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tfless.ir.dtypes import Array
from tfless.kernels.checks import require
from tfless.kernels.image.codecs import check_size
from tfless.native.pictures.decoding import expand_gif

_FRAME, _EXTENSION, _GRAPHIC_CONTROL = b",", b"!", b"\xf9"
_HAS_PALETTE, _INTERLACED = 0x80, 0x40
_PASSES = ((0, 8), (4, 8), (2, 4), (1, 2))


class _Frame(NamedTuple):
    left: int
    top: int
    width: int
    height: int
    interlaced: bool
    palette: bytes
    transparent: int
    root_bits: int
    data: bytes


def _read(file: io.BytesIO, size: int) -> bytes:
    data = file.read(size)
    require(len(data) == size, "the GIF is cut short")
    return data


def _blocks(file: io.BytesIO) -> bytes:
    return b"".join(iter(lambda: _read(file, _read(file, 1)[0]), b""))


def _palette(file: io.BytesIO, flags: int) -> bytes:
    return _read(file, 6 << (flags & 7)) if flags & _HAS_PALETTE else b""


def _frames(file: io.BytesIO) -> Iterator[_Frame]:
    shared_palette, transparent = _palette(file, _read(file, 13)[10]), -1
    while (marker := file.read(1)) in (_FRAME, _EXTENSION):
        if marker == _EXTENSION:
            label, body = _read(file, 1), _blocks(file)
            if label == _GRAPHIC_CONTROL and len(body) == 4 and body[0] & 1:
                transparent = body[3]
        else:
            left, top, width, height, flags = struct.unpack("<4HB", _read(file, 9))
            require(width and height, "a GIF frame is empty")
            palette, interlaced = _palette(file, flags) or shared_palette, bool(flags & _INTERLACED)
            yield _Frame(
                left, top, width, height, interlaced, palette, transparent, _read(file, 1)[0], _blocks(file)
            )
            transparent = -1


def _draw(frame: _Frame, canvas: Array) -> None:
    indices = np.empty((frame.height, frame.width), np.uint8)
    expand_gif(frame.data, frame.root_bits, indices.reshape(-1))
    if frame.interlaced:
        indices = indices[
            np.concatenate([np.arange(first, frame.height, step) for first, step in _PASSES]).argsort()
        ]
    area = canvas[frame.top : frame.top + frame.height, frame.left : frame.left + frame.width]
    indices = indices[: area.shape[0], : area.shape[1]]
    drawn, colours = indices != frame.transparent, np.frombuffer(frame.palette, np.uint8).reshape(-1, 3)
    require(
        colours.size and int(indices.max(initial=0, where=drawn)) < len(colours),
        "a GIF colour is not in its palette",
    )
    np.copyto(area, colours.take(indices, 0, mode="clip"), where=drawn[..., None])


def decode(data: bytes, animate: bool) -> Array:
    """[frames, height, width, 3]; only the first frame unless `animate`."""
    frames = list(itertools.islice(_frames(io.BytesIO(data)), None if animate else 1))
    require(frames, "the GIF has no frame")
    height, width = max(frame.height for frame in frames), max(frame.width for frame in frames)
    check_size(len(frames) * height * width)
    pixels = np.zeros((len(frames), height, width, 3), np.uint8)
    for index, frame in enumerate(frames):
        if index:
            pixels[index] = pixels[index - 1]
        _draw(frame, pixels[index])
    return pixels
