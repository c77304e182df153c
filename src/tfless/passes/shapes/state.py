"""Shape rules for variables, tables and staging maps.

A variable may be assigned a value of any shape, so what it was declared to hold is only a hint.
"""

from __future__ import annotations

from functools import reduce
from typing import Any

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import RESOURCE, STRING, DType
from tfless.ir.facts import Fact, Shape, compatible, relax, shape_text
from tfless.passes.inference import shape_rule


def _require_scalar(fact: Fact, name: str) -> None:
    if not compatible(fact.shape, ()):
        raise InvalidArgumentError(f"{name} must be a scalar, not {shape_text(fact.shape)}")


def _declared(resource: Fact) -> Shape:
    return resource.content[0].shape if resource.content else None


@shape_rule(
    "VarIsInitializedOp", "IsVariableInitialized", "CountUpTo",
    "LookupTableSize", "LookupTableSizeV2",
    "MapSize", "MapIncompleteSize", "OrderedMapSize", "OrderedMapIncompleteSize",
    "MutableDenseHashTableV2", "AnonymousMutableDenseHashTable",
)  # fmt: skip
def scalar_output(*inputs: Fact) -> Shape:
    return ()


@shape_rule("ResourceCountUpTo")
def resource_count_up_to(resource: Fact) -> Shape:
    _require_scalar(Fact(RESOURCE, _declared(resource)), "the variable")
    return ()


@shape_rule("AssignVariableOp", "AssignAddVariableOp", "AssignSubVariableOp", declared=True)
def assign_variable(resource: Fact, value: Fact) -> None:
    if not compatible(declared := _declared(resource), value.shape):
        raise InvalidArgumentError(f"the value must have the variable's shape, {shape_text(declared)}")


@shape_rule("VarHandleOp")
def var_handle(*, dtype: DType, shape: Shape) -> Fact:
    return Fact(RESOURCE, (), content=(Fact(dtype, shape),))


@shape_rule("Variable", "VariableV2", "TemporaryVariable", declared=True)
def ref_variable(*, shape: Shape) -> Shape:
    return shape


@shape_rule(
    "HashTableV2", "MutableHashTableV2", "MutableHashTableOfTensorsV2",
    "AnonymousHashTable", "AnonymousMutableHashTable", "AnonymousMutableHashTableOfTensors",
)  # fmt: skip
def table_of_scalar_keys(*, key_dtype: DType) -> Fact:
    """The content is one key. Unlike a variable's, it is enforced: by the kernel that opens the table."""
    return Fact(RESOURCE, (), content=(Fact(key_dtype, ()),))


@shape_rule("HashTable", "MutableHashTable", "MutableHashTableOfTensors")
def v1_table_of_scalar_keys(*, key_dtype: DType) -> Fact:
    return Fact(STRING, (2,), content=(Fact(key_dtype, ()),))


@shape_rule("MutableDenseHashTable")
def v1_dense_table(empty_key: Fact) -> Shape:
    return (2,)


@shape_rule("ReadVariableOp", declared=True)
def read_variable(resource: Fact) -> Shape:
    return _declared(resource)


@shape_rule("VariableShape")
def variable_shape(resource: Fact) -> Shape:
    return (None,)


@shape_rule("Assign", declared=True)
def assign(ref: Fact, value: Fact) -> Shape:
    return value.shape


@shape_rule(
    "AssignAdd", "AssignSub", "DestroyTemporaryVariable", "StridedSliceAssign",
    "ScatterUpdate", "ScatterAdd", "ScatterSub", "ScatterMul", "ScatterDiv", "ScatterMin", "ScatterMax",
    "ScatterNdUpdate", "ScatterNdAdd", "ScatterNdSub", "ScatterNdMin", "ScatterNdMax",
    declared=True,
)  # fmt: skip
def same_as_ref(ref: Fact, *inputs: Fact) -> Shape:
    return ref.shape


@shape_rule("ResourceGather", declared=True)
def resource_gather(resource: Fact, indices: Fact, *, batch_dims: int) -> Shape:
    params = _declared(resource)
    if params is None or indices.shape is None:
        return None
    return indices.shape + params[batch_dims + 1 :]


@shape_rule("ResourceGatherNd", declared=True)
def resource_gather_nd(resource: Fact, indices: Fact) -> Shape:
    params = _declared(resource)
    if params is None or not indices.shape or (depth := indices.shape[-1]) is None:
        return None
    return indices.shape[:-1] + params[depth:]


@shape_rule("LookupTableFind", "LookupTableFindV2")
def table_find(handle: Fact, keys: Fact, default: Fact) -> Shape:
    # Only a table of scalar values takes a scalar default.
    scalar_keys = keys.shape == () or (handle.content and handle.content[0].shape == ())
    return keys.shape if scalar_keys and default.shape == () else None


@shape_rule("MapUnstageNoKey", "OrderedMapUnstageNoKey")
def unstage_no_key(indices: Fact, *, dtypes: list[DType]) -> Any:
    return (), [None] * len(dtypes)


@shape_rule("MapPeek", "MapUnstage", "OrderedMapPeek", "OrderedMapUnstage")
def map_get(key: Fact, indices: Fact, *, dtypes: list[DType]) -> list[Shape]:
    _require_scalar(key, "the key")
    return [None] * len(dtypes)


@shape_rule("RefSelect", declared=True)
def select_ref(index: Fact, refs: list[Fact]) -> Shape:
    _require_scalar(index, "index")
    return reduce(relax, [ref.shape for ref in refs])
