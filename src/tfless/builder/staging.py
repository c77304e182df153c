"""A staging map, in which tuples are put together from parts."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from tfless.builder.arguments import add_op
from tfless.builder.literals import as_attr
from tfless.builder.operands import OperandLike, Operation, Output
from tfless.builder.results import as_outputs
from tfless.builder.scope import Scope
from tfless.errors import InvalidArgumentError
from tfless.ir.op_defs import op_def


class StagingArea:
    """Tuples of tensors under int64 keys. A read waits until a tuple has all its parts.

    `dtypes` is a list, or a dict if the parts have names; tuples are given and returned in the same form.
    `capacity` (in tuples) and `memory_limit` (in bytes) make puts wait; 0 is no bound. If `ordered`, `pop`
    takes the smallest key. Each method adds an op, under `scope` if that is given.
    """

    def __init__(
        self,
        scope: Scope,
        dtypes: Sequence[DTypeLike] | Mapping[str, DTypeLike],
        *,
        capacity: int = 0,
        memory_limit: int = 0,
        ordered: bool = True,
    ) -> None:
        self._named = isinstance(dtypes, Mapping)
        self._dtypes = as_attr("list(type)", dtypes.values() if isinstance(dtypes, Mapping) else dtypes)
        self._parts: list[Any] = list(dtypes if self._named else range(len(dtypes)))
        self._scope = scope._plain()
        self._family = "OrderedMap" if ordered else "Map"
        name = scope.with_init_scope().with_name_as_sub_scope("staging")._prefix.rstrip("/")
        self._attrs = {
            "dtypes": self._dtypes,
            "capacity": capacity,
            "memory_limit": memory_limit,
            "shared_name": name,
        }

    def put(
        self, key: OperandLike, parts: Sequence[Any] | Mapping[Any, Any], scope: Scope | None = None
    ) -> Operation:
        """`parts` is a whole tuple, or a dict of some parts by their names or positions."""
        scope = scope or self._scope
        if not isinstance(parts, Mapping):
            if len(parts) != len(self._parts):
                raise InvalidArgumentError(f"a tuple has {len(self._parts)} parts; give fewer in a dict")
            parts = dict(zip(self._parts, parts))
        if not parts or not set(parts) <= set(self._parts):
            raise InvalidArgumentError(f"the parts must be some of {self._parts}, not {list(parts)}")
        indices = [index for index, part in enumerate(self._parts) if part in parts]
        values = [parts[self._parts[index]] for index in indices]
        outputs = as_outputs(scope, values, "the parts", [self._dtypes[index] for index in indices])
        return self._add("Stage", scope, key, np.array(indices, np.int32), outputs)

    def peek(self, key: OperandLike, scope: Scope | None = None) -> Any:
        """The key's tuple, which stays."""
        return self._tuple(self._add("Peek", scope, key, self._all()).outputs)

    def get(self, key: OperandLike, scope: Scope | None = None) -> Any:
        """The key's tuple, which is removed."""
        return self._tuple(self._add("Unstage", scope, key, self._all()).outputs)

    def pop(self, scope: Scope | None = None) -> tuple[Output, Any]:
        """A complete key and its tuple, which is removed."""
        key, *values = self._add("UnstageNoKey", scope, self._all()).outputs
        return key, self._tuple(values)

    def size(self, scope: Scope | None = None) -> Output:
        """The number of complete tuples."""
        return self._add("Size", scope).outputs[0]

    def incomplete_size(self, scope: Scope | None = None) -> Output:
        """The number of keys that still lack parts."""
        return self._add("IncompleteSize", scope).outputs[0]

    def clear(self, scope: Scope | None = None) -> Operation:
        return self._add("Clear", scope)

    def _add(self, action: str, scope: Scope | None, *inputs: Any) -> Operation:
        return add_op(scope or self._scope, op_def(self._family + action), inputs, self._attrs)

    def _all(self) -> Any:
        return np.arange(len(self._parts), dtype=np.int32)

    def _tuple(self, values: list[Output]) -> Any:
        return dict(zip(self._parts, values)) if self._named else values
