"""Summaries of scalars and of whole tensors, and merging summaries."""

from __future__ import annotations

from typing import Any

from tfless.errors import InvalidArgumentError
from tfless.formats.protos import Message, message_class, parse_message
from tfless.formats.tensors import fill_tensor_proto
from tfless.ir.dtypes import FLOAT32, Array, DType
from tfless.kernels.checks import check_same_shape, require, scalar
from tfless.kernels.registry import kernel

_SUMMARY = "tensorflow.Summary"


def new_summary() -> Message:
    return message_class(_SUMMARY)()


def add_value(summary: Message, tag: bytes, **fields: Any) -> Message:
    try:
        return summary.value.add(tag=tag.decode(), **fields)
    except UnicodeDecodeError:
        raise InvalidArgumentError(f"the tag {tag!r} is not UTF-8") from None


@kernel("ScalarSummary")
def scalar_summary(tags: Array, values: Array) -> bytes:
    check_same_shape(tags, values, "tags and values")
    summary = new_summary()
    for tag, value in zip(tags.flat, values.astype(FLOAT32).reshape(-1).tolist()):
        add_value(summary, tag, simple_value=value)
    return summary.SerializeToString()


@kernel("TensorSummaryV2")
def tensor_summary(tag: Array, tensor: Array, metadata: Array, *, T: DType) -> bytes:
    summary = new_summary()
    described = parse_message("tensorflow.SummaryMetadata", scalar(metadata, "the metadata"))
    fill_tensor_proto(add_value(summary, scalar(tag, "tag"), metadata=described).tensor, tensor, T)
    return summary.SerializeToString()


@kernel("MergeSummary")
def merge_summaries(inputs: list[Array]) -> bytes:
    merged, tags = new_summary(), set()
    for data in (data for tensor in inputs for data in tensor.flat):
        for value in parse_message(_SUMMARY, data).value:
            require(not value.tag or value.tag not in tags, f"two summaries have the tag {value.tag!r}")
            tags.add(value.tag)
            merged.value.append(value)
    return merged.SerializeToString()
