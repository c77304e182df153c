"""Variables. Ref tensors and resource handles both lead to one of these."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np

from tfless.ir.dtypes import Array
from tfless.ir.facts import Shape
from tfless.resources.manager import Resource
from tfless.resources.weights import Weight, weight_of


class Guard:
    """Held by a plan that compiled variables in as constants; broken by the first write to any of them."""

    __slots__ = ("broken",)

    def __init__(self) -> None:
        self.broken = False


class _ReadBack:
    """Gives a variable its `value` again. Python asks this only while the variable has no such attribute."""

    def __get__(self, variable: Variable, owner: type) -> Any:
        with variable.lock:
            if variable.weight is not None:
                variable.value = variable.weight.array()
                variable.weight = None
            return variable.value


class Variable(Resource):
    """`value` is None until initialised. Whoever holds it holds a snapshot."""

    value: Any = _ReadBack()

    def __init__(self) -> None:
        super().__init__()
        self.value = None
        self.weight: Weight | None = None
        """Held in place of a large frozen `value`, until that is next read."""
        self.guards: list[Guard] = []
        self.volatile = False
        """A write has broken a guard, so later plans read this variable each time."""
        self.changes_in_place = False
        """`writable` has been used, so only under `lock` is `value` sure not to be in mid-update."""

    def read(self) -> Any:
        value = self.value
        if self.changes_in_place:
            with self.lock:
                return self.value
        return value

    def has_value(self) -> bool:
        return self.weight is not None or self.value is not None

    def assign(self, value: Any) -> None:
        with self.lock:
            self.value = value
            self.weight = None
            if self.guards:
                self._break_guards()

    def writable(self) -> Array:
        """The value, to be changed in place while `lock` is held. Copied only if a snapshot is alive."""
        self.changes_in_place = True
        if self.guards:
            self._break_guards()
        # The two references are `self.value` and getrefcount's argument.
        if not (
            type(self.value) is np.ndarray
            and self.value.flags.owndata
            and self.value.flags.writeable
            and self.value.flags.c_contiguous
            and sys.getrefcount(self.value) <= 2
        ):
            self.value = np.array(self.value, order="C")
        return self.value

    def freeze(self, guard: Guard) -> Any:
        """The present value, with a promise to break `guard` when it changes."""
        with self.lock:
            if guard not in self.guards:
                self.guards.append(guard)
            value = self.value
            # A weight's array is never changed, so the next update in place would have to copy it.
            if not self.changes_in_place and (weight := weight_of(value)) is not None:
                self.weight = weight
                del self.value
            return value

    def close(self) -> None:
        self.assign(None)

    def _break_guards(self) -> None:
        for guard in self.guards:
            guard.broken = True
        self.guards.clear()
        self.volatile = True


class RefVariable(Variable):
    """What a ref tensor leads to. Before its first assignment it has a shape but no value."""

    def __init__(self, declared_shape: Shape = None, value: Any = None) -> None:
        super().__init__()
        self.declared_shape = declared_shape
        self.value = value
