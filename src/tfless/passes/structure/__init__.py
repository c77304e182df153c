"""Turns a dataflow body into a block: calls inlined, loops and branches recovered, nodes put in order."""

from tfless.passes.structure.blocks import to_block
from tfless.passes.structure.scopes import Unstructured

__all__ = ["Unstructured", "to_block"]
