import numpy as np
import pytest
from kernels.array.drawing import draws, dtypes_of, int32

from oracle import check_op

WITH_NAN = np.float32([[1, np.nan, 3], [np.nan, 2, 1], [np.nan] * 3, [-np.inf] * 3, [np.inf, 0, np.inf]])


@pytest.mark.parametrize("op", ["Sum", "Prod", "Mean", "Max", "Min", "EuclideanNorm", "All", "Any"])
def test_reductions(op):
    for draw in draws(14):
        x = draw.values(draw.shape(), bool) if op in ("All", "Any") else draw.tensor(op, 0, 3)
        axes = [draw.axis(x.ndim) for _ in range(draw.integer(0, 2))]
        check_op(op, x, int32(axes[0] if len(axes) == 1 and draw.chance() else axes), keep_dims=draw.chance())


@pytest.mark.parametrize("op", ["Sum", "Mean", "Max", "Min", "ArgMax", "ArgMin"])
def test_nan_and_empty(op):
    check_op(op, WITH_NAN, 1)
    for dtype in (np.float32, np.int32):
        check_op(op, np.zeros((0, 2), dtype), 0)
        check_op(op, np.zeros((0, 2), dtype), 1)


def test_integer_mean_does_not_overflow():
    check_op("Mean", int32([[2**31 - 1] * 3, [-7, 0, 0]]), 1)
    check_op("Mean", np.uint8([200, 201, 255]), 0)


@pytest.mark.parametrize("op", ["ArgMax", "ArgMin"])
def test_arg_extremes(op):
    for draw in draws(10):
        x = draw.tensor(op)
        check_op(op, x, draw.axis(x.ndim), output_type=draw.pick(["int32", "int64"]))


@pytest.mark.parametrize("op", ["Cumsum", "Cumprod", "CumulativeLogsumexp"])
def test_scans(op):
    for draw in draws(10):
        x = draw.tensor(op)
        check_op(op, x, draw.axis(x.ndim), exclusive=draw.chance(), reverse=draw.chance())


@pytest.mark.parametrize("name", ["Sum", "Prod", "Min", "Max", "Mean"])
def test_sorted_segments(name):
    for draw in draws(9):
        x = draw.tensor(f"Segment{name}", 1, 3)
        check_op(f"Segment{name}", x, int32(draw.spoil(np.sort(draw.indices([len(x)], 4)))))


@pytest.mark.parametrize("name", ["Sum", "Prod", "Min", "Max"])
def test_unsorted_segments(name):
    for draw in draws(9):
        x = draw.tensor(f"UnsortedSegment{name}", 0, 3)
        ids = draw.indices(draw.spoil(x.shape[: draw.integer(0, x.ndim)]), 4)
        check_op(f"UnsortedSegment{name}", x, ids, draw.pick([4, 4, 6, 0, -1]))


def test_bincount():
    for draw in draws(14):
        values = draw.indices(draw.shape(0, 3), 6)
        weights = draw.values(draw.spoil(draw.pick([[0], values.shape])), draw.pick(dtypes_of("Bincount")))
        check_op("Bincount", values, draw.integer(-1, 7), weights)
        if values.ndim:
            check_op("DenseBincount", values, draw.integer(-1, 7), weights, binary_output=draw.chance())


def test_histogram_fixed_width():
    for draw in draws(8):
        x = draw.tensor("HistogramFixedWidth")
        check_op("HistogramFixedWidth", x, np.array([draw.integer(0, 2), 2], x.dtype), draw.integer(0, 5))
