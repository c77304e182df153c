"""What `predict` is given, as one array for each input; and its batches' results, joined."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import Array
from tfless.ir.signatures import Ragged, Sparse, TensorSpec
from tfless.keras.tensors import flatten
from tfless.runtime.feeds import as_tensor


def as_feeds(given: Any, keys: Any, specs: Mapping[str, TensorSpec]) -> dict[str, Any]:
    """`keys` are those of `specs`, in the structure that the model takes."""
    feeds = {}
    for key, value in _by_key(given, keys, specs).items():
        convert = _as_ragged if isinstance(specs[key].name, Ragged) else _as_array
        feeds[key] = convert(value, key, specs[key])
    return feeds


def _by_key(given: Any, keys: Any, specs: Mapping[str, TensorSpec]) -> dict[str, Any]:
    is_table = hasattr(given, "columns")
    if isinstance(given, Mapping) and isinstance(keys, Mapping) and keys.keys() <= given.keys():
        return _by_structure(given, keys, specs)
    if isinstance(given, Mapping) or (is_table and (len(specs) > 1 or isinstance(keys, Mapping))):
        if missing := [key for key in specs if key not in given]:
            raise InvalidArgumentError(f"these inputs are missing: {missing}")
        return {key: given[key] for key in specs}
    if len(specs) == 1:
        ((key, spec),) = specs.items()
        return {key: given[0] if _is_list_of_one_input(given, spec) else given}
    if isinstance(given, list | tuple):
        if len(given) == len(specs):
            return dict(zip(flatten(keys), given))
        if len(given) == len(keys) and not isinstance(keys, Mapping):
            return _by_structure(given, keys, specs)
    raise InvalidArgumentError(f"the model takes a list or dict of {len(specs)} inputs: {list(specs)}")


def _by_structure(given: Any, keys: Any, specs: Mapping[str, TensorSpec]) -> dict[str, Any]:
    feeds = {}
    for place in keys if isinstance(keys, Mapping) else range(len(keys)):
        part = keys[place]
        feeds.update(_by_key(given[place], part, {key: specs[key] for key in flatten(part)}))
    return feeds


def _is_list_of_one_input(given: Any, spec: TensorSpec) -> bool:
    """Tells `[batch]` from `[row]`. Keras takes the first only."""
    if isinstance(spec.name, Ragged):
        return isinstance(given, list) and len(given) == 1 and isinstance(given[0], Ragged)
    if not (isinstance(given, list | tuple) and len(given) == 1 and getattr(given[0], "ndim", 0) > 0):
        return False
    return spec.shape is None or given[0].ndim >= len(spec.shape) - (spec.shape[-1:] == (1,))


def _as_array(given: Any, key: str, spec: TensorSpec) -> Array:
    """Keras casts any number to the input's dtype, and adds or drops a last axis of size 1."""
    if hasattr(given, "toarray"):
        given = given.toarray()
    try:
        if spec.dtype.kind == "O":
            array = np.asarray(as_tensor(given, spec.dtype))
        else:
            array = _as_numbers(given).astype(spec.dtype, copy=False)
    except (ValueError, TypeError, InvalidArgumentError) as error:
        raise InvalidArgumentError(
            f"the input {key!r} cannot be made an array of its dtype: {error}"
        ) from None
    if spec.shape and array.ndim == len(spec.shape) + 1 and array.shape[-1] == 1:
        return array[..., 0]
    if spec.shape and array.ndim == len(spec.shape) - 1 and spec.shape[-1] == 1:
        return array[..., None]
    return array


def _as_ragged(given: Any, key: str, spec: TensorSpec) -> Ragged:
    """From a `Ragged`, or from rows of any lengths."""
    if isinstance(given, Ragged):
        return Ragged(_as_array(given.values, key, spec), np.asarray(given.row_splits, np.int64))
    rows = [_as_array(row, key, spec) for row in given]
    if not all(row.ndim for row in rows):
        raise InvalidArgumentError(f"the input {key!r} is ragged, so each of its rows must be a sequence")
    values = _as_array([value for row in rows for value in row], key, spec)
    return Ragged(values, np.cumsum([0, *map(len, rows)], dtype=np.int64))


def _as_numbers(given: Any) -> Array:
    """A DataFrame whose columns differ in dtype gives an array of objects."""
    array = np.asarray(given)
    if array.dtype.kind == "O":
        array = np.array(array.tolist())
    if array.dtype.kind in "OSUTMm":
        raise TypeError("it holds values that are not numbers")
    return array


def count_rows(feeds: Mapping[str, Any]) -> int:
    counts = {key: _length(tensor) for key, tensor in feeds.items()}
    distinct = set(counts.values())
    count = distinct.pop()
    if distinct or count is None:
        raise InvalidArgumentError(f"the inputs must have one number of rows, but they have {counts}")
    return count


def _length(tensor: Any) -> int | None:
    if isinstance(tensor, Ragged):
        return len(tensor.row_splits) - 1
    return len(tensor) if tensor.ndim else None


def take_rows(tensor: Any, start: int, count: int) -> Any:
    if not isinstance(tensor, Ragged):
        return tensor[start : start + count]
    splits = tensor.row_splits[start : start + count + 1]
    return Ragged(tensor.values[splits[0] : splits[-1]], splits - splits[0])


def join_batches(parts: Sequence[Any]) -> Any:
    first = parts[0]
    if len(parts) == 1:
        return first
    if isinstance(first, Ragged):
        lengths = np.concatenate([np.diff(part.row_splits) for part in parts])
        splits = np.concatenate([[0], np.cumsum(lengths)]).astype(first.row_splits.dtype)
        return Ragged(join_batches([part.values for part in parts]), splits)
    if isinstance(first, Sparse):
        return _join_sparse(parts)
    if len({np.shape(part)[1:] for part in parts}) > 1:
        raise InvalidArgumentError(
            "an output's shape differs between batches; give a batch_size that holds all"
        )
    return np.concatenate([np.atleast_1d(part) for part in parts])


def _join_sparse(parts: Sequence[Sparse]) -> Sparse:
    indices, rows = [], 0
    for part in parts:
        indices.append(part.indices.copy())
        indices[-1][:, 0] += rows
        rows += part.dense_shape[0]
    shape = np.max([part.dense_shape for part in parts], axis=0)
    shape[0] = rows
    return Sparse(np.concatenate(indices), np.concatenate([part.values for part in parts]), shape)
