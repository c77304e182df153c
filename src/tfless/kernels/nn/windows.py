"""The arithmetic of sliding windows, shared by kernels, shape rules and lowerings."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeVar

from tfless.errors import InvalidArgumentError, OpError, UnimplementedError
from tfless.ir.dtypes import Array
from tfless.ir.facts import Dim

T = TypeVar("T")


class Span(NamedTuple):
    """How a window of `size` taps moves along one axis of `length` elements."""

    length: int
    size: int
    stride: int
    dilation: int
    before: int
    after: int
    positions: int
    """The output's size on this axis."""

    def taps(self) -> list[tuple[int, slice, slice]]:
        """Each tap that ever lies inside the input, with the outputs and inputs that it then joins."""
        reach = (self.positions - 1) * self.stride
        lowest = max(0, -((reach - self.before) // self.dilation))
        found = []
        for tap in range(lowest, min(self.size, (self.length - 1 + self.before) // self.dilation + 1)):
            offset = tap * self.dilation - self.before
            first = max(0, -(offset // self.stride))
            last = min(self.positions - 1, (self.length - 1 - offset) // self.stride)
            if first <= last:
                inputs = slice(first * self.stride + offset, last * self.stride + offset + 1, self.stride)
                found.append((tap, slice(first, last + 1), inputs))
        return found


def span(length: int, size: int, stride: int, dilation: int, padding: str, pads: Sequence[int]) -> Span:
    """`pads` is the pair for EXPLICIT padding, and zeros for VALID."""
    extent = (size - 1) * dilation + 1
    if padding == "SAME":
        positions = -(-length // stride)
        total = max(0, (positions - 1) * stride + extent - length)
        return Span(length, size, stride, dilation, total // 2, total - total // 2, positions)
    room = length + pads[0] + pads[1] - extent + stride
    # TensorFlow divides towards zero, so a window that is a little too large gives an empty result.
    if room <= -stride:
        raise InvalidArgumentError(f"a window of {extent} does not fit an input of {length}")
    return Span(length, size, stride, dilation, pads[0], pads[1], max(0, room // stride))


def taps(spans: Sequence[Span]) -> Iterator[tuple[tuple[int, ...], tuple[slice, ...], tuple[slice, ...]]]:
    """`Span.taps` over all axes in row-major order. The slices index channels-last batches."""
    for combination in itertools.product(*(axis.taps() for axis in spans)):
        tap, outputs, inputs = zip(*combination)
        yield tap, (slice(None), *outputs), (slice(None), *inputs)


def is_channels_first(data_format: str) -> bool:
    if data_format == "NCHW_VECT_C":
        raise UnimplementedError("the NCHW_VECT_C data format is for GPUs only")
    return data_format in ("NCHW", "NCDHW", "CHANNELS_FIRST")


class Sliding(NamedTuple):
    """An op's window attributes, checked, with one entry for each spatial axis."""

    strides: tuple[int, ...]
    dilations: tuple[int, ...]
    padding: str
    pads: tuple[tuple[int, int], ...]
    """As given for EXPLICIT padding, and otherwise zeros. `spans` works out those of SAME."""
    channels_first: bool

    @classmethod
    def of(
        cls,
        rank: int,
        strides: Sequence[int],
        padding: str,
        explicit_paddings: Sequence[int] = (),
        data_format: str = "NHWC",
        dilations: Sequence[int] | None = None,
        refusal: type[OpError] = InvalidArgumentError,
    ) -> Sliding:
        """From the attributes of an op on tensors of `rank`, batch and channels included.

        `refusal` is the error for a step along the batch or the channels, which differs between ops.
        """
        first = is_channels_first(data_format)
        steps = spatial_entries("strides", strides, rank, first, refusal)
        gaps = spatial_entries(
            "dilations", [1] * rank if dilations is None else dilations, rank, first, refusal
        )
        if len(explicit_paddings) != (2 * rank if padding == "EXPLICIT" else 0):
            raise InvalidArgumentError(
                "explicit_paddings must hold a pair for each axis, and only if EXPLICIT"
            )
        pairs = list(zip(explicit_paddings[::2], explicit_paddings[1::2])) or [(0, 0)] * rank
        batch, pads, channels = split_axes(pairs, first)
        if min(explicit_paddings, default=0) < 0 or batch != (0, 0) or channels != (0, 0):
            raise InvalidArgumentError("explicit_paddings cannot be negative, or pad the batch or channels")
        return cls(steps, gaps, padding, pads, first)

    @property
    def rank(self) -> int:
        return len(self.strides) + 2

    def spans(self, lengths: Sequence[int], sizes: Sequence[int]) -> list[Span]:
        """For an input's spatial `lengths`, and a window's `sizes`."""
        return [
            span(length, size, stride, dilation, self.padding, pads)
            for length, size, stride, dilation, pads in zip(
                lengths, sizes, self.strides, self.dilations, self.pads
            )
        ]

    def positions(self, lengths: Sequence[Dim], sizes: Sequence[Dim]) -> tuple[Dim, ...]:
        """The output's spatial sizes, as far as they are known."""
        return tuple(
            None
            if length is None or (size is None and self.padding != "SAME")
            else span(length, size or 1, stride, dilation, self.padding, pads).positions
            for length, size, stride, dilation, pads in zip(
                lengths, sizes, self.strides, self.dilations, self.pads
            )
        )

    def split(self, shape: Sequence[T]) -> tuple[T, tuple[T, ...], T]:
        """The batch, spatial and channel entries of a shape in this data format."""
        if len(shape) != self.rank:
            raise InvalidArgumentError(f"expected rank {self.rank}, not {len(shape)}")
        return split_axes(shape, self.channels_first)

    def join(self, batch: T, spatial: Sequence[T], channels: T) -> tuple[T, ...]:
        return (batch, channels, *spatial) if self.channels_first else (batch, *spatial, channels)

    def to_channels_last(self, x: Array) -> Array:
        if x.ndim != self.rank:
            raise InvalidArgumentError(f"expected rank {self.rank}, not {x.ndim}")
        return x.transpose(0, *range(2, x.ndim), 1) if self.channels_first else x

    def from_channels_last(self, x: Array) -> Array:
        return x.transpose(0, -1, *range(1, x.ndim - 1)) if self.channels_first else x


def split_axes(entries: Sequence[T], channels_first: bool) -> tuple[T, tuple[T, ...], T]:
    if channels_first:
        return entries[0], tuple(entries[2:]), entries[1]
    return entries[0], tuple(entries[1:-1]), entries[-1]


def spatial_entries(
    name: str, entries: Sequence[int], rank: int, channels_first: bool, refusal: type[OpError]
) -> tuple[int, ...]:
    """The spatial part of an attribute that has a positive entry for each axis, and ones elsewhere."""
    if len(entries) != rank or min(entries) < 1:
        raise InvalidArgumentError(f"{name} must be {rank} positive numbers, not {list(entries)}")
    batch, spatial, channels = split_axes(entries, channels_first)
    if batch != 1 or channels != 1:
        raise refusal(f"{name} must be 1 for the batch and the channels, not {list(entries)}")
    return spatial


def pooling_window(
    rank: int,
    ksize: Sequence[int],
    strides: Sequence[int],
    padding: str,
    explicit_paddings: Sequence[int] = (),
    data_format: str = "NHWC",
    over_channels: bool = True,
) -> tuple[Sliding, tuple[int, ...], int]:
    """How a pooling op slides, its spatial sizes, and how many channels it pools into one.

    The ops with an argmax ignore a window over channels: they turn `over_channels` off.
    """
    first = is_channels_first(data_format)
    if len(ksize) != rank or len(strides) != rank or min(*ksize, *strides) < 1:
        raise InvalidArgumentError(f"ksize and strides must each be {rank} positive numbers")
    (batch, sizes, depth), (batch_step, steps, depth_step) = (
        split_axes(ksize, first),
        split_axes(strides, first),
    )
    if batch != 1 or batch_step != 1:
        raise UnimplementedError("cannot pool over the batch")
    if not over_channels:
        depth = 1
    if depth > 1 and (depth != depth_step or max(sizes) > 1):
        raise UnimplementedError("pooling over channels needs an equal stride and no spatial window")
    if depth > 1:
        steps = sizes
    strides = (1, 1, *steps) if first else (1, *steps, 1)
    return Sliding.of(rank, strides, padding, explicit_paddings, data_format), sizes, depth
