"""Graph-to-graph rewrites, and dtype and shape inference."""
