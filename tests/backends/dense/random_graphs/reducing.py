"""Rules that add reductions, scans, segment sums and their kin."""

import numpy as np
from backends.dense.random_graphs.arranging import any_axis, indices
from backends.dense.random_graphs.program import Tensor
from backends.dense.random_graphs.rules import at_least, replaced, rule
from backends.dense.random_graphs.sizes import least, product, require
from backends.dense.random_graphs.values import BOOL, FLOAT32, INT32, INT64, NUMBERS


def _some_axes(p, x):
    axes = {any_axis(p, x) for _ in range(p.pick(1, 1, 2, 3, 0))}
    return [axis - x.rank if p.chance(30) else axis for axis in sorted(axes)]


@rule(NUMBERS, at_least(1), weight=6)
def reduction(p, x):
    return p.reduce(p.pick("Sum", "Mean", "Max", "Min", "Sum", "Prod"), x, _some_axes(p, x), p.chance(50))


@rule((BOOL,), at_least(1))
def logical_reduction(p, x):
    return p.reduce(p.pick("All", "Any"), x, _some_axes(p, x), p.chance(50))


@rule(ranks=at_least(1), weight=3)
def softmax(p, x):
    require(least(x.shape[-1]))
    return p.map(p.pick("Softmax", "LogSoftmax"), x)


@rule(NUMBERS, at_least(1))
def cumulative_sum(p, x):
    axis = p.constant(any_axis(p, x))
    return p.emit("Cumsum", x, axis, shape=x.shape, exclusive=p.chance(30), reverse=p.chance(30))


@rule(NUMBERS, at_least(1))
def position_of_extreme(p, x):
    axis, dtype = any_axis(p, x), p.pick(INT64, INT32)
    require(least(x.shape[axis]))
    op = p.pick("ArgMax", "ArgMin")
    return p.emit(op, x, p.constant(axis), shape=replaced(x.shape, axis), dtype=dtype, output_type=dtype)


@rule(NUMBERS, at_least(1))
def top_k(p, x):
    k = p.between(min(1, least(x.shape[-1])), least(x.shape[-1]))
    shape = [*x.shape[:-1], k]
    results = p.add_step("TopKV2", [x, p.constant(k)], [Tensor(x.dtype, shape), Tensor(INT32, shape)])
    return p.pick(*results)


@rule(NUMBERS, at_least(1), weight=2)
def unsorted_segments(p, x):
    require(least(product(x.shape[1:])))
    count = p.size(6)
    op = "UnsortedSegment" + p.pick("Sum", "Sum", "Max", "Min")
    return p.emit(op, x, indices(p, x.shape[:1], count), p.constant(count), shape=[count, *x.shape[1:]])


def _sorted_ids(p, length, count):
    """They end with the last segment, which fixes the size of the result."""
    require(least(length))
    return p.integers([length], lambda n, _: np.sort([*p.rng.integers(0, count, n[0] - 1), count - 1]))


@rule(ranks=at_least(1))
def sorted_segments(p, x):
    require(least(product(x.shape)))
    count = p.size(6)
    shape = [count, *x.shape[1:]]
    if p.chance(50):
        op = p.pick("SegmentSum", "SegmentMean", "SegmentMax")
        return p.emit(op, x, _sorted_ids(p, x.shape[0], count), shape=shape)
    length, op = p.size(17), p.pick("SparseSegmentSum", "SparseSegmentMean", "SparseSegmentSqrtN")
    return p.emit(op, x, indices(p, [length], x.shape[0]), _sorted_ids(p, length, count), shape=shape)


@rule(ranks=at_least(2))
def bias_gradient(p, x):
    return p.emit("BiasAddGrad", x, shape=x.shape[-1:])


@rule((FLOAT32,), (4,))
def local_response_norm(p, x):
    require(least(product(x.shape)))
    attrs = {"bias": p.pick(1.0, 2.0), "alpha": p.pick(1.0, 2**-10), "beta": p.pick(0.5, 0.75, 1.0)}
    return p.map("LRN", x, depth_radius=p.between(0, 3), **attrs)


@rule((FLOAT32,), (4,))
def fused_batch_norm(p, x):
    require(least(product(x.shape)))
    is_training, depth = p.chance(30), x.shape[-1:]
    scale, offset, mean = (p.weights(depth, FLOAT32) for _ in range(3))
    variance = p.constant(p.rng.uniform(0.1, 2, depth), FLOAT32)
    inputs, y = [x, scale, offset, mean, variance], Tensor(x.dtype, x.shape)
    p.add_step("FusedBatchNormV3", inputs, [y], is_training=is_training, epsilon=2**-10)
    return y
