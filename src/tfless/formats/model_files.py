"""Reads a SavedModel, a frozen graph or a MetaGraph file. Nothing here runs a node."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from tfless import limits
from tfless.errors import DataLossError, InvalidArgumentError, NotFoundError
from tfless.formats.attrs import encode_attrs
from tfless.formats.disk import file_errors, read_file
from tfless.formats.finding import ASSETS_FOLDER, CHECKPOINT_PREFIX, Form, ModelFile
from tfless.formats.graph_def import graph_from_proto
from tfless.formats.object_resources import mend_resources
from tfless.formats.protos import Message, message_class, parse_message, parse_text_message
from tfless.formats.signature_def import signature_from_proto
from tfless.formats.sniffing import head_of, is_text
from tfless.ir.dtypes import STRING, Array, string_array
from tfless.ir.graph import Graph
from tfless.ir.signatures import SignatureDef

INIT_SIGNATURE, TRAIN_SIGNATURE = "__saved_model_init_op", "__saved_model_train_op"
INIT_COLLECTIONS = ("saved_model_main_op", "legacy_init_op")
ASSETS_COLLECTION = "saved_model_assets"
SERVE_TAG = "serve"


class Restorer(NamedTuple):
    """A model's own way to read a checkpoint."""

    prefix_tensor: str
    op: str


class Asset(NamedTuple):
    name: str
    """Its path below the assets folder, as the model gives it."""
    path: str
    """Where that leads. The model chose it, so it may lie anywhere."""


@dataclass
class StoredModel:
    graph: Graph
    meta_graph: Message
    tags: list[str] = field(default_factory=list)
    signatures: dict[str, SignatureDef] = field(default_factory=dict)
    restorer: Restorer | None = None
    checkpoint: str = ""
    """The prefix of the checkpoint that belongs with the graph."""
    init_ops: list[str] = field(default_factory=list)
    declares_init: bool = False
    """If not, `init_ops` are table initialisers that TensorFlow would leave to the caller."""
    assets: dict[str, Asset] = field(default_factory=dict)
    """By the name of the node that gives the path, which is now a constant."""
    folder: Path | None = None
    """What the model's ops may read, with links resolved."""
    checksums: dict[Path, int] = field(default_factory=dict)
    """Those that the files of its assets were recorded with, and had when they were loaded."""
    values: dict[str, Array] = field(default_factory=dict)
    """The values of variables, by their shared names, for a model that has no checkpoint."""
    file: ModelFile | None = None
    """What it was read from, unless that was a pickle."""


def read_model(file: ModelFile, tags: str | Iterable[str] | None = None) -> StoredModel:
    with file_errors():
        if file.form is Form.SAVED_MODEL:
            model = read_saved_model(file.path, tags, file.readable)
        elif file.form is Form.META_GRAPH:
            model = _from_meta_graph(_read_message(file.path, "MetaGraphDef"), file.path)
            model.checkpoint = _with_shards(str(file.checkpoint))
        else:
            model = _read_graph_def(file.path)
    model.file = file
    return model


def _read_graph_def(path: Path) -> StoredModel:
    from tfless.formats.frozen_graphs import mend_frozen_graph

    proto = _read_message(path, "GraphDef")
    mend_frozen_graph(proto)
    graph = _graph(proto, path)
    return StoredModel(graph, message_class("tensorflow.MetaGraphDef")(), init_ops=_init_all_tables(graph))


def tag_list(tags: str | Iterable[str] | None) -> list[str] | None:
    """The tags that a user gave, as a list. A string separates them with commas, and "" has none."""
    if tags is None:
        return None
    return [tag for tag in tags.split(",") if tag] if isinstance(tags, str) else list(tags)


def tag_sets(file: ModelFile) -> list[list[str]]:
    """The tags of each of a SavedModel's graphs. Any other kind of model has none."""
    if file.form is not Form.SAVED_MODEL:
        return []
    with file_errors():
        return _tag_sets(_read_message(file.path, "SavedModel").meta_graphs)


def _tag_sets(meta_graphs: Message) -> list[list[str]]:
    return [sorted(meta_graph.meta_info_def.tags) for meta_graph in meta_graphs]


def _read_message(path: Path, kind: str) -> Message:
    in_text = is_text(head_of(path))
    limit = limits.MAX_TEXT_FILE_BYTES if in_text else limits.MAX_GRAPH_FILE_BYTES
    limits.check(path.stat().st_size, limit, f"bytes in {str(path)!r}")
    try:
        return (parse_text_message if in_text else parse_message)(f"tensorflow.{kind}", read_file(path))
    except InvalidArgumentError as error:
        raise DataLossError(f"{str(path)!r} is cut short, corrupt or not a model: {error}") from None


def _graph(proto: Message, path: Path) -> Graph:
    if not proto.node:
        raise DataLossError(f"{str(path)!r} holds no graph")
    return graph_from_proto(proto)


def _with_shards(prefix: str) -> str:
    import glob

    shards = "-?????-of-?????"
    is_sharded_v1 = not os.path.exists(f"{prefix}.index") and glob.glob(glob.escape(prefix) + shards)
    return prefix + shards if is_sharded_v1 else prefix


def read_saved_model(path: Path, tags: str | Iterable[str] | None, readable: Path | None) -> StoredModel:
    """`path` is that of the graph file, and `readable` the folder that the model's ops may read."""
    meta_graphs = _read_message(path, "SavedModel").meta_graphs
    if not meta_graphs:
        raise DataLossError(f"{str(path)!r} holds no graph")
    meta_graph = _choose(meta_graphs, tag_list(tags))
    assets = {
        proto.tensor_info.name.removesuffix(":0"): Asset(
            proto.filename, os.path.join(path.parent, ASSETS_FOLDER, proto.filename)
        )
        for proto in _asset_protos(meta_graph)
    }
    for node in meta_graph.graph_def.node if assets else ():
        if node.name in assets:
            _make_path_constant(node, assets[node.name].path)
    if meta_graph.object_graph_def.nodes:
        mend_resources(meta_graph)
        _join_keras_copies(meta_graph)
    model = _from_meta_graph(meta_graph, path)
    model.assets = {name: asset for name, asset in assets.items() if name in model.graph.nodes}
    model.folder, model.checkpoint = readable, str(path.parent / CHECKPOINT_PREFIX)
    return model


def _choose(meta_graphs: Message, tags: list[str] | None) -> Message:
    if tags is None and len(meta_graphs) == 1:
        return meta_graphs[0]
    wanted = {SERVE_TAG} if tags is None else set(tags)
    offered = _tag_sets(meta_graphs)
    for meta_graph, tag_set in zip(meta_graphs, offered):
        if set(tag_set) == wanted:
            return meta_graph
    raise NotFoundError(f"the model has no graph with the tags {sorted(wanted)}; it has {offered}")


def _asset_protos(meta_graph: Message) -> list[Message]:
    if meta_graph.asset_file_def or ASSETS_COLLECTION not in meta_graph.collection_def:
        return list(meta_graph.asset_file_def)
    packed = meta_graph.collection_def[ASSETS_COLLECTION].any_list.value
    return [parse_message("tensorflow.AssetFileDef", item.value, DataLossError) for item in packed]


def _make_path_constant(node: Message, path: str) -> None:
    """The node is a placeholder, or a constant with the path that the file had on its author's machine."""
    node.op = "Const"
    node.ClearField("input")
    node.ClearField("attr")
    encode_attrs(node.attr, {"dtype": STRING, "value": string_array(os.fsencode(path))})


def _join_keras_copies(meta_graph: Message) -> None:
    """`tf.saved_model.save` gives each Keras 3 variable a copy, and its saver restores only that.

    The signatures use the original. TensorFlow's Python loader takes the two for one, and so do we.
    """
    nodes = {node.name: node for node in meta_graph.graph_def.node}
    restorer = nodes.get(meta_graph.saver_def.restore_op_name)
    restored = set(restorer.input) if restorer else set()
    for node in nodes.values():
        if node.op != "AssignVariableOp" or len(node.input) != 2 or node.input[0] not in restored:
            continue
        copy, read = map(nodes.get, node.input)
        if copy and read and read.op == "ReadVariableOp" and restored.isdisjoint(read.input):
            original = nodes.get(next(iter(read.input), ""))
            if original and original.op == copy.op == "VarHandleOp":
                copy.attr["shared_name"].s = original.attr["shared_name"].s


def _from_meta_graph(meta_graph: Message, path: Path) -> StoredModel:
    graph = _graph(meta_graph.graph_def, path)
    model = StoredModel(graph, meta_graph, list(meta_graph.meta_info_def.tags))
    for key in sorted(set(meta_graph.signature_def) - {INIT_SIGNATURE, TRAIN_SIGNATURE}):
        model.signatures[key] = signature_from_proto(meta_graph.signature_def[key], graph)
    if (saver := meta_graph.saver_def).restore_op_name:
        model.restorer = Restorer(saver.filename_tensor_name, saver.restore_op_name)
    declared = _declared_init_ops(meta_graph)
    names = declared or _node_list(meta_graph, "table_initializer") or _init_all_tables(graph)
    model.init_ops, model.declares_init = [name.partition(":")[0] for name in names], bool(declared)
    return model


def _declared_init_ops(meta_graph: Message) -> list[str]:
    if INIT_SIGNATURE in meta_graph.signature_def:
        return [info.name for info in meta_graph.signature_def[INIT_SIGNATURE].outputs.values()]
    return next(filter(None, (_node_list(meta_graph, key) for key in INIT_COLLECTIONS)), [])


def _node_list(meta_graph: Message, key: str) -> list[str]:
    return list(meta_graph.collection_def[key].node_list.value) if key in meta_graph.collection_def else []


def _init_all_tables(graph: Graph) -> list[str]:
    return [name for name in ["init_all_tables"] if name in graph.nodes]
