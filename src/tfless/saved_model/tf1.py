"""A model that holds no objects, such as one from TensorFlow 1, wrapped as TensorFlow 2 wraps it."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from tfless.errors import InvalidArgumentError, NotFoundError
from tfless.formats.meta_graph import variable_protos
from tfless.formats.protos import Message
from tfless.formats.signature_def import find_tensor
from tfless.formats.structures import TensorType
from tfless.ir.graph import Graph, Node, Value
from tfless.ir.signatures import Ragged, Sparse, TensorSpec, components
from tfless.passes.validation import check_node
from tfless.runtime.feeds import Feed
from tfless.runtime.model import Model
from tfless.runtime.nests import leaves, mirror
from tfless.runtime.signature import declared_shape
from tfless.saved_model.assets import Asset
from tfless.saved_model.composites import SparseType, ragged_type
from tfless.saved_model.functions import Function
from tfless.saved_model.objects import Origin, SavedObject, note_versions
from tfless.saved_model.parameters import Parameters
from tfless.saved_model.traces import Callee, Ends, Trace
from tfless.saved_model.variables import Variable


class GraphObject(SavedObject):
    """A graph as an object, with `signatures`, `variables` and `asset_paths`."""

    def __init__(self, model: Model) -> None:
        assets = model.graph.stored.assets if model.graph.stored else {}
        children = {
            "signatures": {key: _signature(model, key) for key in model.signatures},
            "variables": [_variable(model, *pair) for pair in _resource_variables(model).items()],
            "asset_paths": [_asset(model, node_name) for node_name in assets],
        }
        super().__init__(Origin(model.session, children, (GraphObject, (model,))))
        self._model = model
        self.graph = GraphNames(model.graph.ir)
        if model.graph.stored:
            note_versions(self, model.graph.stored.meta_graph)

    def prune(self, feeds: Any, fetches: Any, name: str | None = None) -> Function:
        """A function from tensors to a nest of tensors and ops, which are all given by name."""
        return _pruned(self._model, list(leaves(feeds)), fetches, name or "pruned")

    def restore(self, prefix: str | os.PathLike[str]) -> None:
        """Set the variables from another checkpoint."""
        self._model.session.restore_checkpoint(prefix)

    def _public_children(self) -> Iterator[tuple[str, Any]]:
        yield from (("prune", self.prune), ("restore", self.restore), *super()._public_children())


class GraphNames:
    """Stands in for `tf.Graph` where a program looks up what to pass to `prune`. It gives checked names."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph

    def as_graph_element(self, name: str) -> str:
        return self._graph.find(name).name

    get_tensor_by_name = get_operation_by_name = as_graph_element


def wrap_graph(model: Model) -> GraphObject:
    stored = model.graph.stored
    if stored is not None and not stored.declares_init:
        # Such as a metric's, which no checkpoint holds.
        local = variable_protos(stored.meta_graph, "local_variables")
        if initializers := [proto.initializer_name.partition(":")[0] for proto in local]:
            model.session.run_once(initializers)
    return GraphObject(model)


def _resource_variables(model: Model) -> dict[str, bool]:
    """Whether each is trainable, by the name of its node. TensorFlow does not list ref variables."""
    stored = model.graph.stored
    if stored is None:
        return {}
    protos: list[Message] = [
        *variable_protos(stored.meta_graph),
        *variable_protos(stored.meta_graph, "local_variables"),
    ]
    return {proto.variable_name.partition(":")[0]: proto.trainable for proto in protos if proto.is_resource}


def _variable(model: Model, name: str, trainable: bool) -> Variable:
    node = model.graph.ir.nodes.get(name)
    if node is None or node.op != "VarHandleOp":
        raise NotFoundError(f"the model lists the variable {name!r}, which its graph does not have")
    check_node(node)
    origin = Origin(model.session, {}, (_variable, (model, name, trainable)))
    spec = TensorType(node.attrs["dtype"], node.attrs["shape"], name)
    return Variable(origin, spec, trainable, lambda: f"{name}:0")


def _asset(model: Model, node_name: str) -> Asset:
    assert model.graph.stored is not None
    path = model.graph.stored.assets[node_name].path
    return Asset(Origin(model.session, {}, (_asset, (model, node_name))), lambda: path)


def _signature(model: Model, key: str) -> Function:
    origin = Origin(model.session, {}, (_signature, (model, key)))
    return Function(origin, key, partial(_signature_traces, model, key))


def _signature_traces(model: Model, key: str) -> list[Trace]:
    graph, definition = model.graph.ir, model.signatures[key].definition
    inputs, outputs = dict(sorted(definition.inputs.items())), dict(sorted(definition.outputs.items()))
    feeds = [name for spec in inputs.values() for name in _tensor_names(spec)]
    fetches = [name for spec in outputs.values() for name in _tensor_names(spec)]
    callee = Callee(
        (),
        {name: _input_type(graph, name, spec) for name, spec in inputs.items()},
        {name: _type(graph, name, spec) for name, spec in outputs.items()}
        | dict.fromkeys(definition.targets),
        lambda: Ends(feeds, [*fetches, *definition.targets.values()]),
    )
    traces = [Trace.structured(callee, Parameters(list(inputs), definition.defaults))]
    keywords = [keyword for name, spec in inputs.items() for keyword in _keywords(name, spec)]
    return (
        traces
        if keywords == list(inputs)
        else [*traces, Trace.flat(callee, keywords, Parameters(keywords, definition.defaults))]
    )


def _tensor_names(spec: TensorSpec) -> list[str]:
    """In TensorFlow's order, in which a ragged tensor's row splits go from the outermost inwards."""
    first, *others = components(spec.name)
    return [first, *(reversed(others) if isinstance(spec.name, Ragged) else others)]


def _keywords(key: str, spec: TensorSpec) -> list[str]:
    """TensorFlow takes each tensor of a composite input by a keyword of its own."""
    if isinstance(spec.name, str):
        return [key]
    if isinstance(spec.name, Sparse):
        return [f"{key}_{field}" for field in Sparse._fields]
    return [f"{key}_component_{number}" for number in range(len(components(spec.name)))]


def _input_type(graph: Graph, key: str, spec: TensorSpec) -> Any:
    """It is the graph's tensor that a feed must fit, whatever shape the signature states."""
    if isinstance(spec.name, str):
        return TensorType(spec.dtype, Feed.of(find_tensor(graph, spec.name), spec.dtype).shape, key)
    return _type(graph, key, spec)


def _type(graph: Graph, key: str, spec: TensorSpec) -> Any:
    if isinstance(spec.name, str):
        return TensorType(spec.dtype, spec.shape, key)
    if isinstance(spec.name, Sparse):
        return SparseType(spec.shape, spec.dtype)
    dtypes = [find_tensor(graph, name).dtype for name in components(spec.name)]
    if isinstance(spec.name, Ragged):
        return ragged_type(spec.shape, spec.dtype, len(dtypes) - 1, dtypes[1])
    return tuple(TensorType(dtype, None) for dtype in dtypes)


def _pruned(model: Model, feeds: Sequence[str], fetches: Any, name: str) -> Function:
    graph = model.graph.ir
    for item in (*feeds, *leaves(fetches)):
        if not isinstance(item, str):
            raise InvalidArgumentError(f"{item!r:.60} is not the name of a tensor or an op")
    fed = [find_tensor(graph, feed) for feed in feeds]
    found = [graph.find(fetch) for fetch in leaves(fetches)]
    types = (TensorType(x.dtype, declared_shape(x), x.name) if isinstance(x, Value) else None for x in found)
    tensors_first = sorted(found, key=lambda item: isinstance(item, Node))
    ends = Ends([value.name for value in fed], [item.name for item in tensors_first])
    arguments = tuple(TensorType(value.dtype, Feed.of(value).shape, value.name) for value in fed)
    callee = Callee(arguments, {}, mirror(fetches, types), lambda: ends)
    keywords = [value.name.removesuffix(":0") for value in fed]
    if len(set(keywords)) < len(keywords):
        raise InvalidArgumentError("a tensor is fed twice")
    origin = Origin(model.session, {}, (_pruned, (model, feeds, fetches, name)))
    return Function(origin, name, lambda: [Trace.structured(callee, Parameters(keywords))])
