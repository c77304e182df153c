"""Adds to a GraphDef a node of any op, with attributes and inputs that fit its definition and little else."""

from functools import cache
from random import Random
from typing import Any

import numpy as np

from tfless.formats.attrs import encode_attrs
from tfless.formats.protos import Message
from tfless.ir import dtypes
from tfless.ir.dtypes import DType
from tfless.ir.graph import FunctionRef
from tfless.ir.op_defs import REQUIRED, AttrDef, op_def, tensorflow_op_names
from tfless.kernels.registry import all_kernels
from tools.fuzz.mutation import FLOATS, TEXTS, integer

_COMMON_DTYPES = ("float32", "int32", "int64", "string", "bool")


@cache
def supported_ops() -> list[str]:
    return sorted(set(tensorflow_op_names()) & set(all_kernels()))


class Grower:
    """Sizes and ranks are mostly drawn once for the whole node, so that its inputs often agree."""

    def __init__(self, rng: Random, graph: Message, handles: dict[DType, list[str]]) -> None:
        self.rng, self.graph, self.handles = rng, graph, handles
        self.size, self.rank = rng.choice((1, 2, 2, 3, 4)), rng.choice((1, 1, 2, 2, 3, 4, 4))
        self.feeds: dict[str, Any] = {}

    def add(self, op: str) -> list[str]:
        """Gives the new node's fetches."""
        definition, rng = op_def(op), self.rng
        counts = {arg.number_attr for arg in (*definition.inputs, *definition.outputs)}
        attrs = {
            name: self.size if name in counts else self._attr(attr)
            for name, attr in definition.attrs.items()
            if attr.default is REQUIRED or rng.random() < 0.2
        }
        complete = definition.defaults | attrs
        inputs = [
            self._input(dtype, arg.is_ref) for arg in definition.inputs for dtype in arg.dtypes(complete)
        ]
        name, fetches = self._node(op, inputs, attrs), []
        for port, dtype in enumerate(dtype for arg in definition.outputs for dtype in arg.dtypes(complete)):
            if "Dataset" in op and dtype == dtypes.VARIANT:
                spec = {"output_types": complete.get("output_types", [dtypes.STRING])}
                spec["output_shapes"] = complete.get("output_shapes", [None] * len(spec["output_types"]))
                fetches.append(self._node("DatasetToSingleElement", [f"{name}:{port}"], spec))
            elif dtype is not None and not dtypes.is_opaque(dtype):
                fetches.append(f"{name}:{port}")
        return fetches or [name]

    def _node(self, op: str, inputs: list[str], attrs: dict[str, Any]) -> str:
        node = self.graph.node.add(name=f"grown{len(self.graph.node)}", op=op, input=inputs)
        encode_attrs(node.attr, attrs, op_def(op))
        return node.name

    def _attr(self, attr: AttrDef) -> Any:
        if not attr.type.startswith("list("):
            return self._item(attr.type, attr.allowed)
        length = self.rng.choice((self.size, self.rank, 4 if attr.type == "list(int)" else 1, 1))
        return [self._item(attr.type[5:-1], attr.allowed) for _ in range(length)]

    def _item(self, kind: str, allowed: tuple[str, ...]) -> Any:
        rng = self.rng
        match kind:
            case "type":
                common = [name for name in _COMMON_DTYPES if name in allowed or not allowed]
                return dtypes.from_name(
                    rng.choice(common if common and rng.random() < 0.7 else allowed or common)
                )
            case "int":
                return self._integer()
            case "float":
                return rng.choice(FLOATS)
            case "bool":
                return rng.random() < 0.5
            case "string":
                return rng.choice(allowed or TEXTS)
            case "shape":
                return rng.choice((None, self._shape(), (None,), (abs(integer(rng)) % 2**63,)))
            case "func":
                return FunctionRef(
                    rng.choice([f.signature.name for f in self.graph.library.function] or ["f"]), {}
                )
        return self._tensor(dtypes.INT32)

    def _integer(self) -> int:
        return integer(self.rng) if self.rng.random() < 0.3 else self.rng.choice((0, 1, 1, self.size))

    def _shape(self) -> tuple[int, ...]:
        rank = self.rng.choice((0, 0, 1, 1, 2, self.rank, self.rank))
        return tuple(self.size if self.rng.random() < 0.85 else self.rng.randrange(4) for _ in range(rank))

    def _tensor(self, dtype: DType) -> Any:
        shape, storage = self._shape(), dtypes.storage_dtype(dtype)
        places = range(int(np.prod(shape)))
        if storage == dtypes.STRING:
            return dtypes.string_array([self.rng.choice(TEXTS).encode() for _ in places], shape)
        items = [self._integer() if storage.kind in "iub" else self.rng.choice(FLOATS) for _ in places]
        with np.errstate(all="ignore"):
            return np.array(items).astype(storage).reshape(shape)

    def _input(self, dtype: DType | None, is_ref: bool) -> str:
        dtype = dtypes.INT32 if dtype is None else dtype
        if dtypes.is_opaque(dtype):
            return self.rng.choice(self.handles.get(dtype) or ["absent"])
        value = self._tensor(dtype)
        if self.rng.random() < 0.5:
            name = self._node("Const", [], {"dtype": dtype, "value": value})
        else:
            name = self._node(
                "Placeholder", [], {"dtype": dtype, "shape": self.rng.choice((None, value.shape))}
            )
            self.feeds[f"{name}:0"] = value
        if not is_ref:
            return name
        variable = self._node("VariableV2", [], {"dtype": dtype, "shape": value.shape})
        return self._node("Assign", [variable, name], {"T": dtype})
