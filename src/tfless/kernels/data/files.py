"""Datasets that read and write files."""

from __future__ import annotations

import itertools
import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import IO, Any

from tfless import limits
from tfless.errors import InvalidArgumentError, OpError, UnimplementedError
from tfless.formats.disk import file_errors, open_regular
from tfless.formats.tfrecord import decompressed, read_records
from tfless.ir.dtypes import STRING, Array, is_opaque, string_array
from tfless.kernels.checks import scalar
from tfless.kernels.context import Context
from tfless.kernels.data.arguments import as_dataset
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

_CHUNK_RECORDS = 1024
_CHUNK_BYTES = 1 << 18


class Records(Dataset):
    """The strings that `read` finds in each file, from that file's offset."""

    spec = Spec([STRING], [()])

    def __init__(
        self,
        names: Sequence[bytes],
        offsets: Sequence[int],
        files: FileAccess,
        read: Callable[[IO[bytes]], Iterator[bytes]],
    ) -> None:
        self.names, self.offsets, self.files, self.read = names, offsets, files, read

    def open(self) -> Stream:
        for name, offset in zip(self.names, self.offsets):
            # As in TensorFlow, a file that will not open is tried again at each read.
            while isinstance(file := self._open_file(name, offset), OpError):
                yield file
            with file:
                yield from _in_chunks(self.read(file))

    def _open_file(self, name: bytes, offset: int) -> IO[bytes] | OpError:
        try:
            with file_errors():
                file = open_regular(self.files.readable(name))
                file.seek(offset)
        except OpError as error:
            return error
        return file


def _in_chunks(records: Iterator[bytes]) -> Stream:
    """An error ends the file."""
    while True:
        yield from interruptions()
        found, size, failures = [], 0, []
        try:
            with file_errors():
                for record in itertools.islice(records, _CHUNK_RECORDS):
                    found.append(record)
                    if (size := size + len(record)) > _CHUNK_BYTES:
                        break
        except OpError as error:
            failures.append(error)
        if found:
            yield Chunk([string_array(found)])
        yield from failures
        if failures or not found:
            return


def _names(filenames: Array, buffer_size: Array) -> list[bytes]:
    if filenames.ndim > 1:
        raise InvalidArgumentError("filenames must be a scalar or a vector")
    if scalar(buffer_size, "buffer_size") < -1:
        raise InvalidArgumentError("buffer_size must not be negative")
    return filenames.reshape(-1).tolist()


def _lines(compression: str, file: IO[bytes]) -> Iterator[bytes]:
    read_line = partial(decompressed(file, compression).readline, limits.MAX_DECOMPRESSED_BYTES + 1)
    for line in iter(read_line, b""):
        limits.check(len(line), limits.MAX_DECOMPRESSED_BYTES, "bytes in a line")
        if line := line.replace(b"\r", b""):
            yield line.removesuffix(b"\n")


@kernel("TextLineDataset")
def text_lines(filenames: Array, compression_type: Array, buffer_size: Array, *, context: Context) -> Dataset:
    compression = scalar(compression_type, "compression_type").decode(errors="replace")
    if compression not in ("", "ZLIB", "GZIP"):
        raise InvalidArgumentError(f"the compression must be GZIP, ZLIB or none, not {compression!r}")
    names = _names(filenames, buffer_size)
    return Records(names, [0] * len(names), context.host.files, partial(_lines, compression))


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
    names = _names(filenames, buffer_size)
    starts = [0] * len(names) if offsets is None or not offsets.size else offsets.reshape(-1).tolist()
    if len(starts) != len(names):
        raise InvalidArgumentError("there must be one byte offset for each file")
    if compression == "SNAPPY" or (compression and any(starts)):
        raise UnimplementedError("Snappy records, and offsets into compressed records, are not supported")
    # TensorFlow takes any other compression to mean none.
    read = partial(read_records, compression=compression if compression in ("ZLIB", "GZIP") else None)
    return Records(names, starts, context.host.files, read)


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
