"""Reads a file, a folder or standard input as chunks of rows, with flat memory."""

from __future__ import annotations

import io
import sys
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import IO, NamedTuple

from tfless.batch.file_kinds import STANDARD_STREAM, Format, format_of
from tfless.batch.readers.folders import read_files
from tfless.batch.readers.parts import format_of_folder, read_parts
from tfless.batch.readers.source import Reading, Source
from tfless.batch.readers.streams import read_stream
from tfless.batch.rows import Rows
from tfless.errors import NotFoundError


class Table(NamedTuple):
    source: Source
    chunks: Iterator[Rows]
    """The rows, in at least one chunk, which may be empty."""


@contextmanager
def open_table(path: Path, reading: Reading) -> Iterator[Table]:
    """Open a source of rows. `path` is "-" for standard input."""
    with ExitStack() as stack:
        file: IO[bytes] = io.BytesIO()
        read: Callable[[Source], Generator[Rows]] = read_stream
        if path == STANDARD_STREAM:
            file = sys.stdin.buffer
            kind = reading.format or _piped_format(file)
        elif path.is_dir():
            kind = reading.format or format_of_folder(path)
            read = read_parts
        elif path.exists():
            kind = reading.format or format_of(path)
            if kind is not Format.files:
                file = stack.enter_context(path.open("rb"))
        else:
            raise NotFoundError(f"there is no data at {str(path)!r}")
        source = Source(path, kind, reading, file)
        chunks = read_files(source) if kind is Format.files else read(source)
        yield Table(source, stack.enter_context(closing(chunks)))


def _piped_format(file: IO[bytes]) -> Format:
    start = file.peek(1).lstrip(b"\xef\xbb\xbf \t\r\n")[:1]  # type: ignore[attr-defined]
    return {b"{": Format.jsonl, b"[": Format.json}.get(start, Format.csv)
