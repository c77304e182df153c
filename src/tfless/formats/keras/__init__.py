"""Keras's containers: HDF5, the `.keras` zip or folder, and JSON with its weights beside it."""
