"""How each kind of branch and loop reads its condition."""

from __future__ import annotations

import numpy as np

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import Array, DType, is_opaque, storage_dtype
from tfless.ir.facts import Shape
from tfless.ir.op_defs import define_op
from tfless.kernels.registry import kernel

define_op("_SwitchPredicate", ["predicate: bool"], ["checked: bool"])
define_op("_CaseIndex", ["index: int32"], ["branch: int32"], {"count": "int"})


@kernel("_SwitchPredicate")
def switch_predicate(predicate: Array) -> Array:
    if predicate.ndim:
        raise InvalidArgumentError("the predicate must be a scalar")
    return predicate


@kernel("ToBool")
def to_bool(tensor: Array) -> np.bool_:
    return np.bool_(tensor.size > 0 if tensor.ndim else bool(tensor))


@kernel("_CaseIndex")
def case_index(index: Array, *, count: int) -> np.int32:
    if index.ndim:
        raise InvalidArgumentError("the branch index must be a scalar")
    return np.int32(index if 0 <= index < count else count - 1)


@kernel("FakeParam")
def fake_param(*, dtype: DType, shape: Shape) -> Array:
    """Stands for a value that only the other branch of an If computes. Nothing reads it."""
    sizes = () if is_opaque(dtype) else tuple(size or 0 for size in shape or ())
    return np.full(sizes, b"" if dtype.kind == "O" else 0, storage_dtype(dtype))
