"""Seeded random chains of array, math and network ops, to try rewrites, shape rules and fusions together.

A recipe is grown on eager tensors, so that each step suits the shapes that it meets, and then replayed
into a graph whose inputs declare all, some or none of their shapes.
"""

import numpy as np
import tensorflow as tf

from oracle import v1

MOST_ELEMENTS = 4000
STEPS = []
"""Each takes a `Draw` and a float tensor, and gives a function of that tensor and of another."""


def step(weight=1, rank=None):
    def register(function):
        STEPS.extend([(function, rank)] * weight)
        return function

    return register


class Draw:
    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)

    def pick(self, *items):
        return items[self.rng.integers(len(items))]

    def number(self, low, high):
        return int(self.rng.integers(low, high + 1))

    def chance(self, probability=0.5):
        return bool(self.rng.random() < probability)

    def axis(self, x):
        return self.number(-len(x.shape), len(x.shape) - 1)

    def axes(self, x):
        rank = len(x.shape)
        return [axis - rank * self.chance() for axis in range(rank) if self.chance(0.4)]

    def weights(self, *shape):
        """Eighths, so that most sums are exact and a comparison or rounding cannot go either way."""
        return (self.rng.integers(-12, 13, shape) / 8).astype(np.float32)

    def operand(self, x):
        """A constant that broadcasts against x, and may add an axis to it."""
        if self.chance(0.3):
            return np.full(self.pick((), (), (1,), (1, 1)), self.pick(0, 1, -1, 2, 0.5, 6), np.float32)
        sizes = [size if axis and self.chance(0.3) else 1 for axis, size in enumerate(x.shape)]
        shape = self.pick(x.shape[1:][-1:], x.shape[1:][-1:], sizes, sizes[1:], [2, *sizes])
        return self.weights(*shape)


@step(4)
def activation(draw, x):
    function = draw.pick(
        tf.nn.relu, tf.nn.relu, tf.nn.relu6, tf.nn.leaky_relu, tf.abs, tf.negative, tf.square, tf.identity,
        tf.zeros_like, tf.stop_gradient, lambda x: tf.clip_by_value(x, -1, 2), lambda x: x**2.0,
        lambda x: tf.where(x > 0, x, 0.25 * x), lambda x: tf.minimum(tf.maximum(x, 0), 3),
        lambda x: tf.nn.relu(x) + 0.25 * (x - tf.abs(x)), lambda x: tf.nn.relu(x) - 0.5 * tf.nn.relu(-x),
    )  # fmt: skip
    return lambda x, y: function(x)


@step(5)
def with_constant(draw, x):
    function = draw.pick(tf.add, tf.add, tf.subtract, tf.multiply, tf.multiply, tf.maximum, tf.minimum)
    operand, is_first = draw.operand(x), draw.chance(0.3)
    return lambda x, y: function(operand, x) if is_first else function(x, operand)


@step(4)
def with_other(draw, x):
    function = draw.pick(
        tf.add, tf.subtract, tf.multiply, tf.maximum, tf.math.squared_difference, tf.math.multiply_no_nan,
        lambda x, y: tf.add_n([x, y, x]), lambda x, y: tf.concat([x, y], -1),
        lambda x, y: tf.concat([y, x], 0),
        lambda x, y: tf.stack([x, y], -1), lambda x, y: tf.reshape(x, tf.shape(y)),
        lambda x, y: tf.broadcast_to(x, tf.shape(y)), lambda x, y: x + tf.cast(tf.size(y) // 2, tf.float32),
        lambda x, y: tf.matmul(x, y, transpose_b=True), lambda x, y: tf.matmul(x, y, adjoint_a=True),
        lambda x, y: x[..., : tf.shape(y)[-1]], lambda x, y: tf.einsum("...a,...b->...ba", x, y),
    )  # fmt: skip
    return function


@step(3)
def inexact_curve(draw, x):
    function = draw.pick(
        tf.tanh, tf.sigmoid, tf.nn.softplus, tf.nn.elu, tf.nn.selu, tf.nn.silu, tf.nn.gelu, tf.math.erf,
        tf.nn.softmax, tf.nn.log_softmax, tf.nn.softsign, lambda x: tf.nn.gelu(x, True),
        lambda x: tf.exp(-tf.abs(x)), lambda x: tf.math.log1p(tf.abs(x)), lambda x: tf.math.rsqrt(x * x + 1),
    )  # fmt: skip
    return lambda x, y: function(x)


@step(2)
def inexact_normalisation(draw, x):
    axes, keep = draw.pick([-1], [-1], [-2, -1], draw.axes(x)), draw.chance(0.9)
    gamma, beta, is_folded = draw.operand(x), draw.operand(x), draw.chance()

    def normalise(x, y):
        mean, variance = tf.nn.moments(x, axes, keepdims=keep)
        if is_folded:
            return tf.nn.batch_normalization(x, mean, variance, beta, gamma, 0.1)
        return (x - mean) / tf.sqrt(variance + 0.1) * gamma + beta

    return normalise


@step(3)
def reduction(draw, x):
    function = draw.pick(tf.reduce_sum, tf.reduce_max, tf.reduce_min)
    axes, keep = draw.pick(None, *[draw.axes(x)] * 4), draw.chance()
    return lambda x, y: function(x, axes, keep)


@step()
def inexact_reduction(draw, x):
    function, axes, keep = draw.pick(tf.reduce_mean, tf.reduce_logsumexp), draw.axes(x), draw.chance()
    return lambda x, y: function(x, axes, keep)


@step(3)
def jump(draw, x):
    """Only for exact values, since the least rounding could change these results by much."""
    axis, number = draw.axis(x), draw.pick(2, 3, -3)
    return draw.pick(
        lambda x, y: tf.cast(tf.argmax(x, axis), tf.float32),
        lambda x, y: tf.one_hot(tf.argmin(x, axis, tf.int32) - 1, 3, axis=min(max(axis, -1), 0)),
        lambda x, y: tf.where(x < y, x, y + 1),
        lambda x, y: tf.cast(tf.reduce_any((x > 0) & tf.not_equal(x, y), axis), tf.float32),
        lambda x, y: tf.cast(integers(x) // number + integers(y) % number, tf.float32),
        lambda x, y: tf.cast(tf.reduce_max(integers(x) * number, axis), tf.float32),
        lambda x, y: tf.gather(y, integers(x) % 3, axis=-1),
        lambda x, y: tf.gather(x, tf.argmax(x, -1), batch_dims=1, axis=-1),
        lambda x, y: tf.round(x) + tf.floor(y) * tf.sign(x),
        lambda x, y: tf.boolean_mask(tf.reshape(x, [-1]), tf.reshape(x, [-1]) > 0),
        lambda x, y: tf.math.divide_no_nan(x, tf.sign(y)),
        lambda x, y: tf.cast(tf.cast(x, tf.bool), tf.float32),
    )


def integers(x):
    return tf.cast(tf.where(tf.abs(x) < 1e4, x, 0), tf.int32)


@step(5)
def slicing(draw, x):
    def bound():
        return draw.pick(None, None, draw.number(-4, 5))

    def item():
        return draw.pick(
            slice(None), slice(None), slice(None, None, 2), draw.number(-2, 1), None, slice(0, 1),
            slice(bound(), bound(), draw.pick(1, 1, 2, -1, -2)),
        )  # fmt: skip

    items = [item() for _ in range(draw.number(1, max(len(x.shape), 1)))]
    if draw.chance(0.4):
        items.insert(draw.number(0, len(items)), ...)
    return lambda x, y: x[tuple(items)]


@step(4)
def reshaping(draw, x):
    axis, order, sizes = draw.axis(x), draw.rng.permutation(len(x.shape)), list(x.shape)
    shuffled = [int(size) for size in draw.rng.permutation(sizes[1:])]
    return draw.pick(
        lambda x, y: tf.transpose(x, order),
        lambda x, y: tf.transpose(x, order),
        lambda x, y: tf.expand_dims(x, axis),
        lambda x, y: tf.squeeze(x, [axis]),
        lambda x, y: tf.squeeze(x),
        lambda x, y: tf.reshape(x, [-1, *shuffled]),
        lambda x, y: tf.reshape(x, [-1, sizes[-1]]),
        lambda x, y: tf.reshape(x, [tf.shape(x)[0], -1]),
        lambda x, y: tf.reshape(x, [tf.shape(x)[0], -1, 2, 1]),
        lambda x, y: tf.reshape(x, tf.concat([tf.shape(x)[:-1], [2, tf.shape(x)[-1] // 2]], 0)),
        lambda x, y: tf.reshape(x, tf.shape(x)[::-1]),
    )


@step(4)
def rearrangement(draw, x):
    axis, rank, flag, other = draw.axis(x), len(x.shape), draw.chance(), draw.chance()
    margins = draw.rng.integers(0, 3, (rank, 2)) * (draw.rng.random((rank, 1)) < 0.5)
    mode, filler = draw.pick("CONSTANT", "CONSTANT", "REFLECT", "SYMMETRIC"), draw.pick(0, 0, 1.5)
    indices = draw.rng.integers(0, max(x.shape[axis], 1), draw.pick((), (3,), (2, 1), (0,)))
    return draw.pick(
        lambda x, y: tf.pad(x, margins, mode, filler),
        lambda x, y: tf.tile(x, margins[:, 0] + 1),
        lambda x, y: tf.reverse(x, [axis]),
        lambda x, y: tf.gather(x, indices, axis=axis),
        lambda x, y: tf.gather_nd(x, indices[..., None]),
        lambda x, y: tf.cumsum(x, axis, flag, other),
        lambda x, y: tf.concat(tf.split(x, 2, axis)[::-1], -1),
        lambda x, y: tf.split(x, [1, -1], axis)[flag],
        lambda x, y: tf.unstack(x, 2, axis)[flag],
        lambda x, y: tf.slice(x, margins[:, 0] // 2, margins[:, 1] - (margins[:, 1] == 0)),
        lambda x, y: tf.linalg.band_part(x, -int(flag), int(other)),
        lambda x, y: x + tf.cast(tf.range(tf.shape(x)[-1]), tf.float32),
        lambda x, y: tf.fill(tf.shape(x)[1:], 2.0) * x,
    )


@step(4)
def dense(draw, x):
    units = draw.number(1, 4)
    weights, bias = draw.weights(x.shape[-1], units), draw.weights(units)
    return draw.pick(
        lambda x, y: tf.matmul(x, weights),
        lambda x, y: tf.nn.bias_add(tf.matmul(x, weights), bias),
        lambda x, y: tf.tensordot(x, weights, 1) + bias,
        lambda x, y: tf.einsum("...a,ab->b...", x, weights),
        lambda x, y: tf.matmul(weights, x, transpose_a=True, transpose_b=True),
    )


@step(10, rank=4)
def windowed(draw, x):
    window, stride = draw.pick((1, 1), (1, 1), (3, 3), (2, 3), (2, 1)), draw.pick(1, 1, 2, 3)
    padding, channels = draw.pick("SAME", "VALID"), x.shape[-1]
    filters, bias = draw.weights(*window, channels, 2), draw.weights(2)
    margins = [[0, 0], *draw.rng.integers(0, 3, (2, 2)).tolist(), [0, 0]]
    return draw.pick(
        lambda x, y: tf.nn.conv2d(x, filters, stride, padding),
        lambda x, y: tf.nn.conv2d(x, filters, stride, padding) + bias,
        lambda x, y: tf.nn.conv2d(tf.pad(x, margins), filters, stride, padding),
        lambda x, y: tf.nn.conv2d(x, filters, stride, margins),
        lambda x, y: tf.nn.atrous_conv2d(x, filters, 2, padding),
        lambda x, y: tf.nn.depthwise_conv2d(x, filters, [1, stride, stride, 1], padding),
        lambda x, y: tf.nn.max_pool2d(x, window, stride, padding),
        lambda x, y: tf.nn.max_pool2d(tf.pad(x, margins), window, stride, padding),
        lambda x, y: tf.nn.conv2d_transpose(
            x, filters.swapaxes(2, 3), tf.shape(x) * [1, 2, 2, 0] + [0, 0, 0, 2], 2
        ),
        lambda x, y: tf.nn.depth_to_space(tf.nn.space_to_depth(x, 2)[..., ::-1], 2),
        lambda x, y: v1.image.resize_nearest_neighbor(x, tf.shape(x)[1:3] * 2),
    )


@step(3, rank=4)
def inexact_windowed(draw, x):
    window, stride, padding = draw.number(1, 3), draw.number(1, 2), draw.pick("SAME", "VALID")
    scale, offset, mean, variance = draw.weights(4, x.shape[-1])
    size, flag = [draw.number(1, 7), draw.number(1, 7)], draw.chance()
    return draw.pick(
        lambda x, y: tf.nn.avg_pool2d(x, window, stride, padding),
        lambda x, y: v1.nn.fused_batch_norm(x, scale, offset, mean, abs(variance) + 1, is_training=False)[0],
        lambda x, y: v1.image.resize_bilinear(x, size, flag, not flag and stride == 1),
    )


@step(2)
def control_flow(draw, x):
    _, inner = draw_step(draw, x)
    trips, keeps_shape = draw.number(0, 3), draw.chance()
    invariants = None if keeps_shape else [tf.TensorShape([]), tf.TensorShape(None)]
    return draw.pick(
        lambda x, y: tf.cond(tf.size(y) % 2 == 0, lambda: inner(x, y), lambda: x),
        lambda x, y: tf.cond(tf.reduce_sum(y) > 0.01, lambda: y, lambda: inner(x, y)),
        lambda x, y: tf.while_loop(
            lambda i, z: i < trips,
            lambda i, z: (i + 1, inner(z, y)),
            (0, x),
            invariants and tuple(invariants),
        )[1],
        lambda x, y: tf.while_loop(
            lambda i, z: i < tf.shape(y)[0] - 1, lambda i, z: (i + 1, z + inner(x, y)), (0, x)
        )[1],
        lambda x, y: tf.map_fn(lambda row: inner(row[None], y), x),
        lambda x, y: tf.scan(lambda state, row: inner((state + row)[None], y)[0], x, reverse=keeps_shape),
    )


def draw_step(draw, x):
    """A step's name, and its function. Control flow is inexact, as what it holds may be."""
    function, _ = draw.pick(*(item for item in STEPS if item[1] in (None, len(x.shape))))
    if function is jump and not draw.is_exact:
        function = slicing
    draw.is_exact &= not function.__name__.startswith("inexact")
    return function.__name__, function(draw, x)


class Recipe:
    def __init__(self, seed):
        draw = self.draw = Draw(seed)
        rank = draw.pick(0, 1, 2, 2, 3, 3, 4, 4, 4, 4)
        self.shape = [draw.pick(1, 2, 2, 3, 4, 4, 6) for _ in range(rank)]
        self.shapes = [
            self.shape,
            draw.pick(self.shape, self.shape, self.shape[1:], self.shape[:-1] + [1][:rank]),
        ]
        pool = [(tf.constant(draw.weights(*shape)), True) for shape in self.shapes]
        self.steps, length = [], draw.number(3, 10)
        for _ in range(60):
            first = len(pool) - 1 if draw.chance(0.8) and self.steps else draw.number(0, len(pool) - 1)
            second = draw.number(0, len(pool) - 1)
            (x, x_is_exact), (y, y_is_exact) = pool[first], pool[second]
            draw.is_exact = x_is_exact and y_is_exact
            try:
                name, function = draw_step(draw, x)
                result = function(x, y)
            except (tf.errors.OpError, ValueError, IndexError, TypeError):
                continue
            size = np.prod(result.shape)
            if size <= MOST_ELEMENTS and len(result.shape) <= 5 and (size or draw.chance(0.1)):
                self.steps.append((name, function, first, second))
                pool.append((result, draw.is_exact))
            if len(self.steps) == length:
                break

    def build(self):
        """The steps for `check_graph`."""
        draw = self.draw
        style = draw.pick("static", "batch", "batch", "sizes", "rank")
        declare = {
            "static": lambda shape: shape,
            "batch": lambda shape: [None, *shape[1:]][: len(shape)],
            "sizes": lambda shape: [None] * len(shape),
            "rank": lambda shape: None,
        }[style]
        inputs = [v1.placeholder(tf.float32, declare(shape)) for shape in self.shapes]
        pool = self._replay(*inputs)
        fetches = [tf.identity(x) for x in pool[2:-1] if draw.chance(0.15)] + [tf.identity(pool[-1])]
        runs = [self.shapes] * 2
        if style != "static" and self.shape:
            runs += [self._resized(0, size) for size in (1, 2, 3, 5, 4, 7, 0, 1, 8)]
        if style in ("sizes", "rank") and self.shape:
            runs += [self._resized(draw.number(0, len(self.shape) - 1), draw.number(0, 6)) for _ in range(5)]
        return [(fetches, {x: draw.weights(*shape) for x, shape in zip(inputs, shapes)}) for shapes in runs]

    def build_dataset(self):
        """The chain as the map of a dataset, which the compiler may run on blocks of elements."""
        inputs = [v1.placeholder(tf.float32, [None, *shape]) for shape in self.shapes]
        mapped = tf.data.Dataset.from_tensor_slices(tuple(inputs)).map(
            tf.autograph.experimental.do_not_convert(lambda x, y: self._replay(x, y)[-1])
        )
        feeds = {x: self.draw.weights(9, *shape) for x, shape in zip(inputs, self.shapes)}
        return [([mapped.batch(9).get_single_element()], feeds)]

    def _replay(self, *inputs):
        pool = list(inputs)
        for _, function, first, second in self.steps:
            try:
                pool.append(function(pool[first], pool[second]))
            except (ValueError, IndexError, TypeError, NotImplementedError):
                break  # The step needs to know more of its shapes.
        return pool

    def _resized(self, axis, size):
        changed = [size if n == axis else own for n, own in enumerate(self.shape)]
        return [changed if shape == self.shape else shape for shape in self.shapes]
