"""What the nodes of a dataset's functions keep for the length of one pass over the data.

TensorFlow makes these functions afresh whenever an iterator starts, so their seeded random ops start again.
"""

from __future__ import annotations

from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, TypeVar

T = TypeVar("T")

PASS_STATES: ContextVar[dict[str, Any] | None] = ContextVar("pass_states", default=None)
"""By node name. None outside a dataset's functions."""


def call_in_pass(states: dict[str, Any] | None, function: Callable[..., T], *args: Any) -> T:
    token = PASS_STATES.set(states)
    try:
        return function(*args)
    finally:
        PASS_STATES.reset(token)
