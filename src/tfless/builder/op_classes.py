"""Makes an op's class from its definition."""

from __future__ import annotations

import inspect
import keyword
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, ClassVar, NamedTuple, Self

from tfless.builder.arguments import add_op, attrs_set_by_inputs, may_be_omitted, resource_form
from tfless.builder.op_docs import op_doc
from tfless.builder.operands import Operand, Operation, Output
from tfless.builder.scope import Scope
from tfless.errors import InvalidArgumentError
from tfless.ir.op_defs import REQUIRED, OpDef
from tfless.runtime.graph import Graph


class Parameter(NamedTuple):
    name: str
    """In Python."""
    field: str
    """In the definition."""
    is_input: bool
    is_optional: bool
    is_keyword: bool


def python_name(name: str, taken: Any = ()) -> str:
    return name + "_" if keyword.iskeyword(name) or name in taken else name


def parameters_of(definition: OpDef) -> list[Parameter]:
    """Inputs; then attributes that TensorFlow has no default for; then keywords. Lengths are never given."""
    found = [Parameter(python_name(x.name, ["scope"]), x.name, True, False, False) for x in definition.inputs]
    inferred, lengths = attrs_set_by_inputs(definition), {arg.number_attr for arg in definition.inputs}
    for name, attr in definition.attrs.items():
        is_keyword = attr.default is not REQUIRED or name in inferred
        is_optional = is_keyword or may_be_omitted(definition.name, name)
        if name not in lengths:
            found.append(Parameter(python_name(name, ["scope"]), name, False, is_optional, is_keyword))
    return sorted(found, key=lambda parameter: (parameter.is_keyword, parameter.is_optional))


class Inputs:
    """An op's operands and attributes, read back by their names."""

    def __init__(self, items: Mapping[str, Any]) -> None:
        vars(self).update(items)

    def __repr__(self) -> str:
        return f"Inputs({', '.join(f'{name}={item!r}' for name, item in vars(self).items())})"


class Op:
    """The base of the classes in `tfless.ops`. Making an instance adds a node to the scope's graph."""

    OP_NAME: ClassVar[str]
    _definition: ClassVar[OpDef]
    _parameters: ClassVar[dict[str, Parameter]]
    _positional: ClassVar[list[str]]
    operation: Operation

    def __init__(self, scope: Scope, *args: Any, **keywords: Any) -> None:
        definition = self._definition
        if keywords or len(args) != len(definition.inputs):
            given = self._bind(args, keywords)
            args, keywords = tuple(given.pop(arg.name) for arg in definition.inputs), given
        self.operation = add_op(scope, definition, args, keywords)

    @classmethod
    def wrap(cls, operation: Operation) -> Self:
        """The typed view of an existing node, such as `scope.operation("name")` of a loaded graph."""
        other = resource_form(cls._definition)
        if operation.type not in (cls.OP_NAME, other and other.name):
            raise InvalidArgumentError(f"{operation.name!r} is a {operation.type}, not a {cls.OP_NAME}")
        op = cls.__new__(cls)
        op.operation = operation
        return op

    @property
    def inputs(self) -> Any:
        attrs, definition = self.operation.attrs, self._definition
        operands = zip(
            (arg.name for arg in definition.inputs), definition.group_inputs(self.operation.inputs, attrs)
        )
        items = {name: attrs[name] for name in definition.attrs if name in attrs} | dict(operands)
        return Inputs({python_name(name, ["scope"]): item for name, item in items.items()})

    def _bind(self, args: tuple[Any, ...], keywords: dict[str, Any]) -> dict[str, Any]:
        """The arguments by their names in the definition."""
        given = dict(zip(self._positional, args))
        if len(args) > len(given):
            raise InvalidArgumentError(
                f"{self.OP_NAME} takes only {['scope', *self._positional]} by position"
            )
        for name in keywords:
            if name in given or name not in self._parameters:
                problem = "is given twice" if name in given else f"is not one of {list(self._parameters)}"
                raise InvalidArgumentError(f"{self.OP_NAME}: the argument {name!r} {problem}")
        given |= keywords
        for name in self._positional:
            if name not in given and not self._parameters[name].is_optional:
                raise InvalidArgumentError(f"{self.OP_NAME}: the argument {name!r} is missing")
        return {self._parameters[name].field: value for name, value in given.items()}

    def _outputs(self) -> list[Any]:
        return self._definition.group_outputs(self.operation.outputs, self.operation.attrs)

    def __repr__(self) -> str:
        return f"<tfless.ops.{self.OP_NAME} {self.operation.name!r}>"


class OperandOp(Op, Operand):
    """An op with one output, which it stands for."""

    def as_output(self) -> Output:
        return Output(self.operation, 0)


class CompoundOp(Op):
    """An op with no output or several. A session runs it for its effect, and it unpacks into its outputs."""

    def name_in(self, graph: Graph) -> str:
        return self.operation.name_in(graph)

    def __iter__(self) -> Iterator[Any]:
        outputs = self._outputs()
        return iter(outputs[0] if len(outputs) == 1 else outputs)


def base_of(definition: OpDef) -> type[Op]:
    return OperandOp if len(definition.outputs) == 1 and not definition.has_list_output else CompoundOp


def output_names(definition: OpDef) -> list[str]:
    return [
        python_name(arg.name, {*dir(base_of(definition)), "operation", "create"})
        for arg in definition.outputs
    ]


@cache
def op_class(definition: OpDef) -> type[Op]:
    parameters = parameters_of(definition)
    members: dict[str, Any] = {
        "OP_NAME": definition.name,
        "__doc__": op_doc(definition),
        "__module__": "tfless.ops",
        "__signature__": _signature(definition, parameters),
        "_definition": definition,
        "_parameters": {parameter.name: parameter for parameter in parameters},
        "_positional": [parameter.name for parameter in parameters if not parameter.is_keyword],
        "create": classmethod(lambda cls, /, *args, **keywords: cls(*args, **keywords)),
    }
    for position, name in enumerate(output_names(definition)):
        members[name] = _output_property(position)
    return type(definition.name, (base_of(definition),), members)


def _output_property(position: int) -> property:
    return property(lambda op: op._outputs()[position])


def _signature(definition: OpDef, parameters: list[Parameter]) -> inspect.Signature:
    """The op's Python signature, for `help` and for editors that look at the running class."""
    shown = [inspect.Parameter("scope", inspect.Parameter.POSITIONAL_OR_KEYWORD)]
    for name, field, _, is_optional, is_keyword in parameters:
        default = definition.defaults.get(field) if is_optional else inspect.Parameter.empty
        kind = inspect.Parameter.KEYWORD_ONLY if is_keyword else inspect.Parameter.POSITIONAL_OR_KEYWORD
        shown.append(inspect.Parameter(name, kind, default=default))
    return inspect.Signature(shown)
