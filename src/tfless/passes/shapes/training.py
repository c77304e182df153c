"""Shape rules: training."""
