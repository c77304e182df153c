"""Which axis is which in XLA's ops, and the shapes that follow. Kernels, shape rules and lowerings share it.

An attribute `dimension_numbers` is a message of XLA's, and the numbers here are those of its fields.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias, TypeVar

from tfless.errors import InvalidArgumentError
from tfless.formats.columns import Messages
from tfless.ir.dtypes import Array
from tfless.ir.facts import Dim, refine
from tfless.ir.op_defs import attr_bytes
from tfless.kernels import checks
from tfless.kernels.nn.windows import Span

T = TypeVar("T")
Axes: TypeAlias = tuple[int, ...]
Dims: TypeAlias = tuple[Dim, ...]


def _fields(dimension_numbers: str, *numbers: int) -> list[Axes]:
    message = Messages(attr_bytes(dimension_numbers))
    try:
        return [tuple(message.repeated(number).values.tolist()) for number in numbers]
    except ValueError:
        raise InvalidArgumentError("dimension_numbers cannot be parsed") from None


def _single(field: Axes) -> Axes:
    """A message leaves out a lone number that is 0."""
    return field[-1:] or (0,)


def other_axes(rank: int, axes: Sequence[int]) -> Axes:
    """The axes that are not among `axes`, which must exist and differ."""
    others = tuple(axis for axis in range(rank) if axis not in axes)
    if len(others) + len(axes) != rank:
        raise InvalidArgumentError(f"{list(axes)} are not distinct axes of a tensor of rank {rank}")
    return others


def picked(items: Sequence[T], axes: Iterable[int]) -> tuple[T, ...]:
    return tuple(items[axis] for axis in axes)


def inverse(order: Sequence[int]) -> Axes:
    return tuple(sorted(range(len(order)), key=order.__getitem__))


def per_axis(x: Array, rank: int, name: str) -> list[int]:
    entries = checks.vector(x, name)
    if len(entries) != rank:
        raise InvalidArgumentError(f"{name} must have {rank} entries, not {len(entries)}")
    return entries


def padded_length(length: int, low: int, high: int, interior: int) -> int:
    if interior and length > 0:
        length += (length - 1) * interior
    return low + length + high


class Dot(NamedTuple):
    lhs_contracting: Axes
    rhs_contracting: Axes
    lhs_batch: Axes
    rhs_batch: Axes

    def free_axes(self, lhs_rank: int, rhs_rank: int) -> tuple[Axes, Axes]:
        return (
            other_axes(lhs_rank, self.lhs_batch + self.lhs_contracting),
            other_axes(rhs_rank, self.rhs_batch + self.rhs_contracting),
        )

    def result_shape(self, lhs: Dims, rhs: Dims) -> Dims:
        lhs_free, rhs_free = self.free_axes(len(lhs), len(rhs))
        refine(picked(lhs, self.lhs_contracting), picked(rhs, self.rhs_contracting))
        batch = refine(picked(lhs, self.lhs_batch), picked(rhs, self.rhs_batch)) or ()
        return (*batch, *picked(lhs, lhs_free), *picked(rhs, rhs_free))


@lru_cache(256)
def dot_axes(dimension_numbers: str) -> Dot:
    return Dot(*_fields(dimension_numbers, 1, 2, 3, 4))


class Convolution(NamedTuple):
    """The orders of axes that give each tensor the layout of Conv2D with its channels last."""

    lhs: Axes
    rhs: Axes
    output: Axes


@lru_cache(256)
def convolution_axes(dimension_numbers: str) -> Convolution:
    lhs_spatial, rhs_spatial, output_spatial = _fields(dimension_numbers, 11, 6, 12)
    lhs_batch, lhs_feature, rhs_input, rhs_output, output_batch, output_feature = map(
        _single, _fields(dimension_numbers, 7, 8, 3, 4, 9, 10)
    )
    orders = Convolution(
        lhs=lhs_batch + lhs_spatial + lhs_feature,
        rhs=rhs_spatial + rhs_input + rhs_output,
        output=output_batch + output_spatial + output_feature,
    )
    if any(sorted(order) != list(range(len(orders.lhs))) for order in orders):
        raise InvalidArgumentError("dimension_numbers must name each axis of each tensor once")
    return orders


class WindowAxis(NamedTuple):
    """How a window moves along one axis, whose elements are first spread apart and then padded."""

    size: int
    stride: int
    low: int
    high: int
    base_dilation: int
    window_dilation: int

    @property
    def padding(self) -> tuple[int, int, int]:
        return self.low, self.high, self.base_dilation - 1

    @property
    def only_adds_margins(self) -> bool:
        return self.base_dilation == 1 and self.low >= 0 and self.high >= 0

    def positions(self, length: int) -> int:
        room = padded_length(length, *self.padding) - (self.size - 1) * self.window_dilation - 1
        return room // self.stride + 1 if room >= 0 else 0

    def span(self, length: int) -> Span:
        """For an input that still lacks its margins, if `only_adds_margins`."""
        positions = self.positions(length)
        return Span(length, self.size, self.stride, self.window_dilation, self.low, self.high, positions)

    def without_padding(self) -> WindowAxis:
        return self._replace(low=0, high=0, base_dilation=1)


def window_axes(
    sizes: Sequence[int], strides: Any, padding: Any, base_dilations: Any, window_dilations: Any
) -> list[WindowAxis]:
    """The arguments are the op's inputs as lists. An empty one of strides or dilations stands for ones."""
    rank = len(sizes)
    steps = [entries or [1] * rank for entries in (strides, base_dilations, window_dilations)]
    if any(len(entries) != rank for entries in (padding, *steps)):
        raise InvalidArgumentError(f"the strides, padding and dilations must each have {rank} entries")
    if any(entry < 1 for entries in (sizes, *steps) for entry in entries):
        raise InvalidArgumentError("a window's sizes, strides and dilations must be positive")
    return [
        WindowAxis(size, stride, low, high, base_dilation, window_dilation)
        for size, (low, high), stride, base_dilation, window_dilation in zip(sizes, padding, *steps)
    ]


def read_window(
    sizes: Sequence[int], strides: Array, padding: Array, base_dilations: Array, window_dilations: Array
) -> list[WindowAxis]:
    if padding.ndim != 2 or padding.shape[1] != 2:
        raise InvalidArgumentError("the padding must be a matrix of two columns")
    return window_axes(
        sizes,
        checks.vector(strides, "the strides"),
        padding.tolist(),
        checks.vector(base_dilations, "the input's dilations"),
        checks.vector(window_dilations, "the window's dilations"),
    )


class Indexing(NamedTuple):
    """A gather or a scatter, between windows of an operand and a tensor of *slices*, its result or updates.

    Each vector among the indices starts a window. The indices' other axes are the *batch*.
    """

    window_axes: Axes
    """Of the slices. Their other axes are the batch."""
    dropped_axes: Axes
    """Of the operand: a window has one element along each, and the slices lack it."""
    indexed_axes: Axes
    """Of the operand: what each entry of a vector is a start on."""
    vector_axis: int
    operand_batch_axes: Axes
    indices_batch_axes: Axes
    """Along these, a window starts at its vector's own position. The slices lack the operand's."""

    def kept_axes(self, rank: int) -> Axes:
        """The operand's axes that `window_axes` stand for."""
        kept = other_axes(rank, self.dropped_axes + self.operand_batch_axes)
        other_axes(rank, self.indexed_axes + self.operand_batch_axes)
        if len(kept) != len(self.window_axes) or sorted(self.window_axes) != list(self.window_axes):
            raise InvalidArgumentError("the window's axes must be in order, and match the operand's")
        return kept

    def batch_shape(self, indices: Dims) -> Dims:
        axis = self.vector_axis
        if not 0 <= axis <= len(indices):
            raise InvalidArgumentError(f"index_vector_dim is {axis}, for indices of rank {len(indices)}")
        refine(indices[axis : axis + 1] or (1,), (len(self.indexed_axes),))
        return indices[:axis] + indices[axis + 1 :]

    def batch_first(self, rank: int) -> Axes:
        """The order of the slices' axes that has the batch before the window."""
        return other_axes(rank, self.window_axes) + self.window_axes

    def gathered_shape(self, indices: Dims, sizes: Dims) -> Dims:
        shape = self.batch_shape(indices) + picked(sizes, self.kept_axes(len(sizes)))
        return picked(shape, inverse(self.batch_first(len(shape))))


@lru_cache(256)
def indexing_axes(dimension_numbers: str) -> Indexing:
    """The messages of XlaGather and XlaScatter number their fields alike."""
    window, dropped, indexed, vector, operand_batch, indices_batch = _fields(dimension_numbers, *range(1, 7))
    if len(operand_batch) != len(indices_batch):
        raise InvalidArgumentError("the operand and the indices must have as many batching axes")
    return Indexing(window, dropped, indexed, _single(vector)[0], operand_batch, indices_batch)
