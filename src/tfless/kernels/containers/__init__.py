"""Kernels: lists, maps, tensor arrays, stacks, queues and staging areas."""

from tfless.kernels.containers import lists, maps, queues, staging, tensor_arrays

__all__ = ["lists", "maps", "queues", "staging", "tensor_arrays"]
