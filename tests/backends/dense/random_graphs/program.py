"""A graph as plain data, with the feeds for a few calls. It knows each tensor's shape in each call."""

from dataclasses import dataclass, field

import numpy as np
from backends.dense.random_graphs import values
from backends.dense.random_graphs.sizes import broadcast, is_fixed, most, product, require, shape_in_call
from backends.dense.random_graphs.values import BOOL, FLOAT32, INT32

COMPARISONS = ("Less", "LessEqual", "Greater", "GreaterEqual", "Equal", "NotEqual")
PREDICATES = ("IsNan", "IsInf", "IsFinite")
SIZES = (1, 2, 3, 4, 5, 2, 3, 4, 6, 7, 8, 9, 1, 4, 8, 12, 15, 16, 17, 24, 31, 32, 33, 48, 65, 130)


@dataclass(eq=False)
class Tensor:
    dtype: np.dtype
    shape: list
    constant: np.ndarray | None = None

    @property
    def rank(self):
        return len(self.shape)

    @property
    def most_elements(self):
        return most(product(self.shape))


@dataclass
class Feed:
    tensor: Tensor
    declared_shape: list | None
    arrays: list
    """One for each call."""


@dataclass
class Step:
    op: str
    inputs: list
    """A tensor, or a list of tensors, for each of the op's inputs."""
    attrs: dict
    outputs: list


@dataclass
class Loop:
    """One trip for each row of `sequence`. Gives the last states, then each trip's first state, stacked."""

    sequence: Tensor
    initial: list
    row: Tensor
    states: list
    body: list
    next_states: list
    outputs: list
    uses_list: bool
    """Rows are read from a tensor list, as in Keras, and not by a gather."""


def all_steps(steps):
    """With each loop's body in its place."""
    for step in steps:
        yield from all_steps(step.body) if isinstance(step, Loop) else [step]


def flattened(inputs):
    return [x for given in inputs for x in (given if isinstance(given, list) else [given])]


@dataclass
class Program:
    """`random` is a `random.Random`: a seeded one, or one that hypothesis steers."""

    random: object
    calls: int = 1
    distribution: object = values.ordinary
    feeds: list = field(default_factory=list)
    steps: list = field(default_factory=list)
    outputs: list = field(default_factory=list)
    visible: list = field(default_factory=list)
    """The fed and computed tensors that the next step may read."""

    def __post_init__(self):
        self.rng = np.random.default_rng(self.random.randrange(2**32))

    def pick(self, *choices):
        return self.random.choice(choices)

    def between(self, low, high):
        return self.random.randint(low, high)

    def chance(self, percent):
        return self.random.randrange(100) >= 100 - percent

    def shuffled(self, items):
        left = list(items)
        return [left.pop(self.random.randrange(len(left))) for _ in range(len(left))]

    def size(self, limit=130):
        return self.random.choice([size for size in SIZES if size <= max(limit, 1)])

    def feed_arrays(self, shape, arrays):
        if shape and self.chance(15):
            arrays = list(map(self.pick(*values.LAYOUTS), arrays))
        declared = [size if is_fixed(size) else None for size in shape]
        if self.chance(15):
            declared = self.pick([None] * len(shape), None)
        tensor = Tensor(arrays[0].dtype, list(shape))
        self.feeds.append(Feed(tensor, declared, arrays))
        self.visible.append(tensor)
        return tensor

    def feed(self, shape, dtype=FLOAT32):
        shapes = [shape_in_call(shape, call) for call in range(self.calls)]
        arrays = [values.random_array(self.rng, sizes, dtype, self.distribution) for sizes in shapes]
        return self.feed_arrays(shape, arrays)

    def constant(self, value, dtype=INT32):
        array = values.as_floats(value, dtype) if dtype in values.FLOATS else np.asarray(value, dtype)
        return Tensor(dtype, list(array.shape), array)

    def weights(self, shape, dtype, scale=1.0):
        require(all(map(is_fixed, shape)))
        return self.constant(self.rng.standard_normal(shape) * scale, dtype)

    def operand(self, shape, dtype):
        """A tensor that is computed already, a constant or a feed."""
        alike = [x for x in self.visible if x.dtype == dtype and x.shape == shape]
        if alike and self.chance(40):
            return self.pick(*alike)
        if all(map(is_fixed, shape)) and self.chance(60):
            distribution = self.pick(values.ordinary, self.distribution)
            return self.constant(values.random_array(self.rng, shape, dtype, distribution), dtype)
        return self.feed(shape, dtype)

    def integers(self, shape, draw, dtype=INT32):
        """A constant or a feed. `draw(shape, call)` gives its values."""
        arrays = [np.asarray(draw(shape_in_call(shape, call), call), dtype) for call in range(self.calls)]
        if all(np.array_equal(x, arrays[0]) for x in arrays) and not self.chance(25):
            return self.constant(arrays[0], dtype)
        return self.feed_arrays(shape, arrays)

    def measure(self, size):
        """A size as an int32 scalar. One that changes is read from a tensor's shape if any has it."""
        if is_fixed(size):
            return self.constant(size)
        for x in reversed(self.visible):
            if size in x.shape:
                axis = x.shape.index(size)
                shape = self.emit("Shape", x, shape=[x.rank], dtype=INT32)
                bounds = [self.constant([bound]) for bound in (axis, axis + 1, 1)]
                return self.emit("StridedSlice", shape, *bounds, shape=[], shrink_axis_mask=1)
        return self.integers([], lambda _, call: size[call])

    def vector(self, sizes):
        """Sizes as an int32 vector."""
        if all(map(is_fixed, sizes)):
            return self.constant(sizes)
        return self.emit("Pack", [self.measure(size) for size in sizes], shape=[len(sizes)])

    def add_step(self, op, inputs, outputs, /, **attrs):
        self.steps.append(Step(op, list(inputs), attrs, outputs))
        self.visible += outputs
        return outputs

    def emit(self, op, *inputs, shape, dtype=None, **attrs):
        """An op with one output, by default of its first input's dtype."""
        output = Tensor(dtype or flattened(inputs)[0].dtype, list(shape))
        self.add_step(op, inputs, [output], **attrs)
        return output

    def map(self, op, *inputs, **attrs):
        """An element-wise op."""
        dtype = BOOL if op in COMPARISONS or op in PREDICATES else inputs[-1].dtype
        return self.emit(op, *inputs, shape=broadcast(*(x.shape for x in inputs)), dtype=dtype, **attrs)

    def cast(self, x, dtype):
        return x if x.dtype == dtype else self.emit("Cast", x, shape=x.shape, dtype=dtype, DstT=dtype)

    def reshape(self, x, shape):
        require(product(shape) == product(x.shape))
        return self.emit("Reshape", x, self.vector(shape), shape=shape)

    def transpose(self, x, order):
        return self.emit("Transpose", x, self.constant(order), shape=[x.shape[axis] for axis in order])

    def reduce(self, op, x, axes, keep=True):
        reduced = {axis % x.rank for axis in axes}
        if keep:
            shape = [1 if axis in reduced else size for axis, size in enumerate(x.shape)]
        else:
            shape = [size for axis, size in enumerate(x.shape) if axis not in reduced]
        return self.emit(op, x, self.constant(axes), shape=shape, keep_dims=keep)

    def split(self, x, axis, count):
        shape = list(x.shape)
        require(is_fixed(shape[axis]) and shape[axis] % count == 0)
        shape[axis] //= count
        parts = [Tensor(x.dtype, shape) for _ in range(count)]
        return self.add_step("Split", [self.constant(axis), x], parts, num_split=count)

    def loop(self, sequence, initial, body):
        """`body(row, *states)` gives the next states."""
        outer_steps, outer_visible = self.steps, self.visible
        row = Tensor(sequence.dtype, sequence.shape[1:])
        states = [Tensor(x.dtype, x.shape) for x in initial]
        self.steps, self.visible = [], [*outer_visible, row, *states]
        try:
            next_states = body(row, *states)
        finally:
            steps, self.steps, self.visible = self.steps, outer_steps, outer_visible
        require([(x.dtype, x.shape) for x in next_states] == [(x.dtype, x.shape) for x in states])
        outputs = [Tensor(x.dtype, x.shape) for x in states]
        outputs.append(Tensor(states[0].dtype, [sequence.shape[0], *states[0].shape]))
        uses_list = not self.chance(30)
        self.steps.append(Loop(sequence, initial, row, states, steps, next_states, outputs, uses_list))
        self.visible += outputs
        return outputs
