"""Rewrites of the dense IR that look at more than one op: of loops, their cells, and rows never read."""
