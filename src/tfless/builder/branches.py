"""`cond`, as an If or as Switch and Merge."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tfless.builder.arguments import add_op, build
from tfless.builder.functions import Tracing
from tfless.builder.operands import OperandLike, Operation, Output
from tfless.builder.regions import Region, building_in
from tfless.builder.results import as_outputs, identities
from tfless.builder.scope import Scope
from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import BOOL
from tfless.ir.facts import compatible, relax, shape_text
from tfless.ir.graph import Value
from tfless.ir.op_defs import op_def
from tfless.runtime.nests import leaves, mirror


def cond(
    scope: Scope,
    predicate: OperandLike,
    if_true: Callable[[], Any],
    if_false: Callable[[], Any],
    *,
    dataflow: bool = False,
) -> Any:
    """Run one of two callables' ops, and give its result: an output, or a nest of them.

    Both callables run once, now, and must return the same dtypes. If they return None, the result is the
    operation to run. With `dataflow`, the branch is made of Switch and Merge and not of functions.
    In an eager session, only the chosen callable runs.
    """
    (test,) = as_outputs(scope, [predicate], "cond's predicate", [BOOL])
    check_scalar(test, "cond's predicate")
    if scope._runs_now:
        return _run_one(scope, if_true if test else if_false)
    make = _switch_and_merge if dataflow else _functional
    returned, operation, outputs = make(scope.with_name_as_sub_scope("cond"), test, if_true, if_false)
    return operation if returned is None else mirror(returned, iter(outputs))


def check_scalar(test: Output, what: str) -> None:
    if not compatible(test.shape, ()):
        raise InvalidArgumentError(f"{what} must be a scalar, not {shape_text(test.shape)}")


def _run_one(scope: Scope, branch: Callable[[], Any]) -> Any:
    if (returned := branch()) is None:
        return add_op(scope, op_def("NoOp"), [], {})
    return mirror(returned, iter(as_outputs(scope, list(leaves(returned)), "the branch's result")))


def _functional(
    scope: Scope, test: Output, if_true: Callable[[], Any], if_false: Callable[[], Any]
) -> tuple[Any, Operation, list[Output]]:
    true, false = Tracing(scope, []), Tracing(scope, [])
    returned = true.trace(if_true, "if_true's result")
    dtypes = [result.dtype for result in true.results]
    false.trace(if_false, "if_false's result", dtypes)
    captures = list(true.imported | false.imported)
    attrs = {
        "Tout": dtypes,
        "then_branch": true.define("if_true", captures),
        "else_branch": false.define("if_false", captures),
        "output_shapes": [relax(a.shape, b.shape) for a, b in zip(true.results, false.results)],
    }
    op = "If" if true.last_effect or false.last_effect else "StatelessIf"
    operation = add_op(scope, op_def(op), [test, true.outside(captures)], attrs)
    return returned, operation, operation.outputs


class SwitchedRegion(Region):
    """Nodes of the enclosing graph or function that run only when values reach them."""

    def __init__(self, scope: Scope) -> None:
        super().__init__(scope._region.names, scope._region)
        self.outer = scope._region
        self.scope = scope._derive(_controls=())

    def adopt(self, output: Output) -> Output:
        """An output that was built outside, such as a Switch's, as one of this region."""
        return Output(Operation(self.scope._plain(), output._value.node, self), output.index)

    def add_outside(self, op: str, value: Value, *others: Output, **attrs: Any) -> Operation:
        with building_in(self.outer):
            data = Output(Operation(self.scope, value.node, self.outer), value.port)
            return add_op(self.scope, op_def(op), [data, *others], attrs)

    def finish(self, outputs: list[Output]) -> list[Output]:
        """The outputs, live only if the region ran and ready only once its effects are made."""
        after = [Operation(self.scope, node, self) for node in (self.pivot, self.last_effect) if node]
        return identities(self.scope._plain().with_control_dependencies(after), outputs)


def after_earlier_effects(scope: Scope) -> Scope:
    region = scope._region
    earlier = [Operation(scope, region.last_effect, region)] if region.last_effect else []
    return scope.with_control_dependencies([*scope._controls, *earlier])


def count_as_effect(region: Region, done: Output) -> None:
    if region.parent is not None:
        region.last_effect = done._value.node


class _Arm(SwitchedRegion):
    def __init__(self, scope: Scope, test: Output, side: bool) -> None:
        super().__init__(scope)
        self._test, self._side = test, int(side)
        self.taken = self.adopt(self.add_outside("Switch", test._value, test).outputs[self._side])
        with building_in(self):
            self.pivot = build(self.scope._plain(), "Identity", self.taken)._value.node

    def _bring_in(self, outer: Value) -> Value:
        return self.add_outside("Switch", outer, self._test).outputs[self._side]._value


def _switch_and_merge(
    scope: Scope, test: Output, if_true: Callable[[], Any], if_false: Callable[[], Any]
) -> tuple[Any, Operation, list[Output]]:
    (test,) = identities(after_earlier_effects(scope), [test])
    true, false = _Arm(scope, test, True), _Arm(scope, test, False)
    returned, columns, dtypes = [], [], None
    for arm, python_function, what in (
        (true, if_true, "if_true's result"),
        (false, if_false, "if_false's result"),
    ):
        with building_in(arm):
            returned.append(python_function())
            items = [] if returned[-1] is None else list(leaves(returned[-1]))
            results = as_outputs(arm.scope._plain(), items, what, dtypes)
            columns.append(arm.finish(results or [arm.taken]))
        dtypes = [result.dtype for result in results]
    merged = [
        build(true.scope, "Merge", [Output(Operation(scope, x._value.node, true.outer), 0) for x in pair])
        for pair in zip(*reversed(columns))
    ]
    if true.last_effect or false.last_effect:
        count_as_effect(true.outer, merged[0])
    return returned[0], merged[0].operation, merged
