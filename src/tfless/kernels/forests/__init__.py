"""Kernels of TF Decision Forests."""
