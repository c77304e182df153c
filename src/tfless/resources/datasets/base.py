"""What a dataset is, and the stream that opening one gives.

A stream is a Python iterator over three kinds of item:

- an element: a tuple of tensors;
- a `Chunk`: several elements in a row, stacked;
- an `OpError`, which stands where an element failed. It is yielded, not raised, so the stream goes on.
  An `Interruption` is the one error that stands for no element.

Only stages that have no effects make chunks, and a stage that has effects takes them apart one
element at a time. So working a chunk ahead is never observable.
"""

from __future__ import annotations

from collections.abc import Generator, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

from tfless.errors import (
    FailedPreconditionError,
    InvalidArgumentError,
    OpError,
    OutOfRangeError,
    UnimplementedError,
)
from tfless.ir.dtypes import Array, DType, Opaque
from tfless.ir.facts import Fact, Shape, compatible
from tfless.resources import tensors
from tfless.resources.runs import current_run

INFINITE, UNKNOWN = -1, -2
"""The cardinalities that are not counts."""

CHUNK_ENTRIES = 1 << 14
"""About how many numbers a stage works on at once: few enough to stay in the processor's cache."""


class Chunk:
    """One or more elements. Each column is one component of them all."""

    __slots__ = ("columns", "length")

    def __init__(self, columns: Sequence[Array]) -> None:
        self.columns, self.length = columns, len(columns[0])

    def __getitem__(self, rows: slice) -> Chunk:
        return Chunk([column[rows] for column in self.columns])

    def __iter__(self) -> Iterator[Element]:
        if any(column.dtype.hasobject for column in self.columns):
            return map(self.element, range(self.length))
        return zip(*self.columns)

    def element(self, index: int) -> Element:
        return tuple([tensors.row(column, index) for column in self.columns])

    def pieces(self) -> Iterator[Chunk]:
        """The same elements, in chunks of about `CHUNK_ENTRIES`."""
        widest = max(column.size for column in self.columns) // self.length
        step = max(CHUNK_ENTRIES // max(widest, 1), 1)
        if step >= self.length:
            return iter((self,))
        return (self[start : start + step] for start in range(0, self.length, step))


class Interruption(OpError):
    """The run that is reading must end. Every stage passes this on, and is no further along."""

    def __init__(self, reason: OpError) -> None:
        self.reason = reason


def to_raise(error: OpError) -> OpError:
    return error.reason if isinstance(error, Interruption) else error


Element: TypeAlias = tuple[Any, ...]
Item: TypeAlias = Element | Chunk | OpError
Stream: TypeAlias = Iterator[Item]


def elements(stream: Stream) -> Iterator[Element | OpError]:
    """The stream without chunks."""
    for item in stream:
        if isinstance(item, Chunk):
            yield from item
        else:
            yield item


def raising(stream: Stream) -> Iterator[Element]:
    """The stream's elements, for a consumer that stops at the first error."""
    for item in elements(stream):
        if isinstance(item, OpError):
            del stream  # or the error's traceback would keep its threads alive
            raise to_raise(item)
        yield item


def length_of(item: Item) -> int:
    return item.length if isinstance(item, Chunk) else int(isinstance(item, tuple))


def interruptions() -> Iterator[OpError]:
    """Errors, for as long as the reading run should end. Endless streams yield these now and then."""
    while True:
        try:
            current_run().check()
        except OpError as error:
            yield Interruption(error)
        else:
            return


class Reader:
    """Reads a stream in amounts of the caller's choosing. None marks the end."""

    __slots__ = ("_head", "_position", "_stream")

    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        self._head: Item | None = None
        self._position = 0

    def stacked(self) -> int:
        """How many elements could be read as one chunk now. Pulls an item if none is at hand."""
        if self._head is None:
            self._head, self._position = next(self._stream, None), 0
        return self._head.length - self._position if isinstance(self._head, Chunk) else 0

    def read(self, limit: int) -> Item | None:
        """The next item, of at most `limit` elements."""
        count = min(self.stacked(), limit)
        head, start = self._head, self._position
        self._position += count
        if not isinstance(head, Chunk) or self._position == head.length:
            self._head = None
        if not isinstance(head, Chunk) or count == head.length > 1:
            return head
        return head.element(start) if count == 1 else head[start : start + count]

    def interruptions(self) -> Stream:
        """Reads those that come before the next real item."""
        while not self.stacked() and isinstance(head := self._head, Interruption):
            self._head = None
            yield head

    def skip(self, count: int) -> Generator[Item, None, OpError | bool]:
        """Gives whether there were `count` elements to drop, or the error that came first."""
        while count:
            item = self.read(count)
            if isinstance(item, Interruption):
                yield item
            elif item is None or isinstance(item, OpError):
                return item or False
            else:
                count -= length_of(item)
        return True

    def rest(self) -> Stream:
        while (item := self.read(CHUNK_ENTRIES)) is not None:
            yield item


class Spec(NamedTuple):
    """The dtypes and shapes of an element's components."""

    dtypes: Sequence[DType]
    shapes: Sequence[Shape]


def check_spec(found: Spec, expected: Spec) -> None:
    if list(found.dtypes) != list(expected.dtypes) or not all(map(compatible, found.shapes, expected.shapes)):
        wanted, given = (", ".join(str(Fact(*pair)) for pair in zip(*spec)) for spec in (expected, found))
        raise InvalidArgumentError(f"expected elements of ({wanted}), but they are of ({given})")


class Dataset(Opaque):
    spec: Spec

    def open(self) -> Stream:
        raise NotImplementedError

    def inputs(self) -> Sequence[Dataset]:
        """The datasets that this one reads, as far as they exist before it is opened."""
        return ()

    def cardinality(self, thorough: bool = False) -> int:
        """A count, INFINITE or UNKNOWN. A `thorough` answer may run the graph's functions."""
        return UNKNOWN

    def at(self, index: int) -> Element:
        """Random access to one element."""
        if type(self)._at is Dataset._at:
            raise UnimplementedError(f"the stage {type(self).__name__} has no random access")
        if (count := self.cardinality()) < 0:
            raise FailedPreconditionError("random access needs a dataset of known, finite length")
        if not 0 <= index < count:
            raise OutOfRangeError(f"index {index} lies outside a dataset of {count} elements")
        return self._at(index)

    def _at(self, index: int) -> Element:
        raise NotImplementedError

    def can_be_permuted(self) -> bool:
        """Whether a global shuffle may follow."""
        return type(self)._at is not Dataset._at


class Stage(Dataset):
    """A dataset that transforms the stream of one other."""

    def __init__(self, source: Dataset, spec: Spec | None = None) -> None:
        self.source, self.spec = source, spec or source.spec

    def open(self) -> Stream:
        return self.transform(self.source.open())

    def transform(self, stream: Stream) -> Stream:
        raise NotImplementedError

    def inputs(self) -> Sequence[Dataset]:
        return (self.source,)

    def cardinality(self, thorough: bool = False) -> int:
        count = self.source.cardinality(thorough)
        return count if count < 0 else self.count_from(count)

    def count_from(self, count: int) -> int:
        """The cardinality, given that of a finite source."""
        return count

    def can_be_permuted(self) -> bool:
        return super().can_be_permuted() and self.source.can_be_permuted()


class UncountedStage(Stage):
    def cardinality(self, thorough: bool = False) -> int:
        return UNKNOWN
