"""Shape rules: containers."""
