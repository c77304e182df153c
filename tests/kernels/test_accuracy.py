"""Each element-wise function over float32's range, against float64, with errors relative to each value."""

import numpy as np
import pytest
from scipy import special

import tfless
from tfless import ops

MODES = ("never", "always")

LIMITS = np.finfo(np.float32)
SELU_SCALE, SELU_ALPHA = 1.0507009873554805, 1.6732632423543772


def floor_mod(x, y):
    """A denormal remainder counts as zero, and so is not moved to the divisor's side."""
    remainder = np.fmod(x, y)
    return np.where(np.abs(remainder) < LIMITS.smallest_normal, remainder, np.remainder(x, y))


# The function in float64, and its bound in units of float32's epsilon, which is one or two ULPs.
UNARY = {
    "Abs": (np.abs, 0),
    "Neg": (np.negative, 0),
    "Sign": (np.sign, 0),
    "Floor": (np.floor, 0),
    "Ceil": (np.ceil, 0),
    "Round": (np.rint, 0),
    "Rint": (np.rint, 0),
    "Square": (np.square, 1),
    "Sqrt": (np.sqrt, 1),
    "Rsqrt": (lambda x: 1 / np.sqrt(x), 2),
    "Reciprocal": (np.reciprocal, 1),
    "Exp": (np.exp, 4),
    "Expm1": (np.expm1, 4),
    "Log": (np.log, 4),
    "Log1p": (np.log1p, 4),
    "Sin": (np.sin, 4),
    "Cos": (np.cos, 4),
    "Tan": (np.tan, 4),
    "Asin": (np.arcsin, 4),
    "Acos": (np.arccos, 4),
    "Atan": (np.arctan, 4),
    "Sinh": (np.sinh, 4),
    "Cosh": (np.cosh, 4),
    "Tanh": (np.tanh, 4),
    "Asinh": (np.arcsinh, 4),
    "Acosh": (np.arccosh, 4),
    "Atanh": (np.arctanh, 4),
    "Erf": (special.erf, 4),
    "Erfc": (special.erfc, 8),
    "Erfinv": (special.erfinv, 4),
    "Ndtri": (special.ndtri, 4),
    "Lgamma": (lambda x: special.gammaln(np.where(np.isinf(x), np.inf, x)), 4),
    "Digamma": (lambda x: special.digamma(np.where(x == 0, 0.0, x)), 4),
    "BesselI0e": (special.i0e, 4),
    "BesselI1e": (special.i1e, 4),
    "Sigmoid": (special.expit, 4),
    "Relu": (lambda x: np.maximum(x, 0), 0),
    "Relu6": (lambda x: np.clip(x, 0, 6), 0),
    "LeakyRelu": (lambda x: np.where(x > 0, x, x * np.float32(0.2)), 1),
    "Elu": (lambda x: np.where(x > 0, x, np.expm1(x)), 4),
    "Selu": (lambda x: SELU_SCALE * np.where(x > 0, x, SELU_ALPHA * np.expm1(x)), 4),
    "Softplus": (lambda x: np.logaddexp(x, 0), 4),
    "Softsign": (lambda x: x / (1 + np.abs(x)), 2),
}
BINARY = {
    "AddV2": (np.add, 1),
    "Sub": (np.subtract, 1),
    "Mul": (np.multiply, 1),
    "RealDiv": (np.divide, 1),
    "Maximum": (np.maximum, 0),
    "Minimum": (np.minimum, 0),
    "Mod": (np.fmod, 0),
    "FloorMod": (floor_mod, 1),
    "SquaredDifference": (lambda x, y: np.square(x - y), 2),
    "Pow": (np.power, 4),
    "Atan2": (np.arctan2, 4),
    "DivNoNan": (lambda x, y: np.where(y == 0, 0, x / y), 1),
    "MulNoNan": (lambda x, y: np.where(y == 0, 0, x * y), 1),
    "Xdivy": (lambda x, y: np.where(x == 0, 0, x / y), 1),
    "Xlogy": (lambda x, y: np.where(x == 0, 0, x * np.log(y)), 4),
    "Xlog1py": (lambda x, y: np.where(x == 0, 0, x * np.log1p(y)), 4),
}
BOUNDED = {"Sigmoid": (0, 1), "Tanh": (-1, 1), "Erf": (-1, 1), "Erfc": (0, 2), "Sin": (-1, 1), "Cos": (-1, 1)}

EDGES = [0, 0.5, 1, 2, 3, LIMITS.smallest_normal, LIMITS.max, np.inf, np.nan]


def sweep(count):
    """Evenly by bits, so by exponent; densely where functions bend and saturate; and next to 1."""
    first, last = np.float32([LIMITS.smallest_normal, LIMITS.max]).view(np.int32)
    by_bits = np.linspace(first, last, count).astype(np.int32).view(np.float32)
    steps = np.geomspace(1e-8, 0.5, count // 8)
    magnitudes = np.float32([*EDGES, *by_bits, *np.linspace(0, 110, count), *1 - steps, *1 + steps])
    return np.concatenate([magnitudes, -magnitudes])


def run(op, mode, fed, constants=()):
    graph = tfless.Graph()
    scope = tfless.Scope(graph)
    placeholders = [ops.Placeholder(scope, "float32", shape=x.shape) for x in fed]
    result = getattr(ops, op)(scope, *placeholders, *constants)
    with tfless.Session(graph, compile=mode) as session:
        return session.run(result, dict(zip(placeholders, fed)))


def assert_accurate(got, function, bound, *inputs):
    with np.errstate(all="ignore"):
        exact = function(*(x.astype(np.float64) for x in inputs))
        rounded = exact.astype(np.float32)
        is_near = np.abs(got - exact) <= bound * float(LIMITS.eps) * np.abs(exact)
    # Within rounding of the least normal number, a result may be flushed or not.
    is_flushed = (got == 0) & (np.abs(exact) < 1.001 * float(LIMITS.smallest_normal))
    is_right = is_near | is_flushed | (got == rounded) | (np.isnan(got) & np.isnan(exact))
    cases = np.stack([*np.broadcast_arrays(*inputs), got, rounded], -1)
    assert is_right.all(), f"{(~is_right).sum()} are wrong; inputs, got and want:\n{cases[~is_right]}"


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("op", UNARY)
@pytest.mark.parametrize("count", [64, 40_000], ids=["small", "large"])
def test_functions_of_one_tensor(op, mode, count):
    x = sweep(count)
    got = run(op, mode, [x])
    assert_accurate(got, *UNARY[op], x)
    low, high = BOUNDED.get(op, (-np.inf, np.inf))
    assert not ((got < low) | (got > high)).any()


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("op", BINARY)
def test_functions_of_two_tensors(op, mode):
    x, y = (grid.ravel() for grid in np.meshgrid(sweep(80), sweep(72)))
    assert_accurate(run(op, mode, [x, y]), *BINARY[op], x, y)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("exponent", [0, 0.5, -0.5, 1, -1, 2, -2, 3, 4, 1.5, 1 / 3])
def test_constant_powers(exponent, mode):
    """These are the exponents for which libraries and compilers have short cuts."""
    x, y = sweep(4000), np.float32(exponent)
    assert_accurate(run("Pow", mode, [x], [y]), *BINARY["Pow"], x, np.full_like(x, y))


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("op", UNARY)
def test_strided_views(op, mode):
    """Inner loops have paths of their own for strides, and NumPy's have had faults at particular ones."""
    table = np.linspace(-3, 3, 64 * 8, dtype=np.float32).reshape(64, 8)
    graph = tfless.Graph()
    scope = tfless.Scope(graph)
    fed = ops.Placeholder(scope, "float32", shape=table.shape)
    views = [np.s_[:, :2], np.s_[:, 1], np.s_[:, ::2], np.s_[:, ::4], np.s_[::-1, ::-1], np.s_[::3, 2:7]]
    results = [getattr(ops, op)(scope, fed[view]) for view in views]
    with tfless.Session(graph, compile=mode) as session:
        for got, view in zip(session.run(results, {fed: table}), views):
            assert_accurate(got, *UNARY[op], table[view])
