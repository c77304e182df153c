"""Kernels: training."""
