"""Shape rules: data."""
