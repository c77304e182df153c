"""The functions that a SavedModel holds for the gradients that its author wrote with `tf.custom_gradient`."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from tfless.errors import UnimplementedError
from tfless.formats.object_graph import damaged, has_objects
from tfless.formats.structures import read_structure
from tfless.ir.graph import FunctionRef, Value
from tfless.passes.gradients.places import Place
from tfless.passes.gradients.terms import Term, apply_all
from tfless.runtime.bindings import Bindings
from tfless.runtime.graph import Graph
from tfless.runtime.nests import leaves


class StoredGradients:
    """Each function takes the gradients of its node's outputs, and then the tensors that it captured."""

    def __init__(self, graph: Graph) -> None:
        self._stored, self._library = graph.stored, graph.ir.library

    def __call__(self, name: str, place: Place, gradients: list[Term]) -> Sequence[Term | None] | None:
        if (function := self._functions.get(name)) is None:
            return None
        objects = self._bindings.objects
        if function not in objects.concrete_functions:
            raise damaged(f"it does not describe the function {function!r}")
        inputs = gradients + [Term(self._capture(number, place)) for number in objects.captures(function)]
        signature = self._library[function].signature
        form = read_structure(objects.concrete_functions[function].output_signature, lambda spec: spec)
        slots = list(leaves(form))
        if len(slots) != len(gradients) or sum(x is not None for x in slots) != len(signature.outputs):
            raise UnimplementedError(f"its custom gradient {name!r} gives something other than plain tensors")
        op = "StatefulPartitionedCall" if signature.stateful else "PartitionedCall"
        results = iter(
            apply_all(op, inputs, f=FunctionRef(function), Tout=[x.dtype for x in signature.outputs])
        )
        return [None if slot is None else next(results) for slot in slots]

    @cached_property
    def _functions(self) -> dict[str, str]:
        if self._stored is None or not has_objects(self._stored.meta_graph):
            return {}
        registered = self._stored.meta_graph.graph_def.library.registered_gradients
        return {entry.registered_op_type: entry.gradient_func for entry in registered}

    @cached_property
    def _bindings(self) -> Bindings:
        assert self._stored is not None
        return Bindings(self._stored)

    def _capture(self, number: int, place: Place) -> Value:
        objects = self._bindings.objects
        if objects.kinds[number] != "captured_tensor":
            return self._bindings.tensor(number)
        captured = objects.nodes[number].captured_tensor
        if (value := place.find(captured.concrete_function, captured.name)) is None:
            raise UnimplementedError(f"its custom gradient reads {captured.name!r} of another function")
        return value
