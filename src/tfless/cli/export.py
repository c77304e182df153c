"""`tfless export`: any model that tfless loads, as a SavedModel."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from tfless.cli.common import (
    AllowReadOption,
    CustomObjectsOption,
    TagsOption,
    WeightsOption,
    note,
    open_model,
)
from tfless.cli.overwriting import model_files
from tfless.cli.process import unwinding_on_signals
from tfless.cli.run import InputOption, OutputOption
from tfless.errors import AlreadyExistsError, InvalidArgumentError


def export(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A model in any form that tfless loads.")],
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="Where the SavedModel goes.")],
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace a SavedModel in FOLDER.")] = False,
    tags: TagsOption = None,
    input: InputOption = None,
    output: OutputOption = None,
    custom_objects: CustomObjectsOption = None,
    weights: WeightsOption = None,
    allow_read: AllowReadOption = None,
) -> None:
    """Write a model as a SavedModel that TensorFlow loads.

    It keeps the model's signatures. With --input or --output, or if there are none, it gets one signature,
    serving_default, of those tensors or of the graph's likely ends.
    """
    from tfless.inspection.calls import signature_to_inspect
    from tfless.runtime.saving import save

    if not overwrite and folder.is_dir() and any(folder.iterdir()):
        raise AlreadyExistsError(f"{str(folder)!r} is not empty; --overwrite replaces a SavedModel there")
    with open_model(
        model, tags, allow_read=allow_read, custom_objects=custom_objects, weights=weights
    ) as loaded:
        stored = loaded.graph.stored
        assert stored is not None
        if any(path.resolve().is_relative_to(folder.resolve()) for path in model_files(model, stored)):
            raise InvalidArgumentError(f"{str(folder)!r} holds the model that is read, so it is not replaced")
        signature = None
        if input or output or not (loaded.signatures or stored.meta_graph.HasField("object_graph_def")):
            signature = signature_to_inspect(loaded, None, input or (), output or ())
            note(f"serving_default takes {list(signature.inputs)} and gives {list(signature.outputs)}")
        with unwinding_on_signals():
            save(folder, loaded.session, signature)
