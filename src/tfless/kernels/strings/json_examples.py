"""tf.Example from JSON, byte for byte as TensorFlow writes it: in the text's order, and unpacked."""

from __future__ import annotations

import json
import struct
from typing import Any

from tfless.errors import InvalidArgumentError
from tfless.formats.varints import write_varints
from tfless.ir.dtypes import Array
from tfless.kernels.registry import kernel
from tfless.kernels.strings.elementwise import map_strings


def _varint(value: int) -> bytes:
    return write_varints([value % 2**64])


def _field(number: int, payload: bytes) -> bytes:
    return bytes([number << 3 | 2]) + _varint(len(payload)) + payload


def _feature(feature: Any) -> bytes:
    match feature.WhichOneof("kind"):
        case "bytes_list":
            return _field(1, b"".join(_field(1, item) for item in feature.bytes_list.value))
        case "float_list":
            return _field(2, b"".join(struct.pack("<Bf", 1 << 3 | 5, x) for x in feature.float_list.value))
        case "int64_list":
            return _field(3, b"".join(bytes([1 << 3]) + _varint(n) for n in feature.int64_list.value))
    return b""


def _example(text: bytes) -> bytes:
    from google.protobuf import json_format

    from tfless.formats.protos import message_class

    try:
        given = json.loads(text)
        if not isinstance(given, dict):
            raise ValueError("it must be an object")
        example = json_format.ParseDict(given, message_class("tensorflow.Example")())
    except (ValueError, TypeError, RecursionError, json_format.ParseError) as error:
        raise InvalidArgumentError(f"the text is not an Example in JSON: {error}") from None
    if not example.HasField("features"):
        return b""
    entries = (
        _field(1, key.encode()) + _field(2, _feature(example.features.feature[key]))
        for key in given["features"].get("feature") or ()
    )
    return _field(1, b"".join(_field(1, entry) for entry in entries))


@kernel("DecodeJSONExample")
def decode_json_example(texts: Array) -> Array:
    return map_strings(_example, texts)
