"""The dataflow executor: runs any legal graph, and is the reference for the other back ends."""

from tfless.backends.dataflow.functions import Interpreter

__all__ = ["Interpreter"]
