"""Gamma, Poisson and binomial samples, the same ones as TensorFlow's.

Each sample has a stretch of the Philox stream to itself, so all can be attempted at once, and then again
those that were rejected. A function takes a vector of parameters, one for each sample, and gives float64.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import FLOAT64, INT64, Array
from tfless.kernels.random.distributions import BLOCKS_A_SAMPLE, Position
from tfless.native.numeric import philox, special
from tfless.resources.runs import current_run

_LARGE_MEAN = 10
"""From here on, rejection is faster than counting events."""

_BLOCKS_A_SMALL_BINOMIAL = 42
_MOST_ATTEMPTS = 1000


class _Stretches:
    """One stream for each sample. A block gives two doubles, of which the second is used first."""

    def __init__(self, position: Position, starts: Array) -> None:
        self._position, self._offsets = position, starts.astype(INT64)
        self._spare_uniforms, self._spare_normals = np.full((2, len(starts)), np.nan)

    def uniform(self, samples: Array) -> Array:
        return self._draw(samples, self._spare_uniforms, lambda first, second: (first, second))

    def normal(self, samples: Array) -> Array:
        return self._draw(samples, self._spare_normals, _box_muller)

    def _draw(self, samples: Array, spares: Array, convert: Callable[..., tuple[Array, Array]]) -> Array:
        drawn = spares[samples]
        spares[samples] = np.nan
        is_new = np.isnan(drawn)
        refilled = samples[is_new]
        words = philox.blocks(*self._position, self._offsets[refilled])
        self._offsets[refilled] += 1
        fractions = ((words[:, 0::2] & 0xFFFFF) * 2.0**32 + words[:, 1::2]) * 2.0**-52
        spares[refilled], drawn[is_new] = convert(*fractions.T)
        return drawn


def _box_muller(first: Array, second: Array) -> tuple[Array, Array]:
    radius, angle = np.sqrt(-2 * np.log(np.maximum(first, 1e-7))), 2 * np.pi * second
    return np.sin(angle) * radius, np.cos(angle) * radius


def _until_accepted(result: Array, wanted: Array, attempt: Callable[[Array], tuple[Array, Array]]) -> None:
    """Fill `result` where `wanted`. For the numbers of some samples, `attempt` gives values and verdicts."""
    pending = np.flatnonzero(wanted)
    for _ in range(_MOST_ATTEMPTS):
        if not pending.size:
            return
        current_run().check()
        values, is_accepted = attempt(pending)
        result[pending[is_accepted]] = values[is_accepted]
        pending = pending[~is_accepted]
    raise InvalidArgumentError("a parameter is too large for a sample to fit the dtype")


def gamma(position: Position, alphas: Array) -> Array:
    """By Marsaglia and Tsang (2000)."""
    alphas = alphas.astype(FLOAT64)
    streams = _Stretches(position, np.arange(len(alphas)) * BLOCKS_A_SAMPLE)
    result = np.empty(len(alphas))

    def attempt(samples: Array) -> tuple[Array, Array]:
        alpha = alphas[samples]
        d = alpha + np.where(alpha < 1, 2 / 3, -1 / 3)
        x = streams.normal(samples)
        v = (1 + x / 3 / np.sqrt(d)) ** 3
        is_candidate = ~(v <= 0)
        u = np.ones(len(samples))
        u[is_candidate] = streams.uniform(samples[is_candidate])
        fits = (u < 1 - 0.0331 * x**4) | (np.log(u) < x * x / 2 + d * (1 - v + np.log(v)))
        return d * v, is_candidate & fits

    _until_accepted(result, alphas != 1, attempt)
    exponential, small = np.flatnonzero(alphas == 1), np.flatnonzero(alphas < 1)
    result[exponential] = -np.log1p(-streams.uniform(exponential))
    result[small] *= streams.uniform(small) ** (1 / alphas[small])
    return result


def poisson(position: Position, rates: Array, largest: float) -> Array:
    """By counting events, or by Hörmann's transformed rejection (1993). No sample exceeds `largest`."""
    rates = rates.astype(FLOAT64)
    streams = _Stretches(position, np.arange(len(rates)) * BLOCKS_A_SAMPLE)
    result = rates.copy()
    products, events = np.ones(len(rates)), np.full(len(rates), -1.0)

    def count(samples: Array) -> tuple[Array, Array]:
        products[samples] *= streams.uniform(samples)
        events[samples] += 1
        return events[samples], products[samples] <= np.exp(-rates[samples])

    def attempt(samples: Array) -> tuple[Array, Array]:
        rate = rates[samples]
        b = 0.931 + 2.53 * np.sqrt(rate)
        a = -0.059 + 0.02483 * b
        u, v = streams.uniform(samples) - 0.5, streams.uniform(samples)
        margin = 0.5 - abs(u)
        k = np.floor((2 * a / margin + b) * u + rate + 0.43)
        is_sure = (margin >= 0.07) & (v <= 0.9277 - 3.6224 / (b - 2))
        is_hopeless = (k < 0) | ((margin < 0.013) & (v > margin))
        height = np.log(v * (1.1239 + 1.1328 / (b - 3.4)) / (a / margin**2 + b))
        fits = height <= k * np.log(rate) - rate - special.log_gamma(k + 1)
        return k, (k <= largest) & (is_sure | (fits & ~is_hopeless))

    _until_accepted(result, rates < _LARGE_MEAN, count)
    _until_accepted(result, (rates >= _LARGE_MEAN) & (rates < np.inf), attempt)
    return result


def _stirling_error(k: Array) -> Array:
    """What Stirling's formula lacks of log k!."""
    n = k + 1
    exact = special.log_gamma(n) - ((k + 0.5) * np.log(n) - n + 0.5 * np.log(2 * np.pi))
    return np.where(k < 10, exact, (1 / 12 - (1 / 360 - 1 / 1260 / n**2) / n**2) / n)


def binomial(position: Position, counts: Array, probabilities: Array) -> Array:
    """By adding waiting times, or by Hörmann's transformed rejection (1993), for the rarer outcome."""
    is_flipped = probabilities > 0.5
    rarer = np.where(is_flipped, 1 - probabilities, probabilities)
    is_large = counts * rarer >= _LARGE_MEAN
    is_random = (counts > 0) & (rarer > 0) & np.isfinite(counts)
    counts, rarer = counts.astype(FLOAT64), rarer.astype(FLOAT64)
    starts = np.arange(len(counts)) * np.where(is_large, BLOCKS_A_SAMPLE, _BLOCKS_A_SMALL_BINOMIAL)
    streams = _Stretches(position, starts)
    result = np.where(np.isnan(rarer) | np.isnan(counts), np.nan, 0)
    trials, events = np.zeros(len(counts)), np.full(len(counts), -1.0)

    def wait(samples: Array) -> tuple[Array, Array]:
        trials[samples] += np.ceil(np.log(streams.uniform(samples)) / np.log1p(-rarer[samples]))
        events[samples] += 1
        return events[samples], trials[samples] > counts[samples]

    def attempt(samples: Array) -> tuple[Array, Array]:
        n, p = counts[samples], rarer[samples]
        deviation, odds, mode = np.sqrt(n * p * (1 - p)), p / (1 - p), np.floor((n + 1) * p)
        b = 1.15 + 2.53 * deviation
        a = -0.0873 + 0.0248 * b + 0.01 * p
        u, v = streams.uniform(samples) - 0.5, streams.uniform(samples)
        margin = 0.5 - abs(u)
        k = np.floor((2 * a / margin + b) * u + n * p + 0.5)
        is_sure = (margin >= 0.07) & (v <= 0.92 - 4.2 / b)
        height = np.log(v * (2.83 + 5.1 / b) * deviation / (a / margin**2 + b))
        bound = (mode + 0.5) * np.log((mode + 1) / (odds * (n - mode + 1)))
        bound += (n + 1) * np.log((n - mode + 1) / (n - k + 1))
        bound += (k + 0.5) * np.log(odds * (n - k + 1) / (k + 1))
        bound += (
            _stirling_error(mode) + _stirling_error(n - mode) - _stirling_error(k) - _stirling_error(n - k)
        )
        return k, is_sure | ((k >= 0) & (k <= n) & (height <= bound))

    _until_accepted(result, is_random & ~is_large, wait)
    _until_accepted(result, is_random & is_large, attempt)
    return np.where(counts <= 0, 0, np.where(is_flipped, counts - result, result))
