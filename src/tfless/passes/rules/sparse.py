"""Rewrite rules: sparse."""
