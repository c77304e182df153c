"""Kernels: nn."""
