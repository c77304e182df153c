"""Kernels that decode protobuf messages and compressed strings."""

from tfless.kernels.registry import family

with family("decoding"):
    from tfless.kernels.decoding import compression, messages  # noqa: F401
