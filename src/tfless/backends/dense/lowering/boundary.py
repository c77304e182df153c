"""The dtypes that the engine does not compute in. Halves are widened, and complex tensors split in two."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from tfless.backends.dense.ir.arithmetic import apply, cast
from tfless.backends.dense.ir.making import constant
from tfless.backends.dense.ir.moves import broadcast_to, stack, subscript
from tfless.backends.dense.ir.tensors import Tensor
from tfless.backends.dense.lowering.table import HALVES
from tfless.ir.dtypes import FLOAT32, DType, name_of

COMPLEX64 = np.dtype(np.complex64)


def is_half(dtype: DType) -> bool:
    return dtype.itemsize == 2 and name_of(dtype) in HALVES


def computed_dtype(dtype: DType) -> DType:
    return FLOAT32 if is_half(dtype) else dtype


def rounded(x: Tensor, dtype: DType) -> Tensor:
    """To the nearest number that a half of this dtype can hold."""
    return apply(f"round_{name_of(dtype)}", x)


def make_complex(real: Tensor, imaginary: Tensor | None) -> Tensor:
    if imaginary is None:
        imaginary = broadcast_to(constant(0, FLOAT32), real.shape)
    return Tensor("complex", [real, imaginary], COMPLEX64, real.shape)


def from_input(dtype: DType, shape: Sequence[int]) -> tuple[Tensor, Tensor]:
    """An input as it lies in memory, and as lowerings see it."""
    if dtype == COMPLEX64:
        pairs = Tensor("input", (), FLOAT32, (*shape, 2))
        return pairs, make_complex(subscript(pairs, ..., 0), subscript(pairs, ..., 1))
    stored = Tensor("input", (), dtype, shape)
    return stored, stored if stored.count == 0 else cast(stored, computed_dtype(dtype))


def from_constant(value: Any) -> Tensor:
    array = np.asarray(value)
    if array.dtype == COMPLEX64:
        return make_complex(constant(array.real), constant(array.imag))
    return constant(array, computed_dtype(array.dtype))


def to_result(x: Tensor, dtype: DType) -> Tensor:
    """As it must lie in memory."""
    if x.count == 0:
        return x
    return stack(x.inputs, -1) if x.op == "complex" else cast(x, dtype)
