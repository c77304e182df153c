"""TensorMap ops."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import Array, DType
from tfless.kernels.registry import kernel
from tfless.resources import tensors
from tfless.resources.lists import TensorMap


def _as_map(handle: Any) -> TensorMap:
    if type(handle) is not TensorMap:
        raise InvalidArgumentError("the handle is not a single map")
    return handle


def _find(handle: Any, key: Array) -> Any:
    if (value := _as_map(handle).get(key)) is None:
        raise InvalidArgumentError(f"the map has no key {key}")
    return value


@kernel("EmptyTensorMap")
def empty() -> TensorMap:
    return TensorMap()


@kernel("TensorMapSize")
def size(handle: Any) -> np.int32:
    return np.int32(_as_map(handle).length)


@kernel("TensorMapHasKey")
def has_key(handle: Any, key: Array) -> np.bool_:
    return np.bool_(_as_map(handle).get(key) is not None)


@kernel("TensorMapInsert")
def insert(handle: Any, key: Array, value: Any) -> TensorMap:
    return _as_map(handle).with_value(key, value)


@kernel("TensorMapLookup")
def lookup(handle: Any, key: Array, *, value_dtype: DType) -> Any:
    return tensors.check_components([_find(handle, key)], [value_dtype])[0]


@kernel("TensorMapErase")
def erase(handle: Any, key: Array) -> TensorMap:
    _find(handle, key)
    return _as_map(handle).with_value(key, None)


@kernel("TensorMapStackKeys")
def stack_keys(handle: Any, *, key_dtype: DType) -> Array:
    if not (keys := [key for key, _ in _as_map(handle).pairs()]):
        raise InvalidArgumentError("an empty map has no keys to stack")
    return tensors.stack(tensors.check_components(keys, [key_dtype] * len(keys)))
