"""The parts of a SentencePiece model that its library has no way to give."""

from __future__ import annotations

from enum import IntEnum

from google.protobuf import descriptor_pb2, text_format

from tfless.formats.protos import POOL, Message, parse_message

_SCHEMA = """
name: "tfless/sentencepiece.proto"
package: "sentencepiece"
message_type {
  name: "Piece"
  field { name: "text" number: 1 type: TYPE_BYTES }
  field { name: "score" number: 2 type: TYPE_FLOAT }
  field { name: "kind" number: 3 type: TYPE_INT32 default_value: "1" }
}
message_type {
  name: "Training"
  field { name: "algorithm" number: 3 type: TYPE_INT32 default_value: "1" }
  field { name: "byte_fallback" number: 35 type: TYPE_BOOL }
}
message_type {
  name: "Model"
  field { name: "pieces" number: 1 type: TYPE_MESSAGE type_name: "Piece" label: LABEL_REPEATED }
  field { name: "training" number: 2 type: TYPE_MESSAGE type_name: "Training" }
}
"""
POOL.AddSerializedFile(text_format.Parse(_SCHEMA, descriptor_pb2.FileDescriptorProto()).SerializeToString())

UNIGRAM = 1


class PieceKind(IntEnum):
    NORMAL = 1
    USER_DEFINED = 4


def parse_model(data: bytes) -> Message:
    return parse_message("sentencepiece.Model", data)
