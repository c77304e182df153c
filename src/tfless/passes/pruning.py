"""Cuts out of a graph or function the nodes that a run needs, as a checked, private copy."""

from __future__ import annotations

import importlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

from tfless.errors import InvalidArgumentError, UnimplementedError
from tfless.ir.control_flow import CALLS, CASES, GRADIENT_PREFIX, IFS, WHILES
from tfless.ir.dtypes import DType
from tfless.ir.graph import CALL_SEPARATOR, AttrVariable, Body, FunctionRef, Library, Node, Value
from tfless.kernels.registry import Effect, effect_of
from tfless.passes.refs import make_reads_explicit
from tfless.passes.validation import check_node


def needed_nodes(roots: Iterable[Node], fed: Collection[Value] = ()) -> list[Node]:
    """The roots and all that they depend on. A fed placeholder counts as having run."""
    satisfied = {value.node for value in fed if value.node.op.startswith("Placeholder")}
    found = dict.fromkeys(node for node in roots if node not in satisfied)
    pending = list(found)
    while pending:
        node = pending.pop()
        for value in node.inputs:
            if (source := value.node) not in found and source not in satisfied and value not in fed:
                found[source] = None
                pending.append(source)
        for source in node.controls:
            if source not in found and source not in satisfied:
                found[source] = None
                pending.append(source)
    return list(found)


class Demand(NamedTuple):
    """What a caller needs of a function, beyond its control results."""

    ports: tuple[int, ...] | None = None
    """The results that are used; None for all."""
    stateful: bool = True
    """If the function names no control results, whether all its stateful nodes run."""

    def results(self, body: Body) -> list[Value]:
        if self.ports and self.ports[-1] >= len(body.results):
            raise InvalidArgumentError(f"a call uses result {self.ports[-1]} of a function that has fewer")
        return body.results if self.ports is None else [body.results[port] for port in self.ports]

    def targets(self, body: Body) -> list[Node]:
        if body.control_results or not self.stateful:
            return body.control_results
        stateful = [node for node in body.nodes.values() if node.definition and node.definition.stateful]
        return [node for node in stateful if effect_of(node) != Effect.READS]


EVERYTHING = Demand()


class Uses:
    """How the nodes of one body are used."""

    def __init__(self, nodes: Collection[Node], results: Sequence[Value], targets: Iterable[Node]) -> None:
        self.awaited = {control for node in nodes for control in node.controls}.union(targets)
        self._nodes, self._results = nodes, results

    @cached_property
    def _ports(self) -> dict[Node, set[int]]:
        """Only a body with calls or branches is asked."""
        ports: dict[Node, set[int]] = {}
        for source, port in [*(value for node in self._nodes for value in node.inputs), *self._results]:
            ports.setdefault(source, set()).add(port)
        return ports

    @classmethod
    def within(cls, body: Body) -> Uses:
        return cls(body.nodes.values(), body.results, body.control_results)

    def ports(self, node: Node) -> tuple[int, ...]:
        return tuple(sorted(self._ports.get(node, ())))

    def demand(self, node: Node, function: FunctionRef, library: Library) -> Demand:
        """What the node needs of one of its functions. TensorFlow prunes those that it inlines."""
        is_merged = node.op in CALLS or bool(node.attrs.get("_lower_using_switch_merge"))
        stateful = not is_merged or node in self.awaited
        if node.op in CALLS or node.op in IFS or node.op in CASES or node.op in library:
            return Demand(self.ports(node), stateful)
        if node.op in WHILES and not stateful and function is node.attrs["body"]:
            return Demand(_needed_loop_variables(node, self.ports(node), library), stateful)
        return Demand(None, stateful)


def _needed_loop_variables(loop: Node, used: Sequence[int], library: Library) -> tuple[int, ...]:
    """The loop variables that a result, the condition or an effect depends on, directly or not."""
    condition, body = (body_of(library, loop.attrs[role]) for role in ("cond", "body"))
    positions = {param: at for part in (condition, body) for at, param in enumerate(part.params)}
    pending = [value.node for value in condition.results] + condition.control_results + body.control_results
    pending += [body.params[port] for port in used if port < len(body.params)]
    seen: set[Node] = set()
    needed: set[int] = set()
    while pending:
        if (node := pending.pop()) not in seen:
            seen.add(node)
            pending += [value.node for value in node.inputs] + node.controls
            if node in positions and positions[node] < min(len(body.results), len(loop.inputs)):
                needed.add(positions[node])
                pending.append(body.results[positions[node]].node)
    return tuple(sorted(needed))


def extract(
    nodes: Sequence[Node], feeds: Sequence[Value], fetches: Sequence[Value], targets: Sequence[Node]
) -> Body:
    """A run of the graph, as a function of its feeds. `nodes` are the needed ones."""
    params = [
        Node(feed.name, "_Arg", attrs={"T": _fed_dtype(feed, nodes), "index": index})
        for index, feed in enumerate(feeds)
    ]
    copies = {node: node.copy(()) for node in nodes}
    return _checked(_wire(copies, dict(zip(feeds, params)), fetches, targets))


def _fed_dtype(feed: Value, nodes: Sequence[Node]) -> DType:
    """Feeding is a way round a custom op. Only its consumers know what dtype it gives."""
    for node in nodes if feed.node.definition is None else ():
        if feed in node.inputs and node.definition is not None:
            with suppress(KeyError, IndexError, TypeError):
                wanted = [dtype for arg in node.definition.inputs for dtype in arg.dtypes(node.attrs)]
                return wanted[node.inputs.index(feed)]
    return feed.dtype


def body_of(library: Library, function: FunctionRef) -> Body:
    """The function's nodes, not to be changed, with the attributes that it leaves open filled in."""
    if function.name.startswith(GRADIENT_PREFIX):
        return _derived_gradient(library, function)
    signature, body = library[function.name].signature, library[function.name].body
    if not signature.attrs:
        return body
    bound = {**signature.defaults, **function.attrs}
    copies = {
        node: Node(node.name, node.op, (), _substitute(node.attrs, bound), definition=node.definition)
        for node in (*body.params, *body.nodes.values())
    }
    params = {Value(param, 0): copies.pop(param) for param in body.params}
    return _wire(copies, params, body.results, body.control_results)


def _derived_gradient(library: Library, gradient: FunctionRef) -> Body:
    # By name, since differentiation itself reads functions through this module.
    derive = importlib.import_module("tfless.passes.gradients.symbolic").gradient_body
    if (key := repr(gradient)) not in library.derived:
        library.derived[key] = derive(body_of(library, _primal(library, gradient)), library, gradient.name)
    return library.derived[key]


def _primal(library: Library, gradient: FunctionRef) -> FunctionRef:
    name = gradient.name.removeprefix(GRADIENT_PREFIX)
    if name not in library and not name.startswith(GRADIENT_PREFIX):
        raise UnimplementedError(
            f"SymbolicGradient is supported for functions of the graph, not for {name!r}"
        )
    return FunctionRef(name, gradient.attrs)


def instantiate(library: Library, function: FunctionRef, caller: str, demand: Demand = EVERYTHING) -> Body:
    """One call's own copy of what it needs of a function. The nodes are named after `caller`."""
    body = body_of(library, function)
    results, targets = demand.results(body), demand.targets(body)
    needed = set(needed_nodes([*(value.node for value in results), *targets]))
    prefix = caller + CALL_SEPARATOR
    copies = {node: node.copy((), name=prefix + node.name) for node in body.nodes.values() if node in needed}
    params = {Value(param, 0): param.copy((), name=prefix + param.name) for param in body.params}
    return _checked(_wire(copies, params, results, targets))


def _substitute(value: Any, bound: Mapping[str, Any]) -> Any:
    if isinstance(value, AttrVariable):
        if value.name not in bound:
            raise InvalidArgumentError(f"a call lacks the attribute {value.name!r}")
        return bound[value.name]
    if isinstance(value, FunctionRef):
        return FunctionRef(value.name, _substitute(value.attrs, bound))
    if isinstance(value, Mapping):
        return {name: _substitute(item, bound) for name, item in value.items()}
    return value


def _wire(
    copies: dict[Node, Node], params: dict[Value, Node], results: Sequence[Value], targets: Sequence[Node]
) -> Body:
    translated = {value: Value(param, 0) for value, param in params.items()}

    def translate(value: Value) -> Value:
        if (found := translated.get(value)) is not None:
            return found
        if (copy := copies.get(value.node)) is None:
            raise InvalidArgumentError(f"{value.node} has no output {value.port}")
        return Value(copy, value.port)

    for node, copy in copies.items():
        if node.inputs:
            copy.inputs = list(map(translate, node.inputs))
        if node.controls:
            copy.controls = [copies[control] for control in node.controls if control in copies]
    return Body(
        list(params.values()),
        {copy.name: copy for copy in copies.values()},
        [translate(value) for value in results],
        [copies[target] for target in targets if target in copies],
    )


def _checked(body: Body) -> Body:
    for node in body.nodes.values():
        check_node(node)
    make_reads_explicit(body)
    return body
