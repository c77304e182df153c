"""The Stage ops."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from tfless.ir.dtypes import Array, DType
from tfless.kernels.checks import non_negative
from tfless.kernels.context import Context
from tfless.kernels.registry import kernel
from tfless.kernels.state.names import check_names
from tfless.resources.queues import StagingArea
from tfless.resources.runs import Waiting
from tfless.resources.tensors import check_components


def _area(context: Context) -> StagingArea:
    """The first node to run makes it, with that node's bounds."""
    attrs = context.node.attrs
    check_names(attrs["container"], attrs["shared_name"])
    handle = context.host.resources.handle(
        attrs["container"], attrs["shared_name"] or context.name, StagingArea
    )
    return handle.get_or_create(StagingArea, lambda: StagingArea(attrs["capacity"], attrs["memory_limit"]))


@kernel("Stage")
def stage(values: list[Any], *, context: Context) -> Waiting[None]:
    yield from _area(context).put(tuple(values))


@kernel("Unstage")
def unstage(*, dtypes: Sequence[DType], context: Context) -> Waiting[Sequence[Any]]:
    return check_components((yield from _area(context).get()), dtypes)


@kernel("StagePeek")
def peek(index: Array, *, dtypes: Sequence[DType], context: Context) -> Waiting[Sequence[Any]]:
    place = non_negative(index, "index")
    return check_components((yield from _area(context).peek(place)), dtypes)


@kernel("StageSize")
def size(*, context: Context) -> np.int32:
    return np.int32(len(_area(context).items))


@kernel("StageClear")
def clear(*, context: Context) -> None:
    _area(context).clear()
