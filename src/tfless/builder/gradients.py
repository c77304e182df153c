"""`gradients`, which adds the ops that compute derivatives."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from tfless.builder.functions import Tracing
from tfless.builder.operands import Operand, Operation, Output
from tfless.builder.regions import Region, building_in
from tfless.builder.results import as_outputs
from tfless.builder.scope import Scope
from tfless.errors import FailedPreconditionError, InvalidArgumentError, UnimplementedError
from tfless.ir.dtypes import RESOURCE, is_float, name_of
from tfless.ir.facts import Shape, compatible, shape_text
from tfless.ir.graph import Node, Value
from tfless.passes.declared import fact_of
from tfless.passes.gradients.places import Nested, Place, Realizer
from tfless.passes.gradients.shares import Rows, Shares, dense
from tfless.passes.gradients.sweep import Sweep
from tfless.passes.gradients.terms import Term, fill, shape_of
from tfless.runtime.nests import leaves, mirror
from tfless.runtime.stored_gradients import StoredGradients


class SparseGradient(Operand):
    """A gradient that is zero but for some rows, such as an embedding's. As an operand, it is dense.

    Row `indices[i]` is `values[i]`, or the sum of them if an index is repeated.
    """

    def __init__(self, indices: Output, values: Output, whole: Output) -> None:
        self.indices, self.values, self._whole = indices, values, whole

    def as_output(self) -> Output:
        return self._whole


def gradients(scope: Scope, ys: Any, xs: Any, grad_ys: Any = None) -> Any:
    """The gradient of the sum of `ys` for each of `xs`, or None where that sum does not depend on it.

    `ys` and `xs` are operands or Variables, or nests of them, and the result mirrors `xs`. `grad_ys` mirrors
    `ys`, and weighs each of their elements. The gradients are ordinary operands, and can be differentiated.
    """
    if scope._eager is not None:
        raise FailedPreconditionError("gradients needs a graph: build the ops with Scope(Graph())")
    scope = scope.with_name_as_sub_scope("gradients")
    targets = _operands(scope, ys, "ys")
    weights = [None] * len(targets) if grad_ys is None else list(_for_each(ys, grad_ys))
    seeds = _seeds(scope, as_outputs(scope, targets, "ys"), weights)
    sources = [operand.as_handle() for operand in _operands(scope, xs, "xs")]
    try:
        return mirror(xs, iter(_differentiate(scope, seeds, sources)))
    finally:
        # Calls, branches and loops have gained outputs, which outdates the plans that hold them.
        scope.graph.ir.rewirings += 1


def _operands(scope: Scope, nest: Any, what: str) -> list[Operand]:
    items = list(leaves(nest))
    for item in items:
        if not isinstance(item, Operand) or item.as_handle().operation.graph is not scope.graph:
            raise InvalidArgumentError(f"{what} must be operands of the scope's graph, not {item!r:.60}")
    return items


def _seeds(scope: Scope, ys: list[Output], grad_ys: list[Any]) -> list[tuple[Value, Term]]:
    """Each of `ys` as a tensor of the region being built, with its own gradient."""
    seeds = []
    for y, weights in zip(ys, grad_ys):
        target = Term(_reach(scope, y))
        if weights is None:
            if not is_float(y.dtype):
                needs = "needs grad_ys" if y.dtype.kind == "c" else "has no gradient"
                raise InvalidArgumentError(f"{y.name!r} is {name_of(y.dtype)}, so it {needs}")
            seeds.append((target.value, fill(shape_of(target), 1, y.dtype)))
            continue
        (seed,) = as_outputs(scope, [weights], f"grad_ys for {y.name!r}", [y.dtype])
        if not compatible(seed.shape, y.shape):
            shapes = f"{shape_text(y.shape)}, not {shape_text(seed.shape)}"
            raise InvalidArgumentError(f"grad_ys for {y.name!r} must have the shape {shapes}")
        seeds.append((target.value, Term(_reach(scope, seed))))
    return seeds


def _for_each(ys: Any, grad_ys: Any) -> Iterator[Any]:
    """The item of `grad_ys` for each leaf of `ys`. Such an item may itself be a list of numbers."""
    if isinstance(ys, Operand):
        yield grad_ys
    elif isinstance(ys, dict) and isinstance(grad_ys, dict) and ys.keys() == grad_ys.keys():
        for key in sorted(ys, key=str):
            yield from _for_each(ys[key], grad_ys[key])
    elif isinstance(ys, list | tuple) and isinstance(grad_ys, list | tuple) and len(ys) == len(grad_ys):
        for pair in zip(ys, grad_ys):
            yield from _for_each(*pair)
    else:
        raise InvalidArgumentError("grad_ys must have one item for each of ys, nested alike")


def _reach(scope: Scope, output: Output) -> Value:
    return scope._region.reach(output._value, output.operation._region)


class _RegionPlace(Place):
    """The main graph, or a function that is being built."""

    def __init__(self, scope: Scope, region: Region, parent: _RegionPlace | None) -> None:
        super().__init__(parent)
        self.scope, self.region = scope, region

    def add(self, op: str, inputs: Sequence[Value], attrs: Mapping[str, Any]) -> Node:
        with building_in(self.region):
            node = self.scope._add(op, list(map(self.output, inputs)), attrs)._node
        self.own([node])
        return node

    def output(self, value: Value) -> Output:
        owner = self.owners.get(value.node)
        region = owner.region if isinstance(owner, _RegionPlace) else self.region
        return Output(Operation(self.scope, value.node, region), value.port)


def _open_places(scope: Scope, region: Region) -> list[_RegionPlace]:
    """A place for this region and for each around it, outermost first."""
    if region.parent is None:
        return [_RegionPlace(scope, region, None)]
    if not isinstance(region, Tracing):
        raise UnimplementedError("gradients cannot be called inside a branch or loop that has dataflow=True")
    outer = _open_places(scope, region.parent)
    return [*outer, _RegionPlace(scope, region, outer[-1])]


def _differentiate(scope: Scope, seeds: list[tuple[Value, Term]], xs: list[Output]) -> list[Operand | None]:
    places = _open_places(scope._plain(), scope._region)
    sweep = Sweep(scope.graph.ir.library, scope._prefix, StoredGradients(scope.graph))
    sources = [sweep.activity.variable(x._value) for x in xs]
    captures = [{inner: outer for outer, inner in place.region.imported.items()} for place in places]
    results = [y for y, _ in seeds]
    sweep.activity.activate(results, sources, {x: [outer[x]] for outer in captures for x in outer})
    shares = Shares()
    for y, seed in seeds:
        if y in sweep.activity.active:
            shares.add(y, seed)
    for place, captured in reversed(list(zip(places, captures))):
        sweep.start(place, results, shares)
        results = [outer for inner, outer in captured.items() if shares.has(inner)]
        for inner, outer in captured.items():
            shares.add(outer, shares.total(inner))

    outermost, writer = places[0], _RegionPlace(scope, scope._region, places[-1])
    realize = Realizer(writer.add, lambda value, reader: outermost.nearest(value))

    def operand(term: Term, **attrs: Any) -> Output:
        value = writer.output(realize(term.value))
        return Output(scope._add("Identity", [value], {"T": value.dtype, **attrs}, "gradient"), 0)

    found: list[Operand | None] = []
    for x, source in zip(xs, sources):
        if isinstance(outermost.owners.get(source.node), Nested) and source in sweep.activity.active:
            raise InvalidArgumentError(f"{x.name!r} is inside a branch or loop, so it has no one gradient")
        if (gradient := shares.total(source)) is None:
            found.append(None)
            continue
        whole = operand(dense(gradient, Term(source)), _output_shapes=[_held_shape(x._value)])
        if isinstance(gradient, Rows):
            found.append(SparseGradient(operand(gradient.indices), operand(gradient.values), whole))
        else:
            found.append(whole)
    return found


def _held_shape(x: Value) -> Shape:
    fact = fact_of(x)
    if x.dtype != RESOURCE:
        return fact.shape
    return fact.content[0].shape if fact.content else None
