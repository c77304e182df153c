"""The object through which a program adds nodes to a graph."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from tfless.builder.base_scope import BaseScope
from tfless.builder.grafting import graft
from tfless.builder.operands import Output
from tfless.builder.operators import apply_operator, slice_operand
from tfless.ir.dtypes import DType
from tfless.runtime.signature import Signature


class Scope(BaseScope):
    """Adds nodes to `graph`. Deriving a scope leaves this one as it is.

    While a callable given to `while_loop`, `cond`, `Function` or a dataset runs, every scope of the graph
    but an init scope builds inside that callable's loop, branch or function.
    """

    def call(self, signature: Signature, inputs: Mapping[str, Any]) -> dict[str, Any]:
        """The outputs of one of this graph's signatures for other inputs, such as those of a new front.

        The signature keeps working as it was, and shares its variables and tables with the call.
        """
        return graft(self, signature, inputs)

    def _apply_operator(self, op: str, dtype: DType, operands: tuple[Any, ...]) -> Output:
        return apply_operator(self._plain(), op, dtype, operands)

    def _slice(self, tensor: Output, index: Any) -> Output:
        return slice_operand(self._plain(), tensor, index)
