"""The mutable containers of TensorFlow 1's loops: tensor arrays and stacks."""

from __future__ import annotations

from typing import Any

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import DType, name_of
from tfless.ir.facts import Shape, compatible, is_static, refine, shape_text
from tfless.resources import tensors
from tfless.resources.manager import Resource


class _Closable(Resource):
    dtype: DType
    closed = False

    def check(self, dtype: DType | None = None) -> None:
        """Refuse use after closing, or as another dtype."""
        if self.closed:
            raise InvalidArgumentError(f"the {type(self).__name__} has been closed")
        if dtype is not None and dtype != self.dtype:
            raise InvalidArgumentError(
                f"the {type(self).__name__} holds {name_of(self.dtype)}, not {name_of(dtype)}"
            )


class TensorArray(_Closable):
    """Slots that are written once, except in a gradient, where writes add up."""

    def __init__(
        self,
        dtype: DType,
        size: int,
        element_shape: Shape,
        *,
        dynamic: bool = False,
        clears: bool = True,
        identical_shapes: bool = False,
        is_gradient: bool = False,
    ) -> None:
        super().__init__()
        self.dtype, self.size, self.element_shape = dtype, size, element_shape
        self.dynamic, self.clears, self.identical_shapes = dynamic, clears, identical_shapes
        self.is_gradient = is_gradient
        self._values: dict[int, Any] = {}
        self._shapes: dict[int, tuple[int, ...]] = {}
        """Of every written slot. One that has a shape but no value reads as zeros."""
        self._read: set[int] = set()
        self._has_summed = False
        self._gradients: dict[str, TensorArray] = {}

    def write(self, index: int, value: Any) -> None:
        shape = value.shape
        with self.lock:
            if not 0 <= index < self.size:
                if index < 0 or not self.dynamic:
                    raise InvalidArgumentError(f"cannot write index {index} of an array of size {self.size}")
                self.size = index + 1
            if shape != self.element_shape:
                if not compatible(shape, self.element_shape):
                    expected = shape_text(self.element_shape)
                    raise InvalidArgumentError(f"cannot write shape {shape_text(shape)} among {expected}")
                if self.identical_shapes:
                    self.element_shape = shape
            if index in self._read:
                raise InvalidArgumentError(f"cannot write index {index}, which has been read")
            if index in self._shapes:
                value = self._summed(index, value)
            self._values[index], self._shapes[index] = value, shape

    def _summed(self, index: int, value: Any) -> Any:
        if not self.is_gradient:
            raise InvalidArgumentError(f"index {index} has already been written")
        if value.shape != self._shapes[index]:
            held = shape_text(self._shapes[index])
            raise InvalidArgumentError(
                f"cannot add {tensors.describe(value)} to index {index}, of shape {held}"
            )
        if index not in self._values or value.size == 0:
            return value
        self._has_summed = True
        return tensors.add(self._values[index], value)

    def read(self, index: int) -> Any:
        with self.lock:
            if self.clears and index in self._read:
                raise InvalidArgumentError(f"index {index} was cleared when it was first read")
            value = self._values.pop(index, None) if self.clears else self._values.get(index)
            if value is None:
                value = self._zeros(index)
            self._read.add(index)
            return value

    def _zeros(self, index: int) -> Any:
        if index < 0 or (index >= self.size and not self.is_gradient):
            raise InvalidArgumentError(f"cannot read index {index} of an array of size {self.size}")
        shape: Any = self._shapes.get(index, self.element_shape)
        if not is_static(shape):
            if not (self.is_gradient and index < self.size):
                raise InvalidArgumentError(f"index {index} is unwritten, and its shape is not fully known")
            shape = ()
        self.size = max(self.size, index + 1)
        self._shapes[index] = shape
        return tensors.zeros(shape, self.dtype)

    def refine_shape(self, shape: Shape) -> None:
        with self.lock:
            self.element_shape = refine(self.element_shape, shape)

    def gradient(self, source: str, prefix: tuple[int, ...] = ()) -> TensorArray:
        """The array that sums the gradients from `source`, whose shapes start with `prefix`."""
        with self.lock:
            self.dynamic = False
            if self._has_summed:
                raise InvalidArgumentError("an array whose writes were summed has no gradient")
            if source not in self._gradients:
                shape = None if self.element_shape is None else prefix + self.element_shape
                made = self._gradients[source] = TensorArray(
                    self.dtype, self.size, shape, identical_shapes=self.identical_shapes, is_gradient=True
                )
                made._shapes = {index: prefix + shape for index, shape in self._shapes.items()}
            return self._gradients[source]

    def close(self) -> None:
        self.closed = True
        self._values.clear()


class Stack(_Closable):
    def __init__(self, dtype: DType, limit: int) -> None:
        super().__init__()
        self.dtype, self.limit = dtype, limit
        self._items: list[Any] = []

    def push(self, item: Any) -> None:
        with self.lock:
            if 0 <= self.limit <= len(self._items):
                raise InvalidArgumentError(f"the stack is full, at {self.limit} items")
            self._items.append(item)

    def pop(self) -> Any:
        with self.lock:
            if not self._items:
                raise InvalidArgumentError("the stack is empty")
            return self._items.pop()

    def close(self) -> None:
        self.closed = True
        self._items.clear()
