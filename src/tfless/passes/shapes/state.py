"""Shape rules: state."""
