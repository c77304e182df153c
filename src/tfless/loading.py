"""The one door for every form of model file: finds the form, and hands the file to its reader."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Any

from tfless.formats.finding import Form, ModelFile, using_model_file
from tfless.formats.model_files import StoredModel, read_model, tag_list
from tfless.resources.files import AnyPath
from tfless.resources.forks import delays_fork
from tfless.runtime.loading import session_options, start_new
from tfless.runtime.model import Model
from tfless.runtime.session import CompileMode


@delays_fork
def load(
    path: str | os.PathLike[str],
    tags: str | Iterable[str] | None = None,
    *,
    custom_objects: Mapping[str, Any] | None = None,
    weights: str | os.PathLike[str] | None = None,
    compile: CompileMode | None = None,
    threads: int | None = None,
    allow_read: Iterable[AnyPath] | AnyPath = (),
    allow_write: Iterable[AnyPath] | AnyPath = (),
) -> Model:
    """Load a SavedModel, a Keras file, a frozen graph, a checkpoint or its folder, or an archive of one.

    `tags` chooses among a SavedModel's graphs; by default the only one, or else the one tagged "serve".
    `custom_objects` and `weights` are those of `tfless.keras.load_model`.
    The other options are those of `Session`.
    """
    wanted = tag_list(tags)
    options = session_options(compile, threads, allow_read, allow_write)
    return using_model_file(
        path, lambda file: start_new(read(file.for_keras(custom_objects, weights), wanted), options)
    )


def read(file: ModelFile, tags: str | Iterable[str] | None = None) -> StoredModel:
    """What the file holds, whatever its form. Nothing here runs a node."""
    if file.form is Form.KERAS:
        from tfless.keras.building import build_model

        return build_model(file).stored
    return read_model(file, tags)
