"""Functions of the graph, made by calling a Python callable once on stand-ins for its arguments."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from tfless.builder.arguments import add_op
from tfless.builder.facts import fact_of
from tfless.builder.literals import as_shape
from tfless.builder.operands import Operation, Output
from tfless.builder.regions import Names, Region, building_in
from tfless.builder.results import as_outputs, identities
from tfless.builder.scope import Scope
from tfless.ir import graph as ir
from tfless.ir.dtypes import DType, as_dtype
from tfless.ir.facts import Fact
from tfless.ir.op_defs import ANONYMOUS_NAME, ArgDef, OpDef, op_def
from tfless.runtime.nests import leaves, mirror


class Tracing(Region):
    """A function being built. A tensor from outside becomes one more parameter."""

    def __init__(self, scope: Scope, facts: Sequence[Fact]) -> None:
        super().__init__(Names({}), scope._region)
        self.scope = scope._plain()._derive(_prefix="")
        self._params = [self._parameter(fact) for fact in facts]
        self.arguments = [Output(Operation(self.scope, param, self), 0) for param in self._params]
        self.results: list[Output] = []
        self._variables: dict[ir.Node, ir.Node] = {}

    def reach(self, value: ir.Value, origin: Region) -> ir.Value:
        """A variable is named again and not passed in, or TensorFlow's loader would not know its dtype."""
        node = value.node
        if origin is not self.root or node.op != "VarHandleOp" or node.attrs["shared_name"] == ANONYMOUS_NAME:
            return super().reach(value, origin)
        if node not in self._variables:
            copy = self._variables[node] = node.copy((), name=self.names.unique("variable"))
            copy.facts, self.names.nodes[copy.name] = [fact_of(value)], copy
        return ir.Value(self._variables[node], 0)

    def trace(
        self, python_function: Callable[[], Any], what: str, dtypes: Sequence[DType] | None = None
    ) -> Any:
        """Build the body. Gives what the callable returned, with its leaves as outputs."""
        with building_in(self):
            returned = python_function()
            items = [] if returned is None else list(leaves(returned))
            self.results = identities(self.scope, as_outputs(self.scope, items, what, dtypes))
        return None if returned is None else mirror(returned, iter(self.results))

    def define(
        self, kind: str, captures: Sequence[ir.Value], returns_captures: bool = False
    ) -> ir.FunctionRef:
        """Add the function to the library. After its arguments it takes `captures`, its own among them."""
        extra = [self.imported.get(outer) or self._bring_in(outer) for outer in captures]
        params = self._params + [value.node for value in extra]
        for index, param in enumerate(params):
            param.attrs["index"] = index
        results = [output._value for output in self.results] + (extra if returns_captures else [])
        effects = [self.last_effect] if self.last_effect else []
        library = self.scope.graph.ir.library
        name = next(name for n in range(len(library), 2**63) if (name := f"{kind}_{n}") not in library)
        signature = OpDef(
            name,
            [ArgDef(param.name, param.output_dtypes[0]) for param in params],
            [ArgDef(f"result_{index}", value.dtype) for index, value in enumerate(results)],
            stateful=bool(effects),
        )
        body = ir.Body(params, self.names.nodes, results, effects)
        library[name] = ir.Function(name, lambda: signature, lambda: body)
        return ir.FunctionRef(name)

    def outside(self, captures: Sequence[ir.Value]) -> list[Output]:
        """The captured tensors, as the caller passes them."""
        assert self.parent is not None
        return [Output(Operation(self.scope, node, self.parent), port) for node, port in captures]

    def _parameter(self, fact: Fact) -> ir.Node:
        node = ir.Node(self.names.unique("argument"), "_Arg", attrs={"T": fact.dtype})
        node.facts = [fact]
        return node

    def _bring_in(self, outer: ir.Value) -> ir.Value:
        return ir.Value(self._parameter(fact_of(outer)), 0)


def varying(fact: Fact) -> Fact:
    """What stays true of a parameter that is given other values of the same shape."""
    return Fact(fact.dtype, fact.shape, content=fact.content)


class Function:
    """A function of the graph. Calling it adds a call node; as an attribute of a raw op, it names itself.

    `inputs` are dtypes or pairs (dtype, shape). The callable runs once, now. Operands that it uses from
    outside are its `captures`: calls pass them by themselves, and a raw op takes them after the arguments.
    Its stateful ops run in the order in which it builds them.
    """

    def __init__(self, scope: Scope, python_function: Callable[..., Any], inputs: Sequence[Any] = ()) -> None:
        specs = [item if isinstance(item, tuple | list) else (item, None) for item in inputs]
        facts = [Fact(as_dtype(dtype), as_shape(shape)) for *_, dtype, shape in specs]
        tracing = Tracing(scope, facts)
        self._scope, self._dtypes = scope._plain(), [fact.dtype for fact in facts]
        self._returned = tracing.trace(lambda: python_function(*tracing.arguments), "the function's result")
        self._results = tracing.results
        self.reference = tracing.define("function", list(tracing.imported))
        self.captures = tracing.outside(list(tracing.imported))

    def __call__(self, *arguments: Any) -> Any:
        """Gives the outputs in the form that the callable returned, or the operation if it returned None."""
        inputs = as_outputs(self._scope, arguments, "the arguments", self._dtypes) + self.captures
        attrs = {"f": self.reference, "Tout": [result.dtype for result in self._results]}
        is_stateful = self._scope.graph.ir.library[self.reference.name].signature.stateful
        call = add_op(
            self._scope,
            op_def("StatefulPartitionedCall" if is_stateful else "PartitionedCall"),
            [inputs],
            attrs,
        )
        if not self._scope._runs_now:
            call._node.facts = [varying(fact_of(result._value)) for result in self._results]
        return call if self._returned is None else mirror(self._returned, iter(call.outputs))
