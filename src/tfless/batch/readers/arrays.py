"""NumPy's files, in which the first axis counts the rows. Nothing is ever unpickled."""

from __future__ import annotations

import math
import sys
import tokenize
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import IO

import numpy as np
from numpy.lib import format as npy

from tfless.batch.readers.source import Source
from tfless.batch.rows import Rows
from tfless.errors import DataLossError, InvalidArgumentError
from tfless.ir.dtypes import Array

_ARRAY = "array"


class StoredArray:
    """An array in the .npy format, read from its start."""

    def __init__(self, file: IO[bytes], name: str) -> None:
        self._file, self._name = file, name
        try:
            is_old = npy.read_magic(file) == (1, 0)
            header = npy.read_array_header_1_0(file) if is_old else npy.read_array_header_2_0(file)
        except (ValueError, tokenize.TokenError):
            raise DataLossError(f"{name} is not an array that NumPy saved") from None
        self.shape, self._by_column, self._dtype = header
        if self._dtype.hasobject:
            raise InvalidArgumentError(f"{name} holds pickled objects; save numbers, or text as dtype str")
        if min(self.shape, default=0) < 0 or not self._dtype.itemsize:
            raise DataLossError(f"{name} has a corrupt header")

    def whole(self) -> Array:
        return self._read(self.shape[::-1]).T if self._by_column else self._read(self.shape)

    def chunks(self, size: int) -> Iterator[Array]:
        whole = self.whole() if self._by_column else None  # its rows lie scattered over the file
        for start in range(0, self.shape[0] or 1, size):
            count = min(size, self.shape[0] - start)
            yield self._read((count, *self.shape[1:])) if whole is None else whole[start : start + count]

    def _read(self, shape: tuple[int, ...]) -> Array:
        size = math.prod(shape) * self._dtype.itemsize
        data = bytearray()
        while len(data) < size:
            if not (more := self._file.read(min(size - len(data), 1 << 24))):
                raise DataLossError(f"{self._name} is cut short")
            data += more
        stored = np.frombuffer(data, self._dtype).reshape(shape)
        array = stored.astype(self._dtype.newbyteorder("="), copy=False)
        for part in [array[name] for name in array.dtype.names] if array.dtype.names else [array]:
            if part.dtype.kind == "U" and (np.frombuffer(part.tobytes(), np.uint32) > sys.maxunicode).any():
                raise DataLossError(f"{self._name} holds corrupt text")
        return array


@contextmanager
def open_npz(file: IO[bytes], name: str) -> Iterator[dict[str, StoredArray]]:
    try:
        with zipfile.ZipFile(file) as archive, ExitStack() as stack:
            yield {
                member.removesuffix(".npy"): StoredArray(
                    stack.enter_context(archive.open(member)), f"{member!r} in {name}"
                )
                for member in archive.namelist()
            }
    except (zipfile.BadZipFile, NotImplementedError) as error:
        raise DataLossError(f"{name} is cut short, corrupt or not an .npz file: {error}") from None


def read_npy(source: Source) -> Iterator[Rows]:
    return _chunks(source, {_ARRAY: StoredArray(source.file, str(source))})


def read_npz(source: Source) -> Iterator[Rows]:
    with open_npz(source.seekable(), str(source)) as arrays:
        yield from _chunks(source, arrays)


def _chunks(source: Source, arrays: Mapping[str, StoredArray]) -> Iterator[Rows]:
    lengths = {array.shape[:1] for array in arrays.values()}
    if len(lengths) != 1 or () in lengths:
        shapes = {name: array.shape for name, array in arrays.items()}
        raise InvalidArgumentError(
            f"the arrays in {source} need one length, the number of rows, but their shapes are {shapes};"
            " to feed arrays whole, use --inputs"
        )
    (source.total_rows,) = lengths.pop()
    done = 0
    for parts in zip(*(array.chunks(source.chunk_size()) for array in arrays.values())):
        columns = dict(zip(arrays, parts))
        if len(parts) == 1 and parts[0].dtype.names:
            columns = {name: parts[0][name] for name in parts[0].dtype.names}
        yield Rows(columns, range(done + 1, done + len(parts[0]) + 1), named=list(columns) != [_ARRAY])
        done += len(parts[0])
