"""Kernels: strings."""
