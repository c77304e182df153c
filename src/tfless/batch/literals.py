"""Whole feeds as saved_model_cli spells them. Nothing is evaluated or unpickled."""

from __future__ import annotations

import ast
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from tfless.batch.fields import Field
from tfless.batch.numbers import as_array
from tfless.batch.readers.arrays import StoredArray, open_npz
from tfless.batch.rows import listed, shown
from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import FLOAT32, INT64, STRING, Array, DType, string_array
from tfless.native.text.example_encoding import encode_examples

# A semicolon in quotes is text.
_ASSIGNMENT = re.compile(r"""(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[^;])+""", re.DOTALL)
_MEMBER = re.compile(r"(.+)\[([^\[\]]+)\]")


def _assignments(text: str, pattern: re.Pattern[str] = _ASSIGNMENT) -> dict[str, str]:
    found = {}
    for item in filter(str.strip, pattern.findall(text)):
        key, equals, value = item.partition("=")
        if not equals or key.strip() in found:
            raise InvalidArgumentError(f"{shown(item)} must be KEY=VALUE, with each key once and ';' between")
        found[key.strip()] = value.strip()
    return found


def array_files(text: str) -> dict[str, tuple[Path, str | None]]:
    """The file and member for each key, from the likes of "x=a.npy;y=b.npz[name]"."""
    files: dict[str, tuple[Path, str | None]] = {}
    for key, value in _assignments(text, re.compile("[^;]+")).items():
        member = _MEMBER.fullmatch(value)
        files[key] = (Path(member[1]), member[2]) if member else (Path(value), None)
    return files


def read_array(path: Path, member: str | None) -> Array:
    name = repr(str(path))
    with path.open("rb") as file:
        if not file.peek(2).startswith(b"PK"):
            if member is not None:
                raise InvalidArgumentError(f"{name} is not an .npz file, so it has no [{member}]")
            return StoredArray(file, name).whole()
        with open_npz(file, name) as arrays:
            if member is None and len(arrays) == 1:
                (member,) = arrays
            if member is None or member not in arrays:
                raise InvalidArgumentError(f"name one of the arrays {listed(arrays)}, as in {path}[NAME]")
            return arrays[member].whole()


def read_expressions(text: str) -> dict[str, Any]:
    """The value of each key, from the likes of "x=[1, 2];y='text'"."""
    values = {}
    for key, expression in _assignments(text).items():
        try:
            values[key] = ast.literal_eval(expression)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            raise InvalidArgumentError(
                f"{shown(expression)} is not a literal such as [[1, 2]] or 'text', and code is never run;"
                " save an array with numpy.save and pass it with --inputs"
            ) from None
    return values


def read_examples(text: str, features: Mapping[str, list[Field]]) -> dict[str, Array]:
    """Serialized examples from the likes of 'x=[{"age": [22]}]', with the graph's dtypes where known."""
    feeds = {}
    for key, examples in read_expressions(text).items():
        if not isinstance(examples, list) or not all(isinstance(example, dict) for example in examples):
            raise InvalidArgumentError(f'the examples for {key!r} must be a list like [{{"age": [22]}}]')
        dtypes = {field.name: field.dtype for field in features.get(key, ())}
        names = dict.fromkeys(name for example in examples for name in example)
        columns = [_feature(name, [x.get(name, []) for x in examples], dtypes.get(name)) for name in names]
        feeds[key] = encode_examples(len(examples), columns)
    return feeds


def _dtype_for(kinds: set[type]) -> DType:
    if kinds & {str, bytes}:
        return STRING
    return FLOAT32 if float in kinds else INT64


def _feature(name: Any, cells: list[Any], dtype: DType | None) -> tuple[bytes, Array, Array]:
    lists = [cell if isinstance(cell, list) else [cell] for cell in cells]
    items = [item for items in lists for item in items]
    kinds = set(map(type, items))
    if dtype is None:
        dtype = _dtype_for(kinds)
    allowed = {str, bytes} if dtype == STRING else {int, float, bool}
    try:
        if not isinstance(name, str) or not kinds <= allowed:
            raise ValueError(f"it must hold {'text' if dtype == STRING else 'numbers'} only")
        if dtype == STRING:
            values = string_array([item.encode() if isinstance(item, str) else item for item in items])
        else:
            values = as_array(items, dtype)
        return name.encode(), values, np.cumsum([0, *map(len, lists)])
    except ValueError as error:
        raise InvalidArgumentError(f"the feature {name!r}: {error}") from None
