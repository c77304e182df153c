"""Writes the steps of matrix products, convolutions and pools."""

from __future__ import annotations

import math
from collections.abc import Sequence

from tfless.backends.dense.cpu.epilogues import write_finish
from tfless.backends.dense.cpu.schedule import Step
from tfless.backends.dense.cpu.weights import pack_words, round_up
from tfless.backends.dense.cpu.writer import Matrices, Writer, float_bits
from tfless.backends.dense.ir.functions import COMBINERS
from tfless.backends.dense.ir.layouts import Layout
from tfless.backends.dense.ir.tensors import Tensor
from tfless.ir.sizes import Size, hint_of, same
from tfless.kernels.nn.windows import Span
from tfless.native.dense.engine import panel_width

_WEIGHTED_SUM = len(COMBINERS)
_NO_AXIS = Span(length=1, size=1, stride=1, dilation=1, before=0, after=0, positions=1)

_SOURCES = ("matrices", "windows", "lines")
_ARRANGEMENTS = ("in_panels", "by_rows", "by_columns", "to_be_packed")

_LARGE_MATRIX = 1 << 18
_SHORTEST_DOT, _LONGEST_DOT = 32, 1 << 14
"""A shorter dot product is mostly the adding up of its lanes, and a longer one would drift."""
_FEW_ROWS = 12
_SMALL_MATRIX = 1 << 14
"""With so few rows, or so small a matrix, packing computed weights would cost more than it saves."""
_MOST_SELF_PACKED_ROWS = 160
"""With more, a matrix's rows are divided among tasks, each of which would pack its weights again."""
_FEWEST_WINOGRAD_PIXELS = 49
_FEWEST_WINOGRAD_CHANNELS = 16
"""With fewer of either, Winograd's transforms and larger weights cost more than it saves."""


def prepare_weights(writer: Writer, head: Tensor) -> None:
    """For a product or a convolution. Computed weights may need a step that packs them, which this writes."""
    if head.op in ("product", "convolution") and head not in writer.matrices:
        writer.matrices[head] = (_product_weights if head.op == "product" else _filters)(writer, head)


def _product_weights(writer: Writer, product: Tensor) -> Matrices:
    a, b = product.inputs
    rows = a.shape[-2]
    *batch, (depth, depth_stride), (columns, column_stride) = b.layout.axes()
    # A large constant is not worth a packed copy for a single row, which is as quick without.
    is_lean = hint_of(b.count) > _LARGE_MATRIX and same(rows, 1) if b.is_constant else hint_of(rows) <= 2
    if (
        is_lean
        and hint_of(depth) >= _SHORTEST_DOT
        and same(depth_stride, 1)
        and same(a.layout.strides[-1], 1)
        and column_stride >= 0
        and depth <= _LONGEST_DOT
    ):
        runs = b.layout.with_axes(batch).runs()
        return Matrices(writer.buffer_of(b.base), b.layout, columns, runs, "by_columns", (1, column_stride))
    matrices = math.prod(hint_of(size) for size, _ in b.layout.with_axes(batch).distinct_axes())
    is_one_task = matrices >= 2 * writer.threads and hint_of(rows) <= _MOST_SELF_PACKED_ROWS
    return _matrices(writer, b.base, b.layout, rows, packs_itself=is_one_task)


def _filters(writer: Writer, convolution: Tensor) -> Matrices:
    x, filters = convolution.inputs
    depth, outputs = filters.shape[-2:]
    if _suits_winograd(convolution):
        return Matrices(writer.constant(writer.weights.for_winograd(filters)), None, outputs, [])
    groups = x.shape[-1] // depth
    if filters.is_constant:
        groups = int(groups)  # With a symbol in their shape, they would be packed again in every run.
    shape = (math.prod(filters.shape[:-1]), groups, outputs // groups)
    if (by_group := filters.layout.reshaped(shape)) is not None:
        return _matrices(
            writer, filters.base, by_group.permuted((1, 0, 2)), math.prod(convolution.shape[:-1])
        )
    rows, groups, columns = map(int, shape)
    panels = writer.weights.packed_copy(
        filters, Layout.contiguous((rows, groups, columns)).permuted((1, 0, 2))
    )
    return Matrices(
        writer.constant(panels), None, columns, [(groups, rows * round_up(columns, writer.lanes))]
    )


def _matrices(
    writer: Writer, base: Tensor, layout: Layout, rows: int, packs_itself: bool = False
) -> Matrices:
    """From [batch..., depth, columns]. Unless the product `packs_itself`, any packing is a step before it."""
    *batch, (depth, row_stride), (columns, column_stride) = layout.axes()
    distinct = layout.with_axes(layout.with_axes(batch).distinct_axes() + layout.axes()[-2:])
    matrix_floats = depth * round_up(columns, writer.lanes)
    in_panels = Layout.contiguous((*distinct.shape[:-2], matrix_floats)).broadcast_to((*layout.shape[:-2], 1))
    packed_batch = in_panels.runs()
    if base.is_constant and distinct.is_fixed():
        return Matrices(writer.constant(writer.weights.packed(base, distinct)), None, columns, packed_batch)

    has_whole_vectors = (
        not isinstance(columns, Size) and columns % writer.lanes == 0 and same(column_stride, 1)
    )
    is_little_work = hint_of(rows) <= _FEW_ROWS or hint_of(depth * row_stride) <= _SMALL_MATRIX
    runs = layout.with_axes(batch).runs()
    is_one_panel = same(row_stride, columns) and hint_of(columns) <= panel_width(writer.lanes)
    if has_whole_vectors and (is_little_work or is_one_panel) and row_stride > 0:
        return Matrices(writer.buffer_of(base), layout, columns, runs, "by_rows", (row_stride, 1))
    if packs_itself:
        strides = row_stride, column_stride
        return Matrices(writer.buffer_of(base), layout, columns, runs, "to_be_packed", strides)

    panels = writer.temporary(4 * math.prod(distinct.shape[:-2]) * matrix_floats)
    writer.begin("pack")
    writer.write(*pack_words(distinct))
    writer.write_place(writer.buffer_of(base), layout)
    writer.write_place(panels)
    return Matrices(panels, None, columns, packed_batch)


def _write_matrices(writer: Writer, head: Tensor) -> None:
    matrices = writer.matrices[head]
    writer.write(matrices.columns)
    writer.write_axes(matrices.batch)
    writer.write(_ARRANGEMENTS.index(matrices.arrangement), *matrices.strides)
    writer.write_place(matrices.buffer, matrices.start)


def write_product(writer: Writer, step: Step, product: Tensor) -> None:
    a = product.inputs[0]
    *batch, (rows, row_stride), (depth, depth_stride) = a.layout.axes()
    prepare_weights(writer, product)
    writer.begin("product")
    writer.write(_SOURCES.index("matrices"))
    writer.write_axes(a.layout.with_axes(batch).runs())
    writer.write(rows, row_stride, depth, 1 if same(depth, 1) else depth_stride)
    writer.write_tensor(a)
    _write_matrices(writer, product)
    write_finish(writer, step)


def write_contraction(writer: Writer, step: Step, contraction: Tensor) -> None:
    a, b = contraction.inputs
    axes, depth_rank = a.layout.axes(), contraction.attrs["depth_rank"]
    *lines, (line, stride) = a.layout.with_axes(axes[:depth_rank]).runs() or [(1, 1)]
    writer.matrices[contraction] = _matrices(writer, b.base, b.layout, contraction.shape[0])
    writer.begin("product")
    writer.write(_SOURCES.index("lines"))
    writer.write_axes(a.layout.with_axes(axes[depth_rank:]).runs())
    writer.write_axes(lines)
    writer.write(line, stride)
    writer.write_tensor(a)
    _write_matrices(writer, contraction)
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
    prepare_weights(writer, convolution)
    if _suits_winograd(convolution):
        writer.begin("winograd")
    else:
        writer.begin("product")
        writer.write(_SOURCES.index("windows"))
    _write_window(writer, x, convolution.attrs["spans"])
    writer.write(filters.shape[-2])
    writer.write_tensor(x)
    _write_matrices(writer, convolution)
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
