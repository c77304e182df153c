"""The dataset of the rows of CSV files."""

from __future__ import annotations

import codecs
import io
import itertools
import os
from collections.abc import Iterator, Sequence
from functools import partial
from typing import IO, NamedTuple

from tfless import limits
from tfless.errors import InvalidArgumentError, OpError
from tfless.formats.tfrecord import decompressed
from tfless.ir.dtypes import Array, string_array
from tfless.kernels.checks import scalar, vector
from tfless.kernels.context import Context
from tfless.kernels.data.arguments import declared_spec, positive
from tfless.kernels.data.files import Files, check_compression, file_names, in_groups
from tfless.kernels.registry import kernel
from tfless.resources.datasets.base import Chunk, Dataset, Item, Spec, Stream
from tfless.resources.files import FileAccess

_BYTES_AS_TEXT = "latin-1"
_BYTE_ORDER_MARK = codecs.BOM_UTF8.decode(_BYTES_AS_TEXT)
_QUOTE = '"'
_LINE_ENDS = "\r\n"


class _Row(NamedTuple):
    fields: list[str]
    fault: str = ""


def _lines(file: IO[bytes]) -> Iterator[str]:
    """With their ends, which may be CR, LF or both."""
    text = io.TextIOWrapper(file, _BYTES_AS_TEXT, newline="")
    for line in iter(partial(text.readline, limits.MAX_DECOMPRESSED_BYTES + 1), ""):
        limits.check(len(line), limits.MAX_DECOMPRESSED_BYTES, "bytes in a line")
        yield line


def _rows(file: IO[bytes], delimiter: str, quoting: bool) -> Iterator[_Row]:
    lines = _lines(file)
    if first := next(lines, "").removeprefix(_BYTE_ORDER_MARK):
        for line in itertools.chain([first], lines):
            if quoting and _QUOTE in line:
                yield _row_with_quotes(line, lines, delimiter)
            else:
                yield _Row(line.rstrip(_LINE_ENDS).split(delimiter))


def _row_with_quotes(line: str, lines: Iterator[str], delimiter: str) -> _Row:
    """A quoted field may go on in further `lines`. A row with a fault is still read to its end."""
    fields, fault, start = [], "", 0
    while True:
        if not line.startswith(_QUOTE, start):
            end = line.find(delimiter, start)
            fields.append(line[start:].rstrip(_LINE_ENDS) if end < 0 else line[start:end])
            if _QUOTE in fields[-1]:
                fault = fault or "a quote in a field that is not quoted"
            if end < 0:
                return _Row(fields, fault)
            start = end + 1
            continue
        field = io.StringIO(newline="")
        start += 1
        while True:
            end = line.find(_QUOTE, start)
            if end < 0:
                field.write(line[start:])
                limits.check(field.tell(), limits.MAX_DECOMPRESSED_BYTES, "bytes in a record")
                line, start = next(lines, ""), 0
                if not line:
                    return _Row(fields, "a quoted field that is never closed")
                continue
            field.write(line[start:end])
            following, start = line[end + 1 : end + 2], end + 2
            if following == _QUOTE:
                field.write(_QUOTE)
            elif following == delimiter or following in _LINE_ENDS:
                break
            else:
                fault = fault or "a quote within a quoted field that is not doubled"
        fields.append(field.getvalue())
        if following != delimiter:
            return _Row(fields, fault)


class _Format(NamedTuple):
    compression: str
    header: bool
    delimiter: str
    quoting: bool
    not_available: bytes
    selected: list[int]
    excluded: frozenset[int]
    defaults: Sequence[Array]

    def chosen(self, row: _Row) -> list[bytes]:
        if row.fault:
            raise InvalidArgumentError(f"it has {row.fault}")
        fields = row.fields
        if self.selected:
            fields = [fields[place] for place in self.selected if place < len(fields)]
        elif self.excluded:
            fields = [field for place, field in enumerate(fields) if place not in self.excluded]
        if len(fields) != len(self.defaults):
            found = "is blank" if row.fields == [""] else f"has {len(fields)} fields"
            raise InvalidArgumentError(f"it {found}, but {len(self.defaults)} fields are expected")
        return [field.encode(_BYTES_AS_TEXT) for field in fields]

    def parse(self, rows: Sequence[_Row]) -> Chunk:
        # Imported here, so that other datasets start without the string family.
        from tfless.kernels.strings.records import csv_column

        table = string_array([self.chosen(row) for row in rows])
        missing = (table == string_array(b"")) | (table == string_array(self.not_available))
        columns = range(len(self.defaults))
        return Chunk([csv_column(table[:, i], missing[:, i], self.defaults[i], i) for i in columns])


class CsvRows(Files):
    def __init__(self, names: Sequence[bytes], files: FileAccess, spec: Spec, format: _Format) -> None:
        super().__init__(names, files)
        self.spec, self.format = spec, format

    def read(self, file: IO[bytes], name: bytes) -> Stream:
        rows = _rows(decompressed(file, self.format.compression), self.format.delimiter, self.format.quoting)
        number = 1
        for group in in_groups(rows, lambda row: sum(map(len, row.fields))):
            if isinstance(group, OpError):
                yield group
                continue
            if self.format.header and number == 1:
                if fault := group.pop(0).fault:
                    yield InvalidArgumentError(f"the header of {os.fsdecode(name)!r} has {fault}")
                number += 1
            yield from self._parsed(group, name, number)
            number += len(group)
        if self.format.header and number == 1:
            yield InvalidArgumentError(f"{os.fsdecode(name)!r} has no header")

    def _parsed(self, rows: Sequence[_Row], name: bytes, number: int) -> list[Item]:
        """Rows are parsed together. If that fails, each half is, down to the rows that are at fault."""
        try:
            return [self.format.parse(rows)] if rows else []
        except InvalidArgumentError as error:
            if len(rows) == 1:
                return [InvalidArgumentError(f"row {number} of {os.fsdecode(name)!r} is wrong: {error}")]
        half = len(rows) // 2
        return self._parsed(rows[:half], name, number) + self._parsed(rows[half:], name, number + half)


def _column_numbers(tensor: Array | None, what: str) -> list[int]:
    numbers = [] if tensor is None else vector(tensor, what)
    if any(a >= b for a, b in itertools.pairwise([-1, *numbers])):
        raise InvalidArgumentError(f"{what} must be increasing column numbers")
    return numbers


@kernel("CSVDataset", "CSVDatasetV2")
def csv_dataset(
    filenames: Array,
    compression_type: Array,
    buffer_size: Array,
    header: Array,
    field_delim: Array,
    use_quote_delim: Array,
    na_value: Array,
    select_cols: Array,
    defaults: list[Array],
    exclude_cols: Array | None = None,
    *,
    context: Context,
) -> Dataset:
    positive(buffer_size, "buffer_size")
    if len(delimiter := scalar(field_delim, "field_delim")) != 1:
        raise InvalidArgumentError("field_delim must be one byte")
    if any(default.ndim > 1 or default.size > 1 for default in defaults):
        raise InvalidArgumentError("a default must be a scalar, or a vector of at most one value")
    selected = _column_numbers(select_cols, "select_cols")
    excluded = _column_numbers(exclude_cols, "exclude_cols")
    if selected and (excluded or len(selected) != len(defaults)):
        raise InvalidArgumentError("select_cols needs one number for each default, and no exclude_cols")
    format = _Format(
        check_compression(compression_type),
        scalar(header, "header"),
        delimiter.decode(_BYTES_AS_TEXT),
        scalar(use_quote_delim, "use_quote_delim"),
        scalar(na_value, "na_value"),
        selected,
        frozenset(excluded),
        defaults,
    )
    return CsvRows(file_names(filenames, buffer_size), context.host.files, declared_spec(context), format)
