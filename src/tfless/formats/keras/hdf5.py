"""Reads Keras's two layouts of HDF5. Nothing outside the file is reached."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import h5py
import numpy as np

from tfless import limits
from tfless.errors import DataLossError, PermissionDeniedError
from tfless.formats.keras.heaps import CheckedFile
from tfless.formats.keras.stored import StoredArray, WeightGroup
from tfless.formats.memory import empty_tensor
from tfless.ir.dtypes import Array, from_name

_NOT_THE_MODEL = ("optimizer", "metrics", "_metrics", "compile_metrics", "_compile_metrics")


class Contents(NamedTuple):
    texts: dict[str, str]
    """Those of the attributes "model_config", "keras_version" and "backend" that the file has."""
    weights: WeightGroup
    is_tree: bool


def read_hdf5(path: Path, *, with_weights: bool = True) -> Contents:
    where = repr(str(path))
    with CheckedFile(path) as file, _as_data_loss(where), h5py.File(file, "r") as root:
        reader = _Reader(where)
        names = [name for name in ("model_config", "keras_version", "backend") if name in root.attrs]
        texts = {name: _text(root.attrs[name]) for name in names}
        if not with_weights:
            return Contents(texts, WeightGroup(), is_tree=False)
        listed = reader.member(root.id, "model_weights") if "model_weights" in root else root.id
        if (layer_names := _names(listed, "layer_names")) is None:
            return Contents(texts, reader.tree(root.id), is_tree=True)
        return Contents(texts, reader.layers(listed, layer_names), is_tree=False)


@contextmanager
def _as_data_loss(where: str) -> Iterator[None]:
    try:
        yield
    except (OSError, RuntimeError, LookupError, ValueError, TypeError, OverflowError) as error:
        raise DataLossError(f"{where} is cut short or corrupt: {error}") from None


class _Reader:
    """Uses h5py's low-level objects, which take a third of the time."""

    def __init__(self, where: str) -> None:
        self.where = where
        self.declared_bytes = 0
        self.groups: set[Any] = set()

    def layers(self, group: Any, layer_names: list[str]) -> WeightGroup:
        model = WeightGroup()
        for layer_name in layer_names:
            layer = self.member(group, layer_name)
            names = _names(layer, "weight_names") or []
            model.children[layer_name] = WeightGroup(
                [StoredArray(name, self.array(self.member(layer, name))) for name in names]
            )
        return model

    def tree(self, group: Any, depth: int = 0) -> WeightGroup:
        limits.check(depth, limits.MAX_CALL_DEPTH, f"levels of groups in {self.where}")
        if group in self.groups:
            raise ValueError("a group is linked twice")
        self.groups.add(group)
        tree = WeightGroup()
        for name in map(_text, group):
            # Keras 2 on Windows joins names with backslashes.
            *path, last = name.split("\\")
            if depth == 0 and [*path, last][0] in _NOT_THE_MODEL:
                continue
            member = self.member(group, name)
            if not isinstance(member, h5py.h5g.GroupID):
                continue
            if last == "vars":
                tree.descend(path).arrays = self.variables(member)
            else:
                tree.descend([*path, last]).merge(self.tree(member, depth + 1))
        return tree

    def variables(self, group: Any) -> list[StoredArray]:
        names = sorted(map(_text, group), key=lambda name: (len(name), name))
        return [StoredArray(name, self.array(self.member(group, name))) for name in names]

    def member(self, group: Any, path: str) -> Any:
        """Opens one name at a time, since a link at any step might lead to another file."""
        for name in filter(None, path.encode().split(b"/")):
            if not isinstance(group, h5py.h5g.GroupID):
                raise ValueError(f"{path!r} is not in a group")
            if group.links.get_info(name).type != h5py.h5l.TYPE_HARD:
                raise PermissionDeniedError(f"{path!r} in {self.where} is a link, which is not followed")
            group = h5py.h5o.open(group, name)
        return group

    def array(self, dataset: Any) -> Array:
        if not isinstance(dataset, h5py.h5d.DatasetID):
            raise ValueError("a weight is not an array")
        layout = dataset.get_create_plist()
        if layout.get_layout() == h5py.h5d.VIRTUAL or layout.get_external_count():
            raise PermissionDeniedError(f"a weight of {self.where} lies in another file, which is not read")
        shape, dtype = dataset.shape, dataset.dtype
        self.declared_bytes += max(0, math.prod(shape) * dtype.itemsize - dataset.get_storage_size())
        what = f"bytes of weights that {self.where} declares but does not hold"
        limits.check(self.declared_bytes, limits.MAX_DECLARED_TENSOR_BYTES, what)
        array = empty_tensor(shape, dtype) if dtype.kind == "f" else np.empty(shape, dtype)
        if array.size:
            dataset.read(h5py.h5s.ALL, h5py.h5s.ALL, array)
        if dtype.kind == "V" and dtype.itemsize == 2:
            return array.view(from_name("bfloat16"))
        return array if dtype.isnative else array.astype(dtype.newbyteorder())


def _names(group: Any, attribute: str) -> list[str] | None:
    """A list of names. Keras splits a long one over "NAME0", "NAME1" and so on."""
    attrs = h5py.Group(group).attrs
    if attribute in attrs:
        return [_text(name) for name in attrs[attribute]]
    parts = [key for key in attrs if re.fullmatch(attribute + r"\d+", key)]
    parts.sort(key=lambda key: (len(key), key))
    return [_text(name) for key in parts for name in attrs[key]] if parts else None


def _text(value: Any) -> str:
    return value.decode() if isinstance(value, bytes) else str(value)
