"""Sparse and ragged tensors, and sums of embeddings."""
