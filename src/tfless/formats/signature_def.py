"""SignatureDef messages, to and from signatures."""

from __future__ import annotations

from functools import reduce
from typing import Any

from tfless import limits
from tfless.errors import InvalidArgumentError, UnimplementedError
from tfless.formats.protos import Message
from tfless.formats.tensors import fill_shape_proto, fill_tensor_proto, shape_from_proto, tensor_from_proto
from tfless.ir import dtypes
from tfless.ir.graph import Graph, Value
from tfless.ir.signatures import Ragged, SignatureDef, Sparse, TensorSpec, components

_SPARSE_TENSOR_SPEC, _RAGGED_TENSOR_SPEC = 1, 3


def signature_from_proto(proto: Message, graph: Graph) -> SignatureDef:
    targets = {key: info.name for key, info in proto.outputs.items() if _names_an_op(info, graph)}
    return SignatureDef(
        {key: _read_spec(proto.inputs[key], graph) for key in sorted(proto.inputs)},
        {key: _read_spec(proto.outputs[key], graph) for key in sorted(proto.outputs) if key not in targets},
        {key: tensor_from_proto(tensor) for key, tensor in proto.defaults.items()},
        targets,
        proto.method_name,
    )


def _names_an_op(info: Message, graph: Graph) -> bool:
    return not info.dtype and info.name in graph.nodes


def _tensor_name(name: str) -> str:
    return name if ":" in name else f"{name}:0"


def _read_spec(info: Message, graph: Graph) -> TensorSpec:
    if info.HasField("composite_tensor"):
        return _read_composite(info.composite_tensor, graph)
    name: Any = _tensor_name(info.name)
    values = name
    if info.HasField("coo_sparse"):
        coo = info.coo_sparse
        names = coo.indices_tensor_name, coo.values_tensor_name, coo.dense_shape_tensor_name
        name = Sparse(*map(_tensor_name, names))
        values = name.values
    # Signatures that were written by hand often give the name alone.
    dtype = dtypes.from_number(info.dtype) if info.dtype else find_tensor(graph, values).dtype
    return TensorSpec(
        name, dtype, shape_from_proto(info.tensor_shape) if info.HasField("tensor_shape") else None
    )


def _read_composite(proto: Message, graph: Graph) -> TensorSpec:
    parts = [_read_spec(component, graph) for component in proto.components]
    if not parts:
        raise InvalidArgumentError("a signature has a composite tensor with no components")
    names = [part.name for part in parts]
    state = proto.type_spec.type_state.tuple_value.values
    has_shape = state and state[0].HasField("tensor_shape_value")
    shape = shape_from_proto(state[0].tensor_shape_value) if has_shape else None
    if proto.type_spec.type_spec_class == _RAGGED_TENSOR_SPEC:
        # The flat values come first, and then the row splits from the outermost inwards.
        limits.check(len(names), limits.MAX_RANK, "dimensions in a ragged tensor")
        return TensorSpec(reduce(Ragged, reversed(names[1:]), names[0]), parts[0].dtype, shape)
    if proto.type_spec.type_spec_class == _SPARSE_TENSOR_SPEC and len(names) == 3:
        return TensorSpec(Sparse(*names), parts[1].dtype, shape)
    return TensorSpec(tuple(names), parts[0].dtype, None)


def find_tensor(graph: Graph, name: str) -> Value:
    """A node's bare name means its first output."""
    if not isinstance(found := graph.find(_tensor_name(name)), Value):
        raise InvalidArgumentError(f"{name!r} is not a tensor")
    return found


def fill_signature_proto(proto: Message, signature: SignatureDef, graph: Graph) -> None:
    proto.method_name = signature.method_name
    for infos, specs in (proto.inputs, signature.inputs), (proto.outputs, signature.outputs):
        for key, spec in specs.items():
            _write_spec(infos[key], spec, graph)
    for key, name in signature.targets.items():
        proto.outputs[key].name = name
    for key, tensor in signature.defaults.items():
        fill_tensor_proto(proto.defaults[key], tensor)


def _write_spec(info: Message, spec: TensorSpec, graph: Graph) -> None:
    if isinstance(spec.name, Ragged):
        _write_ragged(info.composite_tensor, spec, graph)
        return
    if isinstance(spec.name, Sparse):
        coo = info.coo_sparse
        coo.indices_tensor_name, coo.values_tensor_name, coo.dense_shape_tensor_name = spec.name
    elif isinstance(spec.name, str):
        info.name = spec.name
    else:
        raise UnimplementedError("of composite tensors, only sparse and ragged ones can be saved")
    info.dtype = dtypes.number_of(spec.dtype)
    fill_shape_proto(info.tensor_shape, spec.shape)


def _write_ragged(proto: Message, spec: TensorSpec, graph: Graph) -> None:
    values, *splits = components(spec.name)
    splits_dtype = find_tensor(graph, splits[0]).dtype
    values_shape = None if spec.shape is None else (None, *spec.shape[len(splits) + 1 :])
    _write_spec(proto.components.add(), TensorSpec(values, spec.dtype, values_shape), graph)
    for name in reversed(splits):
        _write_spec(proto.components.add(), TensorSpec(name, splits_dtype, (None,)), graph)
    proto.type_spec.type_spec_class = _RAGGED_TENSOR_SPEC
    proto.type_spec.type_spec_class_name = "RaggedTensorSpec"
    proto.type_spec.num_flat_components = 1 + len(splits)
    state = proto.type_spec.type_state.tuple_value.values
    fill_shape_proto(state.add().tensor_shape_value, spec.shape)
    state.add(tensor_dtype_value=dtypes.number_of(spec.dtype))
    state.add(int64_value=len(splits))
    state.add(tensor_dtype_value=dtypes.number_of(splits_dtype))
