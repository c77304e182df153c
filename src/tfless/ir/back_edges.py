"""Frees graphs that have loops without waiting for Python's cycle collector."""

from __future__ import annotations

import weakref
from collections.abc import Iterable
from typing import Any

from tfless.ir.control_flow import NEXT_ITERATIONS
from tfless.ir.graph import Node


def cut_loops_after(owner: object, nodes: Iterable[Node]) -> None:
    """A loop's nodes are a cycle, which keeps the constants that it reads. They end with `owner`."""
    ends = [node for node in nodes if node.op in NEXT_ITERATIONS]
    clear_after(owner, [edges for node in ends for edges in (node.inputs, node.controls)])


def clear_after(owner: object, lists: list[list[Any]]) -> None:
    """Empty these lists once `owner` has been freed."""
    if lists:
        weakref.finalize(owner, _clear, lists).atexit = False


def _clear(lists: list[list[Any]]) -> None:
    for items in lists:
        items.clear()
