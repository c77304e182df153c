import numpy as np
import pytest
import tensorflow as tf
from kernels.array.drawing import draws, int32

from oracle import check_graph, check_op, v1
from tfless.errors import InvalidArgumentError
from tfless.kernels.array.scatter import scatter, scatter_nd


def strided_arguments(draw, rank):
    length = draw.integer(0, rank + draw.chance(0.3))
    begin, end = (int32([draw.integer(-4, 4) for _ in range(length)]) for _ in range(2))
    strides = int32([draw.pick([1, 1, 1, 2, -1, -2]) * draw.chance(0.97) for _ in range(length)])
    odds = {"begin": 0.5, "end": 0.5, "ellipsis": 0.15, "new_axis": 0.15, "shrink_axis": 0.2}
    masks = {f"{name}_mask": sum(draw.chance(p) << at for at in range(length)) for name, p in odds.items()}
    return (begin, end, strides), masks


def test_strided_slice_and_its_writers():
    for draw in draws(50):
        x = draw.tensor("StridedSliceGrad")
        bounds, masks = strided_arguments(draw, x.ndim)
        result = check_op("StridedSlice", x, *bounds, **masks)
        if isinstance(result, list) and x.ndim:
            shape = list(np.shape(result[0]))
            check_op(
                "StridedSliceGrad", int32(x.shape), *bounds, draw.values(draw.spoil(shape), x.dtype), **masks
            )
            value = draw.values(draw.spoil(draw.broadcastable(shape)), x.dtype)
            check_op("TensorStridedSliceUpdate", x, *bounds, value, **masks)


def test_slice():
    for draw in draws(14):
        x = draw.tensor("Slice")
        begin = [draw.integer(0, size) for size in x.shape]
        sizes = [draw.integer(-1, size - start) for size, start in zip(x.shape, begin)]
        check_op("Slice", x, int32(draw.spoil(begin, -1)), int32(draw.spoil(sizes, -2)))


def test_reverse_and_roll():
    for draw in draws(10):
        x = draw.tensor("ReverseV2")
        axes = int32([draw.axis(x.ndim) for _ in range(draw.integer(0, 2))])
        check_op("ReverseV2", x, axes)
        check_op("Reverse", x, draw.values([len(draw.spoil(x.shape))], bool))
        check_op("Roll", x, draw.values(draw.spoil(axes.shape), np.int32), axes)


def test_reverse_sequence():
    for draw in draws(10):
        x = draw.tensor("ReverseSequence", 2)
        batch, steps = draw.rng.permutation(x.ndim)[:2].tolist()
        lengths = draw.indices(draw.spoil([x.shape[batch]]), x.shape[steps] + 1, np.int64)
        check_op("ReverseSequence", x, lengths, seq_dim=steps, batch_dim=batch)


def test_gather():
    for draw in draws(40):
        x = draw.tensor("GatherV2", 1, attr="Tparams")
        axis = draw.axis(x.ndim)
        batch = draw.integer(0, axis % x.ndim) * draw.chance()
        shape = draw.spoil(x.shape[:batch]) + draw.shape(0, 2)
        indices = draw.indices(shape, x.shape[axis % x.ndim], draw.pick([np.int32, np.int64]))
        check_op("GatherV2", x, indices, axis, batch_dims=batch - len(shape) * draw.chance(0.2))
        if not batch:
            check_op("Gather", x, indices)


def test_gather_nd():
    for draw in draws(30):
        x = draw.tensor("GatherNd", 1, attr="Tparams")
        depth = draw.integer(0, x.ndim + draw.chance(0.1))
        indices = draw.indices([*draw.shape(0, 2), depth], [*x.shape, 2][:depth])
        check_op("GatherNd", x, indices, bad_indices_policy=draw.pick(["", "ERROR", "IGNORE"]))


@pytest.mark.parametrize(
    "op",
    ["ScatterNd", "ScatterNdNonAliasingAdd"]
    + [f"TensorScatter{how}" for how in ("Update", "Add", "Sub", "Min", "Max")],
)
def test_scatter_nd(op):
    for draw in draws(10):
        x = draw.tensor(op, 1)
        depth, batch = draw.integer(1, x.ndim), draw.shape(1, 2)
        indices = draw.indices([*batch, depth], list(x.shape[:depth]))
        if depth == len(batch) == 1 and op != "ScatterNdNonAliasingAdd" and draw.chance(0.3):
            indices = indices[:, 0]
        updates = draw.values(draw.spoil([*batch, *x.shape[depth:]]), x.dtype)
        inputs = (indices, updates, int32(x.shape)) if op == "ScatterNd" else (x, indices, updates)
        check_op(op, *inputs, bad_indices_policy=draw.pick(["", "IGNORE"]))


def test_scatter_of_wide_rows_and_of_one_index():
    wide = np.arange(3000, dtype=np.float32).reshape(3, -1)
    check_op("TensorScatterAdd", wide, [[2], [0], [2]], wide)
    check_op("TensorScatterUpdate", np.zeros((2, 3), np.float32), [1, 2], 5.0)
    check_op("TensorScatterUpdate", np.zeros((2, 3), np.float32), [1], [1.0, 2.0, 3.0])


def test_scatter_in_place_reaches_a_view_and_changes_nothing_on_failure():
    target = np.zeros((3, 2)).T
    scatter(target, int32([1, 1]), np.float64(2), np.add)
    scatter_nd(target, int32([[0, 2]]), np.ones(1), np.subtract)
    with pytest.raises(InvalidArgumentError):
        scatter(target, int32([0, -1]), np.float64(9))
    assert target.tolist() == [[0, 0, -1], [4, 4, 4]]


@pytest.mark.parametrize("op", ["InplaceUpdate", "InplaceAdd", "InplaceSub"])
def test_inplace(op):
    for draw in draws(6):
        x = draw.values(draw.shape(1), draw.pick([np.float32, np.int64]))
        check_op(op, x, draw.values([3], np.int32), draw.values(draw.spoil([3, *x.shape[1:]]), x.dtype))


def test_parallel_concat():
    def build():
        row = v1.placeholder(tf.float32, [1, 2])
        return [([tf.raw_ops.ParallelConcat(values=[row, -row], shape=[2, 2])], {row: np.float32([[1, 2]])})]

    check_graph(build)


def test_where():
    for draw in draws(10):
        check_op("Where", draw.values(draw.shape(), draw.pick([bool, "float32", "int64", "complex64"])))


def test_one_hot():
    for draw in draws(14):
        on = draw.tensor("OneHot", 0, 0)
        indices = draw.values(draw.shape(0, 3), draw.pick([np.uint8, np.int32, np.int64]))
        axis = draw.integer(-1, indices.ndim + draw.chance(0.1))
        check_op("OneHot", indices, draw.integer(-1, 8), on, draw.values([], on.dtype), axis=axis)


def test_unravel_index():
    for draw in draws(9):
        dims = draw.shape(1)
        check_op("UnravelIndex", abs(draw.indices(draw.shape(0, 2), int(np.prod(dims)))), int32(dims))


@pytest.mark.parametrize("op", ["ScatterNd", "ScatterNdNonAliasingAdd", "TensorScatterAdd"])
@pytest.mark.parametrize("size", [0, 2])
def test_scattering_nothing_through_a_vector_of_indices(op, size):
    empty = np.zeros(0, np.int32)
    check_op(op, *((empty, empty, [size]) if op == "ScatterNd" else (np.zeros(size, np.int32), empty, empty)))
