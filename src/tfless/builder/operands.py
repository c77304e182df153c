"""Nodes and their outputs, as the builder shows them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from types import MappingProxyType
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from tfless.builder.facts import fact_of
from tfless.builder.regions import Region
from tfless.errors import FailedPreconditionError, InvalidArgumentError
from tfless.ir.dtypes import Array, DType, as_dtype, name_of
from tfless.ir.facts import Shape, relax
from tfless.ir.graph import Node, Value
from tfless.runtime.eager import EagerNode, as_result
from tfless.runtime.graph import Graph


class OperandScope(ABC):
    """What an operand needs from the scope that made it."""

    graph: Graph

    @abstractmethod
    def _apply_operator(self, op: str, dtype: DType, operands: tuple[Any, ...]) -> Output:
        """Add the op behind one of Python's operators, for operands of `dtype`."""

    @abstractmethod
    def _slice(self, tensor: Output, index: Any) -> Output:
        """Add the ops behind `tensor[index]`."""


def _binary(op: str, reflected: bool = False) -> Callable[[Operand, OperandLike], Output]:
    def operator(self: Operand, other: OperandLike) -> Output:
        operands = (other, self) if reflected else (self, other)
        return self.as_handle().operation._scope._apply_operator(op, self.dtype, operands)

    return operator


def _unary(op: str) -> Callable[[Operand], Output]:
    def operator(self: Operand) -> Output:
        scope = self.as_handle().operation._scope
        return scope._apply_operator(op, self.dtype, (self,))

    return operator


class Operand:
    """Whatever can be an op's input: an `Output`, an op with one output, a `Variable` and so on.

    It has Python's arithmetic, comparisons and slicing, except that `==` compares operands themselves.
    """

    __slots__ = ()
    __array_ufunc__ = None

    def as_output(self) -> Output:
        raise NotImplementedError

    def as_handle(self) -> Output:
        """What an op that wants a resource is given."""
        return self.as_output()

    @property
    def dtype(self) -> DType:
        return self.as_handle()._value.dtype

    @property
    def shape(self) -> Shape:
        """A tuple with None for unknown sizes, or None if the rank is unknown."""
        return fact_of(self.as_handle()._value).shape

    def name_in(self, graph: Graph) -> str:
        """The name by which a session of `graph` fetches or feeds this."""
        output = self.as_output()
        return f"{output.operation.name_in(graph)}:{output.index}"

    __add__, __radd__ = _binary("AddV2"), _binary("AddV2", True)
    __sub__, __rsub__ = _binary("Sub"), _binary("Sub", True)
    __mul__, __rmul__ = _binary("Mul"), _binary("Mul", True)
    __truediv__, __rtruediv__ = _binary("RealDiv"), _binary("RealDiv", True)
    __floordiv__, __rfloordiv__ = _binary("FloorDiv"), _binary("FloorDiv", True)
    __mod__, __rmod__ = _binary("FloorMod"), _binary("FloorMod", True)
    __pow__, __rpow__ = _binary("Pow"), _binary("Pow", True)
    __matmul__, __rmatmul__ = _binary("BatchMatMulV2"), _binary("BatchMatMulV2", True)
    __and__, __rand__ = _binary("BitwiseAnd"), _binary("BitwiseAnd", True)
    __or__, __ror__ = _binary("BitwiseOr"), _binary("BitwiseOr", True)
    __xor__, __rxor__ = _binary("BitwiseXor"), _binary("BitwiseXor", True)
    __lshift__, __rlshift__ = _binary("LeftShift"), _binary("LeftShift", True)
    __rshift__, __rrshift__ = _binary("RightShift"), _binary("RightShift", True)
    __lt__, __le__ = _binary("Less"), _binary("LessEqual")
    __gt__, __ge__ = _binary("Greater"), _binary("GreaterEqual")
    __neg__, __abs__, __invert__ = _unary("Neg"), _unary("Abs"), _unary("Invert")

    def __getitem__(self, index: Any) -> Output:
        tensor = self.as_output()
        return tensor.operation._scope._slice(tensor, index)

    def numpy(self) -> Any:
        """In an eager session, the value: an array of its own, a NumPy scalar, or `bytes` for one string."""
        return as_result(self.as_output()._value)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        if copy is False:
            raise ValueError("an operand's value cannot be had without a copy")
        value = self.numpy()
        return np.asarray(value, object if dtype is None and isinstance(value, bytes) else dtype)

    def __float__(self) -> float:
        return float(self.numpy())

    def __int__(self) -> int:
        return int(self.numpy())

    def __iter__(self) -> Iterator[Any]:
        tensor = self._eager_output("cannot be iterated", "slice it, or use ops.Unpack")
        if not tensor.shape:
            raise TypeError("a scalar cannot be iterated")
        return (tensor[row] for row in range(tensor.shape[0] or 0))

    def __bool__(self) -> bool:
        return bool(self._eager_output("has no truth value", "use tfless.cond").numpy())

    def _eager_output(self, problem: str, advice: str) -> Output:
        if isinstance(self.as_handle()._value.node, EagerNode):
            output = self.as_output()
            if isinstance(output._value.node, EagerNode):
                return output
        raise TypeError(f"an operand {problem} while the graph is built; {advice}")


OperandLike: TypeAlias = "Operand | ArrayLike | list[Any] | tuple[Any, ...]"


class Operation:
    """A node of a graph."""

    __slots__ = ("_node", "_region", "_scope")

    def __init__(self, scope: OperandScope, node: Node, region: Region) -> None:
        self._scope, self._node, self._region = scope, node, region

    @property
    def name(self) -> str:
        return self._node.name

    @property
    def type(self) -> str:
        """The op's name, such as "MatMul"."""
        return self._node.op

    @property
    def device(self) -> str:
        return self._node.device

    @property
    def graph(self) -> Graph:
        return self._scope.graph

    @property
    def attrs(self) -> Mapping[str, Any]:
        return MappingProxyType(self._node.attrs)

    @property
    def inputs(self) -> list[Output]:
        if isinstance(self._node, EagerNode):
            raise FailedPreconditionError("an eager op does not keep its inputs, so that they can be freed")
        return [Output(self._sibling(node), port) for node, port in self._node.inputs]

    @property
    def control_inputs(self) -> list[Operation]:
        return [self._sibling(node) for node in self._node.controls]

    @property
    def outputs(self) -> list[Output]:
        return [Output(self, port) for port in range(len(self._node.output_dtypes))]

    def set_input(self, index: int, operand: Operand) -> None:
        """Rewire one input. This is how a loop's back edge is made."""
        node, output = self._node, operand.as_output()
        if not 0 <= index < len(node.inputs):
            raise InvalidArgumentError(f"{node} has no input {index}")
        if output.operation.graph is not self.graph:
            raise InvalidArgumentError(f"input {index} of {node} cannot be an operand of another graph")
        old, new = node.inputs[index], self._region.reach(output._value, output.operation._region)
        if new.dtype != old.dtype:
            raise InvalidArgumentError(
                f"input {index} of {node} is {name_of(old.dtype)}, not {name_of(new.dtype)}"
            )
        before = fact_of(old)
        if relax(before.shape, fact_of(new).shape) != before.shape or before.value is not None:
            for other in self._region.names.nodes.values():
                other.facts = () if other.inputs else other.facts
        node.inputs[index] = new
        self.graph.ir.rewirings += 1

    def name_in(self, graph: Graph) -> str:
        """The name by which a session of `graph` runs this."""
        if self.graph is not graph:
            raise InvalidArgumentError(f"{self._node} belongs to another graph than the session's")
        if self._region.names is not self._region.root.names:
            raise InvalidArgumentError(f"{self._node} is inside a function, so it cannot be fetched or fed")
        return self.name

    def _sibling(self, node: Node) -> Operation:
        return Operation(self._scope, node, self._region)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Operation) and other._node is self._node

    def __hash__(self) -> int:
        return hash(self._node)

    def __repr__(self) -> str:
        return f"<tfless.Operation {self.name!r} ({self.type})>"


class Output(Operand):
    """One output of an operation."""

    __slots__ = ("_value", "index", "operation")

    def __init__(self, operation: Operation, index: int) -> None:
        self.operation, self.index = operation, index
        # A named tuple's own constructor would be a tenth of a small eager op's time.
        self._value = tuple.__new__(Value, (operation._node, index))

    @property
    def dtype(self) -> DType:
        return self._value.node.output_dtypes[self.index]

    @property
    def name(self) -> str:
        return self._value.name

    def as_output(self) -> Output:
        return self

    as_handle = as_output

    def expect(self, dtype: DTypeLike) -> Output:
        """This output, once it is checked to be of `dtype`."""
        if (wanted := as_dtype(dtype)) != self.dtype:
            raise InvalidArgumentError(f"{self.name!r} is {name_of(self.dtype)}, not {name_of(wanted)}")
        return self

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Output) and other._value == self._value

    def __hash__(self) -> int:
        return hash(self._value)

    def __repr__(self) -> str:
        node, port = self._value
        value = f" = {node.results[port]}" if isinstance(node, EagerNode) else ""
        return f"<tfless.Output {self.name!r} {fact_of(self._value)}{value}>"
