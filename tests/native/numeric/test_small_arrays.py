"""The native operators of generated Python give just what NumPy's do."""

import itertools
import operator

import numpy as np
import pytest

from tfless.native.numeric import small_arrays

SHAPES = [
    (),
    (1,),
    (3,),
    (1, 1),
    (2, 1),
    (1, 3),
    (2, 3),
    (2, 2),
    (1, 2, 3),
    (4, 1, 3),
    (4, 2, 3),
    (0, 3),
    (200, 3),
]
OPERATORS = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.truediv,
}


def operands(dtype):
    rng = np.random.default_rng(0)
    limits = np.finfo(dtype) if dtype.kind == "f" else np.iinfo(dtype)
    numbers = [
        limits.min,
        -3,
        0,
        1,
        7,
        limits.max,
        *([-0.0, 0.1, np.nan, np.inf] if dtype.kind == "f" else []),
    ]
    plain = [np.array(rng.choice(np.array(numbers, dtype), shape)) for shape in SHAPES]
    return [
        *plain,
        plain[-1][:2, ::-1],
        plain[2].astype(dtype.newbyteorder()),
        np.ones(3, np.int8),
        dtype.type(2),
    ]


@pytest.mark.parametrize("dtype", [np.dtype(code) for code in ("f4", "f8", "i4", "i8", "f2")], ids=str)
@pytest.mark.parametrize("name", OPERATORS)
def test_every_way_of_broadcasting(name, dtype):
    with np.errstate(all="ignore"):
        for x, y in itertools.product(operands(dtype), repeat=2):
            try:
                want = OPERATORS[name](x, y)
            except ValueError:
                with pytest.raises(ValueError, match="broadcast"):
                    getattr(small_arrays, name)(x, y)
            else:
                got = getattr(small_arrays, name)(x, y)
                assert (type(got), got.dtype, got.shape) == (type(want), want.dtype, want.shape)
                assert str(got.tolist()) == str(want.tolist())
