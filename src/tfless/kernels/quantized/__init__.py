"""Kernels on tensors of integer codes, each of which comes with the range of floats that it spans."""

from tfless.kernels.registry import family

with family("quantized"):
    from tfless.kernels.quantized import arithmetic, conversion, layout  # noqa: F401
