"""Kernels: lists, maps, tensor arrays, stacks, queues and staging areas."""

from tfless.kernels.registry import family

with family("containers"):
    from tfless.kernels.containers import lists, maps, queues, staging, tensor_arrays  # noqa: F401
