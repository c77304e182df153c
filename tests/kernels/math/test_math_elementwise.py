import numpy as np
import pytest
from kernels.array.drawing import Draw, draws, dtypes_of

from oracle import Failure, check_op
from tfless.kernels.math.special import SCIPY_NAMES

UNARY = [
    "Abs", "Neg", "Invert", "Sign", "Square", "Sqrt", "Rsqrt", "Reciprocal", "Inv", "Exp", "Expm1", "Log",
    "Log1p", "Sigmoid", "Sin", "Cos", "Tan", "Asin", "Acos", "Atan", "Sinh", "Cosh", "Tanh", "Asinh", "Acosh",
    "Atanh", "Floor", "Ceil", "Round", "Rint", "IsFinite", "IsInf", "IsNan", "Conj", "PopulationCount", "Erf",
    "Erfc", "Lgamma", "Digamma", "BesselI0e", "BesselI1e",
]  # fmt: skip
BINARY = [
    "Add", "AddV2", "Sub", "Mul", "Div", "RealDiv", "FloorDiv", "TruncateDiv", "Mod", "FloorMod",
    "TruncateMod", "DivNoNan", "MulNoNan", "Xdivy", "Xlogy", "Xlog1py", "Pow", "Atan2", "NextAfter",
    "Maximum", "Minimum", "SquaredDifference", "Less", "LessEqual", "Greater", "GreaterEqual", "Equal",
    "NotEqual", "BitwiseAnd", "BitwiseOr", "BitwiseXor", "LeftShift", "RightShift", "Igamma", "Igammac",
]  # fmt: skip
GRADIENTS = ["SigmoidGrad", "TanhGrad", "SqrtGrad", "RsqrtGrad", "ReciprocalGrad", "InvGrad"]
SPECIAL = np.float32([0, -0.0, 0.5, -0.5, 1, -1, 2.5, -2, 30, -30.5, np.inf, -np.inf, np.nan])


@pytest.mark.parametrize("op", UNARY)
def test_unary(op):
    dtypes = dtypes_of(op)
    for draw, dtype in zip(draws(len(dtypes)), dtypes):
        check_op(op, draw.values(draw.shape(0, 2), dtype))
    if np.float32 in dtypes:
        check_op(op, SPECIAL)


@pytest.mark.parametrize("op", SCIPY_NAMES)
def test_functions_from_scipy(op):
    check_op(op, np.float32([0.1, 0.7, 3, 20]))


@pytest.mark.parametrize("op", BINARY)
def test_binary(op):
    dtypes = dtypes_of(op)
    for draw, dtype in zip(draws(len(dtypes)), dtypes):
        shape = draw.shape(0, 3)
        x, y = draw.values(draw.spoil(shape), dtype), draw.values(draw.broadcastable(shape), dtype)
        check_op(op, *draw.pick([(x, y), (y, x)]))
    if np.float32 in dtypes:
        check_op(op, SPECIAL[:, None], SPECIAL)


@pytest.mark.parametrize("op", ["AddV2", "Mul", "Div", "FloorDiv", "FloorMod", "TruncateMod", "Pow"])
@pytest.mark.parametrize("dtype", [np.int32, np.int64])
def test_integers_wrap(op, dtype):
    limits = np.iinfo(dtype)
    x = np.array([limits.min + 1, limits.max, -7, 7, 0] * 60, dtype)
    for y in (3, 8, -3, 0):
        check_op(op, x, dtype(y))


@pytest.mark.parametrize("divisor", [3, 1000, -1000, 2**50 + 1])
@pytest.mark.parametrize("bits", [10, 50, 62])
def test_floor_mod_of_many(bits, divisor):
    x = np.random.default_rng(bits).integers(-(2**bits), 2**bits, (37, 41))
    check_op("FloorMod", x.T, np.int64(divisor))


@pytest.mark.parametrize("op", GRADIENTS)
def test_gradients(op):
    dtypes = dtypes_of(op)
    for draw, dtype in zip(draws(len(dtypes)), dtypes):
        shape = draw.shape(0, 2)
        check_op(op, draw.values(shape, dtype), draw.values(draw.spoil(shape), dtype))


def test_special_functions_over_a_wide_range():
    x = np.geomspace(1e-3, 1e3, 40)
    for op in ("Erf", "Erfc", "Lgamma", "Digamma", "BesselI0e", "BesselI1e"):
        check_op(op, np.concatenate([x, 1e-4 - x]))
    for op in ("Igamma", "Igammac"):
        check_op(op, x[:, None], x)
    check_op("Betainc", np.float32([0.5, 2, 0]), 3.0, np.float32([0.1, 0.9, 0.5]))


def test_error_functions_in_float32():
    x = np.float32(np.concatenate([np.linspace(-9, 9, 2001), np.geomspace(1e-20, 1, 50)]))
    check_op("Erf", x, rtol=1e-6, atol=0)
    check_op("Erfc", x, rtol=2e-5, atol=0)


def test_logic():
    x = np.array([True, False])
    check_op("LogicalNot", x)
    for op in ("LogicalAnd", "LogicalOr"):
        check_op(op, x, x[:, None])
        check_op(op, True, False)


@pytest.mark.parametrize("op", ["Equal", "NotEqual"])
def test_equality_of_incompatible_shapes(op):
    check_op(op, [1, 2], [1, 2, 3], incompatible_shape_error=False)
    check_op(op, ["a", "b"], [["a"], ["c"]], incompatible_shape_error=False)


def test_approximate_equal():
    check_op("ApproximateEqual", [1.0, 1.0, 2.0], [1.05, 1.2, 1.95], tolerance=0.1)
    check_op("ApproximateEqual", [1.0, 1.0], 1.0)


@pytest.mark.parametrize("dtype", [np.complex64, np.complex128])
def test_complex_parts(dtype):
    for shape in ([], [2, 3]):
        z = Draw(0).values(shape, dtype)
        for op in ("Real", "Imag", "Angle", "ComplexAbs"):
            check_op(op, z, Tout=z.real.dtype)
        check_op("Complex", z.real, np.array([1, np.inf, 2], z.real.dtype), Tout=dtype)


def test_add_n():
    for draw in draws(9):
        x = draw.tensor("AddN")
        check_op("AddN", [x] + [draw.values(draw.spoil(x.shape), x.dtype) for _ in range(draw.integer(0, 3))])


def test_clip_by_value():
    for draw in draws(10):
        x = draw.tensor("ClipByValue")
        check_op(
            "ClipByValue", x, *(draw.values(draw.spoil(draw.pick([[], x.shape])), x.dtype) for _ in range(2))
        )
    check_op("ClipByValue", SPECIAL, -1.0, 1.0)


def test_select():
    for draw in draws(14):
        x = draw.tensor("Select")
        condition = draw.values(draw.spoil(draw.pick([[], x.shape[:1], x.shape])), bool)
        check_op("Select", condition, x, draw.values(draw.spoil(x.shape), x.dtype))
        y = draw.values(draw.broadcastable(x.shape), x.dtype)
        check_op("SelectV2", draw.values(draw.spoil(draw.broadcastable(x.shape)), bool), x, y)


def test_cross():
    for draw in draws(6):
        shape = draw.spoil([*draw.shape(0, 2), 3])
        dtype = draw.pick(dtypes_of("Cross"))
        check_op("Cross", draw.values(shape, dtype), draw.values(shape, dtype))


@pytest.mark.parametrize("op", ["CheckNumerics", "CheckNumericsV2"])
def test_check_numerics(op):
    check_op(op, [1.0, 2.0], message="fine")
    for bad in (np.nan, -np.inf):
        assert isinstance(check_op(op, [1.0, bad], message="loss"), Failure)
