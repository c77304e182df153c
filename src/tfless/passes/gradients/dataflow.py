"""The places of branches and loops made of Switch and Merge. They gain nodes, and none is changed."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property
from typing import Any

from tfless.errors import UnimplementedError
from tfless.ir.control_flow import DATAFLOW_OPS, EXITS, NEXT_ITERATIONS
from tfless.ir.dtypes import BOOL
from tfless.ir.facts import Fact
from tfless.ir.graph import Body, Library, Node, Value
from tfless.passes.frames import Frame, breadth_first
from tfless.passes.gradients.places import Arm, Branching, Carried, Loop, Nested, Place, Step, placeholder_for
from tfless.passes.gradients.terms import Term, constant
from tfless.passes.pruning import needed_nodes
from tfless.passes.structure.scheduling import Traits, Unit, schedule
from tfless.passes.structure.scopes import Scope, Scopes, Unstructured, is_loop_merge


def find_steps(place: Place, results: Sequence[Value], active: Collection[Value]) -> None:
    """Set the steps of a graph or function to those that its results need."""
    nodes = needed_nodes(value.node for value in results)
    body = Body([], {str(number): node for number, node in enumerate(reversed(nodes))}, list(results))
    place.steps = order = breadth_first(body)
    place.own(order)
    if any(value in active for node in order if node.op in DATAFLOW_OPS for value in node.outputs):
        try:
            scopes = Scopes(body, order)
            place.steps = _steps(place, order, scopes.root, scopes)
        except Unstructured as reason:
            raise UnimplementedError(f"a gradient needs loops and branches that nest, but {reason}") from None


class _NoTraits(Traits):
    """Only edges order the steps, since they are not going to be run."""

    def of(self, node: Node) -> int:
        return 0


def _steps(place: Place, nodes: list[Node], scope: Scope, scopes: Scopes) -> list[Step]:
    place.own(nodes)
    steps: list[Step] = []
    for unit in schedule(nodes, scope, scopes, _NoTraits(Library())):
        if unit.inner is None:
            steps.append(unit.nodes[0])
        elif isinstance(unit.inner.owner, Frame):
            steps.append(_Frame(place, unit, unit.inner, scopes))
        else:
            steps.append(_branching(place, unit, unit.inner, scopes))
    return steps


class _Switched(Nested):
    """Its nodes lie among its parent's. One with no inputs waits for the pivot, or it would always run."""

    @property
    def pivot(self) -> Node:
        raise NotImplementedError

    def add(self, op: str, inputs: Sequence[Value], attrs: Mapping[str, Any]) -> Node:
        node = self.parent.add(op, inputs, attrs)
        if not inputs:
            node.controls = [self.pivot]
        self.own([node])
        return node

    def _switch(self, data: Value, predicate: Value) -> tuple[Value, Value]:
        if_false, if_true = self.parent.add("Switch", [data, predicate], {"T": data.dtype}).outputs
        return if_false, if_true

    def _pass(self, op: str, value: Value, **attrs: Any) -> Value:
        return Value(self.add(op, [value], {"T": value.dtype, **attrs}), 0)


class _SwitchedArm(_Switched, Arm):
    def __init__(self, parent: Place, predicate: Value, arms: list[_SwitchedArm]) -> None:
        super().__init__(parent)
        self._predicate, self._arms = predicate, arms

    @cached_property
    def pivot(self) -> Node:
        sides = self._switch(self.parent.realize(constant(True, BOOL)), self._predicate)
        return self._pass("Identity", sides[self._arms.index(self)]).node

    def _add_output(self, value: Value) -> Value:
        inputs = [value if arm is self else arm.realize(placeholder_for(value)) for arm in self._arms]
        return Value(self.parent.add("Merge", inputs, {"T": value.dtype, "N": 2}), 0)


def _branching(parent: Place, unit: Unit, first_arm: Scope, scopes: Scopes) -> Branching:
    predicate, base = first_arm.owner, first_arm.parent
    assert isinstance(predicate, Value)
    merges = [node for node in unit.nodes if scopes.outer.get(node) is base]
    arms: list[_SwitchedArm] = []
    for side in (False, True):
        scope, arm = base.child(predicate, side), _SwitchedArm(parent, predicate, arms)
        members = [x for x in unit.nodes if scope.encloses(scopes.home[x]) and x not in merges]
        arm.steps = _steps(arm, members, scope, scopes)
        arm.results = [merge.inputs[int(scopes.home[merge].side != side)] for merge in merges]
        arms.append(arm)
    return Branching(predicate, False, arms, [Value(merge, 0) for merge in merges])


class _Frame(_Switched, Loop):
    def __init__(self, parent: Place, unit: Unit, head: Scope, scopes: Scopes) -> None:
        super().__init__(parent)
        body = head.loop_arm(True)
        assert isinstance(body.owner, Value) and isinstance(head.owner, Frame)
        self._condition, self._enter = body.owner, head.owner.enters[0]
        merges = [node for node in unit.nodes if scopes.home[node] is head and is_loop_merge(node)]
        exits = [node for node in unit.nodes if node.op in EXITS and scopes.home[node].parent is head]
        in_body = [node for node in unit.nodes if body.encloses(scopes.home[node])]
        elsewhere = {*merges, *exits, *in_body}
        in_head = [node for node in unit.nodes if node not in elsewhere]
        self.own(merges)
        self.steps = _steps(self, in_head, head, scopes) + _steps(self, in_body, body, scopes)
        finals = {node.inputs[0].node.inputs[0].node: Value(node, 0) for node in exits}
        self.variables = []
        for merge in merges:
            enter, back_edge = sorted(merge.inputs, key=lambda value: value.node.op in NEXT_ITERATIONS)
            current = Value(merge, 0)
            final = finals.get(merge) or self._exit(self._switch(current, self._condition)[0])
            self.variables.append(Carried(enter.node.inputs[0], current, back_edge.node.inputs[0], final))

    @cached_property
    def pivot(self) -> Node:
        return self._pass("Identity", self._switch(self.variables[0].current, self._condition)[1]).node

    def _add_variable(self, initial: Value, fact: Fact, advance: Callable[[Term], Term]) -> Value:
        attrs = {name: self._enter.attrs[name] for name in ("frame_name", "parallel_iterations")}
        entered = self._pass("Enter", initial, **attrs)
        merge = self.add("Merge", [entered, entered], {"T": fact.dtype, "N": 2})
        done, current = self._switch(Value(merge, 0), self._condition)
        merge.inputs[1] = self._pass("NextIteration", self.realize(advance(Term(current))))
        return self._exit(done)

    def _exit(self, done: Value) -> Value:
        return Value(self.parent.add("Exit", [done], {"T": done.dtype}), 0)
