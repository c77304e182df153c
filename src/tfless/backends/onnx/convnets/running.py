"""A network's layers laid out for the shapes of its inputs, and run."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from tfless.backends.onnx.convnets.claims import Order, Orders, order_of_input
from tfless.backends.onnx.convnets.layers import SHAPES_ONLY, Layer
from tfless.backends.onnx.convnets.steps import Place, Shape, Step, layer_steps, plain_step, result_shape
from tfless.backends.onnx.convnets.weights import LINE, aligned, pack_weights, round_up
from tfless.backends.onnx.terms import HandBack, Term
from tfless.ir.dtypes import FLOAT32, Array
from tfless.native.convnet import Network

_CONSTANTS, _ARENA, _FIRST_INPUT = range(3)
_MOST_LAYOUTS = 32


class Recipe(NamedTuple):
    layers: Sequence[Layer]
    orders: Orders
    inputs: Sequence[tuple[Term, Order]]
    results: Sequence[Term]
    lanes: int
    threads: int
    constants: Array
    constant_places: Sequence[dict[str, int]]


class Convnet:
    """Takes and gives each tensor with its axes in the order in which they lie in memory."""

    def __init__(
        self,
        layers: Sequence[Layer],
        orders: Orders,
        inputs: Sequence[tuple[Term, Order]],
        results: Sequence[Term],
        lanes: int,
        threads: int,
    ) -> None:
        recipe = Recipe(layers, orders, inputs, results, lanes, threads, *pack_weights(layers, orders, lanes))
        self._constants, self._layout_for = (
            recipe.constants,
            lru_cache(_MOST_LAYOUTS)(partial(_Layout, recipe)),
        )
        self._arenas: list[Array] = []
        """Those of finished runs. A new one would have its pages faulted in again."""

    def __call__(self, *inputs: Array) -> Sequence[Array]:
        try:
            layout = self._layout_for(*[x.shape for x in inputs])
        except ValueError as error:
            raise HandBack(str(error)) from None
        try:
            arena = self._arenas.pop()
        except IndexError:
            arena = self._constants[:0]
        if len(arena) < layout.arena_size:
            arena = aligned(np.empty(layout.arena_size + LINE, FLOAT32))
        results = [np.empty(shape, FLOAT32) for shape in layout.result_shapes]
        buffers = [self._constants, arena, *map(np.ascontiguousarray, inputs), *results]
        is_sound = layout.network.run(buffers, arena[layout.scratch_start :])
        self._arenas.append(arena)
        if not is_sound:
            raise HandBack("only the kernels know what becomes of numbers that are not finite")
        return results


class _Layout:
    """Raises ValueError if the shapes do not suit the layers."""

    def __init__(self, recipe: Recipe, *input_shapes: Shape) -> None:
        self._recipe = recipe
        self._given = {
            key: ((number, 0), shape)
            for number, (key, shape) in enumerate(zip(recipe.inputs, input_shapes), _FIRST_INPUT)
        }
        self._tensors: dict[Term, tuple[Place, Shape]] = {}
        self._taken: dict[Term, range] = {}
        """The parts of the arena that hold something still to be read."""
        self.scratch_start = 0
        steps = list(self._steps())
        self.result_shapes = [
            tuple(self._tensors[x][1][axis] for axis in recipe.orders[x]) for x in recipe.results
        ]
        sizes = [len(recipe.constants), self.scratch_start]
        sizes += map(math.prod, [*input_shapes, *self.result_shapes])
        self.network = Network(steps, sizes, recipe.threads, recipe.lanes)
        self.arena_size = self.scratch_start + self.network.scratch_size + 1

    def _steps(self) -> Iterator[Step]:
        recipe = self._recipe
        owners, last_readers = _lifetimes(recipe.layers)
        homes: dict[Term, list[Place]] = defaultdict(list)
        for number, term in enumerate(recipe.results, _FIRST_INPUT + len(recipe.inputs)):
            homes[owners.get(term, term)].append((number, 0))
        for layer, constants in zip(recipe.layers, recipe.constant_places):
            end = layer.terms[-1]
            found = {name: self._operand(layer, x) for name, x in layer.operands.items()}
            if layer.kind == "input":
                place, shape = self._given[end, recipe.orders[end]]
            else:
                shape = result_shape(layer, [shape for _, shape in found.values()])
                place = found["x"][0] if layer.kind == "alias" else self._home(end, shape, homes[end])
            self._tensors[end] = place, shape
            places = {name: (_CONSTANTS, offset) for name, offset in constants.items()}
            if layer.kind not in SHAPES_ONLY:
                yield from layer_steps(layer, recipe.orders[layer.first], shape, found, places | {"y": place})
            for home in homes[end]:
                yield plain_step("copy", 1, 1, math.prod(shape), math.prod(shape)) | {"x": place, "y": home}
            self._taken = {x: part for x, part in self._taken.items() if last_readers.get(x) is not layer}

    def _operand(self, layer: Layer, x: Term) -> tuple[Place, Shape]:
        if x in self._recipe.orders:
            return self._tensors[x]
        order = order_of_input(layer.first, self._recipe.orders)
        place, stored = self._given[x, order]
        return place, tuple(stored[order.index(axis)] for axis in range(len(order)))

    def _home(self, term: Term, shape: Shape, results: list[Place]) -> Place:
        """One of the results, or else the lowest gap in the arena, which is the likeliest to be cached."""
        if results:
            return results.pop()
        size = math.prod(shape)
        start = 0
        for part in sorted(self._taken.values(), key=lambda part: part.start):
            if part.start - start >= size:
                break
            start = part.stop
        self._taken[term] = range(start, start + round_up(size))
        self.scratch_start = max(self.scratch_start, self._taken[term].stop)
        return _ARENA, start


def _lifetimes(layers: Sequence[Layer]) -> tuple[dict[Term, Term], dict[Term, Layer]]:
    """The term that owns each alias's memory, and the last layer that reads each owner's."""
    owners: dict[Term, Term] = {}
    last_readers = {}
    for layer in layers:
        for x in layer.operands.values():
            last_readers[owners.get(x, x)] = layer
            if layer.kind == "alias":
                owners[layer.first] = owners.get(x, x)
    return owners, last_readers
