"""What the nodes of a dataset's functions keep for the length of one pass over the data.

TensorFlow makes these functions afresh whenever an iterator starts, so their seeded random ops start again.
"""

from __future__ import annotations

import itertools
import zlib
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from typing import Any, TypeVar

import numpy as np

from tfless.ir.op_defs import attr_bytes
from tfless.resources import philox

T = TypeVar("T")


class Pass:
    """One pass over a dataset. Ops that have no seeds get them from `seed`, so the pass can be repeated."""

    def __init__(self, seed: int | None = None) -> None:
        self.seed = philox.random_seed() if seed is None else seed
        self.states: dict[str, Any] = {}
        """By node name."""
        self._requests: dict[str, Iterator[int]] = {}

    def seeds_for(self, node_name: str) -> tuple[int, int]:
        """A new pair at each call. It does not depend on the order in which different nodes ask."""
        request = next(self._requests.setdefault(node_name, itertools.count()))
        stream = zlib.crc32(attr_bytes(node_name)) << 32 | request
        seed, seed2 = philox.words(self.seed, stream, 4).view(np.int64).tolist()
        return seed, seed2


CURRENT_PASS: ContextVar[Pass | None] = ContextVar("pass", default=None)
"""None outside a dataset's functions."""


def call_in_pass(current: Pass | None, function: Callable[..., T], *args: Any) -> T:
    token = CURRENT_PASS.set(current)
    try:
        return function(*args)
    finally:
        CURRENT_PASS.reset(token)
