"""Block to source text. Kernels and constants are globals with made-up names: no text of a model gets in."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from tfless.backends.promotion import Compiled
from tfless.backends.python.operators import FUNCTIONS, operator_for
from tfless.ir.blocks import BRANCH, LOOP, REGION, operands
from tfless.ir.dtypes import BOOL, Opaque
from tfless.ir.graph import Block, Node, Value
from tfless.kernels.calling import output_adapters
from tfless.kernels.context import Host
from tfless.kernels.registry import bind, find_kernel
from tfless.resources.forks import FORKING
from tfless.resources.runs import current_run, finish

_SCALAR_TRIPS_IN_A_TURN = 128
"""A loop of scalar ops checks for a time-out, and offers itself to its back end, after this many trips."""
_CHECK = "if forking or cancellation.cancelled or (deadline and clock() > deadline): this_run.check()"
"""Its tests save a call that would cost as much as a small op."""
_OPERATORS_IN_A_TURN = 4
"""An operator makes one pass over its elements, so a few of them can share a check."""


class Line(NamedTuple):
    text: str
    node: Node | None = None
    inputs: Sequence[str] = ()
    """The names that hold the node's inputs while the line runs."""


class Printer:
    def __init__(self, host: Host | None, fallback_for: Callable[[Block], Compiled]) -> None:
        self.lines: list[Line] = []
        self.globals: dict[str, Any] = {
            "finish": finish,
            "current_run": current_run,
            "forking": FORKING,
            "clock": time.monotonic,
            **FUNCTIONS,
        }
        self._host, self._fallback_for = host, fallback_for
        self._names: dict[Value, str] = {}
        self._constants: dict[tuple[Value, bool], str] = {}
        self._checked: set[Node] = set()
        self._count = 0
        self._depth = 0

    def function(self, block: Block) -> None:
        self._line(f"def run({', '.join(map(self._declare, block.params))}):")
        self._checked = set(_checked_nodes(block))
        if self._checked:
            self._line("    this_run = current_run()")
            self._line("    deadline, cancellation = this_run.deadline, this_run.cancellation")
        self._line("    try:")
        self._depth = 2
        self._block(block)
        self._line(f"return [{', '.join(map(self._name, block.results))}]")
        self._depth = 1
        self._line("except Exception as error:")
        self._line("    raise blame(error, locals())")

    def _line(self, text: str, node: Node | None = None, inputs: Sequence[str] = ()) -> None:
        self.lines.append(Line("    " * self._depth + text, node, inputs))

    def _fresh(self, prefix: str) -> str:
        self._count += 1
        return f"{prefix}{self._count}"

    def _declare(self, value: Value) -> str:
        name = self._names[value] = self._fresh("v")
        return name

    def _global(self, prefix: str, item: Any) -> str:
        self.globals[name := self._fresh(prefix)] = item
        return name

    def _name(self, value: Value, beside_array: bool = False) -> str:
        """NumPy is quickest with a scalar beside a scalar, and with a 0-d array beside an array."""
        tensor = value.constant
        if tensor is None:
            return self._names[value]
        if (value, beside_array) not in self._constants:
            if isinstance(tensor, np.ndarray | np.generic) and not tensor.ndim and not tensor.dtype.hasobject:
                tensor = np.asarray(tensor) if beside_array else np.asarray(tensor)[()]
            self._constants[value, beside_array] = self._global("c", tensor)
        return self._constants[value, beside_array]

    def _block(self, block: Block, needed_later: Sequence[Value] = ()) -> None:
        """Print the nodes, and drop each value that they make after its last use."""
        last_users = {value: node for node in block.nodes for value in (*node.outputs, *operands(node))}
        made_here, kept = set(block.nodes), {*block.results, *needed_later}
        dying: dict[Node, list[Value]] = {}
        for value, node in last_users.items():
            if value.node in made_here and value not in kept and not _is_small(value):
                dying.setdefault(node, []).append(value)
        for node in block.nodes:
            if node in self._checked:
                self._line(_CHECK)
            if node.op == LOOP:
                self._loop(node)
            elif node.op == BRANCH:
                self._branch(node)
            else:
                self._call(node)
            if node in dying:
                self._line("del " + ", ".join(self._names[value] for value in dying[node]))

    def _call(self, node: Node) -> None:
        if template := operator_for(node):
            inputs = [self._name(value, node.facts[0].shape != ()) for value in node.inputs]
            self._line(f"{self._declare(Value(node, 0))} = {template.format(*inputs)}", node, inputs)
            return
        inputs = [self._name(value) for value in node.inputs]
        outputs = [self._declare(value) for value in node.outputs]
        if node.op == REGION:
            region = self._global("region", node.attrs["region"].bind(self._fallback_for(node.blocks[0])))
            self._line(f"{_listed(outputs)} = {region}({', '.join(inputs)})", node, inputs)
            return
        entry, definition = find_kernel(node.op), node.definition
        assert entry is not None and definition is not None
        arguments = ", ".join(map(_listed, definition.group_inputs(inputs, node.attrs)))
        call = f"{self._global('k', bind(node, self._host))}({arguments})"
        targets = ", ".join(map(_listed, definition.group_outputs(outputs, node.attrs)))
        self._line(
            (f"{targets} = " if outputs else "") + (f"finish({call})" if entry.waits else call), node, inputs
        )
        for value, name, adapt in zip(node.outputs, outputs, output_adapters(node)):
            if adapt and not value.fact.rank:
                self.globals[adapt.__name__] = adapt
                self._line(f"{name} = {adapt.__name__}({name})")

    def _assign(self, names: Sequence[str], values: Sequence[Value]) -> None:
        if names:
            self._line(f"{', '.join(names)} = {', '.join(map(self._name, values))}")

    def _branch(self, node: Node) -> None:
        (selector,) = node.inputs
        outputs, name = [self._declare(value) for value in node.outputs], self._name(selector)
        arms = node.blocks[::-1] if selector.dtype == BOOL else node.blocks
        for number, arm in enumerate(arms):
            test = name if selector.dtype == BOOL else f"{name} == {number}"
            self._line("else:" if 0 < number == len(arms) - 1 else f"{'elif' if number else 'if'} {test}:")
            self._depth += 1
            written = len(self.lines)
            self._block(arm)
            self._assign(outputs, arm.results)
            self._drop(arm.results, arm)
            if len(self.lines) == written:
                self._line("pass")
            self._depth -= 1

    def _drop(self, values: Sequence[Value], block: Block) -> None:
        """A second name for a value would make an update in place copy it."""
        made_here = set(block.nodes)
        if names := [
            self._names[x] for x in dict.fromkeys(values) if x.node in made_here and not _is_small(x)
        ]:
            self._line("del " + ", ".join(names))

    def _loop(self, node: Node) -> None:
        head, body = node.blocks
        carried = [self._declare(value) for value in node.outputs]
        self._names.update(zip(head.params, carried))
        self._assign(carried, node.inputs[: len(carried)])
        is_quick = "native" in node.attrs or all(map(_is_scalar_work, _leaves(node)))
        trips = _SCALAR_TRIPS_IN_A_TURN if is_quick else 1
        turn, done = self._global("turn", range(trips)), self._fresh("trips")
        native = node.attrs.get("native")
        if native:
            self._line(f"{done} = 0")
        self._line("while True:")
        self._depth += 1
        if native:
            self._offer(node, native.resume, done, carried)
            self._line(f"{done} = {trips}")
        self._line(f"for _ in {turn}:")
        self._depth += 1
        self._block(head, [value for inner in body.nodes for value in operands(inner)] + body.results)
        self._line(f"if not {self._name(head.results[0])}: break")
        self._block(body)
        self._assign(carried, body.results)
        self._drop(body.results, body)
        self._depth -= 1
        self._line("else:")
        self._line("    current_run().check()", node)
        self._line("    continue")
        self._line("break")
        self._depth -= 1

    def _offer(self, node: Node, resume: Callable[..., Any], done: str, carried: Sequence[str]) -> None:
        captured = [self._name(value) for value in node.inputs[len(carried) :]]
        call = f"{self._global('resume', resume)}({done}, {_listed(list(carried))}, {_listed(captured)})"
        self._line(f"if (taken := {call}) is not None:", node, carried)
        self._line(f"    finished, {_listed(list(carried))} = taken")
        self._line("    if finished: break")


def _listed(item: str | list[str]) -> str:
    return item if isinstance(item, str) else f"[{', '.join(item)}]"


def _is_small(value: Value) -> bool:
    return value.fact.shape == () and not value.dtype.hasobject


def _leaves(loop: Node) -> list[Node]:
    return [node for block in loop.blocks for node in block.walk() if node.op not in (LOOP, BRANCH)]


def _checked_nodes(block: Block, operators: int = 0) -> Iterator[Node]:
    """Those before which a time-out, a close or a fork gets its turn. A loop has checks of its own."""
    for node in block.nodes:
        if node.blocks and node.op != REGION:
            operators = _OPERATORS_IN_A_TURN
            for inner in node.blocks:
                yield from _checked_nodes(inner, operators)
        elif node.op == REGION or not _is_scalar_work(node):
            is_operator = operator_for(node) is not None
            if operators >= _OPERATORS_IN_A_TURN or not is_operator:
                yield node
                operators = 0
            operators += 1 if is_operator else _OPERATORS_IN_A_TURN


def _is_scalar_work(node: Node) -> bool:
    """Whether a node is surely quick: it has only numeric scalars and known resources to work on."""
    return all(_is_small(x) or isinstance(x.constant, Opaque) for x in (*node.inputs, *node.outputs))
