"""Parquet, in row groups of bounded size."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import IO, Any

from tfless.batch.arrow import arrow_type, inferred, pa, pq, rank_of, to_arrow
from tfless.batch.columns import Column
from tfless.batch.fields import Output
from tfless.batch.writers.writer import Writer
from tfless.errors import InvalidArgumentError

_GROUP_BYTES, _GROUP_BATCHES = 1 << 22, 1024


class ParquetWriter(Writer):
    """The first rows settle the types that the model does not declare."""

    def __init__(self, file: IO[bytes], outputs: Mapping[str, Output]) -> None:
        self._file, self._outputs = file, outputs
        self._types: dict[str, Any] = {}
        self._pending: list[Any] = []
        self._bytes = 0
        self._writer: Any = None

    def append(self, columns: Mapping[str, Column]) -> None:
        table = pa.table({name: self._array(name, column) for name, column in columns.items()})
        self._pending.append(table)
        self._bytes += table.nbytes
        if self._bytes > _GROUP_BYTES or len(self._pending) >= _GROUP_BATCHES:
            self.flush()

    def _array(self, name: str, column: Column) -> Any:
        try:
            if output := self._outputs.get(name):
                rank = rank_of(column) if output.shape is None else len(output.shape)
                return to_arrow(column, self._types.setdefault(name, arrow_type(output.dtype, rank)))
            array = inferred(column)
            kind = self._types.setdefault(name, array.type)
            if (
                pa.types.is_string(array.type)
                and not pa.types.is_string(kind)
                and array.null_count < len(array)
            ):
                raise TypeError("text follows values of another type")  # a cast would read "007" as 7
            return array.cast(kind)
        except (ValueError, TypeError, pa.ArrowException) as error:
            raise InvalidArgumentError(
                f"the column {name!r} has no one type, as Parquet needs ({error}); write JSON Lines"
            ) from None

    def flush(self) -> None:
        if self._pending:
            self._writer = self._writer or pq.ParquetWriter(self._file, self._pending[0].schema)
            self._writer.write_table(pa.concat_tables(self._pending))
            self._pending, self._bytes = [], 0

    def close(self) -> None:
        if self._writer:
            self._writer.close()


@contextmanager
def parquet_writer(file: IO[bytes], outputs: Mapping[str, Output]) -> Iterator[ParquetWriter]:
    writer = ParquetWriter(file, outputs)
    try:
        yield writer
        writer.flush()
    finally:
        writer.close()
