"""Datasets of numbers and tensors."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import Array, DType
from tfless.ir.facts import Shape
from tfless.ir.op_defs import attr_bytes
from tfless.kernels.checks import scalar
from tfless.kernels.registry import kernel
from tfless.resources.datasets.base import Dataset, Spec, check_spec
from tfless.resources.datasets.sources import Listed, Range, Slices


@lru_cache(maxsize=64)
def _check_metadata(metadata: str) -> None:
    from google.protobuf import empty_pb2, message

    try:
        empty_pb2.Empty.FromString(attr_bytes(metadata))
    except message.DecodeError:
        raise InvalidArgumentError("the attribute 'metadata' cannot be parsed") from None


@kernel("RangeDataset")
def range_dataset(
    start: Array, stop: Array, step: Array, *, output_types: Sequence[DType], metadata: str
) -> Dataset:
    if metadata:
        _check_metadata(metadata)
    if scalar(step, "step") == 0:
        raise InvalidArgumentError("step must not be zero")
    return Range(scalar(start, "start"), scalar(stop, "stop"), step.item(), output_types[0])


@kernel("TensorDataset")
def tensor_dataset(
    components: list[Any], *, Toutput_types: Sequence[DType], output_shapes: Sequence[Shape]
) -> Dataset:
    spec = Spec(Toutput_types, [tensor.shape for tensor in components])
    check_spec(spec, Spec(Toutput_types, output_shapes))
    return Listed([tuple(components)], spec)


@kernel("TensorSliceDataset")
def tensor_slice_dataset(
    components: list[Array], *, Toutput_types: Sequence[DType], output_shapes: Sequence[Shape]
) -> Dataset:
    if any(tensor.ndim == 0 or len(tensor) != len(components[0]) for tensor in components):
        raise InvalidArgumentError("all components must have a first dimension, of one size")
    spec = Spec(Toutput_types, [tensor.shape[1:] for tensor in components])
    check_spec(spec, Spec(Toutput_types, output_shapes))
    return Slices(components, spec)


@kernel("ListDataset")
def list_dataset(
    flat: list[Any], *, output_types: Sequence[DType], output_shapes: Sequence[Shape]
) -> Dataset:
    width = len(output_types)
    items = [tuple(flat[start : start + width]) for start in range(0, len(flat), width)]
    return Listed(items, Spec(output_types, output_shapes))
