"""The gradient of a branch is a branch on the same condition."""

from __future__ import annotations

from functools import partial, reduce
from typing import Any

from tfless.ir.facts import relax
from tfless.ir.graph import Node, Value
from tfless.passes.declared import fact_of
from tfless.passes.gradients.activity import Activity
from tfless.passes.gradients.backward import BackwardFunctions, Propagate, outside
from tfless.passes.gradients.functions import define, is_stateful
from tfless.passes.gradients.places import Arm, Branching
from tfless.passes.gradients.shares import Rows, Shares, no_rows
from tfless.passes.gradients.terms import Term, apply_all


def through_branching(branching: Branching, shares: Shares, activity: Activity, propagate: Propagate) -> None:
    functions = BackwardFunctions()
    inner = [Shares() for _ in branching.arms]
    for port, output in enumerate(branching.outputs):
        if shares.has(output):
            seed = functions.parameter(shares.dense(output), like=output)
            for arm, arm_shares in zip(branching.arms, inner):
                if arm.results[port] in activity.active:
                    arm_shares.add(arm.results[port], seed)
    inputs: dict[Value, None] = {}
    for arm, arm_shares in zip(branching.arms, inner):
        propagate(arm, arm_shares)
        inputs.update(dict.fromkeys(outside(arm, arm_shares)))
    if not inputs:
        return

    sparse = {value: rows for value in inputs if (rows := _if_always_sparse(value, inner))}
    bodies = []
    for arm, arm_shares in zip(branching.arms, inner):
        body, realize = functions.new_body(arm, partial(_exported, functions, arm))
        for value in inputs:
            if value in sparse:
                parts = arm_shares.total(value) or no_rows(Term(value), sparse[value])
                assert isinstance(parts, Rows)
                body.results += [realize(part.value) for part in parts]
            else:
                body.results.append(realize(arm_shares.dense(value).value))
        bodies.append(body)

    references = [define(activity.library, "branch_gradient", body) for body in bodies]
    named: dict[str, Any]
    if branching.is_case:
        op, named = "Case", {"branches": references}
    else:
        op, named = "If", dict(zip(("else_branch", "then_branch"), references))
    columns = list(zip(*(body.results for body in bodies)))
    outputs = iter(
        apply_all(
            op if any(map(is_stateful, bodies)) else f"Stateless{op}",
            Term(branching.selector),
            functions.arguments,
            Tout=[column[0].dtype for column in columns],
            output_shapes=[reduce(relax, (fact_of(x).shape for x in column)) for column in columns],
            **named,
        )
    )
    for value in inputs:
        shares.add(value, Rows(next(outputs), next(outputs)) if value in sparse else next(outputs))


def _if_always_sparse(value: Value, inner: list[Shares]) -> Rows | None:
    """One arm's gradient for the tensor, unless that of any arm is dense."""
    totals = [shares.total(value) for shares in inner]
    if any(isinstance(total, Term) for total in totals):
        return None
    return next(total for total in totals if isinstance(total, Rows))


def _exported(functions: BackwardFunctions, arm: Arm, value: Value, reader: Node | None) -> Term:
    return functions.capture(Term(arm.export(value)))
