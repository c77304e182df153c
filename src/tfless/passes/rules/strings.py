"""Rewrite rules: strings."""
