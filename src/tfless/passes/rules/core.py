"""Rewrite rules: checks that the facts make needless."""

from __future__ import annotations

from tfless.ir.dtypes import BOOL
from tfless.ir.facts import relax
from tfless.ir.graph import Node, Value
from tfless.passes.rewriting import Emit, rule


@rule("ToBool", "_SwitchPredicate")
def drop_predicate_check(emit: Emit, node: Node) -> Value | None:
    (predicate,) = node.inputs
    return predicate if predicate.dtype == BOOL and predicate.fact.shape == () else None


@rule("EnsureShape")
def drop_shape_check(emit: Emit, node: Node) -> Value | None:
    (tensor,), wanted = node.inputs, node.attrs["shape"]
    return tensor if relax(tensor.fact.shape, wanted) == wanted else None


@rule("Assert")
def drop_true_assertion(emit: Emit, node: Node) -> list[Value] | None:
    condition = node.inputs[0].constant
    return [] if condition is not None and condition.ndim == 0 and condition else None
