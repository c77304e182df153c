"""Datasets in random order or of random numbers, and the resources that give them seeds."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfless.errors import FailedPreconditionError, InvalidArgumentError
from tfless.ir.dtypes import Array
from tfless.kernels.checks import scalar
from tfless.kernels.context import Context
from tfless.kernels.data.arguments import as_dataset, positive
from tfless.kernels.registry import kernel
from tfless.resources.datasets.base import UNKNOWN, Dataset
from tfless.resources.datasets.ordering import Repeat
from tfless.resources.datasets.shuffling import GlobalShuffle, RandomNumbers, Seeds, Shuffle
from tfless.resources.datasets.states import CURRENT_PASS
from tfless.resources.manager import Handle
from tfless.resources.tensors import EMPTY_VARIANT

_TRUE = np.array(True)
_NO_SEED = np.array(0)


def _seeds(
    seed: Array, seed2: Array, reshuffle: bool, context: Context, generator: Handle | None = None
) -> Seeds:
    """Those of the generator, unless it is only a dummy."""
    pair = scalar(seed, "seed"), scalar(seed2, "seed2")
    if generator is not None and generator.resource is not None:
        return generator.get(Seeds)
    if not any(pair) and (current := CURRENT_PASS.get()) is not None:
        pair = current.seeds_for(context.node.name)
    return Seeds(*pair, reshuffle)


def _capacity(buffer_size: Array) -> int:
    """A buffer as large as an unknown cardinality holds everything."""
    return UNKNOWN if scalar(buffer_size, "buffer_size") == UNKNOWN else positive(buffer_size, "buffer_size")


@kernel("AnonymousSeedGenerator", "AnonymousRandomSeedGenerator")
def seed_generator(
    seed: Array, seed2: Array, reshuffle: Array = _TRUE, *, context: Context
) -> tuple[Handle, Any]:
    seeds = _seeds(seed, seed2, scalar(reshuffle, "reshuffle"), context)
    return Handle(name="seed generator", resource=seeds), EMPTY_VARIANT


@kernel("DeleteSeedGenerator", "DeleteRandomSeedGenerator")
def delete_seed_generator(handle: Handle, deleter: Any) -> None:
    if handle.resource is not None:
        handle.destroy()


@kernel("ShuffleDataset", "ShuffleDatasetV3")
def shuffle(
    source: Any,
    buffer_size: Array,
    seed: Array,
    seed2: Array,
    generator: Handle | None = None,
    *,
    reshuffle_each_iteration: bool,
    context: Context,
) -> Dataset:
    seeds = _seeds(seed, seed2, reshuffle_each_iteration, context, generator)
    return Shuffle(as_dataset(source), _capacity(buffer_size), seeds)


@kernel("ShuffleDatasetV2")
def shuffle_by_generator(source: Any, buffer_size: Array, generator: Handle, *, context: Context) -> Dataset:
    seeds = _seeds(_NO_SEED, _NO_SEED, True, context, generator)
    return Shuffle(as_dataset(source), _capacity(buffer_size), seeds)


@kernel("ShuffleAndRepeatDataset", "ShuffleAndRepeatDatasetV2")
def shuffle_and_repeat(
    source: Any,
    buffer_size: Array,
    seed: Array,
    seed2: Array,
    count: Array,
    generator: Handle | None = None,
    *,
    reshuffle_each_iteration: bool,
    context: Context,
) -> Dataset:
    seeds = _seeds(seed, seed2, reshuffle_each_iteration, context, generator)
    shuffled = Shuffle(as_dataset(source), _capacity(buffer_size), seeds)
    return Repeat(shuffled, positive(count, "count", automatic=-1))


@kernel("GlobalShuffleDataset")
def global_shuffle(
    source: Any,
    seed: Array,
    seed2: Array,
    generator: Handle,
    *,
    reshuffle_each_iteration: bool,
    context: Context,
) -> Dataset:
    if not as_dataset(source).can_be_permuted():
        raise FailedPreconditionError("a global shuffle needs random access to every stage before it")
    if source.cardinality() <= 0:
        raise InvalidArgumentError("a global shuffle needs a dataset of known, finite, non-zero length")
    return GlobalShuffle(source, _seeds(seed, seed2, reshuffle_each_iteration, context, generator))


@kernel("RandomDataset", "RandomDatasetV2")
def random_numbers(
    seed: Array,
    seed2: Array,
    generator: Handle | None = None,
    *,
    rerandomize_each_iteration: bool = False,
    context: Context,
) -> Dataset:
    return RandomNumbers(_seeds(seed, seed2, rerandomize_each_iteration, context, generator))
