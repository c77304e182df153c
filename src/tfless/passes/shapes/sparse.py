"""Shape rules: sparse."""
