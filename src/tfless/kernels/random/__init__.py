"""Kernels: random."""
