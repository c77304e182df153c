"""Ops that make one dataset from others."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any

import numpy as np

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import INT32, INT64, STRING, Array, DType
from tfless.ir.facts import compatible, is_static, relax
from tfless.kernels.checks import non_negative, scalar, scalar_or_vector
from tfless.kernels.context import Context
from tfless.kernels.data.arguments import AUTOTUNE, as_dataset, declared_spec, function_of, positive
from tfless.kernels.registry import Effect, kernel
from tfless.resources.datasets import batching, grouping, mapping, ordering, rebatching
from tfless.resources.datasets.background import Prefetch
from tfless.resources.datasets.base import Chunk, Dataset, Spec
from tfless.resources.datasets.functions import Function
from tfless.resources.manager import Handle
from tfless.resources.tensors import check_components, zeros

_AUTOMATIC_PREFETCH = 8
_FALSE = np.array(False)


@kernel(
    "OptionsDataset", "ModelDataset", "OptimizeDataset", "OptimizeDatasetV2", "RewriteDataset",
    "FinalizeDataset", "MaxIntraOpParallelismDataset", "PrivateThreadPoolDataset", "NonSerializableDataset",
    "WrapDatasetVariant", "UnwrapDatasetVariant",
)  # fmt: skip
def tuned(source: Any, *settings: Array) -> Dataset:
    """These ops steer TensorFlow's own optimiser and threads, and change no element."""
    return as_dataset(source)


@kernel("DummySeedGenerator", "DummyMemoryCache")
def dummy_resource() -> Handle:
    return Handle(name="dummy")


def _workers(calls: Array, context: Context) -> int:
    most = max(context.host.threads, 2)
    return min(positive(calls, "num_parallel_calls", automatic=most), most)


@kernel("MapDataset", "ParallelMapDataset", "ParallelMapDatasetV2")
def map_dataset(
    source: Any,
    captured: list[Any],
    calls: Array | None = None,
    *,
    preserve_cardinality: bool,
    context: Context,
) -> Dataset:
    workers = 0 if calls is None else _workers(calls, context)
    function = function_of(context, "f", captured)
    return mapping.Map(as_dataset(source), declared_spec(context), function, preserve_cardinality, workers)


@kernel("ScanDataset")
def scan(
    source: Any, initial: list[Any], captured: list[Any], *, preserve_cardinality: bool, context: Context
) -> Dataset:
    function = function_of(context, "f", captured)
    return mapping.Scan(
        as_dataset(source), declared_spec(context), function, preserve_cardinality, tuple(initial)
    )


@kernel("FilterDataset")
def filter_dataset(source: Any, captured: list[Any], *, context: Context) -> Dataset:
    return mapping.Filter(as_dataset(source), function_of(context, "predicate", captured))


@kernel("TakeWhileDataset")
def take_while(source: Any, captured: list[Any], *, context: Context) -> Dataset:
    return mapping.TakeWhile(as_dataset(source), function_of(context, "predicate", captured))


@kernel("FlatMapDataset")
def flat_map(source: Any, captured: list[Any], *, context: Context) -> Dataset:
    return mapping.FlatMap(as_dataset(source), declared_spec(context), function_of(context, "f", captured))


@kernel(
    "InterleaveDataset", "ParallelInterleaveDatasetV2", "ParallelInterleaveDatasetV3",
    "ParallelInterleaveDatasetV4",
)  # fmt: skip
def interleave(
    source: Any,
    captured: list[Any],
    cycle_length: Array,
    block_length: Array,
    *tuning: Array,
    context: Context,
) -> Dataset:
    """The last of `tuning`, which only the parallel ops have, is `num_parallel_calls`."""
    calls = positive(tuning[-1], "num_parallel_calls", automatic=AUTOTUNE) if tuning else AUTOTUNE
    cores = os.cpu_count() or 1
    automatic = -(-cores // 2) if tuning and calls == AUTOTUNE else max(cores, calls)
    cycle = positive(cycle_length, "cycle_length", automatic=automatic)
    if calls > cycle:
        raise InvalidArgumentError("num_parallel_calls must not exceed cycle_length")
    function, block = function_of(context, "f", captured), positive(block_length, "block_length")
    return mapping.Interleave(
        as_dataset(source), declared_spec(context), function, cycle, block, bool(tuning)
    )


@kernel("ParallelInterleaveDataset", "LegacyParallelInterleaveDatasetV2")
def legacy_interleave(
    source: Any,
    captured: list[Any],
    cycle_length: Array,
    block_length: Array,
    *tuning: Array,
    context: Context,
) -> Dataset:
    """The order is always the deterministic one, which a sloppy op may give too."""
    positive(tuning[-2], "buffer_output_elements")
    non_negative(tuning[-1], "prefetch_input_elements")
    cycle = positive(cycle_length, "cycle_length", automatic=os.cpu_count() or 1)
    function, block = function_of(context, "f", captured), positive(block_length, "block_length")
    return mapping.LegacyInterleave(as_dataset(source), declared_spec(context), function, cycle, block, True)


@kernel("DirectedInterleaveDataset", effect=Effect.READS)
def directed_interleave(
    selector: Any, sources: list[Any], *, stop_on_empty_dataset: bool, context: Context
) -> Dataset:
    dtypes, shapes = as_dataset(selector).spec
    if list(dtypes) != [INT64] or not compatible(shapes[0], ()):
        raise InvalidArgumentError("the selector's elements must be int64 scalars")
    if len({tuple(as_dataset(source).spec.dtypes) for source in sources}) > 1:
        raise InvalidArgumentError("the datasets have different dtypes")
    return ordering.DirectedInterleave(selector, sources, declared_spec(context), stop_on_empty_dataset)


def _named_functions(context: Context, names: Sequence[str], captures: Sequence[list[Any]]) -> list[Function]:
    return [
        function_of(context, f"{name}_func", captured, f"T{name}_func_other_arguments")
        for name, captured in zip(names, captures)
    ]


@kernel("GroupByWindowDataset")
def group_by_window(source: Any, *captures: list[Any], context: Context) -> Dataset:
    functions = _named_functions(context, ["key", "reduce", "window_size"], captures)
    return grouping.GroupByWindow(as_dataset(source), declared_spec(context), *functions)


@kernel("GroupByReducerDataset", "ExperimentalGroupByReducerDataset")
def group_by_reducer(source: Any, *captures: list[Any], context: Context) -> Dataset:
    functions = _named_functions(context, ["key", "init", "reduce", "finalize"], captures)
    return grouping.GroupByReducer(as_dataset(source), declared_spec(context), *functions)


@kernel("MapAndBatchDataset")
def map_and_batch(
    source: Any,
    captured: list[Any],
    size: Array,
    calls: Array,
    drop_remainder: Array,
    *,
    preserve_cardinality: bool,
    context: Context,
) -> Dataset:
    spec, function = declared_spec(context), function_of(context, "f", captured)
    of_rows = Spec(spec.dtypes, [shape and shape[1:] for shape in spec.shapes])
    mapped = mapping.Map(
        as_dataset(source), of_rows, function, preserve_cardinality, _workers(calls, context)
    )
    drops = scalar(drop_remainder, "drop_remainder")
    return rebatching.MappedBatch(mapped, spec, positive(size, "batch_size"), drops)


@kernel("MapDefun")
def map_rows(
    arguments: list[Array], captured: list[Any], *, Targuments: list[DType], context: Context
) -> Sequence[Any]:
    if any(tensor.ndim == 0 or len(tensor) != len(arguments[0]) for tensor in arguments):
        raise InvalidArgumentError("all arguments must have a first dimension, of one size")
    function, rows = function_of(context, "f", captured, "Tcaptured"), Chunk(arguments)
    dtypes, shapes = declared_spec(context)
    if not rows.length:
        if not all(map(is_static, shapes)):
            raise InvalidArgumentError("without rows, the shapes of the results must be fully known")
        return [zeros((0, *(shape or ())), dtype) for shape, dtype in zip(shapes, dtypes)]
    results = function.on_chunk(rows, Targuments) or batching.join([function(row) for row in rows])
    return check_components(results, dtypes, [None if x is None else (rows.length, *x) for x in shapes])


@kernel("RebatchDatasetV2", effect=Effect.READS)
def rebatch(source: Any, batch_sizes: Array, drop_remainder: Array, *, context: Context) -> Dataset:
    sizes = scalar_or_vector(batch_sizes, "batch_sizes")
    if min(sizes, default=-1) < 0:
        raise InvalidArgumentError("there must be at least one batch size, and none that is negative")
    drops = scalar(drop_remainder, "drop_remainder")
    return rebatching.Rebatch(as_dataset(source), declared_spec(context), sizes, drops)


@kernel("SlidingWindowDataset", effect=Effect.READS)
def sliding_window(
    source: Any, size: Array, shift: Array, stride: Array, *, drop_remainder: bool, context: Context
) -> Dataset:
    sizes = positive(size, "window_size"), positive(shift, "window_shift"), positive(stride, "window_stride")
    return rebatching.SlidingWindow(as_dataset(source), declared_spec(context), *sizes, drop_remainder)


@kernel("BatchDataset", "BatchDatasetV2", effect=Effect.READS)
def batch(source: Any, size: Array, drop_remainder: Array = _FALSE, *, context: Context) -> Dataset:
    drops = scalar(drop_remainder, "drop_remainder")
    return batching.Batch(as_dataset(source), declared_spec(context), positive(size, "batch_size"), drops)


@kernel("ParallelBatchDataset", effect=Effect.READS)
def parallel_batch(
    source: Any, size: Array, calls: Array, drop_remainder: Array, *, context: Context
) -> Dataset:
    scalar(calls, "num_parallel_calls")
    return batch(source, size, drop_remainder, context=context)


@kernel("PaddedBatchDataset", "PaddedBatchDatasetV2", effect=Effect.READS)
def padded_batch(
    source: Any,
    size: Array,
    padded_shapes: list[Array],
    fills: list[Any],
    drop_remainder: Array = _FALSE,
    *,
    context: Context,
) -> Dataset:
    dataset = as_dataset(source)
    check_components(fills, dataset.spec.dtypes, [()] * len(fills))
    if len(padded_shapes) != len(fills) or any(x.ndim != 1 or x.min(initial=0) < -1 for x in padded_shapes):
        raise InvalidArgumentError("each component needs a vector as its padded shape")
    shapes = [tuple(None if n < 0 else n for n in shape.tolist()) for shape in padded_shapes]
    count, drops = positive(size, "batch_size"), scalar(drop_remainder, "drop_remainder")
    return batching.PaddedBatch(dataset, declared_spec(context), count, drops, shapes, tuple(fills))


@kernel("UnbatchDataset", effect=Effect.READS)
def unbatch(source: Any, *, context: Context) -> Dataset:
    return batching.Unbatch(as_dataset(source), declared_spec(context))


@kernel("WindowDataset", effect=Effect.READS)
def window(
    source: Any, size: Array, shift: Array, stride: Array, drop_remainder: Array, *, context: Context
) -> Dataset:
    sizes = positive(size, "size"), positive(shift, "shift"), positive(stride, "stride")
    drops = scalar(drop_remainder, "drop_remainder")
    return batching.Window(as_dataset(source), declared_spec(context), *sizes, drops)


@kernel("TakeDataset")
def take(source: Any, count: Array) -> Dataset:
    return ordering.Take(as_dataset(source), scalar(count, "count"))


@kernel("SkipDataset")
def skip(source: Any, count: Array) -> Dataset:
    return ordering.Skip(as_dataset(source), scalar(count, "count"))


@kernel("RepeatDataset")
def repeat(source: Any, count: Array) -> Dataset:
    return ordering.Repeat(as_dataset(source), scalar(count, "count"))


@kernel("AssertCardinalityDataset")
def assert_cardinality(source: Any, count: Array) -> Dataset:
    return ordering.AssertCardinality(as_dataset(source), scalar(count, "cardinality"))


@kernel("IgnoreErrorsDataset")
def ignore_errors(source: Any) -> Dataset:
    return ordering.IgnoreErrors(as_dataset(source))


@kernel("ShardDataset")
def shard(source: Any, num_shards: Array, index: Array, *, require_non_empty: bool) -> Dataset:
    shards = positive(num_shards, "num_shards")
    if not 0 <= scalar(index, "index") < shards:
        raise InvalidArgumentError(f"index is {index}, but there are {shards} shards")
    return ordering.Shard(as_dataset(source), shards, index.item(), require_non_empty)


@kernel("ConcatenateDataset")
def concatenate(first: Any, second: Any) -> Dataset:
    a, b = as_dataset(first).spec, as_dataset(second).spec
    if list(a.dtypes) != list(b.dtypes):
        raise InvalidArgumentError("the two datasets have different dtypes")
    return ordering.Concatenate(first, second, Spec(a.dtypes, [*map(relax, a.shapes, b.shapes)]))


@kernel("ZipDataset")
def zip_dataset(sources: list[Any]) -> Dataset:
    return ordering.Zip([*map(as_dataset, sources)])


@kernel("UniqueDataset")
def unique(source: Any) -> Dataset:
    dtypes = as_dataset(source).spec.dtypes
    if len(dtypes) != 1 or dtypes[0] not in (INT32, INT64, STRING):
        raise InvalidArgumentError("the elements must be single int32, int64 or string tensors")
    return ordering.Unique(source)


@kernel("PrefetchDataset")
def prefetch(source: Any, buffer_size: Array) -> Dataset:
    if (capacity := scalar(buffer_size, "buffer_size")) < AUTOTUNE:
        raise InvalidArgumentError(f"buffer_size is {capacity}, but must be at least {AUTOTUNE}")
    return Prefetch(as_dataset(source), _AUTOMATIC_PREFETCH if capacity == AUTOTUNE else capacity)
