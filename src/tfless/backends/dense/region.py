"""When a region is compiled, and what is kept for the sizes that it has seen."""

from __future__ import annotations

import sys
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from time import perf_counter
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from tfless.backends.dense.lowering.candidates import MOST_DECIDING, Argument, deciding_values
from tfless.backends.dense.partition import partition
from tfless.backends.dense.weights import constants_to_weights, weights_to_constants
from tfless.backends.promotion import Compiled, Placement, StepCost
from tfless.backends.python import compile_block
from tfless.backends.strictness import raise_if_strict
from tfless.ir.blocks import REGION, copy_block
from tfless.ir.collector import collector_paused
from tfless.ir.graph import Block, Node
from tfless.ir.sizes import Symbols
from tfless.native.dense.engine import Arenas, Dispatcher
from tfless.resources.locking import Lockable

if TYPE_CHECKING:
    from tfless.backends.dense.cpu.executable import Executable

Attempt: TypeAlias = Callable[..., Sequence[Any] | None]
"""A region as a function, which gives None to leave the run to the kernels."""

_MOST_VARIANTS = 16
_EARLY_VARIANTS, _EARLY_SHARE = 4, 0.1
"""Once a region has paid, its plan is hot, and a run in the kernels also slows the compiled runs that follow,
as BLAS's threads go on spinning. So each region's first few variants are then compiled at this share of the
price."""
_SHARE_IN_A_LOOP = 0.1
"""In a loop's body, many more runs are likely within the same call, so less of the price is waited for."""
_MOST_READY_WORDS = 1 << 22
_FEWEST_READY, _MOST_READY = 64, 4096
"""How many sets of sizes keep their programs. Within these bounds, it is as many as fit those words."""


@dataclass
class _Shared:
    """What the regions of one plan have in common. The plan is hot once any of them has been compiled."""

    arenas: Arenas = field(default_factory=Arenas)
    is_hot: bool = False


def place_regions(block: Block, placement: Placement) -> None:
    """Gather what the native engine could run into regions, in place."""
    _place(block, placement, _Shared(), {})


def _place(block: Block, placement: Placement, shared: _Shared, refused: Mapping[Node, str]) -> None:
    make_region = partial(DenseRegion, at_once=placement.at_once, threads=placement.threads, shared=shared)
    partition(block, placement, make_region, refused)


class _Split(NamedTuple):
    """A region whose lowering refused some nodes: those in Python, with smaller regions between them."""

    block: Block
    placement: Placement
    function: Compiled


class _Variant(NamedTuple):
    """One compilation, which serves all the inputs that its symbols can be bound to."""

    symbols: Symbols
    compiled: Executable | _Split


class DenseRegion(Lockable):
    def __init__(
        self, block: Block, at_once: bool, threads: int, shared: _Shared, is_in_loop: bool = False
    ) -> None:
        super().__init__()
        self._price = _seconds_to_compile(block) * (_SHARE_IN_A_LOOP if is_in_loop else 1)
        constants_to_weights(block)
        self._block = block
        self._at_once = at_once
        self._threads = threads
        self._shared = shared
        deciding = deciding_values(block)
        self._keyed = [position for position, param in enumerate(block.params) if param in deciding]

        self._variants: list[_Variant] = []
        self._splits: dict[Hashable, _Split] = {}
        self._ready: dict[Hashable, Attempt] = {}
        self._most_ready = _MOST_READY
        self._accepted: list[Argument] | None = None
        """The last arguments that no variant took, and that the kernels ran without an error."""
        self._python_seconds = 0.0
        """Spent in the kernels since the last compilation."""
        self._last_python_seconds = 0.0
        self._last_sizing_seconds = 0.0
        self._declined_runs = 0
        self._refusal: str | None = None
        self._crash: str | None = None
        self._costs: list[StepCost] | None = None

    def bind(self, fallback: Compiled) -> Compiled:
        miss, declined = partial(self._miss, fallback), partial(self._declined, fallback)
        return Dispatcher(self._ready, self._keyed, MOST_DECIDING, miss, declined)

    def describe(self) -> str:
        if self._crash is not None:
            return f"in Python, since it failed to compile: {self._crash}"
        if not self._variants:
            return "in Python until compiling it would pay"
        parts = [_described(variant.compiled) for variant in self._variants]
        if self._declined_runs:
            parts.append(f"fell back to the kernels in {self._declined_runs} of its runs")
        if self._refusal is not None:
            parts.append(f"left some sizes to the kernels, since the engine refused them: {self._refusal}")
        return "; ".join(dict.fromkeys(parts))

    def split(self) -> tuple[Block, Placement] | None:
        if not self._variants or not all(isinstance(variant.compiled, _Split) for variant in self._variants):
            return None
        latest = self._variants[0].compiled
        assert isinstance(latest, _Split)
        return latest.block, latest.placement

    def time_steps(self, costs: list[StepCost] | None) -> None:
        self._costs = costs
        self._ready.clear()
        for split in self._splits.values():
            for node in split.block.walk():
                if node.op == REGION:
                    node.attrs["region"].time_steps(costs)

    def _declined(self, fallback: Compiled, tensors: Sequence[Any]) -> Sequence[Any]:
        self._declined_runs += 1
        return fallback(*tensors)

    def _miss(self, fallback: Compiled, key: Hashable, tensors: Sequence[Any]) -> Attempt:
        """What to run for sizes that have no program yet."""
        is_full = len(self._ready) >= self._most_ready
        kernels_are_quicker = not self._at_once and self._last_python_seconds < self._last_sizing_seconds
        if self._crash or (is_full and kernels_are_quicker):
            return fallback
        arguments = [self._argument(position, tensor) for position, tensor in enumerate(tensors)]
        if (function := self._function_for(key, arguments, fallback)) is not None:
            return function
        if self._at_once:
            # A lowering counts on the kernels having accepted its arguments.
            fallback(*tensors)
            with self.lock:
                if self._function_for(key, arguments, fallback) is None:
                    self._compile(arguments)
            return self._function_for(key, arguments, fallback) or fallback
        if self._has_paid() and self.lock.acquire(blocking=False):
            try:
                if self._accepted is not None:
                    self._compile(self._accepted)
            finally:
                self.lock.release()
            function = self._function_for(key, arguments, fallback)
        return function or partial(self._run_timed, fallback, arguments)

    def _argument(self, position: int, tensor: Any) -> Argument:
        is_keyed = position in self._keyed and tensor.size <= MOST_DECIDING
        return Argument(tensor.shape, [int(entry) for entry in tensor.flat] if is_keyed else None)

    def _run_timed(self, fallback: Compiled, arguments: list[Argument], *tensors: Any) -> Sequence[Any]:
        start = perf_counter()
        results = fallback(*tensors)
        self._last_python_seconds = perf_counter() - start
        self._python_seconds += self._last_python_seconds
        self._accepted = arguments
        return results

    def _has_paid(self) -> bool:
        """A process's first compilation also pays for the imports."""
        imports = 0 if f"{__package__}.cpu.executable" in sys.modules else 0.01
        share = _EARLY_SHARE if self._shared.is_hot and len(self._variants) < _EARLY_VARIANTS else 1
        return self._python_seconds >= share * self._price + imports

    def _function_for(
        self, key: Hashable, arguments: Sequence[Argument], fallback: Compiled
    ) -> Attempt | None:
        """From the first variant that takes these arguments. It is kept ready under the key."""
        start = perf_counter()
        numbers = [number for argument in arguments for number in argument.numbers()]
        for symbols, compiled in self._variants:
            if (value_of := symbols.bind(numbers)) is None:
                continue
            function = (
                compiled.function
                if isinstance(compiled, _Split)
                else self._sized(compiled, value_of, fallback)
            )
            if len(self._ready) >= self._most_ready:
                self._ready.clear()
            self._ready[key] = function
            self._last_sizing_seconds = perf_counter() - start
            return function
        return None

    def _sized(self, executable: Executable, value_of: Callable[[int], int], fallback: Compiled) -> Attempt:
        try:
            if self._costs is not None:
                return executable.timed_program(value_of, self._shared.arenas, self._costs)
            return executable.program(value_of, self._shared.arenas)
        except (MemoryError, OverflowError, ValueError) as error:
            self._refusal = str(error)
            return partial(_run_after_refusal, fallback, repr(error))

    def _compile(self, arguments: Sequence[Argument]) -> None:
        self._accepted = None
        self._python_seconds = 0.0
        try:
            variant = self._new_variant(arguments)
        except Exception as error:
            raise_if_strict(error)
            self._crash = repr(error)
            return
        self._shared.is_hot = True
        self._variants = [variant, *self._variants[: _MOST_VARIANTS - 1]]

    @collector_paused()
    def _new_variant(self, arguments: Sequence[Argument]) -> _Variant:
        # A model that answers once and ends never imports these.
        from tfless.backends.dense.cpu.executable import Executable
        from tfless.backends.dense.lowering.driver import lower

        lowered = lower(self._block, arguments)
        if lowered.refused:
            return _Variant(lowered.symbols, self._split_at(lowered.refused))
        executable = Executable(lowered, self._threads)
        self._most_ready = min(max(_MOST_READY_WORDS // len(executable.words), _FEWEST_READY), _MOST_READY)
        return _Variant(lowered.symbols, executable)

    def _split_at(self, refused: Mapping[Node, str]) -> _Split:
        key = frozenset(refused)
        if key not in self._splits:
            block, copies = copy_block(self._block)
            weights_to_constants(block)
            placement = Placement(self._at_once, self._threads)
            _place(block, placement, self._shared, {copies[node]: reason for node, reason in refused.items()})
            if len(self._splits) >= _MOST_VARIANTS:
                self._splits.clear()
            self._splits[key] = _Split(block, placement, compile_block(block))
        return self._splits[key]


def _described(compiled: Executable | _Split) -> str:
    if isinstance(compiled, _Split):
        return f"for some inputs partly in Python ({', '.join(compiled.placement.declined.values())})"
    return "compiled to 1 step" if compiled.step_count == 1 else f"compiled to {compiled.step_count} steps"


def _run_after_refusal(fallback: Compiled, refusal: str, *tensors: Any) -> Sequence[Any]:
    """The engine refuses sizes that are too large for the kernels too. Any other refusal is a bug."""
    results = fallback(*tensors)
    raise_if_strict(RuntimeError(f"the engine refused its program: {refusal}"))
    return results


def _seconds_to_compile(block: Block) -> float:
    """A rough guess. Large weights count for less than they cost, since packing them gains the most."""
    nodes = list(block.walk())
    constants = {value for node in nodes for value in node.inputs if value.constant is not None}
    weight_bytes = sum(getattr(value.constant, "nbytes", 0) for value in constants)
    return 0.001 + 2e-4 * len(nodes) + min(1e-9 * weight_bytes, 0.02)
