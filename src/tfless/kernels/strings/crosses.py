"""Feature crosses: for each row, every combination of one value from each column."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import INT64, STRING, Array, DType, string_array
from tfless.kernels.registry import kernel
from tfless.kernels.strings.elementwise import scalar_string
from tfless.kernels.strings.hashing import keyed_hash, row_bytes
from tfless.native.text.crosses import Product, row_splits_of
from tfless.native.text.hashing import farm_hash
from tfless.native.text.strings import join_each

_SEPARATOR = b"_X_"


class _Column(NamedTuple):
    values: Array
    splits: Array


def _sparse_column(indices: Array, values: Array, shape: Array) -> _Column:
    if values.shape != indices.shape[:1] or shape.shape != (2,):
        raise InvalidArgumentError("a sparse input must be a well-formed matrix")
    return _Column(values, row_splits_of(indices, shape.item(0)))


def _dense_column(matrix: Array) -> _Column:
    if matrix.ndim != 2:
        raise InvalidArgumentError("a dense input must be a matrix")
    rows, width = matrix.shape
    splits = np.arange(0, matrix.size + 1, width) if width else np.zeros(rows + 1, np.int64)
    return _Column(matrix.ravel(), splits)


def _ragged_column(values: Array, splits: Array) -> _Column:
    if values.ndim != 1 or splits.ndim != 1 or not splits.size:
        raise InvalidArgumentError("a ragged input must have a vector each of values and row splits")
    if splits[0] != 0 or splits[-1] != len(values) or (splits[1:] < splits[:-1]).any():
        raise InvalidArgumentError(f"row splits must rise from 0 to {len(values)}")
    return _Column(values, splits)


def _columns(
    indices: list[Array], values: list[Array], shapes: list[Array], dense: list[Array]
) -> list[_Column]:
    sparse = [_sparse_column(*parts) for parts in zip(indices, values, shapes, strict=True)]
    return sparse + [_dense_column(matrix) for matrix in dense]


def _product(columns: list[_Column]) -> Product:
    return Product([column.splits for column in columns])


def _joined(product: Product, columns: list[_Column], separator: bytes) -> Array:
    parts = [_as_text(column.values)[pick] for column, pick in zip(columns, product.picks)]
    return join_each(parts, separator) if parts else np.empty(0, object)


def _as_text(values: Array) -> Array:
    return values if values.dtype == STRING else string_array([b"%d" % n for n in values.tolist()])


def _as_hash(values: Array) -> Array:
    return farm_hash(values) if values.dtype == STRING else values


def _cross(columns: list[_Column], dtype: DType, key: int, buckets: int) -> tuple[Product, Array]:
    product = _product(columns)
    if dtype == STRING:
        return product, _joined(product, columns, _SEPARATOR)
    return product, product.hashed([_as_hash(column.values) for column in columns], key, buckets)


@kernel("SparseCross")
def sparse_cross(
    indices: list[Array],
    values: list[Array],
    shapes: list[Array],
    dense: list[Array],
    *,
    num_buckets: int,
    hash_key: int,
    out_type: DType,
) -> tuple[Array, Array, Array]:
    product, crossed = _cross(_columns(indices, values, shapes, dense), out_type, hash_key, num_buckets)
    return product.sparse(crossed)


@kernel("SparseCrossV2")
def sparse_cross_v2(
    indices: list[Array], values: list[Array], shapes: list[Array], dense: list[Array], separator: Array
) -> tuple[Array, Array, Array]:
    columns = _columns(indices, values, shapes, dense)
    product = _product(columns)
    return product.sparse(_joined(product, columns, scalar_string(separator, "sep")))


@kernel("SparseCrossHashed")
def sparse_cross_hashed(
    indices: list[Array],
    values: list[Array],
    shapes: list[Array],
    dense: list[Array],
    num_buckets: Array,
    strong_hash: Array,
    salt: Array,
) -> tuple[Array, Array, Array]:
    if num_buckets.ndim or strong_hash.ndim or salt.shape != (2,):
        raise InvalidArgumentError("num_buckets and strong_hash must be scalars, and salt two integers")

    def hash_values(items: Array, is_dense: bool) -> Array:
        if items.dtype == INT64:
            if is_dense and not strong_hash:
                return items
            # TensorFlow hashes only an integer's low four bytes.
            items = row_bytes(items.astype("<u4")[:, None])
        return keyed_hash(items, salt.tolist()) if strong_hash else farm_hash(items)

    columns = _columns(indices, values, shapes, dense)
    product = _product(columns)
    hashes = [hash_values(column.values, index >= len(values)) for index, column in enumerate(columns)]
    return product.sparse(product.hashed(hashes, None, int(num_buckets)))


@kernel("RaggedCross")
def ragged_cross(
    ragged_values: list[Array],
    ragged_splits: list[Array],
    indices: list[Array],
    values: list[Array],
    shapes: list[Array],
    dense: list[Array],
    *,
    input_order: str,
    num_buckets: int,
    hash_key: int,
    out_values_type: DType,
    out_row_splits_type: DType,
) -> tuple[Array, Array]:
    by_kind = {
        "R": [_ragged_column(*parts) for parts in zip(ragged_values, ragged_splits, strict=True)],
        "S": _columns(indices, values, shapes, []),
        "D": [_dense_column(matrix) for matrix in dense],
    }
    if sorted(input_order) != sorted(kind for kind, columns in by_kind.items() for _ in columns):
        raise InvalidArgumentError(f"input_order {input_order!r} does not name each input once")
    columns = [by_kind[kind].pop(0) for kind in input_order]
    product, crossed = _cross(columns, out_values_type, hash_key, num_buckets)
    return crossed, product.row_splits().astype(out_row_splits_type, copy=False)
