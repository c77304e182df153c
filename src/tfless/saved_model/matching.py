"""Chooses the trace that fits a call's arguments best, and converts them to its tensors."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from enum import IntEnum
from typing import Any

import numpy as np

from tfless.errors import InvalidArgumentError
from tfless.formats.structures import SavedShape, TensorType
from tfless.ir.dtypes import FLOAT32, FLOAT64, INT32, INT64, DType, as_dtype, is_float, storage_dtype
from tfless.ir.facts import compatible
from tfless.ir.signatures import Ragged, Sparse
from tfless.runtime.feeds import as_tensor
from tfless.saved_model.composites import CompositeType, RaggedType, UnknownType
from tfless.saved_model.traces import Trace

_TENSORFLOW_DEFAULTS = {FLOAT64: FLOAT32, INT64: INT32}
"""For NumPy's dtypes of Python numbers, those that `tf.constant` gives the same numbers."""

_WIDENING_KINDS = "bifc"


class Fit(IntEnum):
    """TensorFlow takes the first two. The others spare a NumPy program its conversions."""

    EXACT = 0
    LITERAL = 1
    """A Python list or scalar becomes a tensor."""
    CLOSE = 2
    """NumPy's default dtype stands for TensorFlow's, or one kind of container for another."""
    LOOSE = 3
    """Any other conversion that loses nothing but a float's precision."""


class Match:
    """The tensors that some arguments come to, and the loosest of their conversions."""

    def __init__(self) -> None:
        self.tensors: list[Any] = []
        self.fit = Fit.EXACT

    def add_call(self, trace: Trace, args: Sequence[Any], kwargs: Mapping[str, Any]) -> bool:
        if (given := trace.bind(args, kwargs)) is None:
            return False
        defaults = trace.parameters.defaults
        # A trace made for an input signature may leave out the parameters that kept their defaults.
        for key in given.keys() - trace.inputs.keys():
            if key not in defaults or not self.add(defaults[key], given[key]):
                return False
        given = {**defaults, **given}
        return all(key in given and self.add(nest, given[key]) for key, nest in trace.inputs.items())

    def add(self, expected: Any, given: Any) -> bool:
        """Take one argument, if it fits a nest of types and Python values."""
        if isinstance(expected, TensorType):
            return self._add_tensor(expected, given)
        if isinstance(expected, CompositeType):
            if isinstance(expected, RaggedType) and isinstance(given, list):
                self._loosen(Fit.CLOSE)
            return self.add(expected.parts, expected.split(given))
        if isinstance(expected, UnknownType):
            self._loosen(Fit.LOOSE)
            return True
        if not isinstance(expected, list | tuple | dict):
            return self._add_python_value(expected, given)
        if (keys := item_keys(expected, given)) is None:
            return False
        if _container_kind(expected) != _container_kind(given):
            self._loosen(Fit.CLOSE)
        return all(self.add(item, given[key]) for item, key in zip(items_of(expected), keys))

    def _add_tensor(self, expected: TensorType, given: Any) -> bool:
        if isinstance(given, Ragged | Sparse):
            return False
        try:
            tensor = as_tensor(given, expected.dtype)
        except InvalidArgumentError:
            return False
        self.tensors.append(tensor)
        self._loosen(_conversion(given, storage_dtype(expected.dtype)))
        return compatible(tensor.shape, expected.shape)

    def _add_python_value(self, expected: Any, given: Any) -> bool:
        if isinstance(expected, np.dtype):
            return _is_dtype(given, expected)
        if isinstance(expected, SavedShape):
            sizes = tuple(given) if isinstance(given, list | tuple) else given
            return given is expected or (isinstance(sizes, tuple | None) and sizes == expected.sizes)
        if isinstance(expected, np.ndarray):
            return np.array_equal(expected, given)
        if isinstance(given, np.generic | np.ndarray) and given.ndim == 0:
            self._loosen(Fit.CLOSE)
            given = given.item()
        return isinstance(given, int | float | str | None) and given == expected

    def _loosen(self, fit: Fit) -> None:
        self.fit = max(self.fit, fit)


def best_matches(
    traces: Sequence[Trace], args: Sequence[Any], kwargs: Mapping[str, Any]
) -> list[tuple[Trace, Match]]:
    """The first trace of those that fit best. If they fit only loosely, all that differ in their inputs."""
    matches = []
    for trace in traces:
        if (match := Match()).add_call(trace, args, kwargs):
            matches.append((trace, match))
            if match.fit is Fit.EXACT:
                break
    best = min(matches, key=lambda pair: pair[1].fit, default=None)
    if best is None:
        return []
    if best[1].fit is not Fit.LOOSE:
        return [best]
    # A trace of an unknown type takes anything, so that a call can say why it is of no use.
    matches = [pair for pair in matches if not pair[0].callee.unsupported] or matches[:1]
    first = matches[0][0]
    return [matches[0], *(pair for pair in matches if not are_alike(first, pair[0]))]


def are_alike(one: Trace, other: Trace) -> bool:
    """Whether two traces take the same arguments, as those that Keras saves under two names do."""
    return one.callee is other.callee or repr(one.inputs) == repr(other.inputs)


def items_of(nest: Any) -> list[Any]:
    return [nest[key] for key in sorted(nest)] if isinstance(nest, dict) else list(nest)


def item_keys(expected: Any, given: Any) -> Sequence[Any] | None:
    """How to index `given` for each item of a container. None if it does not have just those items."""
    names = sorted(expected) if isinstance(expected, dict) else getattr(expected, "_fields", None)
    if isinstance(given, Ragged | Sparse):
        return None
    if names is not None and hasattr(given, "_fields"):
        return [given._fields.index(name) for name in names] if set(given._fields) == set(names) else None
    if names is not None and callable(getattr(given, "keys", None)):
        return names if set(given.keys()) == set(names) else None
    if isinstance(given, list | tuple) and not isinstance(expected, dict) and len(given) == len(expected):
        return range(len(given))
    return None


def _container_kind(nest: Any) -> Any:
    if hasattr(nest, "_fields"):
        return type(nest).__name__
    return next((kind for kind in (list, tuple, Mapping) if isinstance(nest, kind)), None)


def _conversion(given: Any, dtype: DType) -> Fit:
    if not hasattr(given, "dtype"):
        if dtype.kind == "O" or not (array := np.asarray(given)).size:
            return Fit.LITERAL
        # An integer too large for NumPy makes an object array.
        widens = array.dtype.kind == "O" or _kind_rank(array.dtype) <= _kind_rank(dtype)
        return Fit.LITERAL if widens else Fit.LOOSE
    if dtype.kind == "O" or (held := np.asarray(given).dtype) == dtype:
        return Fit.EXACT
    return Fit.CLOSE if held in _TENSORFLOW_DEFAULTS and _TENSORFLOW_DEFAULTS[held] == dtype else Fit.LOOSE


def _kind_rank(dtype: DType) -> int:
    """Bools, integers, floats and complex numbers, in that order."""
    return _WIDENING_KINDS.index("f" if is_float(dtype) else dtype.kind if dtype.kind in "bc" else "i")


def _is_dtype(given: Any, expected: DType) -> bool:
    try:
        return isinstance(given, str | type | np.dtype) and as_dtype(given) == expected
    except InvalidArgumentError:
        return False
