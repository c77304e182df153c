"""Rules that add element-wise ops."""

from backends.dense.random_graphs.program import COMPARISONS, PREDICATES
from backends.dense.random_graphs.rules import at_least, rule
from backends.dense.random_graphs.sizes import require
from backends.dense.random_graphs.values import ANY, BOOL, FLOAT32, FLOAT64, FLOATS, INTEGERS, NUMBERS

ACTIVATIONS = ("Relu", "Sigmoid", "Tanh", "Relu6", "LeakyRelu", "Elu", "Selu", "Softplus", "Softsign")
UNARY = (
    "Neg", "Abs", "Square", "Sign", "Floor", "Ceil", "Round", "Rint", "Sqrt", "Rsqrt", "Reciprocal", "Inv",
    "Exp", "Expm1", "Log", "Log1p", "Sin", "Cos", "Tan", "Asin", "Acos", "Atan", "Sinh", "Cosh", "Asinh",
    "Acosh", "Atanh", "Erf", "Erfc", "Lgamma", "Digamma", "ZerosLike", "OnesLike", "Identity",
)  # fmt: skip
ARITHMETIC = ("AddV2", "Sub", "Mul", "Maximum", "Minimum", "SquaredDifference", "Add")
BINARY = (
    "RealDiv",
    "Div",
    "DivNoNan",
    "MulNoNan",
    "Pow",
    "Atan2",
    "FloorDiv",
    "FloorMod",
    "Xlogy",
    "Xlog1py",
)
GRADIENTS = (
    "ReluGrad", "Relu6Grad", "LeakyReluGrad", "EluGrad", "SeluGrad", "SoftplusGrad", "SoftsignGrad",
    "SigmoidGrad", "TanhGrad", "SqrtGrad", "RsqrtGrad", "ReciprocalGrad",
)  # fmt: skip
_TEMPTING_NUMBERS = (2, 1, 0, -1, 0.5, -0.5, 3, -2, 6, -0.0)
"""Those that a rewrite is likely to look for."""


def partner(p, x, dtype=None):
    """An operand that broadcasts against x, and now and then stretches it."""
    dtype = dtype or x.dtype
    if dtype != BOOL and p.chance(25):
        return p.constant(p.pick(*_TEMPTING_NUMBERS), dtype)
    shape = list(x.shape)
    if p.chance(60):
        shape = [1 if p.chance(35) else size for size in shape[p.between(0, x.rank) :]]
    if x.most_elements < 500 and p.chance(10):
        shape = [p.size(5) if size == 1 else size for size in x.shape]
    return p.operand(shape, dtype)


def _in_either_order(p, op, x, y):
    return p.map(op, y, x) if p.chance(40) else p.map(op, x, y)


@rule(weight=6)
def activation(p, x):
    op = p.pick(*ACTIVATIONS)
    return p.map(op, x, alpha=p.pick(0.25, 0.0, 1.5, -0.5)) if op == "LeakyRelu" else p.map(op, x)


@rule(weight=8)
def unary(p, x):
    return p.map(p.pick(*UNARY), x)


@rule(NUMBERS, weight=10)
def arithmetic(p, x):
    return _in_either_order(p, p.pick(*ARITHMETIC), x, partner(p, x))


@rule(weight=4)
def binary(p, x):
    return _in_either_order(p, p.pick(*BINARY), x, partner(p, x))


@rule(weight=2)
def activation_gradient(p, x):
    return _in_either_order(p, p.pick(*GRADIENTS), x, p.operand(x.shape, x.dtype))


@rule(INTEGERS)
def integer_arithmetic(p, x):
    op = p.pick("Neg", "Abs", "Square", "Sign", "Invert", "BitwiseAnd", "BitwiseOr", "BitwiseXor")
    return p.map(op, x, partner(p, x)) if op.startswith("Bitwise") else p.map(op, x)


@rule(INTEGERS)
def integer_division(p, x):
    choices = p.pick([1, 2, 3, 7], [-2, -3, 5])
    divisor = p.integers(
        x.shape[p.between(0, x.rank) :], lambda shape, _: p.rng.choice(choices, shape), x.dtype
    )
    return p.map(p.pick("FloorDiv", "FloorMod", "TruncateDiv", "TruncateMod"), x, divisor)


@rule((BOOL,))
def logic(p, x):
    op = p.pick("LogicalNot", "LogicalAnd", "LogicalOr")
    return p.map(op, x) if op == "LogicalNot" else p.map(op, x, partner(p, x))


@rule(NUMBERS)
def comparison(p, x):
    if x.dtype in FLOATS and p.chance(20):
        return p.map(p.pick(*PREDICATES), x)
    return _in_either_order(p, p.pick(*COMPARISONS), x, partner(p, x))


@rule(NUMBERS, weight=3)
def select(p, x):
    arms = p.shuffled([x, partner(p, x)])
    return p.map("SelectV2", comparison(p, x) if p.chance(60) else partner(p, x, BOOL), *arms)


@rule(ANY)
def select_rows(p, x):
    condition = p.operand(p.pick(x.shape, x.shape[:1], []), BOOL)
    return p.emit("Select", condition, x, p.operand(x.shape, x.dtype), shape=x.shape, dtype=x.dtype)


@rule(NUMBERS)
def clip(p, x):
    low, high = p.pick((0, 6), (-1, 1), (-2, 0), (1, 1))
    return p.map("ClipByValue", x, p.constant(low, x.dtype), p.constant(high, x.dtype))


@rule(NUMBERS)
def add_n(p, x):
    others = [p.operand(x.shape, x.dtype) for _ in range(p.between(1, 3))]
    return p.emit("AddN", [x, *others], shape=x.shape)


@rule(NUMBERS, at_least(2), weight=2)
def bias_add(p, x):
    channels_first = x.rank in (3, 4) and p.chance(20)
    bias = p.operand([x.shape[1 if channels_first else -1]], x.dtype)
    return p.emit("BiasAdd", x, bias, shape=x.shape, data_format="NCHW" if channels_first else "NHWC")


@rule(ANY, weight=2)
def cast(p, x):
    dtype = p.pick(FLOAT32, FLOAT64, *ANY)
    require(dtype != x.dtype)
    return p.cast(x, dtype)
