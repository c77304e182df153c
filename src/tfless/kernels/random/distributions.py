"""Samples from a position in the Philox stream, made from its words just as TensorFlow makes them."""

from __future__ import annotations

import numpy as np

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import FLOAT32, FLOAT64, Array, DType
from tfless.native.numeric import philox

Position = tuple[int, int]
"""A key and a counter."""

BLOCKS_A_SAMPLE = 256
"""How far a stateful op moves its stream on for each sample, whatever it really uses."""


def uniform(position: Position, count: int, dtype: DType) -> Array:
    """Random mantissa bits, read as a fraction."""
    if dtype == FLOAT32:
        return philox.floats(*position, count)
    if dtype == FLOAT64:
        high, low = philox.words(*position, 2 * count).reshape(count, 2).T
        return ((high & 0xFFFFF) * 2.0**32 + low) * 2.0**-52
    steps = 2**10 if dtype == np.float16 else 2**7
    return (philox.words(*position, count) % steps / steps).astype(dtype)


def normal(position: Position, count: int, dtype: DType, truncated: bool = False) -> Array:
    return philox.normals(*position, count, dtype == FLOAT64, truncated).astype(dtype, copy=False)


def truncated_normal(position: Position, count: int, dtype: DType) -> Array:
    return normal(position, count, dtype, truncated=True)


def random_bits(position: Position, count: int, dtype: DType) -> Array:
    return philox.words(*position, count * dtype.itemsize // 4).view(dtype)


def check_interval(low: Array, high: Array, count: int) -> None:
    if low.ndim or high.ndim:
        raise InvalidArgumentError("minval and maxval must be scalars")
    if count and low >= high:
        raise InvalidArgumentError(f"minval {low} must be less than maxval {high}")


def integers(position: Position, count: int, low: Array, high: Array) -> Array:
    bits = random_bits(position, count, np.dtype(f"u{low.itemsize}"))
    return (bits % (int(high) - int(low))).view(low.dtype) + low if count else bits.view(low.dtype)


def can_shuffle(value: Array) -> bool:
    return value.size > 1 and len(value) > 1


def shuffled(position: Position, value: Array) -> Array:
    return value.take(philox.permutation(*position, len(value)), axis=0)


def sample_count(logits: Array, num_samples: Array) -> int:
    """The number of samples for each row of logits, once both are checked."""
    if logits.ndim != 2 or not logits.shape[1]:
        raise InvalidArgumentError("the logits must be a matrix with at least one class")
    if num_samples.ndim or num_samples < 0:
        raise InvalidArgumentError("the number of samples must be a scalar and not negative")
    return int(num_samples)


def categorical(position: Position, logits: Array, count: int, dtype: DType) -> Array:
    """Classes whose logits are not finite are never drawn."""
    logits = logits.astype(FLOAT64)
    logits[~np.isfinite(logits)] = -np.inf
    peaks = logits.max(axis=1, keepdims=True, initial=np.finfo(FLOAT64).min)
    totals = np.exp(logits - peaks).cumsum(axis=1)
    targets = uniform(position, len(logits) * count, FLOAT64).reshape(len(logits), count) * totals[:, -1:]
    # Complex numbers sort by their real part first, so one search serves all the rows.
    rows = np.arange(len(logits))[:, None]
    found = (rows + 1j * totals).ravel().searchsorted(rows + 1j * targets, side="right")
    return (found - rows * logits.shape[1]).astype(dtype, copy=False)
