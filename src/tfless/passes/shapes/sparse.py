"""Shape rules for sparse and ragged tensors, and sets."""

from __future__ import annotations

from collections.abc import Sequence

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import INT64
from tfless.ir.facts import Dim, Fact, Shape, element_count, refine
from tfless.kernels.checks import axis_index
from tfless.passes.inference import shape_rule

_Dims = tuple[Dim, ...]
_Triple = tuple[Shape, Shape, Shape | Fact]


def _dims(fact: Fact, rank: int) -> _Dims:
    return refine(fact.shape, (None,) * rank) or ()


def _count_and_rank(indices: Fact, values: Fact, shape: Fact) -> _Dims:
    return refine(indices.shape, (*_dims(values, 1), *_dims(shape, 1))) or ()


def _triple(count: Dim, rank: Dim) -> _Triple:
    return (count, rank), (count,), (rank,)


def _size(scalar: Fact) -> Dim:
    _dims(scalar, 0)
    return None if scalar.value is None or scalar.value < 0 else int(scalar.value)


def _dense_shape(shape: Fact) -> Shape:
    _dims(shape, 1)
    sizes = shape.integers()
    return None if sizes is None else tuple(None if size is None or size < 0 else size for size in sizes)


def _with_rows(count: Dim, like: Fact) -> Shape:
    return None if like.shape is None else (count, *like.shape[1:])


def _plus(size: Dim, change: int) -> Dim:
    return None if size is None else size + change


@shape_rule("SparseToDense")
def to_dense(indices: Fact, shape: Fact, values: Fact, default: Fact) -> Shape:
    return _dense_shape(shape)


@shape_rule("SparseFillEmptyRows")
def fill_empty_rows(indices: Fact, values: Fact, shape: Fact, default: Fact) -> tuple[Shape, ...]:
    count, rank = _count_and_rank(indices, values, shape)
    return (None, rank), (None,), (_dense_shape(shape) or (None,))[:1], (count,)


@shape_rule("RaggedFillEmptyRows")
def fill_ragged_rows(row_ids: Fact, values: Fact, row_count: Fact, default: Fact) -> tuple[Shape, ...]:
    return (None,), (None,), (_size(row_count),), _dims(row_ids, 1)


@shape_rule("SparseFillEmptyRowsGrad", "RaggedFillEmptyRowsGrad")
def fill_empty_rows_grad(places: Fact, grad: Fact) -> tuple[Shape, Shape]:
    return _dims(places, 1), ()


@shape_rule("SparseReshape")
def reshape(indices: Fact, shape: Fact, new_shape: Fact) -> tuple[Shape, Fact]:
    rank = _dims(new_shape, 1)
    return (_dims(indices, 2)[0], *rank), Fact(INT64, rank, entries=_dense_shape(new_shape))


@shape_rule("SparseReorder")
def reorder(indices: Fact, values: Fact, shape: Fact) -> tuple[Shape, Shape]:
    count, rank = _count_and_rank(indices, values, shape)
    return (count, rank), (count,)


@shape_rule("SparseConcat")
def concat(indices: list[Fact], values: list[Fact], shapes: list[Fact]) -> _Triple:
    total: Dim = 0
    rank: Dim = None
    for parts in zip(indices, values, shapes):
        count, rank = refine(_count_and_rank(*parts), (None, rank)) or ()
        total = None if count is None else _plus(total, count)
    return _triple(total, rank)


@shape_rule("SparseSplit")
def split(axis: Fact, indices: Fact, values: Fact, shape: Fact, *, num_split: int) -> tuple[object, ...]:
    return tuple([part] * num_split for part in _triple(None, _count_and_rank(indices, values, shape)[1]))


@shape_rule("SparseSlice", "SparseAdd", "SparseToSparseSetOperation")
def same_rank(indices: Fact, values: Fact, shape: Fact, *others: Fact) -> _Triple:
    return _triple(None, _count_and_rank(indices, values, shape)[1])


@shape_rule("SparseSparseMaximum", "SparseSparseMinimum")
def on_union(indices: Fact, values: Fact, shape: Fact, *others: Fact) -> tuple[Shape, Shape]:
    return same_rank(indices, values, shape)[:2]


@shape_rule("SparseSliceGrad")
def slice_grad(grad: Fact, indices: Fact, start: Fact, sliced_indices: Fact) -> Shape:
    return _dims(indices, 2)[:1]


@shape_rule("SparseAddGrad")
def add_grad(grad: Fact, a_indices: Fact, b_indices: Fact, sum_indices: Fact) -> tuple[Shape, Shape]:
    return _dims(a_indices, 2)[:1], _dims(b_indices, 2)[:1]


@shape_rule("SparseDenseCwiseAdd", "SparseDenseCwiseMul", "SparseDenseCwiseDiv", "SparseSoftmax")
def new_values(indices: Fact, values: Fact, shape: Fact, *others: Fact) -> Shape:
    return _count_and_rank(indices, values, shape)[:1]


@shape_rule("SparseTensorDenseAdd")
def dense_add(indices: Fact, values: Fact, shape: Fact, dense: Fact) -> Shape:
    return refine(dense.shape, _dense_shape(shape))


@shape_rule("SparseTensorDenseMatMul")
def dense_matmul(
    indices: Fact, values: Fact, shape: Fact, dense: Fact, *, adjoint_a: bool, adjoint_b: bool
) -> Shape:
    sparse = Fact(values.dtype, _dense_shape(shape))
    return matmul(sparse, dense, transpose_a=adjoint_a, transpose_b=adjoint_b)


@shape_rule("SparseMatMul")
def matmul(a: Fact, b: Fact, *, transpose_a: bool, transpose_b: bool) -> Shape:
    height, a_inner = _dims(a, 2)[:: -1 if transpose_a else 1]
    b_inner, width = _dims(b, 2)[:: -1 if transpose_b else 1]
    refine((a_inner,), (b_inner,))
    return height, width


@shape_rule("SparseReduceSum", "SparseReduceMax")
def reduce(indices: Fact, values: Fact, shape: Fact, axes: Fact, *, keep_dims: bool) -> Shape:
    sizes = _dense_shape(shape)
    if sizes is None or axes.value is None:
        return (None,) * len(sizes) if sizes is not None and keep_dims else None
    reduced = {axis_index(axis, len(sizes)) for axis in axes.value.ravel().tolist()}
    return tuple(
        1 if axis in reduced else size for axis, size in enumerate(sizes) if keep_dims or axis not in reduced
    )


@shape_rule("SparseReduceSumSparse", "SparseReduceMaxSparse")
def reduce_to_sparse(indices: Fact, values: Fact, shape: Fact, axes: Fact, *, keep_dims: bool) -> _Triple:
    sizes = reduce(indices, values, shape, axes, keep_dims=keep_dims)
    return _triple(None, None if sizes is None else len(sizes))


_SEGMENT_OPS = ("SparseSegmentSum", "SparseSegmentMean", "SparseSegmentSqrtN")


@shape_rule(*(op + suffix for op in _SEGMENT_OPS for suffix in ("", "WithNumSegments", "Grad")))
def segments(data: Fact, indices: Fact, segment_ids: Fact, count: Fact | None = None) -> Shape:
    refine(_dims(indices, 1), segment_ids.shape)
    return _with_rows(None if count is None else _size(count), data)


@shape_rule(*(f"{op}GradV2" for op in _SEGMENT_OPS))
def sparse_segment_grad(grad: Fact, indices: Fact, segment_ids: Fact, count: Fact) -> tuple[Shape, Shape]:
    return segments(grad, indices, segment_ids), (None,)


@shape_rule("SparseBincount")
def sparse_bincount(indices: Fact, values: Fact, shape: Fact, size: Fact, weights: Fact) -> Shape:
    sizes = _dense_shape(shape)
    return (*sizes[:-1][:1], _size(size)) if sizes else None


@shape_rule("RaggedBincount")
def ragged_bincount(splits: Fact, values: Fact, size: Fact, weights: Fact) -> Shape:
    return _plus(element_count(splits.shape), -1), _size(size)


@shape_rule("DenseToDenseSetOperation", "DenseToSparseSetOperation")
def dense_sets(dense: Fact, *others: Fact) -> _Triple:
    if dense.rank in (0, 1):
        raise InvalidArgumentError("the rank must be at least 2")
    return _triple(None, dense.rank)


@shape_rule("SetSize")
def set_size(indices: Fact, values: Fact, shape: Fact) -> Shape:
    sizes = _dense_shape(shape)
    return None if sizes is None else sizes[:-1]


@shape_rule("EditDistance")
def edit_distance(*parts: Fact) -> Shape:
    guess, truth = set_size(*parts[:3]), set_size(*parts[3:])
    if guess is None or truth is None:
        return None
    return tuple(None if a is None or b is None else max(a, b) for a, b in zip(guess, truth))


@shape_rule("SerializeSparse")
def serialize(indices: Fact, values: Fact, shape: Fact) -> Shape:
    return (3,)


@shape_rule("SerializeManySparse")
def serialize_many(indices: Fact, values: Fact, shape: Fact) -> Shape:
    return (_dense_shape(shape) or (None,))[0], 3


@shape_rule("DeserializeSparse", "DeserializeManySparse")
def deserialize(packed: Fact) -> _Triple:
    return _triple(None, None)


@shape_rule("RaggedTensorToTensor")
def ragged_to_tensor(
    shape: Fact, values: Fact, default: Fact, partitions: list[Fact], *, row_partition_types: Sequence[str]
) -> Shape:
    wanted = _dense_shape(shape) if shape.rank == 1 else None
    if values.shape is None:
        return wanted
    counted = "FIRST_DIM_SIZE" in row_partition_types
    found = (*(None,) * (len(partitions) - counted + 1), *values.shape[1:])
    sizes = refine(wanted, found) or ()
    asked = (-1,) if shape.rank == 0 else shape.integers()
    if not asked or asked[0] != -1:
        return sizes
    return _size(partitions[0]) if counted else _plus(element_count(partitions[0].shape), -1), *sizes[1:]


@shape_rule("RaggedTensorToSparse")
def ragged_to_sparse(nested_splits: list[Fact], values: Fact) -> _Triple:
    return _triple(element_count(values.shape), _plus(values.rank, len(nested_splits)))


@shape_rule("RaggedGather")
def ragged_gather(
    nested_splits: list[Fact], values: Fact, indices: Fact, *, OUTPUT_RAGGED_RANK: int
) -> tuple[list[Shape], Shape]:
    sizes = indices.shape or ()
    known = [_plus(element_count(sizes[: axis + 1]), 1) for axis in range(len(sizes))]
    lengths = [*known, *[None] * OUTPUT_RAGGED_RANK][:OUTPUT_RAGGED_RANK]
    return [(length,) for length in lengths], _with_rows(None, values)


@shape_rule("RaggedRange")
def ragged_range(*bounds: Fact) -> tuple[Shape, Shape]:
    rows: Shape = (1,) if all(bound.rank == 0 for bound in bounds) else (None,)
    for bound in bounds:
        if bound.rank:
            rows = refine(rows, bound.shape)
    return (_plus(element_count(rows), 1),), (None,)


@shape_rule("RaggedTensorToVariant")
def ragged_to_variant(nested_splits: list[Fact], values: Fact, *, batched_input: bool) -> Shape:
    if not batched_input:
        return ()
    return (_plus(_dims(nested_splits[0], 1)[0], -1),) if nested_splits else (values.shape or (None,))[:1]


@shape_rule("RaggedTensorFromVariant")
def ragged_from_variant(encoded: Fact, *, output_ragged_rank: int) -> tuple[list[Shape], Shape]:
    return [(None,)] * output_ragged_rank, None


@shape_rule("RaggedTensorToVariantGradient")
def ragged_variant_gradient(encoded: Fact, row_splits: Fact, shape: Fact) -> Shape:
    return _dense_shape(shape)
