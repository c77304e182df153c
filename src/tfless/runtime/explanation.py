"""A plan as text for people."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby

from tfless.backends.promotion import ENGINE, PYTHON, Placement
from tfless.ir.blocks import BRANCH, LOOP, REGION, WEIGHT
from tfless.ir.graph import CALL_SEPARATOR, Block, Node
from tfless.runtime.plans import Plan

_MOST_LINES = 30
"""A longer outline gives one line to each stretch of plain ops."""
_MOST_KINDS = 8
_LONGEST_STATE = 200
_UNNAMED_CALL = re.compile(r"(.*/)?(Stateful)?PartitionedCall(_\d+)?")


def backends_of(block: Block, backend: str = PYTHON) -> Iterator[tuple[Node, str]]:
    """Each op of a compiled block, with the back end that it was given to."""
    for node in _running_nodes(block):
        if not node.blocks:
            yield node, backend
        for inner in node.blocks:
            yield from backends_of(inner, taker_of(node) or backend)


def _running_nodes(block: Block) -> Iterator[Node]:
    """The block's nodes, with what runs in a split region's place."""
    for node in block.nodes:
        if node.op == REGION and (split := node.attrs["region"].split()):
            yield from _running_nodes(split[0])
        elif node.op != WEIGHT:
            yield node


def _declined(block: Block, placement: Placement) -> dict[Node, str]:
    """Why each node stays in generated Python, those of split regions included."""
    reasons = dict(placement.declined)
    for node in block.walk():
        if node.op == REGION and (split := node.attrs["region"].split()):
            reasons |= _declined(*split)
    return reasons


def taker_of(node: Node) -> str | None:
    """The back end that a region or loop is offered to."""
    if node.op == LOOP and "native" in node.attrs:
        return node.attrs["native"].backend
    return ENGINE if node.op == REGION else None


def state_of(node: Node) -> str:
    """What the taker has compiled so far."""
    return node.attrs["region" if node.op == REGION else "native"].describe()


def short_name(name: str) -> str:
    """Without the calls that TensorFlow wraps around every function."""
    *callers, last = name.split(CALL_SEPARATOR)
    parts = [
        (match[1] or "") if (match := _UNNAMED_CALL.fullmatch(x)) else x + CALL_SEPARATOR for x in callers
    ]
    return "".join(parts) + last


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def contents_of(node: Node, most_kinds: int | None) -> str:
    """What a region or loop holds."""
    inner = [x for block in node.blocks for x in block.walk() if x.op != WEIGHT]
    ops, loops = [x for x in inner if not x.blocks], sum(x.op == LOOP for x in inner)
    size = counted(len(ops), "op")
    if loops:
        size += f" with {counted(loops, 'loop')}"
    return f"{size} ({_op_counts(ops, most_kinds)})"


def _op_counts(nodes: Iterable[Node], most: int | None) -> str:
    counts = Counter(node.op for node in nodes)
    commonest = counts.most_common(most)
    rest = counts.total() - sum(count for _, count in commonest)
    listed = ", ".join(f"{count} {op}" for op, count in commonest)
    return f"{listed} and {rest} more" if rest else listed


def explain(plan: Plan, *, source: bool = False) -> str:
    return "\n".join(explanation_lines(plan, source=source))


def explanation_lines(plan: Plan, *, source: bool = False, whole: bool = False) -> list[str]:
    """Unless `whole`, a large plan is summed up."""
    lines = [f"compile={plan.mode!r}: the fetches need {counted(plan.node_count, 'node')} of the main graph."]
    if plan.compilation is None:
        return [*lines, f"The dataflow executor runs them all: {plan.why_interpreted}."]
    block, placement, code = plan.compilation
    totals = Counter(backend for _, backend in backends_of(block))
    shares = ", ".join(f"{count} in {backend}" for backend, count in totals.most_common())
    remaining = counted(totals.total(), "op")
    if totals:
        remaining += f": {shares}"
    lines += [f"With calls inlined and constants folded, that is {remaining}.", ""]
    declined = _declined(block, placement)
    outline = list(_Outline(declined, whole, each_op=True).lines(block))
    if len(outline) > _MOST_LINES and not whole:
        outline = [*_Outline(declined, whole, each_op=False).lines(block), *_reasons(block, declined)]
    return [*lines, *outline, *(["", *code.listing().split("\n")] if source else [])]


class _Outline:
    def __init__(self, declined: Mapping[Node, str], whole: bool, each_op: bool) -> None:
        self._declined = declined
        self._whole = whole
        self._each_op = each_op

    def lines(self, block: Block) -> Iterator[str]:
        for is_plain, group in groupby(_running_nodes(block), lambda node: not node.blocks):
            nodes = list(group)
            if not is_plain:
                yield from (line for node in nodes for line in self._nested(node))
            elif self._each_op or len(nodes) == 1:
                yield from map(self._op, nodes)
            else:
                yield f"{len(nodes)} ops in {PYTHON}: {_op_counts(nodes, _MOST_KINDS)}"

    def _op(self, node: Node) -> str:
        outputs = ", ".join(map(str, node.facts))
        arrow = f" -> {outputs}" if outputs else ""
        return f"{node.op} {self._name(node)}{arrow}{self._why(node)}"

    def _nested(self, node: Node) -> Iterator[str]:
        if taker := taker_of(node):
            state = state_of(node)
            yield f"{taker}: {'region up to' if node.op == REGION else 'loop'} {self._name(node)}"
            yield f"    {contents_of(node, None if self._whole else _MOST_KINDS)}"
            is_short = self._whole or len(state) <= _LONGEST_STATE
            yield f"    now: {state if is_short else state[:_LONGEST_STATE] + '...'}"
            return
        yield f"{'branch' if node.op == BRANCH else 'loop'} {self._name(node)}{self._why(node)}"
        titles = ("test", "body") if node.op == LOOP else [f"arm {n}" for n in range(len(node.blocks))]
        for title, inner in zip(titles, node.blocks):
            if inner.nodes:
                yield f"  {title}:"
                yield from ("    " + line for line in self.lines(inner))

    def _name(self, node: Node) -> str:
        return repr(node.name if self._whole else short_name(node.name))

    def _why(self, node: Node) -> str:
        return f"  (stays: {self._declined[node]})" if node in self._declined else ""


def _reasons(block: Block, declined: Mapping[Node, str]) -> Iterator[str]:
    by_reason: dict[str, list[Node]] = {}
    for node, backend in backends_of(block):
        if backend == PYTHON and node in declined:
            by_reason.setdefault(declined[node], []).append(node)
    if by_reason:
        yield from ("", f"Why ops stay in {PYTHON}:")
    for reason, nodes in sorted(by_reason.items(), key=lambda pair: -len(pair[1])):
        yield f"  {reason}: {_op_counts(nodes, _MOST_KINDS)}"
