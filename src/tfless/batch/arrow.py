"""Columns from and to Arrow, for Parquet and Spark."""

from __future__ import annotations

import contextlib
from typing import Any

import numpy as np

from tfless.batch.columns import Column
from tfless.batch.rows import Rows, repeated
from tfless.batch.texts import as_json, as_plain, widened
from tfless.errors import InvalidArgumentError, UnimplementedError
from tfless.ir.dtypes import DType

try:
    import pyarrow as pa
    import pyarrow.parquet as pq
except ImportError:
    raise UnimplementedError("Parquet and Spark need pyarrow: pip install 'tfless[arrow]'") from None

__all__ = ["arrow_type", "inferred", "pa", "pq", "rank_of", "rows_of", "to_arrow"]


def rows_of(batch: Any, rows_before: int) -> Rows:
    names = batch.schema.names
    if (twice := repeated(names)) is not None:
        raise InvalidArgumentError(f"two columns are called {twice!r}; rename one")
    return Rows(dict(zip(names, batch.columns)), range(rows_before + 1, rows_before + batch.num_rows + 1))


def arrow_type(dtype: DType, rank: int) -> Any:
    kind = pa.string() if dtype.kind in "Oc" else pa.from_numpy_dtype(widened(np.empty(0, dtype)).dtype)
    for _ in range(rank):
        kind = pa.list_(kind)
    return kind


def rank_of(column: Column) -> int:
    """The rank of an output's first row."""
    return getattr(column[0], "ndim", 0) if len(column) else 0


def to_arrow(column: Column, kind: Any) -> Any:
    """An output's column. Raises ValueError or TypeError if it does not have the type."""
    if not isinstance(column, np.ndarray) or column.dtype.kind in "Oc":
        return pa.array([as_plain(cell) for cell in column], kind)
    array = pa.array(widened(column).reshape(-1))
    for axis in range(column.ndim - 1, 0, -1):
        offsets = np.arange(np.prod(column.shape[:axis]) + 1) * column.shape[axis]
        array = pa.ListArray.from_arrays(pa.array(offsets, pa.int32()), array)
    if array.type == kind:
        return array
    try:
        return array.cast(kind)
    except pa.ArrowNotImplementedError as error:
        raise TypeError(str(error)) from None


def inferred(column: Column) -> Any:
    """A column that is carried through, with the type of its values, or as text if they have no one type."""
    if isinstance(column, pa.Array | pa.ChunkedArray):
        return column
    if isinstance(column, np.ndarray) and column.dtype.kind in "biuf":
        return to_arrow(column, arrow_type(column.dtype, column.ndim - 1))
    if set(map(type, column)) == {str}:
        with contextlib.suppress(UnicodeEncodeError):
            return pa.array(column, pa.string())
    cells = [as_plain(cell) for cell in column]
    try:
        array = pa.array(cells)
    except (pa.ArrowException, OverflowError):
        return pa.array([x if x is None or isinstance(x, str) else as_json(x) for x in cells], pa.string())
    return array.cast(pa.string()) if pa.types.is_null(array.type) else array
