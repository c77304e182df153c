"""Saves a session as a SavedModel."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping

from tfless.errors import InvalidArgumentError
from tfless.formats.finding import CHECKPOINT_PREFIX, GRAPH_FILES
from tfless.formats.folders import replacing_saved_model
from tfless.formats.meta_graph import serialize_saved_model
from tfless.formats.model_files import SERVE_TAG
from tfless.ir.signatures import DEFAULT_KEY, SignatureDef
from tfless.resources.files import resolve
from tfless.resources.forks import delays_fork
from tfless.runtime.assets import copy_assets
from tfless.runtime.checkpoints import states_to_save
from tfless.runtime.saver import Saver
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
    """
    if not isinstance(session, Session):
        raise InvalidArgumentError(
            f"a Session is saved, such as model.session, not a {type(session).__name__}"
        )
    stored = session.graph.stored
    if tags is None:
        tags = stored.tags if stored and stored.tags else SERVE_TAG
    inventory = Inventory(session.graph, session.resources)
    saver = Saver(session.graph, session._open_engine(), inventory.initializers)
    definitions = {key: saver.without_refs(x) for key, x in _definitions(session, signatures).items()}
    states = states_to_save(saver, inventory.states)
    nodes = saver.build(states) if states else None
    # An initialiser runs after the restore, so it would undo it.
    saved = set(states)
    init_op = saver.add(
        "NoOp", controls=[x for x in inventory.initializers if inventory.target_of(x) not in saved]
    )
    with replacing_saved_model(resolve(path)) as folder:
        (folder / CHECKPOINT_PREFIX).parent.mkdir()
        if nodes is not None:
            saver.save(nodes, str(folder / CHECKPOINT_PREFIX))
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
        )
        (folder / GRAPH_FILES[0]).write_bytes(data)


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
