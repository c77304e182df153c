"""Programs for the dense engine, compiled straight from the dense IR."""

from functools import cache
from typing import NamedTuple
from unittest import mock

import numpy as np

from tfless.backends.dense.cpu import executable
from tfless.backends.dense.ir.reference import interpret
from tfless.backends.dense.ir.tensors import Tensor, in_order
from tfless.backends.dense.lowering.driver import Boundary, Lowered
from tfless.native.dense.engine import WIDEST_LANES, Arenas, Program
from tfless.native.threads.denormals import call_flushing

WIDTHS = [lanes for lanes in (4, 8, 16) if lanes <= WIDEST_LANES]


class Stopped(Exception):
    """A run has gone on for longer than any sound program of these tests does."""


def _stop():
    raise Stopped


class Recording(NamedTuple):
    """All that one run of a program takes."""

    words: np.ndarray
    inputs: list
    results: list
    """A shape and a dtype for each."""
    constants: list
    temporaries: list
    threads: int
    lanes: int

    @classmethod
    def of(cls, compiled, inputs, value_of=int):
        words, _, results, constants, temporaries = compiled.arguments(value_of)
        arrays = [np.asarray(x) for x in inputs]
        return cls(words, arrays, results, constants, temporaries, compiled.threads, compiled.lanes)

    def prepare(self):
        inputs = [(x.shape, x.dtype) for x in self.inputs]
        buffers = inputs, self.results, self.constants, self.temporaries
        return Program(self.words, *buffers, Arenas(), _stop, self.threads, self.lanes)

    def run(self):
        """The results, or None if the engine declines. A program that it refuses raises ValueError."""
        return call_flushing(self.prepare(), *self.inputs)


def vectors_of(lanes):
    """Within this context, programs are made for that width."""
    return mock.patch.object(executable, "LANES", lanes)


class Computation:
    """`build(computation)` asks it for inputs, and gives a tensor or a list of them."""

    def __init__(self, build):
        self.random = np.random.default_rng(0)
        self.inputs = {}
        roots = build(self)
        self.roots = [roots] if isinstance(roots, Tensor) else list(roots)

    def input(self, array):
        tensor = Tensor("input", (), array.dtype, array.shape)
        self.inputs[tensor] = array
        return tensor

    def normal(self, *shape, scale=1.0):
        return (self.random.standard_normal(shape) * scale).astype(np.float32)

    def floats(self, *shape, scale=1.0):
        return self.input(self.normal(*shape, scale=scale))

    def integers(self, low, high, *shape, dtype=np.int32):
        return self.input(self.random.integers(low, high, shape).astype(dtype))

    def record(self, lanes, threads=1):
        inputs = [Boundary(x, x.shape, x.dtype) for x in self.inputs]
        results = [Boundary(x, x.shape, x.dtype) for x in self.roots]
        with vectors_of(lanes):
            compiled = executable.Executable(Lowered(inputs=inputs, results=results), threads)
        return Recording.of(compiled, self.inputs.values())

    def interpret(self):
        sizes = {x: x.attrs["entries"].astype(x.dtype) for x in in_order(self.roots) if x.op == "sizes"}
        return interpret(self.roots, self.inputs | sizes)


computation_of = cache(Computation)


def assert_within_rounding(results, expected):
    """For sums whose terms are about as large as their results. Whatever is not float32 must be equal."""
    assert results is not None, "the engine declined"
    for number, (got, want) in enumerate(zip(results, expected, strict=True)):
        where = f"result {number}"
        assert (got.shape, got.dtype) == (want.shape, want.dtype), where
        if want.dtype == np.float32:
            np.testing.assert_allclose(got, want, rtol=1e-5, atol=2e-5, err_msg=where)
        elif want.dtype.kind in "biu":
            np.testing.assert_array_equal(got, want, where)
        else:
            np.testing.assert_array_equal(got.astype(np.float32), want.astype(np.float32), where)
