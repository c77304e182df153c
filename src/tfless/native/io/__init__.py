"""Fast paths for small files, feeds and results."""
