"""Resource variables."""

from __future__ import annotations

from numpy.typing import DTypeLike

from tfless.builder.arguments import add_op, build
from tfless.builder.literals import as_attr
from tfless.builder.operands import Operand, OperandLike, Operation, Output
from tfless.builder.results import as_outputs
from tfless.builder.scope import Scope
from tfless.ir.dtypes import DType
from tfless.ir.facts import Shape
from tfless.ir.op_defs import op_def
from tfless.runtime.graph import Graph


def named_resource(scope: Scope, op: str, default_name: str, **attrs: object) -> Output:
    """A handle in the main graph, to a resource that is named after its node."""
    handle = build(scope.with_init_scope().with_name(scope._name or default_name), op, **attrs)
    handle._value.node.attrs["shared_name"] = handle.operation.name
    return handle


class Variable(Operand):
    """A tensor that keeps its value between runs. `Session.initialize` gives it `initial`.

    As an operand it is read anew for each use; an op that wants a resource gets its `handle`. Each method
    adds an op: with `scope`, under that scope's name and control dependencies.
    """

    def __init__(self, scope: Scope, initial: OperandLike, dtype: DTypeLike | None = None) -> None:
        init = scope.with_init_scope()
        dtypes = None if dtype is None else [as_attr("type", dtype)]
        (value,) = as_outputs(init, [initial], "the variable's initial value", dtypes)
        self._dtype, self._shape, self._scope = value.dtype, value.shape, scope._plain()
        self.handle = named_resource(scope, "VarHandleOp", "Variable", dtype=value.dtype, shape=value.shape)
        self.initializer = self.assign(value, init._derive(_prefix=self.name + "/", _name="Assign"))
        self._fetched = self.read(init._derive(_prefix=self.name + "/", _name="Read"))

    @property
    def name(self) -> str:
        return self.handle.operation.name

    @property
    def dtype(self) -> DType:
        return self._dtype

    @property
    def shape(self) -> Shape:
        return self._shape

    def as_output(self) -> Output:
        return self.read()

    def as_handle(self) -> Output:
        return self.handle

    def name_in(self, graph: Graph) -> str:
        return self._fetched.name_in(graph)

    def read(self, scope: Scope | None = None) -> Output:
        return build(scope or self._scope, "ReadVariableOp", self)

    def assign(self, value: OperandLike, scope: Scope | None = None) -> Operation:
        return self._update("AssignVariableOp", value, scope)

    def assign_add(self, value: OperandLike, scope: Scope | None = None) -> Operation:
        return self._update("AssignAddVariableOp", value, scope)

    def assign_sub(self, value: OperandLike, scope: Scope | None = None) -> Operation:
        return self._update("AssignSubVariableOp", value, scope)

    def count_up_to(self, limit: int, scope: Scope | None = None) -> Output:
        """The value, which then grows by one. At `limit` the op raises `OutOfRangeError` instead."""
        return build(scope or self._scope, "ResourceCountUpTo", self, limit=limit)

    def _update(self, op: str, value: OperandLike, scope: Scope | None) -> Operation:
        return add_op(scope or self._scope, op_def(op), [self, value], {})
