"""Shape rules: strings."""
