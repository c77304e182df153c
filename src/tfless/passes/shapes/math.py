"""Shape rules of the math ops."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

from tfless.ir.facts import Dim, Fact, Shape, element_count, is_static, refine
from tfless.kernels.checks import axis_index, require
from tfless.kernels.math.einsum import Label, parse_equation
from tfless.kernels.math.reductions import REDUCERS
from tfless.kernels.math.sequences import range_length
from tfless.kernels.math.special import SCIPY_NAMES
from tfless.passes.inference import shape_rule
from tfless.passes.shapes.array.dims import (
    at_least,
    broadcast,
    entries_of,
    integer,
    ranked,
    replaced,
    same_as_first,
    size_from,
    unknown_sizes,
    with_entries,
)
from tfless.passes.shapes.array.joining import row_shape

shape_rule(
    "Abs", "ComplexAbs", "Neg", "Invert", "LogicalNot", "Sign", "Square", "Sqrt", "Rsqrt", "Reciprocal",
    "Inv", "Exp", "Expm1", "Log", "Log1p", "Sigmoid", "Sin", "Cos", "Tan", "Asin", "Acos", "Atan", "Sinh",
    "Cosh", "Tanh", "Asinh", "Acosh", "Atanh", "Floor", "Ceil", "Round", "Rint", "IsFinite", "IsInf", "IsNan",
    "Real", "Imag", "Angle", "Conj", "PopulationCount", "SigmoidGrad", "TanhGrad", "SqrtGrad", "RsqrtGrad",
    "ReciprocalGrad", "InvGrad", "CheckNumerics", "CheckNumericsV2", "Erf", "Erfc", "Lgamma", "Digamma",
    "BesselI0e", "BesselI1e", "ClipByValue", "Cumsum", "Cumprod", "CumulativeLogsumexp", *SCIPY_NAMES,
)(same_as_first)  # fmt: skip


@shape_rule(
    "Less", "LessEqual", "Greater", "GreaterEqual", "LogicalAnd", "LogicalOr", "BitwiseAnd", "BitwiseOr",
    "BitwiseXor", "LeftShift", "RightShift", "Pow", "Atan2", "NextAfter", "Div", "RealDiv", "TruncateDiv",
    "Mod", "TruncateMod", "DivNoNan", "MulNoNan", "Xdivy", "Xlogy", "Xlog1py", "SquaredDifference", "Complex",
    "Igamma", "Igammac", "Betainc", "Polygamma", "Zeta", "SelectV2",
)  # fmt: skip
def broadcasting(*inputs: Fact) -> Shape:
    return reduce(broadcast, [x.shape for x in inputs])


def _arithmetic(compute: Callable[[int, int], Dim]) -> Callable[[Fact, Fact], Fact | Shape]:
    """The rule of an op that graphs use on shapes."""

    def rule(x: Fact, y: Fact) -> Fact | Shape:
        shape, left, right = broadcast(x.shape, y.shape), entries_of(x), entries_of(y)
        if not left or not right:
            return shape
        pairs = zip(
            left * len(right) if len(left) == 1 else left, right * len(left) if len(right) == 1 else right
        )
        return with_entries(
            x.dtype, shape, [None if a is None or b is None else compute(a, b) for a, b in pairs]
        )

    return rule


shape_rule("Add", "AddV2")(_arithmetic(operator.add))
shape_rule("Sub")(_arithmetic(operator.sub))
shape_rule("Mul")(_arithmetic(operator.mul))
shape_rule("Maximum")(_arithmetic(max))
shape_rule("Minimum")(_arithmetic(min))
shape_rule("FloorDiv")(_arithmetic(lambda a, b: a // b if b else None))
shape_rule("FloorMod")(_arithmetic(lambda a, b: a % b if b else None))


@shape_rule("Equal", "NotEqual")
def equality(x: Fact, y: Fact, *, incompatible_shape_error: bool) -> Shape:
    if not incompatible_shape_error:
        # Shapes that do not broadcast give a scalar.
        pairs = list(zip(reversed(x.shape or ()), reversed(y.shape or ())))
        if not all(1 in pair or (pair[0] == pair[1] and is_static(pair)) for pair in pairs):
            return None
    return broadcast(x.shape, y.shape)


@shape_rule("ApproximateEqual", "Cross")
def all_alike(*inputs: Fact) -> Shape:
    return reduce(refine, [x.shape for x in inputs])


shape_rule("AddN", "AccumulateNV2")(lambda terms: all_alike(*terms))


@shape_rule("Select")
def select(condition: Fact, x: Fact, y: Fact) -> Shape:
    shape = all_alike(x, y)
    return refine(shape, condition.shape) if (condition.rank or 0) > 1 else shape


@shape_rule(*(op for op in REDUCERS if op != "Prod"))
def reduction(x: Fact, axes: Fact, *, keep_dims: bool) -> Shape:
    if x.shape is None:
        return None
    rank = len(x.shape)
    if axes.value is None:
        if keep_dims:
            return tuple(1 if size == 1 else None for size in x.shape)
        count = element_count(axes.shape)
        require((count or 0) <= rank, f"{x} does not have {count} axes")
        return None if count is None else unknown_sizes(rank - count)
    reduced = {axis_index(axis, rank) for axis in axes.value.reshape(-1).tolist()}
    require(len(reduced) == axes.value.size, "an axis is repeated")
    if keep_dims:
        return tuple(1 if axis in reduced else size for axis, size in enumerate(x.shape))
    return tuple(size for axis, size in enumerate(x.shape) if axis not in reduced)


@shape_rule("Prod")
def product(x: Fact, axes: Fact, *, keep_dims: bool) -> Fact | Shape:
    shape = reduction(x, axes, keep_dims=keep_dims)
    if integer(axes) is None:
        return shape
    return with_entries(x.dtype, shape, [element_count(entries_of(x))])


@shape_rule("ArgMax", "ArgMin")
def arg_extreme(x: Fact, dimension: Fact) -> Shape:
    if (shape := at_least(x, 1, "input")) is None:
        return None
    if (axis := integer(dimension)) is None:
        return unknown_sizes(len(shape) - 1)
    return replaced(shape, axis_index(axis, len(shape), "dimension"))


def _matrix_product(a: tuple[Dim, ...], b: tuple[Dim, ...], flip_a: bool, flip_b: bool) -> tuple[Dim, Dim]:
    (rows, left), (right, columns) = a[::-1] if flip_a else a, b[::-1] if flip_b else b
    require(None in (left, right) or left == right, f"the inner sizes {left} and {right} differ")
    return rows, columns


@shape_rule("MatMul")
def mat_mul(a: Fact, b: Fact, *, transpose_a: bool, transpose_b: bool) -> Shape:
    return _matrix_product(ranked(a, 2, "a"), ranked(b, 2, "b"), transpose_a, transpose_b)


@shape_rule("BatchMatMul", "BatchMatMulV2", "BatchMatMulV3")
def batch_mat_mul(x: Fact, y: Fact, *, adj_x: bool, adj_y: bool) -> Shape:
    a, b = at_least(x, 2, "x"), at_least(y, 2, "y")
    if a is None or b is None:
        return None
    return (broadcast(a[:-2], b[:-2]) or ()) + _matrix_product(a[-2:], b[-2:], adj_x, adj_y)


@shape_rule("Einsum")
def einsum(inputs: list[Fact], *, equation: str) -> Shape:
    shapes = [x.shape for x in inputs if x.shape is not None]
    if len(shapes) < len(inputs):
        output = equation.partition("->")[2]
        return None if "..." in output else unknown_sizes(len(output))
    labels = parse_equation(equation, [len(shape) for shape in shapes])
    sizes: dict[Label, Any] = {}
    for term, shape in zip(labels.inputs, shapes):
        for label, size in zip(term, shape):
            merge = broadcast if isinstance(label, int) else refine
            sizes[label] = merge(sizes.get(label, (size,)), (size,))
    return tuple(sizes[label][0] for label in labels.output)


@shape_rule("Range")
def range_(start: Fact, limit: Fact, delta: Fact) -> Shape:
    if start.value is None or limit.value is None or delta.value is None:
        return (None,)
    return (range_length(start.value, limit.value, delta.value),)


shape_rule("LinSpace")(lambda start, stop, num: (size_from(num, "num"),))
shape_rule("HistogramFixedWidth")(lambda values, value_range, nbins: (size_from(nbins, "nbins"),))
shape_rule("Bincount")(lambda values, size, weights: (size_from(size, "size"),))


@shape_rule("DenseBincount")
def dense_bincount(values: Fact, size: Fact, weights: Fact) -> Shape:
    return None if values.shape is None else (*values.shape[:-1], size_from(size, "size"))


@shape_rule("SegmentSum", "SegmentProd", "SegmentMin", "SegmentMax", "SegmentMean")
def sorted_segments(data: Fact, ids: Fact) -> Shape:
    ranked(ids, 1, "segment_ids")
    shape = at_least(data, 1, "data")
    count = None if ids.value is None else int(ids.value.max(initial=-1)) + 1
    return None if shape is None else (count, *shape[1:])


@shape_rule("UnsortedSegmentSum", "UnsortedSegmentProd", "UnsortedSegmentMin", "UnsortedSegmentMax")
def unsorted_segments(data: Fact, ids: Fact, num_segments: Fact) -> Shape:
    row = row_shape(data, ids)
    return None if row is None else (size_from(num_segments, "num_segments"), *row)
