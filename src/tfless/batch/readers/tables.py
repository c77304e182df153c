"""Reads files, folders or standard input as chunks of rows, with flat memory."""

from __future__ import annotations

import io
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import IO, NamedTuple

from tfless.batch.file_kinds import STANDARD_STREAM, Format
from tfless.batch.readers.folders import read_files
from tfless.batch.readers.listing import Data, DataFile, list_files
from tfless.batch.readers.parts import read_parts
from tfless.batch.readers.source import Reading, Source
from tfless.batch.readers.streams import read_stream
from tfless.batch.rows import Rows


class Table(NamedTuple):
    source: Source
    chunks: Iterator[Rows]
    """The rows, in at least one chunk, which may be empty."""


@contextmanager
def open_table(data: Data, reading: Reading) -> Iterator[Table]:
    path = data.paths[0]
    if path == STANDARD_STREAM:
        kind, files = reading.format or _piped_format(sys.stdin.buffer), [DataFile(path, str(path))]
    else:
        kind, files = list_files(data, reading.format)
    with ExitStack() as stack:
        if kind is Format.files:
            source = Source(path, data.label, kind, reading, io.BytesIO())
            chunks = read_files(source, files)
        elif data.is_one_path and files[0].path == path:
            file = sys.stdin.buffer if path == STANDARD_STREAM else stack.enter_context(path.open("rb"))
            source = Source(path, data.label, kind, reading, file)
            chunks = read_stream(source)
        else:
            source = Source(path, data.label, kind, reading, io.BytesIO())
            chunks = read_parts(source, files)
        yield Table(source, stack.enter_context(closing(chunks)))


def _piped_format(file: IO[bytes]) -> Format:
    start = file.peek(1).lstrip(b"\xef\xbb\xbf \t\r\n")[:1]  # type: ignore[attr-defined]
    return {b"{": Format.jsonl, b"[": Format.json}.get(start, Format.csv)
