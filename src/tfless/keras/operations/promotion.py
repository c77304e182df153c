"""Keras 3's rules for the dtype of a result."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfless.builder.operands import Output
from tfless.ir.dtypes import FLOAT32, FLOAT64, INT32, INT64, DType, is_float
from tfless.keras.operations.operands import cast, tensor

_NARROWED = {"int64": "int32", "uint64": "uint32", "float64": "float32", "complex128": "complex64"}


def _kind(dtype: DType) -> int:
    """Booleans, integers, floats and complex numbers are promoted in this order."""
    return 2 if is_float(dtype) else {"b": 0, "c": 3}.get(dtype.kind, 1)


def result_dtype(dtypes: list[DType]) -> DType:
    """A 64-bit result needs a 64-bit operand."""
    highest = max(map(_kind, dtypes))
    rivals = {dtype for dtype in dtypes if min(_kind(dtype), 2) == min(highest, 2)}
    if len(rivals) == 1:
        return rivals.pop()
    dtype = np.result_type(*(FLOAT32 if is_float(x) and x.itemsize < 4 else x for x in rivals))
    if any(x.name in _NARROWED for x in dtypes):
        return dtype
    return np.dtype(_NARROWED.get(dtype.name, dtype.name))


def promote(*values: Any) -> list[Output]:
    """The values as tensors of one dtype. A Python number counts as an int32 or float32 tensor."""
    tensors = [tensor(value, values) for value in values]
    dtype = result_dtype([x.dtype for x in tensors])
    return [cast(x, dtype) for x in tensors]


def promote_weakly(*values: Any) -> list[Output]:
    """The values as tensors of one dtype. A Python number only decides its kind, not its width."""
    strong = [tensor(x, values) for x in values if not isinstance(x, int | float)]
    dtypes = [x.dtype for x in strong]
    for number in (x for x in values if isinstance(x, int | float)):
        own = tensor(number, values).dtype
        if all(_kind(own) > _kind(dtype) for dtype in dtypes):
            dtypes.append(own)
    dtype = result_dtype(dtypes)
    return [cast(tensor(x, values, dtype if isinstance(x, int | float) else None), dtype) for x in values]


def as_float(x: Output) -> Output:
    if _kind(x.dtype) >= 2:
        return x
    return cast(x, FLOAT64 if x.dtype.itemsize == INT64.itemsize else FLOAT32)


def as_countable(x: Output) -> Output:
    """Booleans and short integers are summed and multiplied in 32 bits."""
    if _kind(x.dtype) >= 2 or x.dtype.itemsize >= 4:
        return x
    return cast(x, np.uint32 if x.dtype.kind == "u" else INT32)


def at_least_float32(x: Output) -> Output:
    return cast(x, result_dtype([x.dtype, FLOAT32]))
