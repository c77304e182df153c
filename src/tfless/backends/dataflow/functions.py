"""What each node does in the executor: a kernel, or a call, branch or loop made of functions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any, TypeAlias

import numpy as np

from tfless.backends.dataflow.execution import Execution
from tfless.backends.dataflow.steps import Action, Program, Watch
from tfless.errors import InvalidArgumentError, ResourceExhaustedError
from tfless.ir.control_flow import CASES, IFS, WHILES, branch_functions, called_function
from tfless.ir.dtypes import INT32, DType
from tfless.ir.graph import Body, FunctionRef, Library, Node
from tfless.kernels.calling import flatten
from tfless.kernels.context import Host
from tfless.kernels.core.control import case_index, to_bool
from tfless.kernels.registry import bind, find_kernel
from tfless.limits import MAX_CALL_DEPTH
from tfless.passes.pruning import Uses, instantiate
from tfless.passes.validation import check_call
from tfless.resources.runs import Waiting

_Function: TypeAlias = Callable[[Sequence[Any]], Waiting[list[Any]]]
_TRIPS_IN_A_TURN = 16


class Interpreter:
    """A body, ready to run any number of times, on any threads."""

    def __init__(
        self, body: Body, library: Library, host: Host, depth: int = 0, watch: Watch | None = None
    ) -> None:
        self._library, self._host, self._depth, self._watch = library, host, depth, watch
        self._uses = Uses.within(body)
        self._program = Program(body, self._action)

    def start(self, arguments: Sequence[Any]) -> Waiting[list[Any]]:
        return Execution(self._program).run(arguments)

    def _action(self, node: Node) -> Action:
        if (function := called_function(node, self._library)) is not None:
            return Action(self._on_demand(node, function, node.name, 0), waits=True)
        if node.op in IFS or node.op in CASES:
            branches = [
                self._on_demand(node, branch, f"{node.name}/{number}", 1)
                for number, branch in enumerate(branch_functions(node))
            ]
            select = to_bool if node.op in IFS else partial(case_index, count=len(branches))
            return Action(lambda inputs: branches[int(select(inputs[0]))](inputs[1:]), waits=True)
        state = node.output_dtypes
        if node.op in WHILES:
            condition = self._function(node, node.attrs["cond"], f"{node.name}/cond", state, None)
            body = self._on_demand(node, node.attrs["body"], f"{node.name}/body", 0)
            return Action(partial(_run_while, condition, body), waits=True)
        if node.op == "For":
            body = self._function(node, node.attrs["body"], f"{node.name}/body", [INT32, *state], state)
            return Action(partial(_run_for, body), waits=True)
        action = kernel_action(node, self._host)
        return self._watch(node, action) if self._watch else action

    def _on_demand(self, node: Node, function: FunctionRef, caller: str, skipped: int) -> _Function:
        """A function for only the needed outputs of `node`. Other loop variables stay as they are."""
        ports = self._uses.demand(node, function, self._library).ports
        wanted, is_loop = range(len(node.output_dtypes)) if ports is None else ports, node.op in WHILES
        takes = [value.dtype for value in node.inputs[skipped:]]
        gives = [node.output_dtypes[port] for port in wanted]
        start = self._function(node, function, caller, takes, gives)

        def call(arguments: Sequence[Any]) -> Waiting[list[Any]]:
            outputs = list(arguments) if is_loop else [None] * len(node.output_dtypes)
            for port, result in zip(wanted, (yield from start(arguments))):
                outputs[port] = result
            return outputs

        return call

    def _function(
        self,
        node: Node,
        function: FunctionRef,
        caller: str,
        takes: Sequence[DType],
        gives: Sequence[DType] | None,
    ) -> _Function:
        library, host, depth, watch = self._library, self._host, self._depth + 1, self._watch
        demand = self._uses.demand(node, function, library)

        @cache
        def prepare() -> Interpreter:
            """Prepare the function on first use, and no sooner, since it may call itself."""
            if depth > MAX_CALL_DEPTH:
                raise ResourceExhaustedError(f"calls are nested more than {MAX_CALL_DEPTH} deep")
            body = instantiate(library, function, caller, demand)
            check_call(node, body, takes, gives)
            return Interpreter(body, library, host, depth, watch)

        return lambda arguments: prepare().start(arguments)


def kernel_action(node: Node, host: Host) -> Action:
    entry, definition, attrs = find_kernel(node.op), node.definition, node.attrs
    assert entry is not None and definition is not None
    kernel, outputs_of, group = bind(node, host), flatten(node), definition.group_inputs
    if not entry.waits:
        return Action(lambda inputs: outputs_of(kernel(*group(inputs, attrs))), waits=False)

    def call(inputs: list[Any]) -> Waiting[Sequence[Any]]:
        return outputs_of((yield from kernel(*group(inputs, attrs))))

    return Action(call, waits=True)


def _run_while(condition: _Function, body: _Function, state: list[Any]) -> Waiting[list[Any]]:
    while True:
        for _ in range(_TRIPS_IN_A_TURN):
            if not to_bool((yield from condition(state))[0]):
                return state
            state = yield from body(state)
        yield True


def _run_for(body: _Function, inputs: list[Any]) -> Waiting[list[Any]]:
    bounds, state = inputs[:3], inputs[3:]
    if any(bound.ndim for bound in bounds):
        raise InvalidArgumentError("start, limit and delta must be scalars")
    start, limit, delta = map(int, bounds)
    if start != limit and (limit - start) * delta <= 0:
        raise InvalidArgumentError(f"a step of {delta} does not lead from {start} to {limit}")
    for index in range(start, limit, delta or 1):
        state = yield from body([np.int32(index), *state])
        yield True
    return state
