"""Saves a session as a SavedModel, and its state as a checkpoint."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterable, Mapping
from itertools import chain, count
from pathlib import Path, PurePath

from tfless.errors import FailedPreconditionError, InvalidArgumentError, NotFoundError
from tfless.formats.checkpoints import open_checkpoint
from tfless.formats.checkpoints.base import Checkpoint
from tfless.formats.disk import file_errors, open_regular
from tfless.formats.folders import replacing_saved_model
from tfless.formats.graph_def import LAST_PRODUCER_WITHOUT_SCALAR_SHAPES
from tfless.formats.meta_graph import serialize_saved_model
from tfless.formats.model_files import ASSETS_FOLDER, CHECKPOINT_PREFIX, GRAPH_FILES, SERVE_TAG, Asset
from tfless.ir.facts import compatible, shape_text
from tfless.ir.op_defs import attr_bytes
from tfless.ir.signatures import DEFAULT_KEY, SignatureDef
from tfless.resources.files import FileAccess, resolve
from tfless.runtime.loading import run_restorer
from tfless.runtime.saver import Saver
from tfless.runtime.session import Session
from tfless.runtime.signature import Signature
from tfless.runtime.state import Inventory, State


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
    inventory = Inventory(session.graph)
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
            assets=_copy_assets(session, folder / ASSETS_FOLDER),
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


def _copy_assets(session: Session, folder: Path) -> dict[str, str]:
    """Gives the name of its file for each node that holds an asset's path."""
    graph = session.graph
    loaded = graph.stored.assets if graph.stored else {}
    paths = {node.name: os.fsdecode(node.attrs["value"][()]) for node in graph.assets}
    assets = loaded | {node: Asset(os.path.basename(path), path) for node, path in paths.items()}
    names: dict[str, str] = {}
    for node_name, asset in assets.items():
        if asset.path not in names:
            name = names[asset.path] = _free_name(asset.name, set(names.values()))
            # A model may list an asset that it neither has nor uses.
            if node_name not in loaded or os.path.exists(asset.path):
                _copy_asset(asset.path, folder / name, session.files)
    return {node_name: names[asset.path] for node_name, asset in assets.items()}


def _free_name(wanted: str, taken: set[str]) -> str:
    path = PurePath(wanted)
    if path.is_absolute() or ".." in path.parts or not path.name:
        path = PurePath(path.name.lstrip(".") or "asset")
    names = chain([str(path)], (str(path.with_stem(f"{path.stem}_{number}")) for number in count(1)))
    return next(name for name in names if name not in taken)


def _copy_asset(source: str, target: Path, files: FileAccess) -> None:
    """Only what the model may read: a copy would otherwise carry any file of this machine away."""
    root = files.readable(source)
    for item in [path for path in root.rglob("*") if not path.is_dir()] if root.is_dir() else [root]:
        copy = target / item.relative_to(root)
        copy.parent.mkdir(parents=True, exist_ok=True)
        with open_regular(files.readable(item)) as original, copy.open("wb") as file:
            shutil.copyfileobj(original, file)


def _changeable(session: Session) -> list[State]:
    return [state for state in Inventory(session.graph).states if not state.is_static_table]


def save_checkpoint(session: Session, prefix: str | os.PathLike[str]) -> None:
    saver = Saver(session)
    if not (states := _present(saver, _changeable(session))):
        raise FailedPreconditionError("the session has no initialised variable or mutable table to save")
    saver.save(saver.build(states), str(resolve(prefix)))


def restore_checkpoint(session: Session, prefix: str | os.PathLike[str]) -> None:
    path, saver, states = os.fsdecode(prefix), Saver(session), _changeable(session)
    with file_errors():
        checkpoint = open_checkpoint(path, resolve)
        found = [state for state in states if checkpoint.find(attr_bytes(state.entries[0].key))]
        absent = set(states).difference(found)
        needed = [*saver.initialized(list(absent)), *(state for state in absent if state.initializer)]
        if found and not needed:
            for state in found:
                _check_shape(state, checkpoint, session.graph.ir.producer)
            saver.restore(saver.build(found), path)
        elif session.graph.stored and session.graph.stored.restorer:
            # The checkpoint is not one of ours, and only the model knows its keys.
            run_restorer(session, session.graph.stored.restorer, path)
        else:
            key = min(state.entries[0].key for state in needed or states) if states else None
            raise NotFoundError(
                f"the checkpoint {path!r} has {f'no {key!r}' if key else 'nothing for this graph'}"
            )


def _check_shape(state: State, checkpoint: Checkpoint, producer: int) -> None:
    if state.is_table or state.slice_spec:
        return
    declared, stored = state.node.attrs["shape"], checkpoint.find(attr_bytes(state.name))
    may_mean_unknown = declared == () and producer <= LAST_PRODUCER_WITHOUT_SCALAR_SHAPES
    if stored is not None and not compatible(declared, stored.shape) and not may_mean_unknown:
        shapes = f"{shape_text(declared)}, but the checkpoint has {shape_text(stored.shape)}"
        raise InvalidArgumentError(f"{state.node} has the shape {shapes}")
