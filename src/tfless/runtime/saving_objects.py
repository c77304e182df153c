"""Keeps a loaded model's objects in a saved copy.

TensorFlow finds the objects' state by keys that only the model's own saver knows. So that saver writes the
copy's checkpoint, and tfless's saver adds whatever state it leaves out.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

from tfless.errors import UnimplementedError
from tfless.formats.checkpoints.writing import merge_bundles
from tfless.formats.meta_graph import SAVER_SCOPE, SaverNodes
from tfless.formats.model_files import StoredModel
from tfless.formats.object_graph import ROOT
from tfless.formats.protos import Message, message_class
from tfless.formats.signature_def import find_tensor
from tfless.ir.signatures import SignatureDef
from tfless.passes.pruning import needed_nodes
from tfless.runtime.bindings import Bindings
from tfless.runtime.saver import Saver
from tfless.runtime.signature_functions import add_signature_function
from tfless.runtime.state import Inventory, State


def objects_to_keep(stored: StoredModel, signatures: Mapping[str, SignatureDef]) -> Message:
    """A MetaGraph with the model's objects, given these signatures, and the functions that this adds."""
    bindings = Bindings(stored)
    if not stored.meta_graph.saver_def.save_tensor_name:
        raise UnimplementedError("the model has neither a saver nor a checkpoint")
    kept = message_class("tensorflow.MetaGraphDef")(object_graph_def=stored.meta_graph.object_graph_def)
    holder = bindings.objects.children(ROOT).get("signatures")
    if holder is None:
        if signatures:
            raise UnimplementedError("its objects have no place for signatures")
        return kept
    functions = bindings.objects.children(holder)
    children = kept.object_graph_def.nodes[holder].children
    del children[:]
    for key, signature in signatures.items():
        own = [name for name in (key, *functions) if name in functions and _is_same(stored, name, signature)]
        try:
            number = functions[own[0]] if own else add_signature_function(kept, bindings, signature)
        except UnimplementedError as error:
            raise UnimplementedError(f"the signature {key!r} cannot be one of them, since {error}") from None
        children.add(local_name=key, node_id=number)
    return kept


def _is_same(stored: StoredModel, key: str, signature: SignatureDef) -> bool:
    own = stored.signatures.get(key)
    return own is not None and (own.inputs, own.outputs) == (signature.inputs, signature.outputs)


def write_checkpoint(
    stored: StoredModel, saver: Saver, inventory: Inventory, states: Sequence[State], prefix: str
) -> SaverNodes:
    """Write the states under the objects' keys. Gives the nodes by which the copy saves and restores."""
    own, graph = stored.meta_graph.saver_def, stored.graph
    nodes = SaverNodes(own.filename_tensor_name, own.save_tensor_name, own.restore_op_name)
    saver.save(nodes, prefix)
    covered = set(map(inventory.state_of, needed_nodes([find_tensor(graph, nodes.save_tensor).node])))
    restore = graph.nodes[nodes.restore_op.partition(":")[0]]
    # An earlier save has grouped the model's own op with that for the other state.
    restores = restore.controls[:1] if restore.name.startswith(f"{SAVER_SCOPE}/") else [restore]
    if others := [state for state in states if state not in covered]:
        added = saver.build(others, prefix=find_tensor(graph, nodes.prefix_tensor))
        saver.save(added, f"{prefix}_other")
        merge_bundles([prefix, f"{prefix}_other"], prefix, Path)
        restores = [saver.add("NoOp", controls=[*restores, saver.graph.nodes[added.restore_op]])]
    return nodes._replace(restore_op=restores[0].name)
