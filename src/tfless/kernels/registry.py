"""The table of kernels, and how one is bound to a node.

A kernel's positional parameters are the op's inputs (a list for a list input), and its keyword-only
parameters name the attributes that it wants, or `context`. It returns None, one output bare, or a
tuple of outputs (a list for a list output). It never changes its inputs. A ref input or output is a
`Handle`. A kernel that may wait is a generator (see `resources.runs`).

A `ValueError` or `IndexError` from NumPy is reported as INVALID_ARGUMENT, and the caller adds the
node, op, dtypes and shapes to every message.
"""

from __future__ import annotations

import enum
import importlib
import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any, NamedTuple, TypeVar

from tfless.ir.blocks import BRANCH, LOOP, PARAM, REGION
from tfless.ir.control_flow import DATAFLOW_OPS, FUNCTIONAL_OPS
from tfless.ir.graph import Node
from tfless.ir.op_defs import ADDONS, addon_of
from tfless.kernels.context import Context, Host

F = TypeVar("F", bound=Callable[..., Any])

FAMILIES = (
    "core", "array", "math", "state", "io", "nn", "strings", "sparse", "containers", "data", "random",
    "image", "training", "linalg", "signal",
    "backprop", "sampling", "quantized", "summaries", "readers", "coordination", "cudnn", "decoding",
)  # fmt: skip
"""The subpackages that hold kernels, commonest first: they are imported until the op is found.

Each of `ADDONS` has a subpackage too, which is imported only for its own ops.
"""

_LIKELY_FAMILIES = {
    "Dataset": "data", "Iterator": "data", "TensorList": "containers", "TensorArray": "containers",
    "Queue": "containers", "Apply": "training", "Random": "random", "FFT": "signal", "Resize": "image",
    "NonMaxSuppression": "image", "String": "strings", "Regex": "strings", "Ragged": "sparse",
}  # fmt: skip
"""Where to look first for an op whose name has the word, to spare the imports of the families before it."""

_WITHOUT_KERNELS = DATAFLOW_OPS | FUNCTIONAL_OPS | {LOOP, BRANCH, REGION, PARAM}


class Effect(enum.IntEnum):
    PURE = 0
    """The outputs depend on the inputs alone: the node may be folded, merged, moved or dropped."""
    READS = 1
    """Depends on state but changes none."""
    WRITES = 2
    """May change state, but no variable other than those whose handles are its inputs."""
    CALLS = 3
    """Runs functions of the graph, and so may do anything."""


class Kernel(NamedTuple):
    function: Callable[..., Any]
    keywords: tuple[str, ...]
    is_factory: bool
    waits: bool
    effect: Effect | None
    family: str | None
    """The subpackage that registered it; None for a user's kernel or a rewrite's."""
    extra: str | None
    """The extra that must be installed for it to run: a key of `kernels.extras.MODULES`."""


_KERNELS: dict[str, Kernel] = {}
_FAMILY: ContextVar[str | None] = ContextVar("family", default=None)


@contextmanager
def family(name: str) -> Iterator[None]:
    """A family's package imports its modules within this, which marks the kernels that they register."""
    token = _FAMILY.set(name)
    try:
        yield
    finally:
        _FAMILY.reset(token)


def keywords_of(function: Callable[..., Any]) -> tuple[str, ...]:
    code = getattr(function, "__code__", None)
    return code.co_varnames[code.co_argcount :][: code.co_kwonlyargcount] if code else ()


def kernel(*ops: str, effect: Effect | None = None, extra: str | None = None) -> Callable[[F], F]:
    """Register a function or ufunc as the kernel of `ops`. `effect` overrides what the definition implies.

    A run that reaches a kernel whose `extra` is not installed is refused before it starts. The kernel's
    module must load without that extra, so it imports the extra's libraries where it uses them.
    """

    def register(function: F) -> F:
        waits = inspect.isgeneratorfunction(function)
        entry = Kernel(function, keywords_of(function), False, waits, effect, _FAMILY.get(), extra)
        _KERNELS.update(dict.fromkeys(ops, entry))
        return function

    return register


def kernel_factory(
    *ops: str, effect: Effect | None = None, waits: bool = False, extra: str | None = None
) -> Callable[[F], F]:
    """Register a function that takes the keywords once and returns the function of the inputs.

    It is called while a plan is made, so it changes no state: the node may never run. What it raises
    is raised when the node does. With `waits`, the function that it returns gives a generator.
    """

    def register(factory: F) -> F:
        entry = Kernel(factory, keywords_of(factory), True, waits, effect, _FAMILY.get(), extra)
        _KERNELS.update(dict.fromkeys(ops, entry))
        return factory

    return register


def find_kernel(op: str) -> Kernel | None:
    if op not in _KERNELS and op not in _WITHOUT_KERNELS:
        for name in _families_to_search(op):
            importlib.import_module(f"tfless.kernels.{name}")
            if op in _KERNELS:
                break
    return _KERNELS.get(op)


def _families_to_search(op: str) -> list[str]:
    if op.startswith("Xla"):
        return ["xla"]
    if addon := addon_of(op):
        return [addon]
    return [*(name for word, name in _LIKELY_FAMILIES.items() if word in op), *FAMILIES]


def all_kernels() -> dict[str, Kernel]:
    for name in (*FAMILIES, "xla", *ADDONS):
        importlib.import_module(f"tfless.kernels.{name}")
    return dict(_KERNELS)


def effect_of(node: Node) -> Effect:
    """The most that running the node, or the blocks nested in it, may do."""
    if node.blocks:
        # The effect of a node without blocks follows from its op.
        kinds = {x if x.blocks else x.op: x for block in node.blocks for x in block.nodes}
        return max(map(effect_of, kinds.values()), default=Effect.PURE)
    entry, definition = _KERNELS.get(node.op) or find_kernel(node.op), node.definition
    if entry is None or definition is None:
        return Effect.CALLS
    if entry.effect is not None:
        return entry.effect
    if definition.function_attrs:
        return Effect.CALLS
    if definition.stateful or entry.waits or "context" in entry.keywords:
        return Effect.WRITES
    return Effect.WRITES if definition.takes_state else Effect.PURE


def bind(node: Node, host: Host | None) -> Callable[..., Any]:
    """The node's kernel as a function of its grouped inputs. Only a pure node can do without a host."""
    entry = find_kernel(node.op)
    assert entry is not None, f"{node} has no kernel"
    if not entry.keywords and not entry.is_factory:
        return entry.function
    attrs = node.attrs
    keywords = {name: attrs[name] for name in entry.keywords if name in attrs}
    if "context" in entry.keywords:
        assert host is not None
        keywords["context"] = Context(node, host)
    if not entry.is_factory:
        return partial(entry.function, **keywords) if keywords else entry.function
    try:
        return entry.function(**keywords)
    except Exception:
        return lambda *inputs: entry.function(**keywords)(*inputs)
