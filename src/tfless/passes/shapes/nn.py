"""Shape rules for convolution, pooling, normalisation, activations, losses and sequence models."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from tfless.errors import InvalidArgumentError, OpError, UnimplementedError
from tfless.ir.facts import Dim, Fact, Shape, refine
from tfless.kernels.nn.patches import patch_window
from tfless.kernels.nn.windows import Sliding, is_channels_first, pooling_window
from tfless.passes.inference import shape_rule
from tfless.passes.shapes.array.dims import Dims, at_least, ranked, times


def sizes_in(fact: Fact, length: int) -> Dims:
    """The entries of a vector of sizes that must have this length."""
    refine(fact.shape, (length,))
    entries = fact.integers() or (None,) * length
    if any(size is not None and size < 0 for size in entries):
        raise InvalidArgumentError(f"a size is negative in {list(entries)}")
    return entries


def agree(*sizes: Dim) -> Dim:
    known = [size for size in sizes if size is not None]
    if any(size != known[0] for size in known):
        raise InvalidArgumentError(f"sizes {' and '.join(map(str, sorted(set(known))))} must be equal")
    return known[0] if known else None


def _unless_unsupported(rule: Callable[[], Shape]) -> Shape:
    """What the kernel refuses as unimplemented is left for it to report."""
    try:
        return rule()
    except UnimplementedError:
        return None


@shape_rule("Relu", "Relu6", "LeakyRelu", "Elu", "Selu", "Softplus", "Softsign")
def activation(features: Fact) -> Shape:
    return features.shape


@shape_rule("ReluGrad", "Relu6Grad", "LeakyReluGrad", "EluGrad", "SeluGrad", "SoftplusGrad", "SoftsignGrad")
def activation_grad(gradients: Fact, features: Fact) -> Shape:
    return refine(gradients.shape, features.shape)


@shape_rule("BiasAdd", "BiasAddV1")
def bias_add(value: Fact, bias: Fact, *, data_format: str = "NHWC") -> Shape:
    (channels,), shape = ranked(bias, 1, "bias"), at_least(value, 2, "value")
    if shape is None:
        return None
    axis = len(shape) - 1 if data_format == "NHWC" else 1
    return (*shape[:axis], agree(shape[axis], channels), *shape[axis + 1 :])


@shape_rule("BiasAddGrad")
def bias_add_grad(grad: Fact, *, data_format: str) -> Shape:
    shape = at_least(grad, 2, "grad")
    return (None if shape is None else shape[-1 if data_format == "NHWC" else 1],)


@shape_rule("Softmax", "LogSoftmax")
def softmax(logits: Fact) -> Shape:
    return at_least(logits, 1, "logits")


@shape_rule("SoftmaxCrossEntropyWithLogits")
def softmax_cross_entropy(features: Fact, labels: Fact) -> tuple[Shape, Shape]:
    shapes = [(None, None) if fact.shape is None else (1, 1, *fact.shape)[-2:] for fact in (features, labels)]
    rows, classes = (b if a == 1 else a if b == 1 else agree(a, b) for a, b in zip(*shapes))
    return (rows,), (rows, classes)


@shape_rule("SparseSoftmaxCrossEntropyWithLogits")
def sparse_softmax_cross_entropy(features: Fact, labels: Fact) -> tuple[Shape, Shape]:
    rows, classes = ranked(features, 2, "features")
    rows = agree(rows, *ranked(labels, 1, "labels"))
    return (rows,), (rows, classes)


@shape_rule("L2Loss")
def l2_loss(t: Fact) -> Shape:
    return ()


def _convolved(sliding: Sliding, shape: Dims, weights: Fact) -> Dims:
    (batch, lengths, channels), (*sizes, depth, outputs) = (
        sliding.split(shape),
        ranked(weights, sliding.rank, "the filter"),
    )
    if channels is not None and depth and channels % depth:
        raise InvalidArgumentError(f"a filter of depth {depth} does not suit {channels} channels")
    return sliding.join(batch, sliding.positions(lengths, sizes), outputs)


def _convolved_depthwise(sliding: Sliding, shape: Dims, weights: Fact) -> Dims:
    (batch, lengths, channels), (*sizes, depth, multiplier) = (
        sliding.split(shape),
        ranked(weights, 4, "the filter"),
    )
    return sliding.join(batch, sliding.positions(lengths, sizes), times(agree(channels, depth), multiplier))


def _convolution(
    rank: int, convolved: Callable[[Sliding, Dims, Fact], Dims], refusal: type[OpError]
) -> Callable[..., Shape]:
    def rule(
        x: Fact,
        weights: Fact,
        *fused_args: Any,
        strides: Sequence[int],
        padding: str,
        data_format: str,
        dilations: Sequence[int],
        explicit_paddings: Sequence[int] = (),
    ) -> Shape:
        parse = partial(
            Sliding.of, rank, strides, padding, explicit_paddings, data_format, dilations, refusal
        )
        return _unless_unsupported(lambda: convolved(parse(), ranked(x, rank, "the input"), weights))

    return rule


conv2d = shape_rule("Conv2D", "_FusedConv2D")(_convolution(4, _convolved, UnimplementedError))
shape_rule("Conv3D")(_convolution(5, _convolved, InvalidArgumentError))
shape_rule("DepthwiseConv2dNative")(_convolution(4, _convolved_depthwise, InvalidArgumentError))
shape_rule("_FusedDepthwiseConv2dNative")(_convolution(4, _convolved_depthwise, UnimplementedError))


@shape_rule("Conv")
def conv(
    x: Fact,
    weights: Fact,
    *,
    strides: Sequence[int],
    padding: str,
    explicit_paddings: Sequence[int],
    data_format: str,
    dilations: Sequence[int],
    batch_dims: int,
) -> Shape:
    if x.shape is None or not 0 <= batch_dims < len(x.shape) - 1:
        return None
    inner = Fact(x.dtype, (None, *x.shape[batch_dims:]))
    shape = _convolution(len(x.shape) - batch_dims + 1, _convolved, InvalidArgumentError)(
        inner,
        weights,
        strides=strides,
        padding=padding,
        data_format=data_format,
        dilations=dilations or None,
        explicit_paddings=explicit_paddings,
    )
    return shape and x.shape[:batch_dims] + shape[1:]


def _input_gradient(rank: int, input_sizes: Fact, grad: Fact) -> Shape:
    batch, *rest = sizes_in(input_sizes, rank)
    return (agree(batch, ranked(grad, rank, "grad")[0]), *rest)


@shape_rule("Conv2DBackpropInput")
def conv2d_backprop_input(input_sizes: Fact, weights: Fact, grad: Fact, *, data_format: str) -> Shape:
    (length,), batch, channels = (
        ranked(input_sizes, 1, "input_sizes"),
        ranked(grad, 4, "grad")[0],
        ranked(weights, 4, "the filter")[2],
    )
    if length is None:
        return (batch, None, None, None)
    if length != 2:
        return _input_gradient(4, input_sizes, grad)
    lengths = sizes_in(input_sizes, 2)
    return (batch, *lengths, channels) if data_format == "NHWC" else (batch, channels, *lengths)


shape_rule("DepthwiseConv2dNativeBackpropInput")(lambda sizes, weights, grad: _input_gradient(4, sizes, grad))
shape_rule("Conv3DBackpropInputV2")(lambda sizes, weights, grad: _input_gradient(5, sizes, grad))
shape_rule("Conv2DBackpropFilter", "DepthwiseConv2dNativeBackpropFilter")(
    lambda x, sizes, grad: sizes_in(sizes, 4)
)
shape_rule("Conv3DBackpropFilterV2")(lambda x, sizes, grad: sizes_in(sizes, 5))


@shape_rule("_FusedMatMul")
def fused_mat_mul(a: Fact, b: Fact, args: Sequence[Fact], *, transpose_a: bool, transpose_b: bool) -> Shape:
    rows, a_depth = ranked(a, 2, "a")
    b_depth, columns = ranked(b, 2, "b")
    if transpose_a:
        rows, a_depth = a_depth, rows
    if transpose_b:
        b_depth, columns = columns, b_depth
    agree(a_depth, b_depth)
    return rows, columns


@shape_rule("Dilation2D")
def dilation2d(
    x: Fact, weights: Fact, *, strides: Sequence[int], rates: Sequence[int], padding: str
) -> Shape:
    def dilated() -> Shape:
        sliding = Sliding.of(4, strides, padding, dilations=rates, refusal=UnimplementedError)
        (batch, lengths, channels), (*sizes, depth) = (
            sliding.split(ranked(x, 4, "the input")),
            ranked(weights, 3, "the filter"),
        )
        return (batch, *sliding.positions(lengths, sizes), agree(channels, depth))

    return _unless_unsupported(dilated)


@shape_rule("ExtractImagePatches", "ExtractVolumePatches")
def extract_patches(
    images: Fact,
    *,
    ksizes: Sequence[int],
    strides: Sequence[int],
    padding: str,
    rates: Sequence[int] | None = None,
) -> Shape:
    def extracted() -> Shape:
        sliding, sizes = patch_window(ksizes, strides, rates, padding)
        batch, lengths, channels = sliding.split(ranked(images, sliding.rank, "images"))
        return (batch, *sliding.positions(lengths, sizes), times(math.prod(sizes), channels))

    return _unless_unsupported(extracted)


def _pool(rank: int) -> Callable[..., Shape]:
    def rule(
        x: Fact,
        *gradient_inputs: Fact,
        ksize: Sequence[int],
        strides: Sequence[int],
        padding: str,
        explicit_paddings: Sequence[int] = (),
        data_format: str = "NHWC",
        over_channels: bool = True,
    ) -> Shape:
        def pooled() -> Shape:
            sliding, sizes, depth = pooling_window(
                rank, ksize, strides, padding, explicit_paddings, data_format, over_channels
            )
            batch, lengths, channels = sliding.split(ranked(x, rank, "the input"))
            return sliding.join(batch, sliding.positions(lengths, sizes), channels and channels // depth)

        return _unless_unsupported(pooled)

    return rule


pool2d = shape_rule("AvgPool", "MaxPool", "MaxPoolGradGrad")(_pool(4))
shape_rule("AvgPool3D", "MaxPool3D", "MaxPool3DGradGrad")(_pool(5))
shape_rule("MaxPoolGrad", "MaxPoolGradV2", "MaxPoolGradWithArgmax")(
    lambda x, *others: ranked(x, 4, "the input")
)
shape_rule("MaxPool3DGrad")(lambda x, output, grad: ranked(x, 5, "the input"))
shape_rule("MaxPoolGradGradV2")(lambda x, output, *others: ranked(output, 4, "output"))
shape_rule("AvgPoolGrad")(lambda shape, grad: sizes_in(shape, 4))
shape_rule("AvgPool3DGrad")(lambda shape, grad: sizes_in(shape, 5))


@shape_rule("MaxPoolV2")
def max_pool_v2(x: Fact, ksize: Fact, strides: Fact, *, padding: str, data_format: str) -> Shape:
    if ksize.value is None or strides.value is None:
        return None if data_format == "NCHW_VECT_C" else (ranked(x, 4, "the input")[0], None, None, None)
    sizes, steps = (fact.value.reshape(-1).tolist() for fact in (ksize, strides))
    return pool2d(x, ksize=sizes, strides=steps, padding=padding, data_format=data_format)


@shape_rule("MaxPoolWithArgmax")
def max_pool_with_argmax(
    x: Fact, *, ksize: Sequence[int], strides: Sequence[int], padding: str
) -> tuple[Shape, ...]:
    return (pool2d(x, ksize=ksize, strides=strides, padding=padding, over_channels=False),) * 2


def _normalised(shape: Shape, data_format: str, *vectors: Fact) -> tuple[Shape, Shape]:
    """The shape of a batch, and that of a vector with an entry for each of its channels."""
    channels = agree(*(ranked(vector, 1, "vector")[0] for vector in vectors))
    if shape is None:
        return None, (channels,)
    if len(shape) not in (4, 5):
        raise InvalidArgumentError("the input must have rank 4 or 5")
    axis = 1 if is_channels_first(data_format) else len(shape) - 1
    channels = agree(channels, shape[axis])
    return (*shape[:axis], channels, *shape[axis + 1 :]), (channels,)


@shape_rule("FusedBatchNorm", "FusedBatchNormV2")
def batch_norm(x: Fact, scale: Fact, offset: Fact, *moments: Fact, data_format: str) -> tuple[Shape, ...]:
    shape, vector = _normalised(x.shape, data_format, scale, offset)
    return shape, vector, vector, vector, vector


@shape_rule("FusedBatchNormV3")
def batch_norm_v3(*inputs: Fact, data_format: str) -> tuple[Shape, ...]:
    return *batch_norm(*inputs, data_format=data_format), None


@shape_rule("FusedBatchNormGrad", "FusedBatchNormGradV2", "FusedBatchNormGradV3")
def batch_norm_grad(grad: Fact, x: Fact, scale: Fact, *reserved: Fact, data_format: str) -> tuple[Shape, ...]:
    shape, vector = _normalised(refine(grad.shape, x.shape), data_format, scale)
    return shape, vector, vector, (0,), (0,)


@shape_rule("BatchNormWithGlobalNormalization")
def global_batch_norm(t: Fact, *vectors: Fact) -> Shape:
    return _normalised(ranked(t, 4, "t"), "NHWC", *vectors)[0]


@shape_rule("BatchNormWithGlobalNormalizationGrad")
def global_batch_norm_grad(t: Fact, mean: Fact, variance: Fact, gamma: Fact, grad: Fact) -> tuple[Shape, ...]:
    shape, vector = _normalised(refine(ranked(t, 4, "t"), grad.shape), "NHWC", mean, variance, gamma)
    return shape, vector, vector, vector, vector


shape_rule("LRN", "LRNGrad")(lambda x, *others: ranked(x, 4, "the input"))


@shape_rule("LSTMBlockCell")
def lstm_cell(x: Fact, cs_prev: Fact, *others: Fact) -> tuple[Shape, ...]:
    batch, cells = ranked(cs_prev, 2, "cs_prev")
    return ((agree(batch, ranked(x, 2, "the input")[0]), cells),) * 7


@shape_rule("BlockLSTM", "BlockLSTMV2")
def block_lstm(seq_len_max: Fact, x: Fact, cs_prev: Fact, *others: Fact) -> tuple[Shape, ...]:
    (steps, rows, _), (batch, cells) = ranked(x, 3, "the input"), ranked(cs_prev, 2, "cs_prev")
    return ((steps, agree(rows, batch), cells),) * 7


@shape_rule("GRUBlockCell")
def gru_cell(x: Fact, h_prev: Fact, *others: Fact) -> tuple[Shape, ...]:
    return lstm_cell(x, h_prev)[:4]


@shape_rule("CTCGreedyDecoder")
def ctc_greedy_decoder(inputs: Fact, lengths: Fact) -> tuple[Shape, ...]:
    return (
        (None, 2),
        (None,),
        (2,),
        (agree(ranked(inputs, 3, "inputs")[1], *ranked(lengths, 1, "lengths")), 1),
    )


@shape_rule("CTCBeamSearchDecoder")
def ctc_beam_search_decoder(inputs: Fact, lengths: Fact, *, top_paths: int) -> tuple[Any, ...]:
    batch = agree(ranked(inputs, 3, "inputs")[1], *ranked(lengths, 1, "lengths"))
    return [(None, 2)] * top_paths, [(None,)] * top_paths, [(2,)] * top_paths, (batch, top_paths)


shape_rule("IsotonicRegression")(lambda x: (at_least(x, 1, "x"),) * 2)
shape_rule("ComputeAccidentalHits")(lambda true_classes, candidates: ((None,),) * 3)


@shape_rule("FusedPadConv2D")
def fused_pad_conv2d(x: Fact, paddings: Fact, weights: Fact) -> Shape:
    return ranked(x, 4, "the input")[0], None, None, ranked(weights, 4, "the filter")[3]
