"""Finds what a graph decodes from its string inputs: tf.Examples, base64, pictures, sounds."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from tfless.batch.fields import Field, Form
from tfless.formats.signature_def import find_tensor
from tfless.ir.control_flow import CASES, ENTERS, IFS, SWITCHES, WHILES, referenced_functions
from tfless.ir.dtypes import Array
from tfless.ir.facts import Shape
from tfless.ir.graph import Graph, Node, Value
from tfless.ir.signatures import SignatureDef, components
from tfless.passes.pruning import needed_nodes

_PARSERS = {
    "ParseExample", "ParseExampleV2", "ParseSingleExample", "ParseSequenceExample", "ParseSequenceExampleV2",
    "ParseSingleSequenceExample",
}  # fmt: skip
_DECODERS = {
    "DecodeImage", "DecodeJpeg", "DecodeAndCropJpeg", "DecodePng", "DecodeGif", "DecodeBmp", "DecodeWebP",
    "ExtractJpegShape", "DecodeWav",
}  # fmt: skip
"""The ops that take the bytes of one picture or sound, as a scalar."""

_PASS_ALL_ELEMENTS = dict.fromkeys(
    ["Identity", "Reshape", "Squeeze", "ExpandDims", "EnsureShape", "PlaceholderWithDefault", *ENTERS], 0
)
_PASS_SOME_ELEMENTS = {
    **_PASS_ALL_ELEMENTS,
    **dict.fromkeys(["StridedSlice", "GatherV2", "TensorListGetItem", "TensorListFromTensor", *SWITCHES], 0),
    **dict.fromkeys(["TensorArrayReadV3", "TensorArrayScatterV3"], 2),
}
"""Ops that pass elements on unchanged, and the input that they come from."""
_KEEP_SHAPE = dict.fromkeys(
    ["Identity", "EnsureShape", "PlaceholderWithDefault", "DecodeBase64", *SWITCHES], 0
)
_PICK_ONE_ELEMENT = {**_KEEP_SHAPE, **dict.fromkeys(["Reshape", "Squeeze", "StridedSlice", "GatherV2"], 0)}


class _Call(NamedTuple):
    """How a function body was reached."""

    node: Node
    outer: _Call | None


def find_features(graph: Graph, signature: SignatureDef) -> dict[str, list[Field]]:
    """The features of each input that takes serialized records, by the input's key.

    The list is empty where they cannot be built from columns, as for a SequenceExample.
    """
    found: dict[str, dict[str, Field]] = {}
    for key, node, call in _readers(graph, signature, _PARSERS):
        features = found.setdefault(key, {})
        for feature in _features(node, call):
            if feature.name not in features or not feature.optional:
                features[feature.name] = feature
    return {key: list(features.values()) for key, features in found.items()}


def base64_inputs(graph: Graph, signature: SignatureDef) -> set[str]:
    """The keys of the inputs that the graph decodes from web-safe base64."""
    return {key for key, _, _ in _readers(graph, signature, {"DecodeBase64"})}


def media_inputs(graph: Graph, signature: SignatureDef) -> set[str]:
    """The keys of the inputs that the graph decodes as pictures or sounds."""
    through = {**_PASS_SOME_ELEMENTS, "DecodeBase64": 0}
    return {key for key, _, _ in _readers(graph, signature, _DECODERS, through)}


def single_file_inputs(graph: Graph, signature: SignatureDef) -> dict[str, Shape]:
    """The inputs of which a call decodes only one file, each with a shape that holds just one."""
    ops = {*_DECODERS, "ReadFile"}
    shapes: dict[str, Shape] = {
        key: (1,)
        for key, _, call in _readers(graph, signature, ops, _PICK_ONE_ELEMENT)
        if not _is_in_loop(call)
    }
    return shapes | {key: () for key, _, _ in _readers(graph, signature, ops, _KEEP_SHAPE)}


def _is_in_loop(call: _Call | None) -> bool:
    return call is not None and (call.node.op in WHILES or _is_in_loop(call.outer))


def _readers(
    graph: Graph,
    signature: SignatureDef,
    ops: Collection[str],
    through: Mapping[str, int] = _PASS_SOME_ELEMENTS,
) -> Iterator[tuple[str, Node, _Call | None]]:
    """The nodes of these ops that read a string input as it was fed, each after that input's key."""
    keys = {
        find_tensor(graph, spec.name): key
        for key, spec in signature.inputs.items()
        if isinstance(spec.name, str) and spec.dtype.kind == "O"
    }
    outputs = [find_tensor(graph, x) for spec in signature.outputs.values() for x in components(spec.name)]
    roots = [value.node for value in outputs if keys and value not in keys]
    for node, call in _walk(graph, needed_nodes(roots, keys)):
        if (
            node.op in ops
            and node.inputs
            and (source := _origin(node.inputs[0], call, through, keys)) in keys
        ):
            yield keys[source], node, call


def _walk(graph: Graph, top: list[Node]) -> Iterator[tuple[Node, _Call | None]]:
    seen: set[str] = set()
    pending: list[tuple[list[Node], _Call | None]] = [(top, None)]
    while pending:
        nodes, call = pending.pop()
        for node in nodes:
            yield node, call
            for function in referenced_functions(node, graph.library):
                if function.name not in seen:
                    seen.add(function.name)
                    body = graph.library[function.name].body
                    pending.append((needed_nodes(value.node for value in body.results), _Call(node, call)))


def _origin(value: Value, call: _Call | None, through: Mapping[str, int], fed: Mapping[Value, str]) -> Value:
    """The tensor that `value` has its elements from, followed out of functions."""
    seen = set()
    while value not in fed and value not in seen:
        seen.add(value)
        node = value.node
        if node.op == "_Arg" and call is not None:
            index = node.attrs["index"]
            if call.node.op in IFS or call.node.op in CASES:
                index += 1  # the first input selects the branch
            node, call = call
        else:
            index = through.get(node.op, len(node.inputs))
        if index >= len(node.inputs):
            break
        value = node.inputs[index]
    return value


def _features(node: Node, call: _Call | None) -> list[Field]:
    def constant(value: Value) -> Array | None:
        source = _origin(value, call, _PASS_ALL_ELEMENTS, {}).node
        return source.attrs.get("value") if source.op == "Const" else None

    attrs = node.attrs
    if "Tdense" not in attrs:
        return []
    first_default = len(node.inputs) - len(attrs["Tdense"])
    if node.op == "ParseSingleExample":
        names = [*attrs["sparse_keys"], *attrs["dense_keys"]]
    else:
        tensors = [x for x in map(constant, node.inputs[2:first_default]) if x is not None]
        names = [key.decode(errors="surrogateescape") for x in tensors if x.dtype == object for key in x.flat]
    kinds = [(dtype, (None,), True) for dtype in attrs["sparse_types"]]
    for dtype, shape, value in zip(attrs["Tdense"], attrs["dense_shapes"], node.inputs[first_default:]):
        default = constant(value)
        kinds.append((dtype, shape, default is None or default.size > 0))
    kinds += [(dtype, (None,), True) for dtype in attrs.get("ragged_value_types", ())]
    if len(names) != len(kinds):
        return []
    return [Field(name, dtype, shape, Form.FEATURE, free) for name, (dtype, shape, free) in zip(names, kinds)]
