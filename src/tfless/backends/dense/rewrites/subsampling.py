"""Computing only the pixels that are read, where windows of one tap step over the others."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from tfless.backends.dense.ir.making import view
from tfless.backends.dense.ir.moves import reshape
from tfless.backends.dense.ir.tensors import Tensor, in_order
from tfless.ir.dtypes import FLOAT32
from tfless.ir.sizes import same
from tfless.kernels.nn.windows import Span

_WINDOWS = frozenset({"convolution", "depthwise", "pool"})
_LONGEST_STRIDE = 1 << 30


class _Sampling(NamedTuple):
    """Of pictures [batch, lengths..., channels], the pixels under these windows of one tap."""

    batch: int
    spans: Sequence[Span]

    def whole_shape(self, channels: int) -> tuple[int, ...]:
        return (self.batch, *(span.length for span in self.spans), channels)

    def shape(self, channels: int) -> tuple[int, ...]:
        return (self.batch, *(span.positions for span in self.spans), channels)

    def numbers(self) -> list[int]:
        return [self.batch, *(x for span in self.spans for x in (span.length, span.stride, span.positions))]

    def view_of(self, x: Tensor, channels: int) -> Tensor:
        layout = x.layout.broadcast_to(self.whole_shape(channels))
        for axis, span in enumerate(self.spans, 1):
            layout = layout.sliced(axis, 0, span.positions, span.stride)
        return view(x.base, layout)


def skip_unread_pixels(roots: Sequence[Tensor]) -> None:
    """In place. One sweep, from readers to what they read, carries a sampling up to a wider window."""
    top = Tensor("roots", roots, FLOAT32, ())
    readers: dict[Tensor, list[tuple[Tensor, Tensor]]] = defaultdict(list)
    samplings: dict[Tensor, _Sampling] = {}  # of the views that this makes
    for x in reversed(in_order([top])):
        if x.op == "view":
            continue
        sampling = _common([_sampling_of(*use, samplings) for use in readers[x]])
        if sampling and not x.varies and (smaller := _sampled(x, sampling, samplings)):
            for reader, operand in readers[x]:
                _redirect(reader, operand, smaller, is_view=operand in samplings)
            smaller.origin = x.origin
            x = smaller
        for operand in x.inputs:
            readers[operand.base].append((x, operand))


def _sampling_of(reader: Tensor, operand: Tensor, samplings: dict[Tensor, _Sampling]) -> _Sampling | None:
    if operand in samplings:
        return samplings[operand]
    if reader.op not in _WINDOWS or reader.varies or sum(x is operand for x in reader.inputs) != 1:
        return None
    spans = reader.attrs["spans"]
    if operand is not reader.inputs[0] or all(span.stride == 1 for span in spans):
        return None
    if all(map(_picks_inputs, spans)) and operand.layout.is_all_of(operand.base.count):
        return _Sampling(operand.shape[0], spans)
    return None


def _picks_inputs(span: Span) -> bool:
    return same(span.size, 1) and same(span.before, 0) and (span.positions - 1) * span.stride < span.length


def _common(samplings: Sequence[_Sampling | None]) -> _Sampling | None:
    first = samplings[0] if samplings else None
    for sampling in samplings:
        if first is None or sampling is None or not _are_same(sampling.numbers(), first.numbers()):
            return None
    return first


def _are_same(these: Sequence[int], those: Sequence[int]) -> bool:
    return len(these) == len(those) and all(map(same, these, those))


def _sampled(x: Tensor, sampling: _Sampling, samplings: dict[Tensor, _Sampling]) -> Tensor | None:
    """The op on only those pixels, if it can be."""
    channels = x.shape[-1] if x.shape else 1
    whole_shape, shape = sampling.whole_shape(channels), sampling.shape(channels)
    if x.op == "product" and x.rank == 2 and same(x.count, math.prod(whole_shape)):
        a, b = x.inputs
        if not a.layout.is_contiguous():
            return None
        filters = reshape(b, (*[1] * len(sampling.spans), *b.shape))
        pictures = reshape(a, sampling.whole_shape(a.shape[1]))
        return Tensor("convolution", [pictures, filters], x.dtype, shape, spans=sampling.spans)
    if not _are_same(x.shape, whole_shape):
        return None
    if x.op in _WINDOWS:
        spans = [
            span._replace(stride=span.stride * picks.stride, positions=picks.positions)
            for span, picks in zip(x.attrs["spans"], sampling.spans)
        ]
        if any(span.stride > _LONGEST_STRIDE for span in spans):
            return None
        return Tensor(x.op, x.inputs, x.dtype, shape, **(x.attrs | {"spans": spans}))
    if x.op != "map" or not x.inputs:
        return None
    operands = [sampling.view_of(operand, channels) for operand in x.inputs]
    for before, after in zip(x.inputs, operands):
        if after.op == "view" and same(before.count, x.count) and before.layout.is_all_of(before.base.count):
            samplings[after] = sampling
    return Tensor("map", operands, x.dtype, shape, **x.attrs)


def _redirect(reader: Tensor, operand: Tensor, smaller: Tensor, is_view: bool) -> None:
    reader.inputs = [smaller if x is operand else x for x in reader.inputs]
    if not is_view:
        spans = reader.attrs["spans"]
        reader.attrs["spans"] = [span._replace(length=span.positions, stride=1) for span in spans]
