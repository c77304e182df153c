"""Random ops whose distribution has parameters. A result's last axes are those of the parameters."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from tfless.errors import InternalError
from tfless.ir.dtypes import FLOAT64, Array, DType
from tfless.kernels.array.values import limits
from tfless.kernels.checks import require, sizes
from tfless.kernels.context import Context
from tfless.kernels.random.distributions import BLOCKS_A_SAMPLE, Position
from tfless.kernels.random.stateful import generator_of
from tfless.kernels.random.stateless import from_key, from_seeds
from tfless.kernels.registry import kernel, kernel_factory
from tfless.kernels.sampling import rejection
from tfless.native.numeric import philox
from tfless.resources.datasets.shuffling import permutation
from tfless.resources.runs import current_run

_SHARED_BATCH = 100
"""TensorFlow draws the truncated normals of one set of parameters in batches of this size."""

_BLOCKS_A_TRUNCATED_NORMAL = 500
_MOST_ROUNDS = 1000


def _by_parameter(shape: Sequence[int], *parameters: Array) -> tuple[int, list[Array]]:
    """How many samples each set of parameters has, and the parameters as vectors of one length."""
    batch = np.broadcast_shapes(*(parameter.shape for parameter in parameters))
    leading = len(shape) - len(batch)
    require(leading >= 0 and tuple(shape[leading:]) == batch, f"the shape must end with {list(batch)}")
    return math.prod(shape[:leading]), [np.broadcast_to(x, batch).reshape(-1) for x in parameters]


def _sampled(draw: Callable[..., Array], shape: Sequence[int], *parameters: Array) -> Array:
    """The stream serves all the samples of one set of parameters before those of the next."""
    count, vectors = _by_parameter(shape, *parameters)
    samples = draw(*(vector.repeat(count) for vector in vectors))
    return samples.reshape(len(vectors[0]), count).T.reshape(shape)


def _gamma(position: Position, shape: Sequence[int], alpha: Array) -> Array:
    return _sampled(lambda alphas: rejection.gamma(position, alphas), shape, alpha).astype(alpha.dtype)


def _poisson(position: Position, shape: Sequence[int], rate: Array, dtype: DType) -> Array:
    largest = np.iinfo(dtype).max if dtype.kind == "i" else np.finfo(dtype).max
    samples = _sampled(lambda rates: rejection.poisson(position, rates, float(largest)), shape, rate)
    if dtype.kind == "i":
        return np.where(samples == np.inf, largest, samples.astype(dtype))
    return samples.astype(dtype)


@kernel_factory("RandomGamma")
def random_gamma(*, context: Context, seed: int, seed2: int) -> Callable[[Array, Array], Array]:
    generator = generator_of(context, seed, seed2)

    def run(shape: Array, alpha: Array) -> Array:
        whole = [*sizes(shape, "the shape"), *alpha.shape]
        return _gamma(generator().reserve(math.prod(whole) * BLOCKS_A_SAMPLE), whole, alpha)

    return run


@kernel("StatelessRandomGammaV2")
def seeded_gamma(shape: Array, seeds: Array, alpha: Array) -> Array:
    return _gamma(from_seeds(seeds), sizes(shape, "the shape"), alpha)


@kernel("StatelessRandomGammaV3")
def keyed_gamma(shape: Array, key: Array, counter: Array, algorithm: Array, alpha: Array) -> Array:
    return _gamma(from_key(key, counter, algorithm), sizes(shape, "the shape"), alpha)


@kernel_factory("RandomPoissonV2")
def random_poisson(*, context: Context, seed: int, seed2: int, dtype: DType) -> Callable[..., Array]:
    generator = generator_of(context, seed, seed2)

    def run(shape: Array, rate: Array) -> Array:
        whole = [*sizes(shape, "the shape"), *rate.shape]
        return _poisson(generator().reserve(math.prod(whole) * BLOCKS_A_SAMPLE), whole, rate, dtype)

    return run


@kernel("StatelessRandomPoisson")
def seeded_poisson(shape: Array, seeds: Array, rate: Array, *, dtype: DType) -> Array:
    return _poisson(from_seeds(seeds), sizes(shape, "the shape"), rate, dtype)


@kernel("StatelessRandomBinomial")
def seeded_binomial(
    shape: Array, seeds: Array, counts: Array, probabilities: Array, *, dtype: DType
) -> Array:
    position, whole = from_seeds(seeds), sizes(shape, "the shape")
    samples = _sampled(lambda *vectors: rejection.binomial(position, *vectors), whole, counts, probabilities)
    return samples.astype(dtype)


def _truncated_normals(position: Position, count: int, parameters: Sequence[Array]) -> Array:
    """A row of `count` samples for each mean, deviation and pair of bounds in the four vectors."""
    dtype = parameters[0].dtype
    mean, deviation, low, high = (vector.astype(FLOAT64) for vector in parameters)
    is_valid = (deviation > 0) & (low < high) & (np.isfinite(low) | np.isfinite(high))
    require(
        not count or is_valid.all(), "a deviation is not positive, or the bounds are not in order and finite"
    )
    # A lone bound becomes the lower one, and two on one side of the mean become positive.
    is_mirrored = (low == -np.inf) | (high < mean)
    deviation = np.where(is_mirrored, -deviation, deviation)
    bounds = np.sort((np.stack([low, high], axis=1) - mean[:, None]) / deviation[:, None])
    samples = philox.bounded_normals(*position, bounds, count, limits(dtype).nmant)
    if samples is None:
        raise InternalError("no sample was found within the bounds")
    return (samples * deviation[:, None] + mean[:, None]).astype(dtype)


@kernel_factory("ParameterizedTruncatedNormal")
def truncated_normal(*, context: Context, seed: int, seed2: int) -> Callable[..., Array]:
    """Unlike the other ops, this one has a set of parameters for each index of the first axis."""
    generator = generator_of(context, seed, seed2)

    def run(shape: Array, *parameters: Array) -> Array:
        whole = sizes(shape, "the shape")
        require(whole, "the shape must not be empty")
        fits = all(x.shape in ((), (1,), (whole[0],)) for x in parameters)
        require(fits, "each parameter must be a scalar, or a vector as long as the first axis")
        mean, deviation, low, high = parameters
        batches, count, total = whole[0], math.prod(whole[1:]), math.prod(whole)
        if mean.size == deviation.size == 1 and low.ndim == high.ndim == 0:
            batches, count = math.ceil(total / _SHARED_BATCH), _SHARED_BATCH
        position = generator().reserve(batches * _BLOCKS_A_TRUNCATED_NORMAL * (count + 3))
        samples = _truncated_normals(position, count, [np.broadcast_to(x, batches) for x in parameters])
        return samples.reshape(-1)[:total].reshape(whole)

    return run


@kernel("StatelessParameterizedTruncatedNormal")
def seeded_truncated_normal(shape: Array, seeds: Array, *parameters: Array) -> Array:
    whole = sizes(shape, "the shape")
    return _truncated_normals(from_seeds(seeds), *_by_parameter(whole, *parameters)).T.reshape(whole)


@kernel("RandomIndexShuffle")
def index_shuffle(index: Array, seeds: Array, max_index: Array, *, rounds: int) -> Array:
    require(4 <= rounds <= _MOST_ROUNDS and rounds % 2 == 0, f"rounds must be even, from 4 to {_MOST_ROUNDS}")
    require(seeds.shape[-1:] == (3,), "a seed must be three numbers")
    shapes = {index.shape, seeds.shape[:-1], max_index.shape} - {()}
    shape = max(shapes, default=())
    require(len(shapes) <= 1 and len(shape) <= 1, "the inputs must each be one, or vectors of one length")
    require(((index >= 0) & (index <= max_index)).all(), "an index is not in [0, max_index]")
    indices, ends = (np.broadcast_to(x, shape).reshape(-1).tolist() for x in (index, max_index))
    keys = np.broadcast_to(seeds.astype(np.uint32), (*shape, 3)).reshape(-1, 3).tolist()
    permutation_of = lru_cache(maxsize=8)(permutation)
    moved = []
    for place, key, end in zip(indices, keys, ends):
        current_run().check()
        moved.append(permutation_of(tuple(key), end, rounds)(place))
    return np.array(moved, index.dtype).reshape(shape)
