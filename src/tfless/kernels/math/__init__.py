"""Kernels of arithmetic: element-wise, reductions and products."""

from tfless.kernels.math import binary, einsum, products, reductions, segments, sequences, special, unary  # noqa: F401
