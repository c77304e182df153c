"""Convolutions, pools, batch norm and resizing, all done channels-first beneath a view."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from tfless.backends.onnx.lowering.arithmetic import rsqrt
from tfless.backends.onnx.lowering.array import padded
from tfless.backends.onnx.lowering.table import HEAVY, PRODUCT, SINGLE, lowering
from tfless.backends.onnx.terms import (
    Require,
    Term,
    Unsupported,
    constant,
    elementwise,
    entries_of,
    equal,
    is_finite,
    is_layout,
    known,
    matmul,
    reduce,
    reshape,
    size_of,
    sizes_of,
    unsqueeze,
    vector,
    view,
    window,
)
from tfless.ir.facts import Dim


def _is_channels_last(data_format: str) -> bool:
    return not data_format.startswith("NC")


def _channels_first(x: Term, data_format: str = "NHWC") -> Term:
    if not _is_channels_last(data_format):
        return x
    axes = [0, x.rank - 1, *range(1, x.rank - 1)]
    if x.op == "Pad" and "mode" in x.attrs:  # next to the convolution, the padding can become its own
        pairs = x.inputs[1].value.reshape(2, -1).T[axes].tolist()
        return padded(view(x.inputs[0], axes), pairs, x.inputs[2], x.attrs["mode"])
    return view(x, axes)


def _restored(x: Term, data_format: str = "NHWC") -> Term:
    return view(x, [0, *range(2, x.rank), 1], layout=True) if _is_channels_last(data_format) else x


def _spatial(values: Sequence[Any], data_format: str) -> list[Any]:
    return list(values[1:-1] if _is_channels_last(data_format) else values[2:])


def same_pads(size: int, reach: int, stride: int) -> tuple[int, int]:
    total = max((size - 1) // stride * stride + reach - size, 0)
    return total // 2, total - total // 2


def _placement(
    x: Term,
    reaches: Sequence[int],
    strides: Sequence[int],
    padding: str,
    explicit: Sequence[tuple[int, int]],
    require: Require,
) -> tuple[dict[str, Any], list[Dim]]:
    """ONNX's attributes for windows that span `reaches`, and the sizes of the result."""
    sizes = x.shape[2:]
    axes = list(zip(sizes, reaches, strides))
    if padding != "SAME":
        pads = list(explicit) or [(0, 0)] * len(sizes)
        for axis, (reach, pair) in enumerate(zip(reaches, pads)):
            if reach - sum(pair) > 1:
                require(size_of(x, 2 + axis) >= reach - sum(pair))
    elif all(size is not None or 1 in (reach, stride) for size, reach, stride in axes):
        pads = [same_pads(size or 1, reach, stride) for size, reach, stride in axes]
    elif all(reach >= stride for _, reach, stride in axes):
        shape = [size and -(-size // stride) for size, _, stride in axes]
        return {"auto_pad": "SAME_UPPER", "strides": list(strides)}, shape
    else:
        raise Unsupported("the padding depends on sizes that are not known")
    shape = [
        size and (size + sum(pair) - reach) // stride + 1 for (size, reach, stride), pair in zip(axes, pads)
    ]
    return {"pads": [pair[side] for side in (0, 1) for pair in pads], "strides": list(strides)}, shape


def _pairs(explicit: Sequence[int], data_format: str) -> list[tuple[int, int]]:
    return _spatial(list(zip(explicit[::2], explicit[1::2])), data_format)


def _filter_sizes(filters: Term) -> list[int]:
    if filters.count is None:
        raise Unsupported("the filter's shape is not known")
    return [size or 0 for size in filters.shape]


@lowering("Conv2D", "Conv3D", dtypes=SINGLE, gain=HEAVY)
def convolution(
    x: Term,
    filters: Term,
    *,
    strides: list[int],
    padding: str,
    data_format: str,
    dilations: list[int],
    explicit_paddings: Sequence[int] = (),
    require: Require,
) -> Term:
    x = _channels_first(x, data_format)
    *kernel, depth, count = _filter_sizes(filters)
    if x.shape[1] is None:
        require(equal(size_of(x, 1), depth))
    dilations = _spatial(dilations, data_format)
    reaches = [(size - 1) * dilation + 1 for size, dilation in zip(kernel, dilations)]
    pairs = _pairs(explicit_paddings, data_format)
    attrs, sizes = _placement(x, reaches, _spatial(strides, data_format), padding, pairs, require)
    if "auto_pad" in attrs and max(dilations) > 1:
        raise Unsupported("the padding depends on sizes that are not known")
    weights = view(filters, [x.rank - 1, x.rank - 2, *range(x.rank - 2)])
    attrs |= {"dilations": dilations, "group": (x.shape[1] or depth) // depth, "kernel_shape": kernel}
    return _restored(Term("Conv", [x, weights], x.dtype, [x.shape[0], count, *sizes], **attrs), data_format)


@lowering("DepthwiseConv2dNative", dtypes=SINGLE, gain=HEAVY)
def depthwise_convolution(
    x: Term,
    filters: Term,
    *,
    strides: list[int],
    padding: str,
    data_format: str,
    dilations: list[int],
    explicit_paddings: list[int],
    require: Require,
) -> Term:
    height, width, depth, multiplier = _filter_sizes(filters)
    if _channels_first(x, data_format).shape[1] != depth:
        raise Unsupported("the number of channels is not known")
    return convolution(
        x,
        reshape(filters, [height, width, 1, depth * multiplier]),
        strides=strides,
        padding=padding,
        data_format=data_format,
        dilations=dilations,
        explicit_paddings=explicit_paddings,
        require=require,
    )


@lowering("Conv2DBackpropInput", "Conv3DBackpropInputV2", dtypes=SINGLE, static="input_sizes", gain=HEAVY)
def transposed_convolution(
    input_sizes: Term,
    filters: Term,
    x: Term,
    *,
    strides: list[int],
    padding: str,
    data_format: str,
    dilations: list[int],
    require: Require,
) -> Term:
    x, wanted = _channels_first(x, data_format), entries_of(input_sizes)
    *kernel, count, _ = _filter_sizes(filters)
    if padding == "EXPLICIT" or max(dilations) > 1 or len(wanted) != x.rank:
        raise Unsupported("only plain transposed convolutions are lowered")
    require(
        equal(wanted[0], size_of(x, 0)) & equal(wanted[-1 if _is_channels_last(data_format) else 1], count)
    )
    strides, wanted = _spatial(strides, data_format), _spatial(wanted, data_format)
    before, after, extra = [], [], []
    for target, size, reach, stride in zip(wanted, sizes_of(x)[2:], kernel, strides):
        if target.value is None or size.value is None:
            # Assume the size that Keras asks for, which fixes the padding.
            surplus = reach - stride if padding == "SAME" else min(reach - stride, 0)
            require(equal(target, (size - 1) * stride + (reach - surplus)))
        else:
            surplus = (known(size) - 1) * stride + reach - known(target)
        before.append(max(surplus, 0) // 2)
        after.append(max(surplus, 0) - before[-1])
        extra.append(max(-surplus, 0))
    weights = view(filters, [x.rank - 1, x.rank - 2, *range(x.rank - 2)])
    shape = [x.shape[0], count, *(vector(wanted).fact.integers() or ())]
    attrs = {"strides": strides, "pads": before + after, "output_padding": extra}
    return _restored(Term("ConvTranspose", [x, weights], x.dtype, shape, **attrs), data_format)


def _pool(
    op: str, x: Term, ksize: list[int], strides: list[int], padding: str, data_format: str, require: Require
) -> Term:
    kernel, steps = _spatial(ksize, data_format), _spatial(strides, data_format)
    if padding == "EXPLICIT" or np.prod(kernel) != np.prod(ksize) or np.prod(steps) != np.prod(strides):
        raise Unsupported("only pooling over space, without explicit padding, is lowered")
    attrs, sizes = _placement(x, kernel, steps, padding, (), require)
    return _restored(
        Term(op, [x], x.dtype, [*x.shape[:2], *sizes], kernel_shape=kernel, **attrs), data_format
    )


@lowering("AvgPool", "AvgPool3D", dtypes=SINGLE, gain=HEAVY)
def average_pool(
    x: Term, *, ksize: list[int], strides: list[int], padding: str, data_format: str, require: Require
) -> Term:
    return _pool(
        "AveragePool", _channels_first(x, data_format), ksize, strides, padding, data_format, require
    )


@lowering("MaxPool", "MaxPool3D", dtypes=SINGLE, gain=HEAVY)
def max_pool(
    x: Term, *, ksize: list[int], strides: list[int], padding: str, data_format: str, require: Require
) -> Term:
    x = _channels_first(x, data_format)
    unpadded = x.inputs[0] if x.op == "Pad" and x.inputs[2].value == 0 else x
    # ONNX Runtime's pools drop NaN. A mean over space is the one reduction that keeps the blocked layout.
    is_safe = is_finite(reduce("ReduceMean", unpadded, range(2, x.rank), keep=True))
    require(Term("PoolGuard", [is_safe], is_safe.dtype, ()))
    return _pool("MaxPool", x, ksize, strides, padding, data_format, require)


@lowering("FusedBatchNorm", "FusedBatchNormV2", "FusedBatchNormV3", dtypes=SINGLE, gain=PRODUCT)
def fused_batch_norm(
    x: Term,
    scale: Term,
    offset: Term,
    mean: Term,
    variance: Term,
    *,
    epsilon: float,
    data_format: str,
    is_training: bool,
    require: Require,
) -> tuple[Term]:
    """Only the first output is lowered."""
    axis = x.rank - 1 if _is_channels_last(data_format) else 1
    given = [scale, offset] if is_training else [scale, offset, mean, variance]
    for term in given:
        require(equal(size_of(term, 0), size_of(x, axis)))
    scale, offset, *moments = (unsqueeze(term, range(1, x.rank - axis)) for term in given)
    if is_training:
        others = [other for other in range(x.rank) if other != axis]
        centred = x - reduce("ReduceMean", x, others, keep=True)
        spread = reduce("ReduceMean", centred * centred, others, keep=True)
        return (centred * rsqrt(spread + epsilon) * scale + offset,)
    scale = scale * rsqrt(moments[1] + epsilon)
    return (x * scale + (offset - moments[0] * scale),)


@lowering("LRN", dtypes=SINGLE, gain=HEAVY)
def local_response_norm(
    x: Term, *, depth_radius: int, bias: float, alpha: float, beta: float, require: Require
) -> Term:
    """ONNX Runtime's own LRN keeps a running sum, which never recovers from one large channel."""
    if min(alpha, beta, bias) <= 0 or (depth := x.shape[-1]) is None:
        raise Unsupported("a parameter is not positive, or the channels are not counted")
    require(is_finite(squares := x * x))
    band = np.abs(np.arange(depth)[:, None] - np.arange(depth)) <= depth_radius
    sums = matmul(squares, constant(band.astype(x.dtype)))
    return x * elementwise("Pow", sums * float(alpha) + float(bias), -float(beta))


@lowering("DepthToSpace", dtypes=SINGLE)
def depth_to_space(x: Term, *, block_size: int, data_format: str) -> Term:
    if data_format != "NHWC":
        raise Unsupported("only NHWC is lowered")
    x = _channels_first(x)
    return _restored(Term("DepthToSpace", [x], x.dtype, [x.shape[0], None, None, None], blocksize=block_size))


@lowering("SpaceToDepth", dtypes=SINGLE)
def space_to_depth(x: Term, *, block_size: int, data_format: str) -> Term:
    if data_format != "NHWC":
        raise Unsupported("only NHWC is lowered")
    x = _channels_first(x)
    return _restored(Term("SpaceToDepth", [x], x.dtype, [x.shape[0], None, None, None], blocksize=block_size))


@lowering("SpaceToBatchND", dtypes=SINGLE, static="block_shape paddings")
def space_to_batch(x: Term, block_shape: Term, paddings: Term) -> Term:
    blocks = known(block_shape)
    count = len(blocks)
    pairs = [(0, 0), *known(paddings), *[(0, 0)] * (x.rank - count - 1)]
    x = padded(x, pairs, constant(0, x.dtype))
    batch, *sizes = sizes_of(x)
    outer = [known(size) // block for size, block in zip(sizes, blocks)]
    split = reshape(x, [batch, *(size for pair in zip(outer, blocks) for size in pair), *sizes[count:]])
    order = [*range(2, 2 * count + 1, 2), 0, *range(1, 2 * count, 2), *range(2 * count + 1, split.rank)]
    return reshape(view(split, order), [batch * int(np.prod(blocks)), *outer, *sizes[count:]])


@lowering("BatchToSpaceND", dtypes=SINGLE, static="block_shape crops")
def batch_to_space(x: Term, block_shape: Term, crops: Term) -> Term:
    blocks = known(block_shape)
    count, sizes = len(blocks), sizes_of(x)[1:]
    split = reshape(x, [*blocks, -1, *sizes])
    pairs = (axis for i in range(count) for axis in (count + 1 + i, i))
    full = [known(size) * block for size, block in zip(sizes, blocks)]
    joined = reshape(
        view(split, [count, *pairs, *range(2 * count + 1, split.rank)]), [-1, *full, *sizes[count:]]
    )
    kept = (slice(before, size - after) for size, (before, after) in zip(full, known(crops)))
    return window(joined, dict(enumerate(kept, 1)))


def _resize(x: Term, size: Term, **attrs: Any) -> Term:
    """Only by whole factors: otherwise the two round positions differently."""
    if None in x.shape[1:3] or any(new % old for new, old in zip(known(size), x.shape[1:3])):
        raise Unsupported("only enlarging by a whole factor is lowered")
    factors = [new // old for new, old in zip(known(size), x.shape[1:3])]
    beneath = is_layout(x)
    x = _channels_first(x) if beneath else x
    scales = constant([1, 1, *factors] if beneath else [1, *factors, 1], x.dtype)
    shape = [size and size * int(scale) for size, scale in zip(x.shape, scales.value)]
    resized = Term("Resize", [x, Term("Absent", (), x.dtype, ()), scales], x.dtype, shape, **attrs)
    return _restored(resized) if beneath else resized


@lowering("ResizeNearestNeighbor", dtypes=SINGLE, static="size", gain=PRODUCT)
def resize_nearest(x: Term, size: Term, *, align_corners: bool, half_pixel_centers: bool) -> Term:
    if align_corners or not (half_pixel_centers or _doubles(x, size)):
        raise Unsupported("ONNX rounds these positions differently")
    return _resize(x, size, mode="nearest", coordinate_transformation_mode="asymmetric", nearest_mode="floor")


def _doubles(x: Term, size: Term) -> bool:
    """Whether each factor is a power of two, whose inverse is exact."""
    return all(old and (new // old).bit_count() == 1 for new, old in zip(known(size), x.shape[1:3]))


@lowering("ResizeBilinear", dtypes=SINGLE, static="size", gain=HEAVY)
def resize_bilinear(
    x: Term, size: Term, *, align_corners: bool, half_pixel_centers: bool, require: Require
) -> Term:
    require(is_finite(reduce("ReduceMean", x, [1, 2], keep=True)))
    mode = "align_corners" if align_corners else "half_pixel" if half_pixel_centers else "asymmetric"
    return _resize(x, size, mode="linear", coordinate_transformation_mode=mode)
