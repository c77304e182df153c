"""ONNX's element-wise ops and reductions, for a tape. Each takes a recorder, inputs and attributes."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from tfless.backends.onnx.tapes.recorder import Recorder
from tfless.ir.dtypes import INT64, Array, DType
from tfless.kernels.nn.activations import SELU_SCALE, SELU_SCALED_ALPHA
from tfless.native.numeric import special

_UFUNCS: dict[str, np.ufunc] = {
    "Abs": np.abs, "Add": np.add, "And": np.logical_and, "Ceil": np.ceil, "Cos": np.cos, "Equal": np.equal,
    "Exp": np.exp, "Floor": np.floor, "Greater": np.greater, "GreaterOrEqual": np.greater_equal,
    "IsInf": np.isinf, "IsNaN": np.isnan, "Less": np.less, "LessOrEqual": np.less_equal, "Log": np.log,
    "Max": np.maximum, "Min": np.minimum, "Mod": np.remainder, "Mul": np.multiply,
    "Not": np.logical_not, "Or": np.logical_or, "Pow": np.power, "Reciprocal": np.reciprocal,
    "Round": np.rint, "Sign": np.sign, "Sin": np.sin, "Sqrt": np.sqrt, "Sub": np.subtract, "Tanh": np.tanh,
}  # fmt: skip
_REDUCTIONS: dict[str, np.ufunc] = {
    "ReduceSum": np.add, "ReduceProd": np.multiply, "ReduceMax": np.maximum, "ReduceMin": np.minimum,
}  # fmt: skip


def _apply(ufunc: np.ufunc, r: Recorder, *operands: Array) -> Array:
    return r.apply(ufunc, *operands)


def _negate(r: Recorder, x: Array) -> Array:
    """The inner loop of `np.negative` misreads some strides."""
    return r.apply(np.multiply, x, -1)


def _divide(r: Recorder, x: Array, y: Array) -> Array:
    if x.dtype.kind == "f":
        return r.apply(np.divide, x, y)
    return r.apply(np.floor_divide, r.apply(np.subtract, x, r.apply(np.fmod, x, y)), y)


def _cast(r: Recorder, x: Array, *, to: DType) -> Array:
    return r.convert(x, to)


def _relu(r: Recorder, x: Array) -> Array:
    return r.apply(np.maximum, x, 0)


def _clip(r: Recorder, x: Array, low: Array, high: Array) -> Array:
    return r.apply(np.minimum, r.apply(np.maximum, x, low), high)


def _leaky_relu(r: Recorder, x: Array, *, alpha: float) -> Array:
    return r.select(r.apply(np.greater, x, 0), x, r.apply(np.multiply, x, alpha))


def _elu(r: Recorder, x: Array, scale: float = 1, depth: float = 1) -> Array:
    below = r.apply(np.expm1, r.apply(np.minimum, x, 0))
    return r.apply(np.add, r.apply(np.multiply, _relu(r, x), scale), r.apply(np.multiply, below, depth))


def _sigmoid(r: Recorder, x: Array) -> Array:
    return r.apply(np.divide, 1, r.apply(np.add, r.apply(np.exp, _negate(r, x)), 1))


def _softplus(r: Recorder, x: Array) -> Array:
    rest = r.apply(np.log1p, r.apply(np.exp, _negate(r, r.apply(np.abs, x))))
    return r.apply(np.add, _relu(r, x), rest)


def _softsign(r: Recorder, x: Array) -> Array:
    return r.apply(np.divide, x, r.apply(np.add, r.apply(np.abs, x), 1))


def _erf(r: Recorder, x: Array) -> Array:
    return r.apply(np.tanh, r.apply(special.atanh_of_erf, x))


def _gelu(r: Recorder, x: Array, *, approximate: str = "none") -> Array:
    if approximate == "tanh":
        slope = r.apply(np.add, r.apply(np.multiply, r.apply(np.square, x), 0.044715), 1)
        curve = r.apply(np.tanh, r.apply(np.multiply, r.apply(np.multiply, x, math.sqrt(2 / math.pi)), slope))
    else:
        curve = _erf(r, r.apply(np.multiply, x, math.sqrt(0.5)))
    return r.apply(np.multiply, r.apply(np.multiply, x, 0.5), r.apply(np.add, curve, 1))


def _reduce(ufunc: np.ufunc, r: Recorder, x: Array, axes: Array) -> Array:
    return r.reduce(ufunc, x, r.fixed(axes))


def _mean(r: Recorder, x: Array, axes: Array) -> Array:
    total = r.reduce(np.add, x, r.fixed(axes))
    return r.apply(np.divide, total, x.size // total.size)


def _position(ufunc: np.ufunc, r: Recorder, x: Array, *, axis: int, keepdims: int) -> Array:
    places = np.arange(x.shape[axis], dtype=INT64).reshape(-1, *[1] * (x.ndim - axis - 1))
    is_best = r.apply(np.equal, x, r.reduce(ufunc, x, [axis]))
    first = r.reduce(np.minimum, r.select(is_best, places, places[-1, ...]), [axis])
    return first if keepdims else first.squeeze(axis)


def _softmax(r: Recorder, x: Array, *, axis: int, is_log: bool = False) -> Array:
    below = r.apply(np.subtract, x, r.reduce(np.maximum, x, [axis % x.ndim]))
    shares = r.apply(np.exp, below)
    total = r.reduce(np.add, shares, [axis % x.ndim])
    return (
        r.apply(np.subtract, below, r.apply(np.log, total)) if is_log else r.apply(np.divide, shares, total)
    )


def _layer_norm(r: Recorder, x: Array, scale: Array, shift: Array, *, axis: int, epsilon: float) -> Array:
    axes = np.arange(axis % x.ndim, x.ndim)
    centred = r.apply(np.subtract, x, _mean(r, x, axes))
    spread = r.apply(np.sqrt, r.apply(np.add, _mean(r, r.apply(np.square, centred), axes), epsilon))
    return r.apply(np.add, r.apply(np.multiply, r.apply(np.divide, centred, spread), scale), shift)


OPS: dict[str, Callable[..., Array]] = {
    **{op: partial(_apply, ufunc) for op, ufunc in _UFUNCS.items()},
    **{op: partial(_reduce, ufunc) for op, ufunc in _REDUCTIONS.items()},
    "ArgMax": partial(_position, np.maximum),
    "ArgMin": partial(_position, np.minimum),
    "Cast": _cast,
    "Clip": _clip,
    "Div": _divide,
    "Elu": _elu,
    "Erf": _erf,
    "Gelu": _gelu,
    "GlobalAveragePool": lambda r, x: _mean(r, x, np.arange(2, x.ndim)),
    "LayerNormalization": _layer_norm,
    "LeakyRelu": _leaky_relu,
    "LogSoftmax": partial(_softmax, is_log=True),
    "MatMul": Recorder.matmul,
    "Neg": _negate,
    "ReduceMean": _mean,
    "Relu": _relu,
    "Selu": partial(_elu, scale=SELU_SCALE, depth=SELU_SCALED_ALPHA),
    "Sigmoid": _sigmoid,
    "Softmax": _softmax,
    "Softplus": _softplus,
    "Softsign": _softsign,
    "Where": Recorder.select,
}
