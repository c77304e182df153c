"""WAV files of 16-bit PCM samples."""

from __future__ import annotations

import struct

import numpy as np

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import Array
from tfless.kernels.registry import kernel

_CHUNK = struct.Struct("<4sI")
_FORMAT = struct.Struct("<HHIIHH")
"""Encoding, channels, frames a second, bytes a second, bytes a frame, bits a sample."""
_PCM = 1
_FULL_SCALE = 2**15
_PREAMBLE_CHUNKS = (b"JUNK", b"bext", b"iXML", b"qlty", b"mext", b"levl", b"link", b"axml")


def _read_format(data: bytes) -> tuple[int, int, int]:
    """The number of channels, the sample rate, and the offset of the chunks that follow."""
    if data[:4] != b"RIFF" or data[8:12] != b"WAVE":
        raise InvalidArgumentError("not a WAV file")
    offset = 12
    name, size = _CHUNK.unpack_from(data, offset)
    while name in _PREAMBLE_CHUNKS:
        offset += _CHUNK.size + size
        name, size = _CHUNK.unpack_from(data, offset)
    if name != b"fmt " or size not in (16, 18):
        raise InvalidArgumentError(f"expected a format chunk of 16 or 18 bytes, not {name!r} of {size}")
    offset += _CHUNK.size
    encoding, channels, rate, byte_rate, frame_size, bits = _FORMAT.unpack_from(data, offset)
    if encoding != _PCM or bits != 16:
        raise InvalidArgumentError("only 16-bit PCM can be read")
    if not channels or frame_size != 2 * channels or byte_rate != frame_size * rate:
        raise InvalidArgumentError("the sizes in the WAV header do not agree")
    return channels, rate, offset + size


def _read_frames(data: bytes, offset: int, channels: int) -> Array:
    frames = None
    while offset < len(data):
        name, size = _CHUNK.unpack_from(data, offset)
        offset += _CHUNK.size
        if size >= 2**31:
            raise InvalidArgumentError(f"the chunk {name!r} is too large")
        if name == b"data":
            size -= size % (2 * channels)
            if frames is not None or offset + size > len(data):
                raise InvalidArgumentError("the data chunk is repeated or cut short")
            frames = np.frombuffer(data, "<i2", size // 2, offset).reshape(-1, channels)
        offset += size
    if frames is None:
        raise InvalidArgumentError("the WAV file has no data chunk")
    return frames


@kernel("DecodeWav")
def decode_wav(contents: Array, *, desired_channels: int, desired_samples: int) -> tuple[Array, np.int32]:
    """Missing frames are silent, and missing channels repeat the last one."""
    if contents.ndim:
        raise InvalidArgumentError("the contents must be a scalar")
    try:
        channels, rate, offset = _read_format(contents.item())
        frames = _read_frames(contents.item(), offset, channels)
    except struct.error:
        raise InvalidArgumentError("the WAV file is cut short") from None
    length = len(frames) if desired_samples == -1 else desired_samples
    audio = np.zeros((length, channels if desired_channels == -1 else desired_channels), np.float32)
    if audio.shape[1] != channels:
        frames = frames[:length].take(np.arange(audio.shape[1]), axis=1, mode="clip")
    np.multiply(frames[:length], np.float32(1 / _FULL_SCALE), out=audio[: len(frames)])
    return audio, np.int32(rate)


@kernel("EncodeWav")
def encode_wav(audio: Array, sample_rate: Array) -> bytes:
    if audio.ndim != 2 or sample_rate.ndim:
        raise InvalidArgumentError("the audio must have shape [samples, channels], and the rate be a scalar")
    channels, rate = audio.shape[1], int(sample_rate)
    if not 0 < channels < 2**15 or not 0 < 2 * channels * rate < 2**32 or audio.size >= 2**31 - 22:
        raise InvalidArgumentError("a WAV file cannot have this sample rate, length or number of channels")
    scaled = audio.astype(np.float64) * _FULL_SCALE
    rounded = np.trunc(scaled + np.copysign(0.5, scaled))
    samples = rounded.clip(-_FULL_SCALE, _FULL_SCALE - 1).astype("<i2").tobytes()
    layout = _FORMAT.pack(_PCM, channels, rate, 2 * channels * rate, 2 * channels, 16)
    body = b"WAVE" + _CHUNK.pack(b"fmt ", len(layout)) + layout + _CHUNK.pack(b"data", len(samples)) + samples
    return _CHUNK.pack(b"RIFF", len(body)) + body
