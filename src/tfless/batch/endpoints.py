"""The likely inputs and outputs of a graph that has no signature."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable

import numpy as np

from tfless.ir.control_flow import DATAFLOW_OPS
from tfless.ir.dtypes import is_float, is_opaque
from tfless.ir.graph import Graph, Node, Value
from tfless.passes.pruning import needed_nodes

_SAVER_OPS = re.compile("Save|Restore|MergeV2Checkpoints")
_OPTIMIZER_OPS = re.compile("(Resource)?(Sparse)?Apply")
_SUMMARY_OPS = re.compile(".*Summary")
_LOSS_OPS = re.compile("CTCLoss|.*CrossEntropyWithLogits")
_WRITE_OPS = re.compile("(Resource)?(Assign|Scatter(?!Nd$))")
_SAVER_NAMES = re.compile(r"(^|/)save(_\d+)?/|^saver_filename$")
_GRADIENT_SCOPES = re.compile(r"(^|/)(gradients|gradient_tape)(_\d+)?/")
_GRADIENT_OF_NODE = re.compile(r"_grad(_\d+)?/")
_MOST_SCOPES_ABOVE_GRADIENTS = 8

_VARIABLE_OPS = {"Variable", "VariableV2", "VarHandleOp"}
_SHAPE_OPS = {"Shape", "ShapeN", "Size", "Rank"}
_SUM_OPS = {"Add", "AddV2", "AddN"}
_PREDICTION_OPS = {
    "Squeeze", "Softmax", "LogSoftmax", "Sigmoid", "Tanh", "Relu", "Softplus",
    "Merge", "Exit", "TensorArrayGatherV3", "TensorListStack",
}  # fmt: skip
"""What follows a network's last layer and is still the network's, where other arithmetic is the loss's."""
_NOT_RESULTS = DATAFLOW_OPS | _SHAPE_OPS | {"Placeholder", "PlaceholderWithDefault"}
_BRANCH_MARKS = ("/switch_t", "/switch_f", "/pred_id")
"""TensorFlow gives each branch a copy of its condition, which nothing need read."""


def likely_outputs(graph: Graph) -> list[str]:
    """The last tensors that are computed from a placeholder, other than for training or saving."""
    parts = _Parts(graph)
    outputs = _Network(parts).predictions() if parts.is_for_training else set()
    ends = parts.ends()
    outputs = outputs or {node for node in ends if not parts.only_updates(node)} or ends
    return [f"{node.name}:0" for node in graph.nodes.values() if node in outputs]


class _Parts:
    """Separates a graph's own computation from the machinery of training: gradients, savers and summaries."""

    def __init__(self, graph: Graph) -> None:
        self.nodes = nodes = list(graph.nodes.values())
        self.users: defaultdict[Node, list[Node]] = defaultdict(list)
        for node in nodes:
            for source in _sources(node):
                self.users[source].append(node)
        primals = {found for node in nodes if (found := _primal_of(node, graph))}
        self.differentiated = {primal for _, primal in primals}
        scopes = tuple({scope for scope, _ in primals})
        training = [
            node
            for node in nodes
            if node.name.startswith(scopes)
            or _GRADIENT_SCOPES.search(node.name)
            or _OPTIMIZER_OPS.match(node.op)
        ]
        self.losses = [node for node in nodes if _LOSS_OPS.match(node.op)]
        self.is_for_training = bool(training or self.losses)
        savers = [node for node in nodes if _SAVER_OPS.match(node.op)]
        saving = [*savers, *_file_names(savers), *(x for x in nodes if _SAVER_NAMES.search(x.name))]
        summaries = [node for node in nodes if _SUMMARY_OPS.match(node.op)]
        # A loop is the network's own, though its gradient has given it further inputs.
        self._machinery = self.downstream(
            [*training, *saving, *summaries], lambda x: not _is_write(x) and x not in self.differentiated
        )
        self.placeholders = [x for x in nodes if x.op.startswith("Placeholder") and x not in self._machinery]
        self.fed = self.downstream(self.placeholders, self.is_forward)

    def is_forward(self, node: Node) -> bool:
        return node not in self._machinery and not _is_write(node)

    def downstream(self, sources: Iterable[Node], passes: Callable[[Node], bool]) -> set[Node]:
        """The sources, and what is computed from them through nodes that pass."""
        found = set(sources)
        pending = list(found)
        while pending:
            fresh = {user for user in self.users[pending.pop()] if user not in found and passes(user)}
            found |= fresh
            pending += fresh
        return found

    def ends(self) -> set[Node]:
        """The fed nodes that nothing but the machinery uses."""
        used = {value.node for node in self.nodes if self.is_forward(node) for value in node.inputs}
        used |= {control for node in self.fed for control in node.controls}
        return set(filter(_gives_result, self.fed - used))

    def only_updates(self, node: Node) -> bool:
        """Whether an end serves an update, as a moving average's step does, and no summary shows it."""
        users = self.users[node]
        return bool(users) and not any(_SUMMARY_OPS.match(user.op) for user in users)


class _Network:
    """Separates a training graph's network from its losses and metrics, which need labels or gradients."""

    def __init__(self, parts: _Parts) -> None:
        self._parts = parts
        variables = filter(_is_float_variable, parts.nodes)
        weights = parts.downstream(variables, lambda node: node not in parts.fed)
        # A sum with a weight may be a loss with its penalty.
        layers = [x for x in parts.fed if x.op not in _SUM_OPS and not weights.isdisjoint(_sources(x))]
        network_inputs = set(needed_nodes(layers))
        labels = [x for x in parts.placeholders if x not in network_inputs and not x.inputs]
        self._labelled = parts.downstream([*labels, *parts.losses], parts.is_forward)
        self._layers = set(layers)
        self._activations = parts.downstream(layers, self._is_activation)

    def _is_activation(self, node: Node) -> bool:
        return self._parts.is_forward(node) and node not in self._labelled and node.op not in _SHAPE_OPS

    def predictions(self) -> set[Node]:
        parts = self._parts
        ends = parts.ends() & self._activations
        losses = set(filter(self._is_differentiated, ends))
        unused = {node for node in ends - losses if not parts.users[node]}
        scored = {node for node in self._activations if not self._labelled.isdisjoint(parts.users[node])}
        found = unused | self._before_the_loss(losses | scored)
        earlier = needed_nodes(value.node for node in found for value in node.inputs)
        return found.difference(earlier)

    def _is_differentiated(self, node: Node) -> bool:
        """An Identity's gradient has no node, so it counts as the node that it names."""
        named = _sources(node) if node.op == "Identity" else []
        return not self._parts.differentiated.isdisjoint([node, *named])

    def _before_the_loss(self, starts: set[Node]) -> set[Node]:
        """Step back from each start, through the loss's own arithmetic, to what the network gave it."""
        found, seen, pending = set(), set(starts), list(starts)
        while pending:
            node = pending.pop()
            if self._is_prediction(node):
                found.add(node)
                continue
            fresh = self._activations.intersection(_sources(node)) - seen
            seen |= fresh
            pending += fresh
        return found

    def _is_prediction(self, node: Node) -> bool:
        if node in self._layers:
            return True
        if node.op in _SUM_OPS:
            return any(map(_reads_variable, _sources(node)))
        if node.op == "Identity":  # it gives a name to a prediction or, if nothing follows, to the loss
            return any(map(self._parts.is_forward, self._parts.users[node]))
        return node.op in _PREDICTION_OPS


def _sources(node: Node) -> list[Node]:
    return [value.node for value in node.inputs]


def _file_names(savers: list[Node]) -> list[Node]:
    """The placeholders from which these ops' paths are made."""
    found = {source for saver in savers for source in _sources(saver)[:1]}
    pending = list(found)
    while pending:
        fresh = set(_sources(pending.pop())) - found
        found |= fresh
        pending += fresh
    return [node for node in found if node.op.startswith("Placeholder")]


def _primal_of(node: Node, graph: Graph) -> tuple[str, Node] | None:
    """For a node named "SCOPE/NAME_grad/...", as TensorFlow names those of a gradient: "SCOPE/" and NAME."""
    if (suffix := _GRADIENT_OF_NODE.search(node.name)) is None:
        return None
    name = whole = node.name[: suffix.start()]
    for _ in range(_MOST_SCOPES_ABOVE_GRADIENTS):
        name = name.partition("/")[2]
        if name in graph.nodes:
            return whole.removesuffix(name), graph.nodes[name]
    return None


def _is_write(node: Node) -> bool:
    return _WRITE_OPS.match(node.op) is not None


def _is_float_variable(node: Node) -> bool:
    dtype = node.attrs.get("dtype") if node.op in _VARIABLE_OPS else None
    return isinstance(dtype, np.dtype) and is_float(dtype)


def _reads_variable(node: Node) -> bool:
    return any(x.op in _VARIABLE_OPS for x in (node, *_sources(node)[:1]))


def _gives_result(node: Node) -> bool:
    if node.op in _NOT_RESULTS or node.op.endswith("Grad") or node.name.endswith(_BRANCH_MARKS):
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
