"""The types of values that a function takes or gives as several tensors, or as a handle."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import accumulate
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from tfless import limits
from tfless.errors import DataLossError, UnimplementedError
from tfless.formats.protos import Message
from tfless.formats.structures import SavedShape, TensorType, read_structure
from tfless.ir.dtypes import INT64, RESOURCE, VARIANT, DType, name_of
from tfless.ir.facts import Shape, compatible, shape_text
from tfless.ir.signatures import Ragged, Sparse
from tfless.runtime.nests import leaves
from tfless.runtime.session import Session
from tfless.saved_model.datasets import Dataset
from tfless.saved_model.tensors import RaggedTensor
from tfless.saved_model.variables import Variable

_PACKED = "_tf_extension_type_is_packed"
"""The field of an extension type whose tensors are packed into one variant."""
_KINDS = {
    "DATA_DATASET_SPEC", "EXTENSION_TYPE_SPEC", "INDEXED_SLICES_SPEC", "NONE_TENSOR_SPEC",
    "RAGGED_TENSOR_SPEC", "SPARSE_TENSOR_SPEC", "VARIABLE_SPEC",
}  # fmt: skip


class CompositeType(ABC):
    @property
    @abstractmethod
    def parts(self) -> list[Any]:
        """What the function takes or gives in the value's place: a nest of types and Python values."""

    @abstractmethod
    def split(self, value: Any) -> list[Any] | None:
        """A value's parts, or None if it is of another kind."""

    def join(self, parts: list[Any], session: Session) -> Any:
        raise UnimplementedError(f"tfless cannot give a result of the type {self}")


@dataclass(frozen=True, repr=False)
class RaggedType(CompositeType):
    shape: Shape
    values: Any
    """The type of the flat values."""
    ragged_rank: int
    splits_dtype: DType

    @property
    def parts(self) -> list[Any]:
        rows = self.shape[0] if self.shape else None
        outer = TensorType(self.splits_dtype, (None if rows is None else rows + 1,))
        return [self.values, outer, *[TensorType(self.splits_dtype, (None,))] * (self.ragged_rank - 1)]

    def split(self, value: Any) -> list[Any] | None:
        splits = []
        for _ in range(self.ragged_rank):
            if isinstance(value, Ragged):
                splits.append(value.row_splits)
                value = value.values
            elif isinstance(value, list) and all(map(_is_row, value)):
                splits.append(list(accumulate(map(len, value), initial=0)))
                value = [item for row in value for item in row]
            else:
                return None
        return [value, *splits]

    def join(self, parts: list[Any], session: Session) -> Any:
        value, *splits = parts
        for row_splits in reversed(splits):
            value = RaggedTensor(value, row_splits)
        return value

    def __repr__(self) -> str:
        dtype = name_of(self.values.dtype) if isinstance(self.values, TensorType) else self.values
        notes = (
            [] if len(self.shape or ()) == self.ragged_rank + 1 else [f" of ragged rank {self.ragged_rank}"]
        )
        notes += [] if self.splits_dtype == INT64 else [f" with {name_of(self.splits_dtype)} splits"]
        return f"ragged {dtype}{shape_text(self.shape)}{''.join(notes)}"


def _is_row(item: Any) -> bool:
    return isinstance(item, list) or (isinstance(item, np.ndarray) and item.ndim > 0)


@dataclass(frozen=True, repr=False)
class SparseType(CompositeType):
    shape: Shape
    dtype: DType

    @property
    def parts(self) -> list[Any]:
        rank = None if self.shape is None else len(self.shape)
        return [TensorType(INT64, (None, rank)), TensorType(self.dtype, (None,)), TensorType(INT64, (rank,))]

    def split(self, value: Any) -> list[Any] | None:
        if not isinstance(value, Sparse) or not compatible(self.shape, tuple(np.ravel(value.dense_shape))):
            return None
        return list(value)

    def join(self, parts: list[Any], session: Session) -> Any:
        return Sparse(*parts)

    def __repr__(self) -> str:
        return f"sparse {TensorType(self.dtype, self.shape)}"


class IndexedSlices(NamedTuple):
    """Some rows of a tensor, as in the gradient of a gather."""

    values: Any
    indices: Any
    dense_shape: Any = None


@dataclass(frozen=True, repr=False)
class IndexedSlicesType(CompositeType):
    values: TensorType
    indices: TensorType
    dense_shape: TensorType | None

    @property
    def parts(self) -> list[Any]:
        return [self.values, self.indices, self.dense_shape]

    def split(self, value: Any) -> list[Any] | None:
        return list(value) if isinstance(value, IndexedSlices) else None

    def join(self, parts: list[Any], session: Session) -> Any:
        return IndexedSlices(*parts)

    def __repr__(self) -> str:
        return f"slices {self.values}"


@dataclass(frozen=True, repr=False)
class VariableType(CompositeType):
    value: TensorType

    @property
    def parts(self) -> list[Any]:
        return [TensorType(RESOURCE, ())]

    def split(self, value: Any) -> list[Any] | None:
        if not isinstance(value, Variable) or value.dtype != self.value.dtype:
            return None
        return [value.handle] if compatible(value.shape, self.value.shape) else None

    def __repr__(self) -> str:
        return f"variable {self.value}"


@dataclass(frozen=True, repr=False)
class DatasetType(CompositeType):
    element: Any

    @property
    def parts(self) -> list[Any]:
        return [TensorType(VARIANT, ())]

    def split(self, value: Any) -> list[Any] | None:
        return [value.variant] if isinstance(value, Dataset) else None

    def join(self, parts: list[Any], session: Session) -> Any:
        return Dataset(session, parts[0], self.element)

    def __repr__(self) -> str:
        return f"dataset of {self.element}"


@dataclass(frozen=True, repr=False)
class ExtensionType(CompositeType):
    """A `tf.experimental.ExtensionType`. Any object or mapping that has its fields stands for one."""

    fields: Mapping[str, Any]

    @property
    def parts(self) -> list[Any]:
        return list(self.fields.values())

    def split(self, value: Any) -> list[Any] | None:
        if isinstance(value, Mapping):
            return [value[name] for name in self.fields] if value.keys() == self.fields.keys() else None
        # The names are the model's, so they must not reach the object's special attributes.
        if any(name.startswith("__") or not hasattr(value, name) for name in self.fields):
            return None
        return [getattr(value, name) for name in self.fields]

    def join(self, parts: list[Any], session: Session) -> Any:
        return SimpleNamespace(**dict(zip(self.fields, parts)))

    def __repr__(self) -> str:
        return f"an object with the fields {self.fields}"


@dataclass(frozen=True, repr=False)
class UnknownType:
    """A type whose tensors only its own Python class could name."""

    name: str

    def __repr__(self) -> str:
        return f"an unknown {self.name!r}"


def read_types(proto: Message) -> Any:
    """A StructuredValue, as a nest of types and Python values."""
    return read_structure(proto, _read_type_spec)


def tensor_types(nest: Any) -> Iterator[Any]:
    """The tensors that stand for a nest of types, in order. An `UnknownType` is left as it is."""
    for leaf in leaves(nest):
        if isinstance(leaf, CompositeType):
            yield from tensor_types(leaf.parts)
        elif isinstance(leaf, TensorType | UnknownType):
            yield leaf


def ragged_type(shape: Shape, dtype: DType, ragged_rank: int, splits_dtype: DType, values: Any = None) -> Any:
    limits.check(ragged_rank, limits.MAX_RANK, "dimensions in a ragged tensor")
    if ragged_rank <= 0:
        return values or TensorType(dtype, shape)
    values = values or TensorType(dtype, None if shape is None else (None, *shape[ragged_rank + 1 :]))
    return RaggedType(shape, values, ragged_rank, splits_dtype)


def _read_type_spec(proto: Message) -> Any:
    known = proto.DESCRIPTOR.enum_types_by_name["TypeSpecClass"].values_by_number.get(proto.type_spec_class)
    kind = known.name if known else ""
    if kind not in _KINDS:
        return UnknownType(proto.type_spec_class_name or kind)
    match kind, read_types(proto.type_state):
        case "RAGGED_TENSOR_SPEC", (
            SavedShape(shape),
            np.dtype() as dtype,
            int(rank),
            np.dtype() as splits,
            *rest,
        ):
            return ragged_type(shape, dtype, rank, splits, *rest[:1])
        case "SPARSE_TENSOR_SPEC", (SavedShape(shape), np.dtype() as dtype):
            return SparseType(shape, dtype)
        case "INDEXED_SLICES_SPEC", (SavedShape(shape), np.dtype() as dtype, np.dtype() as index, size, _):
            values = TensorType(dtype, (None, *shape[1:]) if shape else None)
            dense_shape = TensorType(size, (None,)) if isinstance(size, np.dtype) else None
            return IndexedSlicesType(values, TensorType(index, (None,)), dense_shape)
        case "VARIABLE_SPEC", (SavedShape(shape), np.dtype() as dtype, *_):
            return VariableType(TensorType(dtype, shape))
        case "DATA_DATASET_SPEC", (element, _):
            return DatasetType(element)
        case "NONE_TENSOR_SPEC", _:
            return None
        case "EXTENSION_TYPE_SPEC", tuple(fields) if all(map(_is_field, fields)):
            is_packed = _PACKED in dict(fields)
            return (
                UnknownType(f"packed {proto.type_spec_class_name}")
                if is_packed
                else ExtensionType(dict(fields))
            )
    raise DataLossError(f"a function's description has a malformed {kind}")


def _is_field(item: Any) -> bool:
    return isinstance(item, tuple) and len(item) == 2 and isinstance(item[0], str)
