"""Reads a Keras model from any of its containers, which the contents tell apart and the suffix does not."""

from __future__ import annotations

import io
import re
import zipfile
from pathlib import Path
from typing import Any

from tfless.errors import NotFoundError
from tfless.formats.disk import file_errors, open_regular, read_file
from tfless.formats.keras.configs import parse_json
from tfless.formats.keras.hdf5 import Contents, read_hdf5
from tfless.formats.keras.stored import KerasFile


def read_keras_file(path: Path, weights: Path | None = None) -> KerasFile:
    with file_errors():
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                architecture = parse_json(archive.read("config.json"), "config.json")
                metadata = parse_json(archive.read("metadata.json"), "metadata.json")
                contents = read_hdf5(io.BytesIO(archive.read("model.weights.h5")), repr(str(path)))
                for name in archive.namelist():
                    if name.startswith("assets/") and not name.endswith("/"):
                        *folders, last = name.split("/")[1:]
                        contents.weights.descend(folders).assets[last] = archive.read(name)
            return _assemble({**metadata, **architecture}, contents)
        if path.suffix == ".json":
            architecture = parse_json(read_file(path), repr(str(path)))
            return _assemble(architecture, _read(weights or _weights_beside(path)))
        contents = _read(path)
        return _assemble(parse_json(contents.texts["model_config"], repr(str(path))), contents)


def _read(path: Path) -> Contents:
    with open_regular(path) as file:
        return read_hdf5(file, repr(str(path)))


def _weights_beside(path: Path) -> Path:
    for ending in (".h5", "_weights.h5", ".weights.h5"):
        if (found := path.with_name(path.stem + ending)).exists():
            return found
    raise NotFoundError(f"there are no weights beside {str(path)!r}")


def _assemble(architecture: dict[str, Any], contents: Contents) -> KerasFile:
    facts = {**contents.texts, **architecture}
    numbers = re.match(r"(\d+)\.(\d+)", str(facts.get("keras_version")))
    version = (int(numbers[1]), int(numbers[2])) if numbers else (1, 0)
    is_tensorflow = any(array.name.endswith(":0") for array in contents.weights.all_arrays())
    backend = facts.get("backend", "theano" if version < (2, 0) and not is_tensorflow else "tensorflow")
    return KerasFile(architecture, contents.weights, contents.is_tree, version, backend)
