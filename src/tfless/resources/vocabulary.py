"""Filling a table from a vocabulary file, which is bytes: nothing is decoded, trimmed or unquoted."""

from __future__ import annotations

import stat
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tfless.errors import (
    FailedPreconditionError,
    InvalidArgumentError,
    NotFoundError,
    OpError,
    OutOfRangeError,
    PermissionDeniedError,
)
from tfless.ir.dtypes import INT32, INT64, STRING, Array, DType, name_of, string_array
from tfless.native.text.numbers import parse_numbers
from tfless.resources.tables import HashTable, check_repeats

WHOLE_LINE, LINE_NUMBER = -2, -1


class Layout(NamedTuple):
    """The attributes of `InitializeTableFromTextFile`."""

    key_index: int
    value_index: int
    vocab_size: int
    delimiter: bytes
    offset: int


def initialize_from_file(table: HashTable, path: Path, layout: Layout) -> None:
    _check_index(layout.key_index, table.key_dtype, "keys")
    _check_index(layout.value_index, table.value_dtype, "values")
    contents = _read(path)
    lines = _lines(contents)
    wanted = len(lines) if layout.vocab_size < 0 else layout.vocab_size
    if not lines and wanted > 0:
        raise InvalidArgumentError(f"{path} is empty, but vocab_size is {wanted}")
    if not wanted:
        raise OutOfRangeError(f"{path} gives no vocabulary")
    with table.lock:
        if table.pairs is not None:
            error = _parse(lines[:1], table, layout, path)[2]
        else:
            keys, values, error = _parse(lines[:wanted], table, layout, path)
            if error is None and wanted > len(lines):
                error = InvalidArgumentError(f"{path} has {len(lines)} lines, but vocab_size is {wanted}")
            try:
                # Of a repeated key and a bad line, the earlier is reported.
                (check_repeats if error else table.initialize)(keys, values)
            except FailedPreconditionError as repeat:
                error = FailedPreconditionError(f"in {path}, {repeat}")
            if error is None:
                table.source = path, contents
    if error:
        raise error


def _check_index(index: int, dtype: DType, role: str) -> None:
    if index == LINE_NUMBER and dtype != INT64:
        raise InvalidArgumentError(f"line numbers are int64, but the table's {role} are {name_of(dtype)}")
    if index == WHOLE_LINE and dtype.kind not in "iO":
        raise InvalidArgumentError(f"whole lines cannot be {role} of {name_of(dtype)}")


def _read(path: Path) -> bytes:
    try:
        if not stat.S_ISREG(path.stat().st_mode):  # reading a pipe or a device might never end
            raise FailedPreconditionError(f"the vocabulary file {path} is not a regular file")
        return path.read_bytes()
    except FileNotFoundError:
        raise NotFoundError(f"the vocabulary file {path} does not exist") from None
    except OSError as error:
        kind = PermissionDeniedError if isinstance(error, PermissionError) else FailedPreconditionError
        raise kind(f"cannot read the vocabulary file {path}: {error.strerror}") from None


def _lines(contents: bytes) -> list[bytes]:
    lines = contents.removesuffix(b"\r").replace(b"\r\n", b"\n").split(b"\n")
    return lines if lines[-1] else lines[:-1]


def _parse(
    lines: list[bytes], table: HashTable, layout: Layout, path: Path
) -> tuple[Array, Array, OpError | None]:
    """The keys and values up to the first bad line, and that line's error."""
    read_key = _reader(layout.key_index, table.key_dtype, layout)
    read_value = _reader(layout.value_index, table.value_dtype, layout)
    keys, values, error = [], [], None
    for number, line in enumerate(lines):
        try:
            if not line:
                raise ValueError("it is blank")
            key, value = read_key(number, line), read_value(number, line)
        except ValueError as problem:
            error = InvalidArgumentError(f"line {number + 1} of {path} is not valid: {problem}")
            break
        keys.append(key)
        values.append(value)
    key_array = _column(keys, layout.key_index, table.key_dtype, layout.offset)
    return key_array, _column(values, layout.value_index, table.value_dtype, layout.offset), error


def _column(items: list[Any], index: int, dtype: DType, offset: int) -> Array:
    column = np.array(items, dtype)
    # TensorFlow adds the offset to parsed int32 fields too, though not to int64 ones.
    return column + np.int64(offset).astype(dtype) if index == LINE_NUMBER or dtype == INT32 else column


def _reader(index: int, dtype: DType, layout: Layout) -> Callable[[int, bytes], Any]:
    if index == LINE_NUMBER:
        return lambda number, line: number
    if index == WHOLE_LINE and dtype == STRING:
        return lambda number, line: line

    def read(number: int, line: bytes) -> Any:
        if index == WHOLE_LINE:
            return _convert(line, dtype)
        fields = line.split(layout.delimiter)
        if index >= len(fields):
            raise ValueError(f"it has no column {index} when split at {layout.delimiter!r}")
        return _convert(fields[index], dtype)

    return read


def _convert(field: bytes, dtype: DType) -> Any:
    if dtype.kind == "O":
        return field
    try:
        return parse_numbers(string_array(field), dtype)[()]
    except InvalidArgumentError as error:
        raise ValueError(error.message) from None
