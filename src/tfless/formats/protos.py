"""TensorFlow's protobuf messages, in a private pool so that TensorFlow can share the process.

The descriptors in `protos.binpb` are written by `tools/derive_protos.py`.
"""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory, text_format
from google.protobuf.message import DecodeError, EncodeError

from tfless.errors import InvalidArgumentError, OpError

Message: TypeAlias = Any
"""The classes are made at run time, so a type checker knows none of their fields."""

POOL = descriptor_pool.DescriptorPool()
for _file in descriptor_pb2.FileDescriptorSet.FromString(
    Path(__file__).with_name("protos.binpb").read_bytes()
).file:
    POOL.AddSerializedFile(_file.SerializeToString())


@cache
def message_class(full_name: str) -> Any:
    """The class of a message such as "tensorflow.GraphDef"."""
    return message_factory.GetMessageClass(POOL.FindMessageTypeByName(full_name))


def parse_message(full_name: str, data: bytes, error: type[OpError] = InvalidArgumentError) -> Message:
    try:
        return message_class(full_name).FromString(data)
    except DecodeError:
        raise error(f"the bytes are not a whole {full_name.rpartition('.')[2]}") from None


def parse_text_message(full_name: str, data: bytes) -> Message:
    try:
        message = text_format.Parse(
            data.decode("utf-8-sig"), message_class(full_name)(), descriptor_pool=POOL
        )
        # The binary parser limits how deeply messages nest, and the text parser does not.
        return parse_message(full_name, message.SerializeToString())
    except (text_format.Error, EncodeError, ValueError, TypeError, RecursionError) as error:
        kind = full_name.rpartition(".")[2]
        raise InvalidArgumentError(f"the text is not a {kind}: {str(error)[:200]!r}") from None
