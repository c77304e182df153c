"""A function's traces: each is one graph, for arguments of certain types and Python values."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple

from tfless.errors import UnimplementedError
from tfless.formats.object_graph import damaged, sanitized
from tfless.formats.protos import Message
from tfless.formats.structures import TensorType
from tfless.ir.control_flow import CALLS
from tfless.ir.dtypes import VARIANT
from tfless.ir.graph import Body
from tfless.runtime.bindings import Bindings
from tfless.runtime.nests import leaves
from tfless.saved_model.composites import CompositeType, UnknownType, read_types, tensor_types
from tfless.saved_model.objects import printable
from tfless.saved_model.parameters import Key, Parameters, read_parameters


class Ends(NamedTuple):
    """Where a call enters and leaves the graph, by name."""

    feeds: Sequence[str]
    fetches: Sequence[str]
    """One for each tensor of the outputs, and then any ops that must run."""
    datasets: Sequence[str] = ()
    """Captured tensors that are made once, since a dataset that reshuffles has state."""


@dataclass(eq=False)
class Callee:
    """A graph to call. Its inputs and outputs are nests of types and Python values."""

    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    outputs: Any
    connect: Callable[[], Ends]

    @cached_property
    def unsupported(self) -> list[UnknownType]:
        types = tensor_types([self.args, self.kwargs, self.outputs])
        return [item for item in types if isinstance(item, UnknownType)]


@dataclass(eq=False)
class Trace:
    """One way to call a callee."""

    callee: Callee
    parameters: Parameters
    inputs: dict[Key, Any]
    """What each argument must be, in the order in which the callee takes their tensors."""
    is_alias: bool = False
    """Whether it only offers another trace's tensors, one by one."""

    @classmethod
    def structured(cls, callee: Callee, parameters: Parameters) -> Trace:
        inputs = {parameters.key_at(position): nest for position, nest in enumerate(callee.args)}
        return cls(callee, parameters, inputs | {name: callee.kwargs[name] for name in sorted(callee.kwargs)})

    @classmethod
    def flat(cls, callee: Callee, keywords: Sequence[str], parameters: Parameters) -> Trace:
        inputs: dict[Key, Any] = dict(zip(keywords, tensor_types([callee.args, callee.kwargs])))
        return cls(callee, parameters, inputs, is_alias=True)

    def bind(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> dict[Key, Any] | None:
        """The arguments by parameter, without defaults. None if one is given twice."""
        keys = [*map(self.parameters.key_at, range(len(args))), *kwargs]
        bound = dict(zip(map(self._own_spelling, keys), (*args, *kwargs.values())))
        return bound if len(bound) == len(keys) else None

    def with_values_fixed(self) -> Trace:
        """As a concrete function, which need not be given the Python values that it was traced with."""
        values = {key: x for key, x in self.inputs.items() if isinstance(key, str) and not has_tensors(x)}
        return replace(
            self, parameters=self.parameters._replace(defaults={**self.parameters.defaults, **values})
        )

    def _own_spelling(self, key: Key) -> Key:
        return key if key in self.inputs or isinstance(key, int) else self._spellings.get(sanitized(key), key)

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return {sanitized(key): key for key in self.inputs if isinstance(key, str)}

    def __str__(self) -> str:
        inputs = ", ".join(_argument_text(key, nest) for key, nest in self.inputs.items())
        return f"({inputs}) -> {self.callee.outputs!r}"


def _argument_text(key: Key, nest: Any) -> str:
    if isinstance(key, int):
        return repr(nest)
    return f"{printable(key)}: {nest!r}" if has_tensors(nest) else f"{printable(key)}={nest!r}"


def has_tensors(nest: Any) -> bool:
    return any(isinstance(leaf, TensorType | CompositeType | UnknownType) for leaf in leaves(nest))


def saved_traces(bindings: Bindings, number: int, defaults: Mapping[str, Any] = {}) -> list[Trace]:
    """The traces of an object that is a function, in the order in which TensorFlow tries them.

    `defaults` are for a signature, whose own description lacks them.
    """
    objects = bindings.objects
    if objects.kinds[number] != "function":
        return _concrete_traces(bindings, objects.nodes[number].bare_concrete_function, defaults)
    parameters = read_parameters(objects.nodes[number].function.function_spec)
    return [
        Trace.structured(saved_callee(bindings, name), parameters) for name in objects.trace_names(number)
    ]


def _concrete_traces(bindings: Bindings, proto: Message, defaults: Mapping[str, Any]) -> list[Trace]:
    """A concrete function takes what it was traced with, or else its tensors one by one."""
    keywords = list(proto.argument_keywords)
    callee = saved_callee(bindings, proto.concrete_function_name, keywords)
    parameters = read_parameters(proto.function_spec)
    positional = parameters.positional
    # A signature has only keywords, and TensorFlow before 2.3 saved no parameters.
    if not positional and all(isinstance(x, TensorType) for x in (*callee.args, *callee.kwargs.values())):
        body = bindings.graph.library[proto.concrete_function_name].body
        positional = keywords if callee.args else _in_the_authors_order(keywords, body)
    trace = Trace.structured(callee, Parameters(positional, {**defaults, **parameters.defaults}))
    traces = [trace.with_values_fixed()]
    tensor_count = len(list(tensor_types([callee.args, callee.kwargs])))
    if len(set(keywords)) == tensor_count and list(trace.inputs) != keywords:
        traces.append(
            Trace.flat(callee, keywords, Parameters(keywords[: proto.allowed_positional_arguments], defaults))
        )
    return traces


def _in_the_authors_order(keywords: Sequence[str], body: Body) -> Sequence[str]:
    """A signature sorts its inputs by name, and passes them to the author's function in their first order."""
    calls = [node for node in body.nodes.values() if node.op in CALLS]
    names = dict(zip(body.params, keywords))
    passed = [names[value.node] for call in calls for value in call.inputs if value.node in names]
    return passed if len(calls) == 1 and sorted(passed) == sorted(keywords) else keywords


def saved_callee(bindings: Bindings, name: str, keywords: Sequence[str] = ()) -> Callee:
    """`keywords` name the function's tensors in order, where that is known."""
    proto = bindings.objects.concrete_functions[name]
    kwargs: dict[str, Any]
    match read_types(proto.canonicalized_input_signature):
        case None:
            args, kwargs = _undescribed_arguments(bindings, name), {}
        case (tuple(args) | list(args), dict(kwargs)):
            # The tensors of a signature that came from TensorFlow 1 need not be in the order of their keys.
            if not args and list(kwargs) != list(keywords) and list(kwargs) == sorted(keywords):
                args, kwargs = [kwargs[keyword] for keyword in keywords], {}
        case _:
            raise damaged(f"the function {name!r} has malformed arguments")
    outputs = read_types(proto.output_signature)
    return Callee(tuple(args), kwargs, outputs, partial(_connect, bindings, name, [args, kwargs], outputs))


def _undescribed_arguments(bindings: Bindings, name: str) -> Sequence[Any]:
    """A function that was pruned from a TensorFlow 1 graph says only which dtypes it takes."""
    inputs = bindings.graph.library[name].signature.inputs
    count = len(inputs) - len(bindings.objects.captures(name))
    return [TensorType(arg.dtype, None, arg.name) for arg in inputs[:count] if arg.dtype is not None]


def _connect(bindings: Bindings, name: str, inputs: Any, outputs: Any) -> Ends:
    arguments, results = list(tensor_types(inputs)), list(tensor_types(outputs))
    for item in (*arguments, *results):
        if isinstance(item, UnknownType):
            raise UnimplementedError(
                f"this function takes or gives a {item.name!r}, a type that tfless lacks"
            )
    call = bindings.call(name, arguments)
    if [result.dtype for result in results] != list(call.output_dtypes):
        raise damaged(f"the function {name!r} does not give the tensors that it is said to")
    feeds, captures = call.inputs[: len(arguments)], call.inputs[len(arguments) :]
    return Ends(
        [value.name for value in feeds],
        [value.name for value in call.outputs] or [call.name],
        [value.name for value in dict.fromkeys(captures) if value.dtype == VARIANT],
    )
