"""Calls one layer: finds its function, checks its config, and sees to dtypes, masks and errors."""

from __future__ import annotations

import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

from tfless.builder.operands import Operand
from tfless.builder.scope import Scope
from tfless.errors import DataLossError, InvalidArgumentError, OpError, UnimplementedError
from tfless.ir.dtypes import DType, is_float
from tfless.ir.signatures import Ragged, Sparse
from tfless.keras.config import Config
from tfless.keras.ragged import mask_of_rows, to_dense, to_padded
from tfless.keras.table import Entry, LayerFunction, find_layer
from tfless.keras.tensors import cast, flatten, map_nest, mask_of, with_mask
from tfless.keras.weights import Call, Weights, node_name

_COMMON_KEYS = frozenset(
    {"name", "trainable", "dtype", "autocast", "dynamic", "batch_input_shape", "input_shape", "seed"}
)
_ON_RAGGED_VALUES = ("Activation", "Dense", "Dropout", "Embedding", "Identity")
_ALREADY_NAMED = ("the layer ", "the model ")
_TRAINING_SUFFIXES = ("_initializer", "_regularizer", "_constraint")


def apply_layer(scope: Scope, config: Config, weights: Weights, /, *args: Any, **keywords: Any) -> Any:
    """The outputs of one call of a layer, built in a sub-scope with its name."""
    with blaming(config):
        entry = entry_of(config)
        if entry is None:
            raise UnimplementedError("it is not built in, and custom_objects has no entry for it")
        if unknown := unknown_keys(config, entry):
            raise UnimplementedError(f"these config keys are not supported: {', '.join(map(repr, unknown))}")
        scope = scope.with_sub_scope(node_name(config.name))
        if not config.is_op:
            weights = weights.store.holder_of(config, weights)
            weights.bind(config)
        training = keywords.pop("training", None)
        if entry.verbatim:
            outputs = entry.function(scope, config, weights, *args, **keywords)
            weights.calls.append(Call([x for x in flatten(args) if isinstance(x, Operand)], outputs))
            return outputs
        parameters = _parameters(entry.function)
        has_mask_argument = "mask" in keywords
        mask = keywords.pop("mask", None)
        inputs, *others = args or [_first_argument(parameters, keywords)]
        if not entry.composite:
            if isinstance(inputs, Ragged) and config.class_name in _ON_RAGGED_VALUES:
                return inputs._replace(values=apply_layer(scope, config, weights, inputs.values).as_output())
            inputs = map_nest(lambda x: _as_dense(scope, config, x), inputs)
        if entry.casts:
            inputs, others = _cast_floats(scope, [inputs, others], config.compute_dtype)
            if config.is_keras3:
                keywords = _cast_floats(scope, keywords, config.compute_dtype)
        if not any(item is not None for item in flatten(mask)):
            mask = _masks_of(inputs)
        is_passed = parameters[1 : 1 + len(others)]
        if "mask" in parameters and "mask" not in is_passed and (mask is not None or has_mask_argument):
            keywords["mask"] = mask
        if "training" in parameters and "training" not in is_passed:
            keywords["training"] = bool(training)
        outputs = entry.function(scope, config, weights, inputs, *others, **keywords)
        if entry.keeps_mask and isinstance(mask, Operand):
            outputs = map_nest(lambda y: with_mask(y, mask) if isinstance(y, Operand) else y, outputs)
    weights.calls.append(Call(inputs, outputs))
    return outputs


def _as_dense(scope: Scope, config: Config, x: Any) -> Any:
    if not isinstance(x, Ragged):
        return to_dense(scope, x) if isinstance(x, Sparse) else x
    if config.class_name != "GlobalAveragePooling1D":
        raise UnimplementedError("its input is ragged")
    return with_mask(to_padded(scope, x), mask_of_rows(scope, x))


def entry_of(config: Config) -> Entry | None:
    """The user's function for the layer, or else the built-in one."""
    custom = config.custom_object
    if custom is None:
        return find_layer(config.table_key) if config.is_built_in else None
    if isinstance(custom, str):
        if (entry := find_layer(custom)) is None:
            raise InvalidArgumentError(f"custom_objects names {custom!r}, which is not a built-in layer")
        return entry._replace(keys=None)
    if isinstance(custom, type) or not callable(custom):
        raise InvalidArgumentError(
            "its entry in custom_objects must be a function of (scope, config, weights, inputs)"
            f" that builds tfless.ops, not {custom!r:.60}"
        )
    return Entry(custom, composite=True)


def unknown_keys(config: Config, entry: Entry) -> list[str]:
    """Keras adds each new option with None for "as before", so such a key cannot change the answer."""
    if entry.keys is None:
        return []
    others = [key for key in config if key not in entry.keys and key not in _COMMON_KEYS]
    return [key for key in others if config[key] is not None and not key.endswith(_TRAINING_SUFFIXES)]


@contextmanager
def blaming(config: Config) -> Iterator[None]:
    """Name the layer in an error. Python's own errors come of a config that Keras cannot have written."""
    try:
        yield
    except OpError as error:
        if not str(error).startswith(_ALREADY_NAMED):
            error.args = (f"{config}: {error}",)
        raise
    except (TypeError, ValueError, LookupError, AttributeError, ArithmeticError, RecursionError) as error:
        if callable(config.custom_object):
            raise InvalidArgumentError(f"{config}: its entry in custom_objects raised {error!r}") from error
        raise DataLossError(f"{config}: its config or call is malformed: {error!r}") from error


@lru_cache(1024)
def _parameters(function: LayerFunction) -> list[str]:
    """The names of the parameters after `scope`, `config` and `weights`."""
    return list(inspect.signature(function).parameters)[3:]


def _first_argument(parameters: list[str], keywords: dict[str, Any]) -> Any:
    """Take out the first argument of a call that gave all of them by name."""
    return keywords.pop(parameters[0] if parameters[0] in keywords else next(iter(keywords)))


def _cast_floats(scope: Scope, nest: Any, dtype: DType) -> Any:
    def cast_float(x: Any) -> Any:
        return cast(scope, x, dtype) if isinstance(x, Operand) and is_float(x.dtype) else x

    return map_nest(cast_float, nest) if is_float(dtype) else nest


def _masks_of(inputs: Any) -> Any:
    """The masks in the structure of the inputs, or None if none has one."""
    return map_nest(mask_of, inputs) if any(mask_of(x) is not None for x in flatten(inputs)) else None
