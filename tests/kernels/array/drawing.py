"""Random arguments for the array and math ops. Most are valid, and some are slightly wrong."""

import numpy as np
from tensorflow.python.framework import kernels

from oracle import COMPLEXES, FLOATS, INTEGERS, sample
from tfless.ir.dtypes import name_of, number_of
from tfless.ir.op_defs import op_def

ALL = [*FLOATS, *INTEGERS, *COMPLEXES, np.dtype(bool), np.dtype(object)]


def dtypes_of(op, attr="T"):
    """The dtypes for which TensorFlow has a CPU kernel of `op`."""
    allowed, numbers = op_def(op).attrs[attr].allowed, set()
    for kernel in kernels.get_registered_kernels_for_op(op).kernel:
        if kernel.device_type == "CPU":
            limits = [rule.allowed_values.list.type for rule in kernel.constraint if rule.name == attr]
            numbers.update(limits[0] if limits else map(number_of, ALL))
    return [
        dtype for dtype in ALL if number_of(dtype) in numbers and (not allowed or name_of(dtype) in allowed)
    ]


class Draw:
    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)

    def integer(self, low, high):
        """From `low` to `high`, both included."""
        return int(self.rng.integers(low, max(low, high) + 1))

    def chance(self, probability=0.5):
        return bool(self.rng.random() < probability)

    def pick(self, options):
        return options[self.integer(0, len(options) - 1)]

    def shape(self, least_rank=0, most_rank=4):
        rank = self.integer(least_rank, most_rank)
        return [0 if self.chance(0.05) else self.integer(1, 4) for _ in range(rank)]

    def values(self, shape, dtype=np.float32):
        return sample(self.rng, shape, dtype)

    def tensor(self, op, least_rank=0, most_rank=4, attr="T"):
        return self.values(self.shape(least_rank, most_rank), self.pick(dtypes_of(op, attr)))

    def axis(self, rank):
        return (
            self.pick([rank, -rank - 1]) if not rank or self.chance(0.08) else self.integer(-rank, rank - 1)
        )

    def spoil(self, sizes, least=0):
        """`sizes`, now and then with one changed, added or left out."""
        sizes = list(sizes)
        if self.chance(0.15):
            at = self.integer(0, len(sizes))
            sizes[at : at + self.integer(0, 1)] = [self.integer(least, 5)] * self.chance(0.8)
        return sizes

    def indices(self, shape, limit, dtype=np.int32):
        """Indices below `limit` (one for each column, if it is a list), now and then with a bad one."""
        found = np.asarray(self.rng.integers(0, np.maximum(limit, 1).astype(int), shape), dtype)
        if found.size and self.chance(0.15):
            found.flat[self.integer(0, found.size - 1)] = self.pick([-1, np.max(limit)])
        return found

    def broadcastable(self, shape):
        return [1 if self.chance(0.3) else size for size in shape[self.integer(0, len(shape)) :]]


def draws(count):
    """Seeded sources of arguments, one for each case."""
    return map(Draw, range(count))


def int32(values):
    return np.array(values, np.int32)
