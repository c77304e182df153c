"""Row splits, as TF Text's ops take and give them."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain, pairwise
from typing import Any

import numpy as np

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import INT64, Array, DType
from tfless.kernels.sparse.entries import splits_of


def row_lengths(splits: Array, count: int) -> Array:
    """The length of each row, once the splits are known to divide `count` values."""
    if splits.ndim != 1 or not splits.size:
        raise InvalidArgumentError("row splits must be a vector, and not empty")
    starts, ends = splits[:-1], splits[1:]
    if splits[0] != 0 or splits[-1] != count or np.count_nonzero(ends < starts):
        raise InvalidArgumentError(f"row splits must rise from 0 to {count}")
    return ends - starts


def row_numbers(lengths: Array) -> Array:
    """The row of each value."""
    return np.arange(len(lengths)).repeat(lengths)


def columns(splits: Array, lengths: Array) -> Array:
    """Each value's place in its row."""
    return np.arange(splits[-1]) - splits[:-1].repeat(lengths)


def to_lists(values: Array, splits: Array) -> list[list[Any]]:
    row_lengths(splits, values.size)
    items = values.ravel().tolist()
    return [items[start:end] for start, end in pairwise(splits.tolist())]


def from_lists(
    rows: Sequence[Sequence[Any]], dtype: DType, splits_dtype: DType = INT64
) -> tuple[Array, Array]:
    """The values and row splits."""
    splits = splits_of(list(map(len, rows)), splits_dtype)
    return np.fromiter(chain.from_iterable(rows), dtype, splits[-1]), splits


def framed(
    values: Array, splits: Array, before: Array, after: Array, is_reversed: bool
) -> tuple[Array, Array]:
    """Rows with more values before and after each, and then perhaps reversed: their values and row splits."""
    if not before.size and not after.size and not is_reversed:
        return values, splits
    lengths = splits[1:] - splits[:-1]
    new_lengths = lengths + len(before) + len(after)
    new_splits = splits_of(new_lengths)
    starts, ends = new_splits[:-1], new_splits[1:]
    result = np.empty(new_splits[-1], values.dtype)
    result[starts[:, None] + np.arange(len(before))] = before
    result[(starts + len(before)).repeat(lengths) + columns(splits, lengths)] = values
    result[ends[:, None] + np.arange(-len(after), 0)] = after
    if is_reversed:
        result = result[(starts + ends - 1).repeat(new_lengths) - np.arange(len(result))]
    return result, new_splits
