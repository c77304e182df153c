"""Shape rules: random."""
