"""A plan as text for people."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator

from tfless.backends.promotion import Placement
from tfless.ir.blocks import BRANCH, LOOP, REGION, Block
from tfless.ir.graph import Node
from tfless.runtime.plans import Plan

PYTHON, ONNX, LLVM = "generated Python", "ONNX Runtime", "LLVM"


def backends_of(block: Block, backend: str = PYTHON) -> Iterator[tuple[Node, str]]:
    """Each op of a compiled block, with the back end that it was given to."""
    for node in block.nodes:
        if not node.blocks:
            yield node, backend
        for inner in node.blocks:
            yield from backends_of(inner, _taker(node) or backend)


def explain(plan: Plan, *, source: bool = False) -> str:
    lines = [f"compile={plan.mode!r}: the fetches need {plan.node_count} nodes of the main graph."]
    if plan.compilation is None:
        return "\n".join([*lines, f"The dataflow executor runs them all: {plan.why_interpreted}."])
    block, placement, code = plan.compilation
    totals = Counter(backend for _, backend in backends_of(block))
    shares = ", ".join(f"{count} in {backend}" for backend, count in totals.most_common())
    lines += [
        f"With calls inlined and constants folded, {totals.total()} ops remain{': ' * bool(totals)}{shares}."
    ]
    lines += ["", *_outline(block, placement)]
    if source:
        lines += ["", code.listing()]
    return "\n".join(lines)


def _taker(node: Node) -> str | None:
    return ONNX if node.op == REGION else LLVM if node.op == LOOP and "native" in node.attrs else None


def _outline(block: Block, placement: Placement) -> Iterator[str]:
    for node in block.nodes:
        why = f"  (stays: {placement.declined[node]})" if node in placement.declined else ""
        if taker := _taker(node):
            state = node.attrs["region" if node.op == REGION else "native"].describe()
            yield f"{taker}: {'region' if node.op == REGION else f'loop {node.name!r}'}; {state}"
            yield "    " + _op_counts(inner for block in node.blocks for inner in block.walk())
        elif node.blocks:
            yield f"{'branch' if node.op == BRANCH else 'loop'} {node.name!r}{why}"
            titles = ("test", "body") if node.op == LOOP else [f"arm {n}" for n in range(len(node.blocks))]
            for title, inner in zip(titles, node.blocks):
                yield f"  {title}:"
                yield from ("    " + line for line in _outline(inner, placement))
        else:
            outputs = ", ".join(map(str, node.facts))
            yield f"{node.op} {node.name!r}{' -> ' * bool(outputs)}{outputs}{why}"


def _op_counts(nodes: Iterable[Node]) -> str:
    counts = Counter({LOOP: "loop", BRANCH: "branch"}.get(node.op, node.op) for node in nodes)
    return ", ".join(f"{count} {op}" for op, count in counts.most_common())
