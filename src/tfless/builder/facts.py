"""Static dtypes and shapes, as the builder sees them."""

from tfless.passes.declared import fact_of, infer_new

__all__ = ["fact_of", "infer_new"]
