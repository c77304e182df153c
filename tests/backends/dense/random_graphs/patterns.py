"""The formulas that an engine is likely to fuse, as models spell them. Each takes a `Writer` and a `Term`."""

import math
from functools import partial

from backends.dense.random_graphs.formulas import Term, Writer
from backends.dense.random_graphs.rules import RULES, Rule
from backends.dense.random_graphs.sizes import is_fixed, least, most, plus, product, require
from backends.dense.random_graphs.values import BOOL, FLOATS
from backends.dense.random_graphs.windows import Window, convolve, pool

PATTERNS = {}
"""Each formula and the rank of its input, by name."""
_EPSILON = 2**-10
_MOST_ELEMENTS = 4000


def write(formula, p, x, slip=None):
    """Gives the result and the writer, which has counted the slips."""
    require(least(product(x.shape[1:])))
    writer = Writer(p, x.dtype, slip)
    y = formula(writer, Term(writer, x)).tensor
    p.outputs += writer.exposed
    return y, writer


def _apply(formula, p, x):
    slip = p.between(0, p.pick(10, 30, 100)) if p.chance(60) else None
    return write(formula, p, x, slip)[0]


def pattern(rank):
    def register(formula):
        PATTERNS[formula.__name__] = formula, rank
        RULES[formula.__name__] = Rule(partial(_apply, formula), FLOATS, (rank,), 1)
        return formula

    return register


@pattern(3)
def layer_norm_by_division(w, x):
    centred = x - w.reduce("Mean", x)
    deviation = w.map("Sqrt", w.reduce("Mean", centred**2) + _EPSILON)
    return centred / deviation * w.per_channel(x) + w.per_channel(x)


@pattern(3)
def layer_norm_from_moments(w, x):
    mean = w.reduce("Mean", x)
    variance = w.reduce("Mean", w.map("SquaredDifference", x, mean))
    gain = w.map("Rsqrt", variance + _EPSILON) * w.per_channel(x)
    return x * gain + (w.per_channel(x) - mean * gain)


@pattern(2)
def layer_norm_from_the_mean_square(w, x):
    mean = w.reduce("Mean", x)
    variance = w.map("Maximum", w.reduce("Mean", w.map("Square", x)) - w.map("Square", mean), 0)
    return (x - mean) * (w.map("Rsqrt", variance + _EPSILON) * w.per_channel(x)) + w.per_channel(x)


@pattern(4)
def instance_norm(w, x):
    centred = x - w.reduce("Mean", x, (1, 2))
    return centred * w.map("Rsqrt", w.reduce("Mean", centred * centred, (1, 2)) + _EPSILON)


@pattern(3)
def rms_norm(w, x):
    return x * w.map("Rsqrt", w.reduce("Mean", w.map("Square", x)) + _EPSILON) * w.per_channel(x)


@pattern(2)
def rms_norm_by_division(w, x):
    return w.per_channel(x) * (x / w.map("Sqrt", w.reduce("Mean", x**2) + _EPSILON))


@pattern(2)
def l2_normalize(w, x):
    return x * w.map("Rsqrt", w.map("Maximum", w.reduce("Sum", w.map("Square", x)), _EPSILON))


@pattern(3)
def softmax_written_out(w, x):
    shares = w.map("Exp", x - w.reduce("Max", x))
    return shares / w.reduce("Sum", shares)


@pattern(2)
def log_softmax_written_out(w, x):
    shifted = x - w.reduce("Max", x)
    return shifted - w.map("Log", w.reduce("Sum", w.map("Exp", shifted)))


@pattern(2)
def gelu(w, x):
    return 0.5 * x * (1 + w.map("Erf", x / math.sqrt(2)))


@pattern(2)
def gelu_by_erfc(w, x):
    return 0.5 * x * w.map("Erfc", -x * math.sqrt(0.5))


@pattern(2)
def gelu_by_tanh(w, x):
    return 0.5 * x * (1 + w.map("Tanh", math.sqrt(2 / math.pi) * (x + 0.044715 * x**3)))


@pattern(2)
def swish_after_a_dense_layer(w, x):
    y = w.dense(x, 4)
    return y * w.map("Sigmoid", 1 * y)


@pattern(2)
def hard_swish(w, x):
    return x * w.map("Relu6", x + 3) / 6


@pattern(2)
def sigmoid_written_out(w, x):
    return 1 / (1 + w.map("Exp", -x))


@pattern(2)
def scaled_probability(w, x):
    return w.map("Log", w.map("Sigmoid", x * 12) * 0.25)


@pattern(3)
def parametric_relu(w, x):
    return w.map("Relu", x) + w.per_channel(x) * -w.map("Relu", -x)


@pattern(3)
def leaky_and_clipped_relu(w, x):
    y = w.where(w.map("Greater", x, 0), x, x * w.per_channel(x))
    return w.map("Minimum", w.map("Maximum", y, 0), 2) + y


def _attention(w, x, weigh):
    batch, length, _ = x.shape
    faithful = Writer(w.program, w.dtype)

    queries, keys, values = (
        w.transpose(faithful.reshape(faithful.dense(x, 16), batch, length, 4, 4), [0, 2, 1, 3])
        for _ in range(3)
    )
    require(queries.tensor.most_elements <= _MOST_ELEMENTS)
    mixed = w.matmul(weigh(w.matmul(queries, keys, transpose_b=True) * 0.5), values)
    return w.reshape(w.transpose(mixed, [0, 2, 1, 3]), batch, length, 16)


def _mask_shape(w, scores):
    batch, heads, rows, columns = scores.shape
    return w.choose([batch, 1, 1, columns], [batch, 1, rows, 1], [heads, rows, columns], [rows, columns], [])


@pattern(3)
def attention_with_a_bias(w, x):
    def weigh(scores):
        bias = Term(w, w.program.operand(_mask_shape(w, scores), w.dtype))
        return w.map("Softmax", scores + bias)

    return _attention(w, x, weigh)


@pattern(3)
def attention_with_an_added_mask(w, x):
    def weigh(scores):
        mask = Term(w, w.program.cast(w.program.feed(_mask_shape(w, scores), BOOL), w.dtype))
        return w.map("Softmax", scores + (1 - mask) * w.choose(-1e4, -3.0, -1e9))

    return _attention(w, x, weigh)


@pattern(3)
def attention_with_a_selecting_mask(w, x):
    def weigh(scores):
        mask = Term(w, w.program.feed(_mask_shape(w, scores), BOOL))
        weights = w.map("Softmax", w.where(mask, scores, w.choose(-1e4, -3.0, -math.inf)))
        return w.where(mask, weights, 0)

    return _attention(w, x, weigh)


def _convolve(w, x, padding, is_depthwise=False):
    depth = x.shape[-1]
    require(is_fixed(depth))
    filters = w.weights(3, 3, depth, 1 if is_depthwise else 4, scale=(9 * depth) ** -0.5)
    strides, dilations = w.choose(([1, 1], [1, 1]), ([2, 2], [1, 1]), ([1, 1], [2, 1]))
    window = Window([3, 3], strides, dilations, w.choose(padding, "SAME" if padding == "VALID" else "VALID"))
    return w.term(convolve(w.program, x.tensor, filters.tensor, window, is_depthwise))


def _batch_norm(w, x):
    return (x - w.per_channel(x)) * w.per_channel(x) + w.per_channel(x)


@pattern(4)
def batch_norm_after_a_convolution(w, x):
    y = _convolve(w, x, "SAME")
    return w.map("Relu", _batch_norm(w, y + w.per_channel(y)))


@pattern(4)
def batch_norm_before_a_convolution(w, x):
    return _convolve(w, _batch_norm(w, x), "SAME")


@pattern(4)
def residual_depthwise_block(w, x):
    return w.map("Relu6", _batch_norm(w, _convolve(w, x, "SAME", is_depthwise=True)) + x)


@pattern(2)
def batch_norm_after_a_dense_layer(w, x):
    return _batch_norm(w, w.dense(x, 4))


def _pad(w, x):
    p = w.program
    margins = w.choose(
        [[0, 0], [1, 1], [1, 1], [0, 0]],
        [[0, 0], [0, 1], [2, 0], [0, 0]],
        [[0, 0], [4, 3], [0, 5], [0, 0]],
        [[1, 0], [1, 1], [1, 1], [0, 0]],
        [[0, 0], [1, 1], [1, 1], [0, 1]],
    )
    inputs = x.tensor, p.constant(margins)
    shape = [plus(size, sum(margin)) for size, margin in zip(x.shape, margins)]
    match w.choose("Pad", "PadV2", "MirrorPad"):
        case "Pad":
            return w.term(p.emit("Pad", *inputs, shape=shape))
        case "PadV2":
            return w.term(p.emit("PadV2", *inputs, p.constant(0.5, w.dtype), shape=shape))
        case "MirrorPad":
            return w.term(p.emit("MirrorPad", *inputs, shape=shape, mode="SYMMETRIC"))


@pattern(4)
def pad_before_a_convolution(w, x):
    return _convolve(w, _pad(w, x), "VALID", is_depthwise=w.choose(False, True))


@pattern(4)
def pad_before_a_pool(w, x):
    padded = _pad(w, w.choose(w.map("Relu", x), x - 3))
    window = Window([3, 3], [2, 2], [1, 1], w.choose("VALID", "SAME"))
    return w.term(pool(w.program, w.choose("Max", "Avg"), padded.tensor, window))


_UNITS = 4


def _recur(w, x, cell, state_count):
    """Time is the first axis."""
    p = w.program
    require(least(x.shape[0]) and most(x.shape[0]) <= 17)

    def body(*tensors):
        return [state.tensor for state in cell(*(Term(w, tensor) for tensor in tensors))]

    initial = [p.feed([x.shape[1], _UNITS], w.dtype) for _ in range(state_count)]
    *last_states, rows = p.loop(x.tensor, initial, body)
    w.exposed += last_states
    return Term(w, rows)


@pattern(3)
def lstm(w, x):
    def cell(row, h, c):
        entry, forget, candidate, output = w.split(w.dense(w.concat(row, h), 4 * _UNITS), 4)
        c = w.map("Sigmoid", forget) * c + w.map("Sigmoid", entry) * w.map("Tanh", candidate)
        h = w.map("Sigmoid", output) * w.map("Tanh", c)
        return w.choose([h, c], [c, h])

    return _recur(w, x, cell, 2)


@pattern(3)
def gru_that_resets_after_its_product(w, x):
    def cell(row, h):
        given, fed_back = w.split(w.dense(row, 3 * _UNITS), 3), w.split(w.dense(h, 3 * _UNITS), 3)
        update, reset = (w.map("Sigmoid", given[gate] + fed_back[gate]) for gate in range(2))
        return [update * h + (1 - update) * w.map("Tanh", given[2] + reset * fed_back[2])]

    return _recur(w, x, cell, 1)


@pattern(3)
def gru_that_resets_before_its_product(w, x):
    def cell(row, h):
        reset, update = w.split(w.map("Sigmoid", w.dense(w.concat(row, h), 2 * _UNITS)), 2)
        return [update * h + (1 - update) * w.map("Tanh", w.dense(w.concat(row, reset * h), _UNITS))]

    return _recur(w, x, cell, 1)
