"""Python's operators and slicing, as ops."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfless.builder.arguments import add_op, build
from tfless.builder.base_scope import BaseScope
from tfless.builder.operands import Operand, Output
from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import FLOAT32, FLOAT64, INT32, INT64, DType
from tfless.ir.op_defs import op_def

_BY_KIND = {
    ("AddV2", "O"): "Add",
    ("BitwiseAnd", "b"): "LogicalAnd",
    ("BitwiseOr", "b"): "LogicalOr",
    ("BitwiseXor", "b"): "NotEqual",
    ("Invert", "b"): "LogicalNot",
    ("Abs", "c"): "ComplexAbs",
}


def apply_operator(scope: BaseScope, op: str, dtype: DType, operands: tuple[Any, ...]) -> Output:
    """`scope` and `dtype` are those of the operand whose method Python called."""
    op = _BY_KIND.get((op, dtype.kind), op)
    if op == "RealDiv" and dtype.kind in "iu":
        wide = FLOAT32 if dtype.itemsize <= 2 else FLOAT64
        operands = tuple(
            build(scope, "Cast", x, DstT=wide) if isinstance(x, Operand) and x.dtype == dtype else x
            for x in operands
        )
    if op == "ComplexAbs":
        return build(scope, op, *operands, Tout=np.finfo(dtype).dtype)
    return Output(add_op(scope, op_def(op), operands, {}), 0)


def slice_operand(scope: BaseScope, tensor: Output, index: Any) -> Output:
    """NumPy's basic indexing. An index or a bound may be a scalar operand."""
    bounds: list[tuple[Any, Any, Any]] = []
    masks = dict.fromkeys(["begin_mask", "end_mask", "ellipsis_mask", "new_axis_mask", "shrink_axis_mask"], 0)
    for position, item in enumerate(index if isinstance(index, tuple) else (index,)):
        bit = 1 << position
        if item is Ellipsis or item is None:
            masks["new_axis_mask" if item is None else "ellipsis_mask"] |= bit
            bounds.append((0, 0, 1))
        elif isinstance(item, slice):
            if item.start is None:
                masks["begin_mask"] |= bit
            if item.stop is None:
                masks["end_mask"] |= bit
            bounds.append((_bound(item.start, 0), _bound(item.stop, 0), _bound(item.step, 1)))
        else:
            masks["shrink_axis_mask"] |= bit
            bounds.append((_bound(item, 0), item + 1, 1))
    flat = [item for triple in bounds for item in triple]
    is_wide = any(x.dtype == INT64 if isinstance(x, Operand) else not -(2**31) <= x < 2**31 for x in flat)
    dtype = INT64 if is_wide else INT32
    flat = [
        build(scope, "Cast", x, DstT=dtype) if isinstance(x, Operand) and x.dtype != dtype else x
        for x in flat
    ]
    return build(scope, "StridedSlice", tensor, flat[0::3], flat[1::3], flat[2::3], Index=dtype, **masks)


def _bound(item: Any, default: int) -> Any:
    if item is None:
        return default
    if isinstance(item, Operand):
        if item.dtype.kind == "i" and item.shape in ((), None):
            return item
    elif isinstance(item, int | np.integer) and not isinstance(item, bool):
        return item
    raise InvalidArgumentError(f"{item!r:.60} is not an integer scalar; ops.GatherV2 takes many indices")
