"""A column of values, held by Python, NumPy or Arrow."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

Column: TypeAlias = Any
"""A list or tuple of Python values (None where one is missing), a NumPy array or an Arrow array."""


def take(column: Column, indices: Sequence[int]) -> Column:
    if isinstance(column, list | tuple):
        return [column[index] for index in indices]
    chosen = np.array(indices, np.int64)
    return column[chosen] if isinstance(column, np.ndarray) else column.take(chosen)


def without_arrow(column: Column) -> Column:
    """The column as Python values or a NumPy array."""
    return column if isinstance(column, list | tuple | np.ndarray) else _from_arrow(column)


def _from_arrow(array: Any) -> Column:
    """Numbers, and lists of them that have one length, become a NumPy array."""
    import pyarrow as pa

    shape, inner = [len(array)], array
    while len(inner) and not inner.null_count:
        kind = inner.type
        if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_boolean(kind):
            return inner.to_numpy(zero_copy_only=False).reshape(shape)
        if isinstance(kind, pa.FixedShapeTensorType):
            return inner.to_numpy_ndarray().reshape(*shape, *kind.shape)
        if not (pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind)):
            break
        lengths = inner.value_lengths().to_numpy()
        if (lengths != lengths[0]).any():
            break
        shape.append(int(lengths[0]))
        inner = inner.flatten()
    return array.to_pylist()
