"""Kernels: sparse."""
