"""Datasets that read and write files."""

from __future__ import annotations

import itertools
import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import IO, Any, TypeVar

from tfless.errors import InvalidArgumentError, NotFoundError, OpError, UnimplementedError
from tfless.formats.disk import file_errors, open_regular
from tfless.formats.records import FixedLayout, read_lines
from tfless.formats.tfrecord import read_records
from tfless.ir.dtypes import STRING, Array, is_opaque, string_array
from tfless.kernels.checks import non_negative, scalar, scalar_or_vector
from tfless.kernels.context import Context
from tfless.kernels.data.arguments import as_dataset, positive
from tfless.kernels.io.globbing import matching_paths
from tfless.kernels.registry import kernel
from tfless.resources.datasets.base import (
    Chunk,
    Dataset,
    Element,
    Spec,
    Stage,
    Stream,
    elements,
    interruptions,
)
from tfless.resources.datasets.ordering import Cache
from tfless.resources.files import FileAccess
from tfless.resources.manager import Handle

T = TypeVar("T")

_STRINGS = Spec([STRING], [()])
_CHUNK_RECORDS = 1024
_CHUNK_BYTES = 1 << 18


class Files(Dataset):
    """The elements that `read` finds in each file, from that file's offset."""

    def __init__(self, names: Sequence[bytes], files: FileAccess, offsets: Sequence[int] = ()) -> None:
        self.names, self.files, self.offsets = names, files, offsets or [0] * len(names)

    def read(self, file: IO[bytes], name: bytes) -> Stream:
        raise NotImplementedError

    def open(self) -> Stream:
        for name, offset in zip(self.names, self.offsets):
            # As in TensorFlow, a file that will not open is tried again at each read.
            while isinstance(file := self._open_file(name, offset), OpError):
                yield file
            with file:
                yield from self.read(file, name)

    def _open_file(self, name: bytes, offset: int) -> IO[bytes] | OpError:
        try:
            with file_errors():
                file = open_regular(self.files.readable(name))
                file.seek(offset)
        except OpError as error:
            return error
        return file


class Records(Files):
    """The strings into which `split` cuts each file."""

    spec = _STRINGS

    def __init__(
        self,
        names: Sequence[bytes],
        files: FileAccess,
        split: Callable[[IO[bytes]], Iterator[bytes]],
        offsets: Sequence[int] = (),
    ) -> None:
        super().__init__(names, files, offsets)
        self.split = split

    def read(self, file: IO[bytes], name: bytes) -> Stream:
        for group in in_groups(self.split(file), len):
            yield group if isinstance(group, OpError) else Chunk([string_array(group)])


def in_groups(records: Iterator[T], size_of: Callable[[T], int]) -> Iterator[list[T] | OpError]:
    """Enough records for a chunk at a time. An error ends the file."""
    while True:
        yield from interruptions()
        found, size, failures = [], 0, []
        try:
            with file_errors():
                for record in itertools.islice(records, _CHUNK_RECORDS):
                    found.append(record)
                    if (size := size + size_of(record)) > _CHUNK_BYTES:
                        break
        except OpError as error:
            failures.append(error)
        is_last = bool(failures) or not found
        if found:
            yield found
        yield from failures
        if is_last:
            return


def file_names(filenames: Array, buffer_size: Array) -> list[bytes]:
    if scalar(buffer_size, "buffer_size") < -1:
        raise InvalidArgumentError("buffer_size must not be negative")
    return scalar_or_vector(filenames, "filenames")


def check_compression(compression_type: Array) -> str:
    compression: str = scalar(compression_type, "compression_type").decode(errors="replace")
    if compression not in ("", "ZLIB", "GZIP"):
        raise InvalidArgumentError(f"the compression must be GZIP, ZLIB or none, not {compression!r}")
    return compression


@kernel("TextLineDataset")
def text_lines(filenames: Array, compression_type: Array, buffer_size: Array, *, context: Context) -> Dataset:
    split = partial(read_lines, compression=check_compression(compression_type))
    return Records(file_names(filenames, buffer_size), context.host.files, split)


@kernel("TFRecordDataset", "TFRecordDatasetV2")
def tf_records(
    filenames: Array,
    compression_type: Array,
    buffer_size: Array,
    offsets: Array | None = None,
    *,
    context: Context,
) -> Dataset:
    compression = scalar(compression_type, "compression_type").decode(errors="replace")
    names = file_names(filenames, buffer_size)
    starts = [0] * len(names) if offsets is None or not offsets.size else offsets.reshape(-1).tolist()
    if len(starts) != len(names):
        raise InvalidArgumentError("there must be one byte offset for each file")
    if compression == "SNAPPY" or (compression and any(starts)):
        raise UnimplementedError("Snappy records, and offsets into compressed records, are not supported")
    # TensorFlow takes any other compression to mean none.
    split = partial(read_records, compression=compression if compression in ("ZLIB", "GZIP") else None)
    return Records(names, context.host.files, split, starts)


class FixedLengthRecords(Records):
    def __init__(self, names: Sequence[bytes], files: FileAccess, layout: FixedLayout) -> None:
        super().__init__(names, files, partial(layout.records, must_be_whole=True))
        self.layout = layout

    def read(self, file: IO[bytes], name: bytes) -> Stream:
        header, record, footer, _, compression = self.layout
        body = os.fstat(file.fileno()).st_size - header - footer
        while not compression and (body < 0 or body % record):
            yield InvalidArgumentError(
                f"{os.fsdecode(name)!r} has a body of {body} bytes, which are not whole records of {record}"
            )
        yield from super().read(file, name)


@kernel("FixedLengthRecordDataset", "FixedLengthRecordDatasetV2")
def fixed_length_records(
    filenames: Array,
    header_bytes: Array,
    record_bytes: Array,
    footer_bytes: Array,
    buffer_size: Array,
    compression_type: Array | None = None,
    *,
    context: Context,
) -> Dataset:
    non_negative(buffer_size, "buffer_size")
    given = b"" if compression_type is None else scalar(compression_type, "compression_type")
    header, footer = non_negative(header_bytes, "header_bytes"), non_negative(footer_bytes, "footer_bytes")
    size = positive(record_bytes, "record_bytes")
    # TensorFlow takes any other compression to mean GZIP.
    layout = FixedLayout(header, size, footer, size, {b"": "", b"ZLIB": "ZLIB"}.get(given, "GZIP"))
    return FixedLengthRecords(file_names(filenames, buffer_size), context.host.files, layout)


class MatchingFiles(Dataset):
    spec = _STRINGS

    def __init__(self, patterns: Sequence[bytes], files: FileAccess) -> None:
        self.patterns, self.files = patterns, files

    def open(self) -> Stream:
        has_matched = False
        for pattern in self.patterns:
            try:
                paths = [path for path in matching_paths(pattern, self.files) if not os.path.isdir(path)]
            except OpError as error:
                yield error
                continue
            if paths:
                has_matched = True
                yield Chunk([string_array(paths)])
        while not has_matched:
            yield NotFoundError("no file matches the patterns")


@kernel("MatchingFilesDataset")
def matching_files(patterns: Array, *, context: Context) -> Dataset:
    return MatchingFiles(patterns.reshape(-1).tolist(), context.host.files)


class FileCache(Stage):
    """A cache in TensorFlow's format: a checkpoint with a tensor for each component of each element."""

    def __init__(self, source: Dataset, prefix: str, files: FileAccess) -> None:
        super().__init__(source)
        self.prefix, self.files = prefix, files

    def _key(self, element: int, component: int) -> bytes:
        return b"%7d_%*d" % (element, len(str(len(self.spec.dtypes) - 1)), component)

    def open(self) -> Stream:
        try:
            exists = self.files.readable(f"{self.prefix}.index").exists()
            yield from self._read() if exists else self._write()
        except OpError as error:
            yield from itertools.repeat(error)

    def _read(self) -> Stream:
        from tfless.formats.checkpoints import open_checkpoint

        saved = open_checkpoint(self.prefix, self.files.readable)
        for index in itertools.count():
            if saved.find(self._key(index, 0)) is None:
                return
            yield tuple(saved.read(self._key(index, place), t) for place, t in enumerate(self.spec.dtypes))

    def _write(self) -> Stream:
        from tfless.formats.checkpoints.writing import Item, write_bundle

        self.files.writable(f"{self.prefix}.index")
        if any(map(is_opaque, self.spec.dtypes)):
            raise UnimplementedError("variants cannot be cached in a file")
        seen: list[Element] = []
        for item in elements(self.source.open()):
            if not isinstance(item, OpError):
                seen.append(item)
            yield item
        items = [
            Item(self._key(index, place), dtype, element[place])
            for index, element in enumerate(seen)
            for place, dtype in enumerate(self.spec.dtypes)
        ]
        write_bundle(self.prefix, items, self.files.writable)


@kernel("CacheDataset", "CacheDatasetV2")
def cache(source: Any, filename: Array, *memory: Handle, context: Context) -> Dataset:
    if prefix := os.fsdecode(scalar(filename, "filename")):
        return FileCache(as_dataset(source), prefix, context.host.files)
    return Cache(as_dataset(source))
