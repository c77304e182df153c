"""WAV files as the samples that TensorFlow's DecodeWav gives."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from tfless.batch.fields import Field
from tfless.batch.numbers import narrowed
from tfless.errors import InvalidArgumentError, OpError
from tfless.ir.dtypes import Array, string_array
from tfless.ir.facts import Dim

_FULL_SCALE = 2**15


class _Layout(NamedTuple):
    samples: Dim
    channels: Dim
    channels_first: bool = False


def _layout(shape: tuple[Dim, ...]) -> _Layout:
    """How a sound lies in an input of this shape. Of two axes, the shorter has the channels."""
    if len(shape) == 1:
        return _Layout(shape[0], 1)
    first, last = shape[-2:]
    if first is not None and (last is None or first < last):
        return _Layout(last, first, channels_first=True)
    return _Layout(first, last)


def is_wav(data: bytes) -> bool:
    return data[:4] == b"RIFF" and data[8:12] == b"WAVE"


def read_wav(data: bytes) -> tuple[Array, int]:
    """The samples from -1 to 1, as [samples, channels], and their rate. A fault raises ValueError."""
    from tfless.kernels.signal.wav import decode_wav

    try:
        audio, rate = decode_wav(string_array(data), desired_channels=-1, desired_samples=-1)
    except OpError as error:
        raise ValueError(f"the sound cannot be read: {error}") from None
    return audio, int(rate)


class Sounds(NamedTuple):
    """How a sound becomes an input."""

    sample_rate: int | None = None
    """The rate that every sound must have."""
    resize: bool = False
    """Whether a sound is cut, or padded with silence, to the input's length."""
    mono: bool = False
    """Whether its channels are averaged."""

    def decode(self, data: bytes, field: Field) -> Array:
        """The sound as the field's value. A fault of this one sound raises ValueError."""
        if field.shape == ():
            raise InvalidArgumentError(
                f"{field} has one value for each row, and is given a sound; if it takes one whole sound and"
                " no batch, pass --row-by-row"
            )
        audio, rate = read_wav(data)
        if self.sample_rate not in (None, rate):
            raise ValueError(
                f"the sound has {rate} samples a second, not {self.sample_rate}; resample it, or pass the"
                " model's own rate with --sample-rate"
            )
        shape = field.shape or (None,)
        samples, channels, channels_first = _layout(shape)
        if self.mono:
            audio = audio.mean(axis=1, keepdims=True)
        if channels not in (None, audio.shape[1]):
            fix = "; pass --mono to average them" if channels == 1 else ""
            raise ValueError(
                f"the sound's channels number {audio.shape[1]}, and {field} takes {channels}{fix}"
            )
        if samples is not None and samples != len(audio):
            if not self.resize:
                raise ValueError(
                    f"the sound has {len(audio)} samples at {rate} a second, and {field} takes {samples};"
                    " pass --resize to cut it, or pad it with silence"
                )
            audio = np.pad(audio[:samples], [(0, max(samples - len(audio), 0)), (0, 0)])
        if field.dtype.kind in "iu":
            audio = np.rint(audio * _FULL_SCALE)
        audio = narrowed(audio, field.dtype)
        if len(shape) == 1:
            return audio[:, 0]
        return audio.T if channels_first else audio
