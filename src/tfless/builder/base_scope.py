"""A scope's settings, and adding a node whose inputs and attributes are already checked."""

from __future__ import annotations

import copy
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from tfless.builder.facts import infer_new
from tfless.builder.literals import as_literal
from tfless.builder.operands import OperandScope, Operation, Output
from tfless.builder.regions import Names, Region, building_in, innermost, root_of
from tfless.errors import InvalidArgumentError
from tfless.ir.control_flow import FUNCTIONAL_OPS, referenced_functions
from tfless.ir.dtypes import RESOURCE, DType, as_dtype
from tfless.ir.graph import Library, Node, Value
from tfless.kernels.registry import Effect, effect_of
from tfless.runtime.eager import EagerSession
from tfless.runtime.graph import Graph

_NAME = re.compile(r"[A-Za-z0-9.][A-Za-z0-9_.\-/]*")


class HasOperation(Protocol):
    @property
    def operation(self) -> Operation: ...


class BaseScope(OperandScope):
    """The part of `Scope` on which checking an op's arguments relies."""

    def __init__(self, graph: Graph | EagerSession) -> None:
        if not isinstance(graph, Graph | EagerSession):
            raise InvalidArgumentError(
                f"a Scope needs a tfless.Graph or EagerSession, not a {type(graph).__name__}"
            )
        self._eager = graph if isinstance(graph, EagerSession) else None
        self.graph = graph._graph if isinstance(graph, EagerSession) else graph
        self._root = root_of(self.graph)
        self._prefix = self._name = self._device = ""
        self._controls: Sequence[Operation] = ()
        self._is_init = False

    def with_sub_scope(self, name: str) -> Self:
        """Later names begin with "name/", or with "name_1/" if that is taken."""
        prefix = self._region.names.unique(self._prefix + _checked(name))
        return self._derive(_prefix=prefix + "/", _name="")

    def with_name(self, name: str) -> Self:
        """Ops are called `name` (then `name_1`, and so on) and not after their type."""
        return self._derive(_name=_checked(name))

    def with_name_as_sub_scope(self, default: str) -> Self:
        """A sub-scope named by `with_name`, or else `default`, for a helper that makes several nodes."""
        return self.with_sub_scope(self._name or default)

    def with_device(self, device: str) -> Self:
        """The device is recorded for TensorFlow. tfless runs everything on the CPU."""
        return self._derive(_device=device)

    def with_control_dependencies(self, controls: Iterable[Operation | HasOperation]) -> Self:
        """Ops run after `controls`, which replace this scope's."""
        operations = [
            item if isinstance(item, Operation) else getattr(item, "operation", None) for item in controls
        ]
        if not all(isinstance(item, Operation) and item.graph is self.graph for item in operations):
            raise InvalidArgumentError("a control dependency must be an op or output of the same graph")
        return self._derive(_controls=operations)

    def with_init_scope(self) -> Self:
        """Ops go into the main graph with no controls, and `Session.initialize` runs those that set state."""
        return self._derive(_controls=(), _is_init=True)

    def constant(self, value: ArrayLike | Sequence[Any], dtype: DTypeLike | None = None) -> Output:
        """Add a constant. By default, Python's numbers become int32 (int64 if need be) and float32."""
        wanted = None if dtype is None else as_dtype(dtype)
        try:
            tensor = as_literal(value, wanted)
        except InvalidArgumentError as error:
            raise InvalidArgumentError(f"the value cannot be a constant: {error}") from None
        return self._constant(tensor, wanted, self._name)

    def operation(self, name: str) -> Operation:
        """The main graph's node of that name, such as one of a loaded model."""
        found = self.graph.ir.find(name)
        return Operation(self, found if isinstance(found, Node) else found.node, self._root)

    def output(self, name: str) -> Output:
        """The main graph's tensor of that name, as in "node:0"."""
        found = self.graph.ir.find(name)
        return Output(self.operation(name), found.port if isinstance(found, Value) else 0)

    @property
    def _region(self) -> Region:
        return self._root if self._is_init else innermost(self._root)

    @property
    def _runs_now(self) -> bool:
        """Whether an op runs as it is built. In an eager session, all do but those of a function."""
        return self._eager is not None and self._region is self._root

    def _derive(self, **changes: Any) -> Self:
        derived = copy.copy(self)
        vars(derived).update(changes)
        return derived

    def _plain(self) -> Self:
        """This scope with only its prefix and device, for ops that operators and helpers add later."""
        if self._name or self._controls or self._is_init:
            return self._derive(_name="", _controls=(), _is_init=False)
        return self

    def _constant(self, tensor: np.ndarray[Any, Any], dtype: DType | None = None, name: str = "") -> Output:
        attrs = {"value": tensor, "dtype": tensor.dtype if dtype is None else dtype}
        return Output(self._add("Const", (), attrs, name or "Const"), 0)

    def _add(self, op: str, inputs: Sequence[Output], attrs: Mapping[str, Any], name: str = "") -> Operation:
        """Add a node whose dtypes and attributes are checked, unless its shapes are wrong."""
        region = self._region
        values = [region.reach(item._value, item.operation._region) for item in inputs]
        node = Node("", op, values, attrs, device=self._device)
        infer_new(node)
        wanted = self._prefix + (name or self._name or op.lstrip("_"))
        if self._eager is not None and region is self._root:
            node.name = _eager_name(node, wanted, region.names)
            return Operation(self, self._eager._run_new(node), region)
        node.name = region.names.unique(wanted)
        if self._controls:
            node.controls += [self._control_in(region, control) for control in self._controls]
        if region is not self._root:
            self._tie_to(region, node)
        elif self._is_init and self._sets_state(node):
            self.graph.initializers.append(node)
        region.names.nodes[node.name] = node
        return Operation(self, node, region)

    def _control_in(self, region: Region, control: Operation) -> Node:
        """A node of `region` that runs after `control`. Only tensors can cross into a nested region."""
        if control._region is region:
            return control._node
        with building_in(control._region):
            token = self._derive(_controls=[control], _is_init=False)._constant(np.array(True), name="after")
        return self._plain()._add("Identity", [token], {"T": token.dtype}, "after")._node

    def _tie_to(self, region: Region, node: Node) -> None:
        if region.pivot is not None and region.needs_pivot(node.inputs):
            node.controls.append(region.pivot)
        if self._is_stateful(node):
            before = region.last_effect or region.pivot
            if before and before not in node.controls:
                node.controls.append(before)
            region.last_effect = node

    def _is_stateful(self, node: Node) -> bool:
        if node.op in FUNCTIONAL_OPS:
            library = self.graph.ir.library
            return any(
                name in library and library[name].signature.stateful
                for name, _ in referenced_functions(node, library)
            )
        assert node.definition is not None
        return node.definition.stateful or node.definition.has_ref_input

    def _sets_state(self, node: Node) -> bool:
        assert node.definition is not None
        takes_state = node.definition.has_ref_input or any(value.dtype == RESOURCE for value in node.inputs)
        is_action = takes_state or not node.definition.outputs
        return is_action and self._is_stateful(node) and effect_of(node) >= Effect.WRITES


def opens_resource(node: Node) -> bool:
    """Whether the node gives a handle to state that may be named after it."""
    assert node.definition is not None
    return "shared_name" in node.attrs and (node.definition.has_ref_output or RESOURCE in node.output_dtypes)


def _eager_name(node: Node, wanted: str, names: Names) -> str:
    """A session keeps state by nodes' names. So each resource has its own, as has each function and seed."""
    if opens_resource(node):
        return names.unique(wanted)
    parts = [wanted, *(function.name for function in referenced_functions(node, Library()))]
    if node.attrs.get("seed") or node.attrs.get("seed2"):
        parts += [str(node.attrs.get(name)) for name in ("seed", "seed2")]
    return "/".join(parts)


def _checked(name: str) -> str:
    if not isinstance(name, str) or not _NAME.fullmatch(name):
        raise InvalidArgumentError(f"{name!r} is not a valid name: use letters, digits and _.-/")
    return name
