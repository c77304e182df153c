"""TensorFlow's random number generator.

Philox turns a 64-bit key and a 128-bit counter into a block of four 32-bit words, so a position in
its stream is just that pair.
"""

from __future__ import annotations

import os
from collections.abc import Iterator

from tfless.ir.dtypes import Array
from tfless.native.numeric import philox
from tfless.resources.locking import Lockable

_MASK = 2**64 - 1
_BLOCKS_A_REFILL = 64


def position_of(seed: int, seed2: int) -> tuple[int, int]:
    """The key and counter at which the stream of a pair of signed or unsigned seeds starts."""
    return int(seed) & _MASK, (int(seed2) & _MASK) << 64


def random_seed() -> int:
    return int.from_bytes(os.urandom(8), "little", signed=True)


def words(seed: int, seed2: int, count: int) -> Array:
    """The first `count` words of the seeds' stream, as uint32. Zeros are seeds like any other."""
    return philox.words(*position_of(seed, seed2), count)


def pair_at(seed: int, seed2: int, index: int) -> tuple[int, int]:
    """Of the seeds' stream taken two words at a time, the pair with this index."""
    key, counter = position_of(seed, seed2)
    block, half = divmod(index, 2)
    first, second = philox.words(key, counter + block, 4).reshape(2, 2)[half].tolist()
    return first, second


def word_stream(seed: int, seed2: int) -> Iterator[int]:
    """All the words of the seeds' stream, one at a time. Zeros are seeds like any other."""
    return words_from(*position_of(seed, seed2))


def words_from(key: int, counter: int) -> Iterator[int]:
    while True:
        yield from philox.words(key, counter, 4 * _BLOCKS_A_REFILL).tolist()
        counter += _BLOCKS_A_REFILL


class Generator(Lockable):
    """The state of a random op. Two zero seeds ask for different numbers in every process.

    Such an op starts from `stand_ins`, if there are any, and still draws other numbers after a fork.
    """

    def __init__(self, seed: int, seed2: int, stand_ins: tuple[int, int] | None = None) -> None:
        super().__init__()
        self._seeded = bool(seed or seed2)
        seeds = (seed, seed2) if self._seeded else stand_ins
        self._key, self._counter = position_of(*seeds) if seeds else _random_position()

    def reserve(self, blocks: int) -> tuple[int, int]:
        """The key and counter of a stretch of the stream that no other caller gets."""
        with self.lock:
            counter = self._counter
            self._counter = counter + blocks
        return self._key, counter

    def after_fork(self) -> None:
        super().after_fork()
        if not self._seeded:
            self._key, self._counter = _random_position()


def _random_position() -> tuple[int, int]:
    return position_of(random_seed(), random_seed())
