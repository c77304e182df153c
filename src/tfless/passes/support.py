"""Which ops a run reaches, through every function that it may call, and which of them we lack."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from tfless.errors import UnimplementedError
from tfless.ir.control_flow import DATAFLOW_OPS, FUNCTIONAL_OPS, may_call, referenced_functions
from tfless.ir.graph import Library, Node, Value
from tfless.kernels import extras
from tfless.kernels.registry import all_kernels, find_kernel
from tfless.passes.pruning import Demand, Uses, body_of, needed_nodes

ENGINE_OPS = DATAFLOW_OPS | FUNCTIONAL_OPS
"""Supported without a kernel."""

_OUT_OF_SCOPE = {
    "Python callbacks": ("PyFunc", "EagerPyFunc", "GeneratorDataset"),
    "The training of decision forests": ("SimpleML",),
}


def reached_nodes(
    nodes: Sequence[Node], results: Sequence[Value], targets: Sequence[Node], library: Library
) -> Iterator[Node]:
    """`nodes`, and the needed nodes of all the functions that they refer to."""
    seen: set[tuple[str, Demand]] = set()
    pending = [(nodes, results, targets)]
    while pending:
        nodes, results, targets = pending.pop()
        yield from nodes
        callers = [node for node in nodes if may_call(node, library)]
        calls = [(node, function) for node in callers for function in referenced_functions(node, library)]
        uses = Uses(nodes if calls else (), results, targets)
        for node, function in calls:
            demand = uses.demand(node, function, library)
            if (function.name, demand) not in seen:
                seen.add((function.name, demand))
                body = body_of(library, function)
                results, targets, params = demand.results(body), demand.targets(body), set(body.params)
                needed = needed_nodes([*(value.node for value in results), *targets])
                pending.append(([inner for inner in needed if inner not in params], results, targets))


def is_supported(op: str) -> bool:
    return op in ENGINE_OPS or find_kernel(op) is not None


def supported_ops() -> list[str]:
    return sorted(ENGINE_OPS.union(all_kernels()))


def missing_ops(nodes: Iterable[Node], library: Library) -> list[str]:
    ops = {node.op for node in nodes}
    return sorted(op for op in ops if op not in library and not is_supported(op))


def missing_extras(nodes: Iterable[Node], library: Library) -> dict[str, list[str]]:
    """Each extra that is not installed, with the ops that need it."""
    ops = {node.op for node in nodes} - ENGINE_OPS
    return extras.missing_extras(op for op in ops if op not in library)


def refuse_missing(nodes: Sequence[Node], library: Library) -> None:
    """Raise one error for all the ops that tfless lacks and all the extras that are not installed."""
    problems = []
    if ops := missing_ops(nodes, library):
        problems.append(_lacking(ops))
    if absent := missing_extras(nodes, library):
        listed = ", ".join(op for needing in absent.values() for op in needing)
        problems.append(f"this run needs an extra for {listed}: {extras.install_command(absent)}")
    if problems:
        raise UnimplementedError(" Also, ".join(problems))


def _lacking(ops: Sequence[str]) -> str:
    notes = [
        f" {topic} cannot be run by tfless."
        for topic, prefixes in _OUT_OF_SCOPE.items()
        if any(op.startswith(prefixes) for op in ops)
    ]
    listed = ", ".join(op if op.isidentifier() else repr(op) for op in ops)
    advice = "".join(notes) or " tfless.register_kernel can supply a custom op."
    return f"this run needs ops that tfless lacks: {listed}.{advice}"
