"""Shape rules of the array ops."""

from tfless.passes.shapes.array import indexing, joining, layout, shaping

__all__ = ["indexing", "joining", "layout", "shaping"]
