"""A signature as the server runs it."""

from __future__ import annotations

import time
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from tfless.errors import CancelledError, DeadlineExceededError, InvalidArgumentError, UnimplementedError
from tfless.formats.signature_def import find_tensor
from tfless.ir.dtypes import RESOURCE, Array, is_opaque, string_array
from tfless.ir.facts import compatible, shape_text
from tfless.ir.graph import Graph, Node, Value
from tfless.ir.signatures import SignatureDef, TensorSpec
from tfless.kernels.registry import Effect, effect_of
from tfless.passes.pruning import needed_nodes
from tfless.passes.support import ENGINE_OPS, reached_nodes
from tfless.runtime.feeds import Feed
from tfless.runtime.session import Session
from tfless.runtime.signature import Signature
from tfless.serving.batching import Batcher, Tensors
from tfless.serving.cancelling import current_caller
from tfless.serving.settings import Batching

_PRIVATE_TO_A_RUN = ("TensorArray", "Stack")
"""The ops with these prefixes keep state, but none that outlives the run."""


class Endpoint:
    """Making one compiles the signature. `shapeless` is what `add_shapeless_feeds` gave."""

    def __init__(
        self,
        session: Session,
        definition: SignatureDef,
        shapeless: Mapping[str, str],
        batching: Batching | None,
    ) -> None:
        self.definition, self.inputs, self.outputs = definition, definition.inputs, definition.outputs
        for key, spec in (*self.inputs.items(), *self.outputs.items()):
            if not isinstance(spec.name, str) or is_opaque(spec.dtype):
                raise UnimplementedError(f"{key!r} is not a dense tensor, so the protocol cannot carry it")
        graph = session.graph.ir
        feeds = tuple(dict.fromkeys(spec.name for spec in self.inputs.values()))
        fetches = (*(spec.name for spec in self.outputs.values()), *definition.targets.values())
        session.prepare(feeds, fetches)
        self.nodes = _reached(graph, feeds, fetches)
        self.changes_state = any(_changes_state(node, graph) for node in self.nodes)
        self._shapes = {
            key: Feed.of(find_tensor(graph, spec.name)).shape for key, spec in self.inputs.items()
        }
        self._signature = Signature.from_definition(session, definition)
        self._any_shape = Signature.from_definition(
            session,
            definition._replace(
                inputs=_renamed(self.inputs, shapeless), outputs=_renamed(self.outputs, shapeless)
            ),
        )
        can_batch = self.inputs and not self.changes_state and self._has_open_batch_size()
        self._batcher = Batcher(self.run_alone, batching) if batching and can_batch else None

    def run(self, inputs: Tensors, deadline: float) -> Tensors:
        """`deadline` is a time on the monotonic clock."""
        inputs = self._complete(inputs)
        if self._batcher is None:
            return self.run_alone(inputs, deadline)
        return self._batcher.run(inputs, deadline)

    def run_alone(self, inputs: Tensors, deadline: float) -> Tensors:
        """Like `run`, but never in a batch, and given every input in the signature's order."""
        if (timeout := deadline - time.monotonic()) <= 0:
            raise DeadlineExceededError("the request timed out before it could run")
        if current_caller().cancelled:
            raise CancelledError("the client went away")
        for key, shape in self._shapes.items():
            if not compatible(inputs[key].shape, shape):
                return self._run_with_odd_shape(inputs, timeout, key)
        return _as_arrays(self._signature.run(inputs, timeout))

    def _run_with_odd_shape(self, inputs: Tensors, timeout: float, key: str) -> Tensors:
        try:
            return _as_arrays(self._any_shape.run(inputs, timeout))
        except InvalidArgumentError as error:
            given, declared = shape_text(inputs[key].shape), shape_text(self._shapes[key])
            raise InvalidArgumentError(
                f"the input {key!r} has the shape {given} and not {declared}: {error}"
            ) from None

    def _complete(self, given: Tensors) -> Tensors:
        """The inputs with their defaults, in one order, since each order would have a plan of its own."""
        defaults = self.definition.defaults
        try:
            return {key: given[key] if key in given else defaults[key] for key in self.inputs}
        except KeyError:
            missing = sorted(self.inputs.keys() - given.keys() - defaults.keys())
            raise InvalidArgumentError(f"these inputs are missing: {missing}") from None

    def _has_open_batch_size(self) -> bool:
        shapes = [spec.shape for spec in (*self.inputs.values(), *self.outputs.values())]
        return all(shape is None or shape[:1] == (None,) for shape in shapes)


def add_shapeless_feeds(graph: Graph, definitions: Iterable[SignatureDef]) -> dict[str, str]:
    """Put an Identity behind each input's placeholder, and give the new tensors' names by the old.

    TensorFlow Serving never compares a request with the shapes that a model declares, and clients rely on
    it. Those that fit are fed to the placeholders, and the rest to the identities, which declare nothing.
    """
    names = {spec.name for x in definitions for spec in x.inputs.values() if isinstance(spec.name, str)}
    copies: dict[Value, Value] = {}
    for name in sorted(names):
        if (
            name.rpartition(":")[0] in graph.nodes
            and Feed.of(fed := find_tensor(graph, name)).shape is not None
        ):
            copies[fed] = Value(Node(f"{fed.node.name} (any shape)", "Identity", [fed], {"T": fed.dtype}), 0)
    for node in graph.nodes.values():
        node.inputs = [copies.get(value, value) for value in node.inputs]
    for copy in copies.values():
        graph.add(copy.node)
    graph.rewirings += 1
    return {fed.name: copy.name for fed, copy in copies.items()}


def _renamed(specs: Mapping[str, TensorSpec], names: Mapping[str, str]) -> dict[str, TensorSpec]:
    return {key: spec._replace(name=names.get(spec.name, spec.name)) for key, spec in specs.items()}


def _as_arrays(results: Mapping[str, Any]) -> dict[str, Array]:
    return {key: string_array(x) if type(x) is bytes else np.asarray(x) for key, x in results.items()}


def _reached(graph: Graph, feeds: Iterable[str], fetches: Iterable[str]) -> list[Node]:
    fed, fetched = {find_tensor(graph, name) for name in feeds}, [graph.find(name) for name in fetches]
    tensors = [item for item in fetched if isinstance(item, Value)]
    targets = [item for item in fetched if isinstance(item, Node)]
    nodes = needed_nodes([*(value.node for value in tensors if value not in fed), *targets], fed)
    return list(reached_nodes(nodes, tensors, targets, graph.library))


def _changes_state(node: Node, graph: Graph) -> bool:
    """Whether one more run could change a later answer. A random op counts, as its sequence moves on."""
    if node.op in ENGINE_OPS or node.op in graph.library or node.op.startswith(_PRIVATE_TO_A_RUN):
        return False
    outputs = node.definition.outputs if node.definition else ()
    gives_handle = any(arg.is_ref or arg.dtype is RESOURCE for arg in outputs)
    only_names_state = gives_handle and (not node.inputs or node.op.startswith("MutableDenseHashTable"))
    return effect_of(node) >= Effect.WRITES and not only_names_state
