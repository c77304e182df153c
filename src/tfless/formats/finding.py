"""Finds the model that a path stands for, and tells which form it has."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self, TypeVar

from tfless.errors import DataLossError, InvalidArgumentError, NotFoundError, OpError
from tfless.formats.disk import file_errors, read_one_version
from tfless.formats.sniffing import (
    archive_format,
    head_of,
    is_hdf5,
    is_keras_json,
    is_text,
    message_name,
    refuse_other_kind,
)

if TYPE_CHECKING:
    from tfless.formats.temporary import TemporaryFolder

T = TypeVar("T")

GRAPH_FILES = ("saved_model.pb", "saved_model.pbtxt")
ASSETS_FOLDER = "assets"
EXTRA_ASSETS_FOLDER = "assets.extra"
CHECKPOINT_PREFIX = "variables/variables"

KERAS_CONFIG = "config.json"
KERAS_WEIGHTS = ("model.weights.h5", "model.weights.json")
"""Either is beside the config in a `.keras` archive or folder."""

_KERAS_SUFFIXES = (".keras", ".h5", ".hdf5")
_MOST_LISTED = 5


class Form(StrEnum):
    SAVED_MODEL = "SavedModel"
    KERAS = "Keras model"
    META_GRAPH = "MetaGraph"
    GRAPH_DEF = "GraphDef"


_FORMS = {"SavedModel": Form.SAVED_MODEL, "MetaGraphDef": Form.META_GRAPH, "GraphDef": Form.GRAPH_DEF}


@dataclass
class ModelFile:
    form: Form
    path: Path
    """The file that describes the model, such as a SavedModel's `saved_model.pb`. It is absolute."""
    readable: Path | None = None
    """The folder that the model's ops may read, with links resolved."""
    checkpoint: Path | None = None
    """The prefix of a MetaGraph's checkpoint."""
    temporary: TemporaryFolder | None = None
    """The folder that its archive was unpacked into, which goes once the model is loaded."""
    weights: Path | None = None
    """The file of a Keras model's weights, if they are not in `path`. Its reader looks for it if need be."""
    custom_objects: Mapping[str, Any] | None = None
    """The user's code for a Keras model."""

    def for_keras(
        self, custom_objects: Mapping[str, Any] | None, weights: str | os.PathLike[str] | None
    ) -> Self:
        if weights is not None and self.form is not Form.KERAS:
            raise InvalidArgumentError(
                f"only a Keras model takes a file of weights, and this is a {self.form}"
            )
        return replace(
            self, custom_objects=custom_objects, weights=None if weights is None else _checked(weights)
        )


class Unpacked(NamedTuple):
    path: Path
    folder: TemporaryFolder | None


def using_model_file(path: str | os.PathLike[str], use: Callable[[ModelFile], T]) -> T:
    """Find the model at `path` and call `use`, again if the model is saved anew meanwhile."""

    def attempt() -> T:
        with unpacked(path) as (model_path, folder):
            file = find_model(model_path)
            file.temporary = folder
            return use(file)

    return read_one_version(_version_files(_checked(path)), attempt)


@contextmanager
def unpacked(path: str | os.PathLike[str]) -> Iterator[Unpacked]:
    """If `path` is an archive, the model in it, on disk within this block. Otherwise `path` itself."""
    given = _checked(path)
    given = _lone_keras_file(given) or given
    if not is_archive(given):
        yield Unpacked(given, None)
        return
    from tfless.formats.archives import unpack
    from tfless.formats.temporary import TemporaryFolder

    with file_errors(), TemporaryFolder() as folder:
        try:
            unpack(given, folder.path)
            yield Unpacked(_only_model(folder.path), folder)
        except OpError as error:
            # The user knows the archive, and the folder is about to go.
            error.args = (str(error).replace(str(folder.path), repr(str(given))[1:-1]),)
            raise


def is_archive(path: Path) -> bool:
    with file_errors():
        if not path.is_file():
            return False
        head = head_of(path)
    return message_name(head) is None and archive_format(head) is not None


def find_model(path: str | os.PathLike[str]) -> ModelFile:
    """`path` is no archive: see `unpacked`."""
    given = _checked(path).absolute()
    with file_errors():
        if given.is_dir():
            if found := _in_folder(given):
                return found
            raise NotFoundError(f"the folder {str(given)!r} has no saved_model.pb{_hint(given)}")
        if given.exists():
            return _of_file(given) or _of_checkpoint(given) or _by_name(given)
        if found := _of_checkpoint(given):
            return found
    raise NotFoundError(f"there is no model at {os.fsdecode(path)!r}")


def _checked(path: str | os.PathLike[str]) -> Path:
    if "\0" in (text := os.fsdecode(path)) or not text:
        raise InvalidArgumentError(f"{text!r} is not a path")
    return Path(text)


def _in_folder(folder: Path) -> ModelFile | None:
    for name in GRAPH_FILES:
        if (folder / name).exists():
            # People give a frozen graph this name, too.
            file = _of_file(folder / name) or _by_name(folder / name)
            if file.form is Form.SAVED_MODEL:
                file.readable = folder.resolve()
            return file
    if any((folder / name).exists() for name in KERAS_WEIGHTS) and (folder / KERAS_CONFIG).exists():
        refuse_other_kind(folder / KERAS_CONFIG)
        return ModelFile(Form.KERAS, folder / KERAS_CONFIG)
    return _of_checkpoint(folder)


def _lone_keras_file(folder: Path) -> Path | None:
    """The one model in a folder that has a Keras file, as that of a served version may."""
    with file_errors():
        marks = (*GRAPH_FILES, "checkpoint", KERAS_CONFIG)
        if not folder.is_dir() or any((folder / name).exists() for name in marks):
            return None
        files = [path for path in folder.iterdir() if path.is_file()]
        models = [path for path in files if path.suffix.lower() in _KERAS_SUFFIXES]
        if len(models) != 1:
            return None
        configs = [path for path in files if path.suffix == ".json" and is_keras_json(head_of(path))]
    is_weights_file = len(configs) == 1 and models[0].suffix != ".keras"
    return configs[0] if is_weights_file else models[0]


def _hint(folder: Path) -> str:
    patterns = ("*/saved_model.pb*", "*/checkpoint", "*.pb", "*.meta", *(f"*{x}" for x in _KERAS_SUFFIXES))
    files = [path for pattern in patterns for path in folder.glob(pattern)]
    nearby = sorted(path if path.parent == folder else path.parent for path in files)
    return f"; did you mean {str(nearby[-1])!r}?" if nearby else ""


def _of_file(file: Path) -> ModelFile | None:
    """The model, if the file begins as one does."""
    head = head_of(file)
    if name := message_name(head):
        return _with_form(file, _FORMS[name])
    return ModelFile(Form.KERAS, file) if is_hdf5(head) or is_keras_json(head) else None


def _by_name(file: Path) -> ModelFile:
    """A file that begins in no usual way. Its reader may yet accept it, or will say what is wrong."""
    refuse_other_kind(file)
    if file.suffix.lower() in _KERAS_SUFFIXES:
        raise DataLossError(f"{str(file)!r} is cut short, corrupt or not a Keras file")
    if file.name in GRAPH_FILES:
        return _with_form(file, Form.SAVED_MODEL)
    return _with_form(file, Form.META_GRAPH if file.suffix == ".meta" else Form.GRAPH_DEF)


def _with_form(file: Path, form: Form) -> ModelFile:
    if form is Form.SAVED_MODEL:
        # The file may have been put among strangers, so their folder is not the model's own.
        return ModelFile(form, file, readable=file.parent.resolve() / ASSETS_FOLDER)
    return ModelFile(form, file, checkpoint=file.with_suffix("") if form is Form.META_GRAPH else None)


def _of_checkpoint(path: Path) -> ModelFile | None:
    from tfless.formats.training_folders import meta_file_of, prefix_of

    if (prefix := prefix_of(path)) is None:
        return None
    owner = prefix.parent.parent
    if prefix == owner / CHECKPOINT_PREFIX and any((owner / name).exists() for name in GRAPH_FILES):
        raise NotFoundError(f"{str(path)!r} is a part of a SavedModel; did you mean {str(owner)!r}?")
    return ModelFile(Form.META_GRAPH, meta_file_of(prefix), checkpoint=prefix)


def _only_model(root: Path) -> Path:
    """The model in an unpacked archive. Many hold one model in several forms, of which the fullest counts."""
    refusals: list[OpError] = []
    found = _models_below(root, refusals)
    if not found:
        why = f": {refusals[0]}" if refusals else ""
        raise NotFoundError(f"the archive {str(root)!r} holds no model that tfless reads{why}")
    best = min(map(_preference, found.values()))
    paths = [path for path, file in found.items() if _preference(file) == best]
    if len(paths) > 1:
        names = ", ".join(repr(str(path.relative_to(root))) for path in paths[:_MOST_LISTED])
        raise InvalidArgumentError(
            f"the archive {str(root)!r} holds {len(paths)} models, so unpack it and name one: {names}"
        )
    return paths[0]


def _models_below(root: Path, refusals: list[OpError]) -> dict[Path, ModelFile]:
    found: dict[Path, ModelFile] = {}
    pending = [root]
    for path in pending:
        file = None
        try:
            file = _in_folder(path) if path.is_dir() else _of_file(path)
            if file is None and path.is_file():
                refuse_other_kind(path)
        except OpError as error:
            refusals.append(error)
        if file is not None:
            found[path] = file
        # A training folder may hold an export. macOS adds hidden twins of files, and a folder for them.
        if path.is_dir() and (file is None or file.form is Form.META_GRAPH):
            pending += sorted(x for x in path.iterdir() if not x.name.startswith((".", "__MACOSX")))
    in_training_folder = {
        path for path in found if path != root and path.parent in found and not path.is_dir()
    }
    return {path: file for path, file in found.items() if path not in in_training_folder}


def _preference(file: ModelFile) -> tuple[int, bool]:
    """A graph in text is most often one without weights, as training writes for TensorBoard.

    A Keras config in JSON leads to its weights, but they do not lead to it.
    """
    return list(Form).index(file.form), is_text(head_of(file.path)) != (file.form is Form.KERAS)


def _version_files(given: Path) -> list[Path]:
    """Files of which at least one is replaced whenever the model at this path is saved anew."""
    folder = given.parent if given.name in GRAPH_FILES else given
    names = (*GRAPH_FILES, f"{CHECKPOINT_PREFIX}.index", "checkpoint", KERAS_CONFIG, *KERAS_WEIGHTS)
    inside = [folder / name for name in names]
    if os.path.isdir(folder):
        return inside
    return [given, Path(str(given).removesuffix(".meta") + ".index"), *inside]
