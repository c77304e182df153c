"""Datasets that gather elements together, or take them apart."""

from __future__ import annotations

import itertools
from collections import deque
from collections.abc import Sequence
from typing import Any

import numpy as np

from tfless.errors import DataLossError, InvalidArgumentError, OpError
from tfless.ir.facts import Dim, shape_text
from tfless.resources import tensors
from tfless.resources.datasets.base import (
    UNKNOWN,
    Chunk,
    Dataset,
    Element,
    Interruption,
    Item,
    Reader,
    Spec,
    Stage,
    Stream,
    elements,
    length_of,
)
from tfless.resources.datasets.sources import Listed


def join(parts: Sequence[Any]) -> Element:
    """One batch, from elements and chunks."""
    runs: list[Sequence[Any]] = []
    for kind, run in itertools.groupby(parts, type):
        if kind is Chunk:
            runs += [chunk.columns for chunk in run]
        else:
            runs.append([tensors.stack(component) for component in zip(*run)])
    if len(runs) == 1:
        return tuple(runs[0])
    try:
        return tuple(np.concatenate(component) for component in zip(*runs))
    except ValueError:
        raise InvalidArgumentError("cannot batch elements of different shapes") from None


class Batch(Stage):
    def __init__(self, source: Dataset, spec: Spec, size: int, drop_remainder: bool) -> None:
        super().__init__(source, spec)
        self.size, self.drop_remainder = size, drop_remainder

    def transform(self, stream: Stream) -> Stream:
        reader, size = Reader(stream), self.size
        parts: list[Element | Chunk] = []
        held = 0
        while True:
            whole = 0 if held or size == 1 else reader.stacked() // size
            item = reader.read(whole * size or size - held)
            if item is None:
                break
            if isinstance(item, OpError):
                if not isinstance(item, Interruption):
                    parts, held = [], 0
                yield item
            elif whole and isinstance(item, Chunk):
                yield Chunk([column.reshape(whole, size, *column.shape[1:]) for column in item.columns])
            else:
                parts.append(item)
                held += length_of(item)
                if held == size:
                    yield self._attempt(parts)
                    parts, held = [], 0
        if parts and not self.drop_remainder:
            yield self._attempt(parts)

    def _attempt(self, parts: Sequence[Element | Chunk]) -> Item:
        try:
            return self._join(parts)
        except OpError as error:
            return error

    def _join(self, parts: Sequence[Any]) -> Element:
        return join(parts)

    def count_from(self, count: int) -> int:
        return count // self.size if self.drop_remainder else -(-count // self.size)

    def _at(self, index: int) -> Element:
        stop = min((index + 1) * self.size, self.source.cardinality())
        return self._join([self.source.at(place) for place in range(index * self.size, stop)])

    def can_be_permuted(self) -> bool:
        return self.drop_remainder and super().can_be_permuted()


class PaddedBatch(Batch):
    _at = Dataset._at

    def __init__(
        self,
        source: Dataset,
        spec: Spec,
        size: int,
        drop_remainder: bool,
        shapes: Sequence[tuple[Dim, ...]],
        fills: Element,
    ) -> None:
        super().__init__(source, spec, size, drop_remainder)
        self.shapes, self.fills = shapes, fills

    def transform(self, stream: Stream) -> Stream:
        return super().transform(elements(stream))

    def _join(self, parts: Sequence[Any]) -> Element:
        return tuple(map(self._padded, zip(*parts), self.shapes, self.fills))

    @staticmethod
    def _padded(component: Sequence[Any], shape: tuple[Dim, ...], fill: Any) -> Any:
        for tensor in component:
            overflows = (size is not None and found > size for found, size in zip(tensor.shape, shape))
            if tensor.ndim == len(shape) and any(overflows):
                raise DataLossError(f"cannot pad {tensors.describe(tensor)} down to {shape_text(shape)}")
        return tensors.stack_padded(component, shape, fill)


class Unbatch(Stage):
    def transform(self, stream: Stream) -> Stream:
        for item in elements(stream):
            if isinstance(item, OpError):
                yield item
            elif any(tensor.ndim == 0 or len(tensor) != len(item[0]) for tensor in item):
                yield InvalidArgumentError("all components must have a first dimension, of one size")
            elif len(item[0]):
                yield Chunk(item)

    def _batch_size(self) -> int:
        """Zero if unknown."""
        return next((shape[0] for shape in self.source.spec.shapes if shape and shape[0] is not None), 0)

    def count_from(self, count: int) -> int:
        return count * size if (size := self._batch_size()) else UNKNOWN

    def _at(self, index: int) -> Element:
        batch, row = divmod(index, self._batch_size())
        return Chunk(self.source.at(batch)).element(row)

    def can_be_permuted(self) -> bool:
        return False


def _move(inputs: Stream, count: int, buffer: deque[Any]) -> Stream:
    """Append up to `count` items, errors included, and pass on interruptions."""
    while count > 0 and (item := next(inputs, None)) is not None:
        if isinstance(item, Interruption):
            yield item
        else:
            buffer.append(item)
            count -= 1


class Window(Stage):
    """Each component of an element is a small dataset."""

    def __init__(
        self, source: Dataset, spec: Spec, size: int, shift: int, stride: int, drop_remainder: bool
    ) -> None:
        super().__init__(source, spec)
        self.shift, self.stride, self.drop_remainder = shift, stride, drop_remainder
        self.span = (size - 1) * stride + 1

    def transform(self, stream: Stream) -> Stream:
        inputs = elements(stream)
        specs = [Spec([dtype], [shape]) for dtype, shape in zip(*self.source.spec)]
        buffer: deque[Any] = deque()
        while True:
            yield from _move(inputs, self.span - len(buffer), buffer)
            if not buffer or (self.drop_remainder and len(buffer) < self.span):
                return
            chosen = list(buffer)[:: self.stride]
            yield from _move(inputs, self.shift - len(buffer), deque(maxlen=0))
            for _ in range(min(self.shift, len(buffer))):
                buffer.popleft()
            if failures := [item for item in chosen if isinstance(item, OpError)]:
                yield failures[0]
            else:
                yield tuple(Listed(list(zip(column)), spec) for column, spec in zip(zip(*chosen), specs))

    def count_from(self, count: int) -> int:
        if self.drop_remainder:
            return max((count - self.span) // self.shift + 1, 0)
        return -(-count // self.shift)
