"""Shape rules of the ops that move blocks and diagonals."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tfless.ir.facts import Dim, Fact, Shape, element_count, refine
from tfless.kernels.array.diagonals import Band, diagonal_matrix_size
from tfless.kernels.checks import require
from tfless.passes.inference import shape_rule
from tfless.passes.shapes.array.dims import (
    Dims,
    at_least,
    divided,
    integer,
    ranked,
    same_as_first,
    times,
    total,
    unknown_sizes,
)

Scale = Callable[[Dim, Dim], Dim]


def _blocks(x: Fact, block: Dims | None, margins: Fact) -> tuple[Dims, Dims, Dims] | None:
    """The input's shape, the block's, and each spatial axis's two margins together."""
    if block is None or (shape := at_least(x, len(block) + 1, "input")) is None:
        return None
    refine(margins.shape, (len(block), 2))
    if margins.value is None:
        return shape, block, (None,) * len(block)
    return shape, block, tuple(margins.value.sum(1).tolist())


def _space_to_batch(x: Fact, block_shape: Dims | None, paddings: Fact) -> Shape:
    if (found := _blocks(x, block_shape, paddings)) is None:
        return unknown_sizes(x.rank)
    shape, block, margins = found
    spatial = map(divided, map(total, zip(shape[1:], margins)), block)
    return (times(shape[0], element_count(block)), *spatial, *shape[1 + len(block) :])


def _batch_to_space(x: Fact, block_shape: Dims | None, crops: Fact) -> Shape:
    if (found := _blocks(x, block_shape, crops)) is None:
        return unknown_sizes(x.rank)
    shape, block, margins = found
    spatial = [total([times(size, n), times(crop, -1)]) for size, n, crop in zip(shape[1:], block, margins)]
    require(all((size or 0) >= 0 for size in spatial), "crops are larger than the input")
    return (divided(shape[0], element_count(block)), *spatial, *shape[1 + len(block) :])


shape_rule("SpaceToBatchND")(lambda x, block, paddings: _space_to_batch(x, block.integers(), paddings))
shape_rule("BatchToSpaceND")(lambda x, block, crops: _batch_to_space(x, block.integers(), crops))
shape_rule("SpaceToBatch")(lambda x, paddings, *, block_size: _space_to_batch(x, (block_size,) * 2, paddings))
shape_rule("BatchToSpace")(lambda x, crops, *, block_size: _batch_to_space(x, (block_size,) * 2, crops))


def _depth_rule(scale_space: Scale, scale_depth: Scale) -> Callable[..., Shape]:
    def rule(x: Fact, *, block_size: int, data_format: str) -> Shape:
        if data_format == "NCHW_VECT_C":
            return None
        sizes = dict(zip(data_format, ranked(x, 4, "input")))
        sizes["H"], sizes["W"] = scale_space(sizes["H"], block_size), scale_space(sizes["W"], block_size)
        sizes["C"] = scale_depth(sizes["C"], block_size**2)
        return tuple(sizes.values())

    return rule


shape_rule("SpaceToDepth")(_depth_rule(divided, times))
shape_rule("DepthToSpace")(_depth_rule(times, divided))
shape_rule("MatrixBandPart", "MatrixSetDiag", "MatrixSetDiagV2", "MatrixSetDiagV3")(same_as_first)
shape_rule("Diag")(lambda x: None if x.shape is None else x.shape * 2)
shape_rule("MatrixDiag")(lambda x: None if x.shape is None else x.shape + x.shape[-1:])


@shape_rule("DiagPart")
def diag_part(x: Fact) -> Shape:
    return None if x.shape is None else refine(x.shape[: len(x.shape) // 2], x.shape[len(x.shape) // 2 :])


@shape_rule("MatrixDiagV2", "MatrixDiagV3")
def matrix_diag(diagonal: Fact, k: Fact, num_rows: Fact, num_cols: Fact, padding_value: Fact) -> Shape:
    if k.value is None:
        return None
    band = Band.of(k.value)
    if (shape := at_least(diagonal, band.rank, "diagonal")) is None:
        return None
    given: list[Any] = [shape[-1], integer(num_rows), integer(num_cols)]
    return shape[: -band.rank] + ((None, None) if None in given else diagonal_matrix_size(band, *given))


@shape_rule("MatrixDiagPart", "MatrixDiagPartV2", "MatrixDiagPartV3")
def matrix_diag_part(x: Fact, k: Fact | None = None, *padding_value: Fact) -> Shape:
    shape = at_least(x, 2, "input")
    if shape is None or (k is not None and k.value is None):
        return None
    band = Band(0, 0) if k is None else Band.of(k.value)
    rows, columns = shape[-2:]
    return shape[:-2] + band.packed_shape(
        None if rows is None or columns is None else band.within(rows, columns).longest(rows, columns)
    )
