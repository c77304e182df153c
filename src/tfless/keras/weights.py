"""A layer's weights, as its function sees them."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from tfless import limits
from tfless.builder.operands import Operand
from tfless.builder.scope import Scope
from tfless.builder.variables import Variable, named_resource
from tfless.errors import DataLossError, InvalidArgumentError
from tfless.formats.keras.stored import StoredArray, WeightGroup
from tfless.ir.dtypes import FLOAT32, Array, DType, is_float
from tfless.ir.facts import compatible, shape_text
from tfless.keras.config import Config
from tfless.keras.tensors import cast


class StoredVariable(Variable):
    """A variable whose first value is put in the session, so that the graph holds no copy of it."""

    def __init__(self, scope: Scope, name: str, value: Array, trainable: bool) -> None:
        self._dtype, self._shape, self._scope = value.dtype, value.shape, scope
        self.handle = named_resource(scope, "VarHandleOp", name, dtype=value.dtype, shape=value.shape)
        self.trainable = trainable


class Call(NamedTuple):
    inputs: Any
    outputs: Any


@dataclass
class Store:
    """The variables of a whole model."""

    scope: Scope
    is_tree: bool
    values: dict[str, Array] = field(default_factory=dict)
    """Each variable's first value, by its name."""
    states: list[StoredVariable] = field(default_factory=list)
    layers: dict[tuple[str, str], Weights] = field(default_factory=dict)
    """The first layer of each class and name."""

    def holder_of(self, config: Config, weights: Weights) -> Weights:
        """`weights`, unless the layer is a shared one that the file holds elsewhere."""
        if self.is_tree and not weights.group.has_contents:
            first = self.layers.get((config.class_name, config.name))
            if first is not None and first.group.has_contents:
                return first
        return weights

    def add(self, name: str, value: Array, trainable: bool) -> StoredVariable:
        variable = StoredVariable(self.scope, name, value, trainable)
        self.values[variable.name] = value
        return variable


class Weights:
    """Hands out a layer's stored weights, in the order in which Keras made them.

    Asking again for a name gives the same weight or child, so the calls of a shared layer share its weights.
    `weights[0]`, `weights["kernel"]` and `kernel, bias = weights` work too; only HDF5 files store names.
    """

    def __init__(self, store: Store, group: WeightGroup, path: str, parent: Weights | None = None) -> None:
        self.store, self.group, self.path = store, group, path
        self.unread = list(group.arrays)
        """The arrays that are not taken yet. In HDF5, a layer shares this list with those inside it."""
        self.variables: dict[str, StoredVariable] = {}
        self.children: dict[str, Weights] = {}
        self.calls: list[Call] = []
        self.config: Config | None = None
        self.is_trainable: bool = parent.is_trainable if parent is not None else True
        self.variable_dtype: DType = parent.variable_dtype if parent is not None else FLOAT32
        self.compute_dtype: DType = parent.compute_dtype if parent is not None else FLOAT32
        self._arrays: dict[str, Array] = {}
        self._states: dict[str, StoredVariable] = {}

    @classmethod
    def none(cls, scope: Scope) -> Weights:
        """For a layer that has no weights."""
        return cls(Store(scope, is_tree=True), WeightGroup(), "")

    def bind(self, config: Config) -> None:
        """Take the dtypes and the trainable flag of the layer that these weights belong to."""
        self.config = config
        self.is_trainable = self.is_trainable and bool(config.get("trainable", True))
        if is_float(config.variable_dtype):
            self.variable_dtype, self.compute_dtype = config.variable_dtype, config.compute_dtype

    def take(
        self,
        name: str,
        shape: Sequence[int | None] | None = None,
        *,
        trainable: bool = True,
        dtype: DType | None = None,
    ) -> Operand:
        """The next weight, as a variable called `name`. A float is read in `dtype` or the compute dtype.

        A file whose weight does not fit `shape`, in which None is any size, is refused.
        """
        if name not in self.variables:
            self._add_variable(name, self.take_array(name, shape), trainable)
        value = self.variables[name].read()
        if dtype is None and not is_float(value.dtype):
            return value
        return cast(self.store.scope, value, self.compute_dtype if dtype is None else dtype)

    def take_array(self, name: str, shape: Sequence[int | None] | None = None) -> Array:
        """The next weight as an array, for what is not a variable, such as a vocabulary."""
        if name not in self._arrays:
            if not self.unread:
                raise DataLossError(f"the file lacks its weight {name!r}")
            self._arrays[name] = self.unread.pop(0).value
        array = self._arrays[name]
        if shape is not None and not compatible(array.shape, tuple(shape)):
            found, wanted = shape_text(array.shape), shape_text(tuple(shape))
            raise DataLossError(f"its weight {name!r} has the shape {found} in the file, and not {wanted}")
        return array

    def has(self, name: str) -> bool:
        """Whether there is a weight to take under this name, or one that was taken already."""
        return name in self._arrays or bool(self.unread)

    def put_next(self, arrays: Sequence[Array], replacing: int = 0) -> None:
        """Put arrays in place of the first few unread ones, such as weights converted from an old layout."""
        self.unread[:replacing] = [StoredArray("", array) for array in arrays]

    def child(self, *attributes: str, name: str | None = None) -> Weights:
        """The weights of a layer inside this one. Their names start with this layer's, then `name`.

        `attributes` are the spellings, over Keras's versions, of the Python attribute that holds the layer,
        such as "key_dense" and "_key_dense". In HDF5 the child's weights are simply the next ones.
        """
        if attributes[0] not in self.children:
            groups = [self.group.children[x] for x in attributes if x in self.group.children]
            groups.sort(key=lambda group: not group.has_contents)
            path = f"{self.path}/{node_name(attributes[0] if name is None else name)}"
            child = Weights(self.store, groups[0] if groups else WeightGroup(), path, self)
            if not self.store.is_tree:
                child.unread = self.unread
            self.children[attributes[0]] = child
        return self.children[attributes[0]]

    def listed(self, attribute: str, configs: Sequence[Config]) -> list[Weights]:
        """The weights of each layer of a list inside this one, such as the "cells" of a stack."""
        holder = self.child(attribute)
        holder.path = self.path
        return [holder.child(key, name=config.name) for key, config in zip(list_keys(configs), configs)]

    def state(self, name: str, shape: Sequence[int], dtype: DType | None = None) -> Variable:
        """A variable of zeros that lasts from call to call, until `reset_states`. It is not a weight."""
        if name not in self._states:
            dtype = self.compute_dtype if dtype is None else dtype
            limits.check(
                math.prod(shape) * dtype.itemsize, limits.MAX_DECLARED_TENSOR_BYTES, "bytes of state"
            )
            zeros = np.zeros(shape, dtype)
            self._states[name] = self.store.add(f"{self.path}/{node_name(name)}", zeros, trainable=False)
            self.store.states.append(self._states[name])
        return self._states[name]

    def asset(self, name: str) -> bytes | None:
        """A file that the layer keeps in a `.keras` archive, such as "vocabulary.txt"."""
        return self.group.assets.get(name)

    def walk(self) -> Iterator[Weights]:
        yield self
        for child in self.children.values():
            yield from child.walk()

    def __len__(self) -> int:
        return len(self.variables) + len(self.unread)

    def __iter__(self) -> Iterator[Operand]:
        return iter([self[position] for position in range(len(self))])

    def __getitem__(self, key: int | str) -> Operand:
        """By position, or by name. This takes all the weights that are still unread."""
        while self.unread:
            self._take_under_stored_name()
        names = list(self.variables)
        if isinstance(key, int):
            return self.take(names[key])
        if key not in names:
            raise InvalidArgumentError(f"there is no weight {key!r}; ask by position, or for one of {names}")
        return self.take(key)

    def _take_under_stored_name(self) -> None:
        parts = self.unread[0].name.removesuffix(":0").split("/")
        endings = ["/".join(parts[start:]) for start in reversed(range(len(parts)))]
        self.take(next((name for name in endings if name not in self.variables), str(len(self.variables))))

    def _add_variable(self, name: str, value: Array, trainable: bool) -> None:
        if value.dtype.kind in "OSU":
            raise DataLossError(f"its weight {name!r} is text")
        if is_float(value.dtype):
            value = value.astype(self.variable_dtype, copy=False)
        full_name = f"{self.path}/{node_name(name)}"
        self.variables[name] = self.store.add(full_name, value, trainable and self.is_trainable)


def node_name(name: str) -> str:
    """A name from a file, as one that TensorFlow allows for a node."""
    allowed = re.sub(r"[^A-Za-z0-9_.\-/]", "_", name)
    return allowed if allowed[:1].isalnum() else "x" + allowed


def class_key(config: Config) -> str:
    words = re.sub("(.)([A-Z][a-z]+)", r"\1_\2", config.stored_class)
    return re.sub("([a-z])([A-Z])", r"\1_\2", words).lower()


def list_keys(configs: Sequence[Config]) -> list[str]:
    """What a `.keras` file calls the layers of a list: their classes, numbered from the second of each."""
    counts: Counter[str] = Counter()
    keys = []
    for key in map(class_key, configs):
        keys.append(f"{key}_{counts[key]}" if counts[key] else key)
        counts[key] += 1
    return keys
