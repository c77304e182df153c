"""Shape rules: nn."""
