"""A run's graph in Graphviz's DOT, with as many name scopes opened as fit."""

from __future__ import annotations

import heapq
import itertools
import re
import shutil
import subprocess
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from tfless.backends.promotion import BYTECODE, ENGINE, LLVM, PYTHON
from tfless.errors import FailedPreconditionError, InternalError
from tfless.inspection.reach import Reach
from tfless.ir.control_flow import CASES, IFS, MERGES, SWITCHES
from tfless.ir.facts import Fact
from tfless.ir.graph import CALL_SEPARATOR, Node, Value
from tfless.ir.signatures import SignatureDef, components
from tfless.passes.structure.scopes import is_loop_merge
from tfless.passes.support import is_supported
from tfless.passes.unfolding import Item, Site
from tfless.runtime.explanation import backends_of, counted, short_name
from tfless.runtime.plans import Plan

_EXECUTOR, _MISSING, _GONE, _UNPLANNED = "dataflow executor", "op missing", "fused or folded", "supported"
_COLOURS = {
    PYTHON: "#fde9a9", ENGINE: "#b5d8f7", LLVM: "#bfe6c0", BYTECODE: "#bfe6c0",
    _EXECUTOR: "#dccdf0", _MISSING: "#f5a3a3",
    _GONE: "#eeeeee", _UNPLANNED: "#ffffff",
}  # fmt: skip
_SCOPE, _LOOP, _BRANCH = "scope", "loop", "branch"
_BOX_STYLES = {
    _SCOPE: 'style="rounded" color="#999999" fontcolor="#555555" penwidth=1',
    _LOOP: 'style="solid" color="#333333" fontcolor="#000000" penwidth=2',
    _BRANCH: 'style="dashed" color="#333333" fontcolor="#000000" penwidth=1',
}
_STORES = re.compile(r"Const|VarHandleOp|Variable(V2)?|ReadVariableOp")
_LONGEST_LINE = 40
_DEEPEST_SCOPE = 16


class _Step(NamedTuple):
    """One level of the way from the whole graph down to a node."""

    kind: str
    name: str


@dataclass(eq=False)
class _Group:
    kind: str = _SCOPE
    name: str = ""
    groups: dict[_Step, _Group] = field(default_factory=dict)
    items: list[Item] = field(default_factory=list)
    is_open: bool = False

    def all_items(self) -> list[Item]:
        found, pending = [], [self]
        while pending:
            group = pending.pop()
            found += group.items
            pending += group.groups.values()
        return found


def draw(reach: Reach, signature: SignatureDef, plan: Plan | None, most_boxes: int) -> str:
    """`plan` is None for a graph that cannot run."""
    return "\n".join(_Drawing(reach, signature, plan, most_boxes).lines()) + "\n"


def render(dot: str, kind: str) -> bytes:
    """`kind` is one of Graphviz's formats."""
    if (program := shutil.which("dot")) is None:
        raise FailedPreconditionError(
            f"{kind.upper()} needs Graphviz, whose `dot` is not on the PATH; install it"
            " (apt install graphviz, brew install graphviz), or write a .dot file"
        )
    done = subprocess.run([program, f"-T{kind}"], input=dot.encode(), capture_output=True, check=False)
    if done.returncode:
        raise InternalError(f"Graphviz failed: {done.stderr.decode(errors='replace')[-300:]}")
    return done.stdout


class _Drawing:
    def __init__(self, reach: Reach, signature: SignatureDef, plan: Plan | None, most_boxes: int) -> None:
        self._graph, self._signature, self._plan = reach.graph, signature, plan
        self._unfolded = unfolded = reach.unfolded()
        compiled = list(backends_of(plan.compilation.block)) if plan and plan.compilation else []
        self._backends = {node.name: backend for node, backend in compiled}
        self._facts: dict[str, Sequence[Fact]] = {node.name: node.facts for node, _ in compiled}
        self._sources = {item: self._sources_of(item, earlier_trips=False) for item in unfolded.items}
        self._fed = {Item(unfolded.root, value.node) for value in reach.fed}
        self._root = _tree(self._worth_drawing(), unfolded.sites)
        _open_groups(self._root, most_boxes)
        self._ids: dict[Item, str] = {}
        self._shown: set[str] = set()
        self._numbers = itertools.count()

    def _sources_of(self, item: Item, earlier_trips: bool) -> list[Item]:
        operands, sources = _operands(item.node), self._unfolded.sources
        return [source for value in operands for source in sources(item.site, value, earlier_trips)]

    def _worth_drawing(self) -> list[Item]:
        """The nodes to draw: all but weights, constants and what is computed from them alone."""
        users: dict[Item, list[Item]] = {}
        for item in self._sources:
            for source in self._sources_of(item, earlier_trips=True):
                users.setdefault(source, []).append(item)
        live = set(self._fed) | {item for item in self._sources if self._is_at_work(item)}
        pending = list(live)
        while pending:
            fresh = set(users.get(pending.pop(), ())) - live
            live |= fresh
            pending += fresh
        return [item for item in reversed(self._sources) if item in live]

    def _is_at_work(self, item: Item) -> bool:
        if _STORES.fullmatch(item.node.op):
            return False
        if self._plan and self._plan.compilation:
            return item.name in self._backends
        definition = item.node.definition
        return definition is None or definition.stateful or not is_supported(item.node.op) or not self._fed

    def _backend(self, item: Item) -> str:
        if self._plan is None:
            return (
                _UNPLANNED if is_supported(item.node.op) or item.node.op in self._graph.library else _MISSING
            )
        return self._backends.get(item.name, _GONE) if self._plan.compilation else _EXECUTOR

    def lines(self) -> Iterator[str]:
        yield "digraph model {"
        yield 'graph [fontname="Helvetica" fontsize=11 labeljust=l nodesep=0.25 ranksep=0.3 newrank=true]'
        yield 'node [fontname="Helvetica" fontsize=10 shape=box style="filled,rounded" color=gray40 height=0]'
        yield 'edge [color="#777777" arrowsize=0.6]'
        yield from self._contents(self._root)
        edges = [(self._ids.get(x), self._ids[item]) for item in self._ids for x in self._sources[item]]
        yield from self._ends(edges)
        yield from (f"{tail} -> {head}" for tail, head in dict.fromkeys(edges) if tail and tail != head)
        yield from self._back_edges(set(edges))
        cells = "".join(
            f'<td bgcolor="{x}">{name}</td>' for name, x in _COLOURS.items() if name in self._shown
        )
        if cells:
            yield f'label=<<table border="0" cellspacing="6" cellpadding="4"><tr>{cells}</tr></table>>'
        yield "}"

    def _back_edges(self, drawn: set[tuple[str | None, str]]) -> Iterator[str]:
        """The edges from one trip of a loop to the next, written backwards to be laid out upwards."""
        ids = self._ids
        edges = [(ids.get(x), ids[item]) for item in ids for x in self._sources_of(item, earlier_trips=True)]
        for tail, head in dict.fromkeys(edges):
            if tail and tail != head and (tail, head) not in drawn:
                yield f"{head} -> {tail} [dir=back style=dashed weight=0]"

    def _ends(self, edges: list[tuple[str | None, str]]) -> Iterator[str]:
        """The signature's inputs and outputs, whose edges are added to `edges`."""
        root, entries = self._unfolded.root, {}
        for specs in (self._signature.inputs, self._signature.outputs):
            for key, spec in specs.items():
                name, label = self._fresh(), _label(key, str(Fact(spec.dtype, spec.shape)))
                yield f'{name} [label={label} shape=ellipse style=bold color="#000000"]'
                values = [self._graph.find(tensor) for tensor in components(spec.name)]
                items = [
                    x
                    for value in values
                    if not isinstance(value, Node)
                    for x in self._unfolded.sources(root, value)
                ]
                if specs is self._signature.inputs:
                    entries.update(dict.fromkeys(items, name))
                else:
                    edges += [(entries.get(x) or self._ids.get(x), name) for x in items]
        edges += [(entries.get(x), self._ids[item]) for item in self._ids for x in self._sources[item]]

    def _fresh(self) -> str:
        return f"n{next(self._numbers)}"

    def _contents(self, group: _Group) -> Iterator[str]:
        for item in group.items:
            yield self._op(item, item.node.name.rpartition("/")[2])
        for inner in group.groups.values():
            items, title = (
                inner.all_items(),
                inner.name if inner.kind == _SCOPE else f"{inner.kind} {inner.name}",
            )
            if len(items) == 1 and inner.kind == _SCOPE:
                yield self._op(items[0], inner.name)
            elif inner.is_open:
                yield f"subgraph cluster_{self._fresh()} {{ label={_label(title)} {_BOX_STYLES[inner.kind]}"
                yield from self._contents(inner)
                yield "}"
            else:
                yield self._folded(title, items, inner.kind)

    def _op(self, item: Item, name: str) -> str:
        self._ids[item] = self._fresh()
        self._shown.add(self._backend(item))
        op, facts = item.node.op, self._facts.get(item.name, ())
        lines = [
            op,
            *([] if re.sub(r"_\d+$", "", name).lower() in op.lower() else [name]),
            *map(str, facts[:1]),
        ]
        return f'{self._ids[item]} [label={_label(*lines)} fillcolor="{_COLOURS[self._backend(item)]}"]'

    def _folded(self, title: str, items: Sequence[Item], kind: str) -> str:
        """Striped by each back end's share of the ops that are left."""
        name = self._fresh()
        self._ids.update(dict.fromkeys(items, name))
        shares = Counter(map(self._backend, items))
        if len(shares) > 1:
            del shares[_GONE]
        self._shown.update(shares)
        stripes = ":".join(
            f"{_COLOURS[x]};{count * 1000 // shares.total() / 1000}" for x, count in shares.items()
        )
        fill = f'style=striped fillcolor="{stripes}"'
        if len(shares) == 1:
            fill = f'style=filled fillcolor="{_COLOURS[next(iter(shares))]}"'
        border = "" if kind == _SCOPE else ' penwidth=2 color="#333333"'
        return f"{name} [label={_label(title, counted(len(items), 'op'))} {fill}{border}]"


def _operands(node: Node) -> list[Value]:
    """An If's other inputs go to the nodes of its arms. A node behind a Switch depends on its condition."""
    if node.op in IFS or node.op in CASES:
        return node.inputs[:1]
    conditions = [x for source, _ in node.inputs if source.op in SWITCHES for x in source.inputs[1:]]
    return [*node.inputs, *(x for x in conditions if x.node.op != "LoopCond")]


def _tree(items: Sequence[Item], sites: Sequence[Site]) -> _Group:
    kinds = {site: _control_scopes(site) for site in sites}
    root = _Group(is_open=True)
    for item in items:
        group = root
        for step in _path(item, kinds):
            group = group.groups.setdefault(step, _Group(*step))
        group.items.append(item)
    pending = [root]
    while pending:
        group = pending.pop()
        # TensorFlow puts an op's helpers in a scope of its own name, and the op belongs with them.
        namesakes = {x: group.groups.get(_Step(_SCOPE, x.node.name.rpartition("/")[2])) for x in group.items}
        group.items = []
        for item, scope in namesakes.items():
            (scope or group).items.append(item)
        # A scope that holds nothing but one other is not worth a box of its own.
        while group.kind == _SCOPE and not group.items and len(group.groups) == 1:
            (inner,) = group.groups.values()
            if group is root and inner.kind != _SCOPE:
                break
            group.name = f"{group.name}/{inner.name}"
            group.kind, group.items, group.groups = inner.kind, inner.items, inner.groups
        pending += group.groups.values()
    return root


def _control_scopes(site: Site) -> dict[str, str]:
    """The kind of each name scope that is a loop or a branch made of Switch and Merge."""
    merges = [node for node in site.nodes if node.op in MERGES]
    return {
        node.name.rpartition("/")[0]: _LOOP if is_loop_merge(node) else _BRANCH
        for node in sorted(merges, key=is_loop_merge)
    }


def _path(item: Item, kinds: Mapping[Site, Mapping[str, str]]) -> list[_Step]:
    site, node = item
    *scopes, last = node.name.split("/", _DEEPEST_SCOPE)
    steps = [
        _Step(kinds[site].get("/".join(scopes[: depth + 1]), _SCOPE), scope)
        for depth, scope in enumerate(scopes)
    ]
    if site.caller is not None:
        # A function that was traced within a scope often repeats it in its own names.
        repeated = site.caller.node.name.split("/")
        steps = steps[len(repeated) :] if scopes[: len(repeated)] == repeated else steps
        steps = [*_path(site.caller, kinds), *steps]
    for callee in site.callees.get(node, ())[:1]:
        if callee.role:
            steps.append(_Step(_LOOP if callee.role == "/cond" else _BRANCH, last))
        elif short_name(last + CALL_SEPARATOR):
            steps.append(_Step(_SCOPE, last))
    return steps


def _open_groups(root: _Group, most_boxes: int) -> None:
    """The largest first, as long as the boxes stay few enough. Siblings of one size open together or not."""
    boxes, order = len(root.items) + len(root.groups), itertools.count()
    candidates: list[tuple[int, int, list[_Group]]] = []
    opened = [root]
    while True:
        alike: dict[int, list[_Group]] = {}
        for group in opened:
            group.is_open = True
            for inner in group.groups.values():
                alike.setdefault(len(inner.all_items()), []).append(inner)
        for size, groups in alike.items():
            heapq.heappush(candidates, (-size, next(order), groups))
        if not candidates:
            return
        *_, groups = heapq.heappop(candidates)
        more = sum(len(group.items) + len(group.groups) - 1 for group in groups)
        opened, boxes = (groups, boxes + more) if boxes + more <= most_boxes else ([], boxes)


def _label(*lines: str) -> str:
    """A quoted string in which Graphviz finds no escape, entity or markup of the model's."""
    texts = ("".join(x if x.isprintable() else ascii(x)[1:-1] for x in line) for line in lines)
    short = (x if len(x) <= _LONGEST_LINE else "..." + x[3 - _LONGEST_LINE :] for x in texts)
    escaped = (x.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for x in short)
    return '"' + "\\n".join(escaped) + '"'
