"""Kernels of TF Text."""
