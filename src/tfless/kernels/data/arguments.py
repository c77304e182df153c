"""Reading the inputs that dataset ops share."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import Array
from tfless.kernels.checks import scalar
from tfless.kernels.context import Context
from tfless.resources.datasets.base import Dataset, Spec
from tfless.resources.datasets.functions import Function, Versions

AUTOTUNE = -1


def as_dataset(handle: Any) -> Dataset:
    if not isinstance(handle, Dataset):
        raise InvalidArgumentError("the input is not a dataset")
    return handle


def declared_spec(context: Context) -> Spec:
    attrs = context.node.attrs
    return Spec(attrs.get("output_types") or attrs["Toutput_types"], attrs["output_shapes"])


def function_of(context: Context, attr: str, captured: Sequence[Any], types: str = "Targuments") -> Function:
    """A function of the node, with the tensors that it captured. The attribute `types` has their dtypes."""
    versions: dict[str, Versions] = context.state(dict)
    if attr not in versions:
        callee = context.callee(context.node.attrs[attr])
        versions[attr] = Versions(callee, callee.on_blocks)
    return Function(versions[attr], tuple(captured), context.node.attrs[types])


def positive(tensor: Array, what: str, *, automatic: int | None = None) -> int:
    """A scalar above zero. Where `automatic` is given, AUTOTUNE stands for it."""
    value = scalar(tensor, what)
    if value == AUTOTUNE and automatic is not None:
        return automatic
    if value <= 0:
        raise InvalidArgumentError(f"{what} is {value}, but must be greater than zero")
    return value
