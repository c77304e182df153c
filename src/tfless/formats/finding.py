"""Finds the model that a path stands for, and tells which form it has."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import TypeVar

from tfless.errors import InvalidArgumentError, NotFoundError, UnimplementedError
from tfless.formats.disk import file_errors, read_one_version

T = TypeVar("T")

GRAPH_FILES = ("saved_model.pb", "saved_model.pbtxt")
ASSETS_FOLDER = "assets"
CHECKPOINT_PREFIX = "variables/variables"

_OTHER_FORMATS = {
    **dict.fromkeys(
        (".keras", ".h5", ".hdf5"), "a Keras file; make a SavedModel of it with model.export(path)"
    ),
    ".tflite": "a TensorFlow Lite file; load the SavedModel that it was converted from",
}


class Form(StrEnum):
    SAVED_MODEL = "SavedModel"
    META_GRAPH = "MetaGraph"
    GRAPH_DEF = "GraphDef"


@dataclass
class ModelFile:
    form: Form
    path: Path
    """The file that describes the model, such as a SavedModel's `saved_model.pb`. It is absolute."""
    readable: Path | None = None
    """The folder that the model's ops may read, with links resolved."""


def using_model_file(path: str | os.PathLike[str], use: Callable[[ModelFile], T]) -> T:
    """Find the model at `path` and call `use`, again if the model is saved anew meanwhile."""
    return read_one_version(_version_files(path), lambda: use(find_model(path)))


def find_model(path: str | os.PathLike[str]) -> ModelFile:
    if "\0" in (text := os.fsdecode(path)) or not text:
        raise InvalidArgumentError(f"{text!r} is not a path")
    given = Path(text).absolute()
    with file_errors():
        if given.is_dir():
            return _in_folder(given)
        if not given.exists():
            raise NotFoundError(f"there is no model at {text!r}")
        return _of_file(given)


def _in_folder(folder: Path) -> ModelFile:
    for name in GRAPH_FILES:
        if (folder / name).exists():
            return ModelFile(Form.SAVED_MODEL, folder / name, folder.resolve())
    patterns = ("*/saved_model.pb*", "*.pb", "*.meta")
    files = [path for pattern in patterns for path in folder.glob(pattern)]
    nearby = sorted(path.parent if path.name in GRAPH_FILES else path for path in files)
    hint = f"; did you mean {str(nearby[-1])!r}?" if nearby else ""
    raise NotFoundError(f"the folder {str(folder)!r} has no saved_model.pb{hint}")


def _of_file(file: Path) -> ModelFile:
    if kind := _OTHER_FORMATS.get(file.suffix.lower()):
        raise UnimplementedError(f"{str(file)!r} is {kind}")
    if file.name in GRAPH_FILES:
        # The file may have been put among strangers, so their folder is not the model's own.
        return ModelFile(Form.SAVED_MODEL, file, file.parent.resolve() / ASSETS_FOLDER)
    return ModelFile(Form.META_GRAPH if file.suffix == ".meta" else Form.GRAPH_DEF, file)


def _version_files(path: str | os.PathLike[str]) -> list[Path]:
    """Files of which at least one is replaced whenever the model at `path` is saved anew."""
    given = Path(os.fsdecode(path))
    if given.suffix == ".meta" and not os.path.isdir(given):
        return [given, given.with_suffix(".index")]
    folder = given.parent if given.name in GRAPH_FILES else given
    return [folder / name for name in (*GRAPH_FILES, f"{CHECKPOINT_PREFIX}.index")]
