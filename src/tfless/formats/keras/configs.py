"""Keras's JSON, in which tuples, slices, arrays and bytes are tagged objects."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any

import numpy as np

from tfless.errors import DataLossError, OpError
from tfless.ir.dtypes import STRING, Array, as_dtype


def parse_json(text: str | bytes, where: str) -> dict[str, Any]:
    try:
        parsed = json.loads(text, object_hook=_untagged)
        if isinstance(parsed, str):  # from json.dump(model.to_json(), file)
            parsed = json.loads(parsed, object_hook=_untagged)
    except (ValueError, TypeError, LookupError, OverflowError, RecursionError, OpError) as error:
        raise DataLossError(f"{where} is cut short, corrupt or not JSON: {error}") from None
    if not isinstance(parsed, dict):
        raise DataLossError(f"{where} is not a JSON object")
    return parsed


def _untagged(item: dict[str, Any]) -> Any:
    tag = item.get("class_name", item.get("type"))
    decode = _DECODERS.get(tag) if isinstance(tag, str) else None
    return decode(item) if decode else item


def _tuple(item: dict[str, Any]) -> tuple[Any, ...]:
    if "items" in item:
        return tuple(item["items"])
    config = item["config"]
    return tuple(config["value"] if isinstance(config, dict) else config)


def _array(item: dict[str, Any]) -> Array:
    value, name = item["config"]["value"], item["config"]["dtype"]
    if name.startswith(("str", "bytes", "object", "<U", "|S")):
        return np.array(value, STRING)
    return np.array(value, as_dtype(name))


def _slice(item: dict[str, Any]) -> slice:
    config = item["config"]
    return slice(config["start"], config["stop"], config["step"])


def _shape(item: dict[str, Any]) -> tuple[Any, ...] | None:
    sizes = item.get("items", item.get("config"))
    return None if sizes is None else tuple(sizes)


_DECODERS: dict[str, Callable[[dict[str, Any]], Any]] = {
    "__tuple__": _tuple,
    "__numpy__": _array,
    "__tensor__": _array,
    "__slice__": _slice,
    "__ellipsis__": lambda item: Ellipsis,
    "__bytes__": lambda item: item["config"]["value"].encode(),
    "TensorShape": _shape,
    "ndarray": lambda item: item["value"],
}
