"""Some ops take a vector of one entry for a scalar, or the reverse. Compiled, they do as the kernels do."""

import itertools

import numpy as np
import pytest

import tfless
from oracle import assert_same, outcome
from tfless import ops

X = np.arange(6, dtype=np.float32).reshape(2, 3)

CASES = {
    "Range": (ops.Range, [1, 6, 2]),
    "Fill": (lambda s, size: ops.Fill(s, size, 1.0), [3]),
    "Reshape": (lambda s, size: ops.Reshape(s, X, size), [6]),
    "BroadcastTo": (lambda s, size: ops.BroadcastTo(s, X[0], size), [3]),
    "ExpandDims": (lambda s, axis: ops.ExpandDims(s, X, axis), [1]),
    "Transpose": (lambda s, order: ops.Transpose(s, X[0], order), [0]),
    "Tile": (lambda s, times: ops.Tile(s, X[0], times), [2]),
    "ReverseV2": (lambda s, axis: ops.ReverseV2(s, X, axis), [1]),
    "Slice": (lambda s, *bounds: ops.Slice(s, X[0], *bounds), [1, 2]),
    "StridedSlice": (lambda s, *bounds: ops.StridedSlice(s, X[0], *bounds), [0, 3, 2]),
    "Split": (lambda s, axis: ops.Split(s, axis, X, 3).output[1], [1]),
    "SplitV": (lambda s, size, axis: ops.SplitV(s, X, size, axis, 1).output[0], [3, 1]),
    "ConcatV2": (lambda s, axis: ops.ConcatV2(s, [X, X], axis), [1]),
    "Roll": (lambda s, shift, axis: ops.Roll(s, X, shift, axis), [1, 1]),
    "GatherV2": (lambda s, axis: ops.GatherV2(s, X, [1, 0], axis), [1]),
    "UnsortedSegmentSum": (lambda s, count: ops.UnsortedSegmentSum(s, X, [1, 0], count), [3]),
    "ScatterNd": (lambda s, size: ops.ScatterNd(s, [[1], [0], [3]], X[0], size), [4]),
    "OneHot": (lambda s, depth: ops.OneHot(s, [1, 0], depth, 1.0, 0.0), [3]),
    "MatrixBandPart": (lambda s, *band: ops.MatrixBandPart(s, X, *band), [0, 1]),
    "TopKV2": (lambda s, k: ops.TopKV2(s, X, k).values, [2]),
    "ArgMax": (lambda s, axis: ops.ArgMax(s, X, axis), [1]),
    "Sum": (lambda s, axis: ops.Sum(s, X, axis), [1]),
    "Cumsum": (lambda s, axis: ops.Cumsum(s, X, axis), [1]),
    "BroadcastArgs": (ops.BroadcastArgs, [1, 3]),
    "RFFT": (lambda s, length: ops.RFFT(s, X, length), [4]),
}


@pytest.mark.parametrize("op", CASES)
def test_scalars_and_vectors_of_one_entry(op):
    build, numbers = CASES[op]
    scope = tfless.Scope(graph := tfless.Graph())
    inputs = [ops.Placeholder(scope, "int32").output for _ in numbers]
    result = build(scope, *inputs)
    kernels, compiled = (tfless.Session(graph, compile=mode) for mode in ("never", "always"))
    for shapes in itertools.product([(), (1,), (1, 1)], repeat=len(numbers)):
        feeds = {x: np.full(shape, number, np.int32) for x, shape, number in zip(inputs, shapes, numbers)}
        assert_same(outcome(compiled.run, result, feeds), outcome(kernels.run, result, feeds))
