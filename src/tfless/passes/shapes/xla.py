"""Shape rules for XLA's ops."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from tfless.errors import InvalidArgumentError
from tfless.ir.facts import Dim, Fact, Shape
from tfless.kernels.xla import layout
from tfless.kernels.xla.dimensions import (
    convolution_axes,
    dot_axes,
    indexing_axes,
    inverse,
    other_axes,
    padded_length,
    picked,
    read_window,
)
from tfless.passes.inference import shape_rule
from tfless.passes.shapes.array.dims import integer, ranked, replaced, shape_from, unknown_sizes
from tfless.passes.shapes.math import einsum


@shape_rule(*layout.HINTS, "XlaSetBound")
def hint(tensor: Fact, *bound: Fact) -> Fact:
    return tensor


@shape_rule("XlaDynamicUpdateSlice", "XlaReducePrecision", "XlaScatter", "XlaSelectAndScatter", "XlaSort")
def same_as_first(x: Fact, *others: Fact) -> Shape:
    return x.shape


@shape_rule("XlaKeyValueSort")
def key_value_sort(keys: Fact, values: Fact) -> tuple[Shape, Shape]:
    return keys.shape, values.shape


@shape_rule("XlaVariadicSort")
def variadic_sort(inputs: list[Fact], dimension: Fact) -> list[Shape]:
    return [x.shape for x in inputs]


@shape_rule("XlaReplicaId")
def scalar() -> Shape:
    return ()


@shape_rule("XlaSetDynamicDimensionSize")
def set_dimension_size(x: Fact, dim_index: Fact, size: Fact) -> Shape:
    if x.shape is None or (axis := integer(dim_index)) is None:
        return unknown_sizes(x.rank)
    other_axes(len(x.shape), [axis])
    return replaced(x.shape, axis, integer(size))


@shape_rule("XlaDynamicSlice")
def dynamic_slice(x: Fact, starts: Fact, sizes: Fact) -> Shape:
    return shape_from(sizes)


@shape_rule("XlaRngBitGenerator")
def bit_generator(algorithm: Fact, state: Fact, shape: Fact) -> tuple[Shape, Shape]:
    return (None,), shape_from(shape)


@shape_rule("XlaPad")
def pad(x: Fact, filler: Fact, *paddings: Fact) -> Shape:
    entries: list[Any] = [x.shape, *(padding.integers() for padding in paddings)]
    if any(found is None or len(found) != x.rank for found in entries):
        return unknown_sizes(x.rank)
    return tuple(None if None in sizes else padded_length(*sizes) for sizes in zip(*entries))


@shape_rule("XlaDot", "XlaDotV2")
def dot(lhs: Fact, rhs: Fact, *, dimension_numbers: str) -> Shape:
    if lhs.shape is None or rhs.shape is None:
        return None
    return dot_axes(dimension_numbers).result_shape(lhs.shape, rhs.shape)


@shape_rule("XlaEinsum")
def xla_einsum(a: Fact, b: Fact, *, equation: str) -> Shape:
    return einsum([a, b], equation=equation)


def _positions(lengths: Sequence[Dim], sizes: Sequence[Dim] | None, *steps: Fact) -> tuple[Dim, ...]:
    """`steps` are a window's strides, padding and two dilations."""
    known = [size for size in sizes or () if size is not None]
    if len(known) != len(lengths) or any(step.value is None for step in steps):
        return (None,) * len(lengths)
    window = read_window(known, *(step.value for step in steps))
    return tuple(None if length is None else axis.positions(length) for axis, length in zip(window, lengths))


@shape_rule("XlaConv", "XlaConvV2")
def convolution(
    lhs: Fact, rhs: Fact, *steps: Fact, dimension_numbers: str, batch_group_count: int = 1
) -> Shape:
    if batch_group_count < 1:
        raise InvalidArgumentError("batch_group_count must be positive")
    orders = convolution_axes(dimension_numbers)
    batch, *lengths, _ = picked(ranked(lhs, len(orders.lhs), "the input"), orders.lhs)
    *sizes, _, outputs = picked(ranked(rhs, len(orders.rhs), "the filters"), orders.rhs)
    rows = None if batch is None else batch // batch_group_count
    return picked((rows, *_positions(lengths, sizes, *steps[:-1]), outputs), inverse(orders.output))


@shape_rule("XlaReduceWindow", "_XlaPool")
def reduce_window(
    x: Fact,
    initial: Fact,
    sizes: Fact,
    strides: Fact,
    base_dilations: Fact,
    window_dilations: Fact,
    padding: Fact,
) -> Shape:
    return x.shape and _positions(
        x.shape, sizes.integers(), strides, padding, base_dilations, window_dilations
    )


@shape_rule("XlaReduce")
def reduce_one(x: Fact, initial: Fact, *, dimensions_to_reduce: list[int]) -> Shape:
    return x.shape and picked(x.shape, other_axes(len(x.shape), dimensions_to_reduce))


@shape_rule("XlaVariadicReduce", "XlaVariadicReduceV2")
def reduce(inputs: list[Fact], initials: list[Fact], *, dimensions_to_reduce: list[int]) -> list[Shape]:
    return [reduce_one(*pair, dimensions_to_reduce=dimensions_to_reduce) for pair in zip(inputs, initials)]


@shape_rule("XlaGather")
def gather(x: Fact, indices: Fact, slice_sizes: Fact, *, dimension_numbers: str) -> Shape:
    if indices.shape is None or (sizes := shape_from(slice_sizes)) is None:
        return None
    return indexing_axes(dimension_numbers).gathered_shape(indices.shape, sizes)


@shape_rule("XlaCallModule")
def call_module(arguments: list[Fact], *, Sout: list[Shape], Tout: list[object]) -> list[Shape]:
    if len(Sout) != len(Tout):
        raise InvalidArgumentError("Sout and Tout must have one length")
    return Sout
