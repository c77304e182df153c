"""Batches that are cut anew, that overlap, or that are made as a function is mapped."""

from __future__ import annotations

import itertools
from collections import deque
from collections.abc import Iterator, Sequence

from tfless.errors import OpError
from tfless.resources import tensors
from tfless.resources.datasets.base import (
    Chunk,
    Dataset,
    Element,
    Interruption,
    Item,
    Reader,
    Spec,
    Stage,
    Stream,
    UncountedStage,
    elements,
    interruptions,
    length_of,
)
from tfless.resources.datasets.batching import Batch, Unbatch, join


class MappedBatch(Batch):
    """A batch in which a failed element keeps its place, and fails the whole."""

    _at = Dataset._at

    def transform(self, stream: Stream) -> Stream:
        reader = Reader(stream)
        while True:
            parts: list[Element | Chunk] = []
            failures: list[OpError] = []
            held = 0
            while held < self.size and (item := reader.read(self.size - held)) is not None:
                if isinstance(item, Interruption):
                    yield item
                elif isinstance(item, OpError):
                    failures.append(item)
                    held += 1
                else:
                    parts.append(item)
                    held += length_of(item)
            if failures:
                yield failures[0]
            elif held == self.size or (held and not self.drop_remainder):
                yield self._attempt(parts)
            if held < self.size:
                return


class Rebatch(UncountedStage):
    """The rows of batches, in batches whose sizes go round `sizes`."""

    def __init__(self, source: Dataset, spec: Spec, sizes: Sequence[int], drop_remainder: bool) -> None:
        super().__init__(source, spec)
        self.sizes, self.drop_remainder = sizes, drop_remainder

    def transform(self, stream: Stream) -> Stream:
        rows = Reader(Unbatch(self.source).transform(stream))
        for size in itertools.cycle(self.sizes):
            parts: list[Element | Chunk] = []
            held = 0
            while held < size and (item := rows.read(size - held)) is not None:
                if not isinstance(item, OpError):
                    parts.append(item)
                    held += length_of(item)
                    continue
                if not isinstance(item, Interruption):
                    parts, held = [], 0
                yield item
            if not size:
                yield from interruptions()
                yield self._empty()
            elif held == size or (held and not self.drop_remainder):
                yield _joined(parts)
            if held < size:
                return

    def _empty(self) -> Element:
        shapes = [(0, *(size or 0 for size in (shape or ())[1:])) for shape in self.spec.shapes]
        return tuple(map(tensors.zeros, shapes, self.spec.dtypes))


class SlidingWindow(Stage):
    """Like `Window`, but each window is stacked, and a failed element takes no place."""

    def __init__(
        self, source: Dataset, spec: Spec, size: int, shift: int, stride: int, drop_remainder: bool
    ) -> None:
        super().__init__(source, spec)
        self.shift, self.stride, self.drop_remainder = shift, stride, drop_remainder
        self.span = (size - 1) * stride + 1

    def transform(self, stream: Stream) -> Stream:
        inputs = elements(stream)
        buffer: deque[Element] = deque()
        while True:
            yield from _fill(buffer, self.span, inputs)
            if not buffer or (self.drop_remainder and len(buffer) < self.span):
                return
            window = _joined(list(buffer)[:: self.stride])
            for _ in range(self.shift):
                yield from _fill(buffer, 1, inputs)
                if not buffer:
                    break
                buffer.popleft()
            yield window

    def count_from(self, count: int) -> int:
        # This is TensorFlow's figure, which overlooks the windows that are dropped.
        return count // self.shift if self.drop_remainder else -(-count // self.shift)


def _fill(buffer: deque[Element], length: int, inputs: Iterator[Element | OpError]) -> Stream:
    """Read until the buffer has that length or the data end, and pass on errors."""
    while len(buffer) < length and (item := next(inputs, None)) is not None:
        if isinstance(item, OpError):
            yield item
        else:
            buffer.append(item)


def _joined(parts: Sequence[Element | Chunk]) -> Item:
    try:
        return join(parts)
    except OpError as error:
        return error
