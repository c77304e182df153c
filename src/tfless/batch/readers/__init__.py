"""Reads a file, a folder or standard input as stretches of rows, with flat memory."""

from __future__ import annotations

import gzip
import io
import sys
import zlib
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from pathlib import Path
from typing import IO, NamedTuple, cast

from tfless.batch.file_kinds import STANDARD_STREAM, Format, format_of
from tfless.batch.readers.source import Reading, Source
from tfless.batch.rows import Rows
from tfless.errors import DataLossError, InvalidArgumentError, NotFoundError

__all__ = ["Reading", "Table", "open_table"]


_READERS = {
    Format.csv: ("delimited", "read_delimited"),
    Format.tsv: ("delimited", "read_delimited"),
    Format.lines: ("delimited", "read_lines"),
    Format.jsonl: ("json_rows", "read_json_lines"),
    Format.json: ("json_rows", "read_json"),
    Format.parquet: ("parquet", "read_parquet"),
    Format.tfrecord: ("records", "read_tfrecord"),
    Format.npy: ("arrays", "read_npy"),
    Format.npz: ("arrays", "read_npz"),
    Format.files: ("folders", "read_files"),
}


class Table(NamedTuple):
    source: Source
    stretches: Iterator[Rows]
    """At least one, though it may have no rows."""


@contextmanager
def open_table(path: Path, reading: Reading) -> Iterator[Table]:
    """`path` is "-" for standard input."""
    if path != STANDARD_STREAM and not path.exists():
        raise NotFoundError(f"there is no data at {str(path)!r}")
    with ExitStack() as stack:
        kind = reading.format or (None if path == STANDARD_STREAM else format_of(path))
        if kind is Format.files or (kind is Format.parquet and path.is_dir()):
            source = Source(path, kind, reading, io.BytesIO())
        else:
            file = sys.stdin.buffer if path == STANDARD_STREAM else stack.enter_context(path.open("rb"))
            source = Source(path, kind or _piped_format(file), reading, file)
            if path.suffix.lower() == ".gz" and kind is not Format.tfrecord:
                source.file = cast("IO[bytes]", stack.enter_context(gzip.open(file)))
        stretches = _stretches(source)
        stack.callback(stretches.close)
        yield Table(source, stretches)


def _piped_format(file: IO[bytes]) -> Format:
    start = file.peek(1).lstrip(b"\xef\xbb\xbf \t\r\n")[:1]  # type: ignore[attr-defined]
    return {b"{": Format.jsonl, b"[": Format.json}.get(start, Format.csv)


def _stretches(source: Source) -> Generator[Rows]:
    module, function = _READERS[source.format]
    try:
        yield from getattr(import_module(f"{__name__}.{module}"), function)(source)
    except UnicodeError as error:
        raise InvalidArgumentError(
            f"{source} is not {source.reading.encoding.removesuffix('-sig')} text ({_undecodable(error)});"
            " save it as UTF-8, or pass --encoding with the likes of cp1252 or utf-16"
        ) from None
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise DataLossError(f"{source} is cut short or corrupt: {error}") from None


def _undecodable(error: UnicodeError) -> str:
    if not isinstance(error, UnicodeDecodeError):
        return str(error)
    return f"it holds {bytes(error.object[max(error.start - 20, 0) : error.end + 10])!r}"
