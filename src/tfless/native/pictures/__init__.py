"""Decoding and resampling pictures."""
