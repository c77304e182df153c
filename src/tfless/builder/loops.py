"""`while_loop`, as a While or as Enter, Merge, LoopCond, Switch, NextIteration and Exit."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from tfless.builder.arguments import add_op, build
from tfless.builder.branches import SwitchedRegion, after_earlier_effects, check_scalar, count_as_effect
from tfless.builder.facts import fact_of
from tfless.builder.functions import Tracing, varying
from tfless.builder.literals import as_shape
from tfless.builder.operands import Operation, Output
from tfless.builder.regions import Region, building_in
from tfless.builder.results import as_outputs, identities
from tfless.builder.scope import Scope
from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import BOOL
from tfless.ir.facts import Fact, compatible, shape_text
from tfless.ir.graph import Value
from tfless.ir.op_defs import op_def
from tfless.runtime.nests import leaves, mirror


class _Loop(NamedTuple):
    """The callables take flat lists of outputs."""

    scope: Scope
    condition: Callable[[list[Output]], Any]
    body: Callable[[list[Output]], Any]
    initial: list[Output]
    facts: list[Fact]
    parallel_iterations: int

    def check(self, results: Sequence[Output]) -> None:
        for position, (result, fact) in enumerate(zip(results, self.facts)):
            if not compatible(result.shape, fact.shape):
                change = f"from {shape_text(fact.shape)} to {shape_text(result.shape)}"
                raise InvalidArgumentError(
                    f"loop variable {position} changes {change}; allow that with shapes="
                )


def while_loop(
    scope: Scope,
    condition: Callable[..., Any],
    body: Callable[..., Any],
    initial: Sequence[Any],
    *,
    shapes: Sequence[Sequence[int | None] | None] | None = None,
    dataflow: bool = False,
    parallel_iterations: int = 10,
) -> Any:
    """Repeat `variables = body(*variables)` while `condition(*variables)` holds, and give the last ones.

    `initial` is a list or tuple of operands or values, or of nests of them. The callables run once, now;
    their stateful ops run in the order in which they are built, trip after trip. `shapes` gives a looser
    shape for each variable, if one changes. With `dataflow`, the loop is made of LoopCond, Switch and Merge.
    In an eager session, the callables run for each trip.
    """
    if not isinstance(initial, list | tuple) or not (items := list(leaves(initial))):
        raise InvalidArgumentError("while_loop's initial must be a list or tuple with at least one variable")
    if not scope._runs_now:
        scope = scope.with_name_as_sub_scope("while")
    inputs = as_outputs(scope, items, "while_loop's initial")
    facts = [varying(fact_of(item._value)) for item in inputs]
    if shapes is not None:
        if len(shapes) != len(facts):
            raise InvalidArgumentError(f"while_loop has {len(facts)} variables but {len(shapes)} shapes")
        facts = [fact._replace(shape=as_shape(shape)) for fact, shape in zip(facts, shapes)]
    loop = _Loop(
        scope,
        lambda variables: condition(*mirror(initial, iter(variables))),
        lambda variables: body(*mirror(initial, iter(variables))),
        inputs,
        facts,
        parallel_iterations,
    )
    loop.check(inputs)
    make = _run_now if scope._runs_now else _dataflow if dataflow else _functional
    return mirror(initial, iter(make(loop)))


def _run_now(loop: _Loop) -> list[Output]:
    variables, dtypes = loop.initial, [fact.dtype for fact in loop.facts]
    while True:
        (test,) = as_outputs(
            loop.scope, list(leaves(loop.condition(variables))), "the condition's result", [BOOL]
        )
        check_scalar(test, "the condition's result")
        if not test:
            return variables
        variables = as_outputs(loop.scope, list(leaves(loop.body(variables))), "the body's result", dtypes)
        loop.check(variables)


def _functional(loop: _Loop) -> list[Output]:
    test, step = Tracing(loop.scope, loop.facts), Tracing(loop.scope, loop.facts)
    test.trace(lambda: loop.condition(test.arguments), "the condition's result", [BOOL])
    check_scalar(test.results[0], "the condition's result")
    step.trace(lambda: loop.body(step.arguments), "the body's result", [fact.dtype for fact in loop.facts])
    loop.check(step.results)
    captures = list(test.imported | step.imported)
    attrs = {
        "cond": test.define("while_condition", captures),
        "body": step.define("while_body", captures, returns_captures=True),
        "output_shapes": [fact.shape for fact in (*loop.facts, *map(fact_of, captures))],
        "parallel_iterations": loop.parallel_iterations,
    }
    op = "While" if test.last_effect or step.last_effect else "StatelessWhile"
    operation = add_op(loop.scope, op_def(op), [loop.initial + test.outside(captures)], attrs)
    operation._node.facts = [*loop.facts, *(varying(fact_of(value)) for value in captures)]
    return operation.outputs


class _Frame(SwitchedRegion):
    def __init__(self, loop: _Loop) -> None:
        super().__init__(loop.scope)
        self._attrs = {
            "frame_name": loop.scope._prefix + "frame",
            "parallel_iterations": loop.parallel_iterations,
        }
        self._constants: set[Value] = set()

    def enter(self, outer: Value, is_constant: bool = False) -> Output:
        return self.adopt(self.add_outside("Enter", outer, is_constant=is_constant, **self._attrs).outputs[0])

    def needs_pivot(self, inputs: Sequence[Value]) -> bool:
        """Loop constants alone would also make a node run after the last trip."""
        return self._constants.issuperset(inputs)

    def _bring_in(self, outer: Value) -> Value:
        self._constants.add(value := self.enter(outer, is_constant=True)._value)
        return value


def _dataflow(loop: _Loop) -> list[Output]:
    frame = _Frame(loop)
    scope = frame.scope._plain()
    entered = [frame.enter(x._value) for x in identities(after_earlier_effects(loop.scope), loop.initial)]
    with building_in(frame):
        merged = [build(scope, "Merge", [value, value]) for value in entered]
        for value, fact in zip(merged, loop.facts):
            value._value.node.facts = [fact, *value._value.node.facts[1:]]
        frame.pivot = merged[0]._value.node
        tests = as_outputs(scope, [loop.condition(merged)], "the condition's result", [BOOL])
        check_scalar(tests[0], "the condition's result")
        goes_on = build(scope, "LoopCond", *frame.finish(tests))
        switches = [add_op(scope, op_def("Switch"), [value, goes_on], {}).outputs for value in merged]
        variables = identities(scope, [again for _, again in switches])
        has_effects, frame.pivot, frame.last_effect = bool(frame.last_effect), variables[0]._value.node, None
        dtypes = [fact.dtype for fact in loop.facts]
        results = as_outputs(scope, list(leaves(loop.body(variables))), "the body's result", dtypes)
        loop.check(results)
        for value, result in zip(merged, frame.finish(results)):
            value._value.node.inputs[1] = build(scope, "NextIteration", result)._value
        exits = [build(scope, "Exit", done) for done, _ in switches]
    finals = [_leaving(loop.scope, value, frame.outer) for value in exits]
    if has_effects or frame.last_effect:
        count_as_effect(frame.outer, finals[0])
    return finals


def _leaving(scope: Scope, exited: Output, outer: Region) -> Output:
    return Output(Operation(scope, exited._value.node, outer), 0)
