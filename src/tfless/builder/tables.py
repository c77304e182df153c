"""Lookup tables."""

from __future__ import annotations

import os
from typing import Any, Literal, TypeAlias

from numpy.typing import DTypeLike

from tfless.builder.arguments import add_op, build
from tfless.builder.literals import as_attr, as_literal
from tfless.builder.operands import Operand, OperandLike, Operation, Output
from tfless.builder.results import as_outputs
from tfless.builder.scope import Scope
from tfless.builder.variables import named_resource
from tfless.errors import InvalidArgumentError, NotFoundError
from tfless.ir.dtypes import INT32, INT64, STRING, DType
from tfless.ir.op_defs import op_def

Column: TypeAlias = int | Literal["line", "number"]
_COLUMNS = {"line": -2, "number": -1}


class _Table(Operand):
    """As an operand, a table is its `handle`. Each method adds an op, under `scope` if that is given."""

    def _open(self, scope: Scope, op: str, key_dtype: DType, value_dtype: DType, default: Any) -> None:
        try:
            self._default = as_literal(default, value_dtype)
        except InvalidArgumentError as error:
            raise InvalidArgumentError(f"the table's default is wrong: {error}") from None
        self._scope, self.key_dtype, self.value_dtype = scope._plain(), key_dtype, value_dtype
        attrs: dict[str, Any] = {"key_dtype": key_dtype, "value_dtype": value_dtype}
        if op == "MutableHashTableV2" and self._default.ndim:
            op, attrs["value_shape"] = "MutableHashTableOfTensorsV2", self._default.shape
        self.handle = named_resource(scope, op, "table", **attrs)

    def as_output(self) -> Output:
        return self.handle

    def lookup(self, keys: OperandLike, scope: Scope | None = None) -> Output:
        """The value of each key, or the default."""
        return build(scope or self._scope, "LookupTableFindV2", self, keys, self._default, **self._dtypes)

    def size(self, scope: Scope | None = None) -> Output:
        return build(scope or self._scope, "LookupTableSizeV2", self)

    def export(self, scope: Scope | None = None) -> tuple[Output, Output]:
        """All keys and their values, in no particular order."""
        attrs = {"Tkeys": self.key_dtype, "Tvalues": self.value_dtype}
        keys, values = add_op(scope or self._scope, op_def("LookupTableExportV2"), [self], attrs).outputs
        return keys, values

    @property
    def _dtypes(self) -> dict[str, DType]:
        return {"Tin": self.key_dtype, "Tout": self.value_dtype}


class StaticTable(_Table):
    """A table that `Session.initialize` fills once. Python's integers become int64."""

    def __init__(self, scope: Scope, keys: OperandLike, values: OperandLike, default: Any) -> None:
        init = scope.with_init_scope()._derive(_name="")
        columns = as_outputs(init, [_widened(keys), _widened(values)], "the table's keys and values")
        self._open(scope, "HashTableV2", columns[0].dtype, columns[1].dtype, default)
        self.initializer = add_op(init, op_def("LookupTableImportV2"), [self, *columns], {})

    @classmethod
    def from_file(
        cls,
        scope: Scope,
        path: str | os.PathLike[str],
        default: Any = -1,
        *,
        keys: Column = "line",
        values: Column = "number",
        key_dtype: DTypeLike | None = None,
        value_dtype: DTypeLike | None = None,
        delimiter: str = "\t",
    ) -> StaticTable:
        """From a vocabulary file, which `tfless.save` copies into the model.

        `keys` and `values` are each the whole "line", its "number" from 0, or a column's index. Numbers are
        int64 and the rest strings, unless a dtype is given.
        """
        if not os.path.isfile(path):
            raise NotFoundError(f"there is no vocabulary file {os.fspath(path)!r}")
        if wrong := [x for x in (keys, values) if x not in _COLUMNS and not (isinstance(x, int) and x >= 0)]:
            raise InvalidArgumentError(f"{wrong[0]!r} is not 'line', 'number' or a column's index")
        table, init = cls.__new__(cls), scope.with_init_scope()._derive(_name="")
        table._open(
            scope, "HashTableV2", _column_dtype(keys, key_dtype), _column_dtype(values, value_dtype), default
        )
        filename = init.with_name("vocabulary").constant(os.fsencode(os.path.abspath(path)))
        scope.graph.assets.append(filename._value.node)
        attrs = {"key_index": _index(keys), "value_index": _index(values), "delimiter": delimiter}
        table.initializer = add_op(init, op_def("InitializeTableFromTextFileV2"), [table, filename], attrs)
        return table


class MutableTable(_Table):
    """A table that starts empty. If `default` is a vector, so is every value."""

    def __init__(self, scope: Scope, key_dtype: DTypeLike, value_dtype: DTypeLike, default: Any) -> None:
        self._open(
            scope, "MutableHashTableV2", as_attr("type", key_dtype), as_attr("type", value_dtype), default
        )

    def insert(self, keys: OperandLike, values: OperandLike, scope: Scope | None = None) -> Operation:
        return add_op(scope or self._scope, op_def("LookupTableInsertV2"), [self, keys, values], self._dtypes)

    def remove(self, keys: OperandLike, scope: Scope | None = None) -> Operation:
        return add_op(
            scope or self._scope, op_def("LookupTableRemoveV2"), [self, keys], {"Tin": self.key_dtype}
        )


def _widened(column: Any) -> Any:
    if isinstance(column, list | tuple | range) and (tensor := as_literal(column, None)).dtype == INT32:
        return tensor.astype(INT64)
    return column


def _index(column: Column) -> int:
    return column if isinstance(column, int) else _COLUMNS[column]


def _column_dtype(column: Column, given: DTypeLike | None) -> DType:
    if given is not None:
        return as_attr("type", given)
    return INT64 if column == "number" else STRING
