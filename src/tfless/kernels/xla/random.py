"""XLA's generator of random bits, by Philox or ThreeFry (Salmon et al., 2011)."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from tfless.ir.dtypes import Array, DType
from tfless.kernels import checks
from tfless.kernels.registry import kernel
from tfless.native.numeric import philox

_PHILOX, _THREEFRY, _ANY_ALGORITHM = 1, 2, 3
_ROTATIONS = ((13, 15, 26, 6), (17, 29, 16, 24))
_KEY_PARITY = 0x1BD11BDA
_WORD = 2**32
_DOUBLE_WORD = 2**64


@kernel("XlaRngBitGenerator")
def bit_generator(algorithm: Array, state: Array, shape: Array, *, dtype: DType) -> tuple[Array, Array]:
    """The state is a key and a counter. Gives the next state, and the bits."""
    number, sizes = checks.scalar(algorithm, "the algorithm"), checks.sizes(shape, "the shape")
    checks.require(number in (_PHILOX, _THREEFRY, _ANY_ALGORITHM), f"there is no algorithm {number}")
    checks.require(state.shape in ((2,), (3,)), "the state must have two or three entries")
    generate = _threefry_bits if number == _THREEFRY else _philox_bits
    following, bits = generate(state.tolist(), sizes, dtype.itemsize == 8)
    return np.array(following, np.uint64), bits.astype(dtype)


def _philox_bits(state: list[int], shape: Sequence[int], is_wide: bool) -> tuple[list[int], Array]:
    """A state of two entries uses its key as the high half of the counter too."""
    key, low = state[:2]
    counter = (state[2] if len(state) == 3 else key) * _DOUBLE_WORD + low
    words = philox.words(key, counter, math.prod(shape) * (2 if is_wide else 1))
    high, low = divmod(counter + math.ceil(len(words) / 4), _DOUBLE_WORD)
    bits = words.view(np.uint64) if is_wide else words
    return [key, low, high % _DOUBLE_WORD][: len(state)], bits.reshape(shape)


def _threefry_bits(state: list[int], shape: Sequence[int], is_wide: bool) -> tuple[list[int], Array]:
    """Each count gives two words. Unless they make one number, they are neighbours along one axis."""
    key, counter = state[:2]
    sizes = list(shape) or [1]
    even_axes = [axis for axis, size in enumerate(sizes) if size % 2 == 0]
    axis = even_axes[0] if even_axes else sizes.index(max(sizes))
    halved = [*sizes[:axis], math.ceil(sizes[axis] / 2), *sizes[axis + 1 :]]
    count = math.prod(sizes if is_wide else halved)
    first, second = _threefry(key, np.arange(count, dtype=np.uint64) + counter)
    if is_wide:
        bits = np.stack([first, second], axis=-1).view(np.uint64)
    else:
        pairs = np.stack([first.reshape(halved), second.reshape(halved)], axis=axis + 1)
        merged = pairs.reshape(*sizes[:axis], 2 * halved[axis], *sizes[axis + 1 :])
        bits = merged[tuple(map(slice, sizes))]
    return [key, (counter + count) % _DOUBLE_WORD], bits.reshape(shape)


def _threefry(key: int, counts: Array) -> tuple[Array, Array]:
    """ThreeFry 2x32, with 20 rounds."""
    high, low = divmod(key, _WORD)
    keys = low, high, low ^ high ^ _KEY_PARITY
    first: Array = counts.astype(np.uint32) + low
    second: Array = (counts >> 32).astype(np.uint32) + high
    for stage in range(1, 6):
        for rotation in _ROTATIONS[(stage - 1) % 2]:
            first = first + second
            second = ((second << rotation) | (second >> (32 - rotation))) ^ first
        first = first + keys[stage % 3]
        second = second + (keys[(stage + 1) % 3] + stage) % _WORD
    return first, second
