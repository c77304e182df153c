"""Kernels of arithmetic: element-wise, reductions and products."""

from tfless.kernels.math import binary, products, reductions, sequences, unary

__all__ = ["binary", "products", "reductions", "sequences", "unary"]
