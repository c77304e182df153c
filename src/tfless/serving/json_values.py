"""Tensors and tf.Examples to and from the JSON of TensorFlow Serving's REST API.

jiter reads it, since it takes bare NaN and Infinity. orjson writes it, since it gives a float32 the fewest
digits that come back the same.
"""

from __future__ import annotations

import binascii
import codecs
import re
import reprlib
from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any

import jiter
import numpy as np
import orjson

from tfless import limits
from tfless.errors import InvalidArgumentError, UnimplementedError
from tfless.formats.protos import message_class
from tfless.ir.dtypes import FLOAT32, INT64, STRING, Array, DType, is_float, name_of, storage_dtype
from tfless.ir.signatures import TensorSpec
from tfless.resources.runs import QUIET
from tfless.serving.batching import Tensors

_NOT_FINITE = {
    "nan": orjson.Fragment(b"NaN"),
    "inf": orjson.Fragment(b"Infinity"),
    "-inf": orjson.Fragment(b"-Infinity"),
}
_SPELLINGS = {b"Inf": b"Infinity", b"-NaN": b"NaN"}
"""What TensorFlow Serving reads and jiter does not."""
_STRING_OR_SPELLING = re.compile(rb'"(?:[^"\\]++|\\.)*+"?|Inf\b|-NaN', re.DOTALL)


def parse_object(body: bytes) -> dict[str, Any]:
    # Windows' tools begin with a byte-order mark, and C clients leave their string's NUL at the end.
    text = body.removeprefix(codecs.BOM_UTF8).rstrip(b"\0")
    try:
        document = _parse(text)
    except ValueError as error:
        raise InvalidArgumentError(f"JSON Parse error: {error}") from None
    if type(document) is not dict:
        raise InvalidArgumentError(f"the request must be a JSON object, not {reprlib.repr(document)}")
    return document


def _parse(text: bytes) -> Any:
    try:
        return jiter.from_json(text, cache_mode="keys")
    except ValueError:
        # Respelling takes longer than parsing, so only a text that needs it pays for it.
        if not any(spelling in text for spelling in _SPELLINGS):
            raise
    respelled, copied = bytearray(), 0
    for match in _STRING_OR_SPELLING.finditer(text):
        if match[0] in _SPELLINGS:
            respelled += text[copied : match.start()] + _SPELLINGS[match[0]]
            copied = match.end()
    return jiter.from_json(bytes(respelled + text[copied:]), cache_mode="keys")


def dumps(document: Any) -> bytes:
    """`document` may hold what `to_json` gives."""
    return orjson.dumps(document, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE)


def inputs_from_rows(rows: list[Any], specs: Mapping[str, TensorSpec]) -> Tensors:
    if not _has_names(rows[0]):
        return _lone_input(rows, specs)
    names = rows[0].keys()
    _refuse_unknown(names, specs)
    for number, row in enumerate(rows):
        if type(row) is not dict or row.keys() != names:
            raise InvalidArgumentError(f"instance {number} must have the keys of the first: {list(names)}")
    return {key: _input(key, [row[key] for row in rows], specs[key].dtype) for key in names}


def inputs_from_columns(columns: Any, specs: Mapping[str, TensorSpec]) -> Tensors:
    if not _has_names(columns):
        return _lone_input(columns, specs)
    # TensorFlow Serving ignores other keys. But a misspelled one must not quietly give way to a default.
    if not specs.keys() <= columns.keys():
        _refuse_unknown(columns, specs)
    return {key: _input(key, columns[key], spec.dtype) for key, spec in specs.items() if key in columns}


def outputs_as_rows(outputs: Tensors) -> Any:
    for key, tensor in outputs.items():
        if not tensor.ndim:
            raise InvalidArgumentError(f"the output {key!r} is a scalar, so send 'inputs', not 'instances'")
    columns = outputs_as_columns(outputs)
    if len(outputs) == 1:
        return columns
    sizes = {key: len(tensor) for key, tensor in outputs.items()}
    if len(set(sizes.values())) > 1:
        raise InvalidArgumentError(
            f"the outputs have inconsistent batch sizes, {sizes}, so send 'inputs', not 'instances'"
        )
    return [dict(zip(columns, row)) for row in zip(*columns.values())]


def outputs_as_columns(outputs: Tensors) -> Any:
    columns = {key: to_json(tensor, as_base64=key.endswith("_bytes")) for key, tensor in outputs.items()}
    return columns.popitem()[1] if len(columns) == 1 else columns


def to_json(tensor: Array, *, as_base64: bool = False) -> Any:
    """Something for `dumps`, which gives the tensor's rows if it is iterated over."""
    dtype = tensor.dtype
    if dtype == STRING:
        return _each(tensor, _encode_base64 if as_base64 else _encode_text)
    if dtype.kind == "c":
        raise UnimplementedError("JSON cannot carry complex numbers")
    if dtype.kind == "V" or dtype == np.float16:
        tensor = tensor.astype(FLOAT32 if is_float(dtype) else INT64)
    if not tensor.size:
        return tensor.tolist()
    if tensor.dtype.kind == "f" and not np.isfinite(tensor).all():
        return _each(tensor, lambda number: _NOT_FINITE.get(str(number), number))
    return np.ascontiguousarray(tensor) if tensor.ndim else tensor[()]


def serialize_example(features: Any) -> bytes:
    if type(features) is not dict:
        raise InvalidArgumentError(f"an example must be a JSON object, not {reprlib.repr(features)}")
    example = message_class("tensorflow.Example")()
    for name, given in features.items():
        feature, values = example.features.feature[name], given if type(given) is list else [given]
        types = set(map(type, values))
        if not types:
            continue
        if types <= {str, dict}:
            feature.bytes_list.value.extend(map(_decode_string, values))
        elif types <= {int, bool} and -(2**63) <= min(values) <= max(values) < 2**63:
            feature.int64_list.value.extend(map(int, values))
        elif float in types and types <= {int, float}:
            feature.float_list.value.extend(_input(name, values, FLOAT32).tolist())
        else:
            raise InvalidArgumentError(
                f"the feature {name!r} must hold strings, floats or int64s, not {reprlib.repr(given)}"
            )
    return example.SerializeToString()


def _refuse_unknown(names: Iterable[str], specs: Mapping[str, TensorSpec]) -> None:
    if unknown := [key for key in names if key not in specs]:
        raise InvalidArgumentError(f"there is no input {unknown[0]!r}; the inputs are {list(specs)}")


def _has_names(value: Any) -> bool:
    return type(value) is dict and not _is_base64(value)


def _is_base64(value: Any) -> bool:
    return type(value) is dict and len(value) == 1 and type(value.get("b64")) is str


def _lone_input(value: Any, specs: Mapping[str, TensorSpec]) -> Tensors:
    if len(specs) != 1:
        raise InvalidArgumentError(f"the inputs must be named, since the signature takes {list(specs)}")
    return {key: _input(key, value, spec.dtype) for key, spec in specs.items()}


def _input(key: str, value: Any, dtype: DType) -> Array:
    try:
        return _tensor(value, storage_dtype(dtype))
    except InvalidArgumentError as error:
        raise InvalidArgumentError(f"in {key!r}, {error}") from None


def _tensor(value: Any, dtype: DType) -> Array:
    """Nested lists as a tensor. NumPy alone would take true for 1, 1.5 for an integer, "1" for a float."""
    shape: list[int] = []
    items, types = [value], {type(value)}
    while list in types:
        if len(types) > 1 or len(lengths := set(map(len, items))) > 1:
            raise InvalidArgumentError(f"the lists at depth {len(shape)} differ in size")
        shape.append(lengths.pop())
        items = items[0] if len(items) == 1 else list(chain.from_iterable(items))
        types = set(map(type, items))
    if len(shape) > limits.MAX_RANK:
        raise InvalidArgumentError(f"lists are nested more than {limits.MAX_RANK} deep")
    if dtype.kind == "O":
        return np.fromiter(map(_decode_string, items), dtype, len(items)).reshape(shape)
    if dtype.kind == "c":
        raise UnimplementedError("JSON cannot carry complex numbers")
    accepted = _accepted_types(dtype)
    if not types <= accepted:
        raise _type_error(next(item for item in items if type(item) not in accepted), dtype)
    try:
        # A float that is too large becomes infinite, without a warning.
        return QUIET.copy().run(np.array, items, dtype).reshape(shape)
    except (OverflowError, TypeError):
        raise InvalidArgumentError(f"a number does not fit {name_of(dtype)}") from None


def _accepted_types(dtype: DType) -> set[type]:
    if dtype.kind == "b":
        return {bool}
    return {int, float} if is_float(dtype) else {int}


def _type_error(value: Any, dtype: DType) -> InvalidArgumentError:
    return InvalidArgumentError(f"{reprlib.repr(value)} is not of expected type: {name_of(dtype)}")


def _decode_string(value: Any) -> bytes:
    if type(value) is str:
        return value.encode()
    if not _is_base64(value):
        raise _type_error(value, STRING)
    # Line breaks and missing padding are accepted, as TensorFlow Serving accepts them.
    text = "".join(value["b64"].split()).rstrip("=")
    padding = "=" * (-len(text) % 4)
    try:
        return binascii.a2b_base64(text + padding, strict_mode=True)
    except ValueError:
        raise InvalidArgumentError(f"{reprlib.repr(value['b64'])} is not base64") from None


def _encode_base64(data: bytes) -> dict[str, str]:
    return {"b64": binascii.b2a_base64(data, newline=False).decode()}


def _encode_text(data: bytes) -> str | dict[str, str]:
    try:
        return data.decode()
    except UnicodeDecodeError:
        return _encode_base64(data)


def _each(tensor: Array, function: Any) -> Any:
    return np.fromiter(map(function, tensor.flat), object, tensor.size).reshape(tensor.shape).tolist()
