"""How codes stand for floats.

TensorFlow has two spellings of each conversion, which round differently: one for single values, mostly in
float64, and one for whole tensors, in float32. Each op must use the one that it does there.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from tfless.ir.dtypes import FLOAT32, FLOAT64, INT64, Array, DType
from tfless.kernels.array.quantization import round_half_away
from tfless.kernels.checks import require, scalar

Quantized = tuple[Array, np.float32, np.float32]
"""Codes, and the least and greatest floats that their dtype stands for."""

_LARGEST_FLOAT32_IN_INT32 = 2**31 - 128


class Coding(NamedTuple):
    """The codes of an integer dtype, spread evenly from `low` to `high`."""

    dtype: DType
    low: np.float32
    high: np.float32

    @classmethod
    def of(cls, dtype: DType, low: Array, high: Array) -> Coding:
        return cls(dtype, np.float32(scalar(low, "a range's min")), np.float32(scalar(high, "a range's max")))

    @classmethod
    def proper(cls, dtype: DType, low: Array, high: Array) -> Coding:
        coding = cls.of(dtype, low, high)
        require(coding.high > coding.low, "a range's max must be larger than its min")
        return coding

    @property
    def lowest(self) -> int:
        return int(np.iinfo(self.dtype).min)

    @property
    def highest(self) -> int:
        return int(np.iinfo(self.dtype).max)

    @property
    def steps(self) -> int:
        return self.highest - self.lowest

    @property
    def step(self) -> np.float32:
        """The difference between the values of two adjacent codes."""
        return (self.high - self.low) / np.float32(self.steps)

    def labelled(self, codes: Array) -> Quantized:
        return codes.astype(self.dtype, copy=False), self.low, self.high

    def unclamped_code(self, value: Any) -> int:
        if self.low == self.high:
            return self.lowest
        density = (self.steps + 1) / self._padded_span()
        levels = round_half_away(FLOAT64.type(value) * density) - round_half_away(self.low * density)
        require(np.isfinite(levels), "a range is not finite")
        return int(levels) + self.lowest

    def code(self, value: Any) -> int:
        return min(max(self.unclamped_code(value), self.lowest), self.highest)

    def value(self, code: int) -> np.float32:
        if self.low == self.high:
            return self.low
        step = self._padded_span() / (self.steps + 1)
        start = round_half_away(self.low / np.float32(step)) * np.float32(step)
        return np.float32(start + (np.float64(np.float32(code)) - self.lowest) * step)

    def _padded_span(self) -> np.float64:
        return np.float64(self.high - self.low) * ((self.steps + 1) / self.steps)

    def codes(self, values: Array) -> Array:
        density = np.float32(0 if self.low == self.high else self.steps / np.float64(self.high - self.low))
        levels = round_half_away(values * density) - (round_half_away(self.low * density) - self.lowest)
        return np.clip(levels, self.lowest, min(self.highest, _LARGEST_FLOAT32_IN_INT32)).astype(self.dtype)

    def values(self, codes: Array) -> Array:
        step = np.float32(np.float64(self.high - self.low) / self.steps)
        start = self.low if self.low == self.high else round_half_away(self.low / step) * step
        return (start - self.lowest * step) + codes.astype(FLOAT32) * step

    def from_zero(self, codes: Array) -> Array:
        """How many steps each code lies above the one for zero."""
        return codes.astype(INT64) - self.unclamped_code(0)
