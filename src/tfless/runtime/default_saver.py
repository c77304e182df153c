"""Gives a saver to a model that has a checkpoint but no ops to read it, as TensorFlow's Python loader does.

A TF1 Hub module is such a model, and so is an object that was saved with `experimental_skip_saver`.
"""

from __future__ import annotations

from dataclasses import replace

from tfless.errors import DataLossError, UnimplementedError
from tfless.formats.checkpoints import open_checkpoint
from tfless.formats.disk import file_errors
from tfless.formats.meta_graph import variable_protos
from tfless.formats.model_files import Restorer, StoredModel
from tfless.formats.object_graph import OBJECT_GRAPH_KEY, has_objects
from tfless.formats.protos import parse_message
from tfless.formats.tensors import shape_from_proto
from tfless.ir import dtypes
from tfless.ir.dtypes import STRING
from tfless.ir.graph import Node
from tfless.runtime.bindings import Bindings, add_node
from tfless.runtime.saver import Saver
from tfless.runtime.session import Session
from tfless.runtime.state import Inventory, State

_SCOPE = "tfless_default_saver"


def add_default_saver(session: Session, stored: StoredModel) -> None:
    constants = {}
    if has_objects(stored.meta_graph):
        with file_errors(), session.files.restoring(stored.checkpoint):
            checkpoint = open_checkpoint(stored.checkpoint, session.files.checkpoint_file)
            description = checkpoint.read(OBJECT_GRAPH_KEY.encode(), STRING)
        if description.ndim:
            raise DataLossError(f"the checkpoint {stored.checkpoint!r} has a malformed object graph")
        constants[OBJECT_GRAPH_KEY] = description
        states = _states_of_objects(session, stored, description.item())
    else:
        listed = {proto.variable_name.partition(":")[0] for proto in variable_protos(stored.meta_graph)}
        states = [x for x in Inventory(session.graph, session.resources).states if x.node.name in listed]
    if not (states or constants):
        return
    saver = Saver(session.graph, session._open_engine(), scope=_SCOPE)
    nodes = saver.build(states, constants=constants)
    stored.graph.nodes.update(saver.graph.nodes)
    stored.restorer = Restorer(nodes.prefix_tensor, nodes.restore_op)
    nodes.fill_proto(stored.meta_graph.saver_def)


def _states_of_objects(session: Session, stored: StoredModel, description: bytes) -> list[State]:
    """The variables and tables, each named by its key in the checkpoint."""
    bindings = Bindings(stored)
    objects = parse_message("tensorflow.TrackableObjectGraph", description, DataLossError).nodes
    keys = [attribute.checkpoint_key for node in objects for attribute in node.attributes]
    inventory = Inventory(session.graph, session.resources)
    states = []
    for key in dict.fromkeys(key.removesuffix("-keys").removesuffix("-values") for key in keys):
        number = bindings.objects.owner_of(key)
        if number is not None and bindings.objects.kinds[number] == "variable":
            states.append(State(_variable_node(bindings, number), key))
        elif number is not None and (table := _table_state(bindings, inventory, number)):
            states.append(replace(table, name=key))
        else:
            raise UnimplementedError(f"the model has no saver, and only its own code could restore {key!r}")
    return states


def _variable_node(bindings: Bindings, number: int) -> Node:
    """A variable that no signature uses cannot be told from the graph's others, so it gets a new node."""
    if number in bindings.captured:
        return bindings.captured[number].node
    saved, label = bindings.objects.nodes[number].variable, f"variable_{number}"
    dtype, shape = dtypes.from_number(saved.dtype), shape_from_proto(saved.shape)
    return add_node(
        bindings.graph, label, "VarHandleOp", dtype=dtype, shape=shape, shared_name=f"{_SCOPE}/{label}"
    )


def _table_state(bindings: Bindings, inventory: Inventory, number: int) -> State | None:
    if (table := bindings.table_node(number)) is None:
        return None
    return inventory.state_of(bindings.tensor(number).node) or inventory.state_of(table)
