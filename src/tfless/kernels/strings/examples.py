"""Parsing tf.Example and SequenceExample."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import STRING, Array, DType
from tfless.ir.facts import Shape, is_static, shape_text
from tfless.ir.op_defs import attr_bytes
from tfless.kernels.registry import kernel_factory
from tfless.native.text.examples import Column, Locator

Keys = tuple[bytes, ...]
Outputs = tuple[list[Array], ...]


def _keys(tensor: Array) -> Keys:
    if tensor.ndim != 1:
        raise InvalidArgumentError("feature keys must be a vector")
    return tuple(tensor.tolist())


def _check_records(serialized: Array, names: Array) -> None:
    if serialized.ndim > 1 or names.ndim > 1 or names.size not in (0, serialized.size):
        raise InvalidArgumentError("the records must be a scalar or a vector, with a name each or none")


def _padded(column: Column, shape: tuple[Any, ...], padding: Array) -> Array:
    """A feature whose first size is unknown, with each record padded to the longest."""
    if padding.size != 1:
        raise InvalidArgumentError("a feature of variable length needs one value to pad with")
    values, splits = column.ragged()
    row_shape = shape[1:]
    counts = splits[1:] - splits[:-1]
    stride = max(math.prod(row_shape), 1)
    if (counts % stride).any():
        raise InvalidArgumentError(f"a feature's values do not make whole items of shape {list(row_shape)}")
    longest = counts.max(initial=0)
    result = np.empty((len(counts), longest), values.dtype)
    result[...] = padding.reshape(1)
    result[np.arange(longest) < counts[:, None]] = values
    return result.reshape(len(counts), longest // stride, *row_shape)


def _drop_batch(outputs: Outputs) -> None:
    """For a scalar record: take the batch dimension from sparse indices and shapes, and dense values."""
    indices, _, shapes, dense = outputs[:4]
    indices[:] = [matrix[:, 1:] for matrix in indices]
    shapes[:] = [shape[1:] for shape in shapes]
    dense[:] = [tensor[0, ...] for tensor in dense]


class _Features(NamedTuple):
    """The features that a node wants from one map, all but their keys."""

    dense_types: list[DType]
    dense_shapes: list[Shape]
    sparse_types: list[DType]
    ragged_types: Sequence[DType] = ()
    split_types: Sequence[DType] = ()


class _MapParser:
    """Reads one map of the records. Keys are inputs of the op, but seldom change."""

    skips_empty_dense = False
    reads_lists = False

    def __init__(self, features: _Features) -> None:
        if len(features.dense_shapes) != len(features.dense_types):
            raise InvalidArgumentError("each dense feature needs a dtype and a shape")
        if len(features.split_types) != len(features.ragged_types):
            raise InvalidArgumentError("each ragged feature needs a dtype for values and for splits")
        for shape in features.dense_shapes:
            if not self.allows(shape):
                raise InvalidArgumentError(f"a dense feature cannot have the shape {shape_text(shape)}")
        self.features = features
        self.shapes: list[Any] = features.dense_shapes
        self.sparse_start = len(features.dense_types)
        self.ragged_start = self.sparse_start + len(features.sparse_types)
        self.locator = lru_cache(maxsize=4)(self._make_locator)

    def allows(self, shape: Shape) -> bool:
        return is_static(shape)

    def _make_locator(self, dense: Keys, sparse: Keys, ragged: Keys) -> Locator:
        wanted = self.features
        dtypes = (wanted.dense_types, wanted.sparse_types, wanted.ragged_types)
        if list(map(len, dtypes)) != [len(dense), len(sparse), len(ragged)]:
            raise InvalidArgumentError("there must be one key for each feature")
        keys = dense + sparse + ragged
        valued = len(dense) if self.skips_empty_dense else 0
        return Locator(keys, [dtype for group in dtypes for dtype in group], valued, self.reads_lists)


class _ContextParser(_MapParser):
    def __init__(self, features: _Features) -> None:
        super().__init__(features)
        self.readers = [Column.fixed if is_static(shape) else _padded for shape in self.shapes]

    def __call__(
        self, serialized: Array, dense_keys: Keys, sparse_keys: Keys, ragged_keys: Keys, defaults: list[Array]
    ) -> Outputs:
        columns = self.locator(dense_keys, sparse_keys, ragged_keys)(serialized)
        dense = list(map(operator.call, self.readers, columns, self.shapes, defaults))
        outputs: Outputs = ([], [], [], dense, [], [])
        for column in columns[self.sparse_start : self.ragged_start]:
            for output, part in zip(outputs, column.sparse()):
                output.append(part)
        for column, split_type in zip(columns[self.ragged_start :], self.features.split_types):
            values, splits = column.ragged()
            outputs[4].append(values)
            outputs[5].append(splits.astype(split_type, copy=False))
        if not serialized.ndim:
            _drop_batch(outputs)
        return outputs


class _ExampleParser(_ContextParser):
    skips_empty_dense = True

    def allows(self, shape: Shape) -> bool:
        return shape is not None and is_static(shape[1:])


class _ListParser(_MapParser):
    reads_lists = True

    def __call__(
        self, serialized: Array, dense_keys: Keys, sparse_keys: Keys, ragged_keys: Keys, optional: list[bool]
    ) -> Outputs:
        columns = self.locator(dense_keys, sparse_keys, ragged_keys)(serialized)
        parts = [
            self._dense(column, shape, dtype, may_miss)
            for column, shape, dtype, may_miss in zip(
                columns[: self.sparse_start], self.shapes, self.features.dense_types, optional, strict=True
            )
        ]
        sparse = list(map(self._sparse, columns[self.sparse_start : self.ragged_start]))
        ragged = list(map(self._ragged, columns[self.ragged_start :], self.features.split_types))
        groups = ((sparse, 3), (parts, 2), (ragged, 3))
        outputs = tuple([item[index] for item in group] for group, width in groups for index in range(width))
        if not serialized.ndim:
            _drop_batch(outputs)
            outputs[4][:] = [lengths[0] for lengths in outputs[4]]
        return outputs

    @staticmethod
    def _dense(column: Column, shape: tuple[int, ...], dtype: DType, optional: bool) -> tuple[Array, Array]:
        if not optional:
            column.require()
        steps, splits = column.steps()
        lengths = np.diff(splits)
        result = np.full((len(lengths), lengths.max(initial=0), *shape), b"" if dtype == STRING else 0, dtype)
        result[np.arange(result.shape[1]) < lengths[:, None]] = steps.fixed(shape, np.empty(0, dtype))
        return result, lengths

    @staticmethod
    def _sparse(column: Column) -> tuple[Array, Array, Array]:
        steps, splits = column.steps()
        indices, values, (_, widest) = steps.sparse()
        step, place = indices.T
        record = splits.searchsorted(step, "right") - 1
        shape = np.array([len(splits) - 1, np.diff(splits).max(initial=0), widest], np.int64)
        return np.stack([record, step - splits[record], place], axis=1), values, shape

    @staticmethod
    def _ragged(column: Column, split_type: DType) -> tuple[Array, Array, Array]:
        steps, outer = column.steps()
        values, inner = steps.ragged()
        return values, outer.astype(split_type, copy=False), inner.astype(split_type, copy=False)


@kernel_factory("ParseExampleV2")
def parse_example_v2(
    *,
    Tdense: list[DType],
    dense_shapes: list[Shape],
    num_sparse: int,
    sparse_types: list[DType],
    ragged_value_types: list[DType],
    ragged_split_types: list[DType],
) -> Callable[..., Outputs]:
    _check_count(num_sparse, sparse_types)
    parse = _ExampleParser(
        _Features(Tdense, dense_shapes, sparse_types, ragged_value_types, ragged_split_types)
    )

    def run(
        serialized: Array, names: Array, sparse: Array, dense: Array, ragged: Array, defaults: list[Array]
    ) -> Outputs:
        _check_records(serialized, names)
        outputs = parse(serialized, _keys(dense), _keys(sparse), _keys(ragged), defaults)
        if not serialized.ndim:
            outputs[5][:] = [splits[:0] for splits in outputs[5]]  # a lone record has no rows to split
        return outputs

    return run


def _check_count(count: int, dtypes: list[DType]) -> None:
    if count != len(dtypes):
        raise InvalidArgumentError(f"there are {len(dtypes)} dtypes for {count} features")


@kernel_factory("ParseExample")
def parse_example(
    *, Tdense: list[DType], dense_shapes: list[Shape], sparse_types: list[DType]
) -> Callable[..., Outputs]:
    parse = _ExampleParser(_Features(Tdense, dense_shapes, sparse_types))

    def run(
        serialized: Array, names: Array, sparse: list[Array], dense: list[Array], defaults: list[Array]
    ) -> Outputs:
        _check_records(serialized, names)
        if not serialized.ndim:
            raise InvalidArgumentError("the records must be a vector")
        dense_keys, sparse_keys = (tuple([key.item() for key in keys]) for keys in (dense, sparse))
        return parse(serialized, dense_keys, sparse_keys, (), defaults)[:4]

    return run


@kernel_factory("ParseSingleExample")
def parse_single_example(
    *,
    Tdense: list[DType],
    dense_shapes: list[Shape],
    dense_keys: list[str],
    num_sparse: int,
    sparse_types: list[DType],
    sparse_keys: list[str],
) -> Callable[..., Outputs]:
    _check_count(num_sparse, sparse_types)
    parse = _ExampleParser(_Features(Tdense, dense_shapes, sparse_types))
    dense, sparse = (tuple(map(attr_bytes, keys)) for keys in (dense_keys, sparse_keys))

    def run(serialized: Array, defaults: list[Array]) -> Outputs:
        if serialized.ndim:
            raise InvalidArgumentError("the record must be a scalar")
        return parse(serialized, dense, sparse, (), defaults)[:4]

    return run


@kernel_factory("ParseSequenceExampleV2")
def parse_sequence_example_v2(
    *,
    Ncontext_sparse: int,
    Tcontext_dense: list[DType],
    context_dense_shapes: list[Shape],
    context_sparse_types: list[DType],
    context_ragged_value_types: list[DType],
    context_ragged_split_types: list[DType],
    Nfeature_list_sparse: int,
    Nfeature_list_dense: int,
    feature_list_dense_types: list[DType],
    feature_list_dense_shapes: list[Shape],
    feature_list_sparse_types: list[DType],
    feature_list_ragged_value_types: list[DType],
    feature_list_ragged_split_types: list[DType],
) -> Callable[..., Outputs]:
    _check_count(Ncontext_sparse, context_sparse_types)
    _check_count(Nfeature_list_sparse, feature_list_sparse_types)
    _check_count(Nfeature_list_dense, feature_list_dense_types)
    parse_context = _ContextParser(
        _Features(
            Tcontext_dense,
            context_dense_shapes,
            context_sparse_types,
            context_ragged_value_types,
            context_ragged_split_types,
        )
    )
    parse_lists = _ListParser(
        _Features(
            feature_list_dense_types,
            feature_list_dense_shapes,
            feature_list_sparse_types,
            feature_list_ragged_value_types,
            feature_list_ragged_split_types,
        )
    )

    def run(serialized: Array, names: Array, *inputs: Any) -> Outputs:
        *keys, optional, defaults = inputs
        _check_records(serialized, names)
        sparse, dense, ragged, list_sparse, list_dense, list_ragged = map(_keys, keys)
        context = parse_context(serialized, dense, sparse, ragged, defaults)
        lists = parse_lists(serialized, list_dense, list_sparse, list_ragged, optional.reshape(-1).tolist())
        if not serialized.ndim:
            for group in (context[5], lists[6]):
                group[:] = [splits[0] for splits in group]  # a lone record has no rows to split
        return context + lists

    return run


@kernel_factory("ParseSequenceExample")
def parse_sequence_example(
    *,
    Tcontext_dense: list[DType],
    context_dense_shapes: list[Shape],
    context_dense_keys: list[str],
    context_sparse_types: list[DType],
    context_sparse_keys: list[str],
    feature_list_dense_types: list[DType],
    feature_list_dense_shapes: list[Shape],
    feature_list_dense_keys: list[str],
    feature_list_dense_missing_assumed_empty: list[str],
    feature_list_sparse_types: list[DType],
    feature_list_sparse_keys: list[str],
) -> Callable[..., Outputs]:
    parse_context = _ContextParser(_Features(Tcontext_dense, context_dense_shapes, context_sparse_types))
    parse_lists = _ListParser(
        _Features(feature_list_dense_types, feature_list_dense_shapes, feature_list_sparse_types)
    )
    names = (context_dense_keys, context_sparse_keys, feature_list_dense_keys, feature_list_sparse_keys)
    dense, sparse, list_dense, list_sparse = (tuple(map(attr_bytes, keys)) for keys in names)
    optional = [key in feature_list_dense_missing_assumed_empty for key in feature_list_dense_keys]

    def run(serialized: Array, names: Array, defaults: list[Array]) -> Outputs:
        _check_records(serialized, names)
        if not serialized.ndim:
            raise InvalidArgumentError("the records must be a vector")
        context = parse_context(serialized, dense, sparse, (), defaults)
        return context[:4] + parse_lists(serialized, list_dense, list_sparse, (), optional)[:5]

    return run


@kernel_factory("ParseSingleSequenceExample")
def parse_single_sequence_example(
    *,
    Tcontext_dense: list[DType],
    context_dense_shapes: list[Shape],
    context_sparse_types: list[DType],
    feature_list_dense_types: list[DType],
    feature_list_dense_shapes: list[Shape],
    feature_list_sparse_types: list[DType],
) -> Callable[..., Outputs]:
    parse_context = _ContextParser(_Features(Tcontext_dense, context_dense_shapes, context_sparse_types))
    parse_lists = _ListParser(
        _Features(feature_list_dense_types, feature_list_dense_shapes, feature_list_sparse_types)
    )

    def run(serialized: Array, may_miss: Array, *inputs: Any) -> Outputs:
        *keys, defaults, _ = inputs
        if serialized.ndim:
            raise InvalidArgumentError("the record must be a scalar")
        sparse, dense, list_sparse, list_dense = (tuple([key.item() for key in group]) for group in keys)
        optional = [key in _keys(may_miss) for key in list_dense]
        context = parse_context(serialized, dense, sparse, (), defaults)
        return context[:4] + parse_lists(serialized, list_dense, list_sparse, (), optional)[:4]

    return run
