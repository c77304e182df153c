"""What generated Python expects of the back ends that take work over from it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeAlias

from tfless.ir.graph import Block, Node
from tfless.kernels.context import Host

PYTHON, ENGINE, LLVM, BYTECODE = "generated Python", "native engine", "LLVM", "bytecode"
"""The back ends, as people are told of them."""

Compiled: TypeAlias = Callable[..., Sequence[Any]]
"""A block as a function: one tensor for each parameter in, one for each result out."""


@dataclass
class Placement:
    """What a back end is told when it picks its parts of a block, and what it tells `explain`."""

    at_once: bool
    """Take all that can be taken, on first use, whether or not it pays."""
    threads: int
    declined: dict[Node, str] = field(default_factory=dict)
    """Why a node stayed in generated Python."""
    host: Host | None = None
    """The session, whose tables and staging maps a native loop works on."""


@dataclass
class StepCost:
    """One step of a compiled region, such as a convolution with the activation that is fused into it."""

    node_name: str
    title: str
    multiplications: int
    memory_bytes: int
    """Of the tensors that it reads and writes."""
    laps: list[float] = field(default_factory=list)
    """Its seconds in each run of the region."""


class Region(Protocol):
    """The attribute "region" of a `_Region` node."""

    def bind(self, fallback: Compiled) -> Compiled:
        """The function to call for the region. `fallback` runs its block in the kernels."""

    def describe(self) -> str:
        """One line on what has been compiled so far."""

    def split(self) -> tuple[Block, Placement] | None:
        """What runs in the region's place, if some of its nodes have turned out to need their kernels."""

    def time_steps(self, costs: list[StepCost] | None) -> None:
        """From now on, add each step that runs to `costs`. None ends that."""


class NativeLoop(Protocol):
    """The attribute "native" of a `_Loop` node."""

    backend: str

    def resume(self, trips: int, carried: Sequence[Any], captured: Sequence[Any]) -> tuple[bool, Any] | None:
        """Offer the loop, about to run its head, to the back end.

        Called on entry, with `trips` 0, and then after each few trips. `captured` holds the tensors
        for `captures(node)`. Gives None to go on in Python, or else whether the loop has finished and
        the new carried values.
        """

    def describe(self) -> str:
        """One line on what has been compiled so far."""
