"""Python and NumPy values as tensors and as attributes."""

from __future__ import annotations

import operator
from collections.abc import Callable
from numbers import Real
from typing import Any

import numpy as np

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import FLOAT32, INT32, STRING, Array, DType, as_dtype
from tfless.ir.facts import Shape
from tfless.ir.graph import FunctionRef
from tfless.ir.op_defs import attr_text
from tfless.runtime.feeds import as_tensor


def default_dtype(value: Any) -> DType:
    """A NumPy value keeps its dtype, and a Python one gets TensorFlow's default."""
    try:
        array = np.asarray(value)
    except ValueError:
        raise InvalidArgumentError("it is not a rectangular array") from None
    if array.dtype.kind in "OSUT":
        return STRING
    if _is_numpy(value):
        return as_dtype(array.dtype)
    if array.dtype.kind == "i" and (array.astype(INT32) == array).all():
        return INT32
    return FLOAT32 if array.dtype.kind == "f" else array.dtype


def _is_numpy(value: Any) -> bool:
    while isinstance(value, list | tuple) and value:
        value = value[0]
    return isinstance(value, np.ndarray | np.generic)


def as_literal(value: Any, dtype: DType | None) -> Array:
    """A read-only tensor with memory of its own."""
    tensor = np.array(as_tensor(value, default_dtype(value) if dtype is None else dtype))
    tensor.flags.writeable = False
    return tensor


def as_shape(value: Any) -> Shape:
    if value is None:
        return None
    return tuple(None if size is None or size == -1 else _size(size) for size in value)


def _size(value: Any) -> int:
    if (size := _integer(value)) < 0:
        raise ValueError(size)
    return size


def _integer(value: Any) -> int:
    if isinstance(value, bool) or not -(2**63) <= (number := operator.index(value)) < 2**63:
        raise ValueError(value)
    return number


def _of_kind(kinds: Any, convert: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def checked(value: Any) -> Any:
        if not isinstance(value, kinds):
            raise TypeError(value)
        return convert(value)

    return checked


_ATTR_CONVERTERS: dict[str, Callable[[Any], Any]] = {
    "int": _integer,
    "float": _of_kind(Real, float),
    "bool": _of_kind(bool | np.bool_, bool),
    "string": _of_kind(str | bytes, lambda text: text if isinstance(text, str) else attr_text(text)),
    "type": as_dtype,
    "shape": as_shape,
    "tensor": lambda value: as_literal(value, None),
    "func": lambda value: value if isinstance(value, FunctionRef) else value.reference,
}


def as_attr(kind: str, value: Any) -> Any:
    """`value` as an attribute of the type `kind`, such as "int" or "list(type)"."""
    try:
        if not kind.startswith("list("):
            return _ATTR_CONVERTERS[kind](value)
        if isinstance(value, str | bytes):
            raise TypeError(value)
        return [_ATTR_CONVERTERS[kind[5:-1]](item) for item in value]
    except (TypeError, ValueError, AttributeError, InvalidArgumentError):
        raise InvalidArgumentError(f"it must be of type {kind}, not {value!r:.60}") from None
