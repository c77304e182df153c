"""Spectrograms and mel-frequency cepstral coefficients. TensorFlow computes both in double precision."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import Array
from tfless.kernels.registry import kernel, kernel_factory

_ENERGY_FLOOR = 1e-12


def fft_length_for(window_size: int, stride: int) -> int:
    if window_size < 2 or stride < 1:
        raise InvalidArgumentError("window_size must be at least 2, and stride at least 1")
    return 1 << (window_size - 1).bit_length()


def frame_count(sample_count: int, window_size: int, stride: int) -> int:
    return max((sample_count - window_size) // stride + 1, 0)


@lru_cache(maxsize=16)
def _hann_window(size: int) -> Array:
    return 0.5 - 0.5 * np.cos(2 * np.pi * np.arange(size) / size)


@kernel("AudioSpectrogram")
def audio_spectrogram(audio: Array, *, window_size: int, stride: int, magnitude_squared: bool) -> Array:
    fft_length = fft_length_for(window_size, stride)
    if audio.ndim != 2:
        raise InvalidArgumentError("the audio must have shape [samples, channels]")
    batch = audio.shape[1], frame_count(len(audio), window_size, stride)
    if 0 in batch:
        return np.zeros((*batch, fft_length // 2 + 1), np.float32)
    samples = audio.T.astype(np.float64)
    channel_step, step = samples.strides
    hop = step * min(stride, len(audio))
    frames = as_strided(samples, (*batch, window_size), (channel_step, hop, step), writeable=False)
    padded = np.zeros((*batch, fft_length))
    np.multiply(frames, _hann_window(window_size), out=padded[..., :window_size])
    parts = np.fft.rfft(padded).view(np.float64)
    parts *= parts
    power = (parts[..., ::2] + parts[..., 1::2]).astype(np.float32)
    return power if magnitude_squared else np.sqrt(power, out=power)


def _mel(frequency: Any) -> Any:
    return 1127 * np.log1p(frequency / 700)


@lru_cache(maxsize=16)
def _filterbank(
    bins: int, sample_rate: int, lowest: float, highest: float, channels: int
) -> tuple[int, Array] | None:
    """The first bin used, and the share of each bin from there on in each triangular mel channel.

    None if the channels reach beyond the last bin.
    """
    if bins < 2 or sample_rate < 1:
        raise InvalidArgumentError("the spectrogram needs at least two bins, and a positive sample rate")
    bin_width = 0.5 * sample_rate / (bins - 1)
    first, last = int(1.5 + lowest / bin_width), int(highest / bin_width)
    if last >= bins:
        return None
    spacing = (_mel(highest) - _mel(lowest)) / (channels + 1)
    positions = (_mel(np.arange(first, last + 1) * bin_width) - _mel(lowest)) / spacing
    return first, np.maximum(1 - np.abs(positions[:, None] - np.arange(1, channels + 1)), 0)


@kernel_factory("Mfcc")
def mfcc(
    *,
    lower_frequency_limit: float,
    upper_frequency_limit: float,
    filterbank_channel_count: int,
    dct_coefficient_count: int,
) -> Callable[[Array, Array], Array]:
    channels = filterbank_channel_count
    if not 0 <= lower_frequency_limit < upper_frequency_limit < np.inf:
        raise InvalidArgumentError("the frequency limits must be finite, in order and not negative")
    if not 1 <= dct_coefficient_count <= channels:
        raise InvalidArgumentError("dct_coefficient_count must be between 1 and filterbank_channel_count")
    angles = np.outer(np.arange(channels) + 0.5, np.arange(dct_coefficient_count)) * np.pi / channels
    cosines = np.sqrt(2 / channels) * np.cos(angles)

    def run(power: Array, sample_rate: Array) -> Array:
        if power.ndim != 3 or sample_rate.ndim:
            raise InvalidArgumentError("the spectrogram must have rank 3, and the sample rate be a scalar")
        bank = _filterbank(
            power.shape[2], int(sample_rate), lower_frequency_limit, upper_frequency_limit, channels
        )
        if bank is None:
            # TensorFlow logs this mistake and carries on, so a model may have been trained on the zeros.
            return np.zeros((*power.shape[:2], dct_coefficient_count), np.float32)
        first, weights = bank
        energies = np.sqrt(power[..., first : first + len(weights)], dtype=np.float64) @ weights
        return (np.log(np.maximum(energies, _ENERGY_FLOOR)) @ cosines).astype(np.float32)

    return run
