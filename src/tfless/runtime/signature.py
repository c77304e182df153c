"""A named way into a graph."""

from __future__ import annotations

import copyreg
import weakref
from collections.abc import Callable, Iterable, Mapping, Sequence
from operator import attrgetter
from typing import TYPE_CHECKING, Any, NamedTuple

from tfless.errors import InvalidArgumentError, OpError
from tfless.formats.signature_def import find_tensor
from tfless.ir.facts import Shape
from tfless.ir.graph import Value
from tfless.ir.signatures import SignatureDef, Sparse, TensorSpec, components, compose, decompose
from tfless.passes.pruning import needed_nodes
from tfless.runtime.feeds import as_mapping
from tfless.runtime.plans import Plan
from tfless.runtime.session import Session

_MOST_CACHED_CALLS = 64


class _Call(NamedTuple):
    """How to run with one sequence of input keys."""

    plan: Plan
    rewirings: int
    gather: Callable[[Mapping[str, Any]], Any] | None
    """Gives the plan's feeds, unless they are simply the inputs in order."""
    keys: Sequence[str]
    """The input key behind each of the plan's feeds."""


class Signature:
    """Inputs and outputs by key. Calling it with the inputs as keywords gives a dict of the outputs.

    To make one, give tensors by name ("x:0") or as the builder's outputs, or a `Sparse` or `Ragged` of them.
    """

    def __init__(self, session: Session, inputs: Mapping[str, Any], outputs: Mapping[str, Any]) -> None:
        self.session = session
        self.inputs = {key: _spec(session, item) for key, item in inputs.items()}
        self.outputs = {key: _spec(session, item) for key, item in outputs.items()}
        self.definition = SignatureDef(self.inputs, self.outputs)
        self._graph = session.graph.ir
        self._calls: dict[tuple[str, ...], _Call] = {}
        self._assemble = _assembler(self.outputs)

    @classmethod
    def from_definition(cls, session: Session, definition: SignatureDef) -> Signature:
        signature = cls(session, definition.inputs, definition.outputs)
        signature.definition = definition
        return signature

    def _call(self, /, **inputs: Any) -> dict[str, Any]:
        return self.run(inputs)

    if TYPE_CHECKING:
        __call__ = _call
    else:
        # This lets an instance put a generated function in the method's place, with no frame between.
        __call__ = property(attrgetter("_call"))

    def run(self, inputs: Mapping[str, Any], timeout: float | None = None) -> dict[str, Any]:
        """Like a call, with the inputs in a mapping or a DataFrame. `timeout` is in seconds."""
        if type(inputs) is not dict:
            inputs = as_mapping(inputs, "the inputs")
        try:
            plan, rewirings, gather, keys = self._calls[tuple(inputs)]
        except KeyError:
            rewirings = -1
        if rewirings != self._graph.rewirings:
            plan, rewirings, gather, keys = self._prepare(tuple(inputs))
        feeds = inputs.values() if gather is None else gather(inputs)
        try:
            return self._assemble(plan.run(timeout, *feeds))
        except InvalidArgumentError as error:
            _blame_input(error, plan, keys, feeds)
            raise

    def _prepare(self, given: tuple[str, ...]) -> _Call:
        if unknown := [key for key in given if key not in self.inputs]:
            raise InvalidArgumentError(
                f"there is no input {unknown[0]!r}; the inputs are {list(self.inputs)}"
            )
        defaults = {
            key: x for key, x in self.definition.defaults.items() if key in self.inputs.keys() - given
        }
        # Where two keys name one tensor, the later one counts.
        keys = {name: key for key in (*defaults, *given) for name in components(self.inputs[key].name)}
        fetches = [name for spec in self.outputs.values() for name in components(spec.name)]
        fetches += self.definition.targets.values()
        self._refuse_missing(list(keys), fetches)

        def gather(inputs: Mapping[str, Any]) -> list[Any]:
            feeds: dict[str, Any] = {}
            for key, value in {**defaults, **inputs}.items():
                names = self.inputs[key].name
                try:
                    feeds.update(zip(components(names), decompose(names, value)))
                except InvalidArgumentError as error:
                    raise InvalidArgumentError(f"the input {key!r} {error}") from None
            return [feeds[name] for name in keys]

        is_plain = list(keys) == [self.inputs[key].name for key in given]
        rewirings = self._graph.rewirings
        plan = self.session.prepare(tuple(keys), tuple(fetches))
        if len(self._calls) >= _MOST_CACHED_CALLS:
            self._calls.clear()
        call = self._calls[given] = _Call(plan, rewirings, None if is_plain else gather, list(keys.values()))
        if is_plain and all(isinstance(spec.name, str) for spec in self.outputs.values()):
            vars(self)["_call"] = _generate_call(self, call)
        return call

    def _refuse_missing(self, fed_names: Sequence[str], fetches: Sequence[str]) -> None:
        """An input may be left out if no output needs it, or if the graph itself has a default."""
        absent = {
            find_tensor(self._graph, name): key
            for key, spec in self.inputs.items()
            for name in components(spec.name)
            if name not in fed_names
        }
        if not absent:
            return
        fed = {find_tensor(self._graph, name) for name in fed_names}
        found = [item for item in map(self._graph.find, fetches) if item not in fed]
        needed = needed_nodes([item.node if isinstance(item, Value) else item for item in found], fed)
        used = {*found, *(value for node in needed for value in node.inputs)}
        missing = {key for x, key in absent.items() if x in used and x.node.op != "PlaceholderWithDefault"}
        if missing:
            raise InvalidArgumentError(f"these inputs are missing: {sorted(missing)}")

    def __reduce__(self) -> str | tuple[Any, ...]:
        """For subclasses, since what `pickling` registers holds only for this very class."""
        return copyreg.dispatch_table[Signature](self)

    def __repr__(self) -> str:
        return f"<tfless.Signature {list(self.inputs)} -> {list(self.outputs)}>"


def _blame_input(error: OpError, plan: Plan, keys: Sequence[str], feeds: Iterable[Any]) -> None:
    """If a feed is at fault, raise its error under the input's key instead of the tensor's name."""
    for key, feed, value in zip(keys, plan.feeds, feeds) if error.node is None else ():
        feed._replace(name=key).convert(value)


def _generate_call(signature: Signature, call: _Call) -> Callable[..., dict[str, Any]]:
    """`Signature.run` for one set of dense inputs. Keys are globals, so that none is pasted into source."""
    inputs = {f"input{number}": key for number, key in enumerate(call.keys)}
    outputs = {f"output{number}": key for number, key in enumerate(signature.outputs)}
    namespace: dict[str, Any] = {
        **inputs, **outputs, "plan": call.plan, "keys": call.keys, "graph": signature.session.graph.ir,
        "signature": weakref.proxy(signature), "blame": _blame_input, "Invalid": InvalidArgumentError,
    }  # fmt: skip
    tests = [f"graph.rewirings == {call.rewirings}", f"len(given) == {len(inputs)}"]
    feeds = "".join(f"given[{name}], " for name in inputs)
    source = f"""def call(**given):
        if not ({" and ".join(tests + [f"{name} in given" for name in inputs])}):
            return signature.run(given)
        try:
            results = plan.run(None, {feeds})
        except Invalid as error:
            blame(error, plan, keys, [{feeds}])
            raise
        return {{{", ".join(f"{name}: results[{number}]" for number, name in enumerate(outputs))}}}"""
    exec(source, namespace)
    return namespace.pop("call")


def _assembler(outputs: Mapping[str, TensorSpec]) -> Callable[[list[Any]], dict[str, Any]]:
    keys = tuple(outputs)
    if any(isinstance(spec.name, tuple) for spec in outputs.values()):
        structure = tuple(spec.name for spec in outputs.values())
        return lambda results: dict(zip(keys, compose(structure, iter(results))))
    if len(keys) == 1:
        key = keys[0]
        return lambda results: {key: results[0]}
    return lambda results: dict(zip(keys, results))


def _spec(session: Session, item: Any) -> TensorSpec:
    if isinstance(item, TensorSpec):
        return item
    tensors = [find_tensor(session.graph.ir, session._name(leaf)) for leaf in components(item)]
    name = compose(item, iter([tensor.name for tensor in tensors]))
    if isinstance(name, str):
        return TensorSpec(name, tensors[0].dtype, declared_shape(tensors[0]))
    return TensorSpec(name, tensors[1 if isinstance(name, Sparse) else 0].dtype, None)


def declared_shape(tensor: Value) -> Shape:
    node = tensor.node
    if node.facts:
        return tensor.fact.shape
    if node.op.startswith("Placeholder") and (shape := node.attrs.get("shape")) is not None:
        return shape
    recorded = node.attrs.get("_output_shapes")
    return recorded[tensor.port] if isinstance(recorded, list) and tensor.port < len(recorded) else None
