"""Kernels: files, checkpoints and serialised tensors."""

from tfless.kernels.io import checkpoints, files, tensors

__all__ = ["checkpoints", "files", "tensors"]
