"""The one door for every form of model file: finds the form, and hands the file to its reader."""

from __future__ import annotations

import os
from collections.abc import Iterable

from tfless.formats.finding import ModelFile, using_model_file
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
    compile: CompileMode | None = None,
    threads: int | None = None,
    allow_read: Iterable[AnyPath] | AnyPath = (),
    allow_write: Iterable[AnyPath] | AnyPath = (),
) -> Model:
    """Load a SavedModel, a frozen graph, a checkpoint or a folder of them, or a tar or zip archive of one.

    `tags` chooses among a SavedModel's graphs; by default the only one, or else the one tagged "serve".
    The other options are those of `Session`.
    """
    wanted = tag_list(tags)
    options = session_options(compile, threads, allow_read, allow_write)
    return using_model_file(path, lambda file: start_new(read(file, wanted), options))


def read(file: ModelFile, tags: str | Iterable[str] | None = None) -> StoredModel:
    """What the file holds, whatever its form. Nothing here runs a node."""
    return read_model(file, tags)
