"""TensorFlow Serving's protobuf messages, which join TensorFlow's in the private pool.

The descriptors in `protos.binpb` are written by `tools/derive_serving_protos.py`.
"""

from __future__ import annotations

from pathlib import Path
from typing import Any

from google.protobuf import descriptor_pb2

from tfless.errors import InvalidArgumentError
from tfless.formats.disk import read_file
from tfless.formats.protos import POOL, Message, message_class, parse_message, parse_text_message

PACKAGE = "tensorflow.serving"

for _file in descriptor_pb2.FileDescriptorSet.FromString(
    Path(__file__).with_name("protos.binpb").read_bytes()
).file:
    POOL.AddSerializedFile(_file.SerializeToString())


def new(kind: str, /, **fields: Any) -> Message:
    """A message such as "PredictResponse"."""
    return message_class(f"{PACKAGE}.{kind}")(**fields)


def parse(kind: str, data: bytes) -> Message:
    return parse_message(f"{PACKAGE}.{kind}", data)


def read_text(kind: str, path: Path) -> Message:
    try:
        return parse_text_message(f"{PACKAGE}.{kind}", read_file(path))
    except InvalidArgumentError as error:
        raise InvalidArgumentError(f"in {str(path)!r}, {error}") from None
