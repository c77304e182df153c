"""ONNX's ops that move entries about, for a tape. Most are views, which leave nothing to replay."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from tfless.backends.onnx.tapes.recorder import MOST_ENTRIES, Recorder
from tfless.backends.onnx.terms import Unsupported
from tfless.ir.dtypes import INT64, Array


def _along(vector: Array, axis: int, rank: int) -> Array:
    return vector.reshape([-1 if other == axis else 1 for other in range(rank)])


def _view(r: Recorder, x: Array, *, axes: Sequence[int], layout: bool) -> Array:
    dropped = [axis for axis in range(x.ndim) if axis not in axes]
    return x.transpose(*dropped, *axes).squeeze(tuple(range(len(dropped))))


def _slice(r: Recorder, x: Array, *, windows: Mapping[int, Sequence[int]]) -> Array:
    return x[tuple(slice(*windows.get(axis, [None])) for axis in range(x.ndim))]


def _dynamic_slice(r: Recorder, x: Array, *bounds: Array) -> Array:
    spans = zip(*map(r.fixed, bounds))
    return _slice(r, x, windows={axis: (start, stop, step) for start, stop, axis, step in spans})


def _expand(r: Recorder, x: Array, shape: Array) -> Array:
    return np.broadcast_to(x, np.broadcast_shapes(x.shape, r.fixed(shape)))


def _tile(r: Recorder, x: Array, counts: Array) -> Array:
    pairs = list(zip(r.fixed(counts), x.shape))
    out = r.blank([count * size for count, size in pairs], x.dtype, x)
    r.put(out.reshape([n for pair in pairs for n in pair]), np.expand_dims(x, tuple(range(0, 2 * x.ndim, 2))))
    return out


def _range(r: Recorder, *bounds: Array) -> Array:
    numbers = range(*map(r.fixed, bounds))
    out = r.blank([len(numbers)], bounds[0].dtype)
    out[:] = numbers
    return out


def concat(r: Recorder, *parts: Array, axis: int) -> Array:
    ends, shape = np.cumsum([part.shape[axis] for part in parts]), list(parts[0].shape)
    shape[axis] = ends[-1]
    out = r.blank(shape, parts[0].dtype, *parts)
    for room, part in zip(np.split(out, ends[:-1], axis), parts):
        if room.shape != part.shape:
            raise Unsupported("the parts do not fit together")
        r.put(room, part)
    return out


def _gather(r: Recorder, x: Array, indices: Array, *, axis: int) -> Array:
    if not indices.ndim and not r.is_live(indices):
        return np.moveaxis(x, axis, 0)[int(indices), ...]
    places = _along(r.reshape(r.convert(indices, INT64), [-1]), axis, x.ndim)
    return r.gather(x, places, axis).reshape((*x.shape[:axis], *indices.shape, *x.shape[axis + 1 :]))


def _gather_nd(r: Recorder, x: Array, indices: Array, *, batch_dims: int) -> Array:
    """Each coordinate picks from its own axis's offsets, which checks it, and their sum picks from `x`."""
    batch, end = x.shape[:batch_dims], batch_dims + indices.shape[-1]
    if indices.shape[:batch_dims] != batch:
        raise Unsupported("the batches differ")
    if end == 1:
        return _gather(r, x, indices[..., 0], axis=0)
    if max(x.shape[:end]) > MOST_ENTRIES:
        raise Unsupported("an axis is long")
    places = np.zeros((), INT64)
    for axis in range(end):
        offsets = np.arange(x.shape[axis], dtype=INT64) * math.prod(x.shape[axis + 1 : end])
        if axis < batch_dims:
            offsets = _along(offsets, axis, indices.ndim - 1)
        else:
            offsets = _gather(r, offsets, indices[..., axis - batch_dims], axis=0)
        places = r.apply(np.add, places, offsets) if axis else offsets
    return _gather(r, r.reshape(x, (-1, *x.shape[end:])), places, axis=0)


def _pad(r: Recorder, x: Array, pads: Array, value: Array | None = None, *, mode: str = "constant") -> Array:
    flat = r.fixed(pads)
    if min(flat) < 0:
        raise Unsupported("the padding crops")
    pairs = list(zip(flat[: x.ndim], flat[x.ndim :]))
    if mode != "constant":
        for axis, pair in enumerate(pairs):
            if any(pair):
                places = np.pad(np.arange(x.shape[axis]), pair, "edge" if mode == "edge" else "reflect")
                x = _gather(r, x, places, axis=axis)
        return x
    value = np.zeros((), x.dtype) if value is None else value
    out = r.blank([size + sum(pair) for size, pair in zip(x.shape, pairs)], x.dtype, x, value)
    r.put(out, value)
    r.put(out[tuple(slice(before, before + size) for size, (before, _) in zip(x.shape, pairs))], x)
    return out


def _reverse_sequence(r: Recorder, x: Array, lengths: Array, *, batch_axis: int, time_axis: int) -> Array:
    if lengths.shape != (x.shape[batch_axis],):
        raise Unsupported("there is not one length for each sequence")
    times = _along(np.arange(x.shape[time_axis], dtype=INT64), time_axis, x.ndim)
    ends = _along(r.packed(lengths), batch_axis, x.ndim)
    places = r.select(r.apply(np.less, times, ends), r.apply(np.subtract, ends, times + 1), times)
    return r.gather(x, places, time_axis)


def _resize(
    r: Recorder,
    x: Array,
    region: None,
    scales: Array,
    *,
    mode: str,
    coordinate_transformation_mode: str,
    nearest_mode: str = "floor",
) -> Array:
    """By whole factors. The inner axis goes first, so that the larger pass moves whole rows."""
    for axis, factor in reversed(list(enumerate(map(int, r.fixed(scales))))):
        if factor == 1:
            continue
        size = x.shape[axis]
        places = _range(r, np.array(size * factor, INT64))
        shift = 0.5 * (coordinate_transformation_mode == "half_pixel")
        positions = np.maximum((places + shift) / factor - shift, 0)
        if coordinate_transformation_mode == "align_corners":
            positions = places * (size - 1) / (len(places) - 1)
        floors = positions.astype(INT64)
        before = _gather(r, x, floors, axis=axis)
        if mode == "nearest":
            x = before
        else:
            rise = r.apply(np.subtract, _gather(r, x, np.minimum(floors + 1, size - 1), axis=axis), before)
            shares = _along((positions - floors).astype(x.dtype), axis, x.ndim)
            x = r.apply(np.add, before, r.apply(np.multiply, rise, shares))
    return x


def _conv_transpose(
    r: Recorder,
    x: Array,
    weights: Array,
    *,
    strides: Sequence[int],
    pads: Sequence[int],
    output_padding: Sequence[int],
) -> Array:
    """One product gives every tap's share, and each is added where it lands."""
    (batch, depth, *sizes), (_, channels, *window) = x.shape, weights.shape
    matrix = r.reshape(np.moveaxis(weights, 1, -1), (depth, -1))
    shares = r.matmul(np.moveaxis(x, 1, -1), matrix).reshape(batch, *sizes, *window, channels)
    spans = [(size - 1) * stride + 1 for size, stride in zip(sizes, strides)]
    whole = [span + reach - 1 + extra for span, reach, extra in zip(spans, window, output_padding)]
    out = r.blank((batch, *whole, channels), x.dtype, shares)
    r.put(out, np.zeros((), x.dtype))
    for tap in np.ndindex(*window):
        room = out[:, *(slice(at, at + span, stride) for at, span, stride in zip(tap, spans, strides))]
        r.apply_into(room, np.add, room, shares[..., *tap, :])
    kept = (slice(before, size - after) for size, before, after in zip(whole, pads, pads[len(sizes) :]))
    return np.moveaxis(out[:, *kept], -1, 1)


OPS: dict[str, Callable[..., Array | None]] = {
    "Absent": lambda r: None,
    "Concat": concat,
    "ConvTranspose": _conv_transpose,
    "DynamicSlice": _dynamic_slice,
    "Expand": _expand,
    "Gather": _gather,
    "GatherND": _gather_nd,
    "Pad": _pad,
    "Range": _range,
    "Reshape": lambda r, x, shape, allowzero: r.reshape(x, r.fixed(shape)),
    "Resize": _resize,
    "ReverseSequence": _reverse_sequence,
    "Shape": lambda r, x: np.array(x.shape, INT64),
    "Slice": _slice,
    "Squeeze": lambda r, x, axes: x.squeeze(tuple(r.fixed(axes))),
    "Tile": _tile,
    "Unsqueeze": lambda r, x, axes: np.expand_dims(x, r.fixed(axes)),
    "View": _view,
}

SHAPING_INPUTS = {"DynamicSlice": 1, "Expand": 1, "Pad": 1, "Range": 0, "Reshape": 1, "Tile": 1}
"""The ops whose inputs, from this place on, decide the shape of the result."""
