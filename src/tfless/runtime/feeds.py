"""Tensors on their way into a run."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import Array, DType, Opaque, is_float, is_opaque, name_of, storage_dtype
from tfless.ir.facts import Shape, compatible, shape_text
from tfless.ir.graph import Value
from tfless.native.io.feeds import all_bytes


class Feed(NamedTuple):
    """What a fed tensor must be."""

    name: str
    dtype: DType
    shape: Shape

    @classmethod
    def of(cls, value: Value, dtype: DType | None = None) -> Feed:
        shape = value.node.attrs.get("shape") if value.node.op.startswith("Placeholder") else None
        if shape is not None and type(shape) is not tuple:
            raise InvalidArgumentError(f"attribute 'shape' must be of type shape [in {value.node}]")
        dtype = value.dtype if dtype is None else dtype
        return cls(value.name, dtype, shape)

    def convert(self, given: Any) -> Any:
        try:
            tensor = as_tensor(given, self.dtype)
            if not compatible(tensor.shape, self.shape):
                raise InvalidArgumentError(f"the shape is {shape_text(tensor.shape)}")
        except InvalidArgumentError as error:
            wanted = name_of(self.dtype) + shape_text(self.shape)
            raise InvalidArgumentError(f"the feed {self.name!r} must be {wanted}, but {error}") from None
        return tensor


def as_mapping(given: Any, what: str) -> Mapping[Any, Any]:
    """Takes whatever has keys, such as a pandas DataFrame, whose columns are then the values."""
    if not callable(getattr(given, "keys", None)):
        raise InvalidArgumentError(f"{what} must be a mapping, such as a dict, not a {type(given).__name__}")
    mapping = dict(given)
    if len(mapping) < len(list(given.keys())):
        raise InvalidArgumentError(f"two of {what} have the same name")
    return mapping


def as_tensor(given: Any, dtype: DType) -> Any:
    """`given` as a tensor of `dtype`, if that loses nothing but a float's precision. It may share memory."""
    if is_opaque(dtype):
        if not isinstance(given, Opaque) or given.dtype != dtype:
            raise InvalidArgumentError(f"it is a {type(given).__name__}")
        return given
    try:
        if dtype.kind == "O":
            return _as_strings(given)
        array = _as_numbers(given, storage_dtype(dtype))
    except ValueError as error:
        raise InvalidArgumentError(f"it is not a rectangular array: {error}") from None
    return array if array.ndim else array[()]


def _as_strings(given: Any) -> Array:
    array = np.asarray(given, dtype=object, order="C")
    if all_bytes(array):
        return array
    return np.array([_as_bytes(item) for item in array.flat], dtype=object).reshape(array.shape)


def _as_bytes(item: Any) -> bytes:
    if isinstance(item, str):
        return item.encode("utf-8", "surrogateescape")
    if isinstance(item, bytes | bytearray):
        return bytes(item)
    raise InvalidArgumentError(f"it holds {item!r:.40}, which is not a string")


def _as_numbers(given: Any, dtype: DType) -> Array:
    array = np.asarray(given)
    if array.dtype == dtype:
        return array
    if array.dtype.names:
        array = array.view(array.dtype[0])
    is_inexact = is_float(dtype) or dtype.kind == "c"
    if array.dtype.kind == "O" or not (is_inexact or array.dtype.kind in "biu" or array is given):
        return _from_python_numbers(np.asarray(given, dtype=object), dtype, is_inexact)
    if array.size and array.dtype.kind in ("SUTMm" if dtype.kind == "c" else "SUTMmc"):
        raise InvalidArgumentError(f"it holds {array.flat[0].item()!r:.40}")
    with np.errstate(all="ignore"):
        converted = array.astype(dtype)
        if not is_inexact and (changed := converted != array).any():
            raise InvalidArgumentError(f"it holds {array[changed].flat[0]}, which does not fit")
    return converted


def _from_python_numbers(items: Array, dtype: DType, is_inexact: bool) -> Array:
    """One by one, since NumPy rounds a large integer that shares a list with a float."""
    converted = np.empty(items.shape, dtype)
    for position, item in enumerate(items.flat):
        try:
            converted.flat[position] = item
            fits = isinstance(item, int | float | np.number) and (
                is_inexact or converted.flat[position].item() == item
            )
        except (TypeError, ValueError, OverflowError):
            fits = False
        if not fits:
            raise InvalidArgumentError(f"it holds {item!r:.40}, which does not fit")
    return converted


def private_copy(tensor: Any) -> Any:
    """A copy of a feed that the run may keep."""
    return tensor.copy() if type(tensor) is np.ndarray else tensor
