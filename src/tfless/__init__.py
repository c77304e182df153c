"""Build, load and run TensorFlow graphs without TensorFlow."""

from tfless import errors

__all__ = ["errors"]
