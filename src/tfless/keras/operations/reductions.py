"""Functions that reduce, accumulate or order the elements along axes."""

from __future__ import annotations

import math
from functools import partial
from typing import Any

from tfless.builder.operands import Output
from tfless.ir.dtypes import BOOL, FLOAT32, FLOAT64, INT32, INT64, is_float
from tfless.keras.operations.elementwise import is_close, is_nan
from tfless.keras.operations.operands import (
    Axes,
    along,
    axes_of,
    axis_of,
    cast,
    count_up,
    move_axes,
    one_of,
    op,
    outputs_of,
    product,
    reshape,
    size_of,
    sizes_of,
    tensor,
    where,
)
from tfless.keras.operations.promotion import as_countable, as_float, at_least_float32, promote
from tfless.keras.operations.registry import KERAS_OPS, TF_FUNCTIONS, keras_op, tf_function
from tfless.keras.tensors import rank_of


def reduce(name: str, x: Any, axis: Any = None, keepdims: bool = False) -> Output:
    x = tensor(x, [x, axis])
    return op(name, x, axis if isinstance(axis, Output) else axes_of(x, axis), keep_dims=bool(keepdims))


for _name in ("All", "Any", "Max", "Mean", "Min", "Prod", "Sum"):
    tf_function(f"math.reduce_{_name.lower()}", v1=True)(partial(reduce, _name))
TF_FUNCTIONS["math.reduce_euclidean_norm"] = partial(reduce, "EuclideanNorm")


def _of_booleans(name: str, x: Output, axis: Axes = None, keepdims: bool = False) -> Output:
    return reduce(name, cast(x, BOOL), axis, keepdims)


def _extreme(name: str, x: Output, axis: Axes = None, keepdims: bool = False, initial: Any = None) -> Output:
    result = reduce(name, as_countable(x) if x.dtype == BOOL else x, axis, keepdims)
    return cast(result if initial is None else op(f"{name}imum", result, initial), x.dtype)


KERAS_OPS.update(All=partial(_of_booleans, "All"), Any=partial(_of_booleans, "Any"))
keras_op("Max", "Amax")(partial(_extreme, "Max"))
keras_op("Min", "Amin")(partial(_extreme, "Min"))


@keras_op("Sum")
def total(x: Output, axis: Axes = None, keepdims: bool = False) -> Output:
    return reduce("Sum", as_countable(x), axis, keepdims)


@keras_op("Prod")
def multiply_all(x: Output, axis: Axes = None, keepdims: bool = False, dtype: Any = None) -> Output:
    return reduce("Prod", as_countable(x) if dtype is None else cast(x, dtype), axis, keepdims)


@keras_op("Mean")
def mean(x: Output, axis: Axes = None, keepdims: bool = False) -> Output:
    return cast(reduce("Mean", at_least_float32(as_float(x)), axis, keepdims), as_float(x).dtype)


@keras_op("Var")
@tf_function("math.reduce_variance")
def variance(x: Output, axis: Axes = None, keepdims: bool = False) -> Output:
    wide = at_least_float32(as_float(x))
    squares = op("SquaredDifference", wide, mean(wide, axis, keepdims=True))
    return cast(mean(squares, axis, keepdims), as_float(x).dtype)


@keras_op("Std")
@tf_function("math.reduce_std")
def deviation(x: Output, axis: Axes = None, keepdims: bool = False) -> Output:
    return op("Sqrt", variance(x, axis, keepdims))


@keras_op("Moments")
@tf_function("nn.moments", v1=True)
def moments(x: Output, axes: Axes, keepdims: bool = False, synchronized: bool = False) -> list[Output]:
    return [mean(x, axes, keepdims), variance(x, axes, keepdims)]


@keras_op("Average")
def average(x: Output, weights: Any = None, axis: Axes = None) -> Output:
    if weights is None:
        return mean(x, axis)
    x, weights = map(as_float, promote(x, weights))
    if rank_of(weights) < rank_of(x):
        weights = reshape(weights, [-1 if n in axes_of(x, axis) else 1 for n in range(rank_of(x))])
    return total(x * weights, axis) / total(weights, axis)


@keras_op("Ptp")
def peak_to_peak(x: Output, axis: Axes = None, keepdims: bool = False) -> Output:
    return reduce("Max", x, axis, keepdims) - reduce("Min", x, axis, keepdims)


@keras_op("Logsumexp")
@tf_function("math.reduce_logsumexp", v1=True)
def log_sum_exp(x: Output, axis: Axes = None, keepdims: bool = False) -> Output:
    x = as_float(x)
    greatest = reduce("Max", x, axis, keepdims=True)
    shift = where(op("IsFinite", greatest), greatest, 0)
    result = op("Log", total(op("Exp", x - shift), axis, keepdims=True)) + shift
    return result if keepdims else total(result, axis)


@tf_function("math.count_nonzero", v1=True)
def count_nonzero(x: Output, axis: Axes = None, keepdims: bool = False, dtype: Any = INT64) -> Output:
    return cast(total(cast(x, BOOL), axis, keepdims), dtype)


KERAS_OPS["CountNonzero"] = partial(count_nonzero, dtype=INT32)


@keras_op("AllClose")
def all_close(x1: Any, x2: Any, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False) -> Output:
    return reduce("All", is_close(x1, x2, rtol, atol, equal_nan))


def flat_unless(x: Output, axis: int | None) -> tuple[Output, int]:
    """NumPy works on the flattened tensor when it is given no axis."""
    return (reshape(x, [-1]), 0) if axis is None else (x, axis_of(x, axis))


def _position(name: str, x: Output, axis: int | None = None, keepdims: bool = False) -> Output:
    result = op(name, *flat_unless(as_countable(x), axis), output_type=INT32)
    if not keepdims:
        return result
    return reshape(result, [1] * rank_of(x)) if axis is None else op("ExpandDims", result, axis)


def _tf_position(name: str, x: Output, axis: int = 0, output_type: Any = INT64) -> Output:
    return op(name, x, axis, output_type=output_type)


def _running(name: str, x: Output, axis: int | None = None, dtype: Any = None) -> Output:
    x = cast(x, dtype)
    return op(name, *flat_unless(as_countable(x) if x.dtype == BOOL else x, axis))


def _tf_running(
    name: str, x: Output, axis: int = 0, exclusive: bool = False, reverse: bool = False
) -> Output:
    return op(name, x, axis, exclusive=exclusive, reverse=reverse)


KERAS_OPS.update(Argmax=partial(_position, "ArgMax"), Argmin=partial(_position, "ArgMin"))
KERAS_OPS.update(Cumsum=partial(_running, "Cumsum"), Cumprod=partial(_running, "Cumprod"))
tf_function("math.argmax", v1=True)(partial(_tf_position, "ArgMax"))
tf_function("math.argmin", v1=True)(partial(_tf_position, "ArgMin"))
tf_function("math.cumsum")(partial(_tf_running, "Cumsum"))
tf_function("math.cumprod")(partial(_tf_running, "Cumprod"))
tf_function("math.cumulative_logsumexp")(partial(_tf_running, "CumulativeLogsumexp"))


@keras_op("Diff")
def differences(a: Output, n: int = 1, axis: int = -1) -> Output:
    for _ in range(n):
        later, earlier = along(a, axis, slice(1, None)), along(a, axis, slice(-1))
        a = op("NotEqual" if a.dtype == BOOL else "Sub", later, earlier)
    return a


@keras_op("Trapezoid")
def trapezoid(y: Output, x: Any = None, dx: Any = 1.0, axis: int = -1) -> Output:
    y = move_axes(as_float(y), axis, -1)
    if x is not None:
        x = cast(tensor(x, y), y.dtype)
        dx = differences(x if rank_of(x) == 1 else move_axes(x, axis, -1))
    return total((y[..., 1:] + y[..., :-1]) * 0.5 * dx, -1)


def _without_nans(x: Output, substitute: float) -> Output:
    return where(is_nan(x), substitute, x) if is_float(x.dtype) else x


def _with_substitute(name: str, substitute: float, x: Output, **options: Any) -> Output:
    return KERAS_OPS[name](_without_nans(x, substitute), **options)


def _among_numbers(
    name: str, substitute: float, if_none: float, x: Output, axis: Axes = None, keepdims: bool = False
) -> Output:
    result = _with_substitute(name, substitute, x, axis=axis, keepdims=keepdims)
    return where(reduce("All", is_nan(x), axis, keepdims), if_none, result) if is_float(x.dtype) else result


KERAS_OPS.update(
    Nansum=partial(_with_substitute, "Sum", 0),
    Nanprod=partial(_with_substitute, "Prod", 1),
    Nancumsum=partial(_with_substitute, "Cumsum", 0),
    Nancumprod=partial(_with_substitute, "Cumprod", 1),
    Nanmax=partial(_among_numbers, "Max", -math.inf, math.nan),
    Nanmin=partial(_among_numbers, "Min", math.inf, math.nan),
    Nanargmax=partial(_among_numbers, "Argmax", -math.inf, -1),
    Nanargmin=partial(_among_numbers, "Argmin", math.inf, -1),
)


@keras_op("Nanmean")
def mean_of_numbers(x: Output, axis: Axes = None, keepdims: bool = False) -> Output:
    x = as_float(x)
    return total(_without_nans(x, 0), axis, keepdims) / total(cast(~is_nan(x), x.dtype), axis, keepdims)


@keras_op("Nanvar")
def variance_of_numbers(x: Output, axis: Axes = None, keepdims: bool = False) -> Output:
    squares = op("SquaredDifference", as_float(x), mean_of_numbers(x, axis, keepdims=True))
    return mean_of_numbers(squares, axis, keepdims)


@keras_op("Nanstd")
def deviation_of_numbers(x: Output, axis: Axes = None, keepdims: bool = False) -> Output:
    return op("Sqrt", variance_of_numbers(x, axis, keepdims))


@keras_op("TopK")
def top_k(x: Output, k: Any = 1, sorted: bool = True, is_stable: bool = True) -> list[Output]:
    return outputs_of("TopKV2", x, k, sorted=sorted)


@tf_function("math.top_k")
def tf_top_k(x: Output, k: Any = 1, sorted: bool = True, index_type: Any = INT32) -> list[Output]:
    values, indices = top_k(x, k, sorted)
    return [values, cast(indices, index_type)]


@keras_op("InTopK")
@tf_function("math.in_top_k")
def in_top_k(targets: Any, predictions: Output, k: int) -> Output:
    targets = tensor(targets, predictions)
    rows = reshape(predictions, [-1, size_of(predictions, -1)])
    return reshape(op("InTopKV2", rows, reshape(targets, [-1]), k), sizes_of(targets))


@tf_function("compat.v1.math.in_top_k")
def in_top_k_as_tf1(predictions: Output, targets: Any, k: int) -> Output:
    return in_top_k(targets, predictions, k)


def _ordered(x: Output, axis: int | None, direction: str) -> list[Output]:
    """The sorted values and their positions. Equal values keep their order."""
    ascends = one_of(direction, ["ASCENDING", "DESCENDING"], "the direction") == "ASCENDING"
    x, axis = flat_unless(x, axis)
    rows = move_axes(as_countable(x), axis, -1)
    mirror = ("Neg" if is_float(x.dtype) else "Invert") if ascends else "Identity"
    values, positions = top_k(op(mirror, rows), size_of(rows, -1))
    return [move_axes(result, -1, axis) for result in (cast(op(mirror, values), x.dtype), positions)]


@keras_op("Sort")
@tf_function("sort")
def sort(x: Output, axis: int | None = -1, direction: str = "ASCENDING") -> Output:
    return _ordered(x, axis, direction)[0]


@keras_op("Argsort")
@tf_function("argsort")
def argsort(x: Output, axis: int | None = -1, direction: str = "ASCENDING", stable: bool = False) -> Output:
    return _ordered(x, axis, direction)[1]


@keras_op("Argpartition")
def argpartition(x: Output, kth: int, axis: int | None = -1) -> Output:
    """A full sort is one of the partitions, and the one that Keras gives."""
    return argsort(x, axis)


def _quantile(
    x: Output, q: Any, axis: Axes = None, method: str = "linear", keepdims: bool = False, *, skips_nans: bool
) -> Output:
    one_of(method, ["linear", "lower", "higher", "midpoint", "nearest"], "the method")
    x, axes, sizes = as_float(x), axes_of(x, axis), sizes_of(x)
    kept = [size for n, size in enumerate(sizes) if n not in axes]
    rows = reshape(move_axes(x, axes, list(range(-len(axes), 0))), [product(kept), -1])
    ordered = sort(_without_nans(rows, math.inf))
    count = total(~is_nan(rows), -1, keepdims=True)
    fractions = cast(tensor(q, x, FLOAT32), FLOAT64)
    places = cast(op("Maximum", count - 1, 0), FLOAT64) * reshape(fractions, [1, -1])

    def at(rounding: str) -> Output:
        return op("GatherV2", ordered, cast(op(rounding, places), INT32), 1, batch_dims=1)

    if method in ("linear", "midpoint"):
        share = cast(places - op("Floor", places), x.dtype) if method == "linear" else 0.5
        result = at("Floor") * (1 - share) + at("Ceil") * share
    else:
        result = at({"lower": "Floor", "higher": "Ceil", "nearest": "Round"}[method])
    result = where(count < (1 if skips_nans else size_of(rows, 1)), math.nan, result)
    shape = [1 if n in axes else size for n, size in enumerate(sizes)] if keepdims else kept
    return reshape(move_axes(result, 1, 0), [*sizes_of(fractions), *shape])


def _percentile(x: Output, q: Any, **options: Any) -> Output:
    return _quantile(x, cast(tensor(q, x), FLOAT32) / 100, **options)


@keras_op("Quantile")
def quantile(x: Output, q: Any, axis: Axes = None, method: str = "linear", keepdims: bool = False) -> Output:
    """In a model, Keras records the method but does not use it."""
    return _quantile(x, q, axis, keepdims=keepdims, skips_nans=False)


KERAS_OPS.update(
    Percentile=partial(_percentile, skips_nans=False),
    Median=partial(_quantile, q=0.5, skips_nans=False),
    Nanquantile=partial(_quantile, skips_nans=True),
    Nanpercentile=partial(_percentile, skips_nans=True),
    Nanmedian=partial(_quantile, q=0.5, skips_nans=True),
)


def _segments(
    name: str, data: Any, segment_ids: Any, num_segments: Any = None, sorted: bool = False
) -> Output:
    if sorted:
        return op(f"Segment{name}", data, segment_ids)
    if num_segments is None:
        num_segments = reduce("Max", tensor(segment_ids, data)) + 1
    return op(f"UnsortedSegment{name}", data, segment_ids, num_segments)


KERAS_OPS.update({f"Segment{name}": partial(_segments, name) for name in ("Sum", "Max", "Min", "Prod")})


@tf_function("math.unsorted_segment_mean")
def segment_mean(data: Output, segment_ids: Any, num_segments: Any) -> Output:
    sums, counts = (_segments("Sum", x, segment_ids, num_segments) for x in (data, op("OnesLike", data)))
    return sums / op("Maximum", counts, 1)


@keras_op("Bincount")
def bincount(x: Output, weights: Any = None, minlength: int = 0, sparse: bool = False) -> Output:
    one_of(sparse, [False], "sparse")
    x = cast(x, INT32)
    bins = op("Maximum", reduce("Max", x) + 1, minlength)
    return op("DenseBincount", x, bins, tensor([], x, INT32) if weights is None else promote(x, weights)[1])


@keras_op("Histogram")
def histogram(x: Output, bins: int = 10, range: Any = None) -> list[Output]:
    low, high = (tensor(limit, x, x.dtype) for limit in range or (reduce("Min", x), reduce("Max", x)))
    edges = low + (high - low) / bins * cast(count_up(bins + 1, x), x.dtype)
    places = op("UpperBound", edges[None, 1:-1], x[None])[0]
    return [_segments("Sum", cast((x >= low) & (x <= high), x.dtype), places, bins), edges]
