"""What all optimisers do alike: clipping, weight decay, state and the order of reads and writes."""

from __future__ import annotations

import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from functools import reduce
from numbers import Real
from operator import add
from typing import NamedTuple, TypeAlias, TypedDict

from tfless.builder.arguments import add_op, build
from tfless.builder.gradients import SparseGradient, gradients
from tfless.builder.operands import Operand, OperandLike, Operation, Output
from tfless.builder.results import as_outputs
from tfless.builder.scope import Scope
from tfless.builder.variables import Variable
from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import DType, is_float, name_of
from tfless.ir.facts import compatible, is_static, shape_text
from tfless.ir.op_defs import op_def
from tfless.runtime.variables import trainable_variables

LearningRate: TypeAlias = float | Operand | Callable[[Output], OperandLike]


class Clipping(TypedDict, total=False):
    """At most one may be given."""

    clipnorm: float | None
    """The greatest norm of each variable's gradient."""
    clipvalue: float | None
    """The greatest magnitude of each element."""
    global_clipnorm: float | None
    """The greatest norm of all the gradients together."""


class Step(NamedTuple):
    """What an optimiser's arithmetic is given, all in the variable's dtype."""

    scope: Scope
    weights: Output
    gradient: Output
    rate: Output
    number: Output
    """Of this step, counted from 1."""

    def apply(self, op: str, *inputs: OperandLike) -> Output:
        return build(self.scope, op, *inputs)


class _Change(NamedTuple):
    """A variable's gradient: the whole of it, or that of distinct `rows`."""

    variable: Variable
    gradient: Output
    rows: Output | None


class Optimizer(ABC):
    """Adds the ops of a training step. Its state is in variables, so checkpoints hold it.

    `learning_rate` is a number, a scalar operand, or a function from the number of steps taken to an operand.
    """

    def __init__(
        self,
        scope: Scope,
        learning_rate: LearningRate,
        weight_decay: float | None = None,
        *,
        clipnorm: float | None = None,
        clipvalue: float | None = None,
        global_clipnorm: float | None = None,
    ) -> None:
        limits = {"clipnorm": clipnorm, "clipvalue": clipvalue, "global_clipnorm": global_clipnorm}
        given = {name: limit for name, limit in limits.items() if limit is not None}
        if len(given) > 1:
            raise InvalidArgumentError(f"only one kind of clipping may be set, not {' and '.join(given)}")
        for name, limit in {**given, "weight_decay": weight_decay or 0}.items():
            check_range(name, limit, 0)
        self._scope = scope.with_name_as_sub_scope(type(self).__name__)
        self._learning_rate, self._weight_decay = learning_rate, weight_decay
        self._clipnorm, self._clipvalue, self._global_clipnorm = clipnorm, clipvalue, global_clipnorm
        self._slots: dict[str, dict[str, Variable]] = {}
        self.iterations = Variable(self._scope.with_name("iterations"), 0, "int64", trainable=False)
        """The number of steps taken."""

    @property
    @abstractmethod
    def _slot_values(self) -> Mapping[str, float]:
        """The first value of each tensor that is kept beside a variable."""

    @property
    def _ignores_zeros(self) -> bool:
        """Whether a weight and its slots stay as they are where the gradient is zero."""
        return False

    @abstractmethod
    def _update(self, step: Step, slots: dict[str, Output]) -> Output:
        """Gives the new weights, and puts the slots' new values in `slots`."""

    def minimize(self, loss: Operand, variables: Iterable[Variable] | None = None) -> Operation:
        """The op that takes one step: by default, for every trainable variable that `loss` depends on."""
        if variables is None:
            chosen = [Variable.wrap(self._scope, x.name) for x in trainable_variables(self._scope.graph)]
        else:
            chosen = list(variables)
        if not isinstance(loss, Operand):
            raise InvalidArgumentError(f"the loss must be an operand, not {loss!r:.60}")
        output = loss.as_output()
        pairs = list(zip(gradients(self._scope, output, chosen), chosen))
        if variables is None:
            pairs = [(gradient, variable) for gradient, variable in pairs if gradient is not None]
        return self._step(pairs, after=[output])

    def apply_gradients(self, pairs: Iterable[tuple[OperandLike | None, Variable]]) -> Operation:
        """The op that takes one step with these gradients, each paired with its variable."""
        return self._step(list(pairs), after=[])

    def _step(self, pairs: list[tuple[OperandLike | None, Variable]], after: list[Output]) -> Operation:
        scope = self._scope.with_sub_scope("step")
        changes = self._clipped(scope, [self._change(scope, *pair) for pair in _connected(pairs)])
        taken = self.iterations.read(scope)
        rate, number = self._rate(taken), taken + 1
        writes: list[tuple[Variable, Output, Output | None]] = [(self.iterations, number, None)]
        for variable, gradient, rows in changes:
            dtype, slots = variable.dtype, self._slots_of(variable)
            step = Step(
                scope,
                _read(scope, variable, rows),
                gradient,
                _scalar(scope, rate, dtype),
                _scalar(scope, number, dtype),
            )
            if self._weight_decay:
                step = step._replace(weights=step.weights - step.weights * self._weight_decay * step.rate)
            values = {name: _read(scope, slot, rows) for name, slot in slots.items()}
            writes.append((variable, self._update(step, values), rows))
            writes += [(slot, values[name], rows) for name, slot in slots.items()]
        # Nothing is written until all is read, so a step that fails changes nothing.
        ready = _group(scope, [*after, *(value for _, value, _ in writes)])
        later = scope.with_control_dependencies([ready])
        return _group(scope, [_write(later, *write) for write in writes])

    def _rate(self, taken: Output) -> OperandLike:
        rate = self._learning_rate(taken) if callable(self._learning_rate) else self._learning_rate
        if isinstance(rate, Operand) and is_float(rate.dtype) and compatible(rate.shape, ()):
            return rate.as_output()
        if not isinstance(rate, Real):
            raise InvalidArgumentError(
                f"the learning rate must be a number or a float scalar, not {rate!r:.60}"
            )
        return float(rate)

    def _change(self, scope: Scope, gradient: OperandLike, variable: Variable) -> _Change:
        if isinstance(gradient, SparseGradient) and self._ignores_zeros and not self._weight_decay:
            rows, places = add_op(scope, op_def("Unique"), [gradient.indices], {}).outputs
            sums = build(scope, "UnsortedSegmentSum", gradient.values, places, build(scope, "Size", rows))
            return _Change(variable, sums, rows)
        (whole,) = as_outputs(scope, [gradient], f"the gradient of {variable.name!r}", [variable.dtype])
        if not compatible(whole.shape, variable.shape):
            shapes = f"{shape_text(variable.shape)}, not {shape_text(whole.shape)}"
            raise InvalidArgumentError(f"the gradient of {variable.name!r} must have the shape {shapes}")
        return _Change(variable, whole, None)

    def _clipped(self, scope: Scope, changes: list[_Change]) -> list[_Change]:
        values = [change.gradient for change in changes]
        if limit := self._clipvalue:
            values = [build(scope, "ClipByValue", x, -limit, limit) for x in values]
        elif limit := self._clipnorm:
            values = [x * limit / build(scope, "Maximum", _norm(scope, [x]), limit) for x in values]
        elif limit := self._global_clipnorm:
            norm = _norm(scope, values)
            # An infinite norm makes every gradient NaN, as in Keras, and not the finite ones zero.
            scale = limit * build(scope, "Minimum", 1 / norm, 1 / limit) + (norm - norm)
            values = [x * _scalar(scope, scale, x.dtype) for x in values]
        return [change._replace(gradient=value) for change, value in zip(changes, values)]

    def _slots_of(self, variable: Variable) -> dict[str, Variable]:
        if variable.name not in self._slots:
            self._slots[variable.name] = {
                name: self._new_slot(variable, name, first) for name, first in self._slot_values.items()
            }
        return self._slots[variable.name]

    def _new_slot(self, variable: Variable, name: str, first: float) -> Variable:
        scope = self._scope._derive(_prefix=f"{self._scope._prefix}{variable.name}/")
        init = scope.with_init_scope()
        shape = variable.shape if is_static(variable.shape) else build(init, "Shape", variable.read(init))
        initial = build(init, "Fill", shape, init.constant(first, variable.dtype))
        return Variable(scope.with_name(name), initial, trainable=False)


def check_range(name: str, value: float, least: float = -float("inf"), most: float = float("inf")) -> None:
    if not isinstance(value, Real) or not least <= value <= most:
        raise InvalidArgumentError(f"{name} must be a number from {least} to {most}, not {value!r:.60}")


def _connected(pairs: list[tuple[OperandLike | None, Variable]]) -> list[tuple[OperandLike, Variable]]:
    names: set[str] = set()
    for _, variable in pairs:
        if not isinstance(variable, Variable):
            raise InvalidArgumentError(f"only a Variable can be trained, not {variable!r:.60}")
        if not is_float(variable.dtype):
            raise InvalidArgumentError(
                f"{variable.name!r} is {name_of(variable.dtype)}, so it cannot be trained"
            )
        if variable.name in names:
            raise InvalidArgumentError(f"{variable.name!r} is given twice")
        names.add(variable.name)
    connected = [(gradient, variable) for gradient, variable in pairs if gradient is not None]
    if not connected:
        raise InvalidArgumentError("there is nothing to train: the loss depends on none of the variables")
    if missing := [variable.name for gradient, variable in pairs if gradient is None]:
        warnings.warn(f"these variables have no gradient, and are not trained: {missing}", stacklevel=4)
    return connected


def _scalar(scope: Scope, value: OperandLike, dtype: DType) -> Output:
    if not isinstance(value, Output):
        return scope.constant(value, dtype)
    return value if value.dtype == dtype else build(scope, "Cast", value, DstT=dtype)


def _norm(scope: Scope, tensors: list[Output]) -> Output:
    halves = [_scalar(scope, build(scope, "L2Loss", x), tensors[0].dtype) for x in tensors]
    return build(scope, "Sqrt", reduce(add, halves) * 2)


def _read(scope: Scope, variable: Variable, rows: Output | None) -> Output:
    if rows is None:
        return variable.read(scope)
    return build(scope, "Gather" if variable._is_ref else "ResourceGather", variable.handle, rows)


def _write(scope: Scope, variable: Variable, value: Output, rows: Output | None) -> Operation:
    if rows is None:
        return variable.assign(value, scope)
    op = "ScatterUpdate" if variable._is_ref else "ResourceScatterUpdate"
    return add_op(scope, op_def(op), [variable.handle, rows, value], {})


def _group(scope: Scope, members: Iterable[Operation | Output]) -> Operation:
    return add_op(scope.with_control_dependencies(members), op_def("NoOp"), [], {})
