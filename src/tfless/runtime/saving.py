"""Saves a session as a SavedModel, and its state as a checkpoint."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path

from tfless.errors import FailedPreconditionError, InvalidArgumentError, NotFoundError
from tfless.formats.checkpoints import open_checkpoint
from tfless.formats.checkpoints.base import Checkpoint
from tfless.formats.disk import file_errors, read_one_version
from tfless.formats.folders import replacing_saved_model
from tfless.formats.graph_def import LAST_PRODUCER_WITHOUT_SCALAR_SHAPES
from tfless.formats.meta_graph import serialize_saved_model
from tfless.formats.model_files import CHECKPOINT_PREFIX, GRAPH_FILES, SERVE_TAG
from tfless.ir.facts import compatible, shape_text
from tfless.ir.op_defs import attr_bytes
from tfless.ir.signatures import DEFAULT_KEY, SignatureDef
from tfless.resources.files import resolve
from tfless.resources.forks import delays_fork
from tfless.runtime.assets import copy_assets
from tfless.runtime.loading import run_restorer
from tfless.runtime.saver import Saver
from tfless.runtime.session import Session
from tfless.runtime.signature import Signature
from tfless.runtime.state import Inventory, State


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
    saver = Saver(session, inventory.initializers)
    definitions = {key: saver.without_refs(x) for key, x in _definitions(session, signatures).items()}
    states = _present(saver, inventory.states)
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


def _present(saver: Saver, states: list[State]) -> list[State]:
    """A variable that nothing has set or is meant to set, such as an unused metric's, is left out."""
    present = saver.initialized(states)
    for state in set(states).difference(present):
        if state.initializer is not None:
            raise FailedPreconditionError(
                f"{state.node} has no value to save; call session.initialize() first"
            )
    return present


def _changeable(session: Session) -> list[State]:
    return [
        state for state in Inventory(session.graph, session.resources).states if not state.is_static_table
    ]


def save_checkpoint(session: Session, prefix: str | os.PathLike[str]) -> None:
    saver = Saver(session)
    if not (states := _present(saver, _changeable(session))):
        raise FailedPreconditionError("the session has no initialised variable or mutable table to save")
    saver.save(saver.build(states), str(resolve(prefix)))


def restore_checkpoint(session: Session, prefix: str | os.PathLike[str]) -> None:
    path = os.fsdecode(prefix)
    read_one_version([Path(f"{path}.index")], partial(_restore, session, path))


def _restore(session: Session, path: str) -> None:
    saver, states = Saver(session), _changeable(session)
    with file_errors():
        checkpoint = open_checkpoint(path, resolve)
        found = [state for state in states if checkpoint.find(attr_bytes(state.entries[0].key))]
        # TensorFlow's checkpoints hold no state that only a call site leads to.
        absent = {state for state in states if not state.sites}.difference(found)
        needed = [*saver.initialized(list(absent)), *(state for state in absent if state.initializer)]
        if found and not needed:
            for state in found:
                _check_fit(state, checkpoint, session.graph.ir.producer)
            saver.restore(saver.build(found), path)
        elif session.graph.stored and session.graph.stored.restorer:
            # The checkpoint is not one of ours, and only the model knows its keys.
            run_restorer(session, session.graph.stored.restorer, path)
        else:
            key = min(state.entries[0].key for state in needed or states) if states else None
            raise NotFoundError(
                f"the checkpoint {path!r} has {f'no {key!r}' if key else 'nothing for this graph'}"
            )


def _check_fit(state: State, checkpoint: Checkpoint, producer: int) -> None:
    if not state.can_be_opened:
        raise FailedPreconditionError(
            f"{state.node} cannot be restored until a run has computed its empty and deleted keys"
        )
    if state.is_table or state.slice_spec:
        return
    declared, stored = state.node.attrs["shape"], checkpoint.find(attr_bytes(state.name))
    may_mean_unknown = declared == () and producer <= LAST_PRODUCER_WITHOUT_SCALAR_SHAPES
    if stored is not None and not compatible(declared, stored.shape) and not may_mean_unknown:
        shapes = f"{shape_text(declared)}, but the checkpoint has {shape_text(stored.shape)}"
        raise InvalidArgumentError(f"{state.node} has the shape {shapes}")
