"""Saves a session as a SavedModel."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable, Mapping

from tfless.errors import (
    DataLossError,
    FailedPreconditionError,
    InvalidArgumentError,
    ResourceExhaustedError,
    UnimplementedError,
)
from tfless.formats.finding import CHECKPOINT_PREFIX, GRAPH_FILES
from tfless.formats.folders import replacing_saved_model
from tfless.formats.meta_graph import serialize_saved_model
from tfless.formats.model_files import SERVE_TAG
from tfless.formats.object_graph import has_objects
from tfless.ir.signatures import DEFAULT_KEY, SignatureDef
from tfless.resources.files import resolve
from tfless.resources.forks import delays_fork
from tfless.runtime.assets import copy_assets
from tfless.runtime.checkpoints import states_to_save
from tfless.runtime.saver import Saver
from tfless.runtime.saving_objects import objects_to_keep, write_checkpoint
from tfless.runtime.session import Session
from tfless.runtime.signature import Signature
from tfless.runtime.state import Inventory


@delays_fork
def save(
    path: str | os.PathLike[str],
    session: Session,
    signatures: Mapping[str, Signature] | Signature | None = None,
    *,
    tags: str | Iterable[str] | None = None,
) -> None:
    """Write a SavedModel with the session's graph, assets, and present variables and table contents.

    A lone signature becomes "serving_default". By default a loaded model keeps its signatures and tags, and
    any other graph is tagged "serve". A SavedModel that is at `path` already is replaced in one step.

    A loaded model keeps its objects too, and what `tfless.saved_model.load` gave can stand for its session.
    """
    # The class of a saved object belongs to a package above this one.
    session = getattr(getattr(session, "_origin", None), "session", session)
    if not isinstance(session, Session):
        raise InvalidArgumentError(
            f"a Session is saved, such as model.session, not a {type(session).__name__}"
        )
    if (lost := write_model(path, session, signatures, tags)) is not None:
        warnings.warn(f"the copy has the signatures, but not the model's objects: {lost}", stacklevel=3)


def write_model(
    path: str | os.PathLike[str],
    session: Session,
    signatures: Mapping[str, Signature] | Signature | None,
    tags: str | Iterable[str] | None = None,
    keeps_objects: bool = True,
) -> str | None:
    """Like `save`. If the model's objects could not be kept, it gives the reason."""
    stored = session.graph.stored
    if tags is None:
        tags = stored.tags if stored and stored.tags else SERVE_TAG
    inventory = Inventory(session.graph, session.resources)
    saver = Saver(session.graph, session._open_engine(), inventory.initializers)
    definitions = {key: saver.without_refs(x) for key, x in _definitions(session, signatures).items()}
    states = states_to_save(saver, inventory.states)
    objects, lost = None, None
    if keeps_objects and stored and has_objects(stored.meta_graph):
        try:
            objects = objects_to_keep(stored, definitions)
        except (DataLossError, ResourceExhaustedError, UnimplementedError) as error:
            if resolve(path) == stored.folder:
                raise FailedPreconditionError(
                    f"the copy would replace the original but lack its objects, so save it elsewhere: {error}"
                ) from None
            lost = str(error)
    # An initialiser runs after the restore, so it would undo it.
    saved = set(states)
    initializers = [x for x in inventory.initializers if inventory.target_of(x) not in saved]
    with replacing_saved_model(resolve(path)) as folder:
        prefix, nodes = folder / CHECKPOINT_PREFIX, None
        prefix.parent.mkdir()
        if stored and objects is not None:
            nodes = write_checkpoint(stored, saver, inventory, states, str(prefix))
        elif states:
            nodes = saver.build(states)
            saver.save(nodes, str(prefix))
        init_op = saver.add("NoOp", controls=initializers)
        data = serialize_saved_model(
            saver.graph,
            tags=tags.split(",") if isinstance(tags, str) else list(tags),
            signatures=definitions,
            saver=nodes,
            variables=saver.variables,
            init_op=init_op.name,
            assets=copy_assets(session, folder),
            namings=[naming for state in states for naming in state.namings],
            original=stored.meta_graph if stored else None,
            objects=objects,
        )
        (folder / GRAPH_FILES[0]).write_bytes(data)
    return lost


def _definitions(
    session: Session, signatures: Mapping[str, Signature] | Signature | None
) -> dict[str, SignatureDef]:
    if signatures is None:
        return session.graph.stored.signatures if session.graph.stored else {}
    by_key = signatures if isinstance(signatures, Mapping) else {DEFAULT_KEY: signatures}
    for key, signature in by_key.items():
        if not isinstance(signature, Signature) or signature.session.graph.ir is not session.graph.ir:
            raise InvalidArgumentError(f"{key!r} is not a Signature of this session's graph")
    return {key: signature.definition for key, signature in by_key.items()}
