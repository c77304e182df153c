"""When a region is compiled, for which shapes, and what is kept."""

from __future__ import annotations

import math
import sys
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from time import perf_counter
from typing import Any

import numpy as np

from tfless.backends.onnx.lowering import lower
from tfless.backends.onnx.lowering.table import LOWERINGS, MEASURING_OPS
from tfless.backends.onnx.partition import gather
from tfless.backends.promotion import Compiled, Placement
from tfless.backends.strictness import raise_if_strict
from tfless.ir.blocks import BRANCH
from tfless.ir.facts import Fact, compatible, relax
from tfless.ir.graph import Block, Node, Value
from tfless.native.dispatch import Dispatcher
from tfless.resources.locking import Lockable

_MOST_EXACT = 4
"""Compilations for exact shapes, before one is made with the sizes that have changed left open."""
_MOST_GENERAL = 4
_WEIGHT_BUDGET = 64 << 20
"""The bytes of weights that a region's compilations may hold between them, beyond the newest."""
_MOST_KEYS = 256
_SMALL = 16
"""The most entries of an input to whose value a region is specialised."""
_TRIALS = 8
_THREADED_SECONDS = 200e-6
"""Work that takes Python less than this is over before a second thread has woken."""


def place_regions(block: Block, placement: Placement, refused: Mapping[Node, str] = {}) -> None:
    """Gather what ONNX Runtime could run into regions, in place. The `refused` nodes are left out."""
    gather(block, placement, lambda inner: OnnxRegion(inner, placement.at_once, placement.threads), refused)


@dataclass
class _Variant:
    facts: Sequence[Fact]
    run: Compiled
    outcome: object
    """As text, what became of the compilation."""
    pieces: Sequence[OnnxRegion] = ()

    def accepts(self, args: Sequence[Any]) -> bool:
        return all(
            compatible(fact.shape, arg.shape)
            and all(want in (None, have) for want, have in zip(fact.entries or (), arg.flat))
            for fact, arg in zip(self.facts, args)
        )

    def __str__(self) -> str:
        pieces = "".join(f" [{piece.describe()}]" for piece in self.pieces)
        return f"({', '.join(map(str, self.facts))}) {self.outcome}{pieces}"


class OnnxRegion(Lockable):
    def __init__(self, block: Block, at_once: bool, threads: int) -> None:
        super().__init__()
        self.block, self.at_once, self.threads = block, at_once, threads
        nodes = list(block.walk())
        constants = {value for node in nodes for value in node.inputs if value.constant is not None}
        self.weight_bytes = sum(getattr(value.constant, "nbytes", 0) for value in constants)
        self.price = 0.002 + 2e-4 * len(nodes) + min(3e-9 * self.weight_bytes, 0.1)
        """Roughly the seconds that a compilation takes. Large weights count for less, as they gain most."""
        self.deciding = _deciding_params(block, nodes)
        self.ready: dict[Hashable, Compiled] = {}
        self.exact: list[_Variant] = []
        self.general: dict[Hashable, _Variant] = {}
        """By the ranks of the inputs."""
        self.seen: dict[Hashable, list[Fact]] = {}
        """By their ranks, what all inputs so far had in common."""
        self.timings: dict[Hashable, tuple[float, int]] = {}
        """The best time and the number of the runs in Python since the last compilation."""
        self.spent = 0.0

    def after_fork(self) -> None:
        super().after_fork()
        self.ready.clear()
        self.exact, self.general = [], {}

    def bind(self, fallback: Compiled) -> Compiled:
        return Dispatcher(self.ready, self.deciding, _SMALL, partial(self._miss, fallback=fallback))

    def describe(self) -> str:
        variants = [*self.exact, *self.general.values()]
        return "; ".join(map(str, variants)) or "in Python until compiling it would pay"

    def _miss(self, key: Hashable, args: Sequence[Any], fallback: Compiled) -> Sequence[Any]:
        if not all(arg.size for arg in args):
            return fallback(*args)
        ranks = tuple(arg.ndim for arg in args)
        for variant in (*self.exact, self.general.get(ranks)):
            if variant is not None and variant.accepts(args):
                return self._remember(key, variant)(*args)
        # The lowerings count on the kernels having accepted these very shapes.
        if key not in self.timings or not self._has_paid():
            start = perf_counter()
            results = fallback(*args)
            self._note(key, ranks, args, perf_counter() - start)
            if not (self.at_once or (len(self.timings) > _MOST_EXACT and self._has_paid())):
                return results
        if not self.lock.acquire(blocking=self.at_once):
            return fallback(*args)
        try:
            function = self.ready.get(key) or self._remember(key, self._promote(key, ranks, args, fallback))
        finally:
            self.lock.release()
        return function(*args)

    def _has_paid(self) -> bool:
        """A process's first compilation also pays for the imports, ONNX Runtime's among them."""
        return self.spent >= self.price + (0 if f"{__package__}.runner" in sys.modules else 0.05)

    def _remember(self, key: Hashable, variant: _Variant) -> Compiled:
        if len(self.ready) >= _MOST_KEYS:
            self.ready.clear()
        self.ready[key] = variant.run
        return variant.run

    def _facts_of(self, args: Sequence[Any]) -> list[Fact]:
        facts = [Fact(param.dtype, arg.shape) for param, arg in zip(self.block.params, args)]
        for i in self.deciding:
            if args[i].size <= _SMALL:
                facts[i] = facts[i]._replace(value=np.array(args[i]), entries=tuple(args[i].ravel().tolist()))
        return facts

    def _note(self, key: Hashable, ranks: Hashable, args: Sequence[Any], seconds: float) -> None:
        self.spent += seconds
        if key not in self.timings:
            for table in (self.timings, self.seen):
                if len(table) >= _MOST_KEYS:
                    table.clear()
            facts = self._facts_of(args)
            self.seen[ranks] = list(map(_common, self.seen.get(ranks, facts), facts))
        best, count = self.timings.get(key, (seconds, 0))
        self.timings[key] = min(best, seconds), count + 1

    def _promote(self, key: Hashable, ranks: Hashable, args: Sequence[Any], fallback: Compiled) -> _Variant:
        timings, self.timings, self.spent = self.timings, {}, 0.0
        seconds, count = timings.get(key, (math.inf, 1))
        facts = self._facts_of(args)
        held = self.weight_bytes * (len(self.exact) + len(self.general))
        is_usual = count * _MOST_EXACT >= sum(count for _, count in list(timings.values()))
        if is_usual and len(self.exact) < _MOST_EXACT and held <= _WEIGHT_BUDGET:
            self.exact.append(self._compile(facts, args, fallback, seconds))
            return self.exact[-1]
        self.ready.clear()
        self.general.pop(ranks, None)
        if held > _WEIGHT_BUDGET or len(self.general) >= _MOST_GENERAL:
            self.exact, self.general = [], {}
        facts = list(map(_common, self.seen.get(ranks, facts), facts))
        variant = self.general[ranks] = self._compile(facts, args, fallback, seconds)
        return variant

    def _compile(
        self, facts: Sequence[Fact], args: Sequence[Any], fallback: Compiled, seconds: float
    ) -> _Variant:
        from tfless.backends.onnx.runner import Runner
        from tfless.backends.python import compile_block
        from tfless.passes.simplify import specialize

        try:
            block = specialize(self.block, [_for_inference(fact) for fact in facts])
            lowered = lower(block)
            if lowered.refused:
                node, reason = next(iter(lowered.refused.items()))
                outcome = f"split, since {node} stays in Python: {reason}"
                if len(list(block.walk())) == 1:
                    return _Variant(facts, fallback, outcome)
                place_regions(block, Placement(self.at_once, self.threads), lowered.refused)
                pieces = [node.attrs["region"] for node in block.walk() if "region" in node.attrs]
                return _Variant(facts, compile_block(block), outcome, pieces)
            runner = Runner(lowered, self.threads if seconds > _THREADED_SECONDS else 1, fallback)
        except Exception as error:
            raise_if_strict(error)
            return _Variant(facts, fallback, f"in Python, since it failed to compile: {error!r}")
        if not self.at_once and seconds <= _THREADED_SECONDS:
            # Python too gains from the known shapes, and on little work it often wins.
            fallback = compile_block(block)
            seconds = min(_seconds(fallback, args) for _ in range(_TRIALS))
        if self.at_once or any(_seconds(runner.run, args) < seconds for _ in range(_TRIALS)):
            return _Variant(facts, runner.run, runner)
        return _Variant(facts, fallback, "in Python, since its compilation was slower")


def _seconds(function: Compiled, args: Sequence[Any]) -> float:
    start = perf_counter()
    function(*args)
    return perf_counter() - start


def _common(a: Fact, b: Fact) -> Fact:
    if a.entries is None or b.entries is None or a.shape != b.shape:
        return Fact(a.dtype, relax(a.shape, b.shape))
    return a if a.entries == b.entries else Fact(a.dtype, a.shape, None, relax(a.entries, b.entries))


def _for_inference(fact: Fact) -> Fact:
    """Shape rules know entries only of vectors."""
    return fact if fact.rank == 1 and fact.value is None else fact._replace(entries=None)


def _deciding_params(block: Block, nodes: Sequence[Node]) -> list[int]:
    """The places of the parameters from whose values shapes, axes or branches follow."""
    deciding: set[Value] = set()
    for node in reversed(nodes):
        if node.op == BRANCH:
            deciding.update(node.inputs)
        elif node.definition is not None and node.op in LOWERINGS:
            if node.op not in MEASURING_OPS and not deciding.isdisjoint(node.outputs):
                deciding.update(node.inputs)
            for arg, given in zip(
                node.definition.inputs, node.definition.group_inputs(node.inputs, node.attrs)
            ):
                if arg.name in LOWERINGS[node.op].static:
                    deciding.add(given)
    return [i for i, param in enumerate(block.params) if param in deciding and param.dtype.kind in "bi"]
