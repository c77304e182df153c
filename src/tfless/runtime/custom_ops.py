"""Kernels for ops that tfless lacks."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from typing import Any, TypeVar

from tfless.errors import AlreadyExistsError, InternalError, InvalidArgumentError
from tfless.ir.op_defs import OpDef, define_op, find_op_def
from tfless.kernels.context import Context
from tfless.kernels.registry import Effect, kernel_factory, keywords_of
from tfless.passes.support import is_supported
from tfless.runtime.feeds import as_tensor, private_copy

F = TypeVar("F", bound=Callable[..., Any])
_REGISTERED: set[str] = set()


def register_kernel(
    op: str,
    *,
    inputs: Sequence[str] | None = None,
    outputs: Sequence[str] | None = None,
    attrs: Mapping[str, str | Mapping[str, Any]] | None = None,
    stateful: bool = False,
) -> Callable[[F], F]:
    """A decorator that makes a NumPy function the kernel of `op`. Use it before loading the model.

    The function takes the inputs by position (a list for a list input) and the attributes that it wants as
    keyword-only parameters. It returns one output bare or several in a tuple, and never changes its inputs.
    An op that is not TensorFlow's own needs `inputs` and `outputs`, each spelt "x: float32", "x: T" or
    "x: N * T", and `attrs`, each a type such as "int" or a mapping with "type" and "default". Unless the op
    is `stateful`, tfless may run it early, once for many runs, or not at all.
    """
    if is_supported(op) and op not in _REGISTERED:
        raise AlreadyExistsError(f"tfless has its own kernel for {op}")
    if inputs is not None or outputs is not None:
        definition: OpDef | None = define_op(op, inputs or (), outputs or (), attrs, stateful)
    elif (definition := find_op_def(op)) is None:
        raise InvalidArgumentError(f"{op!r} is not one of TensorFlow's ops, so give its inputs and outputs")

    def register(function: F) -> F:
        assert definition is not None
        if unknown := [name for name in keywords_of(function) if name not in definition.attrs]:
            raise InvalidArgumentError(f"{op} has no attribute {unknown[0]!r}")

        @kernel_factory(op, effect=Effect.WRITES if stateful or definition.stateful else Effect.PURE)
        def bind(*, context: Context) -> Callable[..., Any]:
            return _checked(function, definition, context.node.attrs)

        _REGISTERED.add(op)
        return function

    return register


def is_registered(op: str) -> bool:
    return op in _REGISTERED


def _checked(function: Callable[..., Any], definition: OpDef, attrs: Mapping[str, Any]) -> Callable[..., Any]:
    """Other kernels and compiled code trust a kernel's dtypes, so those of a user's are made sure of."""
    keywords = {name: attrs[name] for name in keywords_of(function)}
    dtypes = [dtype for arg in definition.outputs for dtype in arg.dtypes(attrs)]

    @wraps(function)
    def call(*inputs: Any) -> Any:
        results = definition.flatten_outputs(function(*inputs, **keywords))
        try:
            tensors = [private_copy(as_tensor(x, dtype)) for x, dtype in zip(results, dtypes, strict=True)]
        except (InvalidArgumentError, TypeError, ValueError) as error:
            raise InternalError(f"the registered kernel's result does not fit the op: {error}") from None
        groups = definition.group_outputs(tensors, attrs)
        return groups[0] if len(groups) == 1 else tuple(groups)

    return call
