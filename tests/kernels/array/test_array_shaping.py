import numpy as np
import pytest
from kernels.array.drawing import ALL, draws, int32

from oracle import BFLOAT16, Failure, check_op

NUMBERS = ALL[:-1]


@pytest.mark.parametrize("op", ["Shape", "Size", "Rank", "ZerosLike", "OnesLike"])
def test_ops_of_a_shape(op):
    for draw in draws(6):
        attrs = {"out_type": draw.pick(["int32", "int64"])} if op in ("Shape", "Size") else {}
        check_op(op, draw.values(draw.shape(), draw.pick(NUMBERS if op == "OnesLike" else ALL)), **attrs)


def test_shape_n():
    for draw in draws(4):
        check_op("ShapeN", [draw.values(draw.shape()) for _ in range(3)], out_type="int64")


def test_reshape():
    for draw in draws(30):
        x = draw.tensor("Reshape")
        shape = draw.spoil(draw.rng.permutation([*x.shape, 1]), -2)
        if shape and draw.chance():
            shape[draw.integer(0, len(shape) - 1)] = -1
        check_op("Reshape", x, np.array(shape, draw.pick(["int32", "int64"])))
    check_op("Reshape", np.zeros((0, 6)), [0, -1, 2])
    check_op("Reshape", np.zeros((2, 3)), 6)


def test_expand_dims_and_squeeze():
    for draw in draws(14):
        x = draw.tensor("Squeeze")
        check_op("ExpandDims", x, int32(draw.axis(x.ndim + 1)).reshape(draw.pick([(), (1,)])))
        x = draw.values(draw.broadcastable(draw.shape(2, 5)), x.dtype)
        check_op("Squeeze", x, axis=[draw.axis(x.ndim) for _ in range(draw.integer(0, 2))])


@pytest.mark.parametrize("op", ["Transpose", "ConjugateTranspose"])
def test_transpose(op):
    for draw in draws(10):
        x = draw.tensor(op)
        check_op(op, x, int32(draw.spoil(draw.rng.permutation(x.ndim), -2)))


def test_invert_permutation():
    for draw in draws(9):
        check_op("InvertPermutation", int32(draw.spoil(draw.rng.permutation(draw.integer(0, 5)), -1)))


def test_broadcasting_ops():
    for draw in draws(10):
        shape = draw.shape()
        a, b = draw.spoil(draw.broadcastable(shape)), draw.broadcastable(shape)
        check_op("BroadcastTo", draw.values(a, draw.pick(ALL)), int32(shape))
        check_op("BroadcastArgs", int32(a), int32(b))
        check_op("BroadcastGradientArgs", int32(a), int32(b))


def test_tile():
    for draw in draws(10):
        x = draw.values(draw.shape(), draw.pick(["float32", "int64", "uint8", "bool", object]))
        check_op("Tile", x, int32(draw.spoil(draw.shape(x.ndim, x.ndim), -1)))


def test_fill_and_empty():
    for draw in draws(10):
        shape = int32(draw.spoil(draw.shape(), -1))
        check_op("Fill", shape, draw.values(draw.pick([[], [], [1], [2]]), draw.pick(ALL)))
        check_op("Empty", shape, dtype=draw.pick(["float32", "int64", "bool", "string"]), init=True)


@pytest.mark.parametrize("op", ["Pad", "PadV2", "MirrorPad", "MirrorPadGrad"])
def test_padding(op):
    for draw in draws(10):
        x = draw.tensor(op)
        paddings = draw.indices([len(draw.spoil(x.shape)), 2], draw.integer(1, 3))
        if op.startswith("Mirror"):
            check_op(op, x, paddings, mode=draw.pick(["REFLECT", "SYMMETRIC"]))
        else:
            check_op(op, x, paddings, *[draw.values([], x.dtype)] * (op == "PadV2"))


@pytest.mark.parametrize("source", NUMBERS, ids=str)
def test_cast(source):
    for draw, target in zip(draws(len(NUMBERS)), NUMBERS):
        x = draw.values(draw.shape(0, 2), source)
        if source.kind in "fVc":
            x = np.asarray(x * 9 if target.kind != "u" else abs(x) * 9).astype(source)
        # TensorFlow's truncation from a real to a complex dtype clears the wrong bits.
        check_op("Cast", x, DstT=target, Truncate=draw.chance() and target.kind != "c", rtol=0, atol=0)


def test_cast_edges():
    check_op("Cast", np.array([2**40 + 5, -1]), DstT="int32")
    check_op("Cast", np.float32([np.nan, np.inf, -np.inf, 3e9, -0.0]), DstT="int32")
    check_op("Cast", np.float32([np.nan, -0.0, 0.1]), DstT="bool")
    check_op("Cast", np.complex64([1j, 0, 1]), DstT="bool")
    check_op("Cast", np.float32([np.nan, np.inf, 1.999]), DstT=BFLOAT16, Truncate=True, rtol=0, atol=0)
    assert isinstance(check_op("Cast", ["1"], DstT="int32"), Failure)


def test_bitcast():
    for draw in draws(14):
        source, target = (draw.pick(["uint8", "int16", "int32", "uint32", "int64"]) for _ in range(2))
        check_op("Bitcast", draw.values(draw.shape(0, 2), source), type=target)
    check_op("Bitcast", np.float32([[1, 2], [3, 4]]), type="complex64")


def test_pack_and_unpack():
    for draw in draws(14):
        x = draw.tensor("Pack", 0, 3)
        others = [draw.values(draw.spoil(x.shape), x.dtype) for _ in range(draw.integer(0, 2))]
        check_op("Pack", [x, *others], axis=draw.axis(x.ndim + 1))
        axis = draw.axis(x.ndim)
        fits = -x.ndim <= axis < x.ndim and x.shape[axis] and draw.chance(0.9)
        check_op("Unpack", x, num=x.shape[axis] if fits else 2, axis=axis)


def test_concat():
    for draw in draws(10):
        x = draw.tensor("ConcatV2", 1)
        axis = draw.axis(x.ndim)
        shape = list(x.shape)
        shape[axis % x.ndim] = draw.integer(0, 3)
        values = [x, draw.values(draw.spoil(shape), x.dtype), x]
        check_op("ConcatV2", values, axis)
        check_op("Concat", axis, values)
        check_op("ConcatOffset", axis, [int32(value.shape) for value in values])


def test_split():
    for draw in draws(14):
        x = draw.tensor("Split", 1)
        axis = draw.axis(x.ndim)
        check_op("Split", axis, x, num_split=draw.integer(1, 3))
        sizes = draw.rng.multinomial(x.shape[axis % x.ndim], [0.5, 0.25, 0.25]).tolist()
        if draw.chance():
            sizes[draw.integer(0, 2)] = -1
        check_op("SplitV", x, int32(draw.spoil(sizes, -2)), axis, num_split=3)


def test_dynamic_partition_and_stitch():
    for draw in draws(10):
        x = draw.tensor("DynamicPartition", 1)
        rank = draw.integer(0, x.ndim)
        check_op("DynamicPartition", x, draw.indices(draw.spoil(x.shape[:rank]), 3), num_partitions=3)
        first = draw.rng.permutation(int(np.prod(x.shape[:rank]))).reshape(x.shape[:rank]).astype(np.int32)
        second = draw.indices([2], first.size) if first.size else int32([1, 0])
        data = [x, draw.values(draw.spoil([2, *x.shape[rank:]]), x.dtype)]
        check_op("DynamicStitch", [first, np.minimum(second, max(first.size - 1, 1))], data)
    check_op("ParallelDynamicStitch", [[2, 0], [1]], [[1.0, 2.0], [3.0]])
