"""Rewrite rules of sparse tensors and embeddings."""

from tfless.passes.rules.sparse import embeddings, reshapes

__all__ = ["embeddings", "reshapes"]
