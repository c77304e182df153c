"""The engine's functions over the whole range of float32, against float64."""

import re
from functools import cache
from pathlib import Path

import numpy as np
from native.dense.programs import Computation

from tfless.backends.dense.ir.arithmetic import apply
from tfless.backends.dense.ir.functions import FUNCTIONS

_HEADER = Path(__file__).parents[3] / "src/tfless/native/dense/functions.h"
_IR_NAMES = {
    "acosh": "arccosh", "asinh": "arcsinh", "atan2": "arctan2", "atanh": "arctanh", "hypotenuse": "hypot",
}  # fmt: skip
_BINARY = ("arctan2", "hypot", "power")
_FLOAT32 = np.finfo(np.float32)
_BEYOND_LARGEST = 2.0**128
_EDGES = (0, 1e-5, 0.5, 0.9, 1, 2, 3, 4, 10, 20, 80, 87.33654, 88.72284, 89.41599, 1e5, 2**24, 1e9, 2**30)


def _stated_bounds():
    """A comment states the bound of the next function or, with "each", of all up to the next comment."""
    bounds = {}
    for section in _HEADER.read_text().split("\n/* "):
        if stated := re.match(r"(\d+) ulps( each)?", section):
            names = re.findall(r"^INLINE Floats (?:vector_)?(\w+)", section, re.MULTILINE)
            for name in names if stated[2] else names[:1]:
                bounds[_IR_NAMES.get(name, name)] = int(stated[1])
    return bounds


BOUNDS = _stated_bounds()


def _flushed(x):
    return np.where(np.abs(x) < _FLOAT32.tiny, np.copysign(0, x), x).astype(np.float32)


def _neighbours(points, reach):
    bits = np.float32(points).view(np.uint32)[:, None] + np.arange(-reach, reach + 1).astype(np.uint32)
    return bits.ravel().view(np.float32)


def _special_numbers(reach):
    near_edges = _neighbours([*_EDGES, _FLOAT32.tiny, _FLOAT32.max, np.inf], reach)
    quiet = np.where(np.isnan(near_edges), np.float32(np.nan), near_edges)
    return np.concatenate([quiet, -quiet])


def _any_numbers(random, count):
    """Each binade is as likely as any other."""
    sizes = random.integers(0, np.float32(np.inf).view(np.uint32), count, np.uint32).view(np.float32)
    return sizes * random.choice(np.float32([-1, 1]), count)


def _moderate_numbers(random, count):
    return np.float32(2 ** random.uniform(-8, 7, count) * random.choice([-1, 1], count))


@cache
def _single_operands(count, seed):
    random = np.random.default_rng(seed)
    quarter_turns = _neighbours(np.arange(1, 64_000, 7) * (np.pi / 2), 1)
    parts = _any_numbers(random, count), _moderate_numbers(random, count), quarter_turns, _special_numbers(99)
    return [_flushed(np.concatenate(parts))]


@cache
def _pairs_of_operands(count, seed):
    random = np.random.default_rng(seed)
    wide, moderate = _any_numbers(random, count), _moderate_numbers(random, count)
    with np.errstate(all="ignore"):
        alike = wide * moderate
        exponents = np.float32(random.uniform(-90, 90, count) / np.log(np.abs(moderate)))
    pairs = [
        (wide, wide[::-1]),
        (wide, alike),
        (moderate, moderate[::-1]),
        (np.abs(moderate), exponents),
        (moderate, np.rint(exponents)),
        [grid.ravel() for grid in np.meshgrid(_special_numbers(1), _special_numbers(1))],
    ]
    return [_flushed(np.concatenate(parts)) for parts in zip(*pairs)]


def _errors_in_ulps(got, exact):
    """An infinity counts as the number after the largest. Near the denormals, zero is right too."""
    got, exact = (np.clip(x.astype(np.float64), -_BEYOND_LARGEST, _BEYOND_LARGEST) for x in (got, exact))
    _, exponents = np.frexp(np.clip(np.abs(exact), _FLOAT32.tiny, _FLOAT32.max))
    distances = np.where(got == 0, np.maximum(np.abs(exact) - _FLOAT32.tiny, 0), np.abs(got - exact))
    errors = distances / np.ldexp(1.0, exponents - 24)
    errors[np.signbit(got) != np.signbit(exact)] = np.inf
    return np.where(np.isnan(exact), np.where(np.isnan(got), 0, np.inf), np.nan_to_num(errors, nan=np.inf))


class Sweep:
    def __init__(self, name, count=1 << 17, seed=0):
        self.name = name
        self.operands = (_pairs_of_operands if name in _BINARY else _single_operands)(count, seed)
        self.computation = Computation(lambda c: apply(name, *map(c.input, self.operands)))
        with np.errstate(all="ignore"):
            self.exact = FUNCTIONS[name](*(x.astype(np.float64) for x in self.operands))

    def worst(self, results):
        """The largest error, and the operands that have it."""
        with np.errstate(all="ignore"):
            errors = _errors_in_ulps(results[0], self.exact)
        position = errors.argmax()
        return float(errors[position]), [float(x[position]) for x in self.operands]

    def assert_within_bound(self, results):
        error, operands = self.worst(results)
        assert error <= BOUNDS[self.name], f"{self.name}{operands} is off by {error:.2f} ulps"
