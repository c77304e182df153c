"""Checks a node against its op's definition, so that kernels can trust their attributes and dtypes."""

from __future__ import annotations

from collections.abc import Sequence

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import DType, name_of
from tfless.ir.graph import Body, FunctionRef, Node
from tfless.ir.op_defs import AttrDef


def check_node(node: Node) -> None:
    definition, attrs = node.definition, node.attrs
    assert definition is not None
    try:
        definition.check_attrs(attrs)
        for name in definition.function_attrs:
            _check_functions(definition.attrs[name], attrs[name])
        count = len(definition.inputs)
        if definition.has_list_input:
            count = sum(arg.count(attrs) for arg in definition.inputs)
        if count != len(node.inputs):
            raise InvalidArgumentError(f"there are {len(node.inputs)} inputs, not {count}")
        for slot, dtype in enumerate(definition.input_dtypes(attrs)):
            source, port = node.inputs[slot]
            if port >= len(given := source.output_dtypes):
                raise InvalidArgumentError(f"{source} has no output {port}")
            if given[port] is not dtype and given[port] != dtype:
                name = [arg.name for arg in definition.inputs for _ in range(arg.count(attrs))][slot]
                raise InvalidArgumentError(f"{name!r} is {name_of(given[port])}, not {name_of(dtype)}")
    except InvalidArgumentError as error:
        raise InvalidArgumentError(f"{error} [in {node}]") from None


def _check_functions(attr: AttrDef, value: object) -> None:
    items = value if isinstance(value, list) else [value]
    if value is not attr.default and not all(isinstance(item, FunctionRef) for item in items):
        raise InvalidArgumentError(f"attribute {attr.name!r} must name a function")


def check_call(node: Node, body: Body, arguments: Sequence[DType], results: Sequence[DType] | None) -> None:
    """Refuse a function that does not take and give what its caller says. `results` is None for any one."""
    takes = [param.output_dtypes[0] for param in body.params]
    gives = [result.dtype for result in body.results]
    if takes != list(arguments) or (len(gives) != 1 if results is None else gives != list(results)):
        signature = " to ".join(f"({', '.join(map(name_of, dtypes))})" for dtypes in (takes, gives))
        raise InvalidArgumentError(f"a function from {signature} does not fit its caller [in {node}]")
