"""Layers that are one function: of `keras.ops` in Keras 3, and of TensorFlow in Keras 2."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from google.protobuf import json_format

from tfless.builder.arguments import add_op, build
from tfless.builder.operands import Operand
from tfless.builder.scope import Scope
from tfless.errors import DataLossError, UnimplementedError
from tfless.formats.attrs import decode_attrs
from tfless.formats.protos import message_class, parse_message
from tfless.ir.dtypes import INT64
from tfless.ir.op_defs import op_def
from tfless.ir.signatures import Ragged, Sparse
from tfless.keras.config import Config
from tfless.keras.operations import (  # noqa: F401  (they fill the registry)
    algebra,
    arranging,
    elementwise,
    indexing,
    neural,
    pictures,
    raw,
    reductions,
    signals,
)
from tfless.keras.operations.registry import KERAS_OPS, TF_FUNCTIONS, Function
from tfless.keras.ragged import from_padded, to_padded, values_of
from tfless.keras.table import layer
from tfless.keras.tensors import cast, flatten, map_nest, size_of
from tfless.keras.weights import Weights

_NEWER_NAMES = {
    "keep_dims": "keepdims",
    "reduction_indices": "axis",
    "dimension": "axis",
    "dim": "axis",
    "squeeze_dims": "axis",
    "filter": "filters",
    "stride": "strides",
    "rate": "dilations",
}
"""TensorFlow's other names for arguments, which count where a function has no argument of that name."""
_UNNEEDED = ("name", "use_cudnn_on_gpu")


def _call(scope: Scope, function: Function, args: Sequence[Any], keywords: Mapping[str, Any]) -> Any:
    """The function adds its ops beside its operands, so they are first brought into this layer's scope."""

    def entered(x: Any) -> Any:
        if isinstance(x, Ragged | Sparse):
            raise UnimplementedError("its input is ragged or sparse")
        return build(scope, "Identity", x) if isinstance(x, Operand) else x

    parameters = inspect.signature(function).parameters
    if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values()):
        unknown = [key for key in keywords if key not in parameters and key != "data_format"]
        if given := [key for key in unknown if keywords[key] is not None]:
            raise UnimplementedError(f"these arguments are not supported: {', '.join(map(repr, given))}")
        keywords = {key: value for key, value in keywords.items() if key not in unknown}
    return function(*map_nest(entered, args), **map_nest(entered, keywords))


@layer(*(f"ops.{name}" for name in KERAS_OPS), keys=None, verbatim=True)
def keras_operation(scope: Scope, config: Config, weights: Weights, /, *args: Any, **keywords: Any) -> Any:
    options = {key: value for key, value in config.items() if key != "name"}
    return _call(scope, KERAS_OPS[config.class_name], args, options | keywords)


@layer(*(f"tf.{symbol}" for symbol in TF_FUNCTIONS), keys="function", verbatim=True)
def tensorflow_function(
    scope: Scope, config: Config, weights: Weights, /, *args: Any, **keywords: Any
) -> Any:
    symbol = config["function"]
    parameters = inspect.signature(TF_FUNCTIONS[symbol]).parameters
    given = {}
    for key, value in keywords.items():
        if value is not None and key not in _UNNEEDED:
            is_renamed = key not in parameters and _NEWER_NAMES.get(key) in parameters
            given[_NEWER_NAMES[key] if is_renamed else key] = value
    return _call(scope, TF_FUNCTIONS[symbol], args, given)


@layer("TensorFlowOpLayer", keys="node_def constants", casts=False)
def tensorflow_op(scope: Scope, config: Config, weights: Weights, inputs: Any) -> Any:
    """Up to TensorFlow 2.3: one node of a graph, with the values of those of its inputs that are constant."""
    node = _node_def(config["node_def"])
    definition = op_def(node.op)
    attrs = {name: value for name, value in decode_attrs(node.attr).items() if not name.startswith("_")}
    operands = flatten(inputs)
    for position, value in sorted((int(key), x) for key, x in (config.get("constants") or {}).items()):
        operands.insert(position, value)
    if len(operands) != sum(arg.count(attrs) for arg in definition.inputs):
        raise DataLossError(f"its {node.op} does not take {len(operands)} inputs")
    outputs = add_op(scope, definition, definition.group_inputs(operands, attrs), attrs).outputs
    return outputs[0] if len(outputs) == 1 else outputs


def _node_def(stored: Any) -> Any:
    if isinstance(stored, str):
        return parse_message("tensorflow.NodeDef", stored.encode(), DataLossError)
    try:
        return json_format.ParseDict(stored, message_class("tensorflow.NodeDef")())
    except json_format.ParseError as error:
        raise DataLossError(f"its node_def is malformed: {error}") from None


def _from_lengths(scope: Scope, values: Operand, row_lengths: Operand, validate: bool = True) -> Ragged:
    ends = build(scope, "Cumsum", cast(scope, row_lengths, INT64), 0)
    return Ragged(values, build(scope, "Pad", ends, [[1, 0]]))


def _from_tensor(scope: Scope, x: Operand, lengths: Any = None, padding: Any = None) -> Ragged:
    """A row ends at its length, or after its last value that is not padding."""
    places = build(scope, "Range", 0, size_of(scope, x, 1), 1)
    if padding is not None:
        lengths = build(
            scope, "Max", build(scope, "SelectV2", build(scope, "Equal", x, padding), 0, places + 1), 1
        )
    if lengths is None:
        lengths = build(scope, "Fill", [size_of(scope, x, 0)], size_of(scope, x, 1))
    return from_padded(scope, x, places < cast(scope, lengths, places.dtype)[:, None])


def _to_tensor(scope: Scope, x: Ragged, default_value: Any = None, shape: Any = None) -> Operand:
    if shape is not None and shape[0] is not None:
        raise UnimplementedError("its shape sets the number of rows")
    return to_padded(scope, x, shape[1] if shape else None, default_value)


_MEMBERS: dict[str, Callable[..., Any]] = {
    "values": lambda scope, x: x.values,
    "indices": lambda scope, x: x.indices,
    "dense_shape": lambda scope, x: x.dense_shape,
    "flat_values": lambda scope, x: values_of(x),
    "row_splits": lambda scope, x: x.row_splits,
    "row_starts": lambda scope, x: x.row_splits[:-1],
    "row_limits": lambda scope, x: x.row_splits[1:],
    "row_lengths": lambda scope, x: x.row_splits[1:] - x.row_splits[:-1],
    "nrows": lambda scope, x: build(scope, "Size", x.row_splits, out_type=INT64) - 1,
    "with_values": lambda scope, x, new_values: x._replace(values=new_values),
    "to_tensor": _to_tensor,
    "from_tensor": _from_tensor,
    "from_row_lengths": _from_lengths,
    "from_row_splits": lambda scope, values, row_splits, validate=True: Ragged(values, row_splits),
}
"""The properties and methods of ragged and sparse tensors."""


def _member(name: str) -> Callable[..., Any]:
    if name not in _MEMBERS:
        raise UnimplementedError(f"{name!r} of a ragged or sparse tensor is not supported")
    return _MEMBERS[name]


@layer("InstanceProperty", "InstanceMethod", keys="attr_name", verbatim=True)
def instance_member(
    scope: Scope, config: Config, weights: Weights, x: Any, args: Sequence[Any] = (), kwargs: Any = None
) -> Any:
    return _member(config["attr_name"])(scope, x, *args, **kwargs or {})


@layer("ClassMethod", keys="cls_symbol method_name", verbatim=True)
def class_method(
    scope: Scope, config: Config, weights: Weights, args: Sequence[Any], kwargs: Any = None
) -> Any:
    return _member(config["method_name"])(scope, *args, **kwargs or {})
