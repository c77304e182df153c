"""Reads a Keras model from HDF5, from a `.keras` folder, or from JSON and a file of weights."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

from tfless import limits
from tfless.errors import DataLossError, InvalidArgumentError, NotFoundError, PermissionDeniedError
from tfless.formats.disk import file_errors, read_file
from tfless.formats.finding import ASSETS_FOLDER, KERAS_CONFIG, KERAS_WEIGHTS, ModelFile, unpacked
from tfless.formats.keras.configs import parse_json
from tfless.formats.keras.hdf5 import Contents, read_hdf5
from tfless.formats.keras.stored import KerasFile, WeightGroup
from tfless.formats.sniffing import (
    head_of,
    is_hdf5,
    refuse_lfs_pointer,
    refuse_other_kind,
    refuse_placeholder,
)

_WEIGHTS_ENDINGS = (".h5", "_weights.h5", ".weights.h5", ".hdf5", "_weights.hdf5", ".weights.json")
_NEWEST = "3.99"


def read_keras_file(file: ModelFile) -> KerasFile:
    """Reads HDF5 or JSON, and notes in `file` the weights that it finds beside JSON."""
    path, weights = file.path, file.weights
    with file_errors():
        own = None
        if is_hdf5(head_of(path)):
            own = read_hdf5(path, with_weights=weights is None)
            if "model_config" not in own.texts:
                raise InvalidArgumentError(
                    f"{str(path)!r} holds weights alone, and the architecture is missing; load the model's"
                    " JSON config and give this file as its weights, or save the whole model with model.save"
                )
            text = own.texts["model_config"].encode(errors="surrogateescape")
        else:
            text = _read_text(path)
        architecture = parse_json(text, f"the config in {str(path)!r}")
        if weights is not None:
            with unpacked(weights) as given:
                contents = _read_weights(given.path)
        elif own:
            contents = own
        else:
            file.weights = _weights_beside(path)
            contents = _read_weights(file.weights)
        facts = {**contents.texts, **(own.texts if own else _metadata(path)), **architecture}
    if not (isinstance(architecture.get("class_name"), str) and "config" in architecture):
        raise InvalidArgumentError(f"{str(path)!r} is not the config of a Keras model")
    release = str(facts.get("keras_version") or _release_by_spelling(text))
    backend = str(facts.get("backend") or _backend_by_names(release, contents.weights))
    return KerasFile(architecture, contents.weights, contents.is_tree, release, backend)


def _read_text(path: Path) -> bytes:
    limits.check(path.stat().st_size, limits.MAX_TEXT_FILE_BYTES, f"bytes in {str(path)!r}")
    return read_file(path)


def _metadata(config: Path) -> dict[str, Any]:
    path = config.with_name("metadata.json")
    if config.name != KERAS_CONFIG or not path.exists():
        return {}
    return parse_json(_read_text(path), repr(str(path)))


def _weights_beside(config: Path) -> Path:
    names = [config.stem + ending for ending in _WEIGHTS_ENDINGS]
    if config.name == KERAS_CONFIG:
        names = [*KERAS_WEIGHTS, *names]
    found = [config.with_name(name) for name in names if config.with_name(name).exists()]
    if not found:
        raise NotFoundError(
            f"{str(config)!r} holds an architecture alone, and none of {', '.join(names[:3])} is beside it;"
            " name the file of weights with weights= or --weights"
        )
    if len(found) > 1:
        found = [path for path in found if not _is_whole_model(path)] or found
    if len(found) > 1:
        raise InvalidArgumentError(
            f"both {found[0].name!r} and {found[1].name!r} may be the weights of {str(config)!r};"
            " name one with weights= or --weights"
        )
    return found[0]


def _is_whole_model(path: Path) -> bool:
    return is_hdf5(head_of(path)) and "model_config" in read_hdf5(path, with_weights=False).texts


def _read_weights(path: Path) -> Contents:
    """From HDF5, from the index of its shards, or from a `.keras` folder."""
    if path.is_dir():
        path = _weights_beside(path / KERAS_CONFIG)
    if is_hdf5(head_of(path)):
        contents = read_hdf5(path)
    elif path.name.endswith(".weights.json"):
        contents = _read_shards(path)
    else:
        refuse_other_kind(path)
        raise DataLossError(f"{str(path)!r} is not HDF5, so it holds no Keras weights")
    if path.name in KERAS_WEIGHTS:
        _add_assets(contents.weights, path.parent)
    return contents


def _read_shards(index: Path) -> Contents:
    places = parse_json(_read_text(index), repr(str(index))).get("weight_map")
    if not isinstance(places, dict):
        raise DataLossError(f"{str(index)!r} does not list the shards of weights")
    listed = [name for item in places.values() for name in (item if isinstance(item, list) else [item])]
    weights = WeightGroup()
    for name in sorted(set(map(str, listed))):
        if "/" in name or "\0" in name:
            raise PermissionDeniedError(f"the shard {name!r} does not lie beside {str(index)!r}")
        weights.merge(_read_shard(index.parent / name))
    return Contents({}, weights, is_tree=True)


def _read_shard(path: Path) -> WeightGroup:
    refuse_placeholder(path)
    return read_hdf5(path).weights


def _add_assets(weights: WeightGroup, folder: Path) -> None:
    assets = folder / ASSETS_FOLDER
    for path in assets.rglob("*"):
        if not path.resolve().is_relative_to(folder.resolve()):
            raise PermissionDeniedError(f"the asset {str(path)!r} is a link out of the model's folder")
        if path.is_file():
            refuse_lfs_pointer(path)
            *owner, name = path.relative_to(assets).parts
            weights.descend(owner).assets[name] = read_file(path)


def _release_by_spelling(config: bytes) -> str:
    """Keras 3 records no version in a lone JSON config, and nor did the first releases of Keras 1."""
    if re.search(rb'"(batch_shape|__keras_tensor__)\\?"', config):
        return _NEWEST
    return "1.0.0" if re.search(rb'"(W_regularizer|input_dtype)\\?"', config) else "2.4"


def _backend_by_names(release: str, weights: WeightGroup) -> str:
    """Keras 1 names no back end, but only with TensorFlow do the names of its weights end in ":0"."""
    if release.startswith("1.") and not any(array.name.endswith(":0") for array in weights.all_arrays()):
        return "theano"
    return "tensorflow"
