"""From what a file holds to a model that is ready to run."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable, Mapping
from typing import Any

from tfless.errors import OpError, PermissionDeniedError
from tfless.formats.model_files import StoredModel
from tfless.resources.files import AnyPath, FileAccess
from tfless.resources.variables import Variable
from tfless.runtime.graph import Graph
from tfless.runtime.model import Model
from tfless.runtime.session import CompileMode, Session
from tfless.runtime.signature import Signature


def session_options(
    compile: CompileMode | None = None,
    threads: int | None = None,
    allow_read: Iterable[AnyPath] | AnyPath = (),
    allow_write: Iterable[AnyPath] | AnyPath = (),
) -> dict[str, Any]:
    """Keywords for `Session` that can be used twice, as an iterator of paths could not."""
    allowed = FileAccess(allow_read, allow_write)
    return {
        "compile": compile,
        "threads": threads,
        "allow_read": allowed.read_roots,
        "allow_write": allowed.write_roots,
    }


def start_new(stored: StoredModel, options: Mapping[str, Any]) -> Model:
    """Start the stored model in a new session with these options."""
    model = start(Session(Graph.from_ir(stored.graph), **options), stored)
    stored.values.clear()  # so that they go when the session closes, or changes them
    return model


def start(session: Session, stored: StoredModel) -> Model:
    """Restore and initialise a new session on the stored model's graph."""
    session.graph.stored = stored
    if stored.folder is not None:
        session.files.read_roots.append(stored.folder)
    try:
        if stored.assets:
            from tfless.runtime.assets import check_assets

            check_assets(stored, session.files)
        if _lacks_saver(stored):
            from tfless.runtime.default_saver import add_default_saver

            add_default_saver(session, stored)
        if stored.restorer is not None and (session.files.in_memory or needs_checkpoint(stored)):
            session._run_restorer(stored.restorer, stored.checkpoint)
        for name, value in stored.values.items():
            session.resources.handle("", name, Variable).get_or_create(Variable, Variable).assign(value)
        _initialize(session, stored)
        if stored.file is not None and stored.file.temporary is not None:
            from tfless.runtime.assets import keep_assets

            keep_assets(session, stored, stored.file.temporary)
    except BaseException:
        session.close()
        raise
    return Model(
        session, {key: Signature.from_definition(session, x) for key, x in stored.signatures.items()}
    )


def _lacks_saver(stored: StoredModel) -> bool:
    return (
        stored.restorer is None and bool(stored.checkpoint) and os.path.exists(f"{stored.checkpoint}.index")
    )


def needs_checkpoint(stored: StoredModel) -> bool:
    """A model without state may have a saver all the same, and no checkpoint."""
    return os.path.exists(f"{stored.checkpoint}.index") or any(
        node.op.startswith(("Variable", "VarHandleOp", "Mutable")) for node in stored.graph.nodes.values()
    )


def _initialize(session: Session, stored: StoredModel) -> None:
    if not stored.init_ops:
        return
    try:
        session.run_once(stored.init_ops)
    except OpError as error:
        if stored.declares_init or isinstance(error, PermissionDeniedError):
            raise
        # TensorFlow would not have run these, and what does not use the tables works without them.
        warnings.warn(f"the model's tables could not be initialised: {error}", stacklevel=3)
        stored.init_ops = []
