"""Shape rules: strings."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import INT64, DType
from tfless.ir.facts import Dim, Fact, Shape, element_count, refine
from tfless.passes.inference import shape_rule

Sparse = tuple[Shape, Shape, Fact]


@shape_rule(
    "AsString", "DecodeBase64", "DecodeJSONExample", "EncodeBase64", "Print", "StaticRegexFullMatch",
    "StaticRegexReplace", "StringLength", "StringLower", "StringStrip", "StringToHashBucket",
    "StringToHashBucketFast", "StringToHashBucketStrong", "StringToNumber", "StringUpper", "UnicodeScript",
    "UnicodeTranscode",
)  # fmt: skip
def same_as_first(tensor: Fact, *others: Any) -> Shape:
    return tensor.shape


@shape_rule("RegexFullMatch", "RegexReplace")
def regex(strings: Fact, *scalars: Fact) -> Shape:
    for scalar in scalars:
        refine(scalar.shape, ())
    return strings.shape


@shape_rule("StringFormat")
def string_format(inputs: list[Fact]) -> Shape:
    return ()


def _length(vector: Fact) -> Dim:
    return (refine(vector.shape, (None,)) or (None,))[0]


def _plus(size: Dim, step: int) -> Dim:
    return None if size is None else max(size + step, 0)


def _sparse(dense_shape: tuple[Dim, ...]) -> Sparse:
    rank = len(dense_shape)
    return (None, rank), (None,), Fact(INT64, (rank,), entries=dense_shape)


@shape_rule("StringJoin")
def string_join(parts: list[Fact]) -> Shape:
    shapes = [part.shape for part in parts if part.shape != ()]
    return reduce(refine, shapes) if shapes else ()


@shape_rule("ReduceJoin")
def reduce_join(strings: Fact, indices: Fact, *, keep_dims: bool) -> Shape:
    shape, axes = strings.shape, indices.integers()
    if not shape:
        return shape
    if axes is None or None in axes:
        return (None,) * len(shape) if keep_dims else None
    joined = {axis % len(shape) for axis in axes if axis is not None}
    if keep_dims:
        return tuple(1 if axis in joined else size for axis, size in enumerate(shape))
    return tuple(size for axis, size in enumerate(shape) if axis not in joined)


@shape_rule("UnsortedSegmentJoin")
def unsorted_segment_join(strings: Fact, ids: Fact, num_segments: Fact) -> Shape:
    refine(num_segments.shape, ())
    if strings.shape is None or ids.shape is None:
        return None
    refine(strings.shape[: len(ids.shape)], ids.shape)
    count = None if num_segments.value is None else max(int(num_segments.value), 0)
    return (count, *strings.shape[len(ids.shape) :])


@shape_rule("Substr")
def substr(strings: Fact, positions: Fact, lengths: Fact) -> Shape:
    a, b = strings.shape, refine(positions.shape, lengths.shape)
    if a is None or b is None:
        return None
    rank = max(len(a), len(b))
    pairs = zip((1,) * (rank - len(a)) + a, (1,) * (rank - len(b)) + b)
    return tuple(y if x == 1 or (x is None and y != 1) else x for x, y in pairs)


@shape_rule("StringSplit", "StringSplitV2")
def string_split(strings: Fact, separator: Fact) -> Sparse:
    refine(separator.shape, ())
    return _sparse((_length(strings), None))


@shape_rule("StringNGrams")
def string_ngrams(tokens: Fact, splits: Fact) -> tuple[Shape, Shape]:
    _length(tokens)
    return (None,), (_length(splits),)


@shape_rule("UnicodeDecode")
def unicode_decode(strings: Fact) -> tuple[Shape, Shape]:
    return (_plus(element_count(strings.shape), 1),), (None,)


@shape_rule("UnicodeDecodeWithOffsets")
def unicode_decode_with_offsets(strings: Fact) -> tuple[Shape, Shape, Shape]:
    return *unicode_decode(strings), (None,)


@shape_rule("UnicodeEncode")
def unicode_encode(points: Fact, splits: Fact) -> Shape:
    _length(points)
    return (_plus(_length(splits), -1),)


@shape_rule("DecodeRaw")
def decode_raw(strings: Fact) -> Shape:
    return None if strings.shape is None else (*strings.shape, None)


@shape_rule("DecodePaddedRaw")
def decode_padded_raw(strings: Fact, fixed_length: Fact, *, out_type: DType) -> Shape:
    refine(fixed_length.shape, ())
    width = None if fixed_length.value is None else max(int(fixed_length.value), 0) // out_type.itemsize
    return None if strings.shape is None else (*strings.shape, width)


@shape_rule("DecodeCSV")
def decode_csv(records: Fact, defaults: list[Fact]) -> list[Shape]:
    return [records.shape] * len(defaults)


@shape_rule("Fingerprint")
def fingerprint(data: Fact, method: Fact) -> Shape:
    if data.shape == ():
        raise InvalidArgumentError("the data must have a batch dimension")
    return (data.shape[0] if data.shape else None, 8)


def _rows(dense: list[Fact]) -> Dim:
    return next((matrix.shape[0] for matrix in dense if matrix.shape and matrix.shape[0] is not None), None)


@shape_rule("SparseCross", "SparseCrossV2", "SparseCrossHashed")
def sparse_cross(
    indices: list[Fact], values: list[Fact], shapes: list[Fact], dense: list[Fact], *options: Fact
) -> Sparse:
    return _sparse((_rows(dense), None))


@shape_rule("RaggedCross")
def ragged_cross(*inputs: list[Fact]) -> tuple[Shape, Shape]:
    return (None,), (_plus(_rows(inputs[-1]), 1),)


def _parsed(
    serialized: Fact, inner_rank: int, sparse_count: int, dense_shapes: Sequence[Shape], dense_count: int
) -> tuple[list[Any], ...]:
    """Sparse indices, values and shapes, and dense values. A feature list has an inner rank of 2."""
    batch = serialized.shape
    if batch is not None and len(batch) > 1:
        raise InvalidArgumentError("the records must be a scalar or a vector")
    if len(dense_shapes) != dense_count:
        raise InvalidArgumentError("each dense feature needs a dtype and a shape")
    sparse = ((None, None), (None,), (None,)) if batch is None else _sparse(batch + (None,) * inner_rank)
    steps = (None,) * (inner_rank - 1)
    dense = [None if batch is None or shape is None else batch + steps + shape for shape in dense_shapes]
    return *([part] * sparse_count for part in sparse), dense


def _row_splits(serialized: Fact, if_scalar: Shape) -> Shape:
    if serialized.shape is None:
        return None
    return (_plus(serialized.shape[0], 1),) if serialized.shape else if_scalar


def _count(count: int, dtypes: list[DType]) -> int:
    if count != len(dtypes):
        raise InvalidArgumentError(f"there are {len(dtypes)} dtypes for {count} features")
    return count


@shape_rule("ParseExample")
def parse_example(
    serialized: Fact, *others: Any, Nsparse: int, sparse_types: list[DType], dense_shapes: list[Shape]
) -> tuple[list[Any], ...]:
    vector = serialized._replace(shape=(_length(serialized),))
    return _parsed(vector, 1, _count(Nsparse, sparse_types), dense_shapes, len(others[-1]))


@shape_rule("ParseSingleExample")
def parse_single_example(
    serialized: Fact,
    defaults: list[Fact],
    *,
    num_sparse: int,
    sparse_types: list[DType],
    dense_shapes: list[Shape],
) -> tuple[list[Any], ...]:
    scalar = serialized._replace(shape=refine(serialized.shape, ()))
    return _parsed(scalar, 1, _count(num_sparse, sparse_types), dense_shapes, len(defaults))


@shape_rule("ParseExampleV2")
def parse_example_v2(
    serialized: Fact,
    *others: Any,
    num_sparse: int,
    sparse_types: list[DType],
    dense_shapes: list[Shape],
    ragged_value_types: list[DType],
    ragged_split_types: list[DType],
) -> tuple[list[Any], ...]:
    return (
        *_parsed(serialized, 1, _count(num_sparse, sparse_types), dense_shapes, len(others[-1])),
        [(None,)] * len(ragged_value_types),
        [_row_splits(serialized, (0,))] * len(ragged_split_types),
    )


@shape_rule("ParseSequenceExampleV2")
def parse_sequence_example_v2(
    serialized: Fact,
    *others: Any,
    Ncontext_sparse: int,
    context_sparse_types: list[DType],
    context_dense_shapes: list[Shape],
    context_ragged_value_types: list[DType],
    context_ragged_split_types: list[DType],
    Nfeature_list_sparse: int,
    Nfeature_list_dense: int,
    feature_list_sparse_types: list[DType],
    feature_list_dense_types: list[DType],
    feature_list_dense_shapes: list[Shape],
    feature_list_ragged_value_types: list[DType],
    feature_list_ragged_split_types: list[DType],
) -> tuple[list[Any], ...]:
    context_sparse = _count(Ncontext_sparse, context_sparse_types)
    list_sparse = _count(Nfeature_list_sparse, feature_list_sparse_types)
    list_dense = _count(Nfeature_list_dense, feature_list_dense_types)
    return (
        *_parsed(serialized, 1, context_sparse, context_dense_shapes, len(others[-1])),
        [(None,)] * len(context_ragged_value_types),
        [_row_splits(serialized, ())] * len(context_ragged_split_types),
        *_parsed(serialized, 2, list_sparse, feature_list_dense_shapes, list_dense),
        [serialized.shape] * list_dense,
        [(None,)] * len(feature_list_ragged_value_types),
        [_row_splits(serialized, ())] * len(feature_list_ragged_split_types),
        [(None,)] * len(feature_list_ragged_split_types),
    )


def _sequence_example_rule(is_single: bool) -> Callable[..., tuple[list[Any], ...]]:
    def rule(
        serialized: Fact,
        *others: Any,
        Ncontext_sparse: int,
        Tcontext_dense: list[DType],
        context_sparse_types: list[DType],
        context_dense_shapes: list[Shape],
        Nfeature_list_sparse: int,
        feature_list_sparse_types: list[DType],
        feature_list_dense_types: list[DType],
        feature_list_dense_shapes: list[Shape],
    ) -> tuple[list[Any], ...]:
        records = serialized._replace(shape=refine(serialized.shape, () if is_single else (None,)))
        context_sparse = _count(Ncontext_sparse, context_sparse_types)
        list_sparse = _count(Nfeature_list_sparse, feature_list_sparse_types)
        list_dense = len(feature_list_dense_types)
        shapes = (
            *_parsed(records, 1, context_sparse, context_dense_shapes, len(Tcontext_dense)),
            *_parsed(records, 2, list_sparse, feature_list_dense_shapes, list_dense),
        )
        return shapes if is_single else (*shapes, [records.shape] * list_dense)

    return rule


shape_rule("ParseSequenceExample")(_sequence_example_rule(is_single=False))
shape_rule("ParseSingleSequenceExample")(_sequence_example_rule(is_single=True))
