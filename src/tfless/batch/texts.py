"""Values as text, with the fewest digits that give the same number back."""

from __future__ import annotations

import base64
import json
from typing import Any

import numpy as np

from tfless.batch.columns import Column
from tfless.ir.dtypes import Array, is_float
from tfless.native.text.decimals import float32_texts

_JSON_SPECIALS = {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"}
_quoted = json.JSONEncoder(ensure_ascii=False).encode


def widened(array: Array) -> Array:
    """The array with a dtype that other programs know."""
    if array.dtype.kind == "V" or array.dtype == np.float16:
        return array.astype(np.float32 if is_float(array.dtype) else np.int8)
    return array


def is_numeric(column: Column) -> bool:
    return isinstance(column, np.ndarray) and column.dtype.kind in "biufV"


def number_texts(array: Array) -> list[str]:
    """The array's numbers in a flat list, as JSON writes them."""
    flat = widened(array).reshape(-1)
    if flat.dtype.kind == "b":
        return ["true" if value else "false" for value in flat.tolist()]
    texts = float32_texts(flat) if flat.dtype == np.float32 else list(map(str, flat.tolist()))
    return texts if np.isfinite(flat).all() else [_JSON_SPECIALS.get(text, text) for text in texts]


def as_text(value: Any) -> str:
    """The text of one cell. A list is JSON, and so are bytes that are not UTF-8."""
    if isinstance(value, str):
        return value
    if isinstance(value, bytes):
        try:
            return value.decode()
        except UnicodeDecodeError:
            return as_json(value)
    if value is None:
        return ""
    if isinstance(value, np.ndarray) and not value.ndim:
        return as_text(value[()])
    is_json = isinstance(value, list | tuple | dict | int | float | np.ndarray) or _is_number(value)
    return as_json(value) if is_json else str(value)


def as_json(value: Any) -> str:
    if isinstance(value, bytes):
        try:
            return _quoted(value.decode())
        except UnicodeDecodeError:
            return f'{{"b64": "{base64.b64encode(value).decode()}"}}'
    if value is None or isinstance(value, str | int | float):
        return _quoted(value)
    if _is_number(value):
        return number_texts(np.asarray(value))[0]
    if isinstance(value, np.ndarray):
        return json_texts(value[None])[0]
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(as_json, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_quoted(str(key))}: {as_json(x)}" for key, x in value.items()) + "}"
    return _quoted(str(value))


def json_texts(column: Column) -> list[str]:
    """The JSON text of each row."""
    if not isinstance(column, np.ndarray):
        return list(map(as_json, column))
    texts = number_texts(column) if is_numeric(column) else list(map(as_json, column.flat))
    for axis in range(column.ndim - 1, 0, -1):
        size, count = column.shape[axis], int(np.prod(column.shape[:axis]))
        texts = [f"[{', '.join(texts[i * size : (i + 1) * size])}]" for i in range(count)]
    return texts


def as_plain(value: Any) -> Any:
    """The value as Python's numbers, texts and lists."""
    if isinstance(value, np.ndarray | np.generic):
        value = widened(np.asarray(value)).tolist()
    if isinstance(value, list):
        return list(map(as_plain, value))
    if isinstance(value, str):
        return value.encode(errors="backslashreplace").decode()
    return as_text(value) if isinstance(value, bytes | complex) else value


def _is_number(value: Any) -> bool:
    return isinstance(value, np.generic) and value.dtype.kind in "biufV"
