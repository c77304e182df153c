"""Random numbers taken one at a time, in the order in which TensorFlow takes them."""

from __future__ import annotations

import math

import numpy as np

from tfless.kernels.random.distributions import Position
from tfless.resources import philox

WORDS_A_BLOCK = 4


def blocks_for(words: int) -> int:
    return math.ceil(words / WORDS_A_BLOCK)


class Draws:
    def __init__(self, position: Position) -> None:
        self._words = philox.words_from(*position)

    def float32(self) -> np.float32:
        """In [0, 1)."""
        return np.float32((next(self._words) & 0x7FFFFF) * 2.0**-23)

    def float64(self) -> float:
        """In [0, 1)."""
        high = next(self._words) & 0xFFFFF
        return (high << 32 | next(self._words)) * 2.0**-52

    def below(self, limit: int, bits: int = 32) -> int:
        """An integer in [0, limit), made from 32 or 64 bits. The draws that would bias it are rejected."""
        least = (1 << bits) % limit
        while True:
            drawn = next(self._words)
            if bits == 64:
                drawn |= next(self._words) << 32
            if drawn >= least:
                return drawn % limit
