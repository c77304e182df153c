"""Ties a model's objects to its main graph, so that their functions share state with the signatures.

The file does not say which node stands for an object. Its calls do: the restore op writes each variable and
mutable table from a key that names the object, and a concrete function's last inputs are its captures.
"""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from tfless import limits
from tfless.formats.model_files import StoredModel
from tfless.formats.object_graph import ObjectGraph, damaged
from tfless.formats.structures import TensorType
from tfless.ir.control_flow import called_function
from tfless.ir.dtypes import STRING, DType
from tfless.ir.graph import FunctionRef, Graph, Node, Value
from tfless.ir.op_defs import attr_text
from tfless.passes.pruning import needed_nodes
from tfless.passes.unfolding import Item, Unfolded
from tfless.passes.validation import check_node

_SCOPE = "tfless_object"
"""Holds the nodes that are added to call an object's functions."""

_TABLE_OP = re.compile("(Mutable(Dense)?)?HashTable(OfTensors)?V2")
_RESTORING_OPS = ("AssignVariableOp", "LookupTableImportV2")


class Bindings:
    """Gives each object's tensor, and adds calls of concrete functions to the graph. It runs nothing."""

    def __init__(self, stored: StoredModel) -> None:
        self.objects = ObjectGraph(stored.meta_graph)
        self.stored, self.graph = stored, stored.graph

    def tensor(self, number: int, depth: int = 0) -> Value:
        """What a function that captures this object is given."""
        node, kind = self.objects.nodes[number], self.objects.kinds[number]
        if kind == "constant":
            return self._constant(node.constant.operation)
        if kind == "asset":
            assets, index = self.stored.meta_graph.asset_file_def, node.asset.asset_file_def_index
            if not 0 <= index < len(assets):
                raise damaged(f"it refers to asset {index}, but the model has {len(assets)} assets")
            return self._constant(assets[index].tensor_info.name.removesuffix(":0"))
        if kind == "variable":
            if number not in self._restored and number not in self.captured:
                raise damaged(f"the graph has no node for the variable {node.variable.name!r}")
            return self._restored.get(number) or self.captured[number]
        if kind != "resource":
            raise damaged(f"a function captures object {number}, which is a {kind} and has no tensor")
        return self.captured.get(number) or self._restored.get(number) or self._created(number, depth)

    def call(self, trace_name: str, arguments: Sequence[TensorType], depth: int = 0) -> Node:
        """A node that calls the concrete function. Its first inputs are placeholders for the arguments."""
        signature = self.graph.library[trace_name].signature
        captures = [self.tensor(number, depth) for number in self.objects.captures(trace_name)]
        dtypes = [argument.dtype for argument in arguments] + [value.dtype for value in captures]
        if dtypes != [arg.dtype for arg in signature.inputs]:
            raise damaged(f"the function {trace_name!r} does not take the tensors that it is said to")
        results: list[DType | None] = [arg.dtype for arg in signature.outputs]
        if any(dtype is None for dtype in results):
            raise damaged(f"the function {trace_name!r} leaves the types of its results open")
        graph, label = self.graph, _label_of(trace_name)
        placeholders = [
            add_node(graph, f"{label}/argument_{number}", "Placeholder", dtype=spec.dtype, shape=spec.shape)
            for number, spec in enumerate(arguments)
        ]
        inputs = [Value(placeholder, 0) for placeholder in placeholders] + captures
        function = FunctionRef(trace_name)
        return add_node(graph, label, "StatefulPartitionedCall", inputs, Tin=dtypes, Tout=results, f=function)

    def table_node(self, number: int) -> Node | None:
        """The node, in a function, that makes an object's resource, if that is a table."""
        if self.objects.kinds[number] != "resource" or (creator := self.objects.creator(number)) is None:
            return None
        body = self.graph.library[creator].body
        unfolded = Unfolded(self.graph.library, list(body.nodes.values()), body.results)
        sources = [item.node for result in body.results for item in unfolded.sources(unfolded.root, result)]
        if len(sources) != 1 or not _TABLE_OP.fullmatch(sources[0].op):
            return None
        check_node(sources[0])
        return sources[0]

    def owners(self) -> dict[Value, int]:
        """The object behind each tensor of a variable, resource or asset."""
        kinds = self.objects.kinds
        assets = {self.tensor(number): number for number, kind in enumerate(kinds) if kind == "asset"}
        bound = [*self._restored.items(), *self.captured.items()]
        return assets | {value: number for number, value in bound}

    def _constant(self, name: str) -> Value:
        node = self.graph.nodes.get(name)
        if node is None or node.op != "Const":
            raise damaged(f"the graph has no constant {name!r}")
        return Value(node, 0)

    def _created(self, resource: int, depth: int) -> Value:
        """Where the graph made the resource too, its shared name leads both to the same one."""
        limits.check(depth, limits.MAX_CALL_DEPTH, "resources made from one another")
        creator = self.objects.creator(resource)
        handles = [] if creator is None else self.call(creator, [], depth + 1).outputs
        if len(handles) != 1:
            raise damaged(f"nothing makes the resource that is object {resource}")
        return handles[0]

    @cached_property
    def captured(self) -> dict[int, Value]:
        """The tensors of the variables and resources that the main graph passes to concrete functions."""
        found: dict[int, Value] = {}
        for node in list(self.graph.nodes.values()):
            function = called_function(node, self.graph.library)
            if function is not None and function.name in self.objects.concrete_functions:
                for number, value in zip(self.objects.captures(function.name)[::-1], node.inputs[::-1]):
                    if self.objects.kinds[number] in ("variable", "resource"):
                        found.setdefault(number, value)
        return found

    @cached_property
    def _restored(self) -> dict[int, Value]:
        found: dict[int, Value] = {}
        for key, handle in self._restores():
            if (number := self.objects.owner_of(key)) is not None:
                found.setdefault(number, handle)
        return found

    def _restores(self) -> Iterator[tuple[str, Value]]:
        """Each checkpoint key that the restore op reads, with the handle that it writes the tensor to."""
        if self.stored.restorer is None:
            return
        restore = self.graph.find(self.stored.restorer.op.partition(":")[0])
        targets = [restore if isinstance(restore, Node) else restore.node]
        unfolded = Unfolded(self.graph.library, needed_nodes(targets), targets=targets)
        for site, node in unfolded.items:
            if node.op in _RESTORING_OPS and len(node.inputs) > 1:
                handle = unfolded.passed_in(site, node.inputs[0])
                for source, port in unfolded.tensors(site, node.inputs[1]):
                    if handle is not None and (key := _key_read(unfolded, source, port)) is not None:
                        yield key, handle


def add_node(graph: Graph, label: str, op: str, inputs: Sequence[Value] = (), **attrs: Any) -> Node:
    """A label always stands for the same node, which another thread or a saved copy may have added."""
    name = f"{_SCOPE}/{label}"
    node = graph.nodes.setdefault(name, Node(name, op, inputs, attrs))
    if node.op != op or len(node.inputs) != len(inputs):
        raise damaged(f"{node} has a name that tfless needs")
    return node


def _key_read(unfolded: Unfolded, item: Item, port: int) -> str | None:
    """The key of one output of a RestoreV2."""
    if item.node.op != "RestoreV2" or len(item.node.inputs) < 2:
        return None
    keys = unfolded.constant(item.site, item.node.inputs[1])
    if keys is None or keys.dtype != STRING or port >= keys.size:
        return None
    return attr_text(keys.flat[port])


def _label_of(trace_name: str) -> str:
    """A function's name may hold characters that TensorFlow refuses in a node's."""
    label = re.sub(r"[^A-Za-z0-9]+", "_", trace_name.removeprefix("__inference_")).strip("_")[:60]
    return f"{label}_{zlib.crc32(trace_name.encode()):08x}"
