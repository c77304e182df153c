"""The nodes that save and restore a session's state, added to a copy of its graph."""

from __future__ import annotations

import copy
import os
from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from typing import Any

from tfless.formats.meta_graph import SAVER_SCOPE, SaverNodes, VariableNodes
from tfless.ir.dtypes import STRING, Array, string_array
from tfless.ir.graph import Node, Value
from tfless.ir.op_defs import attr_bytes
from tfless.ir.signatures import SignatureDef
from tfless.resources.files import FileAccess
from tfless.resources.tables import Table
from tfless.runtime.engine import Engine
from tfless.runtime.graph import Graph
from tfless.runtime.plans import Plan
from tfless.runtime.state import Entry, State


class Saver:
    """Adds save and restore nodes to a copy of a session's graph, and runs them."""

    def __init__(
        self, graph: Graph, engine: Engine, keep: Iterable[Node] = (), scope: str = SAVER_SCOPE
    ) -> None:
        """The nodes of an earlier save are dropped, unless the graph or `keep` has come to use them."""
        self._engine, self._scope = engine, scope
        self.graph = copy.copy(graph.ir)
        self.graph.nodes = graph.ir.nodes.copy()
        nodes = {name: node for name, node in self.graph.nodes.items() if not name.startswith(f"{scope}/")}
        used = [
            source for node in nodes.values() for source in (*(x.node for x in node.inputs), *node.controls)
        ]
        is_free = all(node.name in nodes for node in (*used, *keep))
        self.graph.nodes = nodes if is_free else self.graph.nodes
        self._numbers = count()
        self._handles: dict[State, Value] = {}
        self.variables: list[VariableNodes] = []

    def add(self, op: str, inputs: Iterable[Value] = (), controls: Iterable[Node] = (), **attrs: Any) -> Node:
        names = (f"{self._scope}/{op}_{number}" for number in self._numbers)
        name = next(name for name in names if name not in self.graph.nodes)
        return self.graph.add(Node(name, op, inputs, attrs, controls))

    def without_refs(self, signature: SignatureDef) -> SignatureDef:
        """TensorFlow 2 refuses a model whose signature gives a ref, so such an output is read first."""
        outputs = dict(signature.outputs)
        for key, spec in signature.outputs.items():
            node = self.graph.nodes.get(spec.name.removesuffix(":0")) if isinstance(spec.name, str) else None
            if node and node.definition and any(arg.is_ref for arg in node.definition.outputs[:1]):
                name = next(x for n in count() if (x := f"{node.name}/value_{n}") not in self.graph.nodes)
                self.graph.add(Node(name, "Identity", [Value(node, 0)], {"T": spec.dtype}))
                outputs[key] = spec._replace(name=f"{name}:0")
        return signature._replace(outputs=outputs)

    def initialized(self, states: Sequence[State]) -> list[State]:
        """The states that hold a value now. A mutable table always does."""
        states = [state for state in states if state.can_be_opened]
        probes = {
            state: self._probe(state) for state in states if state.is_static_table or not state.is_table
        }
        answers = dict(zip(probes, self._run([f"{node.name}:0" for node in probes.values()], FileAccess())))
        for node in probes.values():
            del self.graph.nodes[node.name]
        return [state for state in states if answers.get(state, True)]

    def build(
        self,
        states: Sequence[State],
        constants: Mapping[str, Array] | None = None,
        prefix: Value | None = None,
    ) -> SaverNodes:
        """`constants` are saved too, under their keys. `prefix` is a tensor for the checkpoint's path."""
        constants = constants or {}
        entries = [entry for state in states for entry in state.entries]
        entries += [Entry(key, value.dtype) for key, value in constants.items()]
        dtypes = [entry.dtype for entry in entries]
        prefix = prefix or self._strings(b"model")
        keys = self._strings([attr_bytes(entry.key) for entry in entries])
        slices = self._strings([entry.slice_spec.encode() for entry in entries])
        reads = [self._read(state) for state in states]
        reads += [self.add("Const", dtype=value.dtype, value=value).outputs for value in constants.values()]
        save = self.add("SaveV2", [prefix, keys, slices, *(x for read in reads for x in read)], dtypes=dtypes)
        restored = iter(self.add("RestoreV2", [prefix, keys, slices], dtypes=dtypes).outputs)
        writes = [self._write(state, [next(restored) for _ in state.entries]) for state in states]
        for state, read, write in zip(states, reads, writes):
            # TensorFlow 2 gives a listed variable a new home, where an alias would no longer find it.
            if not state.is_table and not state.has_aliases:
                handle = self._handle(state)
                self.variables.append(VariableNodes(handle.name, write.name, read[0].name, handle != read[0]))
        saved = self.add("Identity", [prefix], [save], T=STRING)
        return SaverNodes(prefix.name, f"{saved.name}:0", self.add("NoOp", controls=writes).name)

    def save(self, nodes: SaverNodes, prefix: str) -> None:
        files = FileAccess(allow_write=os.path.dirname(os.path.realpath(prefix)))
        self._run([nodes.save_tensor], files, {nodes.prefix_tensor: os.fsencode(os.path.realpath(prefix))})

    def restore(self, nodes: SaverNodes, prefix: str) -> None:
        files = FileAccess()
        with files.restoring(prefix):
            self._run([nodes.restore_op], files, {nodes.prefix_tensor: os.fsencode(prefix)})

    def _run(
        self, fetches: Sequence[str], files: FileAccess, feeds: dict[str, Any] | None = None
    ) -> list[Any]:
        """Run on the session's state, with access to files that the model's own ops never get."""
        self._engine.check_open()
        engine = copy.copy(self._engine)
        engine.graph, engine.files, feeds = self.graph, files, feeds or {}
        return Plan(engine, list(feeds), fetches, "never").run(None, *feeds.values())

    def _strings(self, items: bytes | list[bytes]) -> Value:
        return Value(self.add("Const", dtype=STRING, value=string_array(items)), 0)

    def _handle(self, state: State) -> Value:
        if state not in self._handles:
            node = state.node
            if state.private_name:
                resources = self._engine.resources
                private = resources.handle(node.attrs["container"], state.private_name, Table)
                resources.add_name(private, node.attrs["shared_name"], Table)
            if state.in_function or self.graph.nodes.get(node.name) is not node:
                constants = [Value(self.add("Const", **value.node.attrs), 0) for value in node.inputs]
                node = self.add(node.op, constants, **node.attrs)
            self._handles[state] = Value(node, 0)
        return self._handles[state]

    def _table_op(self, op: str, state: State, inputs: Iterable[Value] = (), **attrs: Any) -> Node:
        return self.add(
            f"{op}V2" if state.node.op.endswith("V2") else op, [self._handle(state), *inputs], **attrs
        )

    def _probe(self, state: State) -> Node:
        if state.is_table:
            return self._table_op("LookupTableSize", state)
        if state.node.op == "VarHandleOp":
            return self.add("VarIsInitializedOp", [self._handle(state)])
        return self.add("IsVariableInitialized", [self._handle(state)], dtype=state.entries[0].dtype)

    def _read(self, state: State) -> list[Value]:
        dtypes = [entry.dtype for entry in state.entries]
        if state.is_table:
            return self._table_op("LookupTableExport", state, Tkeys=dtypes[0], Tvalues=dtypes[1]).outputs
        if state.node.op == "VarHandleOp":
            return self.add("ReadVariableOp", [self._handle(state)], dtype=dtypes[0]).outputs
        return [self._handle(state)]

    def _write(self, state: State, tensors: Sequence[Value]) -> Node:
        dtypes = [entry.dtype for entry in state.entries]
        if state.is_table:
            return self._table_op("LookupTableImport", state, tensors, Tin=dtypes[0], Tout=dtypes[1])
        if state.node.op == "VarHandleOp":
            return self.add("AssignVariableOp", [self._handle(state), *tensors], dtype=dtypes[0])
        return self.add("Assign", [self._handle(state), *tensors], T=dtypes[0], validate_shape=False)
