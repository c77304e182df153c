"""Random ops whose numbers depend only on their inputs: two seeds, or a key and a counter."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from tfless.errors import InvalidArgumentError, UnimplementedError
from tfless.ir.dtypes import Array, DType
from tfless.kernels import checks
from tfless.kernels.random import distributions
from tfless.kernels.random.distributions import Position
from tfless.kernels.registry import Effect, kernel
from tfless.native.numeric import philox

_PHILOX, _THREEFRY, _ANY_ALGORITHM = 1, 2, 3
_SCRAMBLING_KEY = 0x02461E29_3EC8F720


def check_algorithm(algorithm: Array) -> None:
    number = checks.scalar(algorithm, "the algorithm")
    if number == _THREEFRY:
        raise UnimplementedError("the ThreeFry algorithm is not supported")
    if number not in (_PHILOX, _ANY_ALGORITHM):
        raise InvalidArgumentError(f"the algorithm must be Philox (1) or automatic (3), not {algorithm}")


def from_seeds(seeds: Array) -> Position:
    """Seeds are scrambled first, so that similar ones give unrelated streams."""
    if seeds.shape != (2,):
        raise InvalidArgumentError("the seed must have shape [2]")
    low, high = seeds.astype(np.uint64).tolist()
    key, counter = philox.words(_SCRAMBLING_KEY, high << 64 | low, 4).view(np.uint64).tolist()
    return key, counter << 64


def from_key(key: Array, counter: Array, algorithm: Array) -> Position:
    check_algorithm(algorithm)
    if key.shape != (1,) or counter.ndim != 1 or len(counter) < 2:
        raise InvalidArgumentError("the key must have shape [1], and the counter at least [2]")
    return key.item(0), counter.item(1) << 64 | counter.item(0)


@kernel("StatelessRandomGetKeyCounter")
def key_and_counter(seeds: Array) -> tuple[Array, Array]:
    key, counter = from_seeds(seeds)
    return np.array([key], np.uint64), np.array([0, counter >> 64], np.uint64)


@kernel("StatelessRandomGetAlg", effect=Effect.PURE)
def default_algorithm() -> np.int32:
    return np.int32(_PHILOX)


@kernel("StatelessRandomGetKeyCounterAlg")
def key_counter_and_algorithm(seeds: Array) -> tuple[Array, Array, np.int32]:
    return *key_and_counter(seeds), default_algorithm()


def _register(op: str, draw: Callable[[Position, int, DType], Array]) -> None:
    @kernel(op)
    def seeded(shape: Array, seeds: Array, *, dtype: DType) -> Array:
        sizes = checks.sizes(shape, "the shape")
        return draw(from_seeds(seeds), math.prod(sizes), dtype).reshape(sizes)

    @kernel(f"{op}V2")
    def keyed(shape: Array, key: Array, counter: Array, algorithm: Array, *, dtype: DType) -> Array:
        sizes = checks.sizes(shape, "the shape")
        return draw(from_key(key, counter, algorithm), math.prod(sizes), dtype).reshape(sizes)


_register("StatelessRandomUniform", distributions.uniform)
_register("StatelessRandomNormal", distributions.normal)
_register("StatelessTruncatedNormal", distributions.truncated_normal)
_register("StatelessRandomUniformFullInt", distributions.random_bits)


def _integers(position: Position, shape: Array, low: Array, high: Array) -> Array:
    sizes = checks.sizes(shape, "the shape")
    count = math.prod(sizes)
    distributions.check_interval(low, high, count)
    return distributions.integers(position, count, low, high).reshape(sizes)


@kernel("StatelessRandomUniformInt")
def seeded_integers(shape: Array, seeds: Array, low: Array, high: Array) -> Array:
    return _integers(from_seeds(seeds), shape, low, high)


@kernel("StatelessRandomUniformIntV2")
def keyed_integers(
    shape: Array, key: Array, counter: Array, algorithm: Array, low: Array, high: Array
) -> Array:
    return _integers(from_key(key, counter, algorithm), shape, low, high)


@kernel("StatelessShuffle")
def stateless_shuffle(value: Array, key: Array, counter: Array, algorithm: Array) -> Array:
    position = from_key(key, counter, algorithm)
    return distributions.shuffled(position, value) if distributions.can_shuffle(value) else value


@kernel("StatelessMultinomial")
def stateless_multinomial(logits: Array, num_samples: Array, seeds: Array, *, output_dtype: DType) -> Array:
    count = distributions.sample_count(logits, num_samples)
    return distributions.categorical(from_seeds(seeds), logits, count, output_dtype)
