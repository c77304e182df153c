"""The ops that make a reader, one for each kind of file."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from typing import IO

from tfless.formats.disk import file_errors, open_regular, read_file
from tfless.formats.records import FixedLayout, read_lines
from tfless.formats.tfrecord import FRAMING_BYTES, read_records
from tfless.kernels.checks import require
from tfless.kernels.context import Context
from tfless.kernels.registry import kernel
from tfless.kernels.state.names import node_resource
from tfless.resources.manager import Handle
from tfless.resources.readers import Record, RecordReader


def _file_reader(context: Context, split: Callable[[IO[bytes]], Iterator[tuple[int, bytes]]]) -> Handle:
    """`split` gives each record with the number that follows the file's name in its key."""
    files = context.host.files

    def start(name: bytes) -> Iterator[Record]:
        with file_errors():
            return records(name, open_regular(files.readable(name)))

    def records(name: bytes, file: IO[bytes]) -> Iterator[Record]:
        with file_errors(), file:
            for number, record in split(file):
                yield b"%s:%d" % (name, number), record

    return node_resource(context, RecordReader, lambda: RecordReader(start))


@kernel("TextLineReaderV2")
def text_line_reader(*, skip_header_lines: int, context: Context) -> Handle:
    require(skip_header_lines >= 0, "skip_header_lines must not be negative")
    return _file_reader(
        context, lambda file: itertools.islice(enumerate(read_lines(file), 1), skip_header_lines, None)
    )


@kernel("TFRecordReaderV2")
def tf_record_reader(*, compression_type: str, context: Context) -> Handle:
    def with_offsets(file: IO[bytes]) -> Iterator[tuple[int, bytes]]:
        offset = 0
        # TensorFlow takes any other compression to mean none.
        for record in read_records(file, compression_type if compression_type in ("ZLIB", "GZIP") else None):
            yield offset, record
            offset += FRAMING_BYTES + len(record)

    return _file_reader(context, with_offsets)


@kernel("FixedLengthRecordReaderV2")
def fixed_length_reader(
    *,
    header_bytes: int,
    record_bytes: int,
    footer_bytes: int,
    hop_bytes: int,
    encoding: str,
    context: Context,
) -> Handle:
    require(min(header_bytes, record_bytes, footer_bytes, hop_bytes) >= 0, "a size in bytes is negative")
    # TensorFlow takes any other encoding to mean GZIP.
    compression = encoding if encoding in ("", "ZLIB") else "GZIP"
    layout = FixedLayout(header_bytes, record_bytes, footer_bytes, hop_bytes or record_bytes, compression)
    return _file_reader(context, lambda file: enumerate(layout.records(file)))


@kernel("WholeFileReaderV2")
def whole_file_reader(*, context: Context) -> Handle:
    files = context.host.files

    def contents(name: bytes) -> Iterator[Record]:
        yield name, read_file(files.readable(name))

    return node_resource(context, RecordReader, lambda: RecordReader(contents, one_record_a_unit=True))


@kernel("IdentityReaderV2")
def identity_reader(*, context: Context) -> Handle:
    def itself(unit: bytes) -> Iterator[Record]:
        yield unit, unit

    return node_resource(context, RecordReader, lambda: RecordReader(itself, one_record_a_unit=True))
