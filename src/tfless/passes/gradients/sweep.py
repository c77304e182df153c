"""Takes gradients backward through a graph, step by step."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from tfless.errors import UnimplementedError
from tfless.ir.control_flow import CASES, IFS, WHILES, called_function
from tfless.ir.graph import FunctionRef, Library, Node, Value
from tfless.passes.gradients.activity import Activity, overriding_rule
from tfless.passes.gradients.branches import through_branching
from tfless.passes.gradients.dataflow import find_steps
from tfless.passes.gradients.functions import Call, FunctionLoop, open_branches
from tfless.passes.gradients.loops import through_loop
from tfless.passes.gradients.places import Arm, Branching, Loop, Place
from tfless.passes.gradients.shares import Gradient, Shares
from tfless.passes.gradients.table import Missing, Rule, all_rules
from tfless.passes.gradients.terms import Parameter, Term, apply_all, drafts_behind, held_dtype

StoredGradient: TypeAlias = Callable[[str, Place, list[Term]], Sequence[Term | None] | None]
"""Given a custom gradient's name and its node's output gradients: the input gradients, if it is known."""


class Sweep:
    """One differentiation. Its caller marks the active tensors of the outermost place."""

    def __init__(self, library: Library, label: str, stored: StoredGradient | None = None) -> None:
        self.activity = Activity(library)
        self._library, self._label, self._stored = library, label, stored
        self._active = self.activity.active
        self._calling: list[str] = []

    def start(self, place: Place, results: Sequence[Value], shares: Shares) -> None:
        """Propagate from these results of a graph or function, whose gradients are in `shares`."""
        find_steps(place, results, self._active)
        self.propagate(place, shares)

    def propagate(self, place: Place, shares: Shares) -> None:
        for step in reversed(place.steps):
            if isinstance(step, Branching):
                through_branching(step, shares, self.activity, self.propagate)
            elif isinstance(step, Loop):
                if any(shares.has(variable.final) for variable in step.variables):
                    through_loop(step, shares, self.activity, self.propagate)
            elif shares.has_any_of(step):
                self._through_node(step, place, shares)

    def _through_node(self, node: Node, place: Place, shares: Shares) -> None:
        output = Value(node, 0)
        if isinstance(node, Parameter) and node.argument is not None:
            self._pass([node.argument], [shares.total(output)], shares)
        elif node.op == "VarHandleOp" and (variable := self.activity.variable(output)) != output:
            self._pass([variable], [shares.total(output)], shares)
        elif not self._is_on_path(node, shares):
            return
        elif (function := called_function(node, self._library)) is not None:
            self._through_call(node, function, place, shares)
        elif node.op in IFS or node.op in CASES:
            branching, arms = open_branches(place, node, self._library)
            for arm in arms:
                self._enter(arm, arm.body.params, branching.outputs)
            through_branching(branching, shares, self.activity, self.propagate)
        elif node.op in WHILES:
            through_loop(self._open_loop(node, place), shares, self.activity, self.propagate)
        else:
            self._through_op(node, place, shares)

    def _is_on_path(self, node: Node, shares: Shares) -> bool:
        """False for a source that nothing before it can change."""
        outputs = filter(shares.has, node.outputs)
        return any(source in self._active for value in outputs for source in self.activity.inputs(value))

    def _pass(self, inputs: Sequence[Value], gradients: Sequence[Gradient | None], shares: Shares) -> None:
        for value, gradient in zip(inputs, gradients):
            if value in self._active:
                shares.add(value, gradient)

    def _varied(self, params: Sequence[Node]) -> list[Value]:
        return [Value(x, 0) for x in params if isinstance(x, Parameter) and x.argument in self._active]

    def _enter(self, arm: Arm, params: Sequence[Node], outputs: Sequence[Value]) -> None:
        targets = [result for result, output in zip(arm.results, outputs) if output in self._active]
        self.activity.activate(targets, self._varied(params), {})
        find_steps(arm, targets, self._active)

    def _open_loop(self, node: Node, place: Place) -> Loop:
        loop = FunctionLoop(place, node, self._library)
        self.activity.activate(
            [variable.current for variable in loop.variables if variable.final in self._active],
            [variable.current for variable in loop.variables if variable.initial in self._active],
            {variable.current: [variable.following] for variable in loop.variables},
        )
        followings = [variable.following for variable in loop.variables]
        find_steps(loop, [value for value in followings if value in self._active], self._active)
        return loop

    def _through_call(self, node: Node, function: FunctionRef, place: Place, shares: Shares) -> None:
        outputs = node.outputs
        if function.name in self._library.gradients or function.name in self._calling:
            # This op finds the function's own gradient, and unfolds a recursion only as far as a run goes.
            inputs = [Term(value) for value in node.inputs]
            given = [*inputs, *map(shares.dense, outputs)]
            gradients = apply_all("SymbolicGradient", given, f=function, Tout=list(map(held_dtype, inputs)))
            self._pass(node.inputs, gradients, shares)
            return
        call = Call(place, node, self._library, function)
        self._enter(call, call.body.params, outputs)
        self._pass(call.results, [shares.total(output) for output in outputs], shares)
        self._calling.append(function.name)
        self.propagate(call, shares)
        self._calling.pop()

    def _through_op(self, node: Node, place: Place, shares: Shares) -> None:
        name = overriding_rule(node) or node.op
        try:
            if (rule := all_rules().get(name)) is None:
                gradients = self._from_file(name, node, place, shares)
            elif rule.is_formula:
                gradients = self._from_formula(rule, node, place, shares)
            else:
                gradients = self._from_rule(rule, node, shares)
            for position, value in enumerate(node.inputs):
                is_known = position < len(gradients) and not isinstance(gradients[position], Missing)
                if value in self._active and not is_known:
                    raise UnimplementedError(f"{name} has no rule for its input {position}")
        except UnimplementedError as error:
            raise UnimplementedError(f"there is no gradient for {node}: {error}") from None
        self._pass(node.inputs, gradients, shares)

    def _from_file(self, name: str, node: Node, place: Place, shares: Shares) -> Sequence[Gradient | None]:
        if name == node.op:
            raise UnimplementedError(f"{name} has no rule")
        gradients = self._stored and self._stored(name, place, list(map(shares.dense, node.outputs)))
        if gradients is None:
            raise UnimplementedError(f"its custom gradient {name!r} was not saved with the model")
        return gradients

    def _from_rule(self, rule: Rule, node: Node, shares: Shares) -> Sequence[Gradient | None]:
        total = shares.total if rule.sparse else shares.dense
        given = [total(value) if shares.has(value) else None for value in node.outputs]
        if not rule.all_outputs and any(given[1:]):
            raise UnimplementedError(f"{node.op} has a rule only for its first output")
        inputs = [Term(value) for value in node.inputs]
        found = rule.function(
            given if rule.all_outputs else given[0], *_grouped(node, inputs), **self._keywords(rule, node)
        )
        return found if type(found) in (list, tuple) else [found]

    def _from_formula(
        self, rule: Rule, node: Node, place: Place, shares: Shares
    ) -> Sequence[Gradient | None]:
        inputs = [Term(value)("Identity") for value in node.inputs]
        found = rule.function(*_grouped(node, inputs), **self._keywords(rule, node))
        results = [term.value for term in (found if isinstance(found, tuple) else [found])]
        if any(map(shares.has, node.outputs[len(results) :])):
            raise UnimplementedError(f"{node.op} has a rule only for its first {len(results)} outputs")
        varied = [term.value for term, value in zip(inputs, node.inputs) if value in self._active]
        self.activity.activate(results, varied, {term.value: () for term in inputs})
        inner = Shares()
        self._pass(results, [shares.total(value) for value in node.outputs], inner)
        for draft in reversed(drafts_behind(results, {term.value.node for term in inputs})):
            if inner.has_any_of(draft):
                self._through_op(draft, place, inner)
        return [inner.total(term.value) for term in inputs]

    def _keywords(self, rule: Rule, node: Node) -> dict[str, Any]:
        outputs = [Term(value) for value in node.outputs]
        available = {
            **node.attrs,
            "attrs": node.attrs,
            "y": outputs[0],
            "outputs": outputs,
            "label": self._label,
        }
        return {name: available[name] for name in rule.keywords if name in available}


def _grouped(node: Node, inputs: list[Term]) -> list[Any]:
    assert node.definition is not None
    return node.definition.group_inputs(inputs, node.attrs)
