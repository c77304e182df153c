"""Matrix products that do not depend on how many threads BLAS has.

A run flushes denormals to zero, but BLAS's threads belong to the whole process and keep them. So a product
that may have met one is computed again, by the calling thread alone.
"""

from __future__ import annotations

from functools import cache
from typing import Any

import numpy as np

from tfless.ir.dtypes import Array
from tfless.native.threads.denormals import may_have_met_denormals
from tfless.resources.locking import Lockable

_LEAST_SHARED = 4096
"""BLAS does not share out a product of fewer multiplications than this."""

_THREAD_LIMIT = Lockable()
"""Held while BLAS is limited, so that each limit puts back the true number of threads."""


def product(a: Array, b: Array, out: Array | None = None) -> Array:
    """`np.matmul`."""
    result = np.matmul(a, b, out)
    depth = a.shape[-1]
    if result.size * depth < _LEAST_SHARED:
        return result
    # Reading the larger operand could take as long as the product itself.
    if not may_have_met_denormals(a if a.size < b.size else b, result, depth):
        return result
    with _THREAD_LIMIT.lock, _controller().limit(limits=1, user_api="blas"):
        return np.matmul(a, b, out)


@cache
def _controller() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
