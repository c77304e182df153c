"""Strings read as raw numbers or as lines of CSV."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable, Iterator

import numpy as np

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import STRING, Array, DType, string_array
from tfless.ir.op_defs import attr_bytes
from tfless.kernels.registry import kernel, kernel_factory
from tfless.native.text.numbers import parse_numbers


def _from_raw(items: list[bytes], shape: tuple[int, ...], size: int, dtype: DType, little: bool) -> Array:
    """Numbers from strings of `size` bytes each."""
    if size % dtype.itemsize:
        raise InvalidArgumentError(f"{size} bytes are not a whole number of {dtype} values")
    data = np.frombuffer(b"".join(items), np.uint8)
    if not little:
        word = dtype.itemsize // 2 if dtype.kind == "c" else dtype.itemsize
        data = data.view(f"u{word}").byteswap()
    values = data != 0 if dtype.kind == "b" else data.view(dtype)
    return values.reshape(*shape, size // dtype.itemsize)


@kernel("DecodeRaw")
def decode_raw(strings: Array, *, out_type: DType, little_endian: bool) -> Array:
    items = strings.reshape(-1).tolist()
    size, *other_sizes = set(map(len, items)) or [0]
    if other_sizes:
        raise InvalidArgumentError("the strings must all have the same length")
    return _from_raw(items, strings.shape, size, out_type, little_endian)


@kernel("DecodePaddedRaw")
def decode_padded_raw(strings: Array, fixed_length: Array, *, out_type: DType, little_endian: bool) -> Array:
    if fixed_length.ndim or (size := int(fixed_length)) <= 0:
        raise InvalidArgumentError("fixed_length must be a positive scalar")
    items = [item[:size].ljust(size, b"\0") for item in strings.flat]
    return _from_raw(items, strings.shape, size, out_type, little_endian)


class _CsvDialect:
    def __init__(self, delimiter: bytes, quoting: bool) -> None:
        self.delimiter = delimiter
        special = rb'\r\n"' if quoting else rb"\r\n"
        escaped = re.escape(delimiter)
        plain = rb"(?P<plain>[^%s%s]*+)" % (special, escaped)
        quoted = rb'"(?P<quoted>(?:[^"]|"")*+)"|' if quoting else b""
        self.needs_care = re.compile(rb"[%s]" % special).search
        self.field = re.compile(rb"(?:%s%s)(?:%s|\Z)" % (quoted, plain, escaped))

    def fields(self, record: bytes) -> Iterator[bytes]:
        """Lazy, since a fault after the last wanted field is not an error."""
        if not self.needs_care(record):
            yield from record.split(self.delimiter) if record else ()
            return
        position = 0
        while position < len(record):
            if record[position] in b"\r\n":
                position += 1
            elif match := self.field.match(record, position):
                yield match["plain"] if match.lastgroup == "plain" else match["quoted"].replace(b'""', b'"')
                position = match.end()
            else:
                raise InvalidArgumentError(f"the record {record[:80]!r} has a stray quote or line break")
        if record.endswith(self.delimiter):
            yield b""


def csv_column(texts: Array, missing: Array, default: Array, number: int) -> Array:
    column = np.empty(len(texts), default.dtype)
    if missing.any():
        if not default.size:
            where = f" in record {missing.argmax()}" if len(texts) > 1 else ""
            raise InvalidArgumentError(f"field {number} is required, but missing{where}")
        column[missing] = default.reshape(1)
    given = texts[~missing]
    column[~missing] = given if default.dtype == STRING else parse_numbers(given, default.dtype)
    return column


@kernel_factory("DecodeCSV")
def decode_csv(
    *, OUT_TYPE: list[DType], field_delim: str, use_quote_delim: bool, na_value: str, select_cols: list[int]
) -> Callable[[Array, list[Array]], list[Array]]:
    width = len(OUT_TYPE)
    if len(delimiter := attr_bytes(field_delim)) != 1:
        raise InvalidArgumentError("field_delim must be one byte")
    if len(select_cols) not in (0, width) or any(a >= b for a, b in itertools.pairwise([-1, *select_cols])):
        raise InvalidArgumentError("select_cols must be increasing column numbers, one for each output")
    dialect = _CsvDialect(delimiter, use_quote_delim)
    empty, not_available = string_array(b""), string_array(attr_bytes(na_value))

    def read(record: bytes) -> list[bytes]:
        fields = list(itertools.islice(dialect.fields(record), select_cols[-1] + 1 if select_cols else None))
        if select_cols:
            fields = [fields[index] for index in select_cols if index < len(fields)]
        if len(fields) != width:
            raise InvalidArgumentError(f"the record {record[:80]!r} has {len(fields)} fields, not {width}")
        return fields

    def run(records: Array, defaults: list[Array]) -> list[Array]:
        if any(default.ndim > 1 or default.size > 1 for default in defaults):
            raise InvalidArgumentError("a default must be a scalar, or a vector of at most one value")
        table = string_array(list(map(read, records.flat)), (records.size, width))
        missing = (table == empty) | (table == not_available)
        return [
            csv_column(table[:, index], missing[:, index], default, index).reshape(records.shape)
            for index, default in enumerate(defaults)
        ]

    return run
