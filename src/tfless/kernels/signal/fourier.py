"""Fourier transforms over the last one, two or three axes."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import Array, DType
from tfless.kernels.checks import check_min_rank
from tfless.kernels.registry import kernel

SUFFIXES = {1: "", 2: "2D", 3: "3D"}
"""How an op's name gives its number of axes."""


def bin_count(length: int) -> int:
    """The number of distinct frequencies of a real signal."""
    return length // 2 + 1 if length else 0


def _lengths(tensor: Array, fft_length: Array, rank: int) -> list[int]:
    check_min_rank(tensor, rank, "the input")
    lengths = fft_length.tolist()
    if fft_length.shape != (rank,) or min(lengths) < 0:
        raise InvalidArgumentError(f"fft_length must be {rank} sizes, not {lengths}")
    return lengths


def _check_precisions(real: DType, complex_: DType) -> None:
    if 2 * real.itemsize != complex_.itemsize:
        raise InvalidArgumentError(f"{real} and {complex_} differ in precision")


def _check_long_enough(tensor: Array, needed: Sequence[int]) -> None:
    """A long axis is cropped, but a short one is not padded."""
    for size, least in zip(tensor.shape[-len(needed) :], needed):
        if 0 < size < least:
            raise InvalidArgumentError(f"the last axes must have sizes of at least {list(needed)}")


def _register(rank: int, suffix: str) -> None:
    axes = range(-rank, 0)

    @kernel(f"FFT{suffix}")
    def forward(signal: Array) -> Array:
        check_min_rank(signal, rank, "the input")
        for axis in axes if signal.size else ():
            signal = np.fft.fft(signal, axis=axis)
        return signal

    @kernel(f"IFFT{suffix}")
    def inverse(spectrum: Array) -> Array:
        check_min_rank(spectrum, rank, "the input")
        for axis in axes if spectrum.size else ():
            spectrum = np.fft.ifft(spectrum, axis=axis)
        return spectrum

    @kernel(f"RFFT{suffix}")
    def real_forward(signal: Array, fft_length: Array, *, Tcomplex: DType) -> Array:
        lengths = _lengths(signal, fft_length, rank)
        _check_precisions(signal.dtype, Tcomplex)
        _check_long_enough(signal, lengths)
        if not signal.size or 0 in lengths:
            return np.zeros((*signal.shape[:-rank], *lengths[:-1], bin_count(lengths[-1])), Tcomplex)
        spectrum = np.fft.rfft(signal, lengths[-1])
        for axis in axes[:-1]:
            spectrum = np.fft.fft(spectrum, lengths[axis], axis)
        return spectrum

    @kernel(f"IRFFT{suffix}")
    def real_inverse(spectrum: Array, fft_length: Array, *, Treal: DType) -> Array:
        lengths = _lengths(spectrum, fft_length, rank)
        _check_precisions(Treal, spectrum.dtype)
        _check_long_enough(spectrum, [*lengths[:-1], lengths[-1] // 2 + 1])
        if not spectrum.size or 0 in lengths:
            return np.zeros((*spectrum.shape[:-rank], *lengths), Treal)
        for axis in axes[:-1]:
            spectrum = np.fft.ifft(spectrum, lengths[axis], axis)
        return np.fft.irfft(spectrum, lengths[-1])


for _rank, _suffix in SUFFIXES.items():
    _register(_rank, _suffix)
