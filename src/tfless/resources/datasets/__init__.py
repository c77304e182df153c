"""Datasets: immutable recipes for streams of elements. `base` describes the streams."""
