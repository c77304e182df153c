"""The ops that the back ends run themselves, and the functions that a node refers to."""

from __future__ import annotations

from tfless.errors import InvalidArgumentError
from tfless.ir.graph import FunctionRef, Library, Node

SWITCHES = frozenset({"Switch", "RefSwitch"})
MERGES = frozenset({"Merge", "RefMerge"})
ENTERS = frozenset({"Enter", "RefEnter"})
EXITS = frozenset({"Exit", "RefExit"})
NEXT_ITERATIONS = frozenset({"NextIteration", "RefNextIteration"})
DATAFLOW_OPS = SWITCHES | MERGES | ENTERS | EXITS | NEXT_ITERATIONS | {"ControlTrigger"}

CALLS = frozenset({"PartitionedCall", "StatefulPartitionedCall", "BatchFunction", "SymbolicGradient"})
IFS = frozenset({"If", "StatelessIf", "XlaIf"})
CASES = frozenset({"Case", "StatelessCase"})
WHILES = frozenset({"While", "StatelessWhile", "XlaWhile"})
FUNCTIONAL_OPS = CALLS | IFS | CASES | WHILES | {"For"}

GRADIENT_PREFIX = "gradient of "
"""Names a function that is not in the library, but is derived from the one whose name follows."""


def called_function(node: Node, library: Library) -> FunctionRef | None:
    """The function, if the node is a plain call of one."""
    if node.op in CALLS and not isinstance(node.attrs.get("f"), FunctionRef):
        raise InvalidArgumentError(f"{node} names no function")
    if node.op == "SymbolicGradient":
        name, attrs = node.attrs["f"]
        return FunctionRef(library.gradients.get(name) or GRADIENT_PREFIX + name, attrs)
    if node.op in CALLS:
        return node.attrs["f"]
    return FunctionRef(node.op, node.attrs) if node.op in library else None


def branch_functions(node: Node) -> list[FunctionRef]:
    """An If's or Case's functions, in the order that its selector indexes."""
    attrs = node.attrs
    return [attrs["else_branch"], attrs["then_branch"]] if node.op in IFS else attrs["branches"]


def may_call(node: Node, library: Library) -> bool:
    """A quick test that is false for most nodes, and never for one that refers to a function."""
    return node.op in library or (node.definition is not None and bool(node.definition.function_attrs))


def referenced_functions(node: Node, library: Library) -> list[FunctionRef]:
    if (called := called_function(node, library)) is not None:
        return [called]
    if node.definition is None:
        return []
    found = [node.attrs.get(name) for name in node.definition.function_attrs]
    flat = [item for value in found for item in (value if isinstance(value, list) else [value])]
    return [item for item in flat if isinstance(item, FunctionRef)]
