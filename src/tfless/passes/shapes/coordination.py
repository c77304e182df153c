"""Shape rules for mutexes, barriers and maps of sparse tensors."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from tfless.ir.dtypes import DType
from tfless.ir.facts import Fact, Shape, refine
from tfless.passes.inference import shape_rule


@shape_rule("MutexV2", "MutexLock", "BarrierReadySize", "BarrierIncompleteSize", "AddSparseToTensorsMap")
def scalar(*inputs: Fact) -> Shape:
    return ()


@shape_rule("Barrier")
def string_handle() -> Shape:
    return (2,)


@shape_rule("BarrierTakeMany")
def take_many(handle: Fact, count: Fact, *, component_types: Sequence[DType]) -> tuple[Any, ...]:
    refine(count.shape, ())
    return (None,), (None,), [None] * len(component_types)


@shape_rule("AddManySparseToTensorsMap")
def add_many(*inputs: Fact) -> Shape:
    return (None,)


@shape_rule("TakeManySparseFromTensorsMap")
def take_sparse(handles: Fact) -> tuple[Shape, ...]:
    refine(handles.shape, (None,))
    return (None, None), (None,), (None,)
