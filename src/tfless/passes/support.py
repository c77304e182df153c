"""Which ops a run reaches, through every function that it may call, and which of them we lack."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence

from tfless.errors import UnimplementedError
from tfless.ir.control_flow import DATAFLOW_OPS, FUNCTIONAL_OPS, WHILES, referenced_functions
from tfless.ir.graph import Library, Node, Value
from tfless.kernels.registry import find_kernel
from tfless.passes.pruning import function_roots, needed_nodes, used_ports

ENGINE_OPS = DATAFLOW_OPS | FUNCTIONAL_OPS
"""Supported without a kernel."""

_OUT_OF_SCOPE = {
    "Python callbacks": ("PyFunc", "EagerPyFunc", "GeneratorDataset"),
    "StableHLO programs (XlaCallModule, as JAX exports)": ("XlaCallModule",),
    "TF Decision Forests": ("SimpleML",),
    "TF Text": (
        "TFText>", "Sentencepiece", "Wordpiece", "FastWordpiece", "FastBert", "CaseFoldUTF8", "NormalizeUTF8",
        "RegexSplitWithOffsets", "WhitespaceTokenize", "UnicodeScriptTokenize", "SentenceFragments",
    ),
}  # fmt: skip


def reached_nodes(nodes: Sequence[Node], results: Iterable[Value], library: Library) -> Iterator[Node]:
    """`nodes`, and the needed nodes of all the functions that they refer to."""
    seen: set[tuple[str, frozenset[int] | None]] = set()
    pending = [(nodes, list(results))]
    while pending:
        nodes, results = pending.pop()
        yield from nodes
        callers = [(node, found) for node in nodes if (found := referenced_functions(node, library))]
        used = used_ports(nodes, results) if callers else {}
        for node, functions in callers:
            wanted = frozenset(used.get(node, ())) if gives_results_on_demand(node, library) else None
            for name, _ in functions:
                if (name, wanted) not in seen and node.op != "SymbolicGradient":
                    seen.add((name, wanted))
                    body = library[name].body
                    inner = [x for x in needed_nodes(function_roots(body, wanted)) if x.op != "_Arg"]
                    kept = [x for port, x in enumerate(body.results) if wanted is None or port in wanted]
                    pending.append((inner, kept))


def gives_results_on_demand(node: Node, library: Library) -> bool:
    """Whether the node's functions compute only those of its outputs that are used."""
    return node.op in library or (node.op in FUNCTIONAL_OPS and node.op not in WHILES and node.op != "For")


def missing_ops(nodes: Iterable[Node], library: Library) -> list[str]:
    ops = {node.op for node in nodes}
    return sorted(op for op in ops if op not in ENGINE_OPS and op not in library and not find_kernel(op))


def refuse_missing(ops: Collection[str]) -> None:
    if not ops:
        return
    notes = [
        f" {topic} cannot be run by tfless."
        for topic, prefixes in _OUT_OF_SCOPE.items()
        if any(op.startswith(prefixes) for op in ops)
    ]
    listed = ", ".join(op if op.isidentifier() else repr(op) for op in ops)
    advice = "".join(notes) or " tfless.register_kernel can supply a custom op."
    raise UnimplementedError(f"this run needs ops that tfless lacks: {listed}.{advice}")
