"""The variables, tables and assets of a stored model. Nothing here runs a node."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from typing import Any

from tfless.errors import OpError
from tfless.formats.checkpoints import open_checkpoint
from tfless.formats.disk import file_errors, open_regular
from tfless.formats.model_files import StoredModel
from tfless.inspection.reach import Reach
from tfless.ir.dtypes import Array, name_of
from tfless.ir.facts import Shape
from tfless.ir.graph import Node
from tfless.passes.unfolding import Item, Unfolded
from tfless.passes.validation import check_node
from tfless.resources.files import FileAccess

_VARIABLE_OPS = ("VarHandleOp", "Variable", "VariableV2")
_TABLE_OP = re.compile(r"(Anonymous)?(Mutable(Dense)?)?HashTable(OfTensors)?(V2)?")
_FILLERS = ("InitializeTable", "InitializeTableV2", "LookupTableImport", "LookupTableImportV2")


def shape_list(shape: Shape) -> list[int | None] | None:
    return None if shape is None else list(shape)


def variables(stored: StoredModel) -> list[dict[str, Any]]:
    nodes = {_shared_name(node): node for node in stored.graph.nodes.values() if node.op in _VARIABLE_OPS}
    for node in nodes.values():
        check_node(node)
    return [
        {"name": name, "dtype": name_of(node.attrs["dtype"]), "shape": shape_list(node.attrs["shape"])}
        for name, node in sorted(nodes.items())
    ]


def assets(stored: StoredModel) -> list[dict[str, Any]]:
    found = {}
    for name, path in stored.assets.values():
        size = problem = None
        try:
            with file_errors():
                size = _own_files(stored).readable(path).stat().st_size
        except OpError as error:
            problem = "outside the model's folder" if error.code == "PERMISSION_DENIED" else "missing"
        found[name] = {"name": name, "bytes": size, "problem": problem}
    return [found[name] for name in sorted(found)]


def tables(stored: StoredModel, loading: Reach) -> list[dict[str, Any]]:
    """A table's size is the one that it has once the model is loaded, or None if only running would tell."""
    sizes = _Sizes(stored, loading.unfolded())
    nodes = [*stored.graph.nodes.values(), *loading.all_nodes()]
    by_name = {_shared_name(node): node for node in nodes if _TABLE_OP.fullmatch(node.op)}
    for node in by_name.values():
        check_node(node)
    return [
        {
            "name": name,
            "keys": name_of(node.attrs["key_dtype"]),
            "values": name_of(node.attrs["value_dtype"]),
            "mutable": "Mutable" in node.op,
            # A dense table's checkpoint holds its empty buckets too.
            "size": None if "Dense" in node.op else sizes.by_table.get(name),
        }
        for name, node in sorted(by_name.items())
    ]


def _shared_name(node: Node) -> str:
    return str(node.attrs.get("shared_name") or node.name)


def _own_files(stored: StoredModel) -> FileAccess:
    return FileAccess([stored.folder] if stored.folder else ())


class _Sizes:
    """Follows the inputs of each op that fills a table back to a constant, an asset or the checkpoint."""

    def __init__(self, stored: StoredModel, unfolded: Unfolded) -> None:
        self._stored, self._unfolded, self._files = stored, unfolded, _own_files(stored)
        self._assignments = {
            _shared_name(variable.node): item
            for item in unfolded.items
            if item.node.op == "AssignVariableOp" and (variable := self._source(item, 0))
        }
        self.by_table: dict[str, int | None] = {}
        for item in unfolded.items:
            if item.node.op.startswith(_FILLERS) and (table := self._source(item, 0)):
                with suppress(OpError), file_errors():
                    check_node(item.node)
                    self.by_table[_shared_name(table.node)] = self._size(item)

    def _source(self, item: Item, place: int) -> Item | None:
        given = item.node.inputs[place : place + 1]
        sources = [source for value in given for source in self._unfolded.sources(item.site, value)]
        return sources[0] if len(sources) == 1 else None

    def _constant(self, item: Item, place: int) -> Array | None:
        source = self._source(item, place)
        if source and source.node.op == "ReadVariableOp" and (variable := self._source(source, 0)):
            # TensorFlow 2 keeps an asset's path in a variable.
            assignment = self._assignments.get(_shared_name(variable.node))
            source = assignment and self._source(assignment, 1)
        return source.node.attrs.get("value") if source and source.node.op == "Const" else None

    def _size(self, filler: Item) -> int | None:
        given = self._constant(filler, 1)
        if filler.node.op in _FILLERS:
            return self._restored_size(filler) if given is None else given.size
        if (stated := filler.node.attrs.get("vocab_size", -1)) >= 0:
            return stated
        if given is None or given.size != 1 or given.dtype != object:
            return None
        with open_regular(self._files.readable(os.fsdecode(given.item()))) as file:
            return sum(1 for _ in file)

    def _restored_size(self, filler: Item) -> int | None:
        ports = self._unfolded.tensors(filler.site, filler.node.inputs[1])
        if len(ports) != 1:
            return None
        restore, port = ports[0]
        names = self._constant(restore, 1) if restore.node.op == "RestoreV2" else None
        if names is None or names.dtype != object or port >= names.size:
            return None
        with self._files.restoring(self._stored.checkpoint):
            keys = open_checkpoint(self._stored.checkpoint, self._files.checkpoint_file).find(
                names.flat[port]
            )
        return keys.shape[0] if keys and keys.shape else None
