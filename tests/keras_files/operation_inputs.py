"""Inputs of many kinds for the tests of op layers. A model gets only those that its cases use."""

from functools import cached_property

import numpy as np


class Inputs:
    def __init__(self, bench):
        self.bench, self.rng = bench, np.random.default_rng(1)

    def floats(self, *shape, low=-2, high=2):
        return self.rng.uniform(low, high, shape).astype(np.float32)

    def of(self, value, **options):
        return self.bench.input(value=value, **options)

    x = cached_property(lambda self: self.of(self.floats(2, 3, 4)))
    y = cached_property(lambda self: self.of(self.floats(2, 3, 4)))
    unit = cached_property(lambda self: self.of(self.floats(2, 3, 4, low=0.05, high=0.95)))
    steps = cached_property(lambda self: self.of(self.floats(2, 5, 4), declared=(None, 4)))
    half = cached_property(lambda self: self.of(self.floats(2, 3, 4).astype(np.float16)))
    ints = cached_property(lambda self: self.of(self.rng.integers(-9, 9, (2, 3, 4), np.int32)))
    ids = cached_property(lambda self: self.of(self.rng.integers(0, 3, (2, 3), np.int32)))
    longs = cached_property(lambda self: self.of(self.rng.integers(1, 9, (2, 3, 4), np.int64)))
    flags = cached_property(lambda self: self.of(self.floats(2, 3, 4) > 0))
    pictures = cached_property(lambda self: self.of(self.floats(2, 6, 8, 3, low=0, high=1)))
    pixels = cached_property(lambda self: self.of(self.rng.integers(0, 256, (2, 6, 8, 3), np.uint8)))
    volumes = cached_property(lambda self: self.of(self.floats(2, 4, 4, 4, 2)))
    sound = cached_property(lambda self: self.of(self.floats(2, 40)))
    texts = cached_property(lambda self: self.of([[" One 1", "two"], ["Three ", "45"]]))
    vector = cached_property(lambda self: self.of(self.floats(5), fixed_batch=True))
    matrix = cached_property(lambda self: self.of(self.floats(3, 4), fixed_batch=True))
    labels = cached_property(lambda self: self.of(np.array([0, 0, 2, 1, 2], np.int32), fixed_batch=True))

    @cached_property
    def odd(self):
        """With every special number, and one row of NaNs."""
        values = self.floats(2, 3, 4)
        values[0, 0], values[0, 1], values[1, 2, 1] = [np.inf, -np.inf, 0, -0.0], np.nan, np.nan
        return self.of(values)

    @cached_property
    def gaps(self):
        values = self.floats(2, 3, 4)
        values[0, 1, 1] = values[1, 2, 0] = np.nan
        return self.of(values)

    @cached_property
    def definite(self):
        factors = self.floats(2, 3, 3, low=-1, high=1)
        return self.of(factors @ factors.swapaxes(1, 2) + np.eye(3, dtype=np.float32))


def assert_ranks_are_known(bench, loaded):
    """Most layers can follow only a tensor whose rank is known before the run."""
    pairs = zip(bench.outputs, loaded.output_shape, strict=True)
    assert [output._keras_history[0].name for output, shape in pairs if shape is None] == []
