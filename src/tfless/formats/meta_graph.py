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


class VariableNodes(NamedTuple):
    handle: str
    initializer: str
    snapshot: str
    is_resource: bool


def _variable_protos(meta_graph: Message) -> Iterator[Message]:
    if _VARIABLES in meta_graph.collection_def:
        for data in meta_graph.collection_def[_VARIABLES].bytes_list.value:
            yield parse_message("tensorflow.VariableDef", data, DataLossError)


def variable_slices(meta_graph: Message) -> dict[str, tuple[str, str]]:
    """For each node that is part of a partitioned variable, the whole's name and the part's slice."""
    slices = {}
    for variable in _variable_protos(meta_graph):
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
) -> bytes:
    """`assets` gives a file name for each node that holds a path. `original` lends its collections."""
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
    if saver is not None:
        saver_def = meta_graph.saver_def
        saver_def.filename_tensor_name, saver_def.save_tensor_name, saver_def.restore_op_name = saver
        saver_def.version = _SAVER_V2
        _list_variables(meta_graph, variables, original)
    return saved_model.SerializeToString(deterministic=True)


def _list_variables(
    meta_graph: Message, variables: Sequence[VariableNodes], original: Message | None
) -> None:
    known = {proto.variable_name: proto for proto in _variable_protos(original)} if original else {}
    for variable in variables:
        proto = known.get(variable.handle) or message_class("tensorflow.VariableDef")(
            variable_name=variable.handle, is_resource=variable.is_resource
        )
        # What an earlier save listed refers to nodes that this one has made anew.
        if not proto.initializer_name or proto.initializer_name.startswith(f"{SAVER_SCOPE}/"):
            proto.initializer_name, proto.snapshot_name = variable.initializer, variable.snapshot
        meta_graph.collection_def[_VARIABLES].bytes_list.value.append(proto.SerializeToString())
