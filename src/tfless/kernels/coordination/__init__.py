"""Kernels by which runs wait for one another, or hand tensors over."""

from tfless.kernels.registry import family

with family("coordination"):
    from tfless.kernels.coordination import barriers, mutexes, sparse_maps  # noqa: F401
