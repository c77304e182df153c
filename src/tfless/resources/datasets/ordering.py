"""Datasets that choose, repeat and combine elements without looking into them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from tfless.errors import (
    FailedPreconditionError,
    InvalidArgumentError,
    OpError,
    OutOfRangeError,
)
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
    interruptions,
    length_of,
    to_raise,
)
from tfless.resources.datasets.shuffling import Shuffle
from tfless.resources.locking import Lockable


class _Counted(Stage):
    """A negative `count` means no limit."""

    def __init__(self, source: Dataset, count: int) -> None:
        super().__init__(source)
        self.count = count


class Take(_Counted):
    def transform(self, stream: Stream) -> Stream:
        if self.count < 0:
            yield from stream
            return
        reader, left = Reader(stream), self.count
        while left and (item := reader.read(left)) is not None:
            left -= length_of(item)
            yield item

    def cardinality(self, thorough: bool = False) -> int:
        count = self.source.cardinality(thorough)
        if count == UNKNOWN or self.count < 0:
            return count
        return self.count if count == INFINITE else min(count, self.count)

    def _at(self, index: int) -> Element:
        return self.source.at(index)


class Skip(_Counted):
    def transform(self, stream: Stream) -> Stream:
        if self.count < 0:
            return
        reader = Reader(stream)
        # As in TensorFlow, the count starts again after an error.
        while isinstance(outcome := (yield from reader.skip(self.count)), OpError):
            yield outcome
        yield from reader.rest()

    def count_from(self, count: int) -> int:
        return 0 if self.count < 0 else max(count - self.count, 0)

    def _at(self, index: int) -> Element:
        return self.source.at(index + self.count)


class Repeat(_Counted):
    def open(self) -> Stream:
        return super().open() if self.count else iter(())

    def transform(self, stream: Stream) -> Stream:
        epochs = 0
        while True:
            produced = False
            for item in stream:
                produced = True
                yield item
            epochs += 1
            if epochs == self.count and not isinstance(self.source, Shuffle):
                # TensorFlow opens its source once more, which uses up the seeds of any shuffle there.
                # A shuffle that comes directly before is fused with the repeat, and so escapes.
                self.source.open()
            if epochs == self.count or (self.count < 0 and not produced):
                return
            yield from interruptions()
            stream = self.source.open()

    def cardinality(self, thorough: bool = False) -> int:
        count = self.source.cardinality(thorough)
        if count == 0 or self.count == 0:
            return 0
        if self.count < 0:
            return INFINITE
        return count if count < 0 else count * self.count

    def _at(self, index: int) -> Element:
        return self.source.at(index % self.source.cardinality())

    def can_be_permuted(self) -> bool:
        return self.count > 0 and super().can_be_permuted()


class Shard(Stage):
    def __init__(self, source: Dataset, shards: int, index: int, require_non_empty: bool) -> None:
        super().__init__(source)
        self.shards, self.index, self.require_non_empty = shards, index, require_non_empty

    def transform(self, stream: Stream) -> Stream:
        reader, position = Reader(stream), 0
        while True:
            gap = (self.index - position) % self.shards
            if isinstance(outcome := (yield from reader.skip(gap)), OpError):
                yield outcome
                continue
            position += gap
            checks = self.require_non_empty and position + 1 < self.shards
            if (item := reader.read(1 if checks else max(reader.stacked(), 1))) is None:
                return
            position += length_of(item)
            if checks and isinstance(item, tuple):
                if (outcome := (yield from reader.skip(self.shards - position))) is not True:
                    item = outcome or InvalidArgumentError(
                        f"there are fewer elements than {self.shards} shards"
                    )
                position = self.shards
            yield item[:: self.shards] if isinstance(item, Chunk) else item

    def count_from(self, count: int) -> int:
        each, extra = divmod(count, self.shards)
        return each + 1 if self.index < extra else each

    def _at(self, index: int) -> Element:
        return self.source.at(self.index + index * self.shards)


class Concatenate(Dataset):
    def __init__(self, first: Dataset, second: Dataset, spec: Spec) -> None:
        self.first, self.second, self.spec = first, second, spec

    def open(self) -> Stream:
        yield from self.first.open()
        yield from self.second.open()

    def inputs(self) -> Sequence[Dataset]:
        return self.first, self.second

    def cardinality(self, thorough: bool = False) -> int:
        counts = (self.first.cardinality(thorough), self.second.cardinality(thorough))
        return INFINITE if INFINITE in counts else UNKNOWN if UNKNOWN in counts else sum(counts)

    def _at(self, index: int) -> Element:
        boundary = self.first.cardinality()
        return self.first.at(index) if index < boundary else self.second.at(index - boundary)

    def can_be_permuted(self) -> bool:
        return self.first.can_be_permuted() and self.second.can_be_permuted()


class Zip(Dataset):
    def __init__(self, sources: Sequence[Dataset]) -> None:
        self.sources = sources
        self.spec = Spec(
            [dtype for source in sources for dtype in source.spec.dtypes],
            [shape for source in sources for shape in source.spec.shapes],
        )

    def open(self) -> Stream:
        return self._zipped([Reader(source.open()) for source in self.sources])

    def inputs(self) -> Sequence[Dataset]:
        return self.sources

    @staticmethod
    def _zipped(readers: list[Reader]) -> Stream:
        while True:
            for reader in readers:
                yield from reader.interruptions()
            # Every input advances, even after one has failed, so that they stay in step.
            count = max(min([reader.stacked() for reader in readers]), 1)
            items: list[Any] = [reader.read(count) for reader in readers]
            if count > 1:
                yield Chunk([column for chunk in items for column in chunk.columns])
            elif all(type(item) is tuple for item in items):
                yield sum(items, ())
            else:
                yield from [item for item in items if isinstance(item, OpError)][:1]
                if any(item is None for item in items):
                    return

    def cardinality(self, thorough: bool = False) -> int:
        counts = [source.cardinality(thorough) for source in self.sources]
        return UNKNOWN if UNKNOWN in counts else min((n for n in counts if n >= 0), default=INFINITE)

    def _at(self, index: int) -> Element:
        return tuple(component for source in self.sources for component in source.at(index))

    def can_be_permuted(self) -> bool:
        return all(source.can_be_permuted() for source in self.sources)


class DirectedInterleave(Dataset):
    """Each element of `selector` is the number of the source from which the next element comes."""

    def __init__(self, selector: Dataset, sources: Sequence[Dataset], spec: Spec, stops_early: bool) -> None:
        self.selector, self.sources, self.spec, self.stops_early = selector, sources, spec, stops_early

    def inputs(self) -> Sequence[Dataset]:
        return (self.selector, *self.sources)

    def open(self) -> Stream:
        streams = {number: Reader(source.open()) for number, source in enumerate(self.sources)}
        return self._chosen(self.selector.open(), streams)

    def _chosen(self, choices: Stream, readers: dict[int, Reader]) -> Stream:
        for choice in elements(choices):
            if isinstance(choice, OpError):
                yield choice
            elif not 0 <= (number := int(choice[0])) < len(self.sources):
                yield InvalidArgumentError(f"the selector gave {number}, for {len(self.sources)} datasets")
            elif number in readers:
                yield from readers[number].interruptions()
                if (item := readers[number].read(1)) is not None:
                    yield item
                    continue
                del readers[number]
                if self.stops_early or not readers:
                    return

    def cardinality(self, thorough: bool = False) -> int:
        return INFINITE if any(x.cardinality(thorough) == INFINITE for x in self.sources) else UNKNOWN


class Cache(Stage, Lockable):
    """Replays the first pass that ran to its end. Errors are not kept."""

    def __init__(self, source: Dataset) -> None:
        Stage.__init__(self, source)
        Lockable.__init__(self)
        self._items: list[Item] | None = None
        self._indexed: list[Element] = []
        self._unindexed: Iterator[Element | OpError] | None = None

    def forget(self) -> None:
        self._items = None

    def open(self) -> Stream:
        return super().open() if self._items is None else iter(self._items)

    def transform(self, stream: Stream) -> Stream:
        items: list[Item] = []
        left = self.source.cardinality()
        for item in stream:
            if not isinstance(item, OpError):
                items.append(item)
                left -= length_of(item)
                if left == 0 and self._items is None:
                    self._items = items
            yield item
        if self._items is None:
            self._items = items

    def at(self, index: int) -> Element:
        with self.lock:
            self._unindexed = self._unindexed or elements(self.source.open())
            while len(self._indexed) <= index and (item := next(self._unindexed, None)) is not None:
                if isinstance(item, OpError):
                    raise to_raise(item)
                self._indexed.append(item)
            if not 0 <= index < len(self._indexed):
                raise OutOfRangeError(f"index {index} lies outside the dataset")
            return self._indexed[index]

    def can_be_permuted(self) -> bool:
        return self.source.can_be_permuted()


class Unique(UncountedStage):
    def transform(self, stream: Stream) -> Stream:
        seen = set()
        for item in elements(stream):
            if not isinstance(item, OpError):
                if (value := tuple(item[0].flat)) in seen:
                    continue
                seen.add(value)
            yield item


class IgnoreErrors(UncountedStage):
    def transform(self, stream: Stream) -> Stream:
        for item in stream:
            if not isinstance(item, OpError) or isinstance(item, Interruption):
                yield item
            else:
                yield from interruptions()


class AssertCardinality(_Counted):
    def transform(self, stream: Stream) -> Stream:
        seen = 0
        for item in elements(stream):
            seen += length_of(item)
            yield self._mismatch("more") if 0 <= self.count < seen else item
        while seen != self.count:
            yield self._mismatch(str(seen))

    def _mismatch(self, found: str) -> OpError:
        return FailedPreconditionError(
            f"the dataset was declared to have {self.count} elements, but has {found}"
        )

    def cardinality(self, thorough: bool = False) -> int:
        return self.count

    def _at(self, index: int) -> Element:
        return self.source.at(index)
