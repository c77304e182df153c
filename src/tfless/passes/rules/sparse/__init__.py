"""Rewrite rules of sparse tensors and embeddings."""

from tfless.passes.rules.sparse import counts, embeddings, reshapes, shards

__all__ = ["counts", "embeddings", "reshapes", "shards"]
