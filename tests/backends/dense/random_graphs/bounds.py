"""The balls in which a program's results must lie, however an engine orders, fuses and rounds its ops.

The centres come from the kernels in float64. The radii are the worst-case bounds of running error analysis.
"""

import itertools
import math

import numpy as np
from backends.dense.random_graphs import balls
from backends.dense.random_graphs.balls import ball, evaluate, exact, finite_part, precision, rounded, spread
from backends.dense.random_graphs.program import COMPARISONS, PREDICATES, Loop, flattened
from backends.dense.random_graphs.values import BOOL, FLOAT32, FLOAT64, FLOATS

FUNCTION_ULPS = 8
"""The error allowed to exp, tanh and their kin, beyond that of moving their argument by two units."""

_METHODS = {}


def _bounds(names):
    def register(method):
        _METHODS.update(dict.fromkeys(names.split(), method))
        return method

    return register


_UNROUNDED = "Abs Sign Floor Ceil Round Rint Relu Relu6 Maximum Minimum ClipByValue ReluGrad Relu6Grad"
_FOLDED_INTO_PRODUCTS = ("Add", "AddV2", "Sub", "Mul", "RealDiv", "Div")
_ARITHMETIC = """Add AddV2 Sub Mul RealDiv Div DivNoNan MulNoNan Square Sqrt Reciprocal Inv
    LeakyRelu LeakyReluGrad FloorDiv FloorMod"""
_FUNCTIONS = """Rsqrt Exp Expm1 Log Log1p Sin Cos Tan Asin Acos Atan Sinh Cosh Asinh Acosh Atanh Erf Erfc
    Lgamma Digamma Sigmoid Tanh Elu Selu Softplus Softsign Pow Atan2 Xlogy Xlog1py EluGrad SeluGrad
    SoftplusGrad SoftsignGrad SigmoidGrad TanhGrad SqrtGrad RsqrtGrad ReciprocalGrad"""
_INTEGER_ONLY = (
    "Invert BitwiseAnd BitwiseOr BitwiseXor TruncateDiv TruncateMod LogicalNot LogicalAnd LogicalOr"
)
_MOVED_INPUTS = {
    "Split": [1],
    "Fill": [1],
    "PadV2": [0, 2],
    "OneHot": [2, 3],
    "Select": [1, 2],
    "SelectV2": [1, 2],
}
"""The inputs whose values an op moves, unless that is just its first."""


def _near_a_pole_of_gamma(x):
    return (x.low <= 0) & (np.abs(x.centre - np.round(x.centre)) <= 4 * x.radius)


def _quotient_may_jump(x, y):
    quotient = np.abs(x.centre / y.centre)
    slack = (x.radius + quotient * y.radius) / (np.abs(y.centre) - y.radius)
    slack = slack + 2 * precision(x.dtype).epsilon * quotient + precision(x.dtype).tiny
    return y.touches(0) | ~(np.abs(quotient - np.round(quotient)) > slack)


def _may_be_zero(x):
    return x.touches(0) & (x.radius > 0)


_NOT_MONOTONIC = {
    # Both ends of a range that spans the whole domain give NaN, and what lies between does not.
    **dict.fromkeys(("Acos", "Asin", "Atanh"), lambda x: x.touches(-1) & x.touches(1)),
    "Sin": lambda x: x.radius > 0.5,
    "Cos": lambda x: x.radius > 0.5,
    "Tan": lambda x: 4 * x.radius > np.abs(np.cos(x.centre)),
    "Lgamma": _near_a_pole_of_gamma,
    "Digamma": _near_a_pole_of_gamma,
    "Reciprocal": _may_be_zero,
    "Inv": _may_be_zero,
    "RealDiv": lambda x, y: _may_be_zero(y),
    "Div": lambda x, y: _may_be_zero(y),
    "DivNoNan": lambda x, y: _may_be_zero(y),
    "MulNoNan": lambda x, y: _may_be_zero(y) & ~np.isfinite(x.centre),
    "Xlogy": lambda x, y: _may_be_zero(x),
    "Xlog1py": lambda x, y: _may_be_zero(x),
    "SqrtGrad": lambda y, gradient: _may_be_zero(y),
    "SoftsignGrad": lambda gradient, x: _may_be_zero(x) & (x.radius > 1e-9),
    "Relu6Grad": lambda gradient, x: x.radius > 1,
    "Pow": lambda x, y: ((x.low <= 0) & (y.radius > 0)) | (_may_be_zero(x) & (y.centre <= 0)),
    "Atan2": lambda y, x: _may_be_zero(y) & (x.low <= 0),
    "FloorDiv": _quotient_may_jump,
    "FloorMod": _quotient_may_jump,
}
"""Where a function's values at the edges of its arguments' balls do not bound those between."""


class Bounds:
    """TensorFlow is allowed more than tfless: it rounds halves within an op, and may lose a NaN in a max."""

    def __init__(self, is_tensorflow=False):
        self.is_tensorflow = is_tensorflow

    def of(self, program, call, outputs):
        self._balls = {feed.tensor: exact(feed.arrays[call]) for feed in program.feeds}
        with np.errstate(all="ignore"):
            self._run(program.steps)
        return self._read(outputs)

    def _read(self, x):
        if isinstance(x, list):
            return list(map(self._read, x))
        return self._balls[x] if x.constant is None else exact(x.constant)

    def _run(self, steps):
        for step in steps:
            if isinstance(step, Loop):
                results = self._loop(step)
            else:
                results = _METHODS[step.op](self, step.op, *self._read(step.inputs), **step.attrs)
            self._balls.update(zip(step.outputs, results if isinstance(results, list) else [results]))

    def _loop(self, loop):
        sequence, states, rows = self._read(loop.sequence), self._read(loop.initial), []
        for centre, radius in zip(sequence.centre, sequence.radius):
            self._balls.update(zip([loop.row, *loop.states], [ball(centre, radius, sequence.dtype), *states]))
            self._run(loop.body)
            states = self._read(loop.next_states)
            rows.append(states[0])
        return [*states, *self.move("Pack", rows)]

    def _working_dtype(self, dtype):
        return dtype if self.is_tensorflow else balls.working_dtype(dtype)

    def _widened(self, x):
        return x._replace(dtype=self._working_dtype(x.dtype))

    def _exactly(self, op, *inputs, **attrs):
        """An op on integers or booleans, of which one unknown input spoils all."""
        centres = [[x.centre for x in given] if isinstance(given, list) else given.centre for given in inputs]
        is_unknown = any(x.unknown.any() for x in flattened(inputs))
        return [ball(y, np.inf if is_unknown else 0.0, y.dtype) for y in evaluate(op, *centres, **attrs)]

    @_bounds("Shape Size ZerosLike OnesLike")
    def measure(self, op, x):
        return exact(evaluate(op, x.centre)[0].astype(x.dtype if op.endswith("Like") else np.int32))

    @_bounds("Range All Any")
    def integer_op(self, op, *inputs, **attrs):
        return self._exactly(op, *inputs, **attrs)

    @_bounds("""Identity StridedSlice Slice Transpose ReverseV2 Reshape ExpandDims Squeeze BroadcastTo Tile
        Fill ConcatV2 Pack Unpack Split SplitV Pad PadV2 MirrorPad GatherV2 GatherNd OneHot MatrixBandPart
        Select SelectV2 ReverseSequence DepthToSpace SpaceToDepth ResizeNearestNeighbor""")
    def move(self, op, *inputs, **attrs):
        moved = _MOVED_INPUTS.get(op, [0])

        def applied_to(part):
            arrays = []
            for place, given in enumerate(inputs):
                name = part if place in moved else "centre"
                arrays.append(
                    [getattr(x, name) for x in given] if isinstance(given, list) else getattr(given, name)
                )
            return evaluate(op, *arrays, **attrs)

        source = flattened([inputs[moved[0]]])[0]
        pairs = zip(applied_to("centre"), applied_to("radius"))
        results = [ball(*pair, source.dtype)._replace(terms=source.terms) for pair in pairs]
        if op == "SelectV2":
            return results[0].forgetting(inputs[0].unknown)
        is_unsure = any(x.unknown.any() for place, x in enumerate(inputs) if place not in moved)
        return [y.forgetting(is_unsure) for y in results]

    @_bounds("Neg")
    def negate(self, op, x):
        return x._replace(centre=np.asarray(-x.centre))

    @_bounds(" ".join([_UNROUNDED, _ARITHMETIC, _FUNCTIONS, _INTEGER_ONLY]))
    def map(self, op, *inputs, **attrs):
        dtype = inputs[0].dtype
        is_unknown = _any_unknown(inputs)
        if dtype not in FLOATS:
            (y,) = evaluate(op, *(x.centre for x in inputs), **attrs)
            return exact(y).forgetting(is_unknown)
        ulps = 0 if op in _UNROUNDED.split() else 1
        working = self._working_dtype(dtype)
        if op in _FUNCTIONS.split():
            ulps, epsilon = FUNCTION_ULPS, precision(working).epsilon
            # An exponent must stay whole, or a negative base has no power.
            inputs = [
                x if op == "Pow" and place else _nudged(x, 2 * epsilon) for place, x in enumerate(inputs)
            ]
        centre, *corners = _at_corners(op, inputs, attrs)
        if op in _NOT_MONOTONIC:
            is_unknown = is_unknown | _NOT_MONOTONIC[op](*inputs)
        if op.endswith("Grad") or (
            self.is_tensorflow and op in ("Maximum", "Minimum", "ClipByValue", "Sign")
        ):
            is_unknown = is_unknown | _any_not_finite(inputs)
        radius = spread(centre, corners) + self._absolute_error(op, inputs)
        y = rounded(centre, radius, working, ulps)
        if ulps and working != dtype:
            y = rounded(y.centre, y.radius, dtype)
        terms = max(x.terms for x in inputs) if op in _FOLDED_INTO_PRODUCTS else 0
        return y._replace(dtype=dtype, terms=terms).forgetting(is_unknown)

    @_bounds("SquaredDifference")
    def squared_difference(self, op, x, y):
        return self.map("Square", self.map("Sub", x, y))

    def _absolute_error(self, op, inputs):
        """What is not in proportion to the result: a usual formula may cancel, or overflow on the way."""
        x = inputs[0]
        epsilon, tiny, largest = precision(self._working_dtype(x.dtype))
        if op in ("Add", "AddV2", "Sub"):
            return epsilon / 2 * (x.terms * inputs[1].size + inputs[1].terms * x.size)
        if op in ("Lgamma", "Digamma"):
            return 4 * FUNCTION_ULPS * epsilon * (1 + np.log1p(x.size))
        if op in ("Sigmoid", "Softplus", "Erfc", "Exp", "Pow"):
            return 4 * tiny
        if op == "FloorMod":
            return epsilon * inputs[1].size
        if op.endswith("Grad") and op in _FUNCTIONS.split():
            size = np.maximum(x.size, 1) ** 3 * np.maximum(inputs[1].size, 1)
            return np.where(size > largest, np.inf, 4 * precision(x.dtype).tiny * size)
        if self.is_tensorflow and op in ("Elu", "Selu"):
            return 2 * epsilon
        return 0.0

    @_bounds(" ".join([*COMPARISONS, *PREDICATES]))
    def compare(self, op, *inputs):
        (y,) = evaluate(op, *(x.centre for x in inputs))
        is_unknown = _any_unknown(inputs)
        if len(inputs) == 2 and inputs[0].dtype in FLOATS:
            a, b = inputs
            reach = a.radius + b.radius
            is_unknown = is_unknown | ((reach > 0) & (np.abs(a.centre - b.centre) <= reach))
        return exact(y).forgetting(is_unknown)

    @_bounds("Cast")
    def cast(self, op, x, DstT):
        if DstT in FLOATS:
            y = rounded(x.centre.astype(FLOAT64), x.radius, DstT)
            if x.dtype not in FLOATS:
                is_small = (np.abs(y.centre) <= 256) & ~x.unknown
                return ball(y.centre, np.where(is_small, 0.0, y.radius), DstT)
            return y
        if x.dtype not in FLOATS:
            return exact(x.centre.astype(DstT)).forgetting(x.unknown)
        if DstT == BOOL:
            return exact(x.centre != 0).forgetting(_may_be_zero(x))
        is_sure = (np.trunc(x.low) == np.trunc(x.high)) & (np.abs(x.centre) < np.iinfo(DstT).max)
        return exact(np.where(is_sure, x.centre, 0).astype(DstT)).forgetting(~is_sure)

    @_bounds("BiasAdd")
    def bias_add(self, op, x, bias, data_format):
        if data_format == "NCHW":
            bias = self.move("Reshape", bias, exact(np.int32([-1] + [1] * (x.centre.ndim - 2))))[0]
        return self.map("AddV2", x, bias)

    @_bounds("AddN")
    def add_n(self, op, inputs):
        # Each partial sum may be stored.
        return self.sum("Sum", self.move("Pack", inputs)[0], exact(np.int32(0)), stored_terms=len(inputs))

    @_bounds("BiasAddGrad")
    def bias_gradient(self, op, x):
        return self.sum("Sum", x, exact(np.arange(x.centre.ndim - 1, dtype=np.int32)))

    @_bounds("""Sum Mean Cumsum AvgPool AvgPool3D UnsortedSegmentSum SegmentSum SegmentMean SparseSegmentSum
        SparseSegmentMean SparseSegmentSqrtN""")
    def sum(self, op, x, *others, stored_terms=0, **attrs):
        if x.dtype not in FLOATS:
            return self._exactly(op, x, *others, **attrs)[0]

        def apply(array):
            return evaluate(op, array, *(other.centre for other in others), **attrs)[0]

        if "ksize" in attrs:
            terms = math.prod(attrs["ksize"])
        elif op in ("Sum", "Mean", "Cumsum"):
            terms = math.prod(x.centre.shape[axis] for axis in others[0].centre.ravel())
        else:
            terms = others[0].centre.size
        if op == "Cumsum" or "Segment" in op:
            stored_terms = terms
        if self.is_tensorflow and op == "AvgPool3D":
            x = x.forgetting(np.isnan(x.centre))  # It takes a NaN for padding.
        return self._linear(apply, x, terms, stored_terms)

    @_bounds("AvgPoolGrad AvgPool3DGrad MaxPoolGrad MaxPool3DGrad")
    def pool_gradient(self, op, *inputs, **attrs):
        *others, gradient = inputs
        terms = math.prod(attrs["ksize"])
        y = self._linear(
            lambda x: evaluate(op, *(a.centre for a in others), x, **attrs)[0], gradient, terms, terms
        )
        if op.startswith("Avg"):
            # TensorFlow's gradient does not match its own pool if the window is larger than the picture.
            return y.forgetting(self.is_tensorflow and (attrs["ksize"] > others[0].centre).any())
        return y.forgetting(_any_not_finite(others[:1]).any() or _any_not_finite([gradient]).any())

    def _linear(self, apply, x, terms, stored_terms):
        """`apply` adds up to `terms` values, with weights between 0 and 1."""
        epsilon, tiny, largest = precision(self._working_dtype(x.dtype))
        size = apply(x.size)
        rounding = (terms + 2) * epsilon / 2 + stored_terms * precision(x.dtype).epsilon / 2
        radius = (
            finite_part(apply(finite_part(x.radius))) + np.expm1(rounding) * finite_part(size) + terms * tiny
        )
        may_overflow = size * max(terms, 1) > (precision(x.dtype).largest if stored_terms else largest)
        is_unknown = may_overflow | (apply(x.unknown.astype(FLOAT64)) > 0)
        return rounded(apply(x.centre), radius, x.dtype).forgetting(is_unknown)

    @_bounds("ResizeBilinear")
    def resize(self, op, x, sides, **attrs):
        """Both a pixel's weight and the difference of two pixels are rounded, so the largest pixel counts."""

        def largest(array):
            return array.max(axis=(1, 2), keepdims=True)

        (centre,) = evaluate(op, x.centre, sides.centre, **attrs)
        epsilon = precision(FLOAT32).epsilon * (8 + sum(x.centre.shape[1:3]))
        y = rounded(centre.astype(FLOAT64), largest(x.radius) + epsilon * largest(x.size), FLOAT32)
        return y.forgetting(largest(_any_not_finite([x]) | (2 * x.size > precision(FLOAT32).largest)))

    @_bounds("Prod")
    def reduce_product(self, op, x, axes, **attrs):
        if x.dtype not in FLOATS:
            return self._exactly(op, x, axes, **attrs)

        def apply(array):
            return evaluate(op, array, axes.centre, **attrs)[0]

        epsilon, tiny, largest = precision(x.dtype)
        terms = math.prod(x.centre.shape[axis] for axis in axes.centre)
        centre, size = apply(x.centre), apply(x.size)
        peak = apply(np.where(_any_not_finite([x]), np.inf, np.maximum(x.size, 1)))
        radius = size - np.abs(centre) + np.expm1(terms * epsilon) * size + terms * tiny * peak
        return rounded(centre, np.abs(radius), x.dtype).forgetting(peak > largest / 2)

    @_bounds("MatMul BatchMatMulV2 Conv2D Conv3D DepthwiseConv2dNative")
    def product(self, op, a, b, **attrs):
        y = self._bilinear(lambda *pair: evaluate(op, *pair, **attrs)[0], a, b)
        # Whether a weight is multiplied by the zeros of the padding is open.
        return y.forgetting("Conv" in op and _any_not_finite([b]).any())

    @_bounds("Einsum")
    def einsum(self, op, pair, equation):
        y = self._bilinear(lambda *pair: evaluate(op, list(pair), equation=equation)[0], *pair)
        first, second, result = equation.replace("->", ",").split(",")
        if set(first) <= set(second + result):
            return y
        # An axis of one operand alone may be summed, and stored, before the product.
        size = evaluate(op, [x.size for x in pair], equation=equation)[0]
        y = ball(y.centre, y.radius + np.where(y.radius > 0, size * precision(y.dtype).epsilon, 0), y.dtype)
        may_overflow = pair[0].size.sum() > precision(y.dtype).largest
        return y.forgetting(may_overflow or any(_any_not_finite([x]).any() for x in pair))

    @_bounds("""Conv2DBackpropInput Conv3DBackpropInputV2 DepthwiseConv2dNativeBackpropInput
        Conv2DBackpropFilter Conv3DBackpropFilterV2 DepthwiseConv2dNativeBackpropFilter""")
    def convolution_gradient(self, op, first, second, gradient, **attrs):
        if "Input" in op:
            y = self._bilinear(lambda a, b: evaluate(op, first.centre, a, b, **attrs)[0], second, gradient)
            return y.forgetting(_any_not_finite([second]).any())
        y = self._bilinear(lambda a, b: evaluate(op, a, second.centre, b, **attrs)[0], first, gradient)
        # TensorFlow also multiplies the picture by zeros that it puts between the gradient's pixels.
        doubtful = [gradient, first] if self.is_tensorflow else [gradient]
        return y.forgetting(any(_any_not_finite([x]).any() for x in doubtful))

    def _bilinear(self, apply, a, b):
        epsilon, tiny, largest = precision(self._working_dtype(a.dtype))
        ones_a, ones_b = np.ones(a.centre.shape), np.ones(b.centre.shape)
        terms, size = apply(ones_a, ones_b), apply(a.size, b.size)
        radius = np.expm1((terms + 8) * epsilon / 2) * size + terms * tiny
        if a.radius.any():
            radius += apply(finite_part(a.radius), b.size)
        if b.radius.any():
            radius += apply(a.size, finite_part(b.radius))
        is_unknown = size > largest / 2
        if _any_not_finite([a]).any() or _any_not_finite([b]).any():
            # An infinity times a number of unsure sign could be anything.
            doubts = [
                (a.unknown, ones_b),
                (ones_a, b.unknown),
                (np.isinf(a.centre), _may_be_zero(b)),
                (_may_be_zero(a), np.isinf(b.centre)),
            ]
            for left, right in doubts:
                is_unknown = is_unknown | (apply(left.astype(FLOAT64), right.astype(FLOAT64)) > 0)
        y = rounded(apply(a.centre, b.centre), radius, a.dtype)
        return y._replace(terms=int(terms.max(initial=0))).forgetting(is_unknown)

    @_bounds("Max Min MaxPool MaxPool3D SegmentMax UnsortedSegmentMax UnsortedSegmentMin")
    def extreme(self, op, x, *others, **attrs):
        if x.dtype not in FLOATS:
            return self._exactly(op, x, *others, **attrs)

        def apply(array):
            return evaluate(op, array, *(other.centre for other in others), **attrs)[0]

        centre = apply(x.centre)
        doubtful = x.unknown | (np.isnan(x.centre) & self.is_tensorflow)
        if self.is_tensorflow and "Pool" in op:
            doubtful = doubtful | (x.centre == -np.inf)  # It starts from the lowest finite number.
        mark = -1.0 if op.endswith("Min") else 1.0
        y = rounded(centre, spread(centre, [apply(x.low), apply(x.high)]), x.dtype, int(op == "MaxPool3D"))
        return y.forgetting(apply(doubtful * mark) == mark)

    @_bounds("ArgMax ArgMin")
    def position(self, op, x, axis, **attrs):
        if x.dtype not in FLOATS:
            return self._exactly(op, x, axis, **attrs)
        (y,) = evaluate(op, x.centre, axis.centre, **attrs)
        x, along = x if op == "ArgMax" else self.negate("Neg", x), int(axis.centre)
        rivals = (x.high >= x.low.max(along, keepdims=True)).sum(along)
        is_tie_unsure = (rivals > 1) & x.radius.any(along)
        return exact(y).forgetting(is_tie_unsure | _any_not_finite([x]).any(along))

    @_bounds("TopKV2")
    def top_k(self, op, x, k):
        if x.dtype not in FLOATS:
            return self._exactly(op, x, k)
        values, positions = evaluate(op, x.centre, k.centre)
        reach = x.radius.max(-1, keepdims=True, initial=0)
        has_nan = np.isnan(x.centre).any(-1, keepdims=True)
        closest = np.diff(np.sort(x.centre)).min(-1, keepdims=True, initial=np.inf)
        is_order_unsure = has_nan | ((reach > 0) & ~(closest > 2 * reach))
        y = rounded(values, reach, x.dtype, roundings=0)
        return [y.forgetting(has_nan), exact(positions).forgetting(is_order_unsure)]

    @_bounds("Softmax LogSoftmax")
    def softmax(self, op, x):
        wide, last = self._widened(x), exact(np.int32([-1]))
        shift = exact(x.centre.max(-1, keepdims=True))._replace(dtype=wide.dtype)
        shifted = self.map("Sub", wide, shift)
        shares = self.map("Exp", shifted)
        total = self.sum("Sum", shares, last, keep_dims=True)
        y = (
            self.map("RealDiv", shares, total)
            if op == "Softmax"
            else self.map("Sub", shifted, self.map("Log", total))
        )
        return rounded(y.centre, y.radius, x.dtype)

    def _number(self, value, like):
        return exact(np.float64(value))._replace(dtype=like.dtype)

    @_bounds("LRN")
    def local_response_norm(self, op, x, depth_radius, bias, alpha, beta):
        channels = np.arange(x.centre.shape[-1])
        band = np.abs(channels[:, None] - channels) <= depth_radius
        squares = self.map("Square", x)
        total = self._linear(lambda a: np.where(band, a[..., None, :], 0).sum(-1), squares, len(channels), 0)
        base = self.map("AddV2", self.map("Mul", total, self._number(alpha, x)), self._number(bias, x))
        exponent = self._number(-beta, x)
        if self.is_tensorflow:
            gain = self.map("Exp", self.map("Mul", self.map("Log", base), exponent))
        else:
            gain = self.map("Pow", base, exponent)
        y = self.map("Mul", x, gain)
        # TensorFlow multiplies by the band as a matrix, zeros included.
        return y.forgetting(_any_not_finite([squares]).any(-1, keepdims=True))

    @_bounds("FusedBatchNormV3")
    def batch_norm(self, op, x, scale, offset, mean, variance, is_training, epsilon):
        if is_training:
            axes = exact(np.int32([0, 1, 2]))
            mean = self.sum("Mean", x, axes)
            variance = self.sum("Mean", self.map("Square", self.map("Sub", x, mean)), axes)
        gain = self.map(
            "Mul", self.map("Rsqrt", self.map("AddV2", variance, self._number(epsilon, x))), scale
        )
        shift = self.map("Sub", offset, self.map("Mul", mean, gain))
        return self.map("AddV2", self.map("Mul", x, gain), shift)


def _any_unknown(inputs):
    return np.any(np.broadcast_arrays(*(x.unknown for x in inputs)), axis=0)


def _any_not_finite(inputs):
    return np.any(np.broadcast_arrays(*(x.unknown | ~np.isfinite(x.centre) for x in inputs)), axis=0)


def _nudged(x, relative):
    return ball(x.centre, x.radius + relative * np.abs(finite_part(x.centre)), x.dtype)


def _at_corners(op, inputs, attrs):
    """An element-wise op at the centres, and then at each combination of the balls' edges and centres."""
    choices = [[x.centre, x.low, x.high] if x.radius.any() else [x.centre] for x in inputs]
    return [evaluate(op, *corner, **attrs)[0] for corner in itertools.product(*choices)]
