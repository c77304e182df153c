"""Kernels: io."""
