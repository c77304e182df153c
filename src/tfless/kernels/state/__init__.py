"""Kernels: state."""
