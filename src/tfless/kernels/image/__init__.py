"""Kernels: image."""
