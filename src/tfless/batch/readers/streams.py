"""Reads one file or pipe with the reader for its format."""

from __future__ import annotations

import gzip
import zlib
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack
from typing import IO, cast

from tfless.batch.file_kinds import Format
from tfless.batch.readers.arrays import read_npy, read_npz
from tfless.batch.readers.delimited import read_delimited, read_lines
from tfless.batch.readers.json_rows import read_json, read_json_lines
from tfless.batch.readers.records import read_tfrecord
from tfless.batch.readers.source import Source
from tfless.batch.rows import Rows
from tfless.errors import DataLossError, InvalidArgumentError


def _read_parquet(source: Source) -> Iterator[Rows]:
    from tfless.batch.readers.parquet import read_parquet  # pyarrow is optional

    return read_parquet(source)


_READERS: dict[Format, Callable[[Source], Iterator[Rows]]] = {
    Format.csv: read_delimited,
    Format.tsv: read_delimited,
    Format.lines: read_lines,
    Format.jsonl: read_json_lines,
    Format.json: read_json,
    Format.parquet: _read_parquet,
    Format.tfrecord: read_tfrecord,
    Format.npy: read_npy,
    Format.npz: read_npz,
}


def read_stream(source: Source) -> Generator[Rows]:
    try:
        with ExitStack() as stack:
            if source.path.suffix.lower() == ".gz" and source.format is not Format.tfrecord:
                source.file = cast("IO[bytes]", stack.enter_context(gzip.open(source.file)))
            for rows in _READERS[source.format](source):
                rows.folder = source.path.parent
                yield rows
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
