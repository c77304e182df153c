"""The Apply ops: an optimiser's rule applied to whole variables, or to some of their rows."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from tfless.errors import InternalError, NotFoundError
from tfless.ir.dtypes import Array
from tfless.ir.op_defs import op_def
from tfless.kernels.checks import check_indices, check_rank, check_same_shape, require
from tfless.kernels.nn.precision import narrow
from tfless.kernels.registry import kernel, kernel_factory, keywords_of
from tfless.kernels.state.variables import check_dtype, initialized
from tfless.kernels.training import rules
from tfless.resources.manager import Handle
from tfless.resources.variables import Variable

Rule = Callable[..., rules.State]

_DENSE_AND_SPARSE: dict[str, Rule] = {
    "Adadelta": rules.adadelta,
    "Adagrad": rules.adagrad,
    "AdagradV2": rules.adagrad,
    "CenteredRMSProp": rules.centered_rms_prop,
    "Ftrl": rules.ftrl,
    "FtrlV2": rules.ftrl,
    "Momentum": rules.momentum,
    "ProximalAdagrad": rules.proximal_adagrad,
    "ProximalGradientDescent": rules.proximal_gradient_descent,
    "RMSProp": rules.rms_prop,
}
_DENSE: dict[str, Rule] = {
    **_DENSE_AND_SPARSE,
    "AdaMax": rules.adamax,
    "Adam": rules.adam,
}
_REF_RULES = {
    **{f"Apply{name}": rule for name, rule in _DENSE.items()},
    **{f"SparseApply{name}": rule for name, rule in _DENSE_AND_SPARSE.items()},
}
_RESOURCE_RULES: dict[str, Rule] = {
    **{f"Resource{op}": rule for op, rule in _REF_RULES.items()},
    "ResourceApplyAdamWithAmsgrad": rules.amsgrad,
    "ResourceApplyKerasMomentum": rules.keras_momentum,
    "ResourceSparseApplyKerasMomentum": rules.keras_momentum,
}
REF_OPS = {*_REF_RULES, "ApplyGradientDescent"}


def _trained(handle: Handle) -> Variable:
    try:
        return initialized(handle)
    except NotFoundError as error:
        # TensorFlow's optimisers give this code for a variable that was never assigned.
        raise InternalError(str(error)) from None


@kernel("ResourceApplyGradientDescent")
def gradient_descent(handle: Handle, alpha: Array, grad: Array) -> None:
    """It has no slots and so little arithmetic that the general path would be most of its cost."""
    variable = _trained(handle)
    check_rank(alpha, 0, "alpha")
    with variable.lock:
        check_dtype(variable.value, grad.dtype)
        check_same_shape(variable.value, grad, "the variable and its gradient")
        variable.assign(narrow(variable.value - grad * alpha, grad.dtype))


@kernel("ApplyGradientDescent")
def gradient_descent_on_ref(ref: Handle, alpha: Array, grad: Array) -> Handle:
    gradient_descent(ref, alpha, grad)
    return ref


def _update_all(rule: Rule, variables: Sequence[Variable], grad: Array, scalars: dict[str, Any]) -> None:
    values = [variable.value for variable in variables]
    check_same_shape(values[0], grad, "the variable and its gradient")
    for variable, value in zip(variables, rule(*values, grad, **scalars)):
        variable.assign(narrow(value, grad.dtype))


def _rounds(indices: Array) -> Iterator[Array]:
    """Positions in `indices`: each one's first occurrence, then its second, and so on. At least one round."""
    order = indices.argsort(kind="stable")
    ordered = indices[order]
    occurrences = np.arange(indices.size) - ordered.searchsorted(ordered)
    yield from np.split(order[occurrences.argsort()], np.bincount(occurrences).cumsum()[:-1])


def _update_rows(rule: Rule, variables: Sequence[Variable], grad: Array, indices: Array) -> None:
    shape = variables[0].value.shape
    check_rank(indices, 1, "indices")
    require(
        shape and grad.shape == (indices.size, *shape[1:]),
        "grad must hold a row of the variable for each index",
    )
    require(0 not in shape[1:], "the variable's rows are empty")
    check_indices(indices, shape[0])
    for positions in _rounds(indices):
        rows = indices[positions]
        values = rule(*(variable.value[rows] for variable in variables), grad[positions])
        for variable, value in zip(variables, values):
            variable.writable()[rows] = value


def _update(
    to_lock: list[Variable], rule: Rule, variables: Sequence[Variable], named: dict[str, Any]
) -> None:
    """It calls itself for each further lock, which costs far less than an `ExitStack`."""
    with to_lock.pop().lock:
        if to_lock:
            return _update(to_lock, rule, variables, named)
        grad, indices = named.pop("grad"), named.pop("indices", None)
        for variable in variables:
            check_dtype(variable.value, grad.dtype)
        for variable in variables[1:]:
            check_same_shape(variable.value, variables[0].value, "the variable and its slots")
        if indices is None:
            return _update_all(rule, variables, grad, named)
        return _update_rows(partial(rule, **named), variables, grad, indices)


def _apply(op: str, rule: Rule) -> Callable[..., Any]:
    def bind(
        *, use_nesterov: bool = False, update_slots: bool = True, multiply_linear_by_lr: bool = False
    ) -> Callable[..., Handle | None]:
        flags = {
            "use_nesterov": use_nesterov,
            "update_slots": update_slots,
            "multiply_linear_by_lr": multiply_linear_by_lr,
            "sparse": "Sparse" in op,
        }
        configured = partial(rule, **{name: flags[name] for name in keywords_of(rule) if name in flags})
        slots = rule.__code__.co_argcount - 1
        names = ["grad" if arg.name == "delta" else arg.name for arg in op_def(op).inputs[slots:]]
        scalars = [name for name in names if name not in ("grad", "indices")]

        def run(*inputs: Any) -> Handle | None:
            variables = list(map(_trained, inputs[:slots]))
            named = dict(zip(names, inputs[slots:]))
            for name in scalars:
                check_rank(named[name], 0, name)
            # One order for all ops, so that two which share variables cannot deadlock.
            _update(sorted(variables, key=id) if slots > 1 else variables[:], configured, variables, named)
            return inputs[0] if op in _REF_RULES else None

        return run

    return bind


for _op, _rule in (_REF_RULES | _RESOURCE_RULES).items():
    kernel_factory(_op)(_apply(_op, _rule))
