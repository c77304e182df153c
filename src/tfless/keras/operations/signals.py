"""Fourier transforms, and cutting a signal into frames."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from tfless import limits
from tfless.builder.operands import Output
from tfless.ir.dtypes import FLOAT64, Array
from tfless.keras.operations.elementwise import imaginary, real, to_complex
from tfless.keras.operations.operands import (
    Axes,
    axes_of,
    axis_of,
    count_up,
    known_size,
    larger,
    move_axes,
    one_of,
    op,
    pad_axis,
    reshape,
    size_of,
    sizes_of,
)
from tfless.keras.operations.registry import KERAS_OPS, TF_FUNCTIONS, keras_op, tf_function
from tfless.keras.tensors import rank_of

_LEVELS = {"hann": 0.5, "hamming": 0.54}


def check_table(*sizes: int) -> None:
    """Refuse a table of doubles that a config's numbers make too large."""
    limits.check(math.prod(sizes) * FLOAT64.itemsize, limits.MAX_DECLARED_TENSOR_BYTES, "bytes in a table")


def window_of(window: Any, length: int) -> Array:
    """None is a rectangle. TensorFlow's periodic windows are symmetric when their length is odd."""
    check_table(length)
    if window is None or length == 1:
        return np.ones(length)
    if not isinstance(window, str):
        return np.asarray(window)
    level = _LEVELS[one_of(window, _LEVELS, "the window")]
    return level - (1 - level) * np.cos(2 * np.pi * np.arange(length) / (length - length % 2))


@tf_function("signal.frame")
def frames(
    x: Output, frame_length: int, frame_step: int, pad_end: bool = False, pad_value: Any = 0, axis: int = -1
) -> Output:
    axis, length = axis_of(x, axis), size_of(x, axis)
    count = larger((length - frame_length) // frame_step + 1, 0)
    if pad_end:
        count = (length + frame_step - 1) // frame_step
        x = pad_axis(x, axis, 0, larger((count - 1) * frame_step + frame_length - length, 0), pad_value)
    # Gathering runs of samples is cheaper than gathering each.
    run, sizes = math.gcd(frame_length, frame_step), sizes_of(x)
    before, after = sizes[:axis], sizes[axis + 1 :]
    whole = x[(*[slice(None)] * axis, slice(sizes[axis] // run * run))]
    runs = reshape(whole, [*before, sizes[axis] // run, run, *after])
    places = count_up(count, x)[:, None] * (frame_step // run) + count_up(frame_length // run, x)
    return reshape(op("GatherV2", runs, places, axis), [*before, count, frame_length, *after])


@keras_op("ExtractSequences")
def extract_sequences(x: Output, sequence_length: int, sequence_stride: int) -> Output:
    return frames(x, sequence_length, sequence_stride)


@tf_function("signal.overlap_and_add")
def overlap_and_add(x: Output, frame_step: int) -> Output:
    count, length = size_of(x, -2), size_of(x, -1)
    places = count_up(count, x)[:, None] * frame_step + count_up(length, x)
    sums = op("UnsortedSegmentSum", move_axes(x, [-2, -1], [0, 1]), places, (count - 1) * frame_step + length)
    return move_axes(sums, 0, -1)


def _fitted(x: Output, lengths: Sequence[Any]) -> Output:
    """The last axes padded with zeros to at least these lengths."""
    for axis, length in enumerate(lengths, -len(lengths)):
        missing = larger(length - size_of(x, axis), 0)
        x = x if isinstance(missing, int) and missing == 0 else pad_axis(x, axis, 0, missing)
    return x


def _real_fft(rank: int, x: Output, fft_length: Any = None) -> Output:
    lengths = fft_length or sizes_of(x)[-rank:]
    name = "RFFT" if rank == 1 else f"RFFT{rank}D"
    return op(name, _fitted(x, lengths), lengths, Tcomplex=np.result_type(x.dtype, np.complex64))


def _inverse_real_fft(rank: int, x: Output, fft_length: Any = None) -> Output:
    lengths = fft_length or [*sizes_of(x)[-rank:-1], 2 * (size_of(x, -1) - 1)]
    fitted = _fitted(x, [*lengths[:-1], lengths[-1] // 2 + 1])
    return op("IRFFT" if rank == 1 else f"IRFFT{rank}D", fitted, lengths, Treal=np.finfo(x.dtype).dtype)


for _rank, _suffix in enumerate(["", "2d", "3d"], start=1):
    TF_FUNCTIONS[f"signal.rfft{_suffix}"] = partial(_real_fft, _rank)
    TF_FUNCTIONS[f"signal.irfft{_suffix}"] = partial(_inverse_real_fft, _rank)


def _parts(x: Output) -> list[Output]:
    return [real(x), imaginary(x)]


def _of_parts(name: str, x: Sequence[Output]) -> list[Output]:
    return _parts(op(name, to_complex(*x)))


KERAS_OPS.update(
    FFT=partial(_of_parts, "FFT"),
    FFT2=partial(_of_parts, "FFT2D"),
    IFFT2=partial(_of_parts, "IFFT2D"),
    RFFT=lambda x, fft_length=None: _parts(_real_fft(1, x, fft_length and [fft_length])),
    IRFFT=lambda x, fft_length=None: _inverse_real_fft(1, to_complex(*x), fft_length and [fft_length]),
)


def _centred_window(window: Any, length: int, fft_length: int) -> Array:
    if window is None:
        return window_of(None, fft_length)
    check_table(fft_length)
    before = (fft_length - length) // 2
    return np.pad(window_of(window, length), (before, fft_length - length - before))


@keras_op("STFT")
def stft(
    x: Output,
    sequence_length: int,
    sequence_stride: int,
    fft_length: int,
    window: Any = "hann",
    center: bool = True,
) -> list[Output]:
    if center:
        x = op("MirrorPad", x, [[0, 0]] * (rank_of(x) - 1) + [[fft_length // 2] * 2], mode="REFLECT")
    weights = _centred_window(window, sequence_length, fft_length)
    return _parts(_real_fft(1, frames(x, fft_length, sequence_stride) * weights))


@keras_op("ISTFT")
def inverse_stft(
    x: Sequence[Output],
    sequence_length: int,
    sequence_stride: int,
    fft_length: int,
    length: int | None = None,
    window: Any = "hann",
    center: bool = True,
) -> Output:
    pieces = _inverse_real_fft(1, to_complex(*x), [fft_length])
    if window is not None:
        weights = _centred_window(window, sequence_length, fft_length)
        phases = np.arange(fft_length) % sequence_stride
        with np.errstate(invalid="ignore"):
            pieces *= weights / np.bincount(phases, weights**2)[phases]
    margin = fft_length // 2 if center else 0
    return overlap_and_add(pieces, sequence_stride)[
        ..., margin : margin + length if length else -margin or None
    ]


@tf_function("signal.stft")
def tf_stft(
    x: Output, frame_length: int, frame_step: int, fft_length: int | None = None, pad_end: bool = False
) -> Output:
    windowed = frames(x, frame_length, frame_step, pad_end) * window_of("hann", frame_length)
    return _real_fft(1, windowed, [fft_length or 2 ** math.ceil(math.log2(frame_length))])


@tf_function("signal.mfccs_from_log_mel_spectrograms")
def cepstrum(x: Output) -> Output:
    bins = known_size(x, -1)
    check_table(bins, bins)
    cosines = np.cos(np.pi / bins * np.outer(np.arange(bins) + 0.5, np.arange(bins)))
    return (x[..., None, :] @ (cosines * math.sqrt(2 / bins)))[..., 0, :]


def _shifted(sign: int, x: Output, axes: Axes = None) -> Output:
    return op("Roll", x, [sign * (size_of(x, axis) // 2) for axis in axes_of(x, axes)], axes_of(x, axes))


TF_FUNCTIONS.update({"signal.fftshift": partial(_shifted, 1), "signal.ifftshift": partial(_shifted, -1)})
