"""Activations, convolutions, pools, normalisations and losses, as functions."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from tfless import limits
from tfless.builder.operands import Operand, Output
from tfless.ir.dtypes import BOOL, INT32, INT64
from tfless.keras import activations
from tfless.keras.operations.algebra import einsum
from tfless.keras.operations.arranging import diagonal_numbers, repeat
from tfless.keras.operations.elementwise import clip
from tfless.keras.operations.indexing import one_hot
from tfless.keras.operations.operands import (
    Axes,
    as_list,
    axes_of,
    cast,
    known_size,
    move_axes,
    one_of,
    op,
    outputs_of,
    reshape,
    scope_of,
    size_of,
    sizes_of,
    swap_axes,
    tensor,
    transpose,
    where,
)
from tfless.keras.operations.pictures import is_channels_first
from tfless.keras.operations.promotion import as_float, at_least_float32, promote
from tfless.keras.operations.reductions import log_sum_exp, mean, total, variance
from tfless.keras.operations.registry import KERAS_OPS, TF_FUNCTIONS, keras_op, tf_function
from tfless.keras.pools import pool, pool_axis
from tfless.keras.tensors import rank_of, shape_of
from tfless.keras.windows import Window, convolve, convolve_transposed, per_axis

_EPSILON = 1e-7


def _activation(name: str, x: Output, **options: Any) -> Operand:
    function: Callable[..., Operand] = activations.ACTIVATIONS[name]
    return function(scope_of(x), x if name.startswith("relu") else as_float(x), **options)


for (
    _name
) in """celu elu glu hard_sigmoid hard_silu hard_tanh log_sigmoid relu relu6 selu sigmoid silu softplus
    softsign sparse_plus sparse_sigmoid tanh_shrink""".split():  # noqa: SIM905
    KERAS_OPS[_name.title().replace("_", "")] = partial(_activation, _name)

KERAS_OPS.update(
    Gelu=lambda x, approximate=True: _activation("gelu", x, approximate=approximate),
    LeakyRelu=lambda x, negative_slope=0.2: _activation("leaky_relu", x, slope=negative_slope),
    HardShrink=lambda x, threshold=0.5: where(abs(x) > threshold, x, 0),
    SoftShrink=lambda x, threshold=0.5: x - clip(x, -threshold, threshold),
    Squareplus=lambda x, b=4: (as_float(x) + op("Sqrt", as_float(x * x) + b)) / 2,
    Threshold=lambda x, threshold, default_value: where(x > threshold, x, default_value),
)
TF_FUNCTIONS.update(
    {
        "math.log_sigmoid": partial(_activation, "log_sigmoid"),
        "nn.gelu": partial(_activation, "gelu"),
        "nn.silu": lambda x, beta=1.0: x * op("Sigmoid", x if beta == 1 else x * beta),
        "nn.swish": partial(_activation, "silu"),
    }
)


@tf_function("nn.crelu", v1=True)
def concatenated_relu(x: Output, axis: int = -1) -> Output:
    return op("Relu", op("ConcatV2", [x, -x], axis))


def _over_axes(name: str, x: Output, axis: Axes = -1) -> Output:
    """An activation that works on the last axis, for any axes."""
    axes = axes_of(x, axis)
    last = list(range(-len(axes), 0))
    moved = move_axes(x, axes, last)
    rows = moved if len(axes) == 1 else reshape(moved, [*sizes_of(moved)[: -len(axes)], -1])
    y = _activation(name, rows).as_output()
    return move_axes(y if len(axes) == 1 else reshape(y, sizes_of(moved)), last, axes)


keras_op("Softmax")(tf_function("nn.softmax", v1=True)(partial(_over_axes, "softmax")))
keras_op("LogSoftmax")(tf_function("nn.log_softmax", v1=True)(partial(_over_axes, "log_softmax")))
keras_op("Sparsemax")(partial(_over_axes, "sparsemax"))


def _channels_last(is_first: bool, x: Output, work: Callable[[Output], Operand]) -> Output:
    return move_axes(work(move_axes(x, 1, -1)).as_output(), -1, 1) if is_first else work(x).as_output()


def _window(size: Sequence[Any], strides: Any, dilations: Any, padding: str) -> Window:
    rank = len(size)
    return Window(list(size), per_axis(strides, rank), per_axis(dilations, rank), padding.lower())


def _convolution(
    inputs: Any,
    kernel: Any,
    strides: Any = 1,
    padding: str = "valid",
    data_format: str | None = None,
    dilation_rate: Any = 1,
    *,
    depthwise: bool,
) -> Output:
    x = tensor(inputs, kernel)
    kernel = cast(tensor(kernel, x), x.dtype)
    window = _window(shape_of(kernel)[:-2], strides, dilation_rate, padding)
    work = partial(convolve, scope_of(x), kernel=kernel, window=window, depthwise=depthwise)
    return _channels_last(is_channels_first(data_format), x, work)


KERAS_OPS.update(
    Conv=partial(_convolution, depthwise=False), DepthwiseConv=partial(_convolution, depthwise=True)
)


@keras_op("SeparableConv")
def separable_convolution(
    inputs: Any, depthwise_kernel: Any, pointwise_kernel: Any, **options: Any
) -> Output:
    y = _convolution(inputs, depthwise_kernel, depthwise=True, **options)
    return _convolution(y, pointwise_kernel, data_format=options.get("data_format"), depthwise=False)


@keras_op("ConvTranspose")
def transposed_convolution(
    inputs: Output,
    kernel: Any,
    strides: Any = 1,
    padding: str = "valid",
    output_padding: Any = None,
    data_format: str | None = None,
    dilation_rate: Any = 1,
) -> Output:
    kernel = cast(tensor(kernel, inputs), inputs.dtype)
    window = _window(shape_of(kernel)[:-2], strides, dilation_rate, padding)

    def work(x: Output) -> Operand:
        sizes = window.transposed_sizes(sizes_of(x)[1:-1], output_padding)
        return convolve_transposed(scope_of(x), x, kernel, window, sizes)

    return _channels_last(is_channels_first(data_format), inputs, work)


def _pool(
    name: str, x: Output, pool_size: Any, strides: Any = None, padding: str = "valid", data_format: Any = None
) -> Output:
    window = _window(per_axis(pool_size, rank_of(x) - 2), strides or pool_size, 1, padding)
    return _channels_last(is_channels_first(data_format), x, partial(pool, scope_of(x), name, window=window))


def _adaptive_pool(is_max: bool, x: Operand, output_size: Any, data_format: str | None = None) -> Operand:
    first = 2 if is_channels_first(data_format) else 1
    for axis, count in enumerate(per_axis(output_size, rank_of(x) - 2), first):
        x = pool_axis(scope_of(x), x, axis, count, is_max)
    return x


KERAS_OPS.update(
    MaxPool=partial(_pool, "MaxPool"),
    AveragePool=partial(_pool, "AvgPool"),
    AdaptiveMaxPool=partial(_adaptive_pool, True),
    AdaptiveAveragePool=partial(_adaptive_pool, False),
)


def _in_keras_terms(x: Output, data_format: str | None, **lists: Any) -> dict[str, Any]:
    """TensorFlow takes one number, one for each spatial axis, or one for every axis."""
    is_first = (data_format or "").startswith("NC")
    options: dict[str, Any] = {"data_format": "channels_first" if is_first else "channels_last"}
    for key, given in lists.items():
        numbers = as_list(1 if given is None else given)
        if len(numbers) == rank_of(x):
            numbers = numbers[2:] if is_first else numbers[1:-1]
        options[key] = numbers[0] if len(numbers) == 1 else numbers
    return options


def _tf_convolution(
    depthwise: bool,
    x: Any,
    filters: Any,
    strides: Any = None,
    padding: Any = "VALID",
    data_format: str | None = None,
    dilations: Any = None,
) -> Output:
    x = tensor(x, filters)
    if not isinstance(padding, str):
        x, padding = op("Pad", x, padding), "VALID"
    options = _in_keras_terms(x, data_format, strides=strides, dilation_rate=dilations)
    return _convolution(x, filters, padding=padding, depthwise=depthwise, **options)


def _tf_pool(name: str, x: Output, ksize: Any, strides: Any, padding: str, data_format: Any = None) -> Output:
    return _pool(
        name, x, padding=padding, **_in_keras_terms(x, data_format, pool_size=ksize, strides=strides)
    )


tf_function("nn.conv1d", "nn.conv2d", "nn.conv3d", v1=True)(partial(_tf_convolution, False))
tf_function("nn.convolution")(partial(_tf_convolution, False))
tf_function("nn.depthwise_conv2d", v1=True)(partial(_tf_convolution, True))
for _suffix in ("", "1d", "2d", "3d"):
    tf_function(f"nn.max_pool{_suffix}", v1=not _suffix)(partial(_tf_pool, "MaxPool"))
    tf_function(f"nn.avg_pool{_suffix}", v1=not _suffix)(partial(_tf_pool, "AvgPool"))


@tf_function("nn.conv1d_transpose", "nn.conv2d_transpose", "nn.conv3d_transpose", "nn.conv_transpose")
def tf_transposed_convolution(
    x: Output,
    filters: Any,
    output_shape: Any,
    strides: Any,
    padding: str = "SAME",
    data_format: str | None = None,
    dilations: Any = None,
) -> Output:
    kernel, options = (
        tensor(filters, x, x.dtype),
        _in_keras_terms(x, data_format, strides=strides, rates=dilations),
    )
    window = _window(shape_of(kernel)[:-2], options["strides"], options["rates"], padding)
    is_first = is_channels_first(options["data_format"])
    sizes = [output_shape[axis + 1 + is_first] for axis in range(len(window.size))]
    return _channels_last(is_first, x, lambda x: convolve_transposed(scope_of(x), x, kernel, window, sizes))


@tf_function("nn.bias_add")
def add_bias(x: Output, bias: Any, data_format: str = "NHWC") -> Output:
    return op("BiasAdd", x, bias, data_format="NCHW" if data_format.startswith("NC") else "NHWC")


def _patch_places(size: Sequence[int], kernel_size: Any, dilation: Any, padding: Any, stride: Any) -> Any:
    """For each tap and position of a window, its pixel's number. That of padding is one past the last."""
    lines = []
    for length, taps, rate, margin, step in zip(
        size, *(per_axis(n, 2) for n in (kernel_size, dilation, padding, stride))
    ):
        limits.check(8 * taps * (length + 2 * margin), limits.MAX_DECLARED_TENSOR_BYTES, "bytes of positions")
        starts = np.arange(-margin, length + margin - (taps - 1) * rate, step)
        lines.append(starts + np.arange(taps)[:, None] * rate)
    limits.check(8 * lines[0].size * lines[1].size, limits.MAX_DECLARED_TENSOR_BYTES, "bytes of positions")
    rows, columns = lines[0][:, None, :, None], lines[1][None, :, None, :]
    is_inside = (rows >= 0) & (rows < size[0]) & (columns >= 0) & (columns < size[1])
    places = np.where(is_inside, rows * size[1] + columns, size[0] * size[1])
    return places.reshape(len(lines[0]) * len(lines[1]), -1)


@keras_op("Unfold")
def unfold(x: Output, kernel_size: Any, dilation: Any = 1, padding: Any = 0, stride: Any = 1) -> Output:
    channels, *size = (known_size(x, axis) for axis in (1, 2, 3))
    places = _patch_places(size, kernel_size, dilation, padding, stride)
    pixels = op("Pad", reshape(x, [-1, channels, math.prod(size)]), [[0, 0], [0, 0], [0, 1]])
    return reshape(op("GatherV2", pixels, places, 2), [-1, channels * len(places), places.shape[1]])


@keras_op("Fold")
def fold(
    x: Output, output_size: Any, kernel_size: Any, dilation: Any = 1, padding: Any = 0, stride: Any = 1
) -> Output:
    size = per_axis(output_size, 2)
    places = _patch_places(size, kernel_size, dilation, padding, stride)
    channels = known_size(x, 1) // len(places)
    taps = transpose(reshape(x, [-1, channels, *places.shape]), [2, 3, 0, 1])
    sums = op("UnsortedSegmentSum", taps, places, math.prod(size) + 1)[:-1]
    return reshape(move_axes(sums, 0, -1), [-1, channels, *size])


@tf_function("nn.batch_normalization")
def normalize_batch(
    x: Output, mean: Any, variance: Any, offset: Any = None, scale: Any = None, *, variance_epsilon: float
) -> Output:
    factor = op("Rsqrt", tensor(variance, x, x.dtype) + variance_epsilon)
    y = (x - mean) * (factor if scale is None else factor * scale)
    return y if offset is None else y + offset


def _along(x: Output, axes: Axes, values: Any) -> Any:
    """Values for each position of some axes of `x`, shaped to broadcast against it."""
    if values is None:
        return None
    values = cast(tensor(values, x), x.dtype)
    if rank_of(values) in (0, rank_of(x)):
        return values
    return reshape(values, [size if n in axes_of(x, axes) else 1 for n, size in enumerate(sizes_of(x))])


@keras_op("BatchNorm")
def batch_norm(
    x: Output,
    mean: Any,
    variance: Any,
    offset: Any = None,
    scale: Any = None,
    *,
    axis: int,
    epsilon: float = 1e-3,
) -> Output:
    statistics = (_along(x, axis, values) for values in (mean, variance, offset, scale))
    return normalize_batch(x, *statistics, variance_epsilon=epsilon)


@keras_op("LayerNorm")
def layer_norm(
    x: Output,
    gamma: Any = None,
    beta: Any = None,
    axis: Axes = -1,
    epsilon: Any = None,
    rms_scaling: bool = False,
) -> Output:
    wide = at_least_float32(x)
    centre, offset = (0, None) if rms_scaling else (mean(wide, axis, keepdims=True), _along(wide, axis, beta))
    statistics = centre, variance(wide, axis, keepdims=True), offset, _along(wide, axis, gamma)
    return cast(normalize_batch(wide, *statistics, variance_epsilon=epsilon or _EPSILON), x.dtype)


@keras_op("RMSNorm")
def rms_norm(x: Output, scale: Any = None, axis: Axes = -1, epsilon: float | None = None) -> Output:
    wide = at_least_float32(x)
    y = wide * op("Rsqrt", mean(wide * wide, axis, keepdims=True) + (epsilon or _EPSILON))
    return cast(y if scale is None else y * cast(tensor(scale, x), y.dtype), x.dtype)


@keras_op("DotProductAttention")
def dot_product_attention(
    query: Any,
    key: Any,
    value: Any,
    bias: Any = None,
    mask: Any = None,
    scale: Any = None,
    is_causal: bool = False,
    flash_attention: Any = None,
    attn_logits_soft_cap: Any = None,
) -> Output:
    one_of(attn_logits_soft_cap, [None], "attn_logits_soft_cap")
    query, key, value = promote(query, key, value)
    if (sharing := known_size(query, 2) // known_size(key, 2)) > 1:
        key, value = (repeat(x, sharing, 2) for x in (key, value))
    scores = at_least_float32(einsum("btnh,bsnh->bnts", query, key))
    scores *= known_size(key, -1) ** -0.5 if scale is None else scale
    if bias is not None:
        scores += cast(tensor(bias, query), scores.dtype)
    masks = [] if mask is None else [cast(tensor(mask, query), BOOL)]
    if is_causal:
        masks.append(diagonal_numbers(size_of(query, 1), size_of(key, 1), query) <= 0)
    for allowed in masks:
        scores = where(allowed, scores, -2e38)
    return einsum("bnts,bsnh->btnh", cast(op("Softmax", scores), value.dtype), value)


@keras_op("PSNR")
def peak_signal_to_noise(x1: Any, x2: Any, max_val: float) -> Output:
    error = mean(op("SquaredDifference", *promote(x1, x2)))
    return op("Log", max_val**2 / error) * (10 / math.log(10))


@keras_op("BinaryCrossentropy")
def binary_cross_entropy(target: Any, output: Any, from_logits: bool = False) -> Output:
    target, output = map(as_float, promote(target, output))
    if from_logits:
        return op("Relu", output) - output * target + op("Softplus", -abs(output))
    output = clip(output, _EPSILON, 1 - _EPSILON)
    return -(target * op("Log", output) + (1 - target) * op("Log", 1 - output))


@keras_op("CategoricalCrossentropy")
def cross_entropy(target: Any, output: Any, from_logits: bool = False, axis: int = -1) -> Output:
    target, output = promote(target, output)
    if from_logits:
        return total(target * (log_sum_exp(output, axis, keepdims=True) - output), axis)
    shares = clip(output / total(output, axis, keepdims=True), _EPSILON, 1 - _EPSILON)
    return -total(target * op("Log", shares), axis)


@keras_op("SparseCategoricalCrossentropy")
def sparse_cross_entropy(target: Any, output: Output, from_logits: bool = False, axis: int = -1) -> Output:
    logits = output if from_logits else op("Log", clip(output, _EPSILON, 1 - _EPSILON))
    logits = swap_axes(logits, axis, -1)
    classes = reshape(cast(tensor(target, output), INT32), sizes_of(logits)[:-1])
    return cross_entropy(
        one_hot(classes, known_size(logits, -1), dtype=logits.dtype), logits, from_logits=True
    )


@tf_function("nn.sigmoid_cross_entropy_with_logits", v1=True)
def tf_binary_cross_entropy(labels: Any, logits: Any) -> Output:
    return binary_cross_entropy(labels, logits, from_logits=True)


@tf_function("nn.softmax_cross_entropy_with_logits", "compat.v1.nn.softmax_cross_entropy_with_logits_v2")
def tf_cross_entropy(labels: Any, logits: Any, axis: int = -1) -> Output:
    return cross_entropy(labels, logits, from_logits=True, axis=axis)


@tf_function("nn.sparse_softmax_cross_entropy_with_logits", v1=True)
def tf_sparse_cross_entropy(labels: Any, logits: Any) -> Output:
    return sparse_cross_entropy(labels, logits, from_logits=True)


@keras_op("CTCDecode")
def ctc_decode(
    inputs: Output,
    sequence_lengths: Any,
    strategy: str = "greedy",
    beam_width: int = 100,
    top_paths: int = 1,
    merge_repeated: bool = True,
    mask_index: int = 0,
) -> list[Output]:
    """For each path, the labels with -1 after them, and the paths' scores."""
    logits, lengths = swap_axes(at_least_float32(inputs), 0, 1), cast(tensor(sequence_lengths, inputs), INT32)
    is_greedy = one_of(strategy, ["greedy", "beam_search"], "the strategy") == "greedy"
    classes = list(range(known_size(inputs, -1)))
    if is_greedy:
        parts = outputs_of(
            "CTCGreedyDecoder", logits, lengths, merge_repeated=merge_repeated, blank_index=mask_index
        )
    else:
        # The op wants the blank last.
        classes.append(classes.pop(mask_index))
        options = {"beam_width": beam_width, "top_paths": top_paths, "merge_repeated": False}
        parts = outputs_of("CTCBeamSearchDecoder", op("GatherV2", logits, classes, 2), lengths, **options)
    count, shape = len(parts) // 3, cast(op("Shape", inputs)[:2], INT64)
    paths = [
        op("SparseToDense", places, shape, op("GatherV2", classes, labels, 0), -1)
        for places, labels in zip(parts[:count], parts[count:])
    ]
    return [reshape(op("Pack", paths), [count, *sizes_of(inputs)[:2]]), parts[-1]]
