"""Shape rules: io."""
