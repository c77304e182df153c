"""Writes scheduled nodes into blocks. The result has dtypes but no other facts: `simplify` adds those."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from tfless.ir.blocks import BRANCH, LOOP, constant, nest, parameter, substitute
from tfless.ir.control_flow import (
    CASES,
    DATAFLOW_OPS,
    ENTERS,
    EXITS,
    FUNCTIONAL_OPS,
    IFS,
    NEXT_ITERATIONS,
    SWITCHES,
    WHILES,
    branch_functions,
    called_function,
)
from tfless.ir.dtypes import DType
from tfless.ir.facts import Fact
from tfless.ir.graph import Block, Body, FunctionRef, Library, Node, Value
from tfless.kernels.core.basics import IDENTITIES
from tfless.limits import MAX_NODES
from tfless.passes.frames import Frame, breadth_first
from tfless.passes.pruning import Demand, Uses, instantiate
from tfless.passes.structure.scheduling import Trait, Traits, Unit, schedule
from tfless.passes.structure.scopes import Scope, Scopes, Unstructured, is_loop_merge, true_predicate
from tfless.passes.structure.waves import in_waves
from tfless.passes.validation import check_call

_DEEPEST_INLINING = 40
_FREELY_INLINED_NODES = 30_000
_MOST_GROWTH = 100
"""Past that many nodes, inlining may multiply the functions' size by this: calls can nest exponentially."""
_PASSING_OPS = frozenset({*IDENTITIES, *ENTERS, *NEXT_ITERATIONS, "IdentityN"})
_SPECIAL_OPS = _PASSING_OPS | SWITCHES | FUNCTIONAL_OPS | {"NoOp", "ControlTrigger", "_ReadRef"}
"""Those that a block does not hold as they are."""


def to_block(body: Body, library: Library) -> Block:
    params = [parameter(param.name, Fact(param.output_dtypes[0])) for param in body.params]
    block = Block(params)
    block.results = _Writer(body, _Inlining(library), params).write(block.nodes)
    return block


class _Inlining:
    """What all the bodies of one plan share."""

    def __init__(self, library: Library) -> None:
        self.library, self.traits = library, Traits(library)
        self._stack: list[str] = []
        self._node_count, self._allowed_count = 0, _FREELY_INLINED_NODES
        self._seen: set[tuple[str, Demand]] = set()

    def inline(
        self,
        node: Node,
        function: FunctionRef,
        caller: str,
        arguments: Sequence[Value],
        out: list[Node],
        gives: Sequence[DType] | None,
        demand: Demand,
    ) -> list[Value]:
        if function.name in self._stack or len(self._stack) >= _DEEPEST_INLINING:
            raise Unstructured(f"the calls of {function.name!r} are recursive or too deep")
        body = instantiate(self.library, function, caller, demand)
        check_call(node, body, [value.dtype for value in arguments], gives)
        self._node_count += len(body.nodes) + 1
        if (function.name, demand) not in self._seen:
            self._seen.add((function.name, demand))
            self._allowed_count += _MOST_GROWTH * (len(body.nodes) + 1)
        if self._node_count > min(self._allowed_count, MAX_NODES):
            raise Unstructured("inlining would make too many nodes")
        self._stack.append(function.name)
        results = _Writer(body, self, arguments).write(out)
        self._stack.pop()
        return results


class _Writer:
    """Writes one body. `values` gives, for each of the body's tensors, the value that stands for it."""

    def __init__(self, body: Body, inlining: _Inlining, arguments: Sequence[Value]) -> None:
        self.body, self.inlining = body, inlining
        self.order = breadth_first(body)
        self.values: dict[tuple[Node, int], Value] = {
            (param, 0): x for param, x in zip(body.params, arguments)
        }
        self.uses = Uses.within(body)
        self.awaited = self.uses.awaited

    def write(self, out: list[Node]) -> list[Value]:
        if self._is_straight():
            for node in in_waves(self.order, self.inlining.traits, self.values):
                self._write_node(node, out)
        else:
            self.scopes = Scopes(self.body, self.order)
            self._write_scope(self.order, self.scopes.root, out)
        return [self.values[result] for result in self.body.results]

    def _is_straight(self) -> bool:
        """Without Switches, loops and waits, all nodes are in the root scope and already in running order."""
        library = self.inlining.library
        # Apart from calls, one node stands for all of its op.
        kinds = {x if x.op in FUNCTIONAL_OPS or x.op in library else x.op: x for x in self.order}.values()
        if any(node.op in DATAFLOW_OPS for node in kinds):
            return False
        return not any(self.inlining.traits.of(node) & (Trait.LOOPS | Trait.WAITS) for node in kinds)

    def _write_scope(self, nodes: list[Node], scope: Scope, out: list[Node]) -> int:
        """Gives the traits of what was written."""
        units = schedule(nodes, scope, self.scopes, self.inlining.traits)
        if scope is self.scopes.root and all(x.inner is None and not x.traits & Trait.WAITS for x in units):
            unit_of = {unit.nodes[0]: unit for unit in units}
            units = [unit_of[node] for node in in_waves(list(unit_of), self.inlining.traits, self.values)]
        traits = 0
        for unit in units:
            traits |= unit.traits
            if unit.inner is None:
                self._write_node(unit.nodes[0], out)
            elif isinstance(unit.inner.owner, Frame):
                self._write_frame(unit, unit.inner, out)
            else:
                self._write_arms(unit, unit.inner, out)
        return traits

    def _define(self, node: Node, outputs: Sequence[Value], ports: Sequence[int] | None = None) -> None:
        for port, value in zip(ports or range(len(outputs)), outputs):
            self.values[node, port] = value
            value.node.pinned |= node in self.awaited

    def _write_node(self, node: Node, out: list[Node]) -> None:
        op, library = node.op, self.inlining.library
        inputs = list(map(self.values.__getitem__, node.inputs))
        if op not in _SPECIAL_OPS and op not in library:
            self._write_kernel(node, node.copy(inputs), out)
        elif op in _PASSING_OPS:
            self._define(node, inputs)
        elif op in SWITCHES:
            _append(out, node.name, "_SwitchPredicate", inputs[1]).node.pinned = True
            self._define(node, [inputs[0]] * 2)
        elif (function := called_function(node, library)) is not None:
            self._define(node, self._inline(node, function, "", inputs, out), self.uses.ports(node))
        elif op in IFS or op in CASES:
            self._write_functional_branch(node, inputs, out)
        elif op in WHILES:
            self._write_while(node, inputs, out)
        elif op == "For":
            raise Unstructured(f"{node} has no compiled form")
        elif op == "_ReadRef":
            self._write_kernel(node, Node(node.name, op, inputs[:1], {"T": node.attrs["T"]}), out)

    def _write_kernel(self, node: Node, copy: Node, out: list[Node]) -> None:
        copy.pinned = node in self.awaited
        out.append(copy)
        for value in copy.outputs:
            self.values[node, value.port] = value

    def _inline(
        self, node: Node, function: FunctionRef, role: str, given: list[Value], out: list[Node]
    ) -> list[Value]:
        demand = self.uses.demand(node, function, self.inlining.library)
        ports = range(len(node.output_dtypes)) if demand.ports is None else demand.ports
        gives = None if role == "/cond" else [node.output_dtypes[port] for port in ports]
        results = self.inlining.inline(node, function, node.name + role, given, out, gives, demand)
        if role != "/body":
            return results
        # A loop variable that is not needed keeps its first value.
        computed = dict(zip(ports, results))
        return [computed.get(port, value) for port, value in enumerate(given)]

    def _write_functional_branch(self, node: Node, inputs: list[Value], out: list[Node]) -> None:
        functions = branch_functions(node)
        if node.op in IFS:
            selector = _append(out, node.name, "ToBool", inputs[0], T=inputs[0].dtype)
        else:
            selector = _append(out, node.name, "_CaseIndex", inputs[0], count=len(functions))
        selector.node.pinned = node in self.awaited
        arms = [Block() for _ in functions]
        for number, (arm, function) in enumerate(zip(arms, functions)):
            arm.results = self._inline(node, function, f"/{number}", inputs[1:], arm.nodes)
        self._define(node, _add_branch(node.name, selector, arms, out), self.uses.ports(node))

    def _write_while(self, node: Node, inputs: list[Value], out: list[Node]) -> None:
        head, body = Block(_carried(node.name, inputs)), Block()
        (test,) = self._inline(node, node.attrs["cond"], "/cond", head.params, head.nodes)
        head.results = [_append(head.nodes, node.name, "ToBool", test, T=test.dtype)]
        body.results = self._inline(node, node.attrs["body"], "/body", head.params, body.nodes)
        self._define(node, _add_loop(node.name, inputs, head, body, out))
        out[-1].pinned = node in self.awaited

    def _write_arms(self, unit: Unit, first_arm: Scope, out: list[Node]) -> None:
        predicate, base, scopes = first_arm.owner, first_arm.parent, self.scopes
        assert isinstance(predicate, Value)
        merges = [node for node in unit.nodes if scopes.outer.get(node) is base]
        arms = []
        for side in (False, True):
            scope, arm = base.child(predicate, side), Block()
            members = [
                x for x in unit.nodes if scope.encloses(scopes.home[x]) and scopes.outer.get(x) is not base
            ]
            self._write_scope(members, scope, arm.nodes)
            for merge in merges:
                slot = int(scopes.home[merge].side != side)
                arm.results += [self.values[merge.inputs[slot]], constant(np.int32(slot))]
            arms.append(arm)
        name = (merges or unit.nodes)[0].name
        selector = _append(out, name, "_SwitchPredicate", self.values[true_predicate(predicate)])
        outputs = _add_branch(name, selector, arms, out)
        for position, merge in enumerate(merges):
            ports = self.uses.ports(merge) or (0,)
            self._define(merge, [outputs[2 * position + port] for port in ports], ports)

    def _write_frame(self, unit: Unit, head_scope: Scope, out: list[Node]) -> None:
        home, body_scope = self.scopes.home, head_scope.loop_arm(True)
        merges = [node for node in unit.nodes if home[node] is head_scope and is_loop_merge(node)]
        exits = [node for node in unit.nodes if node.op in EXITS and home[node].parent is head_scope]
        if any(1 in self.uses.ports(merge) for merge in merges):
            raise Unstructured("a loop's Merge is asked for its value_index")
        condition = body_scope.owner
        assert isinstance(condition, Value)
        name = condition.node.name
        # Each Merge has one Enter and one back edge, in either order.
        edges = [sorted(merge.inputs, key=lambda value: value.node.op in NEXT_ITERATIONS) for merge in merges]
        inputs = [self.values[enter] for enter, _ in edges]
        head, body = Block(_carried(name, inputs)), Block()
        self.values.update({Value(merge, 0): param for merge, param in zip(merges, head.params)})
        in_body = [node for node in unit.nodes if body_scope.encloses(home[node])]
        elsewhere = {*merges, *exits, *in_body}
        head_traits = self._write_scope([x for x in unit.nodes if x not in elsewhere], head_scope, head.nodes)
        body_traits = self._write_scope(in_body, body_scope, body.nodes)
        if head_traits & Trait.WAITS and body_traits & Trait.WRITES:
            raise Unstructured("an op that may wait runs beside a loop's body, not in it")
        head.results = [_append(head.nodes, name, "_SwitchPredicate", self.values[condition])]
        body.results = [self.values[back_edge] for _, back_edge in edges]
        finals = dict(zip(merges, _add_loop(name, inputs, head, body, out)))
        out[-1].pinned = not self.awaited.isdisjoint(exits)
        for node in exits:
            self._define(node, [finals[node.inputs[0].node.inputs[0].node]])


def _append(out: list[Node], name: str, op: str, operand: Value, **attrs: object) -> Value:
    out.append(Node(name, op, [operand], attrs))
    return Value(out[-1], 0)


def _carried(name: str, inputs: Sequence[Value]) -> list[Value]:
    return [parameter(name, Fact(value.dtype)) for value in inputs]


def _add_branch(name: str, selector: Value, arms: list[Block], out: list[Node]) -> list[Value]:
    """Gives the outputs. A value that every arm passes on untouched bypasses the branch."""
    columns = list(zip(*(arm.results for arm in arms)))
    out.append(nest(name, BRANCH, [selector], arms, [Fact(column[0].dtype) for column in columns]))
    return [
        column[0] if len(set(column)) == 1 < len(arms) else x for column, x in zip(columns, out[-1].outputs)
    ]


def _add_loop(name: str, inputs: list[Value], head: Block, body: Block, out: list[Node]) -> list[Value]:
    """Gives the final values. One that never changes is not carried: the loop uses it from outside."""
    params = head.params
    invariants = {
        param: given for param, given, result in zip(params, inputs, body.results) if result == param
    }
    kept = [position for position, param in enumerate(params) if param not in invariants]
    head.params, body.results = [params[i] for i in kept], [body.results[i] for i in kept]
    substitute(head, invariants)
    substitute(body, invariants)
    out.append(
        nest(name, LOOP, [inputs[i] for i in kept], (head, body), [param.fact for param in head.params])
    )
    finals = invariants | dict(zip(head.params, out[-1].outputs))
    return [finals[param] for param in params]
