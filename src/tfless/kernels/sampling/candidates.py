"""The classes against which a sampled softmax is trained, and how often each is expected among them."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cache
from typing import Protocol

import numpy as np

from tfless.formats.disk import read_file
from tfless.ir.dtypes import FLOAT32, INT64, Array, string_array
from tfless.ir.op_defs import attr_bytes
from tfless.kernels.checks import check_indices, require
from tfless.kernels.context import Context
from tfless.kernels.random.stateful import generator_of
from tfless.kernels.registry import kernel, kernel_factory
from tfless.kernels.sampling.draws import Draws, blocks_for
from tfless.native.text.numbers import parse_numbers
from tfless.resources.runs import current_run

_WORDS_A_CANDIDATE = 2048
_DRAWS_BETWEEN_CHECKS = 4096

Candidates = tuple[Array, Array, Array]


class _Distribution(Protocol):
    possible_classes: int

    def draw(self, draws: Draws) -> int: ...

    def probabilities(self, classes: Array) -> Array: ...


class _Uniform:
    def __init__(self, count: int) -> None:
        self.possible_classes = count

    def draw(self, draws: Draws) -> int:
        return draws.below(self.possible_classes, bits=64)

    def probabilities(self, classes: Array) -> Array:
        return np.full(classes.shape, 1 / self.possible_classes)


class _LogUniform:
    def __init__(self, count: int) -> None:
        self.possible_classes, self._log_range = count, math.log1p(count)

    def draw(self, draws: Draws) -> int:
        return (int(math.exp(draws.float64() * self._log_range)) - 1) % self.possible_classes

    def probabilities(self, classes: Array) -> Array:
        return np.log((classes + 2.0) / (classes + 1.0)) / self._log_range


class _Weighted:
    """Walker's alias method: a class is drawn evenly, and then kept or swapped for its alias."""

    def __init__(self, weights: Array) -> None:
        is_valid = np.isfinite(weights).all() and (weights >= 0).all() and weights.any()
        require(is_valid, "the weights must be finite, not negative, and not all zero")
        self.possible_classes = int(np.count_nonzero(weights))
        self._probabilities = weights / weights.cumsum()[-1]
        shares = (weights * np.float32(len(weights)) / weights.sum(dtype=np.float64)).tolist()
        self._aliases = list(range(len(shares)))
        under = [number for number, share in enumerate(shares) if share < 1]
        over = [number for number, share in enumerate(shares) if share >= 1]
        while under and over:
            light, heavy = under.pop(), over.pop()
            self._aliases[light] = heavy
            shares[heavy] -= 1 - shares[light]
            (under if shares[heavy] < 1 else over).append(heavy)
        self._kept = np.array(shares, FLOAT32)

    def draw(self, draws: Draws) -> int:
        chance, number = draws.float32(), draws.below(len(self._aliases))
        return number if chance < self._kept[number] else self._aliases[number]

    def probabilities(self, classes: Array) -> Array:
        return self._probabilities[classes]


def _check_true_classes(true_classes: Array, num_true: int) -> None:
    require(true_classes.shape[1:] == (num_true,), f"true_classes must be a matrix of {num_true} columns")


def _sampler(context: Context, distribution_of: Callable[[], _Distribution]) -> Callable[[Array], Candidates]:
    attrs = context.node.attrs
    generator, count = generator_of(context, attrs["seed"], attrs["seed2"]), attrs["num_sampled"]

    def run(true_classes: Array) -> Candidates:
        distribution = distribution_of()
        _check_true_classes(true_classes, attrs["num_true"])
        check_indices(true_classes, attrs["range_max"], "true_classes")
        has_enough = not attrs["unique"] or count <= distribution.possible_classes
        require(has_enough, f"there are not {count} different classes to draw")
        draws = Draws(generator().reserve(blocks_for(count * _WORDS_A_CANDIDATE)))
        candidates, tries = _draw(distribution, draws, count, attrs["unique"])

        def expected_counts(classes: Array) -> Array:
            chances = distribution.probabilities(classes).astype(FLOAT32)
            return chances * count if tries == count else -np.expm1(tries * np.log1p(-chances))

        return candidates, expected_counts(true_classes), expected_counts(candidates)

    return run


def _draw(distribution: _Distribution, draws: Draws, count: int, unique: bool) -> tuple[Array, int]:
    """The candidates, and the number of draws that it took to find them."""
    candidates, seen = np.empty(count, INT64), set()
    found = tries = 0
    while found < count:
        tries += 1
        if tries % _DRAWS_BETWEEN_CHECKS == 0:
            current_run().check()
        if (drawn := distribution.draw(draws)) not in seen:
            candidates[found] = drawn
            found += 1
            if unique:
                seen.add(drawn)
    return candidates, tries


@kernel_factory("UniformCandidateSampler")
def uniform_sampler(*, range_max: int, context: Context) -> Callable[[Array], Candidates]:
    return _sampler(context, lambda: _Uniform(range_max))


@kernel_factory("LogUniformCandidateSampler")
def log_uniform_sampler(*, range_max: int, context: Context) -> Callable[[Array], Candidates]:
    return _sampler(context, lambda: _LogUniform(range_max))


@kernel_factory("FixedUnigramCandidateSampler")
def unigram_sampler(
    *,
    range_max: int,
    vocab_file: str,
    unigrams: list[float],
    distortion: float,
    num_reserved_ids: int,
    num_shards: int,
    shard: int,
    context: Context,
) -> Callable[[Array], Candidates]:
    require(bool(vocab_file) != bool(unigrams), "there must be either a vocab_file or unigrams")
    require(shard < num_shards and num_reserved_ids >= 0, "shard or num_reserved_ids is out of range")
    files = context.host.files

    @cache
    def distribution() -> _Weighted:
        counts = np.array(unigrams, FLOAT32)
        if vocab_file:
            # A word's count is the last field of its line.
            lines = read_file(files.readable(attr_bytes(vocab_file))).replace(b"\r", b"").split(b"\n")
            counts = parse_numbers(string_array([x.rpartition(b",")[2] for x in lines if x]), FLOAT32)
        reserved = len(range(shard, num_reserved_ids, num_shards))
        # TensorFlow numbers the words from the count of the reserved ids that are in this shard.
        words = counts[(shard - reserved) % num_shards :: num_shards] ** np.float32(distortion)
        size = reserved + len(words)
        require(size == range_max, f"range_max is {range_max}, but the shard has {size} words")
        return _Weighted(np.concatenate([np.zeros(reserved, FLOAT32), words]))

    return _sampler(context, distribution)


@kernel("AllCandidateSampler")
def all_candidates(true_classes: Array, *, num_true: int, num_sampled: int) -> Candidates:
    _check_true_classes(true_classes, num_true)
    check_indices(true_classes, num_sampled, "true_classes")
    return np.arange(num_sampled), np.ones(true_classes.shape, FLOAT32), np.ones(num_sampled, FLOAT32)
