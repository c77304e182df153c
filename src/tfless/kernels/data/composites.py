"""Datasets whose elements hold sparse or ragged tensors.

The sparse and string families are imported where they are used, so that other datasets start without them.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tfless.errors import DataLossError, InvalidArgumentError, OpError, UnimplementedError
from tfless.ir.dtypes import INT64, STRING, VARIANT, Array, DType, string_array
from tfless.ir.facts import Shape, is_static, shape_text
from tfless.ir.op_defs import attr_bytes
from tfless.kernels.checks import vector
from tfless.kernels.context import Context
from tfless.kernels.data.arguments import AUTOTUNE, as_dataset, declared_spec, positive
from tfless.kernels.registry import Effect, kernel
from tfless.resources.datasets.base import Dataset, Element, Spec, Stage, Stream, elements, interruptions
from tfless.resources.datasets.batching import Batch
from tfless.resources.tensors import check_components, describe


def _sparse_variant(indices: Array, values: Array, shape: Array) -> Array:
    from tfless.kernels.sparse.serialization import serialize_sparse

    return serialize_sparse(indices, values, shape, T=values.dtype, out_type=VARIANT)


class SparseSlices(Dataset):
    """The rows of a sparse tensor, each as its indices, values and shape."""

    def __init__(self, indices: Array, values: Array, shape: Array, dtype: DType) -> None:
        self.indices, self.values, self.dense_shape = indices, values, shape
        rank = len(shape) - 1
        self.spec = Spec([INT64, dtype, INT64], [(None, rank), (None,), (rank,)])

    def cardinality(self, thorough: bool = False) -> int:
        return int(self.dense_shape[0])

    def open(self) -> Stream:
        rows = np.ascontiguousarray(self.indices[:, 0])
        for row in range(self.cardinality()):
            yield from interruptions()
            start, stop = rows.searchsorted([row, row + 1])
            yield self.indices[start:stop, 1:], self.values[start:stop], self.dense_shape[1:]


@kernel("SparseTensorSliceDataset")
def sparse_slices(indices: Array, values: Array, shape: Array, *, Tvalues: DType) -> Dataset:
    from tfless.kernels.sparse.entries import check_bounds, check_order, checked_sizes

    if not checked_sizes(indices, values, shape):
        raise InvalidArgumentError("the sparse tensor must have a first dimension")
    if (np.diff(indices[:, 0], prepend=0) < 0).any():
        raise UnimplementedError("the entries must be in the order of their first index")
    check_bounds(indices, shape)
    check_order(indices)
    return SparseSlices(indices, values, shape, Tvalues)


class SparseBatch(Batch):
    """Dense tensors of different shapes, as the rows of one sparse tensor. A size of -1 fits the largest."""

    _at = Dataset._at

    def __init__(self, source: Dataset, spec: Spec, size: int, row_shape: list[int]) -> None:
        super().__init__(source, spec, size, drop_remainder=False)
        self.row_shape = row_shape

    def transform(self, stream: Stream) -> Stream:
        return super().transform(map(self._checked, elements(stream)))

    def _checked(self, item: Element | OpError) -> Element | OpError:
        if isinstance(item, OpError):
            return item
        (tensor,) = item
        if tensor.ndim != len(self.row_shape):
            return InvalidArgumentError(f"{describe(tensor)} has not the rank of the shape {self.row_shape}")
        if any(0 <= limit < size for limit, size in zip(self.row_shape, tensor.shape)):
            return DataLossError(f"{describe(tensor)} is larger than the shape {self.row_shape}")
        return item

    def _join(self, parts: Sequence[Any]) -> Element:
        rows = [tensor for (tensor,) in parts]
        indices = [np.argwhere(np.ones((1, *row.shape), bool)) for row in rows]
        for number, block in enumerate(indices):
            block[:, 0] = number
        largest = map(max, zip(*(row.shape for row in rows)))
        sizes = [found if size < 0 else size for size, found in zip(self.row_shape, largest)]
        values = np.concatenate([row.reshape(-1) for row in rows])
        return (_sparse_variant(np.concatenate(indices), values, np.array([len(rows), *sizes], INT64)),)


@kernel("DenseToSparseBatchDataset", effect=Effect.READS)
def dense_to_sparse_batch(source: Any, size: Array, row_shape: Array, *, context: Context) -> Dataset:
    if len(as_dataset(source).spec.dtypes) != 1:
        raise InvalidArgumentError("the elements must be single tensors")
    sizes = vector(row_shape, "row_shape")
    if min(sizes, default=0) < -1:
        raise InvalidArgumentError(f"row_shape has a size below -1: {sizes}")
    return SparseBatch(source, declared_spec(context), positive(size, "batch_size"), sizes)


class ParsedExamples(Stage):
    def __init__(self, source: Dataset, spec: Spec, parse: Callable[[Array], Element]) -> None:
        super().__init__(source, spec)
        self.parse = parse

    def transform(self, stream: Stream) -> Stream:
        for item in elements(stream):
            if isinstance(item, OpError):
                yield item
                continue
            try:
                check_components(item, [STRING] * len(item))
                yield self.parse(np.concatenate([records.reshape(-1) for records in item]))
            except OpError as error:
                yield error


@kernel("ParseExampleDataset", "ParseExampleDatasetV2", effect=Effect.READS)
def parse_examples(
    source: Any,
    calls: Array,
    defaults: list[Array],
    *,
    sparse_keys: list[str],
    dense_keys: list[str],
    ragged_keys: list[str],
    sparse_types: list[DType],
    Tdense: list[DType],
    dense_shapes: list[Shape],
    ragged_value_types: list[DType],
    ragged_split_types: list[DType],
    context: Context,
) -> Dataset:
    """The components of an element are the features, in the order of their keys."""
    from tfless.kernels.sparse.ragged_variants import RaggedVariant
    from tfless.kernels.strings.examples import parse_example_v2

    positive(calls, "num_parallel_calls", automatic=AUTOTUNE)
    parse = parse_example_v2(
        Tdense=Tdense,
        dense_shapes=dense_shapes,
        num_sparse=len(sparse_keys),
        sparse_types=sparse_types,
        ragged_value_types=ragged_value_types,
        ragged_split_types=ragged_split_types,
    )
    for default, shape in zip(defaults, dense_shapes):
        fits = default.size == 0 or default.shape == shape if is_static(shape) else default.size == 1
        if not fits:
            raise InvalidArgumentError(f"the default {describe(default)} does not fit {shape_text(shape)}")
    groups = [list(map(attr_bytes, keys)) for keys in (sparse_keys, dense_keys, ragged_keys)]
    keys = [key for group in groups for key in group]
    if len(set(keys)) != len(keys):
        raise InvalidArgumentError("two features have the same key")
    order = sorted(range(len(keys)), key=keys.__getitem__)
    no_names, *key_tensors = map(string_array, [[], *groups])

    def features(records: Array) -> Element:
        indices, values, shapes, dense, ragged, splits = parse(records, no_names, *key_tensors, defaults)
        found: list[Any] = [*map(_sparse_variant, indices, values, shapes), *dense]
        found += [RaggedVariant([row_splits], flat) for flat, row_splits in zip(ragged, splits)]
        return tuple(found[place] for place in order)

    return ParsedExamples(as_dataset(source), declared_spec(context), features)
