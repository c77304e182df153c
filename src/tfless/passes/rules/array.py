"""Rewrite rules: array."""
