"""Datasets that apply a function to each element."""

from __future__ import annotations

import itertools
from collections.abc import Generator, Iterator, Sequence

import numpy as np

from tfless.errors import InvalidArgumentError, OpError, OutOfRangeError
from tfless.ir.dtypes import Array
from tfless.resources import tensors
from tfless.resources.datasets.background import in_background
from tfless.resources.datasets.base import (
    INFINITE,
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
    UncountedStage,
    elements,
)
from tfless.resources.datasets.functions import Function


class _OneToOne(Stage):
    """A stage that calls a function on each element.

    Unless it `preserves` the cardinality, the function may end the data by running out of range.
    """

    def __init__(self, source: Dataset, spec: Spec, function: Function, preserves: bool) -> None:
        super().__init__(source, spec)
        self.function, self.preserves = function, preserves

    def inputs(self) -> Sequence[Dataset]:
        return (self.source, *self.function.captured_datasets())

    def cardinality(self, thorough: bool = False) -> int:
        return self.source.cardinality(thorough) if self.preserves else UNKNOWN

    def _apply(self, arguments: Element) -> Element | OpError:
        try:
            return self.function(arguments)
        except OutOfRangeError as error:
            return (
                InvalidArgumentError(f"the function ran out of range: {error}") if self.preserves else error
            )
        except OpError as error:
            return error


class Map(_OneToOne):
    def __init__(
        self, source: Dataset, spec: Spec, function: Function, preserves: bool, workers: int = 0
    ) -> None:
        super().__init__(source, spec, function, preserves)
        self.workers = workers

    def transform(self, stream: Stream) -> Stream:
        partly_done = self._map_chunks(stream)
        if self.workers:
            results = in_background(partly_done, 2 * self.workers, self.workers, self._map_element)
        else:
            results = map(self._map_element, partly_done)
        if self.preserves:
            return results
        return itertools.takewhile(lambda item: not isinstance(item, OutOfRangeError), results)

    def _map_chunks(self, stream: Stream) -> Stream:
        """Chunks that are mapped, and elements that are still to be."""
        for item in stream:
            if not isinstance(item, Chunk):
                yield item
                continue
            for piece in item.pieces():
                columns = self.function.on_chunk(piece, self.source.spec.dtypes)
                yield from (Chunk(columns),) if columns else piece

    def _map_element(self, item: Item) -> Item:
        return self._apply(item) if isinstance(item, tuple) else item

    def _at(self, index: int) -> Element:
        return self.function(self.source.at(index))


class Scan(_OneToOne):
    def __init__(
        self, source: Dataset, spec: Spec, function: Function, preserves: bool, initial: Element
    ) -> None:
        super().__init__(source, spec, function, preserves)
        self.initial = initial

    def transform(self, stream: Stream) -> Stream:
        state, width = self.initial, len(self.initial)
        for item in elements(stream):
            result = item if isinstance(item, OpError) else self._apply(state + item)
            if isinstance(result, OutOfRangeError):
                return
            if not isinstance(result, OpError):
                state = result[:width]
                try:
                    result = tuple(tensors.check_components(result[width:], *self.spec))
                except OpError as error:
                    result = error
            yield result


class _Selecting(UncountedStage):
    def __init__(self, source: Dataset, predicate: Function) -> None:
        super().__init__(source)
        self.predicate = predicate

    def _verdicts(self, stream: Stream) -> Iterator[tuple[Item, Array]]:
        """Each item with a bool, or each chunk with a mask. Errors always pass."""
        for item in stream:
            if not isinstance(item, Chunk):
                yield self._verdict(item)
                continue
            for piece in item.pieces():
                masks = self.predicate.on_chunk(piece, self.spec.dtypes)
                if masks and len(masks) == 1 and masks[0].dtype == bool and masks[0].ndim == 1:
                    yield piece, masks[0]
                else:
                    yield from map(self._verdict, piece)

    def _verdict(self, item: Element | OpError) -> tuple[Item, Array]:
        result = item if isinstance(item, OpError) else self.predicate.attempt(item)
        if isinstance(result, OpError):
            return result, _PASSES
        if len(result) != 1 or result[0].dtype != bool or result[0].ndim:
            return InvalidArgumentError("the predicate must return one bool scalar"), _PASSES
        return item, result[0]


_PASSES = np.array(True)


class Filter(_Selecting):
    def transform(self, stream: Stream) -> Stream:
        for item, verdict in self._verdicts(stream):
            if not isinstance(item, Chunk):
                if verdict:
                    yield item
            elif (chosen := verdict.nonzero()[0]).size:
                yield Chunk([column.take(chosen, axis=0) for column in item.columns])


class TakeWhile(_Selecting):
    def transform(self, stream: Stream) -> Stream:
        for item, verdict in self._verdicts(stream):
            if not verdict.all():
                if isinstance(item, Chunk) and verdict[0]:
                    yield item[: int(verdict.argmin())]
                return
            yield item


class FlatMap(Stage):
    def __init__(self, source: Dataset, spec: Spec, function: Function) -> None:
        super().__init__(source, spec)
        self.function = function

    def inputs(self) -> Sequence[Dataset]:
        return (self.source, *self.function.captured_datasets())

    def transform(self, stream: Stream) -> Stream:
        for item in elements(stream):
            inner = self.function.dataset_for(item)
            yield from (inner,) if isinstance(inner, OpError) else inner.open()

    def cardinality(self, thorough: bool = False) -> int:
        if not thorough or self.source.cardinality(thorough) == INFINITE:
            return UNKNOWN
        total = 0
        for item in elements(self.source.open()):
            inner = self.function.dataset_for(item)
            if (count := UNKNOWN if isinstance(inner, OpError) else inner.cardinality(thorough)) < 0:
                return count
            total += count
        return total


class Interleave(UncountedStage):
    """Takes blocks of elements from several datasets in turn.

    With `errors_count`, as in the parallel ops, an error uses up a place in its block.
    """

    def __init__(
        self, source: Dataset, spec: Spec, function: Function, cycle: int, block: int, errors_count: bool
    ) -> None:
        super().__init__(source, spec)
        self.function, self.cycle, self.block, self.errors_count = function, cycle, block, errors_count

    def inputs(self) -> Sequence[Dataset]:
        return (self.source, *self.function.captured_datasets())

    def transform(self, stream: Stream) -> Stream:
        inputs = elements(stream)
        places: list[Stream | None] = []
        while True:
            for place in range(self.cycle):
                inner = places[place] if place < len(places) else None
                while inner is None and (item := next(inputs, None)) is not None:
                    if not isinstance(made := self.function.dataset_for(item), OpError):
                        inner = elements(made.open())
                    elif self.errors_count and not isinstance(made, Interruption):
                        inner = iter((made,))
                    else:
                        yield made
                if inner is None and place >= len(places):
                    break
                if inner is not None:
                    exhausted = yield from self._one_block(inner)
                    places[place : place + 1] = [None if exhausted else inner]
                elif not any(places):
                    return
            if not places:
                return

    def _one_block(self, inner: Stream) -> Generator[Item, None, bool]:
        """Yield one block of the stream's items, and return whether the stream ran out."""
        uncounted = Interruption if self.errors_count else OpError
        count = 0
        for item in inner:
            yield item
            if not isinstance(item, uncounted):
                count += 1
            if count == self.block:
                return False
        return True


class LegacyInterleave(Interleave):
    """Once no datasets are left to open, one that runs out leaves the rest of its block to the next."""

    def transform(self, stream: Stream) -> Stream:
        inputs = elements(stream)
        places: list[Reader] = []
        while len(places) < self.cycle and (opened := (yield from self._open_next(inputs))) is not None:
            places.append(opened)
        place = count = 0
        while places:
            place %= len(places)
            yield from places[place].interruptions()
            if (item := places[place].read(1)) is not None:
                yield item
                count += 1
                if count == self.block:
                    place, count = place + 1, 0
            elif (opened := (yield from self._open_next(inputs))) is not None:
                places[place] = opened
                place, count = place + 1, 0
            else:
                del places[place]

    def _open_next(self, inputs: Iterator[Element | OpError]) -> Generator[Item, None, Reader | None]:
        for item in inputs:
            if not isinstance(made := self.function.dataset_for(item), Interruption):
                return Reader(iter((made,)) if isinstance(made, OpError) else made.open())
            yield made
        return None
