"""Gradients of the ops that follow indices: gathers, scatters and segments."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from tfless.ir.dtypes import FLOAT64, INT32, INT64
from tfless.ir.op_defs import op_def
from tfless.passes.gradients.shares import Gradient, Rows
from tfless.passes.gradients.table import gradient
from tfless.passes.gradients.terms import (
    Term,
    apply,
    apply_all,
    constant,
    fill,
    join,
    known_rank,
    product,
    rank_of,
    shape_of,
    size_of,
)


@gradient("Gather")
def gather_rows(dy: Term, x: Term, indices: Term) -> Rows:
    flat = indices.cast(INT64).reshape([-1])
    return Rows(flat, dy.reshape(join(shape_of(flat), shape_of(x)[1:])))


def _gather_along(dy: Term, x: Term, indices: Term, axis: Term, batch_rank: Term) -> Term:
    """Sees `x` as [batch, outer, gathered axis, inner], and sums the gradient into its rows."""
    shape = shape_of(x, INT64)
    batch, outer, length = product(shape[:batch_rank]), product(shape[batch_rank:axis]), shape[axis]
    count, inner = product(shape_of(indices, INT64)[batch_rank:]), product(shape[axis + 1 :])
    starts = apply("Range", 0, batch * outer, 1).reshape([batch, outer, 1]) * length
    rows = starts + indices.cast(INT64).reshape([batch, 1, count])
    values = dy.reshape([batch, outer, count, inner])
    return values("UnsortedSegmentSum", rows, batch * outer * length).reshape(shape)


@gradient("GatherV2")
def gather(dy: Term, x: Term, indices: Term, axis: Term, *, batch_dims: int) -> Gradient:
    if not batch_dims and axis.integers in ([0], [-(x.rank or 0)]):
        return gather_rows(dy, x, indices)
    batch_rank = rank_of(indices) + batch_dims if batch_dims < 0 else constant(batch_dims, INT32)
    return _gather_along(dy, x, indices, axis.cast(INT32).reshape([]) % rank_of(x), batch_rank)


@gradient("ResourceGather")
def resource_gather(dy: Term, variable: Term, indices: Term, *, batch_dims: int) -> Gradient:
    axis = constant(batch_dims, INT32)
    return (
        _gather_along(dy, variable, indices, axis, axis) if batch_dims else gather_rows(dy, variable, indices)
    )


@gradient("GatherNd", "ResourceGatherNd")
def gather_nd(dy: Term, x: Term, indices: Term, *, bad_indices_policy: str = "") -> Term:
    # With a leading axis, a lone index is no special case.
    shape = shape_of(x, indices.dtype)
    return indices[None]("ScatterNd", dy[None], shape, bad_indices_policy=bad_indices_policy)


@gradient("ScatterNd")
def scatter_nd(
    dy: Term, indices: Term, updates: Term, shape: Term | None = None, *, bad_indices_policy: str
) -> tuple[None, Term]:
    return None, dy("GatherNd", indices, bad_indices_policy=bad_indices_policy)


@gradient("TensorScatterAdd")
def scatter_add(dy: Term, x: Term, indices: Term, updates: Term, *, bad_indices_policy: str) -> list[Any]:
    return [dy, *scatter_nd(dy, indices, updates, bad_indices_policy=bad_indices_policy)]


@gradient("TensorScatterSub")
def scatter_sub(dy: Term, x: Term, indices: Term, updates: Term, *, bad_indices_policy: str) -> list[Any]:
    return [dy, *scatter_nd(-dy, indices, updates, bad_indices_policy=bad_indices_policy)]


@gradient("TensorScatterMax", "TensorScatterMin")
def scatter_extreme(dy: Term, x: Term, indices: Term, updates: Term, *, y: Term) -> tuple[Term, None, Term]:
    """Equal extremes share the gradient."""
    is_kept, is_taken = x("Equal", y).cast(x.dtype), updates("Equal", y("GatherNd", indices)).cast(x.dtype)
    share = dy / is_kept("TensorScatterAdd", indices, is_taken)
    return is_kept * share, None, is_taken * share("GatherNd", indices)


@gradient("TopKV2")
def top_k(dy: Term, x: Term, k: Term, *, outputs: list[Term]) -> Term:
    last = rank_of(x) - 1
    return _gather_along(dy, x, outputs[1], last, last)


@gradient("OneHot")
def one_hot(dy: Term, indices: Term, depth: Term, on: Term, off: Term, *, axis: int) -> list[Term | None]:
    is_on = indices("OneHot", depth, constant(1, dy.dtype), 0, axis=axis)
    return [None, None, (dy * is_on).sum(), (dy * (1 - is_on)).sum()]


def _per_row(numbers: Term, rows: Term) -> Term:
    """One number for each row, with the axes that let it broadcast over that row."""
    return numbers.reshape(join(shape_of(numbers), fill([rank_of(rows) - rank_of(numbers)], 1, INT32)))


@gradient("UnsortedSegmentSum")
def unsorted_segment_sum(dy: Term, x: Term, ids: Term, *count: Term) -> Term:
    """A row with a negative id was dropped. It reads a row of zeros, put first."""
    padded = apply("ConcatV2", [fill(join([1], shape_of(dy)[1:]), 0, dy.dtype), dy], 0)
    return padded("Gather", ids("Maximum", -1) + 1)


@gradient("SegmentSum")
def segment_sum(dy: Term, x: Term, ids: Term) -> Term:
    return dy("Gather", ids)


def _segment_sizes(ids: Term, dy: Term) -> Term:
    """For each id, how often it occurs."""
    return fill(shape_of(ids), 1, dy.dtype)("UnsortedSegmentSum", ids, shape_of(dy)[0])("Gather", ids)


@gradient("SegmentMean")
def segment_mean(dy: Term, x: Term, ids: Term) -> Term:
    return dy("Gather", ids) / _per_row(_segment_sizes(ids, dy), x)


@gradient("SegmentMax", "SegmentMin", "UnsortedSegmentMax", "UnsortedSegmentMin")
def segment_extreme(dy: Term, x: Term, ids: Term, *count: Term, y: Term) -> Term:
    """Equal extremes share the gradient."""
    is_extreme = x("Equal", unsorted_segment_sum(y, x, ids)).cast(x.dtype)
    ties = is_extreme("UnsortedSegmentSum", ids, shape_of(y)[0])
    return is_extreme * unsorted_segment_sum(dy("DivNoNan", ties), x, ids)


@gradient("UnsortedSegmentProd")
def segment_product(dy: Term, x: Term, ids: Term, count: Term) -> Term:
    """The product of the others is zero if one of them is, and otherwise that of all but the zeros."""
    is_zero = x("Equal", 0)
    factors, zeros = is_zero.where(1, x), is_zero.cast(x.dtype)
    others = unsorted_segment_sum(factors("UnsortedSegmentProd", ids, count), x, ids) / factors
    other_zeros = unsorted_segment_sum(zeros("UnsortedSegmentSum", ids, count), x, ids) - zeros
    return other_zeros("Equal", 0).where(unsorted_segment_sum(dy, x, ids) * others.conj(), 0)


@gradient("Bincount", "DenseBincount")
def bincount(
    dy: Term, ids: Term, size: Term, weights: Term, *, binary_output: bool = False
) -> tuple[None, None, Term | None]:
    """An id past the last bin is dropped. It reads a zero, put last."""
    if binary_output:
        return None, None, None
    padded = apply("ConcatV2", [dy, fill(join(shape_of(dy)[:-1], [1]), 0, dy.dtype)], -1)
    return None, None, padded("GatherV2", ids("Minimum", size), -1, batch_dims=known_rank(dy) - 1)


def _sparse_segments(divisor: Callable[[Term], Term] | None) -> Callable[..., Rows]:
    def rule(dy: Term, x: Term, indices: Term, ids: Term, *count: Term) -> Rows:
        rows = dy("Gather", ids)
        if divisor is not None:
            rows = rows / _per_row(divisor(_segment_sizes(ids, dy)), rows)
        return Rows(indices.cast(INT64), rows)

    return rule


for _name, _divisor in (("Sum", None), ("Mean", lambda size: size), ("SqrtN", lambda size: size("Sqrt"))):
    gradient(f"SparseSegment{_name}", f"SparseSegment{_name}WithNumSegments")(_sparse_segments(_divisor))


@gradient("SparseTensorDenseAdd")
def sparse_dense_add(dy: Term, indices: Term, values: Term, shape: Term, b: Term) -> list[Term | None]:
    return [None, dy("GatherNd", indices), None, dy]


def _by_positions(op: str, dtype_attr: str) -> Callable[..., list[Term | None]]:
    """The rule for any op that only copies elements, or pads with zeros.

    Run on the elements' positions in place of their values, the op tells where each one went.
    """

    def rule(gradients: list[Term | None], *inputs: Any, attrs: Mapping[str, Any]) -> list[Term | None]:
        definition = op_def(op)
        all_positions: list[Term | None] = []
        numbered: list[Any] = []
        end = constant(1, INT64)
        for arg, given in zip(definition.inputs, inputs):
            group = []
            for x in given if arg.is_list else [given]:
                if arg.type_attr != dtype_attr:
                    all_positions.append(None)
                    group.append(x)
                    continue
                start, end = end, end + size_of(x).cast(INT64)
                positions = apply("Range", start, end, 1).reshape(shape_of(x))
                all_positions.append(positions)
                # Doubles, since all of these ops take them and not all take integers.
                group.append(positions.cast(FLOAT64))
            numbered.append(group if arg.is_list else group[0])
        own = {name: attrs[name] for name in definition.attrs if name != dtype_attr}
        sources = apply_all(op, *numbered, **own)
        sums = [dy("UnsortedSegmentSum", x.cast(INT64), end) for dy, x in zip(gradients, sources) if dy]
        total = apply("AddN", sums)
        return [positions and total("Gather", positions) for positions in all_positions]

    return rule


_COPYING_OPS = (
    "DynamicPartition", "DynamicStitch", "ParallelDynamicStitch", "ExtractImagePatches",
    "ExtractVolumePatches", "MatrixDiag", "MatrixDiagV3", "MatrixDiagPart", "MatrixDiagPartV3",
    "MatrixSetDiag", "MatrixSetDiagV3", "RaggedTensorToTensor", "SparseFillEmptyRows", "SparseReorder",
    "SparseSlice", "SparseToDense", "TensorScatterUpdate", "TensorStridedSliceUpdate",
)  # fmt: skip

for _op in _COPYING_OPS:
    gradient(_op, all_outputs=True)(_by_positions(_op, "T"))
gradient("RaggedGather", all_outputs=True)(_by_positions("RaggedGather", "Tvalues"))
