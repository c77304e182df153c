"""Keras's activation functions, by name."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, TypeAlias

from tfless.builder.arguments import build
from tfless.builder.operands import Operand
from tfless.builder.scope import Scope
from tfless.errors import UnimplementedError
from tfless.ir.dtypes import INT32
from tfless.keras.calling import apply_layer
from tfless.keras.config import Config
from tfless.keras.tensors import cast, size_of
from tfless.keras.weights import Weights

Activation: TypeAlias = Callable[[Scope, Operand], Operand]


def activate(
    scope: Scope, config: Config, x: Operand, key: str = "activation", weights: Weights | None = None
) -> Operand:
    """Apply the activation that the config has under `key`. One that is a layer may have `weights`."""
    stored = config.get(key)
    if (name := activation_name(stored)) is None:
        own = Weights.none(scope) if weights is None else weights.child(key)
        return apply_layer(scope, config.nested(stored), own, x)
    if (function := find_activation(name, config)) is None:
        raise UnimplementedError(f"its activation {name!r} is not built in, nor in custom_objects")
    return function(scope, x)


def activation_name(stored: Any) -> str | None:
    """The name of a stored activation function, or None for a layer that is used as one."""
    if not isinstance(stored, dict):
        return stored or "linear"
    if stored["class_name"] == "__lambda__":
        return "<lambda>"
    return stored["config"] if isinstance(stored["config"], str) else None


def find_activation(name: str, config: Config) -> Activation | None:
    objects = config.origin.custom_objects
    custom = objects.get(name, objects.get(name.rpartition(">")[2], name))
    if not isinstance(custom, str):
        return custom
    if name not in objects and config.version < _SINCE.get(name, (0, 0)):
        return None
    older = {} if config.is_keras3 else _BEFORE_KERAS_3
    return older.get(custom) or ACTIVATIONS.get(custom)


def clip(scope: Scope, x: Operand, low: float, high: float) -> Operand:
    return build(scope, "Maximum", build(scope, "Minimum", x, high), low)


def keep_where(scope: Scope, condition: Operand, x: Operand) -> Operand:
    return build(scope, "SelectV2", condition, x, 0)


def leaky_relu(scope: Scope, x: Operand, slope: float = 0.2) -> Operand:
    return build(scope, "LeakyRelu", x, alpha=slope)


def elu(scope: Scope, x: Operand, alpha: float = 1.0) -> Operand:
    y = build(scope, "Elu", x)
    return y if alpha == 1 else build(scope, "SelectV2", x > 0, y, y * alpha)


def gelu(scope: Scope, x: Operand, approximate: bool = False) -> Operand:
    if approximate:
        inner = math.sqrt(2 / math.pi) * (x + 0.044715 * (x * x * x))
        return 0.5 * x * (1 + build(scope, "Tanh", inner))
    return 0.5 * x * build(scope, "Erfc", x * -math.sqrt(0.5))


def silu(scope: Scope, x: Operand) -> Operand:
    return x * build(scope, "Sigmoid", x)


def hard_sigmoid(scope: Scope, x: Operand) -> Operand:
    return build(scope, "Relu6", x + 3) / 6


def hard_silu(scope: Scope, x: Operand) -> Operand:
    return x * build(scope, "Relu6", x + 3) / 6


def celu(scope: Scope, x: Operand, alpha: float = 1.0) -> Operand:
    return build(scope, "Relu", x) + alpha * build(scope, "Expm1", build(scope, "Minimum", x, 0) / alpha)


def glu(scope: Scope, x: Operand, axis: int = -1) -> Operand:
    values, gates = build(scope, "Split", axis, x, num_split=2).operation.outputs
    return values * build(scope, "Sigmoid", gates)


def sparse_plus(scope: Scope, x: Operand) -> Operand:
    middle = build(scope, "Square", x + 1) / 4
    return keep_where(scope, x > -1, build(scope, "SelectV2", x < 1, middle, x))


def sparsemax(scope: Scope, x: Operand) -> Operand:
    """The projection of each row onto the probability simplex."""
    size = size_of(scope, x, -1)
    ordered = build(scope, "TopKV2", x, size)
    ranks = cast(scope, build(scope, "Range", 1, size + 1, 1, Tidx=INT32), x.dtype)
    in_support = ordered * ranks > build(scope, "Cumsum", ordered, -1) - 1
    count = build(scope, "Sum", cast(scope, in_support, x.dtype), -1, keep_dims=True)
    total = build(scope, "Sum", keep_where(scope, in_support, ordered), -1, keep_dims=True)
    return build(scope, "Relu", x - (total - 1) / count)


def _op(name: str) -> Activation:
    return lambda scope, x: build(scope, name, x)


ACTIVATIONS: dict[str, Activation] = {
    "celu": celu,
    "elu": elu,
    "exponential": _op("Exp"),
    "gelu": gelu,
    "glu": glu,
    "hard_shrink": lambda scope, x: keep_where(scope, abs(x) > 0.5, x),
    "hard_sigmoid": hard_sigmoid,
    "hard_silu": hard_silu,
    "hard_swish": hard_silu,
    "hard_tanh": lambda scope, x: clip(scope, x, -1, 1),
    "leaky_relu": leaky_relu,
    "linear": lambda scope, x: x,
    "log_sigmoid": lambda scope, x: -build(scope, "Softplus", -x),
    "log_softmax": _op("LogSoftmax"),
    "log_softmax_v2": _op("LogSoftmax"),
    "mish": lambda scope, x: x * build(scope, "Tanh", build(scope, "Softplus", x)),
    "relu": _op("Relu"),
    "relu6": _op("Relu6"),
    "selu": _op("Selu"),
    "sigmoid": _op("Sigmoid"),
    "silu": silu,
    "soft_shrink": lambda scope, x: x - clip(scope, x, -0.5, 0.5),
    "softmax": _op("Softmax"),
    "softmax_v2": _op("Softmax"),
    "softplus": _op("Softplus"),
    "softsign": _op("Softsign"),
    "sparse_plus": sparse_plus,
    "sparse_sigmoid": lambda scope, x: clip(scope, 0.5 * (x + 1), 0, 1),
    "sparsemax": sparsemax,
    "squareplus": lambda scope, x: (x + build(scope, "Sqrt", x * x + 4)) / 2,
    "swish": silu,
    "tanh": _op("Tanh"),
    "tanh_shrink": lambda scope, x: x - build(scope, "Tanh", x),
}

_BEFORE_KERAS_3: dict[str, Activation] = {"hard_sigmoid": lambda scope, x: clip(scope, x * 0.2 + 0.5, 0, 1)}

_SINCE = {
    "gelu": (2, 4),
    **dict.fromkeys(("celu", "glu", "hard_shrink", "hard_silu", "hard_swish", "hard_tanh"), (3, 0)),
    **dict.fromkeys(("soft_shrink", "sparse_plus", "sparse_sigmoid", "sparsemax", "squareplus"), (3, 0)),
}
"""In an older file, such a name is that of its author's function, whose formula may be another."""
