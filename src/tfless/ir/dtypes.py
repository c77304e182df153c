"""TensorFlow's dtypes as NumPy dtypes.

Strings are `object`. The dtypes that NumPy lacks (resource, variant, quantised) are one-field
structured dtypes, which only label a tensor: its values are held as `storage_dtype` says.
"""

from __future__ import annotations

from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np

from tfless.errors import InvalidArgumentError, UnimplementedError

DType: TypeAlias = np.dtype[Any]
Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]
"""A tensor at run time. A numeric one of rank 0 may be a NumPy scalar instead."""

BOOL: DType = np.dtype(np.bool_)
INT32: DType = np.dtype(np.int32)
INT64: DType = np.dtype(np.int64)
FLOAT32: DType = np.dtype(np.float32)
FLOAT64: DType = np.dtype(np.float64)
STRING: DType = np.dtype(object)
RESOURCE: DType = np.dtype([("resource", object)])
VARIANT: DType = np.dtype([("variant", object)])

_NAMES = (
    "float32", "float64", "int32", "uint8", "int16", "int8", "string", "complex64", "int64", "bool", "qint8",
    "quint8", "qint32", "bfloat16", "qint16", "quint16", "uint16", "complex128", "float16", "resource",
    "variant", "uint32", "uint64", "float8_e5m2", "float8_e4m3fn", "float8_e4m3fnuz", "float8_e4m3b11fnuz",
    "float8_e5m2fnuz", "int4", "uint4", "int2", "uint2", "float4_e2m1fn",
)  # fmt: skip
_NAMES_BY_NUMBER = dict(enumerate(_NAMES, start=1))
_NUMBERS_BY_NAME = {name: number for number, name in _NAMES_BY_NUMBER.items()}
_REF_OFFSET = 100
_ALIASES = {"float": "float32", "double": "float64", "half": "float16"}
_BY_NAME: dict[str, DType] = {"string": STRING, "resource": RESOURCE, "variant": VARIANT}


def from_name(name: str) -> DType:
    """The dtype that TensorFlow calls `name`."""
    if (dtype := _BY_NAME.get(name)) is None:
        dtype = _BY_NAME[name] = _make(_ALIASES.get(name, name))
    return dtype


def _make(name: str) -> DType:
    if name not in _NUMBERS_BY_NAME:
        raise InvalidArgumentError(f"{name!r} is not a TensorFlow dtype")
    if name.startswith("q"):
        return np.dtype([(name, name[1:])])
    if not hasattr(np, name):
        import ml_dtypes

        return np.dtype(getattr(ml_dtypes, name))
    return np.dtype(name)


@lru_cache(128)  # NumPy works a dtype's name out anew each time.
def name_of(dtype: DType) -> str:
    if dtype.names:
        return dtype.names[0]
    return "string" if dtype.kind == "O" else dtype.name


@lru_cache(256)
def from_number(number: int) -> DType:
    """The dtype of a DataType enum value. A ref type gives its base type."""
    name = _NAMES_BY_NUMBER.get(number - _REF_OFFSET if number > _REF_OFFSET else number)
    if name is None:
        raise (UnimplementedError if number > 0 else InvalidArgumentError)(f"unknown dtype number {number}")
    return from_name(name)


def number_of(dtype: DType) -> int:
    return _NUMBERS_BY_NAME[name_of(dtype)]


def as_dtype(spelling: Any) -> DType:
    """The dtype for a TensorFlow name, or for anything that `numpy.dtype` takes."""
    if isinstance(spelling, str) and spelling not in ("object", "str", "bytes"):
        return from_name(spelling)
    try:
        dtype = np.dtype(spelling)
    except TypeError:
        raise InvalidArgumentError(f"{spelling!r} is not a dtype") from None
    return STRING if dtype.kind in "SUT" else from_name(name_of(dtype))


def storage_dtype(dtype: DType) -> DType:
    """The dtype of the array that holds such a tensor: int8 for qint8, object for variant."""
    return dtype[0] if dtype.names else dtype


def is_float(dtype: DType) -> bool:
    """True also for bfloat16 and the 8-bit floats, whose NumPy kind is not "f"."""
    return dtype.kind == "f" or (dtype.kind == "V" and "float" in dtype.name)


def is_opaque(dtype: DType) -> bool:
    return dtype.kind == "V" and dtype.hasobject


def string_array(items: Any, shape: tuple[int, ...] | None = None) -> Array:
    """A string tensor from `bytes` or nested lists of them. Trailing NULs are kept."""
    array = np.array(items, dtype=object)
    return array if shape is None else array.reshape(shape)


class Opaque:
    """A scalar resource or variant tensor. Tensors of higher rank are object arrays of these."""

    __slots__ = ()
    dtype: DType = VARIANT
    shape: tuple[int, ...] = ()
    ndim = 0
    size = 1
