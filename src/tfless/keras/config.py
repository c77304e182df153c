"""A layer's config, as its function sees it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from tfless.errors import DataLossError, UnimplementedError
from tfless.ir.dtypes import FLOAT32, DType, from_name
from tfless.keras.keras1 import upgrade

_KERAS_PACKAGES = ("keras", "tf_keras", "keras_core", "tensorflow")
_MIXED_POLICIES = {"mixed_float16": "float16", "mixed_bfloat16": "bfloat16"}


class Origin(NamedTuple):
    """What all the layers of a file have in common."""

    version: tuple[int, int]
    backend: str
    custom_objects: Mapping[str, Any]


class Config(Mapping[str, Any]):
    """The mapping that the layer's `get_config` gave. Those of Keras 1 have Keras 2's names."""

    def __init__(self, serialized: Mapping[str, Any], origin: Origin) -> None:
        self.serialized, self.origin = serialized, origin
        self.version = origin.version
        """The major and minor version of the Keras that wrote the file."""
        self.class_name: str = serialized["class_name"]
        items = serialized["config"]
        # An old Sequential's config is the bare list of its layers.
        self._items: dict[str, Any] = {"layers": items} if isinstance(items, list) else dict(items)
        if self.version < (2, 0):
            self.class_name, self._items = upgrade(self.class_name, self._items)
        self.name: str = serialized.get("name") or self._items.get("name") or self.class_name.lower()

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

    def replace(self, **changes: Any) -> Config:
        """A copy with other values for some keys."""
        changed = Config(self.serialized, self.origin)
        changed._items = {**self._items, **changes}
        changed.name = changes.get("name", self.name)
        return changed

    @property
    def is_keras3(self) -> bool:
        return self.version >= (3, 0)

    @property
    def is_op(self) -> bool:
        """Whether this is a node of `keras.ops`, some of which share their names with layers."""
        if module := self.serialized.get("module"):
            return self.is_from_keras and ".ops" in module
        return self.is_keras3 and "inbound_nodes" in self.serialized and not self._has_layer_keys

    @property
    def is_from_keras(self) -> bool:
        """False if the file says that the class is from another package. HDF5 files do not say."""
        module = self.serialized.get("module", "keras")
        return str(module).partition(".")[0] in _KERAS_PACKAGES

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
    def _has_layer_keys(self) -> bool:
        return any(key in self for key in ("trainable", "batch_shape", "layers"))

    @property
    def _policy(self) -> str:
        policy = self.get("dtype") or "float32"
        if isinstance(policy, dict):
            settings = policy["config"]
            if "mode" in settings or "name" not in settings:
                raise UnimplementedError(f"the dtype policy {policy['class_name']} is not supported")
            policy = settings["name"]
        return "float32" if policy == "_infer" else policy
