"""From a path to the saved object."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Any

from tfless import loading
from tfless.formats.object_graph import ROOT, has_objects
from tfless.resources.files import AnyPath
from tfless.resources.forks import delays_fork
from tfless.runtime.session import CompileMode
from tfless.saved_model.reviving import Reviver
from tfless.saved_model.tf1 import wrap_graph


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
) -> Any:
    """Load a model as an object, with its functions, variables, children and `signatures`.

    It takes the files and options that `tfless.load` does. A file that holds no objects, such as one from
    TensorFlow 1, gives an object with `signatures`, `variables` and `prune`.
    """
    model = loading.load(
        path,
        tags,
        custom_objects=custom_objects,
        weights=weights,
        compile=compile,
        threads=threads,
        allow_read=allow_read,
        allow_write=allow_write,
    )
    try:
        stored = model.graph.stored
        if stored is not None and has_objects(stored.meta_graph):
            return Reviver(model).revive(ROOT, "")
        return wrap_graph(model)
    except BaseException:
        model.close()
        raise
