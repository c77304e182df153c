"""Prints a block as one Python function: kernel calls with attributes bound, and real loops and branches."""

from tfless.backends.python.code import Code, compile_block, generate

__all__ = ["Code", "compile_block", "generate"]
