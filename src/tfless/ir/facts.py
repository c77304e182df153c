"""What is known of a tensor before it is computed."""

from __future__ import annotations

from typing import Any, NamedTuple, TypeAlias

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import DType, name_of
from tfless.limits import MAX_RANK

Dim: TypeAlias = int | None
"""None if unknown. In a dense region, the number may be a symbol: see `ir.sizes`."""
Shape: TypeAlias = tuple[Dim, ...] | None
"""A tuple with None for unknown sizes, or None for an unknown rank."""


class Fact(NamedTuple):
    """Never compare facts with `==`: they may hold arrays."""

    dtype: DType
    shape: Shape = None
    value: Any = None
    """The tensor itself, if it is constant."""
    entries: tuple[Dim, ...] | None = None
    """The known entries of a partly known integer vector, such as a shape."""
    content: tuple[Fact, ...] | None = None
    """What a resource or variant is declared to hold. Nothing enforces it, so only the builder reads it."""

    @property
    def rank(self) -> int | None:
        return None if self.shape is None else len(self.shape)

    def integers(self) -> tuple[Dim, ...] | None:
        """An integer scalar or vector as far as it is known, or None if even its length is not."""
        if self.value is not None:
            return tuple(self.value.reshape(-1).tolist()) if self.value.ndim <= 1 else None
        if self.entries is not None:
            return self.entries
        if self.shape == ():
            return (None,)
        if self.shape is not None and len(self.shape) == 1 and (length := self.shape[0]) is not None:
            return (None,) * length if isinstance(length, int) and length <= MAX_RANK else None
        return None

    def __str__(self) -> str:
        return name_of(self.dtype) + shape_text(self.shape)


def is_static(shape: Shape) -> bool:
    return shape is not None and None not in shape


def element_count(shape: Shape) -> int | None:
    if shape is None:
        return None
    count = 1
    for size in shape:
        if size is None:
            return None
        count *= size
    return count


def compatible(a: Shape, b: Shape) -> bool:
    """Whether one tensor could have both shapes."""
    if a is None or b is None:
        return True
    return len(a) == len(b) and all(x is None or y is None or x == y for x, y in zip(a, b))


def refine(a: Shape, b: Shape) -> Shape:
    """The shape of a tensor that has both shapes."""
    if a is None or b is None:
        return b if a is None else a
    if not compatible(a, b):
        raise InvalidArgumentError(f"shapes {shape_text(a)} and {shape_text(b)} do not agree")
    return tuple(y if x is None else x for x, y in zip(a, b))


def relax(a: Shape, b: Shape) -> Shape:
    """The shape of a tensor that has either shape."""
    if a is None or b is None or len(a) != len(b):
        return None
    return tuple(x if x == y else None for x, y in zip(a, b))


def shape_text(shape: Shape) -> str:
    if shape is None:
        return "[...]"
    return "[" + ", ".join("?" if size is None else str(size) for size in shape) + "]"
