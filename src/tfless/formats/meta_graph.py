"""Writes a SavedModel's MetaGraph, in the form that both TensorFlow 1 and 2 load."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from tfless.errors import DataLossError
from tfless.formats.graph_def import fill_graph_proto
from tfless.formats.model_files import ASSETS_COLLECTION, INIT_COLLECTIONS
from tfless.formats.protos import Message, message_class, parse_message
from tfless.formats.shared_names import Naming, write_shared_names
from tfless.formats.signature_def import fill_signature_proto
from tfless.ir.graph import Graph
from tfless.ir.signatures import SignatureDef

SAVER_SCOPE = "tfless_saver"
"""Holds the nodes that a save adds to the graph."""

_VARIABLES = "variables"
_REWRITTEN_COLLECTIONS = {*INIT_COLLECTIONS, ASSETS_COLLECTION, _VARIABLES, "savers"}
_SAVER_V2 = 2


class SaverNodes(NamedTuple):
    prefix_tensor: str
    save_tensor: str
    restore_op: str

    def fill_proto(self, saver_def: Message) -> None:
        saver_def.filename_tensor_name, saver_def.save_tensor_name, saver_def.restore_op_name = self
        saver_def.version = _SAVER_V2


class VariableNodes(NamedTuple):
    handle: str
    initializer: str
    snapshot: str
    is_resource: bool


def variable_protos(meta_graph: Message, collection: str = _VARIABLES) -> Iterator[Message]:
    if collection in meta_graph.collection_def:
        for data in meta_graph.collection_def[collection].bytes_list.value:
            yield parse_message("tensorflow.VariableDef", data, DataLossError)


def listing_variables(trainable_by_handle: Mapping[str, bool]) -> Message:
    """A MetaGraph that holds only a list of resource variables."""
    meta_graph = message_class("tensorflow.MetaGraphDef")()
    for handle, trainable in trainable_by_handle.items():
        proto = message_class("tensorflow.VariableDef")(
            variable_name=handle, is_resource=True, trainable=trainable
        )
        meta_graph.collection_def[_VARIABLES].bytes_list.value.append(proto.SerializeToString())
    return meta_graph


def variable_slices(meta_graph: Message) -> dict[str, tuple[str, str]]:
    """For each node that is part of a partitioned variable, the whole's name and the part's slice."""
    slices = {}
    for variable in variable_protos(meta_graph):
        if (info := variable.save_slice_info_def).full_name:
            extents = ":".join(f"{start},{length}" for start, length in zip(info.var_offset, info.var_shape))
            spec = " ".join([*map(str, info.full_shape), extents])
            slices[variable.variable_name.partition(":")[0]] = info.full_name, spec
    return slices


def serialize_saved_model(
    graph: Graph,
    *,
    tags: Sequence[str],
    signatures: Mapping[str, SignatureDef],
    saver: SaverNodes | None,
    variables: Sequence[VariableNodes],
    init_op: str,
    assets: Mapping[str, str],
    namings: Sequence[Naming],
    original: Message | None,
    objects: Message | None,
) -> bytes:
    """`assets` gives a file name for each node that holds a path. `original` lends its collections.

    `objects` is a MetaGraph with the original's object graph, and any functions that were added for it.
    """
    saved_model = message_class("tensorflow.SavedModel")(saved_model_schema_version=1)
    meta_graph = saved_model.meta_graphs.add(meta_info_def={"tags": tags})
    fill_graph_proto(meta_graph.graph_def, graph)
    write_shared_names(meta_graph.graph_def, namings)
    for key, signature in signatures.items():
        fill_signature_proto(meta_graph.signature_def[key], signature, graph)
    for node_name, file_name in assets.items():
        meta_graph.asset_file_def.add(filename=file_name, tensor_info={"name": f"{node_name}:0"})
    meta_graph.collection_def[INIT_COLLECTIONS[0]].node_list.value.append(init_op)
    for key, collection in original.collection_def.items() if original else ():
        if key not in _REWRITTEN_COLLECTIONS:
            meta_graph.collection_def[key].CopyFrom(collection)
    if objects is not None:
        _add_objects(meta_graph, objects, original)
    if saver is not None:
        saver.fill_proto(meta_graph.saver_def)
        _list_variables(meta_graph, variables, original)
    return saved_model.SerializeToString(deterministic=True)


def _add_objects(meta_graph: Message, objects: Message, original: Message) -> None:
    meta_graph.MergeFrom(objects)
    meta_graph.graph_def.library.registered_gradients.extend(original.graph_def.library.registered_gradients)
    info, original_info = meta_graph.meta_info_def, original.meta_info_def
    info.tensorflow_version = original_info.tensorflow_version
    info.tensorflow_git_version = original_info.tensorflow_git_version
    info.function_aliases.update(original_info.function_aliases)
    # An object refers to its asset by its place in the list.
    places = {asset.tensor_info.name: place for place, asset in enumerate(meta_graph.asset_file_def)}
    moved = {old: places.get(asset.tensor_info.name, -1) for old, asset in enumerate(original.asset_file_def)}
    for node in meta_graph.object_graph_def.nodes:
        if node.HasField("asset"):
            node.asset.asset_file_def_index = moved.get(node.asset.asset_file_def_index, -1)


def _list_variables(
    meta_graph: Message, variables: Sequence[VariableNodes], original: Message | None
) -> None:
    known = {proto.variable_name: proto for proto in variable_protos(original)} if original else {}
    for variable in variables:
        proto = known.get(variable.handle) or message_class("tensorflow.VariableDef")(
            variable_name=variable.handle, is_resource=variable.is_resource
        )
        # What an earlier save listed refers to nodes that this one has made anew.
        if not proto.initializer_name or proto.initializer_name.startswith(f"{SAVER_SCOPE}/"):
            proto.initializer_name, proto.snapshot_name = variable.initializer, variable.snapshot
        meta_graph.collection_def[_VARIABLES].bytes_list.value.append(proto.SerializeToString())
