"""A loaded model's lookup table."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np

from tfless.errors import FailedPreconditionError
from tfless.ir.dtypes import Array, DType, name_of
from tfless.ir.graph import Node, Value
from tfless.passes.pruning import needed_nodes
from tfless.passes.unfolding import Unfolded
from tfless.resources.forks import delays_fork
from tfless.runtime.bindings import Bindings, add_node
from tfless.saved_model.objects import Origin, SavedObject, unless_saved
from tfless.saved_model.tensors import Tensor, as_result
from tfless.saved_model.traces import saved_callee


class Table(SavedObject):
    """A lookup table that the model's functions and signatures share."""

    def __init__(self, origin: Origin, bindings: Bindings, number: int, node: Node) -> None:
        super().__init__(origin)
        self._bindings, self._number = bindings, number
        self.key_dtype: DType = node.attrs["key_dtype"]
        self.value_dtype: DType = node.attrs["value_dtype"]

    @unless_saved
    def lookup(self, keys: Any, default_value: Any = None) -> Tensor:
        """A missing key gives `default_value`, or else the default that the model's own functions use."""
        if default_value is None:
            default_value = self._default
        inputs = {"keys": (self.key_dtype, keys), "default_value": (self.value_dtype, default_value)}
        return self._run("LookupTableFindV2", inputs, Tin=self.key_dtype, Tout=self.value_dtype)[0]

    @unless_saved
    def size(self) -> Tensor:
        return self._run("LookupTableSizeV2", {})[0]

    @unless_saved
    def export(self) -> tuple[Tensor, ...]:
        """All the keys, and their values."""
        return self._run("LookupTableExportV2", {}, Tkeys=self.key_dtype, Tvalues=self.value_dtype)

    @unless_saved
    def insert(self, keys: Any, values: Any) -> None:
        inputs = {"keys": (self.key_dtype, keys), "values": (self.value_dtype, values)}
        self._run("LookupTableInsertV2", inputs, Tin=self.key_dtype, Tout=self.value_dtype)

    @unless_saved
    def remove(self, keys: Any) -> None:
        self._run("LookupTableRemoveV2", {"keys": (self.key_dtype, keys)}, Tin=self.key_dtype)

    @delays_fork
    def _run(self, op: str, inputs: dict[str, tuple[DType, Any]], **attrs: Any) -> tuple[Tensor, ...]:
        graph, label = self._bindings.graph, f"table_{self._number}/{op}"
        feeds = {
            Value(add_node(graph, f"{label}/{name}", "Placeholder", dtype=dtype), 0): given
            for name, (dtype, given) in inputs.items()
        }
        node = add_node(graph, label, op, [self._bindings.tensor(self._number), *feeds], **attrs)
        fetches = [value.name for value in node.outputs] or [node.name]
        results = self._origin.session.run(fetches, {value.name: given for value, given in feeds.items()})
        return tuple(as_result(result) for result in results if result is not None)

    @cached_property
    def _default(self) -> Array:
        """TensorFlow saves a table's default only as a constant of the functions that look keys up."""
        bindings, objects = self._bindings, self._bindings.objects
        handle = bindings.tensor(self._number)
        users = [name for name in objects.concrete_functions if self._number in objects.captures(name)]
        callees = [saved_callee(bindings, name) for name in sorted(users)]
        ends = [callee.connect() for callee in callees if not callee.unsupported]
        calls = [bindings.graph.nodes[x.fetches[0].partition(":")[0]] for x in ends]
        results = [value for node in calls for value in node.outputs]
        unfolded = Unfolded(bindings.graph.library, needed_nodes(calls), results, calls)
        lookups = [x for x in unfolded.items if x.node.op == "LookupTableFindV2" and len(x.node.inputs) == 3]
        defaults = [
            unfolded.constant(site, node.inputs[2])
            for site, node in lookups
            if unfolded.passed_in(site, node.inputs[0]) == handle
        ]
        known = [default for default in defaults if default is not None]
        if not known or not all(np.array_equal(default, known[0]) for default in known):
            raise FailedPreconditionError(
                "the model does not tell what this table gives for a missing key; pass default_value"
            )
        return known[0]

    def __repr__(self) -> str:
        return f"<Table from {name_of(self.key_dtype)} to {name_of(self.value_dtype)}>"
