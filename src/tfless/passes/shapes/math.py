"""Shape rules: math."""
