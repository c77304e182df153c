"""Build, load and run TensorFlow graphs without TensorFlow."""

from tfless import errors
from tfless.runtime.graph import Graph
from tfless.runtime.session import Session

__all__ = ["Graph", "Session", "errors"]
