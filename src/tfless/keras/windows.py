"""Convolutions of one to three axes, channels last, with only those ops that TensorFlow runs on a CPU."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Self

from tfless.builder.arguments import build
from tfless.builder.operands import Operand
from tfless.builder.scope import Scope
from tfless.errors import InvalidArgumentError
from tfless.keras.config import Config
from tfless.keras.tensors import rank_of, shape_of, size_of, sizes_of, to_channels_first, to_channels_last


class Window(NamedTuple):
    size: list[int]
    strides: list[int]
    dilations: list[int]
    padding: str
    """"valid", "same", "causal", or Theano's "half" and "full"."""

    @classmethod
    def of(cls, config: Config, size_key: str = "kernel_size") -> Self:
        """The window of a layer whose class has the number of axes in its name, as in "Conv2D"."""
        rank = spatial_rank(config)
        size = per_axis(config[size_key], rank)
        padding = config.get("padding", "valid").lower()
        if padding == "same" and config.origin.backend == "theano":
            padding = "half"
        strides = per_axis(config.get("strides") or (size if size_key == "pool_size" else 1), rank)
        return cls(size, strides, per_axis(config.get("dilation_rate", 1), rank), padding)

    @property
    def reaches(self) -> list[int]:
        """How far past its first position the window extends, on each axis."""
        return [(size - 1) * dilation for size, dilation in zip(self.size, self.dilations)]

    def transposed_sizes(self, sizes: Sequence[Any], output_padding: Any) -> list[Any]:
        """The spatial sizes that a transposed convolution makes of these."""
        results = []
        for axis, (size, stride, reach) in enumerate(zip(sizes, self.strides, self.reaches)):
            if output_padding is None:
                last = max(reach + 1, stride) if self.padding == "valid" else stride
            else:
                last = reach + 1 if self.padding == "valid" else (reach + 1) % 2
                last += per_axis(output_padding, len(self.size))[axis]
            results.append((size - 1) * stride + last)
        return results

    def with_unit_axis(self) -> Window:
        return Window([1, *self.size], [1, *self.strides], [1, *self.dilations], self.padding)


def spatial_rank(config: Config) -> int:
    return int(next(character for character in config.class_name if character.isdigit()))


def per_axis(value: Any, rank: int) -> list[int]:
    values = [value] * rank if isinstance(value, int) else list(value)
    if len(values) != rank:
        raise InvalidArgumentError(f"{value!r} is not one number for each of {rank} axes")
    return values


def in_channels_last(scope: Scope, config: Config, x: Operand, work: Callable[[Operand], Operand]) -> Operand:
    """The compiler cancels the transposes between one such layer and the next."""
    if not config.is_channels_first:
        return work(x)
    return to_channels_first(scope, work(to_channels_last(scope, x)))


def convolve(scope: Scope, x: Operand, kernel: Operand, window: Window, depthwise: bool = False) -> Operand:
    """The kernel's shape tells the number of groups."""
    rank = len(window.size)
    if rank_of(x) > rank + 2:
        sizes = sizes_of(scope, x)
        y = convolve(scope, build(scope, "Reshape", x, [-1, *sizes[-rank - 1 :]]), kernel, window, depthwise)
        return build(scope, "Reshape", y, [*sizes[: -rank - 1], *sizes_of(scope, y)[1:]])
    if rank == 1:
        x, kernel = build(scope, "ExpandDims", x, 1), build(scope, "ExpandDims", kernel, 0)
        # TensorFlow's depthwise op wants equal strides.
        wider = window.with_unit_axis()._replace(strides=window.strides * 2)
        return build(scope, "Squeeze", convolve(scope, x, kernel, wider, depthwise), squeeze_dims=[1])
    is_dilated = max(window.dilations) > 1
    if is_dilated and (depthwise or rank == 3):
        return _through_batches(scope, _padded(scope, x, window), kernel, window, depthwise)
    if window.padding not in ("valid", "same"):
        x, window = _padded(scope, x, window), window._replace(padding="valid")
    attrs = {"strides": [1, *window.strides, 1], "padding": window.padding.upper()}
    if depthwise:
        return build(scope, "DepthwiseConv2dNative", x, kernel, **attrs)
    if rank == 2:
        return build(scope, "Conv2D", x, kernel, dilations=[1, *window.dilations, 1], **attrs)
    channels, group_channels = shape_of(x)[-1], shape_of(kernel)[-2]
    if channels is None or group_channels is None or channels == group_channels:
        return build(scope, "Conv3D", x, kernel, **attrs)
    groups = [
        build(scope, "Split", -1, whole, num_split=channels // group_channels).operation.outputs
        for whole in (x, kernel)
    ]
    return build(scope, "ConcatV2", [build(scope, "Conv3D", *pair, **attrs) for pair in zip(*groups)], -1)


def _padded(scope: Scope, x: Operand, window: Window) -> Operand:
    """`x` with the window's padding. That of "same" is right only for strides of 1."""
    if window.padding == "valid":
        return x
    amounts = [_PADDINGS[window.padding](reach) for reach in window.reaches]
    return build(scope, "Pad", x, [(0, 0), *amounts, (0, 0)])


_PADDINGS: dict[str, Callable[[int], tuple[int, int]]] = {
    "same": lambda reach: (reach // 2, reach - reach // 2),
    "half": lambda reach: (reach - reach // 2, reach // 2),
    "causal": lambda reach: (reach, 0),
    "full": lambda reach: (reach, reach),
}


def _through_batches(scope: Scope, x: Operand, kernel: Operand, window: Window, depthwise: bool) -> Operand:
    """A dilated convolution without padding, as a plain one on each of the interleaved grids."""
    if max(window.strides) > 1:
        raise InvalidArgumentError("it has both strides and dilations")
    extra = [[0, -size_of(scope, x, axis) % rate] for axis, rate in enumerate(window.dilations, 1)]
    grids = build(scope, "SpaceToBatchND", x, window.dilations, extra)
    plain = Window(window.size, window.strides, [1] * len(window.size), "valid")
    y = convolve(scope, grids, kernel, plain, depthwise)
    return build(scope, "BatchToSpaceND", y, window.dilations, extra)


def convolve_transposed(
    scope: Scope, x: Operand, kernel: Operand, window: Window, sizes: Sequence[Any]
) -> Operand:
    """`sizes` are those of the result's spatial axes."""
    if len(window.size) == 1:
        x, kernel = build(scope, "ExpandDims", x, 1), build(scope, "ExpandDims", kernel, 0)
        y = convolve_transposed(scope, x, kernel, window.with_unit_axis(), [1, *sizes])
        return build(scope, "Squeeze", y, squeeze_dims=[1])
    for axis, dilation in enumerate(window.dilations):
        kernel = _spread(scope, kernel, axis, dilation)
    op = "Conv2DBackpropInput" if len(window.size) == 2 else "Conv3DBackpropInputV2"
    shape = [size_of(scope, x, 0), *sizes, shape_of(kernel)[-2]]
    padding = "VALID" if window.padding == "valid" else "SAME"
    return build(scope, op, shape, kernel, x, strides=[1, *window.strides, 1], padding=padding)


def _spread(scope: Scope, kernel: Operand, axis: int, dilation: int) -> Operand:
    """The kernel with zeros between its taps along one axis."""
    if dilation == 1:
        return kernel
    taps, last = size_of(scope, kernel, axis), rank_of(kernel) - 1
    with_zero = build(scope, "Pad", kernel, [(0, int(other == axis)) for other in range(last + 1)])
    positions = build(scope, "Range", 0, (taps - 1) * dilation + 1, 1)
    is_tap = build(scope, "Equal", positions % dilation, 0)
    return build(
        scope, "GatherV2", with_zero, build(scope, "SelectV2", is_tap, positions // dilation, taps), axis
    )
