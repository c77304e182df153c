"""Kernels: files, checkpoints and serialised tensors."""

from tfless.kernels.registry import family

with family("io"):
    from tfless.kernels.io import checkpoints, files, tensors  # noqa: F401
