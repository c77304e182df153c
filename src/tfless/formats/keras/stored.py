"""What a Keras file holds, whatever its container."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tfless.ir.dtypes import Array


class StoredArray(NamedTuple):
    name: str
    """Such as "dense/kernel:0" in HDF5. In a `.keras` file it is mostly a position, such as "0"."""
    value: Array


@dataclass
class WeightGroup:
    """The stored weights of a model or a layer.

    A `.keras` file is a tree that follows the layers' Python attributes. Keras's older HDF5 layout has one
    group for each of the model's layers, which lists the weights of that layer and of all those inside it.
    """

    arrays: list[StoredArray] = field(default_factory=list)
    children: dict[str, WeightGroup] = field(default_factory=dict)
    assets: dict[str, bytes] = field(default_factory=dict)

    def descend(self, path: list[str]) -> WeightGroup:
        """The group at `path` below this one, which is added if need be."""
        group = self
        for name in path:
            group = group.children.setdefault(name, WeightGroup())
        return group

    def merge(self, other: WeightGroup) -> None:
        """Add the other's weights. Arrays that are named by position stay in that order."""
        self.arrays = sorted(self.arrays + other.arrays, key=lambda array: (len(array.name), array.name))
        for name, child in other.children.items():
            self.descend([name]).merge(child)

    @property
    def has_contents(self) -> bool:
        return bool(self.arrays or self.assets) or any(child.has_contents for child in self.children.values())

    def all_arrays(self) -> list[StoredArray]:
        return [*self.arrays, *(array for child in self.children.values() for array in child.all_arrays())]


@dataclass
class KerasFile:
    architecture: dict[str, Any]
    """The model's "class_name" and "config"."""
    weights: WeightGroup
    is_tree: bool
    """Whether the weights have the layout of a `.keras` file."""
    release: str
    """The version of the Keras that wrote the file, such as "2.2.4-tf"."""
    backend: str
