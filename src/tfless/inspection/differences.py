"""How far a result is from TensorFlow's."""

from __future__ import annotations

import math
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from tfless.batch.rows import shown
from tfless.ir.dtypes import Array, is_float
from tfless.ir.facts import Fact

_COARSE_TOLERANCES = {"float16": 4e-3, "bfloat16": 3e-2}
_SAME_ORDER = 4


class Failure(NamedTuple):
    """The outcome of a call that raised."""

    code: str
    message: str


Outcome: TypeAlias = list[Any] | Failure


class Tolerance(NamedTuple):
    """A float may be off by `relative` times itself, plus `absolute` times its tensor's scale.

    The scale is the largest finite magnitude in the tensor, or 1 if that is larger.
    """

    relative: float = 1e-4
    absolute: float = 1e-5


class Difference(NamedTuple):
    largest: float
    """The largest absolute difference between numbers; 0 for strings."""
    fault: str | None
    """What is beyond the tolerance, if anything."""
    beyond: int = 0
    """How many values are beyond the tolerance."""


class Spread(NamedTuple):
    """How far two sides are apart in one output, over all the calls."""

    largest: float = 0.0
    beyond: int = 0
    """How many values are beyond the tolerance."""

    def plus(self, other: Difference) -> Spread:
        return Spread(max(self.largest, other.largest), self.beyond + other.beyond)

    def accounts_for(self, ours: Spread) -> bool:
        """Whether TensorFlow's spread from itself is of the same order as ours from TensorFlow."""
        is_as_wide = ours.largest <= _SAME_ORDER * self.largest
        return is_as_wide and 0 < ours.beyond <= _SAME_ORDER * self.beyond


def as_array(result: Any) -> Array:
    array = np.array(result, object) if isinstance(result, bytes) else np.asarray(result)
    return array.view(array.dtype[0]) if array.dtype.names else array


def difference(ours: Any, theirs: Any, tolerance: Tolerance) -> Difference:
    """Integers and strings must be identical, and NaNs and infinities in the same places."""
    got, want = as_array(ours), as_array(theirs)
    if (got.dtype, got.shape) != (want.dtype, want.shape):
        return Difference(math.inf, f"it is {Fact(got.dtype, got.shape)}, not {Fact(want.dtype, want.shape)}")
    if is_float(want.dtype) or want.dtype.kind == "c":
        gaps, excess = _float_gaps(got, want, tolerance)
    else:
        excess = np.asarray(got != want, np.float64)
        gaps = (
            np.zeros(got.shape) if got.dtype.kind == "O" else np.abs(got.astype(object) - want.astype(object))
        )
    largest = float(np.max(gaps, initial=0))
    if not (count := int(np.count_nonzero(excess > 0))):
        return Difference(largest, None)
    worst = np.unravel_index(np.argmax(excess), got.shape)
    values = f"{shown(got[worst])} in tfless and {shown(want[worst])} in TensorFlow"
    place = f"{count:,} of {got.size:,} values differ; at {list(map(int, worst))}, " if got.ndim else ""
    return Difference(largest, f"{place}it is {values}", count)


def _float_gaps(got: Array, want: Array, tolerance: Tolerance) -> tuple[Array, Array]:
    """The differences, and by how much each is too large."""
    coarse = _COARSE_TOLERANCES.get(want.dtype.name, 0.0)
    wide = np.complex128 if want.dtype.kind == "c" else np.float64
    with np.errstate(all="ignore"):
        got, want = got.astype(wide), want.astype(wide)
        is_same = (got == want) | (np.isnan(got) & np.isnan(want))
        gaps = np.where(is_same, 0, np.nan_to_num(np.abs(got - want), nan=np.inf, posinf=np.inf))
        sizes = np.where(np.isfinite(want), np.abs(want), 0)
        scale = np.max(sizes, initial=1)
        return gaps, gaps - max(tolerance.relative, coarse) * sizes - max(tolerance.absolute, coarse) * scale
