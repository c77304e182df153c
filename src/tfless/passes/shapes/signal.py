"""Shape rules: signal."""
