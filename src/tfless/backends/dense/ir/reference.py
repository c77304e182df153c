"""What each op of the dense IR computes, in plain NumPy.

The compiler folds constants with it, and the tests hold the native engine to it.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from tfless.backends.dense.ir.functions import COMBINERS, FUNCTIONS, ON_SIZES
from tfless.backends.dense.ir.layouts import Layout
from tfless.backends.dense.ir.tensors import Tensor, in_order, loop_parts
from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import FLOAT32, Array
from tfless.ir.sizes import hint_of

if TYPE_CHECKING:
    from tfless.kernels.nn.windows import Span


def interpret(roots: Sequence[Tensor], given: Mapping[Tensor, Any], trip: int = 0) -> list[Array]:
    """The roots' values, from those of the inputs. Sizes must be numbers."""
    values = dict(given)
    in_a_loop = any(root.varies for root in roots)
    for tensor in in_order(roots, lambda tensor: tensor not in given):
        if tensor.varies and not in_a_loop:
            continue
        if tensor.op == "loop":
            values[tensor] = _loop(tensor, values)
        elif tensor.op == "output":
            values[tensor] = values[tensor.inputs[0]][tensor.attrs["port"]]
        elif tensor.op == "view":
            values[tensor] = strided(values[tensor.base], tensor.layout, trip)
        elif tensor.op == "constant":
            values[tensor] = array_of(tensor).astype(tensor.dtype)
        elif tensor.op == "sizes":
            values[tensor] = tensor.attrs["entries"].astype(tensor.dtype)
        else:
            values[tensor] = evaluate(tensor, [values[x] for x in tensor.inputs])
    return [values[root] for root in roots]


def evaluate(tensor: Tensor, inputs: Sequence[Array]) -> Any:
    """One op, on arrays of numbers or of symbols."""
    with np.errstate(all="ignore"):
        result = _OPS[tensor.op](tensor, *inputs)
        if tensor.op in ("recurrent", "top_k"):
            return result
        holds_symbols = any(x.dtype.hasobject for x in inputs)
        return np.asarray(result, object if holds_symbols else None).astype(
            object if holds_symbols else tensor.dtype, copy=False
        )


def array_of(x: Tensor) -> Array:
    """Of a tensor that is known. A weight may have to be read back, so do not keep its array."""
    return strided(x.base.attrs["storage"].floats(), x.layout) if x.value is None else x.value


def strided(contents: Array, layout: Layout, trip: int = 0) -> Array:
    """The layout is checked against the contents, since NumPy would not."""
    flat = np.ravel(contents)
    offset = layout.offset + trip * (layout.per_trip or 0)
    distances = [(size - 1) * stride for size, stride in layout.axes()]
    lowest = offset + sum(min(distance, 0) for distance in distances)
    highest = offset + sum(max(distance, 0) for distance in distances)
    if lowest < 0 or highest >= flat.size:
        raise IndexError("a view reaches outside its base")
    if flat.dtype.hasobject:
        return flat[strided(np.arange(flat.size), layout, trip).ravel()].reshape(layout.shape)
    # A dtype that NumPy itself lacks does not survive `as_strided`.
    bits = flat.view(f"u{flat.itemsize}")[offset:]
    strides = [stride * flat.itemsize for stride in layout.strides]
    return np.lib.stride_tricks.as_strided(bits, layout.shape, strides).view(flat.dtype)


def _map(tensor: Tensor, *operands: Array) -> Any:
    function = tensor.attrs["function"]
    if function == "position":
        return np.arange(tensor.count)
    if any(x.dtype.hasobject for x in operands):
        return np.frompyfunc(ON_SIZES[function], len(operands), 1)(*(x.astype(object) for x in operands))
    return FUNCTIONS[function](*operands)


def _reduce(tensor: Tensor, x: Array) -> Array:
    is_float_sum = x.dtype == FLOAT32 and tensor.attrs["combiner"] == "sum"
    return COMBINERS[tensor.attrs["combiner"]].reduce(
        x, 1, np.float64 if is_float_sum else None, keepdims=True
    )


def _scan(tensor: Tensor, x: Array) -> Array:
    return COMBINERS[tensor.attrs["combiner"]].accumulate(x, 1)


def _taps(x: Array, spans: Sequence[Span], blank: float) -> Iterator[tuple[tuple[int, ...], Array]]:
    """Each tap of a window, with what lies under it at every position."""
    for tap in itertools.product(*(range(span.size) for span in spans)):
        under = x
        for axis, (span, step) in enumerate(zip(spans, tap), 1):
            places = np.arange(span.positions) * span.stride - span.before + step * span.dilation
            is_outside = (places < 0) | (places >= span.length)
            under = under.take(places, axis, mode="clip")
            under[(slice(None),) * axis + (is_outside,)] = blank
        yield tap, under


def _convolution(tensor: Tensor, x: Array, filters: Array) -> Any:
    depth = filters.shape[-2]
    groups = x.shape[-1] // depth
    total = np.zeros(tensor.shape)
    for tap, under in _taps(x, tensor.attrs["spans"], 0):
        grouped = under.reshape(-1, groups, depth)
        weights = filters[tap].reshape(depth, groups, -1)
        total += np.einsum("pgd,dgo->pgo", grouped, weights, dtype=np.float64).reshape(tensor.shape)
    return total


def _depthwise(tensor: Tensor, x: Array, filters: Array) -> Any:
    return sum(under * filters[tap] for tap, under in _taps(x, tensor.attrs["spans"], 0))


def _pool(tensor: Tensor, x: Array) -> Array:
    taps = [under for _, under in _taps(x, tensor.attrs["spans"], tensor.attrs["blank"])]
    if tensor.attrs["combiner"] == "sum":
        return np.add.reduce(taps)
    return np.fmax.reduce(taps, initial=np.finfo(FLOAT32).min)


def _max_pool_gradient(tensor: Tensor, x: Array, gradient: Array) -> Array:
    spans = tensor.attrs["spans"]
    largest, winners = np.zeros_like(gradient), np.full(gradient.shape, -1)
    for (_, under), (_, places) in zip(
        _taps(x, spans, 0), _taps(np.arange(x.size).reshape(x.shape), spans, -1)
    ):
        wins = (places >= 0) & ((under > largest) | (winners < 0))
        largest, winners = np.where(wins, under, largest), np.where(wins, places, winners)
    return np.bincount(winners[winners >= 0], gradient[winners >= 0], x.size).reshape(x.shape)


def _written(tensor: Tensor, parts: Sequence[Array], regions: Sequence[Layout]) -> Array:
    """Later parts overwrite earlier ones."""
    holds_symbols = any(part.dtype.hasobject for part in parts)
    result = np.empty(tensor.count, object if holds_symbols else tensor.dtype)
    places = np.arange(tensor.count)
    for part, region in zip(parts, regions):
        result[strided(places, region).ravel()] = part.ravel().astype(result.dtype)
    return result.reshape(tensor.shape)


def _assemble(tensor: Tensor, *parts: Array) -> Array:
    return _written(tensor, parts, tensor.attrs["regions"])


def _pad(tensor: Tensor, x: Array, filler: Array) -> Array:
    return _written(tensor, [filler, x], [Layout.contiguous(tensor.shape), tensor.attrs["region"]])


def _gather(tensor: Tensor, x: Array, indices: Array) -> Array:
    indices = indices.astype(np.int64)
    if indices.min() < 0 or indices.max() >= x.shape[2]:
        raise InvalidArgumentError("an index is out of range")
    return np.take_along_axis(x, indices[:, None, :, None], 2)


def _segments(tensor: Tensor, x: Array, ids: Array) -> Array:
    if ids.max() >= tensor.shape[0]:
        raise InvalidArgumentError("a segment id is out of range")
    combiner, limits = tensor.attrs["combiner"], np.finfo(x.dtype)
    totals = np.full(
        tensor.shape, {"sum": 0, "maximum": limits.min, "minimum": limits.max}[combiner], x.dtype
    )
    COMBINERS[combiner].at(totals, ids[ids >= 0], x[ids >= 0])
    return totals


def _interpolate(tensor: Tensor, x: Array, rows: Array, columns: Array) -> Array:
    x = x.astype(FLOAT32)
    for axis, positions in ((2, columns), (1, rows)):
        low = x.take(np.floor(positions).astype(np.intp), axis, mode="clip")
        high = x.take(np.ceil(positions).astype(np.intp), axis, mode="clip")
        x = low + (high - low) * (positions - np.floor(positions)).reshape(-1, *[1] * (3 - axis))
    return x


def _top_k(tensor: Tensor, x: Array) -> list[Array]:
    positions = np.argsort(-x, 1, stable=True)[:, : tensor.shape[1]]
    return [np.take_along_axis(x, positions, 1), positions.astype(np.int32)]


def _fourier(tensor: Tensor, real: Array, imaginary: Array | float = 0.0) -> Array:
    spectrum = np.fft.fft(real.astype(np.complex128) + 1j * imaginary)[:, : tensor.shape[2]]
    return np.stack([spectrum.real, spectrum.imag])


def _recurrent(tensor: Tensor, x: Array, h: Array, c: Array, mask: Array | None = None) -> list[Array]:
    cell, sigmoid = tensor.attrs["cell"], FUNCTIONS["sigmoid"]
    every_h = []
    for step, inputs in enumerate(x):
        fed = [inputs @ kernel + bias for kernel, bias in zip(cell.kernels, cell.biases)]
        fed_back = [h @ kernel + bias for kernel, bias in zip(cell.recurrent_kernels, cell.recurrent_biases)]
        first, second = sigmoid(fed[0] + fed_back[0]), sigmoid(fed[1] + fed_back[1])
        next_c = c
        if cell.kind == "lstm":
            next_c = second * c + first * np.tanh(fed[2] + fed_back[2])
            next_h = sigmoid(fed[3] + fed_back[3]) * np.tanh(next_c)
        else:
            resets_after = cell.kind == "gru_reset_after"
            remembered = second * fed_back[2] if resets_after else (second * h) @ cell.recurrent_kernels[2]
            next_h = first * h + (1 - first) * np.tanh(fed[2] + remembered)
        advances = True if mask is None else mask[step, :, None]
        h, c = np.where(advances, next_h, h), np.where(advances, next_c, c)
        every_h.append(next_h)
    return [h, c, np.stack(every_h)]


def _loop(loop: Tensor, values: Mapping[Tensor, Any]) -> list[Array]:
    states, updates, items = loop_parts(loop)
    current = [values[state.inputs[0]] for state in states]
    collected = []
    for trip in range(hint_of(loop.attrs["trips"])):
        results = interpret([*updates, *items], {**values, **dict(zip(states, current))}, trip)
        current = results[: len(states)]
        collected.append(results[len(states) :])
    return [*current, *map(np.stack, zip(*collected))]


_OPS: dict[str, Callable[..., Any]] = {
    "assemble": _assemble,
    "contraction": lambda tensor, a, b: np.matmul(a.reshape(len(b), -1).T, b, dtype=np.float64),
    "convolution": _convolution,
    "depthwise": _depthwise,
    "fourier": _fourier,
    "gather": _gather,
    "interpolate": _interpolate,
    "map": _map,
    "max_pool_gradient": _max_pool_gradient,
    "pad": _pad,
    "pool": _pool,
    "product": lambda tensor, a, b: np.matmul(a, b, dtype=np.float64),
    "recurrent": _recurrent,
    "reduce": _reduce,
    "scan": _scan,
    "segments": _segments,
    "top_k": _top_k,
}
