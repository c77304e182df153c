"""Shape rules for decoding messages and compressed strings."""

from __future__ import annotations

from tfless.ir.dtypes import DType
from tfless.ir.facts import Fact, Shape
from tfless.passes.inference import shape_rule


@shape_rule("DecodeCompressed")
def decode_compressed(strings: Fact) -> Shape:
    return strings.shape


@shape_rule("DecodeProtoV2")
def decode_messages(messages: Fact, *, output_types: list[DType]) -> tuple[Shape, list[Shape]]:
    if messages.shape is None:
        return None, [None] * len(output_types)
    return (*messages.shape, len(output_types)), [(*messages.shape, None)] * len(output_types)
