"""Lookup tables, through V1 and V2 handles."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import Array, DType, name_of, string_array
from tfless.ir.facts import Shape, is_static
from tfless.ir.graph import Attrs
from tfless.ir.op_defs import attr_bytes
from tfless.kernels.context import Context
from tfless.kernels.registry import Effect, kernel, kernel_factory
from tfless.kernels.state.names import check_names
from tfless.kernels.state.variables import scalar_handle
from tfless.resources.manager import Handle, ResourceManager
from tfless.resources.tables import DenseHashTable, HashTable, MutableHashTable, Table
from tfless.resources.variables import RefVariable
from tfless.resources.vocabulary import Layout, initialize_from_file

_NUMBERS = {"float32", "float64", "int32", "int64"}
_COMMON_VALUES = {"int32": _NUMBERS - {"int64"}, "int64": _NUMBERS, "string": _NUMBERS | {"bool"}}
_MORE_VALUES = {
    "HashTable": {("int32", "string"), ("int64", "string"), ("string", "string")},
    "MutableHashTable": {("int64", "string"), ("int64", "variant")},
    "MutableHashTableOfTensors": {("int64", "string")},
    "MutableDenseHashTable": {("int64", "bool"), ("int64", "variant"), ("string", "resource")},
}
"""Each kind of table, with the (key, value) dtypes that TensorFlow has for it beyond the common ones."""


def _maker(kind: str, attrs: Attrs) -> Callable[..., Table]:
    """A function from the node's inputs to a new table."""
    keys, values = attrs["key_dtype"], attrs["value_dtype"]
    pair = name_of(keys), name_of(values)
    if pair[1] not in _COMMON_VALUES.get(pair[0], ()) and pair not in _MORE_VALUES[kind]:
        raise InvalidArgumentError(f"a {kind} cannot map {pair[0]} to {pair[1]}")

    def make(empty_key: Any = None, deleted_key: Any = None) -> Table:
        if kind == "HashTable":
            return HashTable(keys, values)
        shape = _static(attrs.get("value_shape", ()))
        if kind == "MutableDenseHashTable":
            buckets, load = attrs["initial_num_buckets"], attrs["max_load_factor"]
            return DenseHashTable(values, shape, empty_key, deleted_key, buckets, load)
        if kind == "MutableHashTableOfTensors" and len(shape) != 1:
            raise InvalidArgumentError("value_shape must be that of a vector")
        return MutableHashTable(keys, values, shape)

    return make


def _static(shape: Shape) -> Any:
    if shape is not None and not is_static(shape):
        raise InvalidArgumentError("value_shape must be fully known")
    return shape or ()


@kernel_factory(*(f"Anonymous{kind}" for kind in _MORE_VALUES))
def anonymous_table(*, context: Context) -> Callable[..., Handle]:
    make = _maker(context.node.op.removeprefix("Anonymous"), context.node.attrs)
    return lambda *reserved_keys: Handle(name=context.name, resource=make(*reserved_keys))


@kernel_factory(*_MORE_VALUES, *(f"{kind}V2" for kind in _MORE_VALUES))
def named_table(
    *,
    container: str,
    shared_name: str,
    use_node_name_sharing: bool,
    key_dtype: DType,
    value_dtype: DType,
    context: Context,
) -> Callable[..., Handle]:
    op = context.node.op
    make = _maker(op.removesuffix("V2"), context.node.attrs)
    check_names(container, shared_name)
    # No shared name starts with an underscore, so such a name is private to the node.
    name = shared_name or (context.name if use_node_name_sharing else f"_{context.node.name}")
    output = handle = context.host.resources.handle(container, name, Table)
    if not op.endswith("V2"):
        names = string_array([attr_bytes(handle.container), attr_bytes(name)])
        output = Handle(name=name, resource=RefVariable(names.shape, names))
    checked: Table | None = None

    def open_table(*reserved_keys: Array) -> Handle:
        nonlocal checked
        if checked is None or handle.resource is not checked:
            table = handle.get_or_create(Table, lambda: make(*reserved_keys))
            table.check_dtypes(key_dtype, value_dtype)
            if table.key_shape and not reserved_keys:
                raise InvalidArgumentError(f"the table {name!r} exists already, with vectors for keys")
            checked = table
        return output

    return open_table


def table_handle(handle: Handle, resources: ResourceManager) -> Handle:
    """The table's own handle. A V1 handle is a ref to the vector [container, name]."""
    ref = scalar_handle(handle).resource
    if not isinstance(ref, RefVariable):
        return handle
    if ref.value is None or ref.value.size != 2:
        raise InvalidArgumentError("a table's handle must hold a container and a name")
    container, name = (item.decode(errors="surrogateescape") for item in ref.value.flat)
    return resources.handle(container, name, Table)


def _table(handle: Handle, context: Context) -> Table:
    table = getattr(handle, "resource", None)
    return table if isinstance(table, Table) else table_handle(handle, context.host.resources).get(Table)


@kernel("LookupTableSize", "LookupTableSizeV2", effect=Effect.READS)
def table_size(handle: Handle, *, context: Context) -> np.int64:
    return np.int64(_table(handle, context).size())


@kernel("LookupTableFind", "LookupTableFindV2", effect=Effect.READS)
def table_find(
    handle: Handle, keys: Array, default: Array, *, Tin: DType, Tout: DType, context: Context
) -> Array:
    table = _table(handle, context)
    table.check_dtypes(Tin, Tout)
    return table.find(keys, default, context.host.threads)


@kernel("LookupTableExport", "LookupTableExportV2", effect=Effect.READS)
def table_export(handle: Handle, *, Tkeys: DType, Tvalues: DType, context: Context) -> tuple[Array, Array]:
    table = _table(handle, context)
    table.check_dtypes(Tkeys, Tvalues)
    return table.export()


@kernel("LookupTableInsert", "LookupTableInsertV2")
def table_insert(
    handle: Handle, keys: Array, values: Array, *, Tin: DType, Tout: DType, context: Context
) -> None:
    table = _table(handle, context)
    table.check_dtypes(Tin, Tout)
    table.check_values(keys, values)
    table.insert(keys, values)


@kernel("LookupTableImport", "LookupTableImportV2")
def table_import(
    handle: Handle, keys: Array, values: Array, *, Tin: DType, Tout: DType, context: Context
) -> None:
    table = _table(handle, context)
    table.check_dtypes(Tin, Tout)
    table.load(keys, values)


@kernel("LookupTableRemoveV2")
def table_remove(handle: Handle, keys: Array, *, Tin: DType, context: Context) -> None:
    table = _table(handle, context)
    table.check_dtypes(Tin, table.value_dtype)
    table.remove(keys)


@kernel("InitializeTable", "InitializeTableV2")
def initialize_table(handle: Handle, keys: Array, values: Array, *, context: Context) -> None:
    _table(handle, context).initialize(keys, values)


@kernel("InitializeTableFromTextFile", "InitializeTableFromTextFileV2")
def initialize_table_from_text_file(
    handle: Handle,
    filename: Array,
    *,
    key_index: int,
    value_index: int,
    vocab_size: int,
    delimiter: str,
    offset: int,
    context: Context,
) -> None:
    layout = Layout(key_index, value_index, vocab_size, attr_bytes(delimiter), offset)
    if len(layout.delimiter) != 1:
        raise InvalidArgumentError(f"the delimiter must be one byte, not {delimiter!r}")
    table = _table(handle, context)
    if not isinstance(table, HashTable):
        raise InvalidArgumentError("a mutable table cannot be initialised")
    if filename.ndim or not filename.item():
        raise InvalidArgumentError("the file name must be one string, and not empty")
    initialize_from_file(table, context.host.files.readable(filename.item()), layout)
