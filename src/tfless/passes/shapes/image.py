"""Shape rules: image."""
