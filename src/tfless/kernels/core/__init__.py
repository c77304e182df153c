"""Kernels: core."""
