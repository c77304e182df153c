"""Kernels: data."""
