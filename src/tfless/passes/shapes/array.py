"""Shape rules: array."""
