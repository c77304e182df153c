"""Shape rules: datasets, iterators and optionals."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import VARIANT, DType
from tfless.ir.facts import Fact, Shape, refine
from tfless.passes.inference import shape_rule


@shape_rule(
    "OptionsDataset", "ModelDataset", "OptimizeDataset", "OptimizeDatasetV2", "RewriteDataset",
    "FinalizeDataset", "MapDataset", "ParallelMapDataset", "ParallelMapDatasetV2", "ScanDataset",
    "FilterDataset", "TakeWhileDataset", "FlatMapDataset", "InterleaveDataset", "ParallelInterleaveDatasetV4",
    "BatchDataset", "BatchDatasetV2", "ParallelBatchDataset", "PaddedBatchDataset", "PaddedBatchDatasetV2",
    "UnbatchDataset", "WindowDataset", "TakeDataset", "SkipDataset", "RepeatDataset", "ShardDataset",
    "ConcatenateDataset", "ZipDataset", "UniqueDataset", "PrefetchDataset", "ShuffleDataset",
    "ShuffleDatasetV3", "GlobalShuffleDataset", "CacheDataset", "CacheDatasetV2", "TensorDataset",
    "TensorSliceDataset", "ListDataset", "TextLineDataset", "TFRecordDataset", "TFRecordDatasetV2",
    "AssertCardinalityDataset", "IgnoreErrorsDataset", "DummySeedGenerator", "DummyMemoryCache", "Iterator",
    "IteratorV2", "AnonymousIterator", "AnonymousIteratorV3", "OneShotIterator", "IteratorToStringHandle",
    "IteratorFromStringHandle", "IteratorFromStringHandleV2", "IteratorGetNextAsOptional",
    "DatasetCardinality", "OptionalNone", "OptionalHasValue", "CSVDataset", "CSVDatasetV2",
    "ParseExampleDataset", "ParseExampleDatasetV2", "MapAndBatchDataset", "ShuffleDatasetV2",
    "ShuffleAndRepeatDataset", "ShuffleAndRepeatDatasetV2", "GroupByWindowDataset", "GroupByReducerDataset",
    "DirectedInterleaveDataset", "FixedLengthRecordDataset", "FixedLengthRecordDatasetV2",
    "MatchingFilesDataset", "RandomDataset", "RandomDatasetV2", "RebatchDatasetV2", "SlidingWindowDataset",
    "DenseToSparseBatchDataset", "SparseTensorSliceDataset", "ParallelInterleaveDataset",
    "LegacyParallelInterleaveDatasetV2", "ExperimentalGroupByReducerDataset",
)  # fmt: skip
def scalar(*inputs: Any) -> Shape:
    return ()


@shape_rule("RangeDataset")
def range_dataset(*bounds: Fact) -> Shape:
    for bound in bounds:
        refine(bound.shape, ())
    return ()


@shape_rule("OptionalFromValue")
def optional(components: Sequence[Fact]) -> Fact:
    return Fact(VARIANT, (), content=tuple(Fact(fact.dtype, fact.shape) for fact in components))


@shape_rule(
    "IteratorGetNext", "IteratorGetNextSync", "GetElementAtIndex", "DatasetToSingleElement", "ReduceDataset",
    "OptionalGetValue",
)  # fmt: skip
def components(*inputs: Any, output_types: Sequence[DType], output_shapes: Sequence[Shape]) -> list[Shape]:
    """The kernels enforce these shapes."""
    if len(output_shapes) != len(output_types):
        raise InvalidArgumentError("output_types and output_shapes have different lengths")
    return list(output_shapes)


@shape_rule("AnonymousSeedGenerator", "AnonymousRandomSeedGenerator")
def seed_generator(*inputs: Fact) -> tuple[Shape, Shape]:
    return (), ()


@shape_rule("SerializeIterator")
def position(handle: Fact) -> Shape:
    return (None,)


@shape_rule("MapDefun")
def map_rows(
    arguments: Sequence[Fact],
    captured: Sequence[Fact],
    *,
    output_types: Sequence[DType],
    output_shapes: Sequence[Shape],
) -> list[Shape]:
    rows: Shape = (None,)
    for argument in arguments:
        rows = refine(rows, argument.shape and argument.shape[:1])
    shapes = components(output_types=output_types, output_shapes=output_shapes)
    return [None if shape is None else (*(rows or ()), *shape) for shape in shapes]
