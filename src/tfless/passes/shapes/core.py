"""Shape rules: core."""
