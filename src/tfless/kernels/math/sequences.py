"""Evenly spaced numbers."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import Array
from tfless.kernels import checks
from tfless.kernels.registry import kernel

_MAX_LENGTH = 2**63 - 1


def range_length(start: Array, limit: Array, delta: Array) -> int:
    first, last = checks.single(start, "start"), checks.single(limit, "limit")
    step = checks.single(delta, "delta")
    if not ((step > 0 and first <= last) or (step < 0 and first >= last)):
        raise InvalidArgumentError(f"steps of {step} do not lead from {first} to {last}")
    length: Any
    if start.dtype.kind in "iu":
        length = -((first - last) // step)
    else:
        # The rounding of this quotient decides whether the last element is there.
        length = np.ceil(abs((limit - start) / delta)).item()
    checks.require(length <= _MAX_LENGTH, "the range is too long")
    return int(length)


@kernel("Range")
def range_(start: Array, limit: Array, delta: Array) -> Array:
    length = range_length(start, limit, delta)
    if start.dtype.kind in "iu" and delta.item() == 1:
        return np.arange(start.item(), limit.item(), dtype=start.dtype)
    return np.arange(length).astype(start.dtype) * delta + start


@kernel("LinSpace")
def lin_space(start: Array, stop: Array, num: Array) -> Array:
    checks.require(start.ndim == stop.ndim == 0, "start and stop must be scalars")
    count = checks.scalar(num, "num")
    checks.require(count > 0, "num must be positive")
    step = (stop - start) / start.dtype.type(count - 1)
    points = np.arange(count).astype(start.dtype) * step + start
    points[-1] = stop
    points[0] = start
    return points
