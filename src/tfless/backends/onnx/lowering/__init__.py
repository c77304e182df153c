"""From a block of TensorFlow's ops to terms."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from tfless.backends.onnx.lowering import arithmetic, array, indexing, nn, products, reductions  # noqa: F401
from tfless.backends.onnx.lowering.loops import counting, lower_loop
from tfless.backends.onnx.lowering.sequences import Container, from_constant
from tfless.backends.onnx.lowering.table import CONTAINERS, DENSE, LOWERINGS, MEASURING_OPS
from tfless.backends.onnx.terms import Require, Term, Unsupported, all_of, constant
from tfless.backends.strictness import raise_if_strict
from tfless.errors import OpError
from tfless.ir.blocks import BRANCH, LOOP
from tfless.ir.dtypes import Opaque, name_of
from tfless.ir.facts import Fact
from tfless.ir.graph import Block, Node, Value
from tfless.kernels.registry import bind
from tfless.passes.hoisting import cannot_fail
from tfless.passes.inference import infer


def objection(node: Node) -> str | None:
    """Why a node cannot be lowered, as far as can be told before its shapes are known."""
    if node.op == LOOP:
        if node.attrs.get("native"):
            return "it is a native loop"
        if counting(node) is None:
            return "the number of trips is not known on entry"
    if node.op in (LOOP, BRANCH):
        for inner in (inner for block in node.blocks for inner in block.nodes):
            if inner.op == LOOP == node.op or objection(inner):
                return f"it holds a {inner.op} node that cannot be lowered there"
        allowed = CONTAINERS
    elif (entry := LOWERINGS.get(node.op)) is None:
        return "the op has no lowering"
    elif "T" in node.attrs and node.attrs["T"] not in entry.dtypes:
        return f"the op has no lowering for {name_of(node.attrs['T'])}"
    else:
        allowed = entry.dtypes | DENSE
    for dtype in (*(value.dtype for value in node.inputs), *node.output_dtypes):
        if dtype not in allowed:
            return f"the op has no lowering for {name_of(dtype)}"
    return None


@dataclass
class Lowered:
    inputs: list[Term] = field(default_factory=list)
    outputs: list[Term] = field(default_factory=list)
    kept: list[Term] = field(default_factory=list)
    """What must be computed only for the error that it may raise."""
    checks: list[Term] = field(default_factory=list)
    """Bool scalars. The outputs are right only if all are true."""
    refused: dict[Node, str] = field(default_factory=dict)
    """The nodes that could not be lowered, and why. If there are any, the rest is of no use."""


def lower(block: Block) -> Lowered:
    """The parameters must be dense tensors of known rank."""
    return _Lowerer().lower(block)


class _Unavailable(Exception):
    """A value has no term because of the node that makes it."""

    def __init__(self, value: Value) -> None:
        self.value = value


class _Lowerer:
    def __init__(self) -> None:
        self.result = Lowered()
        self.terms: dict[Value, Any] = {}
        self.blocked: set[Node] = set()
        """The nodes that could not be tried, for want of their inputs."""

    def lower(self, block: Block) -> Lowered:
        result = self.result
        result.inputs = [_stand_in(param.fact) for param in block.params]
        self.terms.update(zip(block.params, result.inputs))
        members = set(block.nodes)
        for node in block.nodes:
            try:
                self.run([node], self.require)
            except _Unavailable as error:
                self.blame(error.value.node if error.value.node in members else node)
                self.blocked.add(node)
            except (Unsupported, OpError, ValueError, IndexError) as error:
                if not isinstance(error, Unsupported | OpError):
                    raise_if_strict(error)
                result.refused[node] = str(error)
                self.terms.update((x, _stand_in(x.fact)) for x in node.outputs if _is_dense(x.fact))
        for value in block.results:
            if value.constant is None and not isinstance(self.terms.get(value), Term):
                self.blame(value.node)
        if not result.refused:
            result.outputs = [self.read(value) for value in block.results]
            self.keep_unread(block)
        return result

    def blame(self, node: Node) -> None:
        if node not in self.blocked:
            self.result.refused.setdefault(node, "an output has no lowering")

    def keep_unread(self, block: Block) -> None:
        """A node may fail though nothing reads its result, or nothing reads more than its shape."""
        nodes = list(block.walk())
        read = {value.node for node in nodes if node.op not in MEASURING_OPS for value in node.inputs}
        for inner in (block, *(inner for node in nodes for inner in node.blocks)):
            read.update(value.node for value in inner.results)
        for top in block.nodes:
            for node in (top, *(node for inner in top.blocks for node in inner.walk())):
                if node in read or cannot_fail(node):
                    continue
                made = [x for x in map(self.terms.get, node.outputs) if isinstance(x, Term)]
                if any(x.varying for x in made):
                    self.result.refused[top] = "it holds a node that is there only for its error"
                self.result.kept += made

    def require(self, condition: Term) -> None:
        if condition.value is None:
            self.result.checks.append(all_of(condition))
        elif not condition.value.all():
            raise Unsupported("ONNX differs from TensorFlow for these shapes or constants")

    def read(self, value: Value) -> Any:
        if value not in self.terms:
            if (tensor := value.constant) is None:
                raise _Unavailable(value)
            self.terms[value] = from_constant(tensor) if isinstance(tensor, Opaque) else constant(tensor)
        return self.terms[value]

    def run(self, nodes: Sequence[Node], require: Require) -> None:
        for node in nodes:
            made: Sequence[Any]
            if node.op == LOOP:
                made = lower_loop(node, self.terms, self.read, self.run, require)
            elif (reason := objection(node)) or node.op == BRANCH:
                raise Unsupported(reason or "the branch depends on the data")
            else:
                made = self.apply(node, [self.read(value) for value in node.inputs], require)
            self.terms.update(zip(node.outputs, made))

    def apply(self, node: Node, inputs: list[Any], require: Require) -> Sequence[Any]:
        entry, definition = LOWERINGS[node.op], node.definition
        assert definition is not None
        grouped = definition.group_inputs(inputs, node.attrs)
        if entry.dtypes is CONTAINERS:
            wanted = [arg.name in ("input_handle", "handle", "flow_in") for arg in definition.inputs]
        else:
            wanted = [False] * len(inputs)
        if [isinstance(x, Container) for x in inputs] != wanted:
            raise Unsupported("a container is used as a tensor, or a tensor as a flow")
        # A loop's body has sharper facts here than it had in the block, since its lists are now tensors.
        facts: Sequence[Fact] = []
        if entry.dtypes is not CONTAINERS:
            if all(x.value is not None for x in inputs):
                results = bind(node, None)(*definition.group_inputs([x.value for x in inputs], node.attrs))
                return [constant(tensor) for tensor in definition.flatten_outputs(results)]
            facts = infer(node, [x.fact for x in inputs])
        if any(0 in x.shape and x.value is None for x in inputs if isinstance(x, Term)):
            raise Unsupported("a tensor is empty")
        available = node.attrs | {"require": require}
        keywords = {name: available[name] for name in entry.keywords if name in available}
        made = list(definition.flatten_outputs(entry.function(*grouped, **keywords)))
        for port, (term, fact) in enumerate(zip(made, facts)):
            assert term.dtype == fact.dtype, node
            term.learn(fact.shape)
            term.entries = term.entries or fact.entries
            if fact.value is not None:
                made[port] = constant(fact.value)
            elif 0 in term.shape:
                raise Unsupported("a tensor is empty")
        return made


def _is_dense(fact: Fact) -> bool:
    return fact.dtype in DENSE and fact.rank is not None


def _stand_in(fact: Fact) -> Term:
    term = Term("Input", (), fact.dtype, fact.shape or ())
    term.entries = fact.entries
    return term
