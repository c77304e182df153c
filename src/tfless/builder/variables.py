"""Resource variables."""

from __future__ import annotations

from functools import cached_property

from numpy.typing import DTypeLike

from tfless.builder.arguments import add_op, build
from tfless.builder.literals import as_attr
from tfless.builder.operands import Operand, OperandLike, Operation, Output
from tfless.builder.results import as_outputs
from tfless.builder.scope import Scope
from tfless.ir.dtypes import RESOURCE, DType
from tfless.ir.facts import Shape
from tfless.ir.op_defs import op_def
from tfless.runtime.graph import Graph
from tfless.runtime.variables import find_variable, is_trainable, set_trainable


def named_resource(scope: Scope, op: str, default_name: str, **attrs: object) -> Output:
    """A handle in the main graph, to a resource that is named after its node."""
    init = scope.with_init_scope().with_name(scope._name or default_name)
    attrs["shared_name"] = init._root.names.next_free(init._prefix + init._name)
    return build(init, op, **attrs)


class Variable(Operand):
    """A tensor that keeps its value between runs. `Session.initialize` gives it `initial`.

    As an operand it is read anew for each use; an op that wants a resource gets its `handle`. Each method
    adds an op: with `scope`, under that scope's name and control dependencies.
    """

    def __init__(
        self, scope: Scope, initial: OperandLike, dtype: DTypeLike | None = None, *, trainable: bool = True
    ) -> None:
        init = scope.with_init_scope()
        dtypes = None if dtype is None else [as_attr("type", dtype)]
        (value,) = as_outputs(init, [initial], "the variable's initial value", dtypes)
        self._dtype, self._shape, self._scope = value.dtype, value.shape, scope._plain()
        self.handle = named_resource(scope, "VarHandleOp", "Variable", dtype=value.dtype, shape=value.shape)
        self.trainable = trainable
        self.initializer = self.assign(value, self._own_scope("Assign"))
        if scope._eager is None:
            self.name_in(scope.graph)  # which adds the read, so that a saved graph has one to fetch

    @classmethod
    def wrap(cls, scope: Scope, name: str) -> Variable:
        """A variable that the graph has already, such as a loaded model's "dense/kernel"."""
        node = find_variable(scope.graph, name)
        variable = cls.__new__(cls)
        variable._scope, variable.handle = scope._plain(), scope._plain().output(node.name)
        variable._dtype, variable._shape = node.attrs["dtype"], node.attrs["shape"]
        return variable

    @property
    def name(self) -> str:
        return self.handle.operation.name

    @property
    def dtype(self) -> DType:
        return self._dtype

    @property
    def shape(self) -> Shape:
        return self._shape

    @property
    def trainable(self) -> bool:
        """Whether an optimiser that is not told which variables to train takes this one. It is saved too."""
        return is_trainable(self._scope.graph, self.handle._value.node)

    @trainable.setter
    def trainable(self, trainable: bool) -> None:
        set_trainable(self.handle._value.node, trainable)

    def as_output(self) -> Output:
        return self.read()

    def as_handle(self) -> Output:
        return self.handle

    def name_in(self, graph: Graph) -> str:
        return self._fetched.name_in(graph)

    def read(self, scope: Scope | None = None) -> Output:
        if self._is_ref:
            return build(scope or self._scope, "Snapshot", self.handle)
        return build(scope or self._scope, "ReadVariableOp", self)

    def assign(self, value: OperandLike, scope: Scope | None = None) -> Operation:
        return self._update("Assign", value, scope)

    def assign_add(self, value: OperandLike, scope: Scope | None = None) -> Operation:
        return self._update("AssignAdd", value, scope)

    def assign_sub(self, value: OperandLike, scope: Scope | None = None) -> Operation:
        return self._update("AssignSub", value, scope)

    def count_up_to(self, limit: int, scope: Scope | None = None) -> Output:
        """The value, which then grows by one. At `limit` the op raises `OutOfRangeError` instead."""
        op = "CountUpTo" if self._is_ref else "ResourceCountUpTo"
        return build(scope or self._scope, op, self.handle, limit=limit)

    @cached_property
    def _fetched(self) -> Output:
        return self.read(self._own_scope("Read"))

    @property
    def _is_ref(self) -> bool:
        """Whether it is one of TensorFlow 1's variables, which have no resource."""
        return self.handle.dtype != RESOURCE

    def _own_scope(self, name: str) -> Scope:
        return self._scope.with_init_scope()._derive(_prefix=self.name + "/", _name=name)

    def _update(self, ref_op: str, value: OperandLike, scope: Scope | None) -> Operation:
        op = ref_op if self._is_ref else f"{ref_op}VariableOp"
        return add_op(scope or self._scope, op_def(op), [self.handle, value], {})
