"""Sparse tensors that wait in a map while their numbers pass through a queue."""

from __future__ import annotations

import itertools

import numpy as np

from tfless.ir.dtypes import INT64, VARIANT, Array, DType
from tfless.kernels.checks import require, vector
from tfless.kernels.context import Context
from tfless.kernels.registry import kernel
from tfless.kernels.sparse.entries import Triple, checked_sizes
from tfless.kernels.sparse.serialization import deserialize_sparse, serialize_many_sparse, serialize_sparse
from tfless.kernels.state.names import check_names
from tfless.resources.manager import Resource


class SparseMap(Resource):
    """Holds each tensor as the three variants of `SerializeSparse`."""

    def __init__(self) -> None:
        super().__init__()
        self._held: dict[int, Array] = {}
        self._numbers = itertools.count()

    def add(self, packed: Array) -> int:
        number = next(self._numbers)
        self._held[number] = packed
        return number

    def take(self, number: int) -> Array:
        with self.lock:
            require(number in self._held, f"the map has no sparse tensor {number}")
            return self._held.pop(number)


def _map(context: Context, default_name: str) -> SparseMap:
    container, name = context.node.attrs["container"], context.node.attrs["shared_name"]
    check_names(container, name)
    handle = context.host.resources.handle(container, name or default_name, SparseMap)
    return handle.get_or_create(SparseMap, SparseMap)


@kernel("AddSparseToTensorsMap")
def add(indices: Array, values: Array, shape: Array, *, T: DType, context: Context) -> np.int64:
    checked_sizes(indices, values, shape)
    packed = serialize_sparse(indices, values, shape, T=T, out_type=VARIANT)
    return np.int64(_map(context, context.name).add(packed))


@kernel("AddManySparseToTensorsMap")
def add_many(indices: Array, values: Array, shape: Array, *, T: DType, context: Context) -> Array:
    rows = serialize_many_sparse(indices, values, shape, T=T, out_type=VARIANT)
    held, numbers = _map(context, context.name), np.empty(len(rows), INT64)
    # As in TensorFlow, the empty rows get the last numbers.
    is_empty = np.bincount(indices[:, 0], minlength=len(rows)) == 0
    for row in is_empty.argsort(kind="stable"):
        numbers[row] = held.add(rows[row])
    return numbers


@kernel("TakeManySparseFromTensorsMap")
def take_many(handles: Array, *, dtype: DType, context: Context) -> Triple:
    numbers = vector(handles, "sparse_handles")
    require(numbers, "there must be at least one handle")
    held = _map(context, f"_{context.node.name}")
    return deserialize_sparse(np.stack([held.take(number) for number in numbers]), dtype=dtype)
