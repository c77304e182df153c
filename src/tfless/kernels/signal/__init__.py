"""Kernels: signal."""
