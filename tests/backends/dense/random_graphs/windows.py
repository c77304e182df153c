"""Rules that add convolutions, pools, their gradients, and resizing."""

import math
from typing import NamedTuple

from backends.dense.random_graphs.products import factor
from backends.dense.random_graphs.rules import rule
from backends.dense.random_graphs.sizes import derive, is_fixed, least, most, product, require
from backends.dense.random_graphs.values import FLOAT32, FLOAT64

_MOST_MULTIPLICATIONS = 4_000_000


class Window(NamedTuple):
    """With one entry for each spatial axis."""

    sizes: list
    strides: list
    dilations: list
    padding: str
    margins: tuple = ()
    """Before and after, if the padding is "EXPLICIT"."""

    def output_sizes(self, input_sizes):
        return [derive(lambda n, axis=axis: self._count(axis, n), n) for axis, n in enumerate(input_sizes)]

    def _count(self, axis, size):
        if self.padding == "SAME":
            return math.ceil(size / self.strides[axis])
        span = (self.sizes[axis] - 1) * self.dilations[axis] + 1
        room = size + (sum(self.margins[axis]) if self.margins else 0) - span
        require(room >= 0)
        return room // self.strides[axis] + 1

    def convolution_attrs(self):
        attrs = {
            "strides": [1, *self.strides, 1],
            "dilations": [1, *self.dilations, 1],
            "padding": self.padding,
        }
        if self.margins:
            attrs["explicit_paddings"] = [0, 0, *self.margins[0], *self.margins[1], 0, 0]
        return attrs

    def pool_attrs(self):
        return {"ksize": [1, *self.sizes, 1], "strides": [1, *self.strides, 1], "padding": self.padding}


def _random_window(p, x, may_dilate=True, is_square=False):
    """Gives up on a picture without pixels or channels. Its batch may be empty."""
    require(least(product(x.shape[1:])) and is_fixed(x.shape[-1]))
    axes = x.rank - 2
    side, stride = p.pick(3, 1, 2, 3, 5 if axes == 2 else 2), p.pick(1, 1, 2, 3)
    sizes = [p.between(1, 4) if p.chance(25) else side for _ in range(axes)]
    strides = [p.between(1, 3) if not is_square and p.chance(20) else stride for _ in range(axes)]
    dilations = [1] * axes
    if may_dilate and p.chance(20):
        strides, dilations = [1] * axes, [p.between(1, 3) for _ in range(axes)]
    if may_dilate and axes == 2 and p.chance(15):
        margins = tuple((p.between(0, n), p.between(0, n - 1)) for n in sizes)
        return Window(sizes, strides, dilations, "EXPLICIT", margins)
    spans = [(size - 1) * dilation + 1 for size, dilation in zip(sizes, dilations)]
    fits = all(span <= least(size) for span, size in zip(spans, x.shape[1:]))
    return Window(sizes, strides, dilations, "VALID" if fits and p.chance(40) else "SAME")


def _output_shape(x, window, channels):
    return [x.shape[0], *window.output_sizes(x.shape[1:-1]), channels]


def _channels(p, x, window):
    return p.size(min(65, _MOST_MULTIPLICATIONS // (max(x.most_elements, 1) * math.prod(window.sizes))))


def convolve(p, x, filters, window, is_depthwise=False):
    op = "DepthwiseConv2dNative" if is_depthwise else f"Conv{x.rank - 2}D"
    channels = math.prod(filters.shape[-2:]) if is_depthwise else filters.shape[-1]
    return p.emit(op, x, filters, shape=_output_shape(x, window, channels), **window.convolution_attrs())


def pool(p, kind, x, window):
    op = f"{kind}Pool3D" if x.rank == 5 else f"{kind}Pool"
    require((op, x.dtype) != ("MaxPool3D", FLOAT64))
    return p.emit(op, x, shape=_output_shape(x, window, x.shape[-1]), **window.pool_attrs())


@rule(ranks=(4, 4, 4, 5), weight=7)
def convolution(p, x):
    window, depth = _random_window(p, x), x.shape[-1]
    channels, groups = _channels(p, x, window), 1
    if x.rank == 4 and p.chance(25):
        groups = p.pick(*(n for n in (2, 3, 4, 1, depth) if depth % n == 0))
        channels = math.ceil(channels / groups) * groups
    shape = [*window.sizes, depth // groups, channels]
    return convolve(p, x, factor(p, shape, x.dtype, math.prod(shape[:-1])), window)


@rule(ranks=(3,), weight=2)
def convolution_along_one_axis(p, x):
    batch, length, depth = x.shape
    picture = p.emit("ExpandDims", x, p.constant(1), shape=[batch, 1, length, depth])
    window = _random_window(p, x)
    window = Window([1, *window.sizes], [1, *window.strides], [1, *window.dilations], window.padding)
    shape = [*window.sizes, depth, _channels(p, x, window)]
    y = convolve(p, picture, factor(p, shape, x.dtype, math.prod(shape[:-1])), window)
    return p.emit("Squeeze", y, shape=[batch, *y.shape[2:]], squeeze_dims=[1])


@rule(ranks=(4,), weight=3)
def depthwise_convolution(p, x):
    window = _random_window(p, x, is_square=True)
    filters = factor(p, [*window.sizes, x.shape[-1], p.pick(1, 1, 2, 3)], x.dtype, math.prod(window.sizes))
    return convolve(p, x, filters, window, is_depthwise=True)


def _gradient_op(x, is_depthwise, of):
    if is_depthwise:
        return f"DepthwiseConv2dNativeBackprop{of}"
    return f"Conv3DBackprop{of}V2" if x.rank == 5 else f"Conv2DBackprop{of}"


@rule(ranks=(4, 4, 5), weight=3)
def transposed_convolution(p, x):
    """It is also a convolution's gradient for its input."""
    is_depthwise = x.rank == 4 and p.chance(25)
    window = _random_window(p, x, is_square=is_depthwise)
    sides = []
    for axis, (size, stride) in enumerate(zip(x.shape[1:-1], window.strides)):
        span = 1 if window.padding == "SAME" else (window.sizes[axis] - 1) * window.dilations[axis] + 1
        extra = span + p.between(0, stride - 1) - (sum(window.margins[axis]) if window.margins else 0)
        sides.append(derive(lambda n, stride=stride, extra=extra: (n - 1) * stride + extra, size))
    depth = x.shape[-1]
    if is_depthwise:
        multiplier = p.pick(*(n for n in (1, 2, 3) if depth % n == 0))
        weights_shape = [*window.sizes, depth // multiplier, multiplier]
    else:
        weights_shape = [*window.sizes, min(_channels(p, x, window), 17), depth]
    shape = [x.shape[0], *sides, weights_shape[-2]]
    require(all(least(side) > 0 for side in sides) and most(product(shape)) < 50_000)
    inputs = p.vector(shape), factor(p, weights_shape, x.dtype, depth), x
    op = _gradient_op(x, is_depthwise, "Input")
    return p.emit(op, *inputs, shape=shape, dtype=x.dtype, **window.convolution_attrs())


@rule(ranks=(4, 4, 5), weight=2)
def filter_gradient(p, x):
    is_depthwise = x.rank == 4 and p.chance(30)
    window = _random_window(p, x, is_square=is_depthwise)
    shape = [*window.sizes, x.shape[-1], p.pick(1, 2) if is_depthwise else _channels(p, x, window)]
    gradient = p.operand(
        _output_shape(x, window, math.prod(shape[-2:]) if is_depthwise else shape[-1]), x.dtype
    )
    op = _gradient_op(x, is_depthwise, "Filter")
    return p.emit(op, x, p.constant(shape), gradient, shape=shape, **window.convolution_attrs())


@rule(ranks=(4, 4, 4, 5), weight=4)
def pooling(p, x):
    return pool(p, p.pick("Max", "Avg"), x, _random_window(p, x, may_dilate=False))


@rule(ranks=(4, 4, 5), weight=2)
def pool_gradient(p, x):
    require(least(x.shape[0]))
    window = _random_window(p, x, may_dilate=False)
    gradient, suffix = pool(p, "Avg", x, window), "3DGrad" if x.rank == 5 else "Grad"
    if p.chance(50):
        op, inputs = f"AvgPool{suffix}", [p.vector(x.shape), gradient]
    else:
        # Which pixel wins a window is beyond doubt only if no rounding went into the picture.
        picture = p.feed(x.shape, x.dtype)
        op, inputs = f"MaxPool{suffix}", [picture, pool(p, "Max", picture, window), gradient]
    return p.emit(op, *inputs, shape=x.shape, dtype=x.dtype, **window.pool_attrs())


@rule(ranks=(4,), weight=3)
def resize(p, x):
    require(least(product(x.shape)))
    if p.chance(50):
        sides = [p.size(17), p.size(17)]
    else:
        sides = [product([side, p.pick(2, 2, 1, 3)]) for side in x.shape[1:3]]
    shape = [x.shape[0], *sides, x.shape[3]]
    attrs = p.pick({"half_pixel_centers": True}, {}, {"align_corners": True})
    if p.chance(50):
        return p.emit("ResizeNearestNeighbor", x, p.vector(sides), shape=shape, **attrs)
    return p.emit("ResizeBilinear", x, p.vector(sides), shape=shape, dtype=FLOAT32, **attrs)
