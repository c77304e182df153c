"""The tables of the functions that a model's op layers may name."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

Function = Callable[..., Any]
F = TypeVar("F", bound=Function)

KERAS_OPS: dict[str, Function] = {}
"""By the class of the `keras.ops` operation. Each takes the call's arguments, then the config as keywords."""

TF_FUNCTIONS: dict[str, Function] = {}
"""By the name under `tf.`. Each has TensorFlow's names for all its arguments but the first."""


def keras_op(*class_names: str) -> Callable[[F], F]:
    def register(function: F) -> F:
        KERAS_OPS.update(dict.fromkeys(class_names, function))
        return function

    return register


def tf_function(*symbols: str, v1: bool = False) -> Callable[[F], F]:
    """With `v1`, the function of that name in `tf.compat.v1` means the same."""

    def register(function: F) -> F:
        TF_FUNCTIONS.update(dict.fromkeys(symbols, function))
        if v1:
            TF_FUNCTIONS.update({f"compat.v1.{symbol}": function for symbol in symbols})
        return function

    return register
