"""Random ops that keep their place in the stream from one run to the next."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cache

import numpy as np

from tfless.errors import InvalidArgumentError, UnimplementedError
from tfless.ir.dtypes import INT64, Array, DType, is_float, name_of
from tfless.kernels import checks
from tfless.kernels.context import Context
from tfless.kernels.random import distributions
from tfless.kernels.random.distributions import BLOCKS_A_SAMPLE, Position
from tfless.kernels.random.stateless import check_algorithm
from tfless.kernels.registry import kernel, kernel_factory
from tfless.resources.datasets.states import CURRENT_PASS
from tfless.resources.manager import Handle
from tfless.resources.philox import Generator
from tfless.resources.variables import Variable


def generator_of(context: Context, seed: int, seed2: int) -> Callable[[], Generator]:
    """The node's generator, which is not looked up until the node first runs."""
    lasting, name = cache(lambda: context.state(lambda: Generator(seed, seed2))), context.node.name

    def find() -> Generator:
        if (current := CURRENT_PASS.get()) is None:
            return lasting()
        states = current.states
        return states.get(name) or states.setdefault(name, Generator(seed, seed2, current.seeds_for(name)))

    return find


def _register(op: str, draw: Callable[[Position, int, DType], Array]) -> None:
    @kernel_factory(op)
    def bind(*, context: Context, seed: int, seed2: int, dtype: DType) -> Callable[[Array], Array]:
        generator = generator_of(context, seed, seed2)

        def run(shape: Array) -> Array:
            sizes = checks.sizes(shape, "the shape")
            count = math.prod(sizes)
            return draw(generator().reserve(count * BLOCKS_A_SAMPLE), count, dtype).reshape(sizes)

        return run


_register("RandomUniform", distributions.uniform)
_register("RandomStandardNormal", distributions.normal)
_register("TruncatedNormal", distributions.truncated_normal)


@kernel_factory("RandomUniformInt")
def random_uniform_int(*, context: Context, seed: int, seed2: int) -> Callable[..., Array]:
    generator = generator_of(context, seed, seed2)

    def run(shape: Array, low: Array, high: Array) -> Array:
        sizes = checks.sizes(shape, "the shape")
        count = math.prod(sizes)
        distributions.check_interval(low, high, count)
        position = generator().reserve(count * BLOCKS_A_SAMPLE)
        return distributions.integers(position, count, low, high).reshape(sizes)

    return run


@kernel_factory("RandomShuffle")
def random_shuffle(*, context: Context, seed: int, seed2: int) -> Callable[[Array], Array]:
    generator = generator_of(context, seed, seed2)

    def run(value: Array) -> Array:
        if not distributions.can_shuffle(value):
            return value
        swaps = len(value) - 1
        return distributions.shuffled(generator().reserve(math.ceil(swaps / 4)), value)

    return run


@kernel_factory("Multinomial")
def multinomial(*, context: Context, seed: int, seed2: int, output_dtype: DType) -> Callable[..., Array]:
    generator = generator_of(context, seed, seed2)

    def run(logits: Array, num_samples: Array) -> Array:
        count = distributions.sample_count(logits, num_samples)
        reserved = len(logits) * math.ceil(count / 4) * 8
        position = generator().reserve(reserved * BLOCKS_A_SAMPLE)
        return distributions.categorical(position, logits, count, output_dtype)

    return run


@kernel("RngReadAndSkip")
def rng_read_and_skip(handle: Handle, algorithm: Array, delta: Array) -> Array:
    """The variable holds the counter's low and high halves, then the key."""
    check_algorithm(algorithm)
    if delta.ndim:
        raise InvalidArgumentError("delta must be a scalar")
    variable = handle.get(Variable)
    with variable.lock:
        state = variable.value
        if state is None or state.dtype != INT64 or state.ndim != 1 or len(state) < 3:
            raise InvalidArgumentError("the generator's state must be a vector of at least three int64")
        moved = state.copy()
        halves = moved.view(np.uint64)
        counter = (halves.item(1) << 64 | halves.item(0)) + int(delta) * BLOCKS_A_SAMPLE % 2**64
        halves[1], halves[0] = divmod(counter % 2**128, 2**64)
        variable.assign(moved)
    return state[:3]


@kernel("RngSkip")
def rng_skip(handle: Handle, algorithm: Array, delta: Array) -> None:
    rng_read_and_skip(handle, algorithm, delta)


def _advance(handle: Handle, algorithm: Array, count: int) -> Position:
    """Where a generator's variable stood before it was moved past `count` samples."""
    low, high, key = rng_read_and_skip(handle, algorithm, np.array(count)).view(np.uint64).tolist()
    return key, high << 64 | low


def _is_wide_integer(dtype: DType) -> bool:
    return dtype.kind in "iu" and dtype.itemsize >= 4


def _check_dtype(dtype: DType, is_supported: Callable[[DType], bool]) -> None:
    if not is_supported(dtype):
        raise UnimplementedError(f"the op cannot draw {name_of(dtype)}")


def _register_on_variable(
    op: str, draw: Callable[[Position, int, DType], Array], is_supported: Callable[[DType], bool]
) -> None:
    @kernel(op)
    def run(handle: Handle, algorithm: Array, shape: Array, *, dtype: DType) -> Array:
        _check_dtype(dtype, is_supported)
        sizes = checks.sizes(shape, "the shape")
        count = math.prod(sizes)
        return draw(_advance(handle, algorithm, count), count, dtype).reshape(sizes)


_register_on_variable("StatefulUniform", distributions.uniform, is_float)
_register_on_variable("StatefulStandardNormalV2", distributions.normal, is_float)
_register_on_variable("StatefulTruncatedNormal", distributions.truncated_normal, is_float)
_register_on_variable("StatefulUniformFullInt", distributions.random_bits, _is_wide_integer)


@kernel("StatefulUniformInt")
def integers_from_variable(handle: Handle, algorithm: Array, shape: Array, low: Array, high: Array) -> Array:
    _check_dtype(low.dtype, _is_wide_integer)
    sizes = checks.sizes(shape, "the shape")
    count = math.prod(sizes)
    distributions.check_interval(low, high, max(count, 1))
    return distributions.integers(_advance(handle, algorithm, count), count, low, high).reshape(sizes)
