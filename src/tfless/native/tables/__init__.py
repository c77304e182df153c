"""Lookup tables and staging maps."""
