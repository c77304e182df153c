"""Kernels: containers."""
