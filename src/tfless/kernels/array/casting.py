"""Ops that change a tensor's dtype."""

from __future__ import annotations

from collections.abc import Callable
from operator import methodcaller

import numpy as np

from tfless.errors import UnimplementedError
from tfless.ir.dtypes import FLOAT32, Array, DType, is_float, name_of, storage_dtype
from tfless.kernels import checks
from tfless.kernels.array.values import limits
from tfless.kernels.registry import kernel, kernel_factory


@kernel_factory("Cast")
def cast(*, SrcT: DType, DstT: DType, Truncate: bool) -> Callable[[Array], Array]:
    source, target = storage_dtype(SrcT), storage_dtype(DstT)
    if SrcT == DstT or (source == target and not source.hasobject):
        return lambda x: x
    if source.hasobject or target.hasobject:
        raise UnimplementedError(f"{name_of(SrcT)} cannot be cast to {name_of(DstT)}")
    steps: list[Callable[[Array], Array]] = []
    if Truncate and (dropped := _dropped_bits(source, target)) > 0:
        steps.append(lambda x: _clear_low_bits(x, dropped))
    if source.kind == "c" and target.kind != "c":
        steps.append(np.real)
    if not source.isbuiltin == target.isbuiltin == 1 and source.itemsize <= 2 and is_float(source):
        # The extension dtypes do not all convert to each other.
        steps.append(methodcaller("astype", FLOAT32))
    convert = methodcaller("astype", target)

    def run(x: Array) -> Array:
        for step in steps:
            x = step(x)
        return convert(x)

    return run if steps else convert


def _dropped_bits(source: DType, target: DType) -> int:
    """How many bits of a float's mantissa the target has no room for."""
    if not all(is_float(dtype) or dtype.kind == "c" for dtype in (source, target)):
        return 0
    if target.name == "bfloat16" and source != FLOAT32:
        return 0  # TensorFlow rounds these whatever it is asked.
    return limits(source).nmant - limits(target).nmant


def _clear_low_bits(x: Array, count: int) -> Array:
    parts = np.ravel(x).view(x.real.dtype)
    cleared = (parts.view(f"u{parts.itemsize}") >> count << count).view(parts.dtype)
    return np.where(np.isnan(parts), parts, cleared).view(x.dtype).reshape(x.shape)


@kernel("Bitcast")
def bitcast(x: Array, *, type: DType) -> Array:
    target = storage_dtype(type)
    if x.itemsize == target.itemsize:
        return x.view(target)
    if x.itemsize > target.itemsize:
        return np.ravel(x).view(target).reshape((*x.shape, x.itemsize // target.itemsize))
    parts = target.itemsize // x.itemsize
    checks.require(x.shape[-1:] == (parts,), f"the last axis must have size {parts}")
    return np.ravel(x).view(target).reshape(x.shape[:-1])
