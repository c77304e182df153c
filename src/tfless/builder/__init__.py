"""Builds graphs from Python: scopes, op classes, and helpers for state, loops and datasets."""
