"""Convolution and its two gradients on channels-last arrays of any rank, as matrix products.

A filter is [*window, channels in a group, output channels]. It has several groups if it is shallower
than the input, and is depthwise if each group is one channel.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.lib.stride_tricks import as_strided

from tfless.ir.dtypes import Array
from tfless.kernels.math.blas import product
from tfless.kernels.nn.windows import Span, taps

_BLOCK_ELEMENTS = 1 << 19
"""How much of the patch matrix exists at once: enough for BLAS, and little enough for the cache."""


def patches(x: Array, spans: Sequence[Span]) -> Array:
    """A read-only view [batch, *positions, *window, channels] of `x` padded with zeros."""
    if any(axis.before or axis.after for axis in spans):
        lengths = [axis.before + axis.length + axis.after for axis in spans]
        padded = np.zeros((x.shape[0], *lengths, x.shape[-1]), x.dtype)
        padded[:, *(slice(axis.before, axis.before + axis.length) for axis in spans)] = x
        x = padded
    batch_step, *steps, channel_step = x.strides
    shape = (x.shape[0], *(axis.positions for axis in spans), *(axis.size for axis in spans), x.shape[-1])
    moves = [step * axis.stride if axis.positions > 1 else 0 for step, axis in zip(steps, spans)]
    gaps = [step * axis.dilation if axis.size > 1 else 0 for step, axis in zip(steps, spans)]
    return as_strided(x, shape, (batch_step, *moves, *gaps, channel_step), writeable=False)


def _blocks(sizes: Sequence[int], row_length: int) -> Iterator[tuple[int | slice, ...]]:
    """Indices that cut the leading axes of the patches into contiguous runs of bounded size."""
    rows = max(_BLOCK_ELEMENTS // row_length, 256)
    axis = 0
    while math.prod(sizes[axis + 1 :]) > rows:
        axis += 1
    step = rows // math.prod(sizes[axis + 1 :])
    for outer in np.ndindex(*sizes[:axis]):
        for start in range(0, sizes[axis], step):
            yield (*outer, slice(start, start + step))


def _patch_matrices(block: Array, window: int, groups: int, depth: int) -> Array:
    """[groups, positions, window * depth]"""
    return block.reshape(-1, window, groups, depth).transpose(2, 0, 1, 3).reshape(groups, -1, window * depth)


def _by_group(x: Array, groups: int) -> Array:
    """[..., channels] as [groups, rows, channels in a group]."""
    return x.reshape(-1, groups, x.shape[-1] // groups).transpose(1, 0, 2)


def correlate(x: Array, weights: Array, spans: Sequence[Span]) -> Array:
    *sizes, depth, outputs = weights.shape
    shape = (x.shape[0], *(axis.positions for axis in spans), outputs)
    if 0 in shape or x.size == 0:
        return np.zeros(shape, x.dtype)
    window, groups = math.prod(sizes), x.shape[-1] // depth
    if window == groups == 1 and all(axis.stride == 1 and axis.positions == axis.length for axis in spans):
        return product(x.reshape(-1, depth), weights.reshape(depth, outputs)).reshape(shape)
    view = patches(x, spans)
    if depth == 1 and outputs == groups > 1:
        return _correlate_depthwise(view, weights[..., 0, :], spans[-1])
    result = np.empty(shape, x.dtype)
    matrices = _by_group(weights, groups)
    for block in _blocks(shape[:-1], window * x.shape[-1]):
        rows = _patch_matrices(view[block], window, groups, depth)
        product(rows, matrices, out=_by_group(result[block], groups))
    return result


def _correlate_depthwise(view: Array, weights: Array, last: Span) -> Array:
    rank = weights.ndim - 1
    shape = (*view.shape[: rank + 1], view.shape[-1])
    leading, window, channel = list(range(rank + 1)), list(range(rank + 1, 2 * rank + 1)), 2 * rank + 1
    if view.strides[rank] == view.shape[-1] * view.strides[-1]:
        # A whole row of pixels is one run of memory, which makes einsum's inner loop long.
        leading.pop()
        view = np.moveaxis(view, rank, -2)
        view = view.reshape(*view.shape[:-2], -1)
        weights = np.tile(weights, last.positions)
    result = np.einsum(view, [*leading, *window, channel], weights, [*window, channel], [*leading, channel])
    return result.reshape(shape)


def input_gradient(shape: Sequence[int], weights: Array, grad: Array, spans: Sequence[Span]) -> Array:
    result = np.zeros(shape, grad.dtype)
    if result.size == 0 or grad.size == 0 or weights.size == 0:
        return result
    depth, outputs = weights.shape[-2:]
    groups = shape[-1] // depth
    if depth == 1 and outputs == groups:
        for tap, positions, inputs in taps(spans):
            result[inputs] += grad[positions] * weights[tap][0]
        return result
    rows = _by_group(grad, groups)
    share = np.empty((*grad.shape[:-1], shape[-1]), grad.dtype)
    for tap, positions, inputs in taps(spans):
        product(rows, _by_group(weights[tap], groups).transpose(0, 2, 1), out=_by_group(share, groups))
        result[inputs] += share[positions]
    return result


def filter_gradient(x: Array, shape: Sequence[int], grad: Array, spans: Sequence[Span]) -> Array:
    result = np.zeros(shape, grad.dtype)
    if result.size == 0 or grad.size == 0 or x.size == 0:
        return result
    *sizes, depth, _ = shape
    window, groups = math.prod(sizes), x.shape[-1] // depth
    view, totals = patches(x, spans), _by_group(result, groups)
    for block in _blocks(grad.shape[:-1], window * x.shape[-1]):
        rows = _patch_matrices(view[block], window, groups, depth)
        totals += product(rows.transpose(0, 2, 1), _by_group(grad[block], groups))
    return result
