"""Computations in the dense IR that between them reach every step and operation of the engine.

Each reads the last element of all its inputs. The large ones have work enough for several threads.
"""

import math
from functools import partial

import numpy as np

from tfless.backends.dense.ir import moves, windows
from tfless.backends.dense.ir.arithmetic import (
    add,
    apply,
    cast,
    contract,
    divide,
    matmul,
    maximum,
    mean,
    minimum,
    multiply,
    reduce_axes,
    scan,
    select,
    subtract,
)
from tfless.backends.dense.ir.functions import COMBINERS, COMPARISONS
from tfless.backends.dense.ir.making import constant, make, view
from tfless.backends.dense.ir.tensors import Tensor
from tfless.backends.dense.lowering.indexing import largest
from tfless.backends.dense.rewrites.cells import Cell
from tfless.backends.dense.rewrites.loops import Loop
from tfless.ir.dtypes import BOOL, FLOAT32, INT32, INT64, from_name
from tfless.kernels.nn.windows import Span

SMALL, LARGE = {}, {}


def case(table, **arguments):
    """Adds the function to a table, with these arguments."""

    def register(function):
        details = (f"{key}={value}".replace(" ", "") for key, value in arguments.items())
        table["-".join([function.__name__, *details])] = partial(function, **arguments)
        return function

    return register


small, large = partial(case, SMALL), partial(case, LARGE)


@small(shape=(1,))
@small(shape=(3, 37))
@large(shape=(5, 1031))
def float_functions(c, shape):
    x, y = c.floats(*shape), c.floats(*shape[-1:])
    unary = (
        "negative", "absolute", "floor", "ceil", "rint", "round_float16", "round_bfloat16", "sqrt", "exp",
        "expm1", "log", "log1p", "sigmoid", "erf", "erfc", "sin", "cos", "sinh", "cosh", "tanh", "arcsinh",
        "arccosh", "arctanh", "lgamma", "digamma",
    )  # fmt: skip
    binary = (
        "add",
        "subtract",
        "multiply",
        "divide",
        "maximum",
        "minimum",
        "hypot",
        "power",
        "arctan2",
        "fmod",
    )
    results = [apply(name, x) for name in unary]
    results += [apply(name, x, y) for name in (*binary, *sorted(COMPARISONS))]
    share = apply("tanh", apply("absolute", apply("multiply", x, 0.25)))
    results.append(apply("inverse_erf", share, apply("subtract", 1, share)))
    return [*results, select(apply("less", x, 0.5), x, y)]


@small(dtype="int32")
@small(dtype="int64")
def integer_functions(c, dtype):
    limits = np.iinfo(dtype)
    x = c.input(np.array([[limits.min + 9, limits.max, *range(-9, 10)]] * 3, dtype))
    y = c.input(np.array([[-7], [-1], [3]], dtype))
    names = (
        "add", "subtract", "multiply", "divide", "fmod", "floor_divide", "remainder", "maximum", "minimum",
        "bitwise_and", "bitwise_or", "bitwise_xor", *sorted(COMPARISONS),
    )  # fmt: skip
    results = [apply(name, x, y) for name in names]
    checked = apply("floor_divide", x, apply("nonzero", y))
    return [*results, checked, select(apply("less", x, 2), x, y)]


@small()
def casts(c):
    x, wide = c.floats(3, 19, scale=100), c.integers(-(2**40), 2**40, 19, dtype=np.int64)
    flags = c.integers(0, 2, 19, dtype=bool)
    results = [cast(x, dtype) for dtype in (INT32, INT64, BOOL)]
    return [*results, cast(wide, INT32), cast(wide, FLOAT32), cast(flags, FLOAT32)]


@small(dtype="float16")
@small(dtype="bfloat16")
def halves(c, dtype):
    half = from_name(dtype)
    x = cast(c.input(c.normal(5, 37).astype(half)), FLOAT32)
    narrowed = cast(c.floats(5, 37), half)
    return [x, narrowed, moves.transpose(narrowed, (1, 0))]


@small()
def moves_of_every_type(c):
    results = []
    for dtype in ("bool", "int8", "uint8", "int16", "uint16", "int32", "int64", "float32"):
        x = c.integers(-(2**15), 2**15, 3, 19, dtype=dtype)
        results += [moves.transpose(x, (1, 0)), moves.concatenate([x, moves.flip(x, 1)], 1)]
    return results


@small(shape=(3, 19, 21), order=(0, 2, 1))
@small(shape=(2, 3, 5, 16), order=(2, 0, 1, 3))
@small(shape=(2, 3, 2, 3, 2, 3, 2, 3), order=(7, 5, 3, 1, 6, 4, 2, 0))
@large(shape=(301, 259), order=(1, 0))
def transposed(c, shape, order):
    x = moves.transpose(c.floats(*shape), order)
    return [x, add(x, c.floats(*x.shape))]


@small()
def slices_and_padding(c):
    x = c.floats(5, 7, 9)
    strided = moves.subscript(x, slice(None, None, -2), slice(0, None, 3), slice(2, None))
    padded = moves.pad(strided, [(1, 0), (0, 2), (3, 4)], constant(1.5, FLOAT32))
    return [padded, moves.broadcast_to(c.floats(3, 1), (2, 3, 35)), moves.stack([x, add(x, 1)], -1)]


@small()
def known_sizes(c):
    entries = Tensor("sizes", (), INT32, (3,), entries=np.array([2, 0, 7], object))
    return add(c.integers(0, 9, 3), entries)


@small(shape=(3, 19))
@large(shape=(37, 1031))
def positions(c, shape):
    counted = Tensor("map", [], INT64, [math.prod(shape)], function="position")
    return add(moves.reshape(counted, shape), c.integers(0, 9, shape[-1], dtype=np.int64))


@small(shape=(3, 1))
@small(shape=(7, 37))
@large(shape=(67, 1031))
def normalized_rows(c, shape):
    x = c.floats(*shape)
    powers = apply("exp", subtract(x, reduce_axes("maximum", x, [1])))
    spread = apply("sqrt", add(mean(multiply(x, x), [1]), 1e-3))
    return divide(powers, reduce_axes("sum", powers, [1])), divide(x, spread), reduce_axes("minimum", x, [1])


@small(shape=(3, 5, 1))
@small(shape=(2, 131, 71))
@large(shape=(5, 67, 259))
@large(shape=(3, 70_001, 1))
def reductions(c, shape):
    scale = shape[1] ** -0.5
    x, whole = c.floats(*shape, scale=scale), c.integers(-99, 99, *shape, dtype=np.int64)
    signs = c.input(c.random.choice(np.float32([-1, 1]), shape))
    results = [reduce_axes(name, x, [1]) for name in ("sum", "maximum", "minimum")]
    return [
        *results,
        reduce_axes("product", signs, [1]),
        *(reduce_axes(name, whole, [1]) for name in COMBINERS),
    ]


@small(shape=(3, 9, 1))
@small(shape=(2, 5, 71))
@large(shape=(5, 67, 259))
def scans(c, shape):
    tensors = c.floats(*shape), c.integers(-9, 9, *shape, dtype=np.int64)
    return [scan(combiner, x, 1) for x in tensors for combiner in ("sum", "product")]


def weights(c, *shape, computed=False):
    """Scaled so that a sum over all but the last axis is near 1."""
    array = c.normal(*shape, scale=math.prod(shape[:-1]) ** -0.5)
    return c.input(array) if computed else constant(array)


@small(depth=1)
@small(depth=7)
def every_tile(c, depth):
    matrices = [weights(c, depth, columns) for columns in (1, 5, 11, 16, 23, 41, 67)]
    rows = [c.floats(count, depth) for count in (1, 2, 3, 4, 5, 6, 13, 23)]
    return [matmul(x, matrix) for x in rows for matrix in matrices]


@small(rows=7, depth=5, columns=19, computed=False)
@small(rows=7, depth=5, columns=19, computed=True)
@small(rows=3, depth=9, columns=48, computed=True)
@large(rows=1, depth=515, columns=259, computed=False)
@large(rows=1031, depth=33, columns=17, computed=False)
@large(rows=29, depth=4099, columns=67, computed=False)
@large(rows=259, depth=2051, columns=19, computed=True)
def dense_layer(c, rows, depth, columns, computed):
    x, matrix = c.floats(rows, depth), weights(c, depth, columns, computed=computed)
    shifted = add(multiply(matmul(x, matrix), constant(c.normal(columns))), constant(c.normal(columns)))
    clipped = minimum(maximum(add(shifted, c.floats(rows, columns)), -1), 2)
    joined = moves.concatenate([apply("tanh", matmul(x, matrix)), matmul(x, matrix)], 1)
    return clipped, joined, apply("sigmoid", add(matmul(x, matrix), c.floats(rows, 1)))


@small(length=7, depth=5)
@large(length=67, depth=33)
@large(length=70, depth=801)
def batched_products(c, length, depth):
    a, b = c.floats(2, 3, length, depth), c.floats(2, 3, length, depth, scale=depth**-0.5)
    swapped = (0, 1, 3, 2)
    shared = c.floats(1, 3, length, 32, scale=length**-0.5)
    return matmul(a, moves.transpose(b, swapped)), matmul(moves.transpose(a, swapped), shared)


@small(rows=1, depth=37, columns=19)
@small(rows=2, depth=259, columns=3)
@large(rows=1, depth=515, columns=531)
def dot_products(c, rows, depth, columns):
    x = c.floats(rows, depth)
    computed = c.floats(2, columns, depth, scale=depth**-0.5)
    table = constant(c.normal(columns, depth, scale=depth**-0.5))
    scores = add(matmul(x, moves.transpose(table, (1, 0))), constant(c.normal(columns)))
    return apply("tanh", scores), apply("tanh", matmul(x, moves.transpose(computed, (0, 2, 1))))


@small(heads=3, length=7, depth=5)
@large(heads=5, length=131, depth=19)
@large(heads=2, length=347, depth=16)
def attention(c, heads, length, depth):
    queries, keys, values = (c.floats(heads, length, depth, scale=depth**-0.25) for _ in range(3))
    scores = add(matmul(queries, moves.transpose(keys, (0, 2, 1))), c.floats(length))
    powers = apply("exp", subtract(scores, reduce_axes("maximum", scores, [2])))
    return moves.transpose(matmul(divide(powers, reduce_axes("sum", powers, [2])), values), (1, 0, 2))


def spans_over(lengths, size, stride=1, dilation=1, margin=1):
    reach = (size - 1) * dilation + 1
    return [
        Span(length, size, stride, dilation, margin, margin, (length + 2 * margin - reach) // stride + 1)
        for length in lengths
    ]


@small(shape=(2, 23, 3), outputs=5, size=4)
@small(shape=(2, 5, 17, 3), outputs=19, size=3)
@small(shape=(1, 7, 19, 5), outputs=7, size=3, stride=2, margin=0)
@small(shape=(1, 7, 15, 5), outputs=7, size=2, dilation=3, margin=4, computed=True)
@small(shape=(2, 5, 9, 6), outputs=15, size=3, groups=3)
@small(shape=(1, 5, 9, 4), outputs=32, size=2, groups=2, computed=True)
@small(shape=(2, 3, 4, 9, 2), outputs=3, size=2)
@small(shape=(1, 5, 5, 29, 2), outputs=3, size=2, dilation=2)
@small(shape=(1, 3, 3, 2), outputs=3, size=2, stride=2**30, dilation=2**30, margin=2**30)
@small(shape=(1, 13, 13, 17), outputs=19, size=3)
@large(shape=(2, 19, 23, 3), outputs=67, size=5, stride=2)
@large(shape=(1, 5, 9, 259), outputs=35, size=3)
@large(shape=(2, 9, 11, 12), outputs=68, size=3, groups=4)
@large(shape=(3, 17, 15, 33), outputs=67, size=3)
@large(shape=(1, 14, 14, 48), outputs=131, size=3, margin=0)
def convolution(c, shape, outputs, size, groups=1, computed=False, **window):
    spans = spans_over(shape[1:-1], size, **window)
    x = c.floats(*shape)
    filters = weights(c, *[size] * len(spans), shape[-1] // groups, outputs, computed=computed)
    biased = add(windows.convolution(x, filters, spans), constant(c.normal(outputs)))
    flipped = windows.convolution(x, moves.flip(filters, 0), spans)
    return apply("tanh", add(biased, c.floats(*biased.shape))), flipped


@small(shape=(2, 5, 6, 1), outputs=3, size=3)
@small(shape=(3, 9, 5), outputs=16, size=2, dilation=2)
@small(shape=(2, 3, 4, 5, 7), outputs=17, size=2)
@small(shape=(2, 7, 7, 13), outputs=5, size=1, stride=2)
@large(shape=(5, 19, 23, 11), outputs=32, size=3)
@large(shape=(9, 33, 31, 31), outputs=67, size=3, stride=2)
def contraction(c, shape, outputs, size, stride=1, dilation=1):
    x, reach = c.floats(*shape), (size - 1) * dilation + 1
    batch, *space, channels = x.layout.axes()
    positions = [((length - reach) // stride + 1, step * stride) for length, step in space]
    taps = [(size, step * dilation) for _, step in space]
    patches = view(x, x.layout.with_axes([batch, *positions, *taps, channels]))
    pixels = math.prod(patches.shape[: x.rank - 1])
    sums = contract(patches, c.floats(pixels, outputs, scale=pixels**-0.5), x.rank - 1)
    assert sums.op == "contraction"
    return sums, apply("tanh", contract(patches, constant(c.normal(pixels, outputs) / pixels), x.rank - 1))


@small(shape=(2, 17, 1), size=3)
@small(shape=(2, 5, 17, 19), size=3)
@small(shape=(1, 7, 9, 35), size=3, stride=2, dilation=2)
@small(shape=(2, 3, 4, 5, 11), size=2)
@small(shape=(1, 4, 21, 17), size=3, stride=2)
@small(shape=(1, 6, 13, 16), size=5, margin=2)
@small(shape=(1, 5, 23, 19), size=5, stride=2, margin=0)
@small(shape=(2, 11, 21), size=7, margin=9)
@small(shape=(1, 3, 4, 10, 17), size=3)
@large(shape=(3, 13, 17, 71), size=3)
def channel_windows(c, shape, size, **window):
    spans = spans_over(shape[1:-1], size, **window)
    x, taps = c.floats(*shape), [size] * len(spans)
    doubled = windows.depthwise(x, constant(c.normal(*taps, shape[-1], 2)), spans)
    largest = windows.pool("maximum", x, spans)
    return [
        apply("tanh", add(doubled, constant(c.normal(2 * shape[-1])))),
        windows.depthwise(x, c.floats(*taps, shape[-1], 1), spans),
        windows.pool("sum", x, spans),
        largest,
        windows.max_pool_gradient(apply("rint", x), c.floats(*largest.shape), spans),
    ]


@large(shape=(1, 83, 71, 5), size=3, stride=1, margin=1)
@large(shape=(1, 131, 47, 3), size=3, stride=2, margin=0)
@large(shape=(3, 53, 29, 7), size=5, stride=2, margin=7)
@large(shape=(67, 7, 5, 3), size=3, stride=1, margin=1)
@large(shape=(2, 4099, 3), size=5, stride=3, margin=2)
@large(shape=(1, 1, 8209, 3), size=3, stride=1, margin=1)
def chained_layers(c, shape, size, **window):
    rank = len(shape) - 2
    x = apply("tanh", matmul(c.floats(*shape), weights(c, shape[-1], 41)))
    spans = spans_over(x.shape[1:-1], size, **window)
    x = windows.depthwise(x, constant(c.normal(*[size] * rank, 41, 1, scale=1 / size)), spans)
    x = subtract(x, mean(x, [rank + 1]))
    x = maximum(windows.convolution(x, weights(c, *[3] * rank, 41, 35), spans_over(x.shape[1:-1], 3)), 0)
    x = windows.convolution(x, weights(c, *[3] * rank, 35, 19), spans_over(x.shape[1:-1], 3))
    return windows.pool("maximum", x, spans_over(x.shape[1:-1], 2, stride=2))


@small(width=1, dtype="float32")
@small(width=2, dtype="float32")
@small(width=2, dtype="int64")
@small(width=8, dtype="float32")
@small(width=19, dtype="float32")
@small(width=3, dtype="uint8")
@small(width=5, dtype="int64")
@large(width=259, dtype="float32")
def gather(c, width, dtype):
    table = c.integers(0, 200, 2, 3, 7, width, dtype=dtype)
    shared, batched = c.integers(0, 7, 37), c.integers(0, 7, 2, 5, dtype=np.int64)
    return moves.gather(table, shared, 2), moves.gather(table, batched, 2, 1)


@small(width=1, dtype="int32")
@small(width=19, dtype="int64")
@large(width=1031, dtype="int32")
def segments(c, width, dtype):
    operands = c.floats(67, width), c.integers(-1, 9, 67, dtype=dtype)
    return [
        make("segments", operands, FLOAT32, (11, width), combiner=x) for x in ("sum", "maximum", "minimum")
    ]


@large(rows=4099, width=19)
def many_short_segments(c, rows, width):
    operands = c.floats(rows, width), c.integers(-1, 301, rows)
    return make("segments", operands, FLOAT32, (301, width), combiner="sum")


@large(rows=16_000)
def short_rows(c, rows):
    pixels = c.floats(rows, 3)
    return multiply(subtract(pixels, constant(c.normal(3))), constant(c.normal(3)))


@small(shape=(2, 67, 8, 4))
@large(shape=(3, 1031, 5, 7))
def normalized_groups(c, shape):
    x = c.floats(*shape)
    return multiply(subtract(x, mean(x, [1, 3])), c.floats(*shape[2:]))


@small(rows=37, columns=3)
@large(rows=5003, columns=9)
def values_for_each_row(c, rows, columns):
    x, counts = c.floats(rows, columns), c.integers(1, 9, rows, 1)
    whole = add(cast(apply("floor", reduce_axes("maximum", x, [1])), INT32), counts)
    shares = apply("floor_divide", 99, apply("nonzero", add(multiply(whole, whole), 1)))
    return shares, add(cast(x, INT32), shares), subtract(x, reduce_axes("sum", x, [1]))


@small(shape=(1, 1, 1, 1), size=(2, 3))
@small(shape=(2, 5, 7, 3), size=(9, 4))
@small(shape=(1, 9, 4, 19), size=(3, 11))
@large(shape=(3, 37, 41, 3), size=(131, 67))
def interpolate(c, shape, size):
    """Some positions lie outside the picture."""
    positions = [
        c.input(np.linspace(-1.5, n + 0.5, count, dtype=FLOAT32)) for n, count in zip(shape[1:], size)
    ]
    pictures = c.floats(*shape), c.integers(0, 4, *shape, dtype=np.uint8)
    return [make("interpolate", [x, *positions], FLOAT32, (shape[0], *size, shape[3])) for x in pictures]


@small(rows=3, length=1, k=1)
@small(rows=3, length=19, k=19)
@small(rows=2, length=259, k=5)
@large(rows=37, length=2051, k=9)
def top_k(c, rows, length, k):
    tied = apply("rint", c.floats(rows, length, scale=9))
    return [*largest(tied, k), largest(tied, 1)[0], largest(tied, 1)[1]]


def tied_scores(c, batch, rows, length, lies="in panels"):
    """Small whole numbers, so that every order of summing gives the same ties."""
    x = c.integers(-2, 3, *batch, rows, 33, dtype=FLOAT32)
    items = c.random.integers(-2, 3, (*batch, length, 33)).astype(FLOAT32)
    items = constant(items) if lies == "in panels" else c.input(items)
    return add(matmul(x, moves.move_axis(items, -1, -2)), constant(np.rint(c.normal(length))))


@small(batch=(), rows=17, length=2051, k=3, lies="in panels")
@large(batch=(), rows=1, length=40_003, k=19, lies="by columns")
@large(batch=(), rows=67, length=9001, k=5, lies="in panels")
@large(batch=(15,), rows=3, length=2051, k=1, lies="transposed")
def top_products(c, batch, rows, length, k, lies):
    return largest(tied_scores(c, batch, rows, length, lies), k)


@small(rows=1, length=1)
@small(rows=3, length=7)
@small(rows=19, length=120)
@large(rows=37, length=512)
def fourier(c, rows, length):
    real, imaginary = (c.floats(rows, length, scale=length**-0.5) for _ in range(2))
    half = make("fourier", [real], FLOAT32, (2, rows, length // 2 + 1))
    return half, make("fourier", [real, imaginary], FLOAT32, (2, rows, length))


@small(steps=1, batch=1, units=1)
@small(steps=5, batch=4, units=5)
@small(steps=9, batch=7, units=19)
@large(steps=27, batch=1, units=203)
@large(steps=9, batch=5, units=171)
@large(steps=11, batch=53, units=37)
def cells(c, steps, batch, units):
    x, h, memory = c.floats(steps, batch, 7), c.floats(batch, units), c.floats(batch, units)
    mask = c.integers(0, 2, steps, batch, dtype=bool)
    results = []
    for kind, gates in (("lstm", 4), ("gru_reset_after", 3), ("gru_reset_before", 3)):
        kernels, recurrent = ([weights(c, depth, units).value for _ in range(gates)] for depth in (7, units))
        recurrent_biases = [np.zeros(units, FLOAT32)] * gates
        if kind == "gru_reset_after":
            recurrent_biases[-1] = c.normal(units)
        cell = Cell(kind, kernels, list(c.normal(gates, units)), recurrent, recurrent_biases)
        for inputs in ([x, h, memory], [x, h, memory, mask]):
            run = Tensor("recurrent", inputs, FLOAT32, (steps, batch, units), cell=cell)
            shapes = h.shape, h.shape, run.shape
            results += [
                Tensor("output", [run], FLOAT32, shape, port=port) for port, shape in enumerate(shapes)
            ]
    return results


@small(trips=1, batch=1, units=3)
@small(trips=5, batch=3, units=19)
@large(trips=4, batch=37, units=131)
def loop(c, trips, batch, units):
    """Its two states change places on each trip."""
    rows = moves.flip(c.floats(trips, batch, units), 0)
    last, earlier = (Tensor("state", [c.floats(batch, units)], FLOAT32, (batch, units)) for _ in range(2))
    update = apply("tanh", add(add(matmul(last, weights(c, units, units)), moves.each_row(rows)), earlier))
    made = Loop(trips, checks=[])
    made.carry(0, last, update)
    made.carry(1, earlier, last)
    made.collect(2, reduce_axes("maximum", update, [1]), only_last=False)
    return made.finish().values()


CASES = SMALL | LARGE
