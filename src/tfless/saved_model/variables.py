"""A loaded model's variable."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from tfless.errors import InvalidArgumentError
from tfless.formats.structures import TensorType
from tfless.kernels.state import variables as kernels
from tfless.resources.forks import delays_fork
from tfless.resources.manager import Handle
from tfless.runtime.feeds import Feed, private_copy
from tfless.saved_model.objects import Origin, SavedObject
from tfless.saved_model.tensors import Tensor, as_result


class Variable(SavedObject, NDArrayOperatorsMixin):
    """A variable that the model's functions and signatures share. NumPy takes it for its present value."""

    def __init__(self, origin: Origin, spec: TensorType, trainable: bool, handle: Callable[[], str]) -> None:
        """`handle` gives the name of the variable's handle in the graph."""
        super().__init__(origin)
        self.name = f"{spec.name or 'Variable'}:0"
        self.dtype, self.shape, self.trainable = spec.dtype, spec.shape, trainable
        self._handle_name = handle

    @property
    def handle(self) -> Handle:
        self._origin.session._open_engine()
        return self._handle

    @cached_property
    def _handle(self) -> Handle:
        return kernels.scalar_handle(self._origin.session.run_once(self._handle_name()))

    @delays_fork
    def read_value(self) -> Tensor:
        """A copy of the present value."""
        return as_result(private_copy(kernels.initialized(self.handle).read()))

    value = read_value

    def numpy(self) -> Any:
        return self.read_value().numpy()

    @delays_fork
    def assign(self, value: Any) -> Variable:
        kernels.assign_variable(self.handle, self._converted(value), dtype=self.dtype, validate_shape=False)
        return self

    def assign_add(self, delta: Any) -> Variable:
        return self._update(kernels.assign_add_variable, delta)

    def assign_sub(self, delta: Any) -> Variable:
        return self._update(kernels.assign_sub_variable, delta)

    @delays_fork
    def _update(self, kernel: Callable[[Handle, Any], None], delta: Any) -> Variable:
        if self.dtype.kind in "Ob":
            raise InvalidArgumentError(f"the variable {self.name!r} does not hold numbers")
        with np.errstate(all="ignore"):
            kernel(self.handle, self._converted(delta))
        return self

    def _converted(self, value: Any) -> Any:
        return private_copy(Feed(self.name, self.dtype, self.shape).convert(value))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return np.asarray(self.read_value(), dtype)

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        if any(isinstance(target, Variable) for target in options.get("out", ())):
            raise TypeError("a variable changes only through assign, assign_add and assign_sub")
        arrays = [item.read_value() if isinstance(item, Variable) else item for item in inputs]
        return getattr(ufunc, method)(*arrays, **options)

    def __getitem__(self, index: Any) -> Any:
        return self.read_value()[index]

    def __iter__(self) -> Iterator[Any]:
        return iter(self.read_value())

    def __bool__(self) -> bool:
        return bool(self.read_value())

    def __int__(self) -> int:
        return int(self.read_value())

    def __float__(self) -> float:
        return float(self.read_value())

    def __repr__(self) -> str:
        return f"<Variable {self.name!r} {TensorType(self.dtype, self.shape)}>"
