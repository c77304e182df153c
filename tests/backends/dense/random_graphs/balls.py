"""Ball arithmetic: each value of a tensor as a float64 centre, and a radius that covers all rounding.

A radius of 0 means just the centre, be it NaN, an infinity or a zero of that sign. An infinite radius means
that anything is right, as after an overflow, or past a comparison that rounding could turn. Integers and
booleans keep their dtype, and are either exact or unknown.
"""

from functools import lru_cache
from typing import NamedTuple

import ml_dtypes
import numpy as np
from backends.dense.random_graphs.values import FLOAT16, FLOAT32, FLOAT64, FLOATS

import tfless
from tfless import ops


class Ball(NamedTuple):
    centre: np.ndarray
    radius: np.ndarray
    dtype: np.dtype
    """Of the tensor that it describes."""
    terms: int = 0
    """The length of its sums, if it is a product. An engine may start them from what is added later."""

    @property
    def unknown(self):
        return np.isinf(self.radius)

    @property
    def low(self):
        return np.where(self.radius == 0, self.centre, self.centre - self.radius)

    @property
    def high(self):
        return np.where(self.radius == 0, self.centre, self.centre + self.radius)

    @property
    def size(self):
        """The greatest magnitude, or 0 where that is not finite."""
        return finite_part(np.abs(self.centre) + self.radius)

    def touches(self, value):
        return np.abs(self.centre - value) <= self.radius

    def holds(self, x):
        x = np.asarray(x, self.centre.dtype)
        if self.dtype not in FLOATS:
            return self.unknown | (x == self.centre)
        is_near = (self.radius > 0) & (np.abs(x - self.centre) <= self.radius)
        return self.unknown | is_near | identical(x, self.centre)

    def forgetting(self, where):
        return ball(self.centre, np.where(where, np.inf, self.radius), self.dtype)._replace(terms=self.terms)


def ball(centre, radius, dtype):
    """A radius that is NaN counts as infinite."""
    centre, radius = np.broadcast_arrays(centre, radius)
    radius = np.where(np.isnan(radius), np.inf, radius)
    return Ball(np.where(np.isinf(radius), centre.dtype.type(0), centre), radius, dtype)


def exact(x):
    x = np.asarray(x)
    return Ball(x.astype(FLOAT64) if x.dtype in FLOATS else x, np.zeros(x.shape), x.dtype)


def identical(a, b):
    return ((a == b) & (np.signbit(a) == np.signbit(b))) | (np.isnan(a) & np.isnan(b))


def finite_part(x):
    return np.where(np.isfinite(x), x, 0.0)


def spread(centre, samples):
    """How far the samples lie from the centre. It is NaN or infinite if only some of them are finite."""
    radius = 0.0
    for x in samples:
        is_same = (x == centre) | (np.isnan(x) & np.isnan(centre))
        radius = np.maximum(radius, np.where(is_same, 0.0, np.abs(x - centre)))
    return radius


class Precision(NamedTuple):
    epsilon: float
    tiny: float
    """What underflow can lose. Only float16's denormals are not flushed."""
    largest: float


@lru_cache
def precision(dtype):
    limits = ml_dtypes.finfo(dtype)
    tiny = limits.smallest_subnormal if dtype == FLOAT16 else limits.tiny
    return Precision(float(limits.eps), float(tiny), float(limits.max))


def working_dtype(dtype):
    """Within one op, halves are computed in float32."""
    return FLOAT64 if dtype == FLOAT64 else FLOAT32


def rounded(centre, radius, dtype, roundings=1):
    """The ball of a result that is stored as `dtype`. The sign of a computed zero is left open."""
    epsilon, tiny, largest = precision(dtype)
    is_finite = np.isfinite(centre)
    size = np.abs(finite_part(centre)) + radius
    radius = np.where(is_finite | ~np.isfinite(radius), radius + size * epsilon * roundings + tiny, 0.0)
    # An engine that keeps more precision between two ops need not overflow.
    return ball(centre, np.where(size * (1 + epsilon) > largest, np.inf, radius), dtype)


def evaluate(op, *inputs, **attrs):
    """One op's outputs in the kernels. An input is an array or a list of arrays."""
    if op.startswith("MaxPool3D") and inputs[0].dtype == FLOAT64:  # It has no kernel for float64.
        return [y.astype(FLOAT64) for y in evaluate(op, *(x.astype(FLOAT32) for x in inputs), **attrs)]
    dtypes = tuple(
        tuple(x.dtype for x in given) if isinstance(given, list) else given.dtype for given in inputs
    )
    frozen = tuple((name, tuple(x) if isinstance(x, list) else x) for name, x in attrs.items())
    session, feeds, fetches = _session_of_one_op(op, dtypes, frozen)
    arrays = [x for given in inputs for x in (given if isinstance(given, list) else [given])]
    return [np.asarray(x) for x in session.run(fetches, dict(zip(feeds, arrays)))]


@lru_cache(4096)
def _session_of_one_op(op, dtypes, attrs):
    scope, feeds = tfless.Scope(tfless.Graph()), []

    def placeholder(dtype):
        if isinstance(dtype, tuple):
            return list(map(placeholder, dtype))
        output = ops.Placeholder(scope, dtype=dtype).output
        feeds.append(output.name)
        return output

    outputs = getattr(ops, op)(scope, *map(placeholder, dtypes), **dict(attrs)).operation.outputs
    return tfless.Session(scope.graph, compile="never"), feeds, [x.name for x in outputs]
