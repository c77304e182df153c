"""Kernels: array."""
