"""Converts the arguments and results of Python callables to outputs."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from tfless.builder.arguments import build
from tfless.builder.base_scope import BaseScope
from tfless.builder.operands import Operand, Output
from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import DType, name_of


def as_outputs(
    scope: BaseScope, items: Sequence[Any], what: str, dtypes: Sequence[DType] | None = None
) -> list[Output]:
    """Literals become constants. `what` names the items in an error."""
    if dtypes is not None and len(items) != len(dtypes):
        raise InvalidArgumentError(f"{what} must be {len(dtypes)} tensors, not {len(items)}")
    scope = scope._derive(_name="")
    outputs: list[Output] = []
    for item, dtype in zip(items, [None] * len(items) if dtypes is None else dtypes):
        try:
            output = item.as_output() if isinstance(item, Operand) else scope.constant(item, dtype)
            if output.operation.graph is not scope.graph:
                raise InvalidArgumentError("it is an operand of another graph")
            if dtype is not None and output.dtype != dtype:
                raise InvalidArgumentError(f"it is {name_of(output.dtype)}, not {name_of(dtype)}")
        except InvalidArgumentError as error:
            raise InvalidArgumentError(f"item {len(outputs)} of {what} is wrong: {error}") from None
        outputs.append(output)
    return outputs


def identities(scope: BaseScope, outputs: Sequence[Output]) -> list[Output]:
    """The same tensors, made anew in the region being built and after the scope's controls."""
    return [build(scope, "Identity", output) for output in outputs]
