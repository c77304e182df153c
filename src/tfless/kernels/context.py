"""What a kernel may know beyond its inputs and attributes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from tfless.ir.facts import Fact
from tfless.ir.graph import CALL_SEPARATOR, Body, FunctionRef, Node
from tfless.resources.files import FileAccess
from tfless.resources.manager import ResourceManager

T = TypeVar("T")


class Callee(Protocol):
    """A function of the graph, ready to run in the session's `compile` mode."""

    @property
    def body(self) -> Body:
        """Its nodes, which must not be changed."""

    def __call__(self, *args: Any) -> Sequence[Any]:
        """Run as part of the current run. Gives one tensor for each result."""

    def on_blocks(self, facts: Sequence[Fact], blocked: int) -> Callable[..., Sequence[Any]] | None:
        """The function over many elements at once, or None unless it is pure and that is possible.

        `facts` describe the arguments for one element. The first `blocked` arguments, and all the
        results, get a new leading axis.
        """


class Host(Protocol):
    """The session, as kernels see it."""

    resources: ResourceManager
    files: FileAccess
    threads: int

    def callee(self, function: FunctionRef, caller: str) -> Callee: ...


@dataclass(frozen=True, slots=True)
class Context:
    """Given to a kernel that has a keyword called `context`."""

    node: Node
    host: Host

    @property
    def name(self) -> str:
        """The node's name in its own graph or function."""
        return self.node.name.rpartition(CALL_SEPARATOR)[2]

    def state(self, make: Callable[[], T]) -> T:
        """What this node keeps for the session's life, whichever plan runs it; made on first use."""
        return self.host.resources.node_state(self.node.name, make)

    def callee(self, function: FunctionRef) -> Callee:
        return self.host.callee(function, self.node.name)
