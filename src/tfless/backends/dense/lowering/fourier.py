"""Lowerings of Fourier transforms, and of the ops that make or take apart complex numbers."""

from __future__ import annotations

import math
from collections.abc import Callable

from tfless.backends.dense.ir.arithmetic import add, apply, divide
from tfless.backends.dense.ir.making import constant, make
from tfless.backends.dense.ir.moves import (
    broadcast_to,
    concatenate,
    contiguous,
    flip,
    move_axis,
    narrow,
    require,
    reshape,
    subscript,
)
from tfless.backends.dense.ir.tensors import Tensor
from tfless.backends.dense.lowering.boundary import make_complex
from tfless.backends.dense.lowering.table import COMPLEX, FREE, HEAVY, lowering
from tfless.ir.dtypes import FLOAT32
from tfless.kernels.signal.fourier import SUFFIXES

_LONGEST = 1 << 16
_LARGEST_FACTOR = 61
"""A prime factor of the length costs time in proportion to itself."""

lowering("Real", dtypes=COMPLEX, gain=FREE)(lambda x: x.inputs[0])
lowering("Imag", dtypes=COMPLEX, gain=FREE)(lambda x: x.inputs[1])
lowering("ComplexAbs", dtypes=COMPLEX)(lambda x: apply("hypot", *x.inputs))
lowering("Angle", dtypes=COMPLEX)(lambda x: apply("arctan2", x.inputs[1], x.inputs[0]))
lowering("Conj", dtypes=COMPLEX)(lambda x: make_complex(x.inputs[0], apply("negative", x.inputs[1])))


@lowering("Complex", dtypes=COMPLEX, gain=FREE)
def join_parts(real: Tensor, imaginary: Tensor) -> Tensor:
    shape = add(real, imaginary).shape
    return make_complex(broadcast_to(real, shape), broadcast_to(imaginary, shape))


def _has_small_factors(length: int) -> bool:
    for factor in range(2, _LARGEST_FACTOR + 1):
        while length % factor == 0:
            length //= factor
    return length == 1


def _transform(parts: list[Tensor], axis: int, bins: int | None = None) -> list[Tensor]:
    """The real and imaginary parts of the first `bins` frequencies. A real signal has only one part."""
    rows = [move_axis(part, axis, -1) for part in parts]
    *batch, length = rows[0].shape
    length = int(length)
    require(0 < length <= _LONGEST and _has_small_factors(length), "the length has no fast transform")
    bins = bins or length
    inputs = [contiguous(reshape(part, (math.prod(batch), length))) for part in rows]
    spectrum = make("fourier", inputs, FLOAT32, (2, math.prod(batch), bins))
    return [move_axis(reshape(subscript(spectrum, part), (*batch, bins)), -1, axis) for part in (0, 1)]


def _inverse(parts: list[Tensor], axis: int) -> list[Tensor]:
    """Swapping the parts before and after turns the forward transform into its inverse."""
    return [divide(part, part.shape[axis]) for part in _transform(parts[::-1], axis)[::-1]]


def _cropped(x: Tensor, lengths: list[int]) -> Tensor:
    require(all(length > 0 for length in lengths), "a tensor is empty")
    for axis, length in enumerate(lengths, x.rank - len(lengths)):
        x = narrow(x, axis, 0, length)
    return x


def _complex_transform(
    rank: int, along: Callable[[list[Tensor], int], list[Tensor]]
) -> Callable[..., Tensor]:
    def lower(x: Tensor) -> Tensor:
        parts = x.inputs
        for axis in range(x.rank - rank, x.rank):
            parts = along(parts, axis)
        return make_complex(*parts)

    return lower


def real_forward(x: Tensor, lengths: list[int]) -> Tensor:
    parts = _transform([_cropped(x, lengths)], x.rank - 1, int(lengths[-1]) // 2 + 1)
    for axis in range(x.rank - len(lengths), x.rank - 1):
        parts = _transform(parts, axis)
    return make_complex(*parts)


def real_inverse(spectrum: Tensor, lengths: list[int]) -> Tensor:
    last, length = spectrum.rank - 1, int(lengths[-1])
    parts = [_cropped(part, [*lengths[:-1], length // 2 + 1]) for part in spectrum.inputs]
    for axis in range(spectrum.rank - len(lengths), last):
        parts = _inverse(parts, axis)
    # The frequencies that are left out mirror the others. Those that mirror themselves count as real.
    real, imaginary = parts
    zero = broadcast_to(constant(0, FLOAT32), (*real.shape[:-1], 1))
    real_parts, imaginary_parts = [real], [zero] * (2 - length % 2)
    if (mirrored := (length - 1) // 2) > 0:
        real_parts.append(flip(narrow(real, last, 1, mirrored), last))
        inner = narrow(imaginary, last, 1, mirrored)
        imaginary_parts.insert(1, inner)
        imaginary_parts.append(apply("negative", flip(inner, last)))
    require(length > 0, "a tensor is empty")
    return _inverse([concatenate(real_parts, last), concatenate(imaginary_parts, last)], last)[0]


for _rank, _suffix in SUFFIXES.items():
    lowering(f"FFT{_suffix}", dtypes=COMPLEX, gain=HEAVY)(_complex_transform(_rank, _transform))
    lowering(f"IFFT{_suffix}", dtypes=COMPLEX, gain=HEAVY)(_complex_transform(_rank, _inverse))
    lowering(f"RFFT{_suffix}", dtypes=COMPLEX, static="fft_length", gain=HEAVY)(real_forward)
    lowering(f"IRFFT{_suffix}", dtypes=COMPLEX, static="fft_length", gain=HEAVY)(real_inverse)
