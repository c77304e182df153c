"""Adding ops beside their operands, and sizes that may be known only at run time."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np

from tfless.builder.arguments import add_op
from tfless.builder.operands import Operand, Output
from tfless.builder.scope import Scope
from tfless.errors import InvalidArgumentError, UnimplementedError
from tfless.ir.dtypes import DType, as_dtype
from tfless.ir.op_defs import op_def
from tfless.keras.tensors import rank_of, shape_of
from tfless.runtime.nests import leaves

Size: TypeAlias = "int | Output"
"""A number if it is known while the graph is built, and otherwise an int32 scalar."""
Axes: TypeAlias = int | Sequence[int] | None
"""None stands for all."""


def scope_of(*nests: Any) -> Scope:
    """The scope that made the first operand among these."""
    for item in leaves(nests):
        if isinstance(item, Operand):
            scope = item.as_handle().operation._scope
            assert isinstance(scope, Scope)
            return scope._plain()
    raise UnimplementedError("an op is applied to constants alone")


def outputs_of(name: str, /, *inputs: Any, **attrs: Any) -> list[Output]:
    """Add an op in the scope of its first operand."""
    return add_op(scope_of(inputs), op_def(name), inputs, attrs).outputs


def op(name: str, /, *inputs: Any, **attrs: Any) -> Output:
    """Add an op in the scope of its first operand, and give its first output."""
    return outputs_of(name, *inputs, **attrs)[0]


def tensor(value: Any, beside: Any, dtype: DType | None = None) -> Output:
    """`value` as an output. A literal gets `dtype`, and the scope of the operands in `beside`."""
    if isinstance(value, Operand):
        return value.as_output()
    if any(isinstance(item, Operand) for item in leaves(value)):
        return op("Pack", [tensor(item, value, _dtype_among(value)) for item in value])
    return scope_of(beside).constant(value, dtype)


def _dtype_among(nest: Any) -> DType:
    return next(item.dtype for item in leaves(nest) if isinstance(item, Operand))


def cast(x: Output, dtype: Any) -> Output:
    """`x` as it is if `dtype` is None."""
    if dtype is None or x.dtype == as_dtype(dtype):
        return x
    return op("Cast", x, DstT=dtype)


def known_size(x: Operand, axis: int) -> int:
    size = shape_of(x)[axis_of(x, axis)]
    if size is None:
        raise InvalidArgumentError(f"the size of axis {axis} must be known before the run")
    return size


def size_of(x: Output, axis: int) -> Size:
    size = shape_of(x)[axis_of(x, axis)]
    return op("Shape", x)[axis] if size is None else size


def sizes_of(x: Output) -> list[Size]:
    return [size_of(x, axis) for axis in range(rank_of(x))]


def product(sizes: Iterable[Size]) -> Size:
    total: Size = 1
    for size in sizes:
        total = total * size
    return total


def smaller(a: Size, b: Size) -> Size:
    return min(a, b) if isinstance(a, int) and isinstance(b, int) else op("Minimum", a, b)


def larger(a: Size, b: Size) -> Size:
    return max(a, b) if isinstance(a, int) and isinstance(b, int) else op("Maximum", a, b)


def as_list(items: Any) -> list[Any]:
    return list(items) if isinstance(items, list | tuple | np.ndarray) else [items]


def normal_axis(axis: int, rank: int) -> int:
    if not -rank <= axis < rank:
        raise InvalidArgumentError(f"there is no axis {axis} in a tensor of rank {rank}")
    return int(axis) % rank


def axis_of(x: Operand, axis: int) -> int:
    """The axis, counted from the first."""
    return normal_axis(axis, rank_of(x))


def axes_of(x: Operand, axes: Axes) -> list[int]:
    return list(range(rank_of(x))) if axes is None else [axis_of(x, axis) for axis in as_list(axes)]


def reshape(x: Output, sizes: Sequence[Size]) -> Output:
    return op("Reshape", x, sizes)


def transpose(x: Output, order: Sequence[int]) -> Output:
    return x if list(order) == sorted(order) else op("Transpose", x, order)


def move_axes(x: Output, source: Axes, destination: Axes) -> Output:
    moves = sorted(zip(axes_of(x, destination), axes_of(x, source)))
    order = [axis for axis in range(rank_of(x)) if axis not in axes_of(x, source)]
    for position, axis in moves:
        order.insert(position, axis)
    return transpose(x, order)


def swap_axes(x: Output, axis1: int, axis2: int) -> Output:
    order = list(range(rank_of(x)))
    first, second = axes_of(x, [axis1, axis2])
    order[first], order[second] = second, first
    return transpose(x, order)


def along(x: Output, axis: int, index: Any) -> Output:
    """Index or slice one axis."""
    return x[(*[slice(None)] * axis_of(x, axis), index)]


def where(condition: Output, if_true: Any, if_false: Any) -> Output:
    return op("SelectV2", condition, if_true, if_false)


def count_up(stop: Size, beside: Output) -> Output:
    """The int32 vector 0, 1, ... up to `stop`."""
    return op("Range", 0, tensor(stop, beside), 1)


def filled(sizes: Sequence[Size], value: Any, like: Output) -> Output:
    """A tensor with the dtype of `like`."""
    return op("Fill", sizes, tensor(value, like, like.dtype))


def pad_axis(x: Output, axis: int, before: Size, after: Size, value: Any = 0) -> Output:
    margins: list[list[Size]] = [[0, 0] for _ in shape_of(x)]
    margins[axis] = [before, after]
    return op("PadV2", x, margins, value)


def one_of(value: Any, allowed: Iterable[Any], what: str) -> Any:
    """`value`, once it is checked to be among those allowed."""
    if value not in list(allowed):
        raise UnimplementedError(f"{what} is {value!r}, not one of {', '.join(map(repr, allowed))}")
    return value
