"""Writing a formula into a program, faithfully or with one slip that makes it a near miss."""

from functools import partialmethod

from backends.dense.random_graphs.products import matmul
from backends.dense.random_graphs.sizes import is_fixed, plus, require

_LOOKALIKES = {
    "AddV2": ["Sub"], "Sub": ["AddV2"], "Mul": ["RealDiv"], "RealDiv": ["Mul"], "Maximum": ["Minimum"],
    "Minimum": ["Maximum"], "SquaredDifference": ["Mul"], "Greater": ["Less"], "Square": ["Abs"],
    "Sqrt": ["Rsqrt"], "Rsqrt": ["Sqrt", "Reciprocal"], "Exp": ["Expm1"], "Log": ["Log1p"], "Neg": ["Abs"],
    "Erf": ["Erfc", "Tanh"], "Erfc": ["Erf"], "Tanh": ["Sigmoid"], "Sigmoid": ["Tanh"], "Relu": ["Relu6"],
    "Relu6": ["Relu"], "Softmax": ["LogSoftmax"], "Mean": ["Sum"], "Sum": ["Mean"], "Max": ["Min"],
}  # fmt: skip
_ORDER_MATTERS = ("Sub", "RealDiv", "Pow")


class Writer:
    """Each choice in a formula has some slips. They are numbered in turn, and number `slip` is made."""

    def __init__(self, program, dtype, slip=None):
        self.program, self.dtype, self.slip = program, dtype, slip
        self.slips_offered = 0
        self.exposed = []
        """Intermediate results that something else reads too."""
        self._outer_steps = program.steps

    def choose(self, usual, *slips):
        first = self.slips_offered
        self.slips_offered += len(slips)
        if self.slip is not None and first <= self.slip < self.slips_offered:
            return slips[self.slip - first]
        return usual

    def term(self, tensor):
        if self.program.steps is self._outer_steps and self.choose(False, True):
            self.exposed.append(tensor)
        return Term(self, tensor)

    def number(self, value):
        slipped = self.choose(value, value * 1.002 if value else 0.002, -value if value else -1)
        return self.program.constant(slipped, self.dtype)

    def weights(self, *shape, scale=1.0):
        p = self.program
        weights = p.weights(shape, self.dtype, scale)
        match self.choose("constant", "fed", 0.0, float("inf")):
            case "fed":
                weights = p.feed_arrays(shape, [weights.constant] * p.calls)
            case float(value) if weights.constant.size:
                weights.constant.flat[0] = value
        return Term(self, weights)

    def per_channel(self, x):
        """Weights along the last axis."""
        return self.weights(*self.choose(x.shape[-1:], [x.shape[-2], 1]))

    def operand(self, x):
        if not isinstance(x, Term):
            return self.number(x)
        tensor = x.tensor
        if tensor.constant is None and self.choose(False, True):
            return self.program.feed(tensor.shape, tensor.dtype)
        return tensor

    def map(self, op, *operands):
        tensors = [self.operand(x) for x in operands]
        if op in _ORDER_MATTERS:
            tensors = self.choose(tensors, tensors[::-1])
        return self.term(self.program.map(self._op(op), *tensors))

    def where(self, condition, a, b):
        arms = [self.operand(a), self.operand(b)]
        return self.term(self.program.map("SelectV2", condition.tensor, *self.choose(arms, arms[::-1])))

    def reduce(self, op, x, axes=(-1,)):
        axes, keep = self.choose((axes, True), ((-2,), True), ((-2, -1), True), (axes, False))
        return self.term(self.program.reduce(self._op(op), self.operand(x), list(axes), keep))

    def matmul(self, a, b, transpose_b=False):
        flags = self.choose((False, transpose_b), (True, transpose_b), (False, not transpose_b))
        return self.term(matmul(self.program, self.operand(a), self.operand(b), *flags))

    def transpose(self, x, order):
        return self.term(self.program.transpose(x.tensor, self.choose(order, sorted(order))))

    def reshape(self, x, *shape):
        return self.term(self.program.reshape(x.tensor, list(shape)))

    def split(self, x, count):
        parts = [Term(self, part) for part in self.program.split(x.tensor, len(x.shape) - 1, count)]
        return self.choose(parts, parts[::-1], [parts[0]] * count)

    def concat(self, a, b):
        p, shape = self.program, [*a.shape[:-1], plus(a.shape[-1], b.shape[-1])]
        parts = [a.tensor, b.tensor]
        return self.term(p.emit("ConcatV2", self.choose(parts, parts[::-1]), p.constant(-1), shape=shape))

    def dense(self, x, width):
        depth = x.shape[-1]
        require(is_fixed(depth) and depth > 0)
        return self.matmul(x, self.weights(depth, width, scale=depth**-0.5)) + self.weights(width)

    def _op(self, op):
        return self.choose(op, *_LOOKALIKES.get(op, ()))


class Term:
    """A tensor with Python's operators."""

    def __init__(self, writer, tensor):
        self.writer, self.tensor, self.shape = writer, tensor, tensor.shape

    def _apply(self, op, *others):
        return self.writer.map(op, self, *others)

    def _apply_reflected(self, op, other):
        return self.writer.map(op, other, self)

    __add__, __radd__ = partialmethod(_apply, "AddV2"), partialmethod(_apply_reflected, "AddV2")
    __sub__, __rsub__ = partialmethod(_apply, "Sub"), partialmethod(_apply_reflected, "Sub")
    __mul__, __rmul__ = partialmethod(_apply, "Mul"), partialmethod(_apply_reflected, "Mul")
    __truediv__, __rtruediv__ = partialmethod(_apply, "RealDiv"), partialmethod(_apply_reflected, "RealDiv")
    __pow__, __neg__ = partialmethod(_apply, "Pow"), partialmethod(_apply, "Neg")
