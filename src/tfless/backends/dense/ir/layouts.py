"""Strided views of a tensor's row-major contents."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from tfless.ir.sizes import divides, is_symbolic, same

Sizes: TypeAlias = tuple[int, ...]
Run: TypeAlias = tuple[int, int]
"""A size and a stride."""


class Layout(NamedTuple):
    """Element `index` of the view is number `offset + index · strides` of the contents.

    In a loop, `per_trip` more are skipped on each trip. Never compare layouts with `==`: that leaves guards.
    """

    shape: Sizes
    strides: Sizes
    offset: int = 0
    per_trip: int | None = None

    @classmethod
    def contiguous(cls, shape: Sequence[int]) -> Layout:
        strides = [1] * len(shape)
        for axis in range(len(shape) - 1, 0, -1):
            strides[axis - 1] = strides[axis] * shape[axis]
        return cls(tuple(shape), tuple(strides))

    def with_axes(self, axes: Sequence[Run]) -> Layout:
        return self._replace(
            shape=tuple(size for size, _ in axes), strides=tuple(stride for _, stride in axes)
        )

    def axes(self) -> list[Run]:
        return list(zip(self.shape, self.strides))

    def distinct_axes(self) -> list[Run]:
        """The axes, with a size of 1 for those that only repeat elements."""
        return [(1 if same(stride, 0) else size, stride) for size, stride in self.axes()]

    def runs(self) -> list[Run]:
        """The fewest axes that visit the same elements in the same order."""
        runs: list[Run] = []
        for size, stride in zip(self.shape, self.strides):
            if same(size, 1):
                continue
            if runs and same(runs[-1][1], size * stride):
                size *= runs.pop()[0]
            runs.append((size, stride))
        return runs

    def is_fixed(self) -> bool:
        """Whether it is the same for all sizes and in every trip."""
        return self.per_trip is None and not is_symbolic([*self.shape, *self.strides, self.offset])

    def is_contiguous(self) -> bool:
        runs = self.runs()
        return not runs or (len(runs) == 1 and same(runs[0][1], 1))

    def is_all_of(self, count: int) -> bool:
        """Whether this visits each of `count` elements, in order."""
        starts_at_zero = self.per_trip is None and same(self.offset, 0)
        return starts_at_zero and same(math.prod(self.shape), count) and self.is_contiguous()

    def permuted(self, order: Sequence[int]) -> Layout:
        axes = self.axes()
        return self.with_axes([axes[axis] for axis in order])

    def sliced(self, axis: int, start: int, count: int, step: int = 1) -> Layout:
        axes = self.axes()
        stride = self.strides[axis]
        axes[axis] = (count, stride * step)
        return self.with_axes(axes)._replace(offset=self.offset + start * stride)

    def broadcast_to(self, shape: Sequence[int]) -> Layout:
        """The shape must be one that this broadcasts to."""
        added = len(shape) - len(self.shape)
        strides = [0 if same(size, 1) else stride for size, stride in self.axes()]
        return self._replace(shape=tuple(shape), strides=(0,) * added + tuple(strides))

    def reshaped(self, shape: Sequence[int]) -> Layout | None:
        """None if no strides can give this shape, which must have as many elements."""
        runs = self.runs()
        strides = []
        for size in reversed(shape):
            if same(size, 1):
                strides.append(0)
                continue
            if not runs:
                return None
            length, stride = runs.pop()
            if not same(size, length):
                if not divides(size, length):
                    return None
                runs.append((length // size, stride * size))
            strides.append(stride)
        return self._replace(shape=tuple(shape), strides=tuple(reversed(strides)))

    def as_matrix(self, columns: int) -> tuple[list[Run], int] | None:
        """The axes that count rows of this many columns, and the columns' stride, if they have just one."""
        runs = self.runs()
        if same(columns, 1):
            return runs, 0
        if not runs:
            return None
        length, stride = runs.pop()
        if same(length, columns):
            return runs, stride
        if not divides(columns, length):
            return None
        return [*runs, (length // columns, stride * columns)], stride

    def split(self, count: int) -> tuple[Layout, Layout] | None:
        """The axes that count blocks of `count` elements, and the axes within a block."""
        outer = self.runs()
        inner: list[Run] = []
        while not same(count, 1):
            size, stride = outer.pop()
            if divides(size, count):
                count //= size
            elif divides(count, size):
                outer.append((size // count, stride * count))
                size, count = count, 1
            else:
                return None
            inner.insert(0, (size, stride))
        return self.with_axes(outer), self.with_axes(inner)

    def row_stride(self, columns: int) -> int | None:
        """The distance between rows of this many columns, if they are contiguous and evenly spaced."""
        if (matrix := self.as_matrix(columns)) is None:
            return None
        rows, column_stride = matrix
        if len(rows) > 1 or not (same(columns, 1) or same(column_stride, 1)):
            return None
        return rows[0][1] if rows else columns
