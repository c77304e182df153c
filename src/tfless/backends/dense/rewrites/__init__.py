"""Rewrites of the dense IR that look at more than one op: those of loops, and the cells inside them."""
