"""Shuffles, which give TensorFlow's order for the same seeds."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from tfless.errors import OpError
from tfless.ir.dtypes import INT64
from tfless.resources import philox
from tfless.resources.datasets.base import (
    INFINITE,
    Chunk,
    Dataset,
    Element,
    Spec,
    Stage,
    Stream,
    elements,
    interruptions,
)
from tfless.resources.manager import Resource

_NUMBERS_A_CHUNK = 1024


class Seeds(Resource):
    """Gives each pass over a dataset its pair of seeds: a new one, or always the same."""

    def __init__(self, seed: int, seed2: int, reshuffle: bool) -> None:
        super().__init__()
        self.pair = (seed, seed2) if seed or seed2 else (philox.random_seed(), philox.random_seed())
        self.reshuffle = reshuffle
        self._draws = 0

    def draw(self) -> tuple[int, int]:
        if not self.reshuffle:
            return self.pair
        with self.lock:
            self._draws += 1
            return philox.pair_at(*self.pair, self._draws - 1)

    @property
    def state(self) -> tuple[int, int, int]:
        return *self.pair, self._draws

    def restore(self, seed: int, seed2: int, draws: int) -> None:
        with self.lock:
            self.pair, self._draws = (seed, seed2), draws


class Seeded(Dataset):
    seeds: Seeds


class RandomNumbers(Seeded):
    spec = Spec([INT64], [()])

    def __init__(self, seeds: Seeds) -> None:
        self.seeds = seeds

    def cardinality(self, thorough: bool = False) -> int:
        return INFINITE

    def open(self) -> Stream:
        return self._numbers(philox.word_stream(*self.seeds.draw()))

    @staticmethod
    def _numbers(words: Iterator[int]) -> Stream:
        while True:
            yield from interruptions()
            yield Chunk([np.fromiter(words, INT64, _NUMBERS_A_CHUNK)])


class Shuffle(Stage, Seeded):
    """Draws each element from a buffer of the next `capacity`, or of all if that is negative."""

    def __init__(self, source: Dataset, capacity: int, seeds: Seeds) -> None:
        super().__init__(source)
        self.capacity, self.seeds = capacity, seeds

    def open(self) -> Stream:
        return self._shuffled(philox.word_stream(*self.seeds.draw()))

    def _shuffled(self, words: Iterator[int]) -> Stream:
        buffer: list[Element] = []
        start = 0
        inputs = elements(self.source.open())
        while True:
            while len(buffer) - start != self.capacity and (item := next(inputs, None)) is not None:
                if isinstance(item, OpError):
                    yield item
                else:
                    buffer.append(item)
            if start == len(buffer):
                return
            place = start + next(words) % (len(buffer) - start)
            chosen, buffer[place], buffer[start] = buffer[place], buffer[start], ()
            start += 1
            if 2 * start > len(buffer):
                del buffer[:start]
                start = 0
            yield chosen

    @cached_property
    def _order(self) -> list[int]:
        seed, seed2 = self.seeds.pair
        # Without reshuffling, TensorFlow's random access uses the first seed twice.
        words = philox.word_stream(seed, seed2 if self.seeds.reshuffle else seed)
        order = list(range(self.cardinality()))
        for start, word in zip(range(len(order)), words):
            place = start + word % (len(order) - start)
            order[start], order[place] = order[place], order[start]
        return order

    def _at(self, index: int) -> Element:
        return self.source.at(self._order[index])

    def can_be_permuted(self) -> bool:
        return False


class GlobalShuffle(Stage, Seeded):
    """Reads all of a dataset by random access."""

    def __init__(self, source: Dataset, seeds: Seeds) -> None:
        super().__init__(source)
        self.seeds, self.count = seeds, source.cardinality()

    def _draw_permutation(self) -> Callable[[int], int]:
        return permutation([*self.seeds.draw(), self.seeds.draw()[0]], self.count - 1, _ROUNDS)

    def open(self) -> Stream:
        return self._permuted(self._draw_permutation())

    def _permuted(self, place_of: Callable[[int], int]) -> Stream:
        for index in range(self.count):
            yield from interruptions()
            try:
                yield self.source.at(place_of(index))
            except OpError as error:
                yield error

    @cached_property
    def _fixed_permutation(self) -> Callable[[int], int]:
        return self._draw_permutation()

    def _at(self, index: int) -> Element:
        return self.source.at(self._fixed_permutation(index))


_ROUNDS = 8
_LEAST_BITS = 16
_KEY_CONSTANT = 0xFFFFFFFC
_KEY_SEQUENCE = 0x7369F885192C0EF5


def permutation(seeds: Sequence[int], largest: int, rounds: int) -> Callable[[int], int]:
    """A permutation of 0 to `largest`: the Simon cipher, applied until the result is within range."""
    if largest == 0:
        return lambda index: 0
    width = max(math.ceil(math.log2(largest)) + 1, _LEAST_BITS) // 2
    mask = (1 << width) - 1

    def rotated(word: Any, by: int) -> Any:
        return (word << by | word >> (width - by)) & mask

    keys = [seed & mask for seed in seeds]
    for step in range(rounds - len(seeds)):
        mixed = rotated(keys[-1], width - 3) ^ rotated(keys[-1], width - 4)
        keys.append((_KEY_CONSTANT ^ ((_KEY_SEQUENCE & mask) >> step & 1) ^ keys[-3] ^ mixed) & mask)

    def encrypted(value: Any) -> Any:
        other, active = value >> width & mask, value & mask
        for key in keys:
            other, active = (
                active,
                other ^ (rotated(active, 1) & rotated(active, 8)) ^ rotated(active, 2) ^ key,
            )
        return other << width | active

    # A short dataset needs very many steps to land within range, so those are looked up.
    step_from = encrypted(np.arange(1 << _LEAST_BITS)).item if 2 * width == _LEAST_BITS else encrypted

    def permuted(index: int) -> int:
        while (index := step_from(index)) > largest:
            pass
        return index

    return permuted
