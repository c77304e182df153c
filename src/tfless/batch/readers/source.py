"""What every reader is given."""

from __future__ import annotations

import io
import math
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import IO, TypeVar

from tfless.batch.file_kinds import Format
from tfless.batch.rows import Keys, in_part
from tfless.errors import InvalidArgumentError

T = TypeVar("T")


@dataclass(frozen=True)
class Reading:
    """The user's choices, and what the model expects."""

    format: Format | None = None
    encoding: str = "utf-8-sig"
    delimiter: str | None = None
    header_line: int | None = None
    """Counted from 1; 0 if there is no header; None to look for it."""
    quotes: bool = True
    batch_size: int = 1024
    """A chunk has a whole number of batches."""
    is_batch_size_free: bool = False
    """Whether a chunk of very wide rows may be shorter than a batch."""
    keeps_empty_rows: bool = False
    """Whether a row of empty cells among the data is a row, as it is once they are filled."""
    expected: frozenset[str] = frozenset()
    """The folded names that a header is likely to hold."""
    opens_records: bool = True
    """Whether the features of a TFRecord file's records are wanted as columns."""


class EmptySourceError(InvalidArgumentError):
    """A file holds neither rows nor a header. Among a table's parts, that is no fault."""


@dataclass
class Source:
    path: Path
    label: str
    """How messages name it."""
    format: Format
    reading: Reading
    file: IO[bytes]
    part_name: str | None = None
    """The file's name, if it is one of a table's parts."""
    keys: Keys = field(default_factory=Keys)
    """The keys that records have had so far. A table's parts share them."""
    total_rows: int | None = None
    """The number of rows, if the reader knows it."""
    share_of_parts_read: float | None = None
    """How far the reader is in a folder of parts, from 0 to 1."""

    def __post_init__(self) -> None:
        self._stored = self.file

    def __str__(self) -> str:
        return self.label

    def share_read(self, rows: int) -> float | None:
        """How far the reader is, from 0 to 1, if that can be known."""
        if self.share_of_parts_read is not None:
            return self.share_of_parts_read
        if self.total_rows is not None:
            return rows / max(self.total_rows, 1)
        if not self._stored.seekable():
            return None
        return self._stored.tell() / max(os.fstat(self._stored.fileno()).st_size, 1)

    def place(self, line: int) -> str:
        return in_part(f"line {line}", self.part_name)

    def seekable(self) -> IO[bytes]:
        if not self.file.seekable():
            raise InvalidArgumentError(f"{self.format} data cannot be read from a pipe; name the file")
        return self.file

    @contextmanager
    def text(self) -> Iterator[IO[str]]:
        """The file as text, with each line's end left as it is."""
        try:
            text = io.TextIOWrapper(self.file, self.reading.encoding, newline="")
        except LookupError:
            raise InvalidArgumentError(f"{self.reading.encoding!r} is not a text encoding") from None
        try:
            yield text
        finally:
            text.detach()

    def chunk_size(self, least: int = 1) -> int:
        """The fewest rows that make whole batches and are no fewer than `least`."""
        return math.ceil(least / self.reading.batch_size) * self.reading.batch_size


def in_groups(items: Iterable[T], size: int) -> Iterator[list[T]]:
    """The items in lists of `size`. There is at least one list, though it may be empty."""
    iterator = iter(items)
    yield list(islice(iterator, size))
    while group := list(islice(iterator, size)):
        yield group
