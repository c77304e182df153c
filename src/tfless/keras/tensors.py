"""What passes between layers: operands, with their masks, in lists and dicts."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from tfless.builder.arguments import build
from tfless.builder.operands import Operand, Output
from tfless.builder.scope import Scope
from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import DType
from tfless.ir.signatures import Ragged, Sparse, TensorSpec


class Masked(Operand):
    """An operand with Keras's mask, which is true at the steps that count. An op on it drops the mask."""

    __slots__ = ("mask", "value")

    def __init__(self, value: Output, mask: Operand | None) -> None:
        self.value, self.mask = value, mask

    def as_output(self) -> Output:
        return self.value


def mask_of(x: Any) -> Operand | None:
    return x.mask if isinstance(x, Masked) else None


def with_mask(x: Operand, mask: Operand | None) -> Operand:
    """`x` with this mask in place of its own, or with none."""
    return x.as_output() if mask is None else Masked(x.as_output(), mask)


def is_nest(item: Any) -> bool:
    """A `Ragged`, `Sparse` or `TensorSpec` stands for one tensor, and is not a nest."""
    return isinstance(item, list | tuple | Mapping) and not isinstance(item, Ragged | Sparse | TensorSpec)


def flatten(nest: Any) -> list[Any]:
    """The leaves in Keras's order, in which a dict's keys are sorted."""
    if not is_nest(nest):
        return [nest]
    items = [nest[key] for key in sorted(nest)] if isinstance(nest, Mapping) else nest
    return [leaf for item in items for leaf in flatten(item)]


def map_nest(function: Callable[[Any], Any], nest: Any) -> Any:
    """The same structure with `function` of each leaf, which is called in the order of `flatten`."""
    if not is_nest(nest):
        return function(nest)
    if isinstance(nest, Mapping):
        mapped = {key: map_nest(function, nest[key]) for key in sorted(nest)}
        return {key: mapped[key] for key in nest}
    items = [map_nest(function, item) for item in nest]
    return items if isinstance(nest, list) else tuple(items)


def cast(scope: Scope, x: Operand, dtype: DType) -> Operand:
    """`x` in `dtype`, with its mask."""
    if x.dtype == dtype:
        return x
    return with_mask(build(scope, "Cast", x, DstT=dtype), mask_of(x))


def shape_of(x: Operand) -> tuple[int | None, ...]:
    """The static shape, for a layer that needs to know the rank."""
    if (shape := x.shape) is None:
        raise InvalidArgumentError("the rank of its input is unknown")
    return shape


def rank_of(x: Operand) -> int:
    return len(shape_of(x))


def size_of(scope: Scope, x: Operand, axis: int) -> Any:
    """The size of an axis: an int where that is known, and otherwise an int32 operand."""
    size = shape_of(x)[axis]
    return build(scope, "Shape", x)[axis] if size is None else size


def sizes_of(scope: Scope, x: Operand) -> list[Any]:
    """`size_of` each axis. An op takes such a list as a vector."""
    return [size_of(scope, x, axis) for axis in range(rank_of(x))]


def to_channels_last(scope: Scope, x: Operand) -> Output:
    return build(scope, "Transpose", x, [0, *range(2, rank_of(x)), 1])


def to_channels_first(scope: Scope, x: Operand) -> Output:
    last = rank_of(x) - 1
    return build(scope, "Transpose", x, [0, last, *range(1, last)])
