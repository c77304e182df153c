"""Ops that make a tensor or pass one on."""

from __future__ import annotations

import time
from typing import Any

import numpy as np

from tfless.errors import FailedPreconditionError, InvalidArgumentError
from tfless.ir.dtypes import Array, DType, name_of, storage_dtype
from tfless.ir.facts import Shape, compatible, shape_text
from tfless.ir.op_defs import define_op
from tfless.kernels.registry import Effect, kernel
from tfless.resources.manager import Handle

IDENTITIES = frozenset(
    {
        "Identity", "RefIdentity", "StopGradient", "PreventGradient", "Snapshot", "DeepCopy",
        "GuaranteeConst", "PlaceholderWithDefault", "DebugGradientIdentity", "LoopCond",
    }
)  # fmt: skip


@kernel(*IDENTITIES, "IdentityN", effect=Effect.PURE)
def identity(tensor: Any) -> Any:
    return tensor


@kernel("Const", "HostConst")
def const(*, value: Array, dtype: DType) -> Array:
    if value.dtype != storage_dtype(dtype):
        raise InvalidArgumentError(f"the value is {name_of(value.dtype)}, not {name_of(dtype)}")
    return value


@kernel("NoOp")
def no_op() -> None:
    return None


@kernel("Timestamp")
def timestamp() -> np.float64:
    return np.float64(time.time())


@kernel("Placeholder", "PlaceholderV2")
def placeholder(*, dtype: DType, shape: Shape) -> None:
    raise InvalidArgumentError(f"this placeholder must be fed a {name_of(dtype)}{shape_text(shape)}")


@kernel("EnsureShape")
def ensure_shape(tensor: Array, *, shape: Shape) -> Array:
    if not compatible(tensor.shape, shape):
        raise InvalidArgumentError(f"the shape is not {shape_text(shape)}")
    return tensor


# Pure, because failing is all that it does; as a control input it is never dropped.
@kernel("Assert", effect=Effect.PURE)
def assert_(condition: Array, data: list[Array], *, summarize: int) -> None:
    if condition.ndim:
        raise InvalidArgumentError("the condition must be a scalar")
    if not condition:
        raise InvalidArgumentError("assertion failed: " + " ".join(_summary(x, summarize) for x in data))


def _summary(tensor: Array, most: int) -> str:
    shown = tensor.ravel()[: None if most < 0 else most].tolist()
    text = " ".join(repr(x.decode(errors="replace"))[1:-1] if isinstance(x, bytes) else str(x) for x in shown)
    return f"[{text}{'...' if len(shown) < tensor.size else ''}]"


define_op(
    "_ReadRef",
    ["ref: Ref(T)", "after: Tafter"],
    ["value: T"],
    {"T": "type", "Tafter": {"type": "list(type)", "default": []}},
)


@kernel("_ReadRef", effect=Effect.READS)
def read_ref(ref: Handle, after: list[Any]) -> Array:
    value = None if ref.resource is None else ref.resource.read()
    if value is None:
        raise FailedPreconditionError(f"the variable {ref.name!r} is not initialised")
    return value
