"""Write src/tfless/ir/op_defs.jsonl from the op registry of the installed TensorFlow."""

from __future__ import annotations

import json
import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import tensorflow as tf
from tensorflow.core.framework import op_def_pb2
from tensorflow.python.client import pywrap_tf_session

TARGET = Path(__file__).parents[1] / "src/tfless/ir/op_defs.jsonl"
PRIVATE_OPS = {"_Arg", "_FusedConv2D", "_FusedDepthwiseConv2dNative", "_FusedMatMul"}
FIELDS = {"string": "s", "int": "i", "float": "f", "bool": "b"}


def spell_arg(arg: Any) -> str:
    kind = arg.type_attr or arg.type_list_attr or tf.as_dtype(arg.type).name
    if arg.number_attr:
        kind = f"{arg.number_attr} * {kind}"
    return f"{arg.name}: Ref({kind})" if arg.is_ref else f"{arg.name}: {kind}"


def spell_item(kind: str, item: Any) -> Any:
    if kind == "string":
        return item.decode()
    if kind == "type":
        return tf.as_dtype(item).name if item else None
    if kind == "shape":
        return None if item.unknown_rank else [None if dim.size < 0 else dim.size for dim in item.dim]
    if kind == "tensor":
        array = tf.make_ndarray(item)
        return {"dtype": tf.as_dtype(item.dtype).name, "shape": array.shape, "values": array.tolist()}
    if kind == "func":
        return None
    return str(item) if kind == "float" and not math.isfinite(item) else item


def spell_value(kind: str, value: Any) -> Any:
    if kind.startswith("list("):
        kind = kind[5:-1]
        return [spell_item(kind, item) for item in getattr(value.list, FIELDS.get(kind, kind))]
    return spell_item(kind, getattr(value, FIELDS.get(kind, kind)))


def spell_attr(attr: Any) -> Any:
    spec: dict[str, Any] = {"type": attr.type}
    if attr.HasField("default_value"):
        spec["default"] = spell_value(attr.type, attr.default_value)
    if attr.HasField("allowed_values"):
        kind = attr.type if attr.type.startswith("list(") else f"list({attr.type})"
        spec["allowed"] = spell_value(kind, attr.allowed_values)
    if attr.has_minimum:
        spec["minimum"] = attr.minimum
    return spec if len(spec) > 1 else attr.type


def registered_ops() -> dict[str, Any]:
    buffer = pywrap_tf_session.TF_GetAllOpList()
    return {op.name: op for op in op_def_pb2.OpList.FromString(pywrap_tf_session.TF_GetBuffer(buffer)).op}


def spell_ops(ops: Iterable[Any]) -> str:
    rows = [
        [
            op.name,
            [spell_arg(arg) for arg in op.input_arg],
            [spell_arg(arg) for arg in op.output_arg],
            {attr.name: spell_attr(attr) for attr in op.attr},
            op.is_stateful,
        ]
        for op in sorted(ops, key=lambda op: op.name)
        if not op.name.startswith("_") or op.name in PRIVATE_OPS
    ]
    return "".join(json.dumps(row, separators=(",", ":")) + "\n" for row in rows)


if __name__ == "__main__":
    TARGET.write_text(spell_ops(registered_ops().values()))
