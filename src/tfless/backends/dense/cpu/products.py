"""Writes the steps of matrix products, convolutions and pools."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from tfless.backends.dense.cpu.epilogues import write_finish
from tfless.backends.dense.cpu.schedule import Step
from tfless.backends.dense.cpu.weights import pack_words, round_up
from tfless.backends.dense.cpu.writer import Buffer, Writer, float_bits
from tfless.backends.dense.ir.functions import COMBINERS
from tfless.backends.dense.ir.layouts import Layout, Run
from tfless.backends.dense.ir.tensors import Tensor
from tfless.ir.sizes import Size, hint_of, same
from tfless.kernels.nn.windows import Span

_WEIGHTED_SUM = len(COMBINERS)
_NO_AXIS = Span(length=1, size=1, stride=1, dilation=1, before=0, after=0, positions=1)

_FEW_ROWS = 12
_SMALL_MATRIX = 1 << 14
"""With so few rows, or so small a matrix, packing computed weights would cost more than it saves."""
_FEWEST_WINOGRAD_PIXELS = 144
_FEWEST_WINOGRAD_CHANNELS = 16
"""With fewer of either, Winograd's transforms and larger weights cost more than it saves."""


class _Matrices(NamedTuple):
    """The right-hand side of a product."""

    buffer: Buffer
    start: Layout | None
    columns: int
    batch: Sequence[Run]
    row_stride: int = 0
    """0 if they are packed."""

    def write(self, writer: Writer) -> None:
        writer.write(self.columns)
        writer.write_axes(self.batch)
        writer.write(self.row_stride)
        writer.write_place(self.buffer, self.start)


def _matrices(writer: Writer, base: Tensor, layout: Layout, rows: int) -> _Matrices:
    """From [batch..., depth, columns]. Computed ones may need a step that packs them, which this writes."""
    *batch, (depth, row_stride), (columns, column_stride) = layout.axes()
    distinct = layout.with_axes(
        [(1 if same(stride, 0) else size, stride) for size, stride in batch] + layout.axes()[-2:]
    )
    matrix_floats = depth * round_up(columns, writer.lanes)
    in_panels = Layout.contiguous((*distinct.shape[:-2], matrix_floats)).broadcast_to((*layout.shape[:-2], 1))
    packed_batch = in_panels.runs()
    if base.is_constant and distinct.is_fixed():
        return _Matrices(writer.constant(writer.weights.packed(base, distinct)), None, columns, packed_batch)

    has_whole_vectors = (
        not isinstance(columns, Size) and columns % writer.lanes == 0 and same(column_stride, 1)
    )
    is_little_work = hint_of(rows) <= _FEW_ROWS or hint_of(depth * row_stride) <= _SMALL_MATRIX
    if has_whole_vectors and is_little_work and row_stride > 0:
        return _Matrices(writer.buffer_of(base), layout, columns, layout.with_axes(batch).runs(), row_stride)

    panels = writer.temporary(4 * math.prod(distinct.shape[:-2]) * matrix_floats)
    writer.begin("pack")
    writer.write(*pack_words(distinct))
    writer.write_place(writer.buffer_of(base), layout)
    writer.write_place(panels)
    return _Matrices(panels, None, columns, packed_batch)


def write_product(writer: Writer, step: Step, product: Tensor) -> None:
    a, b = product.inputs
    *batch, (rows, row_stride), (depth, depth_stride) = a.layout.axes()
    matrices = _matrices(writer, b.base, b.layout, rows)
    writer.begin("product")
    writer.write(0)
    writer.write_axes(a.layout.with_axes(batch).runs())
    writer.write(rows, row_stride, depth, 1 if same(depth, 1) else depth_stride)
    writer.write_tensor(a)
    matrices.write(writer)
    write_finish(writer, step)


def _write_window(writer: Writer, x: Tensor, spans: Sequence[Span]) -> None:
    writer.write(x.shape[0], x.shape[-1])
    for span in [_NO_AXIS] * (3 - len(spans)) + list(spans):
        writer.write(span.length, span.positions, span.size, span.stride, span.dilation, span.before)


def _suits_winograd(convolution: Tensor) -> bool:
    x, filters = convolution.inputs
    spans = convolution.attrs["spans"]
    if len(spans) != 2 or not filters.is_constant or not same(filters.shape[2], x.shape[-1]):
        return False
    if any((span.size, span.stride, span.dilation) != (3, 1, 1) for span in spans):
        return False
    batch, rows, columns, _ = map(hint_of, convolution.shape)
    is_large = min(rows, columns) > 2 and batch * rows * columns >= _FEWEST_WINOGRAD_PIXELS
    return is_large and min(filters.shape[2:]) >= _FEWEST_WINOGRAD_CHANNELS


def write_convolution(writer: Writer, step: Step, convolution: Tensor) -> None:
    x, filters = convolution.inputs
    depth, outputs = filters.shape[-2:]
    if _suits_winograd(convolution):
        matrices = _Matrices(writer.constant(writer.weights.for_winograd(filters)), None, outputs, [])
        writer.begin("winograd")
    else:
        groups = x.shape[-1] // depth
        by_group = filters.layout.reshaped((math.prod(filters.shape[:-1]), groups, outputs // groups))
        assert by_group is not None
        matrices = _matrices(
            writer, filters.base, by_group.permuted((1, 0, 2)), math.prod(convolution.shape[:-1])
        )
        writer.begin("product")
        writer.write(1)
    _write_window(writer, x, convolution.attrs["spans"])
    writer.write(depth)
    writer.write_tensor(x)
    matrices.write(writer)
    write_finish(writer, step)


def write_depthwise(writer: Writer, step: Step, window: Tensor) -> None:
    """Or a pool, which is the same without weights."""
    x, *filters = window.inputs
    writer.begin("depthwise")
    if filters:
        writer.write(_WEIGHTED_SUM, float_bits(0))
    else:
        writer.write(list(COMBINERS).index(window.attrs["combiner"]), float_bits(window.attrs["blank"]))
    _write_window(writer, x, window.attrs["spans"])
    writer.write_tensor(x)
    writer.write_tensor(filters[0] if filters else None)
    write_finish(writer, step)


def write_max_pool_gradient(writer: Writer, step: Step, result: Tensor) -> None:
    x, gradient = result.inputs
    writer.begin("max_pool_gradient")
    _write_window(writer, x, result.attrs["spans"])
    for tensor in (x, gradient, result):
        writer.write_tensor(tensor)
