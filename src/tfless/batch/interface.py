"""A signature as the scorer sees it: what each row must supply, and what it gets back."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from tfless.batch.features import base64_inputs, find_features, media_inputs, single_file_inputs
from tfless.batch.fields import Field, Form
from tfless.errors import FailedPreconditionError, InvalidArgumentError, OpError, UnimplementedError
from tfless.formats.signature_def import find_tensor
from tfless.ir.blocks import operands
from tfless.ir.dtypes import RESOURCE, is_opaque, storage_dtype
from tfless.ir.facts import Fact, Shape, element_count, is_static, refine
from tfless.ir.graph import Block, Graph, Node, Value
from tfless.ir.signatures import Ragged, SignatureDef, Sparse, TensorSpec, components
from tfless.kernels.registry import Effect, effect_of
from tfless.passes.pruning import extract, needed_nodes
from tfless.passes.simplify import specialize
from tfless.passes.structure import Unstructured, to_block
from tfless.passes.support import ENGINE_OPS, reached_nodes, refuse_missing

_MOST_ROWS, _MOST_ELEMENTS, _UNSIZED_ROWS = 1024, 1 << 21, 32
"""Bounds on a batch. The last is for rows of which the model does not tell the size."""

_WRITES_WITHOUT_HANDLE = re.compile(r"(Ordered)?(Map)?(Stage|Unstage|Clear)|WriteFile|Save")
_WRITES_WITHIN_RUN = re.compile(r"TensorArray|Stack|Delete|Destroy|Mutex")


class Interface(NamedTuple):
    inputs: dict[str, Field]
    features: dict[str, list[Field]]
    """The features of each input that takes serialized tf.Examples."""
    base64: set[str]
    """The inputs that take a file's bytes in base64."""
    media: set[str]
    """The string inputs that the graph decodes as pictures or sounds."""
    outputs: dict[str, TensorSpec]
    batched: bool
    """Whether the inputs have an axis for the rows. If not, a row is a call's whole inputs."""
    fixed_size: int | None
    """The only number of rows that a call takes."""
    state_change: str | None
    """A node through which a call changes what later calls see."""
    pooled_outputs: list[str]
    """The outputs that depend on the rows but have no axis for them, so that a call may hold one row only."""

    def batch_size(self, wanted: int | None = None) -> int:
        if self.fixed_size and wanted not in (None, self.fixed_size):
            raise InvalidArgumentError(f"the model takes batches of {self.fixed_size} only, not {wanted}")
        if self.fixed_size:
            return self.fixed_size
        if self.pooled_outputs:
            return 1
        shapes = [x.shape for x in self.inputs.values() if x.form is Form.DENSE and x.shape is not None]
        elements = sum(element_count(shape) or _MOST_ELEMENTS // _UNSIZED_ROWS for shape in shapes)
        elements += len(self.media) * _MOST_ELEMENTS // _UNSIZED_ROWS
        rows_that_fit = _MOST_ELEMENTS // max(elements, 1)
        return wanted or max(1, min(_MOST_ROWS, rows_that_fit))

    def refuse_state_change(self, where: str) -> None:
        """For scoring in several processes. `where` completes the message."""
        if self.state_change:
            raise FailedPreconditionError(
                f"the signature changes the model's state, at {self.state_change}; {where}"
            )


def lacks_row_axis(spec: TensorSpec, fixed_size: int | None) -> bool:
    """Whether an output's shape shows that its first axis is not that of the rows."""
    if spec.shape is None:
        return False
    return spec.shape == () or spec.shape[0] not in (None, fixed_size)


class _Run(NamedTuple):
    """The part of a graph that a signature runs."""

    nodes: list[Node]
    fed: list[Value]
    fetched: list[Value]
    targets: list[Node]


def describe(
    graph: Graph, signature: SignatureDef, constants: Collection[str] = (), row_by_row: bool = False
) -> Interface:
    """`constants` are the inputs that rows need not supply."""
    run = _run_of(graph, signature)
    reached = list(reached_nodes(run.nodes, run.fetched, run.targets, graph.library))
    refuse_missing(reached, graph.library)
    used = {*run.fetched, *(value for node in run.nodes for value in node.inputs)}
    specs = {key: spec for key, spec in signature.inputs.items() if key not in constants}
    for key, shape in single_file_inputs(graph, signature).items():
        if key not in specs:
            continue
        if specs[key].shape is None:
            specs[key] = specs[key]._replace(shape=shape)
        # A declared size tells by itself how many files a call takes.
        row_by_row = row_by_row or not is_static(signature.inputs[key].shape)

    def is_optional(key: str) -> bool:
        tensor = find_tensor(graph, components(specs[key].name)[0])
        has_default = key in signature.defaults or tensor.node.op == "PlaceholderWithDefault"
        return has_default or tensor not in used

    # A scalar with a default, such as a dropout rate, is a setting and should not end batching.
    if any(spec.shape != () for spec in specs.values()):
        specs = {key: x for key, x in specs.items() if row_by_row or x.shape != () or not is_optional(key)}
    shapes = [spec.shape for spec in specs.values() if spec.shape is not None]
    sizes = {shape[0] for shape in shapes if shape and shape[0] is not None}
    batched = not row_by_row and () not in shapes and len(sizes) <= 1
    fixed_size = next(iter(sizes), None) if batched else 1
    state_change = find_state_change(reached, graph)
    outputs = _outputs(graph, signature, run)
    pooled = [key for key, spec in outputs.items() if batched and lacks_row_axis(spec, fixed_size)]
    if pooled and not state_change:
        dependent = _dependent_outputs(graph, signature, run, specs)
        pooled = [key for key in pooled if key in dependent]
    if pooled and fixed_size not in (None, 1):
        raise InvalidArgumentError(
            f"the model takes {fixed_size} rows at a time and gives one {pooled[0]!r} for them all, so a row"
            " has no score of its own; choose other outputs with --output, or pass --row-by-row if each row"
            " holds a whole input"
        )
    return Interface(
        {key: _field(key, spec, batched, is_optional(key)) for key, spec in specs.items()},
        {key: x for key, x in find_features(graph, signature).items() if key in specs},
        base64_inputs(graph, signature),
        media_inputs(graph, signature) & specs.keys(),
        outputs,
        batched,
        fixed_size,
        state_change,
        pooled,
    )


def _run_of(graph: Graph, signature: SignatureDef) -> _Run:
    fed, fetched = (
        [find_tensor(graph, name) for spec in specs.values() for name in components(spec.name)]
        for specs in (signature.inputs, signature.outputs)
    )
    targets = [x.node if isinstance(x, Value) else x for x in map(graph.find, signature.targets.values())]
    nodes = needed_nodes([*(value.node for value in fetched if value not in fed), *targets], set(fed))
    return _Run(nodes, list(dict.fromkeys(fed)), fetched, targets)


def _field(key: str, spec: TensorSpec, batched: bool, optional: bool) -> Field:
    if isinstance(spec.name, str) and not is_opaque(spec.dtype):
        shape = spec.shape[1:] if batched and spec.shape else spec.shape
        return Field(key, storage_dtype(spec.dtype), shape, Form.DENSE, optional)
    is_list = isinstance(spec.name, Sparse | Ragged) and isinstance(spec.name.values, str)
    if not is_list or (spec.shape is not None and len(spec.shape) != 2):
        raise UnimplementedError(f"the input {key!r} is neither a tensor nor one list for each row")
    if isinstance(spec.name, Ragged):
        return Field(key, spec.dtype, (None,), Form.RAGGED, optional)
    return Field(key, spec.dtype, spec.shape[1:] if spec.shape else (None,), Form.SPARSE, optional)


def _outputs(graph: Graph, signature: SignatureDef, run: _Run) -> dict[str, TensorSpec]:
    """The outputs, with the shapes that follow from the graph, where the signature leaves them open."""
    outputs = dict(signature.outputs)
    for key, spec in outputs.items():
        if is_opaque(spec.dtype) or type(spec.name) is tuple:
            raise UnimplementedError(f"the output {key!r} cannot be written to a file; choose with --output")
    if all(spec.shape is not None and is_static(spec.shape[1:]) for spec in outputs.values()):
        return outputs
    try:
        results = _as_block(graph, signature, run).results
        shapes: dict[Value, Shape] = {x: result.fact.shape for x, result in zip(run.fetched, results)}
        for key, spec in outputs.items():
            if isinstance(spec.name, str):
                outputs[key] = spec._replace(shape=refine(spec.shape, shapes[find_tensor(graph, spec.name)]))
    except (Unstructured, OpError):
        pass  # the shapes stay open, and a true fault shows when the model runs
    return outputs


def _dependent_outputs(graph: Graph, signature: SignatureDef, run: _Run, inputs: Iterable[str]) -> set[str]:
    """The keys of the outputs that may depend on these inputs."""
    try:
        block = _as_block(graph, signature, run)
    except (Unstructured, OpError):
        return set(signature.outputs)
    sources = {find_tensor(graph, name) for key in inputs for name in components(signature.inputs[key].name)}
    dependent = {param for fed, param in zip(run.fed, block.params) if fed in sources}
    for node in block.nodes:
        used = operands(node)
        if dependent.isdisjoint(used):
            continue
        dependent.update(node.outputs)
        if effect_of(node) >= Effect.WRITES:
            dependent.update(value for value in used if value.dtype is RESOURCE)
    fetched = {value for value, result in zip(run.fetched, block.results) if result in dependent}
    return {
        key
        for key, spec in signature.outputs.items()
        if any(find_tensor(graph, name) in fetched for name in components(spec.name))
    }


def _as_block(graph: Graph, signature: SignatureDef, run: _Run) -> Block:
    """The run with its calls inlined and its shapes inferred."""
    declared = {x.name: x.shape for x in signature.inputs.values() if isinstance(x.name, str)}
    block = to_block(extract(run.nodes[::-1], run.fed, run.fetched, run.targets), graph.library)
    return specialize(block, [Fact(x.dtype, declared.get(x.name)) for x in run.fed])


def find_state_change(nodes: Sequence[Node], graph: Graph) -> str | None:
    """The first of the nodes through which a call changes what later calls see."""
    restarts_iterators = any(node.op == "MakeIterator" for node in nodes)
    for node in nodes:
        if node.op in ENGINE_OPS or node.op in graph.library or node.definition is None:
            continue
        if _WRITES_WITHIN_RUN.match(node.op) or (restarts_iterators and "Iterator" in node.op):
            continue
        takes_state = any(arg.is_ref or arg.dtype is RESOURCE for arg in node.definition.inputs)
        if (takes_state or _WRITES_WITHOUT_HANDLE.match(node.op)) and effect_of(node) > Effect.READS:
            return str(node)
    return None
