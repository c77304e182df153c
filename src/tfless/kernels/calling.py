"""Calling a kernel on flat lists of tensors, and reporting its failure."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tfless.errors import (
    InternalError,
    InvalidArgumentError,
    OpError,
    ResourceExhaustedError,
    UnimplementedError,
)
from tfless.ir.dtypes import DType, Opaque, name_of
from tfless.ir.facts import shape_text
from tfless.ir.graph import SOURCE_OP, Node

_MOST_INPUTS_SHOWN = 8
_NO_LOOP_FOR_DTYPE = ("ufunc ", "loop of ufunc", "numpy boolean")
"""How NumPy's refusals begin. A definition may allow more dtypes than any kernel has."""


def box_string(tensor: Any) -> Any:
    """Indexing a string tensor can give bare bytes, which is not a tensor. A ref stays a handle."""
    return (
        tensor if type(tensor) is np.ndarray or isinstance(tensor, Opaque) else np.array(tensor, dtype=object)
    )


def unbox_opaque(tensor: Any) -> Any:
    return tensor[()] if type(tensor) is np.ndarray and not tensor.ndim and tensor[()] != 0 else tensor


def output_adapters(node: Node) -> list[Callable[[Any], Any] | None]:
    """For each output, what turns the kernel's result into a tensor, or None if it is one already."""
    return [
        _adapter(dtype) if not arg.is_ref else None
        for arg in (node.definition.outputs if node.definition else ())
        for dtype in arg.dtypes(node.attrs)
    ]


def _adapter(dtype: DType) -> Callable[[Any], Any] | None:
    if not dtype.hasobject:
        return None
    return box_string if dtype.kind == "O" else unbox_opaque


def flatten(node: Node) -> Callable[[Any], Sequence[Any]]:
    """The function from what the node's kernel returns to its output tensors."""
    assert node.definition is not None
    flatten_outputs, adapters = node.definition.flatten_outputs, output_adapters(node)
    if not any(adapters):
        return flatten_outputs
    return lambda result: [f(x) if f else x for f, x in zip(adapters, flatten_outputs(result))]


def failure(error: Exception, node: Node, inputs: Sequence[Any]) -> OpError:
    """`error` as an OpError that names the node, its op and its inputs' dtypes and shapes."""
    if isinstance(error, OpError):
        if error.node is not None:
            return error
        kind, message = type(error), str(error)
    elif isinstance(error, MemoryError | RecursionError):
        kind, message = ResourceExhaustedError, str(error) or "out of memory"
    elif isinstance(error, ValueError | IndexError | OverflowError):
        kind, message = InvalidArgumentError, str(error).strip()
    elif isinstance(error, TypeError) and str(error).startswith(_NO_LOOP_FOR_DTYPE):
        kind, message = UnimplementedError, "the op does not support this dtype"
    else:
        kind, message = InternalError, f"{type(error).__name__}: {error}"
    shown = [_describe(tensor) for tensor in inputs[:_MOST_INPUTS_SHOWN]]
    if len(inputs) > _MOST_INPUTS_SHOWN:
        shown.append("...")
    blamed = Node(node.name, node.attrs.get(SOURCE_OP, node.op))
    named = kind(f"{_printable(message)} [in {blamed}{' on ' if shown else ''}{', '.join(shown)}]")
    named.node, named.op = blamed.name, blamed.op
    named.__cause__ = error if kind is InternalError else None
    named.__suppress_context__ = True
    return named


def _printable(message: str) -> str:
    """A kernel's message may quote a model's strings, which must not reach a terminal or a log raw."""
    if message.isprintable():
        return message
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in message)


def _describe(tensor: Any) -> str:
    if isinstance(tensor, np.ndarray | np.generic | Opaque):
        return name_of(tensor.dtype) + shape_text(tensor.shape)
    return type(tensor).__name__
