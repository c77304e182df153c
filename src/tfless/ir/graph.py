"""Nodes, blocks, functions and graphs."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

from tfless.errors import InvalidArgumentError, NotFoundError, UnimplementedError
from tfless.ir.dtypes import DType
from tfless.ir.facts import Fact
from tfless.ir.op_defs import OpDef, find_op_def

Attrs: TypeAlias = dict[str, Any]

CALL_SEPARATOR = " > "
"""Joins a caller's name to those of the nodes that it calls. TensorFlow's names cannot hold it."""

SOURCE_OP = "_source_op"
"""The attribute of a node made by a rewrite that tells which op the user's graph has in its place."""


class FunctionRef(NamedTuple):
    """The value of a "func" attribute."""

    name: str
    attrs: Mapping[str, Any] = {}


class AttrVariable(NamedTuple):
    """An attribute value in a function body, which the caller supplies."""

    name: str


class Value(NamedTuple):
    """One output of a node."""

    node: Node
    port: int

    @property
    def name(self) -> str:
        return f"{self.node.name}:{self.port}"

    @property
    def dtype(self) -> DType:
        node = self.node
        return (node._output_dtypes or node.output_dtypes)[self.port]

    @property
    def fact(self) -> Fact:
        return self.node.facts[self.port]

    @property
    def constant(self) -> Any:
        """The tensor, if inference found it to be constant, or else None."""
        return self.node.facts[self.port].value


_new_tuple = tuple.__new__
"""Makes a `Value` in half the time of its constructor, which is written in Python."""


class Node:
    """One use of an op. `attrs` may be given as a function, which is called when they are first read.

    `definition` is None for an op that nobody defined, and the function's signature where `op` names
    a function. Reading `attrs` fills in the defaults.
    """

    __slots__ = (
        "_attrs", "_given_attrs", "_output_dtypes", "blocks", "controls", "definition", "device", "facts",
        "inputs", "name", "op", "origin", "pinned",
    )  # fmt: skip

    def __init__(
        self,
        name: str,
        op: str,
        inputs: Iterable[Value] = (),
        attrs: Mapping[str, Any] | Callable[[], Mapping[str, Any]] | None = None,
        controls: Iterable[Node] = (),
        *,
        device: str = "",
        definition: OpDef | None = None,
    ) -> None:
        self.name = name
        self.op = op
        self.inputs = list(inputs)
        self.controls = list(controls)
        self.device = device
        self.definition = definition or find_op_def(op)
        self._given_attrs = attrs
        self._attrs: Attrs | None = None
        self._output_dtypes: Sequence[DType] | None = None
        self.origin: Any = None
        """Private to `formats`: what it needs to write the node out as it was read."""
        self.facts: Sequence[Fact] = ()
        """One for each output, once inferred."""
        self.blocks: Sequence[Block] = ()
        """In a compiled block: the nested blocks of a loop, branch or region."""
        self.pinned = False
        """In a compiled block: the node must run, for the error it may raise, though nothing reads it."""

    @property
    def attrs(self) -> Attrs:
        if self._attrs is None:
            given = self._given_attrs
            defaults = self.definition.defaults if self.definition else {}
            self._attrs = {**defaults, **(given() if callable(given) else given or {})}
        return self._attrs

    @property
    def output_dtypes(self) -> Sequence[DType]:
        if self._output_dtypes is None:
            if self.definition is None:
                raise UnimplementedError(f"node {self.name!r} has the unknown op {self.op!r}")
            try:
                self._output_dtypes = self.definition.output_dtypes(self.attrs)
            except (KeyError, TypeError, ValueError) as error:
                raise InvalidArgumentError(f"{self} has a missing or bad attribute: {error}") from None
        return self._output_dtypes

    @output_dtypes.setter
    def output_dtypes(self, dtypes: Sequence[DType]) -> None:
        self._output_dtypes = dtypes

    @property
    def outputs(self) -> list[Value]:
        if (count := len(self._output_dtypes or self.output_dtypes)) == 1:
            return [_new_tuple(Value, (self, 0))]
        return [_new_tuple(Value, (self, port)) for port in range(count)]

    def copy(self, inputs: Iterable[Value], controls: Iterable[Node] = (), name: str | None = None) -> Node:
        """The same op on other inputs. The copy shares `attrs`, so neither may change them."""
        # Every pass copies every node, and the constructor would double the cost.
        node = object.__new__(Node)
        node.name, node.op, node.definition = name or self.name, self.op, self.definition
        node.inputs, node.controls, node.pinned = [*inputs], [*controls], self.pinned
        node._attrs, node._output_dtypes = self._attrs or self.attrs, self._output_dtypes
        node.device, node.facts, node.blocks = "", (), ()
        node._given_attrs = node.origin = None
        return node

    def become(self, op: str, inputs: Iterable[Value], attrs: Mapping[str, Any]) -> None:
        """Turn, in place, into another op with the same outputs."""
        self.op, self.definition, self.inputs = op, find_op_def(op), list(inputs)
        self._given_attrs, self._attrs = attrs, None

    def __repr__(self) -> str:
        return f"node {self.name!r} ({self.op if self.op.isidentifier() else repr(self.op)})"


@dataclass(eq=False)
class Block:
    """Nodes in running order: the compiler's form of a graph, which `blocks.py` describes."""

    params: list[Value] = field(default_factory=list)
    nodes: list[Node] = field(default_factory=list)
    results: list[Value] = field(default_factory=list)

    def walk(self) -> Iterator[Node]:
        """Every node, those of nested blocks included."""
        for node in self.nodes:
            yield node
            for block in node.blocks:
                yield from block.walk()


@dataclass
class Body:
    """A function's nodes. `params` are `_Arg` nodes (attributes `T` and `index`), which `nodes` omits."""

    params: list[Node]
    nodes: dict[str, Node]
    results: list[Value]
    control_results: list[Node] = field(default_factory=list)


class Function:
    """A function of a graph's library. Each part is decoded when it is first read."""

    def __init__(
        self,
        name: str,
        signature: Callable[[], OpDef],
        body: Callable[[], Body],
        attrs: Callable[[], Attrs] = dict,
    ) -> None:
        self.name = name
        self._signature, self._body, self._attrs = signature, body, attrs
        self.origin: Any = None
        """Private to `formats`: what it needs to write the function out as it was read."""

    @cached_property
    def signature(self) -> OpDef:
        return self._signature()

    @cached_property
    def body(self) -> Body:
        return self._body()

    @cached_property
    def attrs(self) -> Attrs:
        return self._attrs()


class Library(dict[str, Function]):
    """Functions by name."""

    def __init__(self) -> None:
        super().__init__()
        self.gradients: dict[str, str] = {}
        """The name of a function's gradient function, where it has one."""
        self.derived: dict[str, Body] = {}
        """The bodies that have been worked out for SymbolicGradient nodes. They are never saved."""

    def __missing__(self, name: str) -> Function:
        raise NotFoundError(f"the graph has no function {name!r}")


class Graph:
    """Nodes by name, in no particular order, and the functions that they may call."""

    def __init__(self, producer: int = 2000) -> None:
        self.nodes: dict[str, Node] = {}
        self.library = Library()
        self.producer = producer
        """The GraphDef version of the program that wrote the graph."""
        self.rewirings = 0
        """Counts changes to existing nodes, which outdate plans. Adding a node outdates none."""

    def add(self, node: Node) -> Node:
        if self.nodes.setdefault(node.name, node) is not node:
            raise InvalidArgumentError(f"two nodes are named {node.name!r}")
        return node

    def find(self, name: str) -> Value | Node:
        """The tensor called "node:0", or the node called "node"."""
        node_name, colon, port = name.rpartition(":")
        if not (colon and port.isdecimal()):
            node_name = name
        if (node := self.nodes.get(node_name)) is None:
            raise NotFoundError(f"the graph has no node {node_name!r}")
        if node_name is name:
            return node
        if node.definition is not None and int(port) >= len(node.output_dtypes):
            raise InvalidArgumentError(f"{node} has no output {port}")
        return Value(node, int(port))
