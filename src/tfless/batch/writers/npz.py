"""An .npz file with an array for each column. It holds no pickles: text has the dtype str."""

from __future__ import annotations

import tempfile
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy

from tfless.batch.columns import Column, without_arrow
from tfless.batch.rows import repeated
from tfless.batch.texts import as_text, widened
from tfless.batch.writers.writer import Writer
from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import Array


class _Spool:
    """One column's parts. An array's header has its length and the width of its texts, which come last."""

    def __init__(self, name: str, file: IO[bytes], first: Array) -> None:
        self._name, self._file = name, file
        self._dtype, self._row_shape = first.dtype, first.shape[1:]
        self._parts = self._rows = 0

    def add(self, part: Array) -> None:
        if part.shape[1:] != self._row_shape or part.dtype.kind != self._dtype.kind:
            raise _uneven(self._name)
        np.save(self._file, part, allow_pickle=False)
        self._dtype = np.promote_types(self._dtype, part.dtype)
        self._parts, self._rows = self._parts + 1, self._rows + len(part)

    def copy_to(self, target: IO[bytes]) -> None:
        shape = (self._rows, *self._row_shape)
        header = {"descr": npy.dtype_to_descr(self._dtype), "fortran_order": False, "shape": shape}
        npy.write_array_header_1_0(target, header)
        self._file.seek(0)
        for _ in range(self._parts):
            target.write(np.load(self._file).astype(self._dtype).tobytes())


class NpzWriter(Writer):
    def __init__(self, stack: ExitStack) -> None:
        self._stack = stack
        self.spools: dict[str, _Spool] = {}

    def append(self, columns: Mapping[str, Column]) -> None:
        for name, column in columns.items():
            part = _as_array(name, without_arrow(column))
            if name not in self.spools:
                self.spools[name] = _Spool(name, self._stack.enter_context(tempfile.TemporaryFile()), part)  # noqa: SIM115
            self.spools[name].add(part)


@contextmanager
def npz_writer(file: IO[bytes], *, is_stream: bool) -> Iterator[NpzWriter]:
    # A device may accept a seek and ignore it, so zipfile is not offered one.
    target: Any = SimpleNamespace(write=file.write, flush=file.flush) if is_stream else file
    with ExitStack() as stack:
        yield (writer := NpzWriter(stack))
        names = [name.replace("/", "_") for name in writer.spools]
        if (twice := repeated(names)) is not None:
            raise InvalidArgumentError(
                f"two arrays would be called {twice!r}; write another format than .npz"
            )
        with zipfile.ZipFile(target, "w") as archive:
            for name, spool in zip(names, writer.spools.values()):
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    spool.copy_to(member)


def _without_objects(name: str, array: Array) -> Array:
    if array.dtype.kind != "O":
        return widened(array) if array.dtype.kind == "V" else array
    texts = [as_text(item) for item in array.flat]
    if any(text.endswith("\0") for text in texts):
        raise InvalidArgumentError(
            f"a string in {name!r} ends in a NUL, which NumPy's files drop; write JSON Lines or Parquet"
        )
    return np.array(texts, dtype=str).reshape(array.shape)


def _as_array(name: str, column: Column) -> Array:
    if isinstance(column, np.ndarray):
        return _without_objects(name, column)
    cells = np.array(column, dtype=object)
    kinds = set(map(type, cells.flat))
    if kinds & {list, np.ndarray}:
        raise _uneven(name)
    is_numeric = len(kinds) == 1 and kinds <= {int, float, bool}
    return _without_objects(name, np.array(column) if is_numeric else cells)


def _uneven(name: str) -> InvalidArgumentError:
    return InvalidArgumentError(f"the rows of {name!r} differ in shape or type; write JSON Lines or Parquet")
