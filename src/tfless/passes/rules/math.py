"""Rewrite rules: math."""
