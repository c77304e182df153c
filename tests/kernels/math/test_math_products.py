import numpy as np
import pytest
from kernels.array.drawing import draws, dtypes_of

from oracle import check_op


def test_mat_mul():
    for draw in draws(14):
        rows, depth, columns = draw.shape(3, 3)
        dtype, flip_a, flip_b = draw.pick(dtypes_of("MatMul")), draw.chance(), draw.chance()
        a, b = draw.values(draw.spoil([rows, depth]), dtype), draw.values([depth, columns], dtype)
        check_op("MatMul", a.T if flip_a else a, b.T if flip_b else b, transpose_a=flip_a, transpose_b=flip_b)


@pytest.mark.parametrize("op", ["BatchMatMul", "BatchMatMulV2", "BatchMatMulV3"])
def test_batch_mat_mul(op):
    for draw in draws(9):
        *batch, rows, depth, columns = draw.shape(3, 5)
        dtypes = ["float32", "float64", "int32", "complex64"] if op.endswith("V3") else dtypes_of(op)
        dtype, adj_x, adj_y = draw.pick(dtypes), draw.chance(), draw.chance()
        x = draw.values(draw.spoil(batch + ([depth, rows] if adj_x else [rows, depth])), dtype)
        y = draw.values(draw.broadcastable(batch) + ([columns, depth] if adj_y else [depth, columns]), dtype)
        check_op(op, x, y, adj_x=adj_x, adj_y=adj_y, **({"Tout": dtype} if op.endswith("V3") else {}))


def test_batch_mat_mul_widens():
    x = np.full((1, 2, 2), 100, np.int8)
    check_op("BatchMatMulV3", x, x, Tout="int32")


def test_einsum():
    for draw in draws(60):
        sizes = dict(zip("abcD", draw.shape(4, 4)))
        batch, dtype = draw.shape(0, 2), draw.pick(dtypes_of("Einsum"))
        terms, inputs = [], []
        for _ in range(draw.integer(1, 2)):
            labels = [draw.pick("abcD") for _ in range(draw.integer(0, 3))]
            shape = [sizes[label] for label in labels]
            if draw.chance(0.4):
                at = draw.integer(0, len(labels))
                labels[at:at], shape[at:at] = ["..."], draw.broadcastable(batch)
            terms.append(labels)
            inputs.append(draw.values(draw.spoil(shape), dtype))
        used = sorted({label for term in terms for label in term})
        output = [label for label in used if draw.chance(0.95 if label == "..." else 0.6)]
        output = draw.rng.permutation(
            output + [label for label in output if label != "..." and draw.chance(0.1)]
        )
        check_op("Einsum", inputs, equation=",".join(map("".join, terms)) + "->" + "".join(output))


def test_range():
    for draw in draws(30):
        dtype = draw.pick([np.int32, np.int64, np.float32, np.float64])
        scale = 1 if np.dtype(dtype).kind == "i" else 0.1
        start, limit = draw.integer(-20, 20), draw.integer(-20, 20)
        delta = draw.integer(-1, 6) * (1 if limit > start else -1)
        check_op("Range", *(dtype(number * scale) for number in (start, limit, delta)))


def test_range_whose_span_overflows():
    (result,) = check_op("Range", 1136033460, -2110457150, -1849827689)
    assert result.tolist() == [1136033460, -713794229]
    check_op("Range", np.int64(-(2**62) - 5), np.int64(2**62 + 5), np.int64(2**62))


def test_long_float_range():
    check_op("Range", 0.0, 1000.0, 0.01, rtol=0, atol=0)


def test_lin_space():
    for draw in draws(10):
        dtype = draw.pick(dtypes_of("LinSpace"))
        check_op("LinSpace", draw.values([], dtype), draw.values([], dtype), draw.integer(0, 6))
