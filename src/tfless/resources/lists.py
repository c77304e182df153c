"""The containers that are values: lists, maps and optionals. None of them ever changes."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from typing import Any

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import Array, DType, Opaque
from tfless.ir.facts import Shape, refine
from tfless.resources import tensors
from tfless.resources.slots import NO_SLOTS, Slots


class TensorList(Opaque):
    """Item `i` is `slots.get(i)`, else row `i` of `rows`, else unset (None).

    `rows` lets a list stand for a tensor without taking it apart. Neither reaches beyond `length`.
    """

    __slots__ = ("element_dtype", "element_shape", "length", "limit", "rows", "slots")

    def __init__(
        self,
        element_dtype: DType,
        element_shape: Shape,
        length: int = 0,
        slots: Slots = NO_SLOTS,
        rows: Array | None = None,
        limit: int = -1,
    ) -> None:
        self.element_dtype = element_dtype
        self.element_shape = element_shape
        self.length = length
        self.slots = slots
        self.rows = rows
        self.limit = limit
        """The most items that pushing may lead to, or -1."""

    def get(self, index: int) -> Any:
        item = None if self.slots is NO_SLOTS else self.slots.get(index)
        if item is None and self.rows is not None and index < len(self.rows):
            return tensors.row(self.rows, index)
        return item

    def items(self) -> list[Any]:
        items = self.slots.first(self.length)
        if self.rows is not None:
            for index, row in enumerate(tensors.rows(self.rows)):
                if items[index] is None:
                    items[index] = row
        return items

    def as_tensor(self) -> Array | None:
        """The stacked items, where they are at hand."""
        if self.slots is NO_SLOTS and self.rows is not None and len(self.rows) == self.length > 0:
            return self.rows
        return None

    def with_item(self, index: int, item: Any) -> TensorList:
        """The list grows if `index` lies beyond its end."""
        length = self.length if index < self.length else index + 1
        slots = self.slots.set(index, item)
        return TensorList(self.element_dtype, self.element_shape, length, slots, self.rows, self.limit)

    def with_items(self, items: list[Any]) -> TensorList:
        return TensorList(
            self.element_dtype, self.element_shape, len(items), Slots.of(items), None, self.limit
        )

    def resized(self, length: int) -> TensorList:
        slots, rows = self.slots, self.rows
        if length < self.length:
            rows = None if rows is None else rows[:length]
            if slots is not NO_SLOTS:
                slots = (
                    slots.set(length, None) if length == self.length - 1 else Slots.of(slots.first(length))
                )
        return TensorList(self.element_dtype, self.element_shape, length, slots, rows, self.limit)

    def zeros_like(self) -> TensorList:
        if (whole := self.as_tensor()) is not None:
            rows = tensors.zeros_like(whole)
            return TensorList(self.element_dtype, self.element_shape, self.length, rows=rows)
        return self.with_items([None if item is None else tensors.zeros_like(item) for item in self.items()])

    def add(self, other: Any) -> TensorList:
        if other is tensors.EMPTY_VARIANT:
            return self
        if type(other) is not TensorList or other.element_dtype != self.element_dtype:
            raise InvalidArgumentError("a list can only be added to a list of the same dtype")
        if other.length != self.length:
            raise InvalidArgumentError(f"cannot add lists of lengths {self.length} and {other.length}")
        sums = [
            b if a is None else a if b is None else tensors.add(a, b)
            for a, b in zip(self.items(), other.items())
        ]
        shape = refine(self.element_shape, other.element_shape)
        return TensorList(self.element_dtype, shape, self.length, Slots.of(sums))


class TensorMap(Opaque):
    """Each slot is a small dict, from a key's contents to the key and its value."""

    __slots__ = ("length", "slots")
    _BUCKETS = 1 << 15

    def __init__(self, slots: Slots = NO_SLOTS, length: int = 0) -> None:
        self.slots, self.length = slots, length

    def _locate(self, key: Any) -> tuple[Hashable, int, dict[Hashable, tuple[Any, Any]]]:
        contents = (key.dtype, key.shape, tuple(key.flat) if key.dtype.hasobject else key.tobytes())
        index = hash(contents) % self._BUCKETS
        return contents, index, self.slots.get(index) or {}

    def get(self, key: Any) -> Any:
        contents, _, bucket = self._locate(key)
        return bucket[contents][1] if contents in bucket else None

    def with_value(self, key: Any, value: Any) -> TensorMap:
        """A value of None removes the key."""
        contents, index, old = self._locate(key)
        new = {**old, contents: (key, value)}
        if value is None:
            del new[contents]
        return TensorMap(self.slots.set(index, new), self.length + len(new) - len(old))

    def pairs(self) -> Iterator[tuple[Any, Any]]:
        for bucket in filter(None, self.slots.first(self._BUCKETS)):
            yield from bucket.values()

    def zeros_like(self) -> TensorMap:
        return TensorMap()

    def add(self, other: Any) -> TensorMap:
        if type(other) is not TensorMap:
            raise InvalidArgumentError("a map can only be added to a map")
        total = self
        for key, value in other.pairs():
            mine = self.get(key)
            total = total.with_value(key, value if mine is None else tensors.add(mine, value))
        return total


class Optional(Opaque):
    __slots__ = ("components",)

    def __init__(self, components: Sequence[Any] | None = None) -> None:
        self.components = components

    def zeros_like(self) -> Optional:
        return self if self.components is None else Optional([*map(tensors.zeros_like, self.components)])

    def add(self, other: Any) -> Optional:
        if type(other) is not Optional or len(self.components or ()) != len(other.components or ()):
            raise InvalidArgumentError("an optional can only be added to one with as many components")
        if self.components is None or other.components is None:
            return self
        return Optional([*map(tensors.add, self.components, other.components)])
