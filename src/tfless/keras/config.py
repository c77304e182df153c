"""A layer's config, as its function sees it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any, NamedTuple

from tfless.errors import DataLossError, UnimplementedError
from tfless.ir.dtypes import FLOAT32, DType, from_name
from tfless.keras.keras1 import upgrade
from tfless.keras.table import find_layer

_KERAS_PACKAGES = ("keras", "tf_keras", "keras_core", "tensorflow")
_MODELS = ("Sequential", "Functional", "Model", "Merge")
_FUNCTION_HOLDERS = ("TFOpLambda", "SlicingOpLambda")
_MIXED_POLICIES = {"mixed_float16": "float16", "mixed_bfloat16": "bfloat16"}
_REGISTERED_BY_KERAS = ("Keras>", "Custom>CustomScaleLayer")
"""Starts of registered names. Keras 2 puts one layer of InceptionResNetV2 in the authors' package."""


class Origin(NamedTuple):
    """What all the layers of a file have in common."""

    version: tuple[int, int]
    release: str
    """The whole version, such as "2.2.4-tf"."""
    backend: str
    custom_objects: Mapping[str, Any]


class Config(Mapping[str, Any]):
    """The mapping that the layer's `get_config` gave. Those of Keras 1 have Keras 2's names."""

    def __init__(self, serialized: Mapping[str, Any], origin: Origin) -> None:
        self.serialized, self.origin = serialized, origin
        self.version = origin.version
        """The major and minor version of the Keras that wrote the file."""
        class_name, items = serialized.get("class_name"), serialized.get("config")
        if not isinstance(class_name, str) or not isinstance(items, list | dict):
            raise DataLossError("a layer has no class or no config")
        self.stored_class: str = class_name.rpartition(">")[2]
        """Without the "package>" of a class that was registered with Keras."""
        self.class_name = self.stored_class
        # An old Sequential's config is the bare list of its layers.
        self._items: dict[str, Any] = {"layers": items} if isinstance(items, list) else dict(items)
        if self.version < (2, 0):
            self.class_name, self._items = upgrade(self.class_name, self._items)
        self.name = str(serialized.get("name") or self._items.get("name") or self.class_name.lower())
        is_lambda = self.class_name == "Lambda" or self._items.get("mode_type") in ("lambda", "function")
        self.custom_key = self.name if is_lambda else self.stored_class
        """What `custom_objects` calls the layer."""
        if self.class_name in _FUNCTION_HOLDERS:
            self.custom_key = f"tf.{self._items.get('function')}"
        keys = (
            [self.custom_key]
            if is_lambda
            else [serialized.get("registered_name"), class_name, self.custom_key]
        )
        objects = origin.custom_objects
        self.custom_object = next((objects[x] for x in keys if isinstance(x, str) and x in objects), None)
        """The user's function for the layer, or the name of the built-in class that it stands for."""
        if isinstance(self.custom_object, str):
            self.class_name = self.custom_object
        self._holds_code = is_lambda or (
            ">" in class_name and not class_name.startswith(_REGISTERED_BY_KERAS)
        )

    def __getitem__(self, key: str) -> Any:
        if key not in self._items:
            raise DataLossError(f"the config has no {key!r}")
        return self._items[key]

    def __contains__(self, key: object) -> bool:
        return key in self._items

    def __iter__(self) -> Iterator[str]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def __repr__(self) -> str:
        return f"<config of {self}>"

    def __str__(self) -> str:
        return f"the layer {self.name!r} ({self.class_name})"

    def get(self, key: str, default: Any = None) -> Any:
        return self._items.get(key, default)

    def sublayer(self, key: str) -> Config:
        """The config of the layer that is stored under `key`, such as a wrapper's "layer"."""
        return self.nested(self[key])

    def nested(self, serialized: Mapping[str, Any]) -> Config:
        """The config of another layer of the same file, from its "class_name" and "config"."""
        return Config(serialized, self.origin)

    def make(self, class_name: str, **items: Any) -> Config:
        """The config of a built-in layer that the file does not describe, with this layer's dtype."""
        items = {"dtype": self.get("dtype"), **items}
        others = {key: item for key, item in self.origin.custom_objects.items() if key != class_name}
        return Config(
            {"class_name": class_name, "config": items}, self.origin._replace(custom_objects=others)
        )

    def replace(self, **changes: Any) -> Config:
        """A copy with other values for some keys."""
        changed = Config(self.serialized, self.origin)
        changed._items = {**self._items, **changes}
        changed.name = changes.get("name", self.name)
        return changed

    @cached_property
    def layers(self) -> list[Config]:
        """Those of a model. An early Sequential has no name, so it gets one from its position."""
        layers = [self.nested(serialized) for serialized in self["layers"]]
        for position, layer in enumerate(layers):
            if not (layer.serialized.get("name") or layer.get("name")):
                layer.name += f"_{position}"
        return layers

    def inner_layers(self) -> list[Config]:
        """The layers of a model, the layers that a wrapper holds, or the cells of a recurrent layer."""
        if self.is_model:
            return self.layers
        held = [self.get(key) for key in ("layer", "backward_layer", "cell")]
        for key in ("cells", "layers"):
            held += self[key] if isinstance(self.get(key), list) else []
        return [self.nested(item) for item in held if isinstance(item, dict) and "class_name" in item]

    def walk(self) -> Iterator[Config]:
        yield self
        for inner in self.inner_layers():
            yield from inner.walk()

    @property
    def is_model(self) -> bool:
        return self.class_name in _MODELS and "layers" in self

    @property
    def table_key(self) -> str:
        if self.class_name in _FUNCTION_HOLDERS:
            return self.custom_key
        return f"ops.{self.class_name}" if self.is_op else self.class_name

    @property
    def is_built_in(self) -> bool:
        """A class of the author's may have the name of one of Keras's. Only HDF5 files hide that."""
        return self._is_from_keras and not self._holds_code and find_layer(self.table_key) is not None

    @property
    def is_keras3(self) -> bool:
        return self.version >= (3, 0)

    @cached_property
    def is_op(self) -> bool:
        """Whether this is a node of `keras.ops`, some of which share their names with layers."""
        if module := self.serialized.get("module"):
            return self._is_from_keras and ".ops" in str(module)
        could_be_op = self.is_keras3 and "trainable" not in self and "batch_shape" not in self
        return (
            could_be_op and "inbound_nodes" in self.serialized and bool(find_layer(f"ops.{self.class_name}"))
        )

    @property
    def is_channels_first(self) -> bool:
        return self.get("data_format") == "channels_first"

    @property
    def compute_dtype(self) -> DType:
        policy = self._policy
        return from_name(_MIXED_POLICIES.get(policy, policy))

    @property
    def variable_dtype(self) -> DType:
        return FLOAT32 if self._policy in _MIXED_POLICIES else self.compute_dtype

    @property
    def _is_from_keras(self) -> bool:
        return str(self.serialized.get("module", "keras")).partition(".")[0] in _KERAS_PACKAGES

    @property
    def _policy(self) -> str:
        policy = self.get("dtype") or "float32"
        if isinstance(policy, dict):
            settings = policy["config"]
            if "mode" in settings or "name" not in settings:
                raise UnimplementedError(f"the dtype policy {policy['class_name']} is not supported")
            policy = settings["name"]
        return "float32" if policy == "_infer" else policy
