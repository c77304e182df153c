"""Spectrograms."""

from __future__ import annotations

import math

import numpy as np

from tfless.builder.arguments import build
from tfless.builder.operands import Operand, Output
from tfless.builder.scope import Scope
from tfless.ir.dtypes import Array
from tfless.keras.config import Config
from tfless.keras.operations.operands import (
    cast,
    one_of,
    op,
    pad_axis,
    reshape,
    sizes_of,
    swap_axes,
    transpose,
)
from tfless.keras.operations.promotion import at_least_float32
from tfless.keras.operations.reductions import reduce
from tfless.keras.operations.signals import check_table, stft
from tfless.keras.table import layer
from tfless.keras.weights import Weights

_EPSILON = 1e-7
_DECIBELS = 10 / math.log(10)


def _mel_filters(config: Config) -> Array:
    """A triangle for each band, evenly spaced in mels, over the frequencies of the transform."""
    bins, bands, highest = config["fft_length"] // 2 + 1, config["num_mel_bins"], config["sampling_rate"] / 2
    check_table(bins, bands)
    low, high = (
        math.log1p(hertz / 700) for hertz in (config["min_freq"], config["max_freq"] or int(highest))
    )
    edges = np.linspace(low, high, bands + 2)
    mels = np.log1p(np.linspace(0, highest, bins) / 700)[:, None]
    filters = np.maximum(0, 1 - np.abs(mels - edges[1:-1]) / (edges[1] - edges[0]))
    filters[0] = 0
    return filters


@layer(
    "MelSpectrogram",
    keys="""fft_length sequence_stride sequence_length window sampling_rate num_mel_bins min_freq max_freq
        power_to_db top_db mag_exp min_power ref_power""",
)
def mel_spectrogram(scope: Scope, config: Config, weights: Weights, x: Operand) -> Operand:
    samples = at_least_float32(cast(build(scope, "Identity", x), config.compute_dtype))
    length = config["sequence_length"] or config["fft_length"]
    real, imaginary = stft(samples, length, config["sequence_stride"], config["fft_length"], config["window"])
    power = real * real + imaginary * imaginary
    y = (power if config["mag_exp"] == 2 else power ** (config["mag_exp"] / 2)) @ _mel_filters(config)
    if config["power_to_db"]:
        reference = math.log(max(abs(config["ref_power"]), config["min_power"]))
        y = (op("Log", op("Maximum", y, config["min_power"])) - reference) * _DECIBELS
        # As in Keras, the floor follows the loudest value of the whole batch.
        y = op("Maximum", y, reduce("Max", y) - config["top_db"])
    return cast(swap_axes(y, -1, -2), config.compute_dtype)


@layer(
    "STFTSpectrogram",
    keys="mode frame_length frame_step fft_length window periodic scaling padding data_format expand_dims",
)
def stft_spectrogram(scope: Scope, config: Config, weights: Weights, x: Operand) -> Operand:
    """The transform is a convolution with weights, which training may have changed."""
    mode = one_of(config["mode"], ["log", "magnitude", "psd", "real", "imag", "angle", "stft"], "its mode")
    signals = build(scope, "Identity", x)
    signals = signals if config.is_channels_first else swap_axes(signals, 1, 2)
    batch, channels, length = sizes_of(signals)
    rows = reshape(signals, [batch * channels, 1, length, 1])
    step, padding = config["frame_step"] or config["frame_length"] // 2, config["padding"].upper()

    def part(name: str) -> Output:
        kernel = weights.take(f"{name}_kernel", (config["frame_length"], 1, None), dtype=rows.dtype)
        return op("Conv2D", rows, kernel[None], strides=[1, 1, step, 1], padding=padding)

    y = part(mode) if mode in ("real", "imag") else _combined(mode, part("real"), part("imag"))
    *_, frames, bins = sizes_of(y)
    y = reshape(y, [batch, channels, frames, bins])
    if config["expand_dims"]:
        return y if config.is_channels_first else transpose(y, [0, 2, 3, 1])
    y = reshape(swap_axes(y, 1, 2), [batch, frames, channels * bins])
    return swap_axes(y, 1, 2) if config.is_channels_first else y


def _combined(mode: str, real: Output, imaginary: Output) -> Output:
    if mode == "angle":
        return op("Atan2", imaginary, real)
    if mode == "stft":
        return op("ConcatV2", [real, imaginary], -1)
    power = real * real + imaginary * imaginary
    if mode == "psd":
        # All but the first and last frequency stand for their negatives too.
        return power + pad_axis(power[..., 1:-1], -1, 1, 1)
    magnitude = op("Sqrt", op("Maximum", power, _EPSILON))
    return magnitude if mode == "magnitude" else op("Log", op("Maximum", magnitude, _EPSILON))
