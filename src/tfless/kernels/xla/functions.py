"""The functions of scalars that reductions, scatters and sorts take, applied to whole arrays."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import Array, DType, name_of
from tfless.ir.facts import Fact
from tfless.ir.graph import Body, FunctionRef, Node, Value
from tfless.kernels.context import Context
from tfless.kernels.core.basics import IDENTITIES
from tfless.resources.runs import current_run

UFUNCS: dict[str, np.ufunc] = {
    "Add": np.add,
    "AddV2": np.add,
    "Mul": np.multiply,
    "Maximum": np.fmax,
    "Minimum": np.fmin,
    "LogicalAnd": np.logical_and,
    "LogicalOr": np.logical_or,
    "BitwiseAnd": np.bitwise_and,
    "BitwiseOr": np.bitwise_or,
    "BitwiseXor": np.bitwise_xor,
}
"""The ops for which neither the order of the operands nor that of the steps matters.

As TensorFlow compiles them, a maximum and a minimum pass over NaN."""


class ScalarFunction:
    def __init__(
        self, function: FunctionRef, takes: list[DType], gives: list[DType], context: Context
    ) -> None:
        self._name, self._gives = function.name, gives
        self._callee = context.callee(function)
        self._facts = [Fact(dtype, ()) for dtype in takes]
        body = self._callee.body
        if ([x.output_dtypes[0] for x in body.params], [x.dtype for x in body.results]) != (takes, gives):
            signature = " to ".join(f"({', '.join(map(name_of, dtypes))})" for dtypes in (takes, gives))
            raise InvalidArgumentError(f"{function.name!r} must be a function from {signature}")
        self.op, self.operands = _sole_op(body)
        """If the function is one op on its parameters: that op, and the numbers of those parameters."""
        self.ufunc = UFUNCS.get(self.op) if len(takes) == 2 and sorted(self.operands) == [0, 1] else None
        """What the function amounts to, if NumPy has it."""

    def __call__(self, *arrays: Array) -> list[Array]:
        """Apply the function to each element of arrays that have one shape."""
        if self.ufunc is not None:
            return [self.ufunc(*arrays)]
        current_run().check()
        vectors = [x.reshape(-1) for x in arrays]
        on_vectors = self._callee.on_blocks(self._facts, len(arrays)) if arrays[0].size else None
        results = on_vectors(*vectors) if on_vectors else self._one_by_one(vectors)
        if any(result.ndim != 1 for result in results):
            raise InvalidArgumentError(f"{self._name!r} must give scalars")
        return [result.reshape(arrays[0].shape) for result in results]

    def _one_by_one(self, vectors: Sequence[Array]) -> list[Array]:
        rows = [self._callee(*scalars) for scalars in zip(*vectors)]
        return [np.array([row[port] for row in rows], dtype) for port, dtype in enumerate(self._gives)]


def _sole_op(body: Body) -> tuple[str, list[int]]:
    """Gives an empty name if the function is anything more."""
    working = [node for node in body.nodes.values() if node.op not in IDENTITIES]
    if len(body.results) != 1 or working != [node := _source(body.results[0])]:
        return "", []
    operands = list(map(_source, node.inputs))
    if not set(operands) <= set(body.params):
        return "", []
    return node.op, list(map(body.params.index, operands))


def _source(value: Value) -> Node:
    seen = set()
    while value.node.op in IDENTITIES and value not in seen:
        seen.add(value)
        value = value.node.inputs[0]
    return value.node


def combiner(function: FunctionRef, dtypes: list[DType], context: Context) -> ScalarFunction:
    """A function from one value of each dtype, and then another, to one of each."""
    return ScalarFunction(function, [*dtypes, *dtypes], dtypes, context)
