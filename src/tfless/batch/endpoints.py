"""The likely inputs and outputs of a graph that has no signature."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable

from tfless.ir.control_flow import DATAFLOW_OPS
from tfless.ir.dtypes import is_opaque
from tfless.ir.graph import Graph, Node, Value
from tfless.passes.pruning import needed_nodes

_AUXILIARY_OPS = re.compile(
    r"(Resource)?(Sparse)?(Apply|Assign|Scatter[A-MO-Z])|Save|Restore|.*Summary|.*Grad$"
)
_AUXILIARY_SCOPES = re.compile(r"(^|/)(gradients|save)(_\d+)?/")
_NOT_RESULTS = DATAFLOW_OPS | {"Placeholder", "PlaceholderWithDefault", "Shape", "Size", "Rank"}
_BRANCH_MARKS = ("/switch_t", "/switch_f")
"""TensorFlow gives each branch a copy of its condition, which nothing need read."""


def likely_outputs(graph: Graph) -> list[str]:
    """The last tensors that are computed from a placeholder, other than for training or saving."""
    users: defaultdict[Node, list[Node]] = defaultdict(list)
    for node in graph.nodes.values():
        if not _AUXILIARY_OPS.match(node.op) and not _AUXILIARY_SCOPES.search(node.name):
            for value in node.inputs:
                users[value.node].append(node)
    pending = [node for node in graph.nodes.values() if node.op.startswith("Placeholder")]
    fed = set(pending)
    while pending:
        fresh = set(users[pending.pop()]) - fed
        fed |= fresh
        pending += fresh
    awaited = {control for node in fed for control in node.controls}
    ends = [x for x in graph.nodes.values() if x in fed and not users[x] and x not in awaited]
    return [f"{node.name}:0" for node in ends if _gives_result(node)]


def _gives_result(node: Node) -> bool:
    if node.op in _NOT_RESULTS or node.name.endswith(_BRANCH_MARKS):
        return False
    return node.definition is None or (bool(node.output_dtypes) and not is_opaque(node.output_dtypes[0]))


def likely_inputs(graph: Graph, outputs: Iterable[str], fed: Iterable[str] = ()) -> list[str]:
    """The placeholders that these tensors need, given that those of `fed` are supplied."""
    given = {item for item in map(graph.find, fed) if isinstance(item, Value)}
    roots = [item.node if isinstance(item, Value) else item for item in map(graph.find, outputs)]
    needed = set(needed_nodes(roots, given))
    nodes = [node for node in graph.nodes.values() if node in needed]
    required = [node for node in nodes if node.op in ("Placeholder", "PlaceholderV2")]
    optional = [node for node in nodes if node.op == "PlaceholderWithDefault" and not given]
    return [f"{node.name}:0" for node in required or optional]


def named_tensors(choices: Iterable[str]) -> dict[str, str]:
    """Tensors by key, from the likes of "node", "node:1" and "key=node:1"."""
    tensors = {}
    for choice in choices:
        key, _, name = choice.rpartition("=")
        tensors[key or name.removesuffix(":0")] = name if ":" in name else f"{name}:0"
    return tensors
